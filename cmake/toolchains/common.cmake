# What the boards' toolchain files share. On the board itself they only name it; on a PC they also
# pick the distribution's cross compiler, and qemu-user to run the tests.
#
# CMAKE_SYSROOT may name a copy of the board's system, for OpenCV, GStreamer and yaml-cpp.
include(${CMAKE_CURRENT_LIST_DIR}/../Boards.cmake)
cstereo_describe_board(${CSTEREO_BOARD})
if(CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL board_processor)
  return()
endif()

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${board_processor})
if(board_processor STREQUAL "aarch64")
  set(triple aarch64-linux-gnu)
  set(qemu qemu-aarch64)
else()
  set(triple arm-linux-gnueabihf)
  set(qemu qemu-arm)
endif()
if(NOT CMAKE_CXX_COMPILER)
  set(CMAKE_CXX_COMPILER ${triple}-g++)
endif()
set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
set(CMAKE_LIBRARY_ARCHITECTURE ${triple})

# A PC's nvcc has no runtime for ARM unless NVIDIA's cross packages are installed too.
set(CSTEREO_CUDA OFF CACHE STRING "Build the CUDA engine: AUTO (if nvcc is found), ON or OFF")
if(CMAKE_SYSROOT)
  set(target_root ${CMAKE_SYSROOT})
  set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
  set(ENV{PKG_CONFIG_LIBDIR}
    "${target_root}/usr/lib/${triple}/pkgconfig:${target_root}/usr/lib/pkgconfig:${target_root}/usr/share/pkgconfig")
else()
  set(target_root /usr/${triple})
  set(CSTEREO_CORE_ONLY ON CACHE BOOL "Build only what needs no OpenCV, GStreamer or yaml-cpp")
endif()
list(APPEND CMAKE_FIND_ROOT_PATH ${target_root})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_CROSSCOMPILING_EMULATOR ${qemu} -L ${target_root})
