query_dependencies = [database, decoders[cpu]['library']]
query = declare_dependency(
  link_with: static_library('query',
    'assembly.c', 'balance.c', 'bands.c', 'call-tree.c', 'completion.c', 'costs.c', 'definition.c',
    'description.c', 'export-stacks.c', 'export-timeline.c', 'export.c', 'filter.c', 'flame.c',
    'formula-functions.c', 'formula-parser.c', 'formula.c', 'gpu-summary.c', 'grouping.c', 'lens.c', 'libraries.c', 'line-costs.c',
    'listing.c', 'members.c', 'messages.c', 'metrics.c', 'outline.c', 'own-costs.c', 'palette.c',
    'pattern.c', 'plot.c', 'positions.c', 'presets.c', 'profile-costs.c', 'raster.c', 'records.c',
    'saved.c', 'scene.c', 'search.c', 'selection.c', 'set.c', 'sheet.c', 'source.c', 'spans.c',
    'stacks.c', 'statistics-order.c', 'trace-rates.c', 'trace.c', 'tracks.c', 'traffic.c',
    'tree-statistics.c', 'tree-views.c', 'tree.c', 'wording.c',
    'disassembler-@0@.c'.format(cpu),
    dependencies: query_dependencies),
  dependencies: query_dependencies,
)
