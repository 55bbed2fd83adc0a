supervisor_sources = files(
  'blocked-culprits.c', 'channel-drain.c', 'kernel-time.c', 'ledger-reader.c', 'machine-facts.c',
  'measured-image.c', 'measured-process.c', 'measured-thread.c', 'module-file.c', 'proc-files.c',
  'recording.c', 'remote-target.c', 'supervisor.c', 'wait-watch.c')
