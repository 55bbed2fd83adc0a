commands = declare_dependency(dependencies: [attribute, insight], include_directories: '.',
  link_with: static_library('commands',
    'analyze.c', 'command.c', 'compare.c', 'events.c', 'info.c', 'progress.c', 'record.c',
    'record-end.c',
    'report-cells.c', 'report-code.c', 'report-overview.c', 'report-parallel.c', 'report-plot.c',
    'report-request.c', 'report-summary.c', 'report-trace.c', 'report-tree.c', 'report.c',
    'scaling.c', 'stat.c', 'study.c', 'table.c', 'view.c',
    dependencies: [attribute, insight]))
sonde = executable('sonde', 'main.c', dependencies: commands, install: true)

subdir('help')
