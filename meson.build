project('sonde', 'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu2x', 'warning_level=2', 'buildtype=debugoptimized'],
)

app_id = 'org.sonde.Sonde'
cc = meson.get_compiler('c')
i18n = import('i18n')
cpu = host_machine.cpu_family()
if host_machine.system() != 'linux' or cpu not in ['x86_64', 'aarch64']
  error('Sonde runs on Linux, on x86-64 and AArch64')
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes',
                             '-Wno-missing-field-initializers'),
  language: 'c',
)

# Installed programs find their files relative to themselves.
prefix = get_option('prefix')
pkglibdir = get_option('libdir') / 'sonde'
config = configuration_data()
config.set_quoted('APP_ID', app_id)
config.set_quoted('GETTEXT_PACKAGE', 'sonde')
config.set_quoted('PACKAGE_VERSION', meson.project_version())
foreach name, folder : {'PKGLIBDIR': pkglibdir, 'DATADIR': get_option('datadir'),
                        'LOCALEDIR': get_option('localedir')}
  relative = run_command('realpath', '--canonicalize-missing', '--no-symlinks',
                         '--relative-to', prefix / get_option('bindir'), prefix / folder, check: true)
  config.set_quoted('BIN_TO_' + name, relative.stdout().strip())
endforeach
configure_file(output: 'config.h', configuration: config)

subdir('backend')
subdir('cli')
subdir('po')
if get_option('gui')
  subdir('data')
  subdir('app')
endif
if get_option('tests')
  subdir('tests')
  subdir('bench')
endif
