if not cc.has_header('threads.h')
  error('Sonde needs glibc 2.28 or later')
endif

libunwind = dependency('libunwind-generic')
signal_safe = {'gnu_symbol_visibility': 'hidden', 'override_options': ['b_sanitize=none']}
unwinder = declare_dependency(link_with: static_library('unwinder',
  'loadability.c', 'loader-trial.c', 'mpi-abi.c', 'perf-event.c',
  'unwind/frame-search.c',
  'unwind/image.c', 'unwind/unwinder.c',
  kwargs: signal_safe))
rules = declare_dependency(dependencies: libunwind, link_with: static_library('rules',
  'unwind/rule.c', dependencies: libunwind, kwargs: signal_safe))

# Binding at load time keeps the loader out of the signal handler.
in_program = signal_safe + {
  'link_args': '-Wl,--no-undefined,-z,now,-z,nodelete',
  'install': true,
  'install_dir': pkglibdir,
}
preload = static_library('preload',
  'preload/alternate-stack.c', 'preload/blame.c', 'preload/channel.c', 'preload/copied-path.c',
  'preload/counter.c',
  'preload/cpu-time.c', 'preload/environment.c', 'preload/exec.c', 'preload/loader.c',
  'preload/loader-error.c', 'preload/locks.c',
  'preload/modules.c', 'preload/own-memory.c', 'preload/pace.c', 'preload/process.c',
  'preload/regions.c', 'preload/rules.c', 'preload/sample.c', 'preload/shell.c',
  'preload/signals.c', 'preload/system-call.c', 'preload/thread.c', 'preload/counting/binding.c',
  'preload/counting/bookkeeper.c', 'preload/counting/call.c', 'preload/counting/map.c',
  'preload/counting/trail.c', 'preload/mpi/collectives.c', 'preload/mpi/files.c',
  'preload/mpi/groups.c', 'preload/mpi/interface.c', 'preload/mpi/messages.c',
  'preload/mpi/point-to-point.c', 'preload/mpi/requests.c', 'preload/mpi/stays.c',
  'preload/mpi/wrappers.c', 'preload/openmp/gomp.c', 'preload/openmp/ompt.c',
  'preload/openmp/task-thunks.c', 'preload/openmp/team.c', 'preload/io/file-names.c',
  'preload/calls/entries.c', 'preload/calls/mcount-' + cpu + '.S', 'preload/gpu.c',
  kwargs: signal_safe)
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
    dependencies: [unwinder, system_libraries], link_depends: versions, kwargs: in_program + {'link_args': [in_program['link_args'],
      '-Wl,--version-script=' + meson.current_source_dir() / 'preload/versions.map']})
endforeach
shared_module('sonde-rules', 'preload/rules-module.c', dependencies: rules, kwargs: in_program)

papi = dependency('papi', required: get_option('papi'))
libpfm = cc.find_library('pfm', required: get_option('papi'), has_headers: 'perfmon/pfmlib.h')
if papi.found() and libpfm.found()
  shared_module('sonde-counter-names', 'counter-names.c', dependencies: [gio, papi, libpfm],
                install: true, install_dir: pkglibdir)
endif

subdir('gpu')
subdir('outside')

install_headers('sonde.h', 'sonde.f90')

record_dependencies = [base, unwinder, rules, dependency('libdw'), dependency('libzstd')]
record = declare_dependency(
  link_with: static_library('record',
    'blocked-culprits.c', 'channel-drain.c', 'conclusion.c', 'core-types.c', 'kernel-time.c', 'tick-choice.c',
    'counter-access.c', 'events.c',
    'injection.c', 'launch.c', 'launched-job.c', 'launcher-command.c',
    'ledger-reader.c', 'machine-facts.c', 'measured-image.c', 'measured-process.c',
    'measured-thread.c', 'measurement-reader.c', 'measurement-writer.c', 'program.c',
    'recorder.c', 'recording.c', 'remote-target.c', 'run-folder.c', 'signal-relay.c', 'totals.c',
    'wait-watch.c', 'descriptors.c', 'module-file.c', 'proc-files.c', 'supervisor.c',
    'gpu/access.c', 'gpu/reader.c', '../struct/frame-index.c', outside_sources,
    dependencies: record_dependencies),
  dependencies: record_dependencies,
)
