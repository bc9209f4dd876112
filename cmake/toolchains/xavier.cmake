# Jetson AGX Xavier and Xavier NX, native or cross.
set(CSTEREO_BOARD xavier CACHE STRING "The Jetson")
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
