# shellcheck shell=bash
# Sourced by the scripts in bin/ and .ci/.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

# Debian's Python has Mako; one that comes earlier on PATH, such as pyenv's, may not.
export PATH=/usr/bin:$PATH
export PYTHONDONTWRITEBYTECODE=1

# configure FOLDER [MESON OPTION...]: sets up a build folder under the root.
configure() {
  local folder=$root/$1 log
  shift
  if [ -f "$folder/build.ninja" ]; then
    # New packages may bring optional programs.
    [ /var/lib/dpkg/status -nt "$folder/build.ninja" ] || return 0
    set -- --reconfigure "$@"
  fi
  # Each test program links most of the tree, which takes the default linker seconds.
  if ! log=$(CXX_LD=${CXX_LD-mold} meson setup "$@" "$folder" "$root" 2>&1); then
    echo "$log" >&2
    return 1
  fi
}

# build FOLDER [NINJA ARGUMENT...]: keeps stdout clean, and lets several callers share the folder.
build() {
  local folder=$root/$1
  shift
  flock "$folder" ninja -C "$folder" -j "$(nproc)" "$@" </dev/null |
    sed -u '/^ninja: \(Entering directory\|no work to do\)/d' >&2
  return "${PIPESTATUS[0]}"
}
