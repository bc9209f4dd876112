# shellcheck shell=bash
# What the set-up scripts share.

# The folder that stands for / when they ask what this system is. Their tests set it.
system=${CSTEREO_SYSTEM_ROOT:-}

# Where ensure-cmake puts a CMake, if the system's is too old.
own_cmake=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.tools/cmake
PATH=$own_cmake/bin:$PATH

is_jetson() {
  [[ -e $system/etc/nv_tegra_release ]] || grep -qs nvidia,tegra "$system/proc/device-tree/compatible"
}
