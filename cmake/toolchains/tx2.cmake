# Jetson TX2, native or cross.
set(CSTEREO_BOARD tx2 CACHE STRING "The Jetson")
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
