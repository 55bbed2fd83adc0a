pango = dependency('pangocairo', required: get_option('gui'), include_type: 'system')
if pango.found()
  pictures = static_library('picture',
    'axis-charts.c', 'flame-picture.c', 'ink.c', 'matrix-chart.c', 'message-arrows.c', 'picture.c',
    'plot-picture.c', 'split-chart.c', 'timeline-axes.c', 'timeline-image.c',
    dependencies: [insight, pango])
  picture = declare_dependency(link_with: pictures, dependencies: [insight, pango])

  # The command loads this only to draw, so that it starts quickly and runs where Cairo is missing.
  shared_module('sonde-pictures', link_whole: pictures, dependencies: [insight, pango],
                install: true, install_dir: pkglibdir)
endif
