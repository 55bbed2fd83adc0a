# Packs the portable archive, as conda-forge has neither Zydis nor libiberty to build against.
context:
  version: 0.1.0

package:
  name: sonde
  version: ${{ version }}

source:
  path: ../../build/bundle/sonde-${{ version }}-${{ "aarch64" if aarch64 else "x86_64" }}.tar.gz

build:
  skip: not linux
  script:
    - mkdir -p "$PREFIX"/{bin,include,opt/sonde}
    - cp -a bin docs include lib licenses share "$PREFIX/opt/sonde"
    - ln -s ../opt/sonde/bin/sonde "$PREFIX/bin"
    - cp include/* "$PREFIX/include"
  # The archive finds its own libraries, and must not find the environment's.
  dynamic_linking:
    binary_relocation: false

requirements:
  run:
    - __glibc >=2.28

tests:
  - script:
      - sonde record -o run sleep 0.2
      - sonde report run

about:
  summary: A profiler for optimised, parallel programs (command line)
  license: BSD-3-Clause
  license_file: licenses/
