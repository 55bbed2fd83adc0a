if not cc.has_header('threads.h')
  error('Sonde needs glibc 2.28 or later')
endif

libunwind = dependency('libunwind-generic')
signal_safe = {'gnu_symbol_visibility': 'hidden', 'override_options': ['b_sanitize=none']}
unwinder = declare_dependency(link_with: static_library('unwinder',
  'events/perf-event.c', 'format/mpi-abi.c', 'launch/loadability.c', 'launch/loader-trial.c',
  'unwind/frame-search.c', 'unwind/image.c', 'unwind/unwinder.c',
  kwargs: signal_safe))
rules = declare_dependency(dependencies: libunwind, link_with: static_library('rules',
  'unwind/rule.c', dependencies: libunwind, kwargs: signal_safe))

# Binding at load time keeps the loader out of the signal handler. Each segment slows a fork.
in_program = signal_safe + {
  'link_args': '-Wl,--no-undefined,-z,now,-z,nodelete,-z,noseparate-code',
  'install': true,
  'install_dir': pkglibdir,
}
subdir('preload')
preload = static_library('preload', preload_sources, kwargs: signal_safe)
# What mcount calls before it has saved the vector registers.
preload_entries = static_library('preload-entries', 'preload/counting/recall.c',
  c_args: ['-mgeneral-regs-only', '-fno-builtin'], kwargs: signal_safe)
preload_io = static_library('preload-io',
  'preload/io/descriptors.c', 'preload/io/stream-call.c', 'preload/io/streams.c', kwargs: signal_safe)
preload_heap = static_library('preload-heap',
  'preload/heap/allocators.c', 'preload/heap/blocks.c', kwargs: signal_safe)

# A program gets only the wrappers that its events need.
versions = files('preload/versions.map')
foreach name, parts : {'': [], '-io': [preload_io], '-heap': [preload_heap],
                       '-io-heap': [preload_io, preload_heap]}
  shared_module('sonde-preload' + name, link_whole: [preload, preload_entries] + parts,
    dependencies: [unwinder, system_libraries], link_depends: versions,
    kwargs: in_program + {'link_args': [in_program['link_args'],
      '-Wl,--version-script=' + meson.current_source_dir() / 'preload/versions.map']})
endforeach
shared_module('sonde-rules', 'preload/rules-module.c', dependencies: rules, kwargs: in_program)

papi = dependency('papi', required: get_option('papi'))
libpfm = cc.find_library('pfm', required: get_option('papi'), has_headers: 'perfmon/pfmlib.h')
if papi.found() and libpfm.found()
  shared_module('sonde-counter-names', 'events/counter-names.c', dependencies: [gio, papi, libpfm],
                install: true, install_dir: pkglibdir)
endif

subdir('events')
subdir('gpu')
subdir('launch')
subdir('outside')
subdir('supervisor')

install_headers('sonde.h', 'sonde.f90')

record_dependencies = [base, unwinder, rules, dependency('libdw'), dependency('libzstd')]
record = declare_dependency(
  link_with: static_library('record',
    event_sources, launch_sources, outside_sources, supervisor_sources,
    'format/block-file.c', 'format/measurement-reader.c', 'format/measurement-writer.c',
    'gpu/access.c', 'gpu/reader.c', '../struct/frame-index.c',
    dependencies: record_dependencies),
  dependencies: record_dependencies,
)
