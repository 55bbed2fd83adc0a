# Only the toolkit's headers are needed. CUPTI's lie among the others or, in NVIDIA's own installer,
# apart. The module also looks for the library where this toolkit has it.
fs = import('fs')
header_flags = []
library_folders = []
wants_cupti = get_option('cupti').disable_auto_if(meson.is_cross_build())
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)
if wants_cupti.allowed() and nvcc.found() and not cc.has_header('cupti.h')
  toolkit = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
  foreach top : [toolkit / 'extras/CUPTI', toolkit, toolkit / 'targets' / (cpu + '-linux')]
    if top != '/usr'
      header_flags += fs.is_dir(top / 'include') ? ['-isystem' + top / 'include'] : []
      library_folders += [top / 'lib64', top / 'lib']
    endif
  endforeach
endif
cuda_headers = declare_dependency(compile_args: header_flags)
has_cupti = cc.has_header('cupti.h', dependencies: cuda_headers, required: wants_cupti)
if has_cupti
  shared_module('sonde-cupti', 'cupti.c', 'cupti-library.c',
                dependencies: [cuda_headers, system_libraries],
                install_rpath: ':'.join(library_folders), kwargs: in_program)
  executable('sonde-gpu-probe', 'probe.c', dependencies: [cuda_headers, system_libraries],
             install: true, install_dir: pkglibdir)
endif
