preload_sources = files(
  'alternate-stack.c', 'blame.c', 'channel.c', 'confinement.c', 'copied-path.c', 'counter.c',
  'cpu-time.c', 'environment.c', 'exec.c', 'gpu.c', 'loader-error.c', 'loader.c', 'locked-memory.c',
  'locks.c', 'modules.c', 'own-memory.c', 'pace.c', 'process.c', 'regions.c', 'rules.c', 'sample.c',
  'shell.c', 'signals.c', 'system-call.c', 'thread.c', 'weak-references.c', 'calls/entries.c',
  'counting/binding.c', 'counting/bookkeeper.c', 'counting/call.c', 'counting/map.c',
  'counting/trail.c', 'io/file-names.c', 'mpi/bypass.c', 'mpi/collectives.c', 'mpi/files.c',
  'mpi/groups.c', 'mpi/interface.c', 'mpi/messages.c', 'mpi/mpi-thread.c', 'mpi/point-to-point.c',
  'mpi/requests.c', 'mpi/stays.c', 'mpi/wrappers.c', 'openmp/gomp.c', 'openmp/ompt.c',
  'openmp/task-thunks.c', 'openmp/team.c', 'calls/mcount-' + cpu + '.S', 'mpi/stubs-' + cpu + '.S',
  'openmp/task-thunks-' + cpu + '.S')
