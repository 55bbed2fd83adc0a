# The toolkit's folders. CUPTI lies among its libraries or, in NVIDIA's own installer, apart.
has_cupti = false
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc',
                    required: get_option('cupti').disable_auto_if(meson.is_cross_build()))
if nvcc.found()
  fs = import('fs')
  toolkit = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
  header_flags = []
  library_folders = []
  foreach top : [toolkit / 'extras/CUPTI', toolkit, toolkit / 'targets' / (cpu + '-linux')]
    if top != '/usr'
      header_flags += fs.is_dir(top / 'include') ? ['-isystem' + top / 'include'] : []
      library_folders += [top / 'lib64', top / 'lib']
    endif
  endforeach
  cuda_headers = declare_dependency(compile_args: header_flags)
  cupti = cc.find_library('cupti', dirs: library_folders, required: get_option('cupti'))
  has_cupti = cupti.found() and cc.has_header('cupti.h', dependencies: cuda_headers,
                                              required: get_option('cupti'))
endif
if has_cupti
  shared_module('sonde-cupti', 'cupti.c', dependencies: [cuda_headers, cupti],
                install_rpath: ':'.join(library_folders), kwargs: in_program)
  executable('sonde-gpu-probe', 'probe.c', dependencies: cuda_headers, install: true,
             install_dir: pkglibdir)
endif
