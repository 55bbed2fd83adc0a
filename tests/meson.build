# scripts/test runs these, with the tests of the installed product beside them.
fixture = static_library('fixture', 'unit/fixture.c', dependencies: query)
foreach name, layer : {
  'database': query,
  'filters': query,
  'findings': insight,
  'formulas': query,
  'loops': structure,
  'measurement': record,
  'names': [structure, query],
  'outline': query,
  'selection': query,
  'spread': query,
  'studies': insight,
  'timeline': query,
  'trees': query,
  'unwinder': record,
}
  test(name, executable('test-' + name, 'unit/test-@0@.c'.format(name), dependencies: [layer, query],
                        link_with: fixture, c_args: glib_limits['window']), protocol: 'tap')
endforeach

test('counting', executable('test-counting', 'unit/test-counting.c',
                            '../backend/record/preload/counting/map.c',
                            dependencies: [attribute, query], link_with: fixture), protocol: 'tap')

# Has the decoders of all processors, so that each is tested on every machine.
executable('print-loops', 'unit/print-loops.c', decoders['x86_64']['source'], decoders['aarch64']['source'],
  dependencies: [structure, decoders['x86_64']['library'], decoders['aarch64']['library']])

if has_cupti
  subdir('gpu')
endif

# scripts/fuzz builds this with libFuzzer. Otherwise it tries the inputs that it is given.
fuzzes = '-fsanitize=fuzzer-no-link' in get_option('c_args')
executable('fuzz-targets', 'fuzz/targets.c', dependencies: commands,
           c_args: fuzzes ? ['-DWITH_LIBFUZZER'] : [], link_args: fuzzes ? ['-fsanitize=fuzzer'] : [])
