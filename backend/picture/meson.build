pango = dependency('pangocairo', required: get_option('gui'), include_type: 'system')
if pango.found()
  pictures = static_library('picture',
    'bar-chart.c', 'flame-picture.c', 'ink.c', 'matrix-chart.c', 'message-arrows.c', 'picture.c',
    'plot-picture.c', 'timeline-axes.c', 'timeline-image.c',
    dependencies: [query, pango])
  picture = declare_dependency(link_with: pictures, dependencies: [query, pango])

  # The command loads this only to draw, so that it starts quickly and runs where Cairo is missing.
  shared_module('sonde-pictures', link_whole: pictures, dependencies: [query, pango],
                install: true, install_dir: pkglibdir)
endif
