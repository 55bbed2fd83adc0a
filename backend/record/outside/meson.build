outside_sources = files(
  'access.c', 'attachment.c', 'awaited-programs.c', 'outside-process.c', 'outside-thread.c',
  'process-list.c', 'stack-ring.c', 'stopper-' + cpu + '.c', 'strays.c')
if cpu == 'x86_64'
  outside_sources += files('cut-call.c')
endif
