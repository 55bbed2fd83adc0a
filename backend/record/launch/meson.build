launch_sources = files(
  'conclusion.c', 'descriptors.c', 'injection.c', 'launch.c', 'launched-job.c',
  'launcher-command.c', 'program.c', 'recorder.c', 'run-folder.c', 'signal-relay.c', 'totals.c')
