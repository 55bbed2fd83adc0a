executable('sonde',
    'analyze.c', 'command.c', 'compare.c', 'events.c', 'info.c', 'main.c', 'progress.c', 'record.c',
    'report-cells.c', 'report-code.c', 'report-overview.c', 'report-parallel.c', 'report-plot.c',
    'report-request.c', 'report-summary.c', 'report-trace.c', 'report-tree.c', 'report.c',
    'scaling.c', 'stat.c', 'study.c', 'table.c', 'view.c',
  dependencies: [attribute, insight], install: true)
