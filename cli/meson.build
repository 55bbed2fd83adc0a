executable('sonde',
    'analyze.c', 'command.c', 'events.c', 'info.c', 'main.c', 'progress.c', 'record.c',
    'report-cells.c', 'report-code.c', 'report-parallel.c', 'report-plot.c', 'report-request.c',
    'report-summary.c', 'report-trace.c', 'report-tree.c', 'report.c', 'stat.c', 'table.c',
    'view.c',
  dependencies: [attribute, query], install: true)
