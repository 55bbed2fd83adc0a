project('sonde', 'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>= 0.63.0',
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
  cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes',
                             '-Wno-missing-field-initializers'),
  language: 'c',
)

# The command keeps to the GLib of RHEL 9. The window and the unit tests may use Debian 12's.
glib_limits = {}
foreach part, version : {'command': '2_68', 'window': '2_74'}
  glib_limits += {part: ['-UGLIB_VERSION_MIN_REQUIRED', '-UGLIB_VERSION_MAX_ALLOWED',
                         '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_' + version,
                         '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_' + version]}
endforeach
add_project_arguments(glib_limits['command'], language: 'c')

# Installed programs find their files relative to themselves.
prefix = get_option('prefix')
pkglibdir = get_option('libdir') / 'sonde'
config = configuration_data()
config.set_quoted('APP_ID', app_id)
config.set_quoted('GETTEXT_PACKAGE', 'sonde')
config.set_quoted('PACKAGE_VERSION', meson.project_version())
config.set10('SHARES_ANALYSIS', not get_option('mpi').disabled())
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
  if meson.version().version_compare('>= 1.0.0')
    subdir('data')
    subdir('app')
  else
    error('The window needs Meson 1.0 or later. -Dgui=false builds only the command')
  endif
endif
if get_option('tests')
  subdir('tests')
  subdir('bench')
endif
