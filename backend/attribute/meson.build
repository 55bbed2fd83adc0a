attribute_dependencies = [record, structure, database]
attribute = declare_dependency(
  link_with: static_library('attribute',
    'analysis.c', 'attribution.c', 'audit.c', 'clocks.c', 'context-map.c', 'landing.c',
    'machine-code.c', 'sources.c', 'survey.c',
    dependencies: attribute_dependencies),
  dependencies: attribute_dependencies,
)
