# Jetson AGX Orin, Orin NX and Orin Nano, native or cross.
set(CSTEREO_BOARD orin CACHE STRING "The Jetson")
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
