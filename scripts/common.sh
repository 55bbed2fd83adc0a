# shellcheck shell=bash
# What the scripts share: installing Debian's and conda-forge's packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sonde

build_packages=(
  gcc meson ninja-build pkg-config gettext
  libglib2.0-dev libjson-glib-dev libexpat1-dev libzstd-dev libunwind-dev libdw-dev libiberty-dev
  libzydis-dev libcapstone-dev libpapi-dev libpfm4-dev libdebuginfod1
  libgtk-4-dev libadwaita-1-dev libgtksourceview-5-dev adwaita-icon-theme librsvg2-common
)

test_packages=(
  python3-pytest python3-pytest-xdist g++ gfortran clang libomp-dev lld dwz
  openmpi-bin libopenmpi-dev mpich libmpich-dev
  xvfb xdotool xclip fonts-dejavu-core desktop-file-utils locales zstd
  appstream librsvg2-bin shared-mime-info libglib2.0-bin groff-base bash-completion zsh fish
  dbus-daemon at-spi2-core python3-pyatspi
)
[[ $(uname -m) == aarch64 ]] || test_packages+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)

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

# A folder in the user's cache that is named after $1, and is another for other arguments.
name_in_cache() {
  echo "$cache/$1-$(cksum <<<"$*" | cut -d' ' -f1)"
}

# Installs conda-forge's packages in the user's cache and prints that folder. $1 names it, and the
# rest goes to micromamba. The folder's last part is the prefix that --relocate-prefix may give.
conda_prefix() {
  local folder
  folder=$(name_in_cache "$@")/nonexistent
  shift
  mkdir -p "${folder%/*}"
  (
    flock 9
    [[ ! -f $folder.done ]] || exit 0
    rm -rf "$folder"
    micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$@" >&2 &&
      touch "$folder.done"
  ) 9>"$folder.lock" && echo "$folder"
}

# GCC 11, as RHEL 9 has it, with the headers and libraries of the glibc $1.
glibc_tools() {
  local platform
  platform=linux-$(uname -m | sed 's/x86_//')
  conda_prefix "glibc-$1" "gxx_impl_$platform=11" "sysroot_$platform=$1"
}

# Unpacks packages of Debian's release $1 for the architecture $2, with all they need, in the user's
# cache and prints that folder. The system's own packages and architectures stay as they are.
unpack_debian() {
  local folder deb mirror
  folder=$(name_in_cache "debian-$1-$2" "$@")
  local apt=(apt-get -qq -o APT::Architecture="$2" -o APT::Architectures="$2"
    -o Dir::State::Lists="$folder/apt/lists" -o Dir::State::status=/dev/null
    -o Dir::Etc::SourceList="$folder/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::Cache="$folder/apt" -o Debug::NoLocking=true)
  mkdir -p "$folder"
  (
    flock 9
    [[ ! -d $folder/root ]] || exit 0
    mkdir -p "$folder"/apt/{lists,archives}/partial
    # shellcheck disable=SC2016 # apt expands it.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main" >"$folder/apt/sources.list"
    shift 2
    "${apt[@]}" update >&2 || exit 1
    "${apt[@]}" install -y --download-only --no-install-recommends "$@" >&2 || exit 1
    for deb in "$folder"/apt/archives/*.deb; do
      dpkg-deb -x "$deb" "$folder/apt/root" || exit 1
    done
    # Links such as libm.so are absolute, and would lead out of the folder.
    find "$folder/apt/root" -type l -lname '/*' \
      -exec sh -c 'for link; do ln -sfn "$0$(readlink "$link")" "$link"; done' "$folder/root" {} +
    mv "$folder/apt/root" "$folder/root"
    rm -r "$folder/apt"
  ) 9>"$folder/lock" && echo "$folder/root"
}

# Builds in the folder $1 with the other arguments as Meson's options, and says nothing unless there
# is work or trouble.
build() {
  local log folder=$root/$1
  shift
  install_missing "${build_packages[@]}"
  if [[ ! -f $folder/build.ninja ]]; then
    log=$(meson setup "$folder" "$root" "$@") || { echo "$log" >&2 && return 1; }
  elif (($#)); then
    meson configure "$folder" "$@" >&2
  fi
  ninja -C "$folder" -n | grep -q 'no work to do' || ninja -C "$folder" >&2
}
