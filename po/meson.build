i18n.gettext('sonde', preset: 'glib', args: ['--add-location=file', '--copyright-holder=the Sonde authors'])
