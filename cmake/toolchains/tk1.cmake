# Jetson TK1, native or cross.
set(CSTEREO_BOARD tk1 CACHE STRING "The Jetson")
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
