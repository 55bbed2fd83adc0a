id: org.sonde.Sonde
runtime: org.gnome.Platform
runtime-version: '49'
sdk: org.gnome.Sdk
command: sonde-gui

finish-args:
  - --socket=wayland
  - --socket=fallback-x11
  - --share=ipc
  - --device=dri
  # Programs start on the host, and the window reads their binaries, sources and runs.
  - --talk-name=org.freedesktop.Flatpak
  - --filesystem=host
  - --filesystem=/tmp
  - --filesystem=/var/tmp
  - --env=SONDE_DEBUG_PATH=/run/host/usr/lib/debug
  # The list of events tries each with perf_event_open.
  - --allow=devel

cleanup: [/include, /lib/cmake, /lib/pkgconfig, /share/man, '*.a', '*.la']

modules:
  # Linked statically, as it runs inside the host's programs, where the runtime is out of reach.
  - name: libunwind
    config-opts:
      - --disable-shared
      - --with-pic
      - --disable-minidebuginfo
      - --disable-zlibdebuginfo
      - --disable-cxx-exceptions
      - --disable-coredump
      - --disable-ptrace
      - --disable-setjmp
      - --disable-tests
      - --disable-documentation
    # GCC 14 and later would refuse its code for AArch64.
    build-options:
      cflags: -O2 -std=gnu17 -Wno-error=incompatible-pointer-types
    sources:
      - type: archive
        url: https://github.com/libunwind/libunwind/releases/download/v1.8.1/libunwind-1.8.1.tar.gz
        sha256: ddf0e32dd5fafe5283198d37e4bf9decf7ba1770b6e7e006c33e6df79e6a6157

  - name: elfutils
    config-opts: [--disable-debuginfod, --disable-libdebuginfod, --disable-demangler, --disable-nls]
    # Its own -Werror fails on compilers newer than it.
    build-options:
      cflags: -O2 -Wno-error
    cleanup: [/bin, /etc, '/lib/libasm*']
    sources:
      - type: archive
        url: https://sourceware.org/elfutils/ftp/0.192/elfutils-0.192.tar.bz2
        sha256: 616099beae24aba11f9b63d86ca6cc8d566d968b802391334c91df54eab416b4

  - name: libiberty
    subdir: libiberty
    config-opts: [--enable-install-libiberty, --enable-shared]
    make-install-args: [MULTIOSDIR=.]
    sources:
      - type: archive
        url: https://ftp.gnu.org/gnu/binutils/binutils-2.44.tar.xz
        sha256: ce2017e059d63e67ddb9240e9d4ec49c2893605035cd60e92ad53177f4377237

  - name: zydis
    only-arches: [x86_64]
    buildsystem: cmake-ninja
    builddir: true
    config-opts:
      - -DCMAKE_BUILD_TYPE=Release
      - -DCMAKE_INSTALL_LIBDIR=lib
      - -DZYDIS_BUILD_SHARED_LIB=ON
      - -DZYDIS_BUILD_EXAMPLES=OFF
      - -DZYDIS_BUILD_TOOLS=OFF
      - -DZYDIS_BUILD_TESTS=OFF
      - -DZYDIS_BUILD_DOXYGEN=OFF
    # Its headers include those of its submodule.
    post-install:
      - cp -r ../dependencies/zycore/include/Zycore ${FLATPAK_DEST}/include/
    sources:
      - type: git
        url: https://github.com/zyantific/zydis.git
        tag: v4.1.1
        commit: a2278f1d254e492f6a6b39f6cb5d1f5d515659dc

  - name: capstone
    only-arches: [aarch64]
    buildsystem: cmake-ninja
    builddir: true
    config-opts:
      - -DCMAKE_BUILD_TYPE=Release
      - -DCMAKE_INSTALL_LIBDIR=lib
      - -DBUILD_SHARED_LIBS=ON
      - -DCAPSTONE_ARCHITECTURE_DEFAULT=OFF
      - -DCAPSTONE_ARM64_SUPPORT=ON
      - -DCAPSTONE_BUILD_CSTOOL=OFF
      - -DCAPSTONE_BUILD_TESTS=OFF
    sources:
      - type: archive
        url: https://github.com/capstone-engine/capstone/archive/refs/tags/5.0.7.tar.gz
        sha256: 6427a724726d161d1e05fb49fff8cd0064f67836c04ffca3c11d6d859e719caa

  # It brings libpfm4 along.
  - name: papi
    subdir: src
    config-opts: [--with-tests=, --with-perf-events]
    build-options:
      cflags: -O2 -std=gnu17
    make-install-args: [install-lib]
    install-rule: install-pkgconf
    sources:
      - type: archive
        url: https://icl.utk.edu/projects/papi/downloads/papi-7.1.0.tar.gz
        sha256: 5818afb6dba3ece57f51e65897db5062f8e3464e6ed294b654ebf34c3991bc4f

  - name: sonde
    buildsystem: meson
    builddir: true
    config-opts: [--libdir=lib, -Dpapi=enabled, -Dmpi=disabled, -Dcupti=disabled]
    # The example needs its debug information.
    build-options:
      no-debuginfo: true
    sources:
      - type: git
        path: ..
        branch: HEAD
