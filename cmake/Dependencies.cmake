# What the parts outside core are built on.
include(${CMAKE_CURRENT_LIST_DIR}/OpenCV.cmake)
cstereo_find_opencv()
find_package(ZLIB QUIET)
find_package(JPEG QUIET)
find_package(PNG QUIET)
find_package(TIFF QUIET)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  # The results go into the cache, which a parent project shares: hence the prefix.
  pkg_check_modules(CSTEREO_WEBP QUIET IMPORTED_TARGET libwebp)
  pkg_check_modules(CSTEREO_YAML QUIET IMPORTED_TARGET yaml-cpp)
  pkg_check_modules(CSTEREO_GLIB QUIET IMPORTED_TARGET glib-2.0)
  pkg_check_modules(CSTEREO_ARCHIVE QUIET IMPORTED_TARGET libarchive)
  pkg_check_modules(CSTEREO_GSTREAMER QUIET IMPORTED_TARGET gstreamer-app-1.0 gstreamer-video-1.0)
endif()

# matio's pkg-config file names HDF5, which the shared library links for itself.
find_path(CSTEREO_MATIO_INCLUDE_DIR matio.h)
find_library(CSTEREO_MATIO_LIBRARY matio)
if(CSTEREO_MATIO_INCLUDE_DIR AND CSTEREO_MATIO_LIBRARY)
  set(CSTEREO_MATIO_FOUND TRUE)
endif()

set(missing "")
foreach(dependency OpenCV:libopencv-dev ZLIB:zlib1g-dev JPEG:libjpeg-dev PNG:libpng-dev
    TIFF:libtiff-dev PKG_CONFIG:pkg-config WEBP:libwebp-dev YAML:libyaml-cpp-dev GLIB:libglib2.0-dev
    ARCHIVE:libarchive-dev MATIO:libmatio-dev GSTREAMER:libgstreamer-plugins-base1.0-dev)
  string(REGEX MATCH "(.*):(.*)" dependency ${dependency})
  if(NOT ${CMAKE_MATCH_1}_FOUND AND NOT CSTEREO_${CMAKE_MATCH_1}_FOUND)
    string(STRIP "${missing} ${CMAKE_MATCH_2}" missing)
  endif()
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/missing-packages.txt "${missing}")  # For setup.py.
if(missing)
  message(FATAL_ERROR
    "These libraries were not found: ${missing}. On Debian or Ubuntu, scripts/install-packages "
    "installs them. Or pass -DCSTEREO_CORE_ONLY=ON to build only the matcher and the benchmark.")
endif()

# For the tests and the sample's renderer alone: lib/io/decode.h says why.
if(TARGET opencv_imgcodecs)
  set(CSTEREO_OPENCV_CODECS opencv_imgcodecs)
else()
  set(CSTEREO_OPENCV_CODECS opencv_highgui)  # OpenCV 2.4
endif()

# ChArUco boards need markers, which are in a module that JetPack 4's OpenCV lacks.
set(CSTEREO_OPENCV_MARKERS "")
if(NOT OpenCV_VERSION VERSION_LESS 4.7 AND TARGET opencv_objdetect)
  set(CSTEREO_OPENCV_MARKERS opencv_objdetect)
elseif(TARGET opencv_aruco)
  set(CSTEREO_OPENCV_MARKERS opencv_aruco)
endif()
