major = cc.get_define('CUDA_VERSION', prefix: '#include <cuda.h>', dependencies: cuda_headers).to_int() / 1000
stand_in = shared_library('cupti', 'stand-in.c', dependencies: [gio, cuda_headers], soversion: major,
                          link_args: '-Wl,--default-symver', override_options: ['b_sanitize=none'])
executable('replay', 'replay.c', link_with: stand_in, override_options: ['b_sanitize=none'])
