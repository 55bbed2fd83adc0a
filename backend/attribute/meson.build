attribute_dependencies = [record, structure, database]
attribute = declare_dependency(
  link_with: static_library('attribute',
    'analysis.c', 'attribution.c', 'audit.c', 'charged-work.c', 'clocks.c', 'context-map.c',
    'counted-metrics.c', 'gpu-work.c', 'landing.c', 'late-ranks.c', 'machine-code.c',
    'measurement-list.c', 'mpi-library.c', 'plan.c', 'provenance.c', 'sources.c',
    'survey-exchange.c', 'survey-file.c', 'survey.c', 'tail-calls.c', 'team.c', 'teamwork.c',
    'transport.c',
    dependencies: attribute_dependencies),
  dependencies: attribute_dependencies,
)
