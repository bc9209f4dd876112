# What to build for. On a Jetson, or with its toolchain file, sets board_arch and the CPU's flags.
include(${CMAKE_CURRENT_LIST_DIR}/Boards.cmake)

set(board ${CSTEREO_BOARD})
if(NOT board AND NOT CMAKE_CROSSCOMPILING)
  cstereo_detect_board("" board)
endif()
set(board_arch "")
if(board AND NOT board STREQUAL "none")
  cstereo_describe_board(${board})
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(arm|aarch64)")
    message(FATAL_ERROR "This is no Jetson: to build for one here, pass "
      "-DCMAKE_TOOLCHAIN_FILE=cmake/toolchains/${board}.cmake to a fresh build folder")
  endif()
  set(CMAKE_CXX_FLAGS "${board_flags} ${CMAKE_CXX_FLAGS}")
  message(STATUS "cstereo: building for the Jetson '${board}' (sm_${board_arch}, ${board_flags})")
endif()

if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  add_definitions(-D_FILE_OFFSET_BITS=64)  # Recordings pass 2 GiB within minutes.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    string(APPEND CMAKE_CXX_FLAGS " -Wno-psabi")  # Notes on how gcc 6 passed arguments.
  endif()
endif()
