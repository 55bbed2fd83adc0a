database_dependencies = [base, dependency('json-glib-1.0', include_type: 'system'),
                         dependency('expat')]
database = declare_dependency(
  link_with: static_library('database',
    'builder-part.c', 'builder.c', 'code-file.c', 'database.c', 'facts.c', 'legacy-costs.c',
    'legacy-threads.c', 'legacy-xml.c', 'legacy.c', 'mapped-file.c', 'output-file.c', 'read-cct.c',
    'read-metrics.c', 'read-profiles.c', 'read-tallies.c', 'read-traces.c', 'read-tree.c',
    'trace-index.c', 'trace-probes.c', 'write-cct.c', 'write-meta.c', 'write-profiles.c',
    'write-tallies.c', 'write-taxonomy.c', 'write-traces.c',
    dependencies: database_dependencies),
  dependencies: database_dependencies,
)
