# shellcheck shell=bash
# What the scripts share: installing Debian's packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
  gcc meson ninja-build pkg-config gettext
  libglib2.0-dev libjson-glib-dev libexpat1-dev libzstd-dev libunwind-dev libdw-dev libiberty-dev
  libzydis-dev libcapstone-dev libpapi-dev libpfm4-dev libdebuginfod1
  libgtk-4-dev libadwaita-1-dev libgtksourceview-5-dev adwaita-icon-theme librsvg2-common
)

test_packages=(
  python3-pytest g++ gfortran clang libomp-dev lld dwz
  openmpi-bin libopenmpi-dev mpich libmpich-dev
  xvfb xdotool xclip fonts-dejavu-core desktop-file-utils locales zstd
)
[[ $(uname -m) == aarch64 ]] || test_packages+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross)

# Elsewhere than on Debian and its kin, Meson says what is missing.
install_missing() {
  command -v apt-get >/dev/null || return 0
  local installed package missing=() as_root=()
  installed=$(dpkg-query -W -f '${db:Status-Abbrev} ${Package} ${Provides}\n' | grep '^ii' | tr -s ' ,' '\n')
  for package in "$@"; do
    grep -qxF "$package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Builds in build/ with these Meson options, and says nothing unless there is work or trouble.
build() {
  local log
  install_missing "${build_packages[@]}"
  if [[ ! -f $root/build/build.ninja ]]; then
    log=$(meson setup "$root/build" "$root" "$@") || { echo "$log" >&2 && return 1; }
  elif (($#)); then
    meson configure "$root/build" "$@" >&2
  fi
  ninja -C "$root/build" -n | grep -q 'no work to do' || ninja -C "$root/build" >&2
}
