# The example keeps its debug information whatever the type of build, and that names its source by
# a relative path. The window tells the analysis where the copy beside the program is.
custom_target('galaxy',
  input: import('fs').copyfile('galaxy.c'),
  output: 'galaxy',
  command: [cc.cmd_array(), '-O2', '-g', '-pthread',
            '-ffile-prefix-map=@0@=.'.format(meson.project_build_root()),
            '@INPUT@', '-o', '@OUTPUT@', '-lm'],
  build_by_default: true, install: true, install_dir: pkglibdir)
install_data('galaxy.c', install_dir: datadir / 'sonde/example')
