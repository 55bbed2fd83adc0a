# A cross build asks the same version on the build machine for its help, or goes without.
speaker = sonde
if meson.is_cross_build()
  speaker = find_program('sonde', native: true, version: meson.project_version(), required: false)
endif

if speaker.found()
  shared = get_option('datadir')
  custom_target('help',
    output: ['sonde.1', 'sonde', '_sonde', 'sonde.fish'],
    command: [find_program('python3'), '-B', files('generate.py'), speaker, '@OUTPUT@'],
    depend_files: ['completion.py', 'manual.py', 'usage.py'],
    install: true,
    install_dir: [get_option('mandir') / 'man1', shared / 'bash-completion/completions',
                  shared / 'zsh/site-functions', shared / 'fish/vendor_completions.d'])
endif
