# Each layer is a library that links only the layers before it:
#
#   record, struct, database -> attribute        database -> query -> insight -> picture

backend_includes = include_directories('.', '..')
gio = dependency('gio-2.0', version: '>= 2.68', include_type: 'system')

# Before glibc 2.34 these are libraries of their own.
system_libraries = [dependency('dl'), dependency('threads')]

base = declare_dependency(
  link_with: static_library('base',
    'file-tree.c', 'installation.c', 'interner.c', 'job.c', 'runtime-libraries.c',
    'source-text.c', 'user-folder.c',
    include_directories: backend_includes, dependencies: gio),
  include_directories: backend_includes,
  dependencies: [gio, cc.find_library('m'), system_libraries],
)

subdir('record')
subdir('struct')
subdir('database')
subdir('attribute')
subdir('query')
subdir('insight')
subdir('picture')
