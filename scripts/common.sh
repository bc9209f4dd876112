# shellcheck shell=bash
# What the set-up scripts share.

# The folder that stands for / when they ask what this system is. Their tests set it.
system=${CSTEREO_SYSTEM_ROOT:-}

# Holds what stands in for a system's tools that are too old.
tools=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.tools
PATH=$tools/cmake/bin:$PATH

is_jetson() {
  [[ -e $system/etc/nv_tegra_release ]] || grep -qs nvidia,tegra "$system/proc/device-tree/compatible"
}

# unpack_download URL SHA256 FOLDER: unpacks a .tar.gz as FOLDER, or says why not and exits.
unpack_download() {
  local archive=$tools/${1##*/}
  mkdir -p "$3.part"
  if [[ ! -e $archive ]]; then
    if ! wget --quiet -O "$archive.part" "$1"; then
      echo "Cannot download $1. Fetch it elsewhere, save it as $archive, and run this again." >&2
      exit 1
    fi
    mv "$archive.part" "$archive"
  fi
  if ! sha256sum --check --status <<<"$2  $archive"; then
    echo "$archive is not the published file. Remove it, and run this again." >&2
    exit 1
  fi
  tar -xzf "$archive" --strip-components=1 -C "$3.part"
  rm -rf "$3"
  mv "$3.part" "$3"
}
