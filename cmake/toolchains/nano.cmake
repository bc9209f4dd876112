# Jetson Nano and TX1, native or cross.
set(CSTEREO_BOARD nano CACHE STRING "The Jetson")
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
