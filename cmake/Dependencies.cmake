# What the parts outside core are built on.
find_package(OpenCV QUIET)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(YAML QUIET IMPORTED_TARGET yaml-cpp)
  pkg_check_modules(GSTREAMER QUIET IMPORTED_TARGET gstreamer-app-1.0 gstreamer-video-1.0)
endif()

foreach(dependency OpenCV YAML GSTREAMER)
  if(NOT ${dependency}_FOUND)
    message(FATAL_ERROR
      "${dependency} was not found. Install OpenCV, yaml-cpp, GStreamer and pkg-config as the README "
      "says, or pass -DCSTEREO_CORE_ONLY=ON to build the matcher and the benchmark without them.")
  endif()
endforeach()
