# The libFuzzer targets, which scripts/fuzz builds and runs. This is a project of its own, so that
# only the parsers are compiled again with clang and the sanitizers.
cmake_minimum_required(VERSION 3.10)
project(cstereo_fuzz LANGUAGES CXX)

get_filename_component(root ${PROJECT_SOURCE_DIR}/../.. ABSOLUTE)
include(${root}/cmake/Dependencies.cmake)

set(CMAKE_CXX_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(APPEND CMAKE_CXX_FLAGS " -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS"
  " -fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow -fno-sanitize-recover=all")
include_directories(${root} ${root}/lib/include)
include_directories(SYSTEM ${OpenCV_INCLUDE_DIRS})

# add_parsers(NAME PATTERN...) makes a library of the sources that match, from the root.
function(add_parsers name)
  string(REGEX REPLACE "([^;]+)" "${root}/\\1.cpp" patterns "${ARGN}")
  file(GLOB sources ${patterns})
  add_library(${name} STATIC ${sources})
endfunction()

add_parsers(shared tests/fuzz/harness lib/base/* lib/rig/raw_image lib/matcher/option*
  lib/io/files lib/io/pending_file)
add_parsers(text lib/io/text lib/io/yaml)
target_link_libraries(text PkgConfig::CSTEREO_YAML PkgConfig::CSTEREO_GLIB shared)

add_parsers(image lib/io/decode lib/io/codecs/*)
target_link_libraries(image opencv_core opencv_imgproc PNG::PNG TIFF::TIFF ${JPEG_LIBRARIES}
  PkgConfig::CSTEREO_WEBP ZLIB::ZLIB)

add_parsers(settings lib/io/config)
target_link_libraries(settings text)

add_parsers(calibration calibration/files/* calibration/calibration calibration/fit
  calibration/board/trusted_angle lib/rig/lens lib/rig/matrix lib/rig/rig lib/rig/validate lib/rig/view)
target_link_libraries(calibration text opencv_core opencv_calib3d PkgConfig::CSTEREO_ARCHIVE
  ZLIB::ZLIB ${CSTEREO_MATIO_LIBRARY})

add_parsers(capture lib/capture/video_frame lib/capture/media_pipeline lib/capture/recording
  lib/capture/source lib/capture/bayer lib/capture/camera_modes lib/capture/v4l2_device
  lib/capture/cuda_memory)
target_link_libraries(capture PkgConfig::CSTEREO_GSTREAMER ${CMAKE_DL_LIBS})

foreach(name image settings calibration capture)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer ${name} shared -fsanitize=fuzzer)
endforeach()
