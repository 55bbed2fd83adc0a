resources = import('gnome').compile_resources('resources', 'sonde.gresource.xml', c_name: 'sonde')

datadir = get_option('datadir')
i18n.merge_file(input: app_id + '.desktop.in', output: app_id + '.desktop', type: 'desktop',
                po_dir: '../po', install: true, install_dir: datadir / 'applications')
i18n.merge_file(input: app_id + '.metainfo.xml.in', output: app_id + '.metainfo.xml',
                po_dir: '../po', install: true, install_dir: datadir / 'metainfo')
install_data(app_id + '.mime.xml', rename: app_id + '.xml', install_dir: datadir / 'mime/packages')
install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data('icons' / app_id + '-symbolic.svg', install_dir: datadir / 'icons/hicolor/symbolic/apps')

# Meson skips these under DESTDIR, where the package manager does them.
import('gnome').post_install(
  update_desktop_database: find_program('update-desktop-database', required: false).found(),
  update_mime_database: find_program('update-mime-database', required: false).found())

subdir('example')
