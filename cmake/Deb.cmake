# `cpack` in the build folder makes one .deb of all that is installed, for this system's release.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION})
set(CPACK_PACKAGE_CONTACT "The cstereo authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Real-time stereo depth: the command, libraries and headers")
set(CPACK_PACKAGE_DESCRIPTION "Census costs and semi-global matching, on CUDA or on the CPU.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ${BUILD_SHARED_LIBS})  # Also runs ldconfig.
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# dpkg-shlibdeps sees neither the plugins that GStreamer loads nor what a user's own build needs.
if(NOT CSTEREO_CORE_ONLY)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "gstreamer1.0-plugins-base, gstreamer1.0-plugins-good")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "gstreamer1.0-libav, gstreamer1.0-plugins-bad, gstreamer1.0-x, libopencv-dev")
  if(NOT BUILD_SHARED_LIBS)
    string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS
      ", zlib1g-dev, libjpeg-dev, libpng-dev, libtiff-dev, libwebp-dev, libyaml-cpp-dev"
      ", libglib2.0-dev, libarchive-dev, libmatio-dev, libgstreamer-plugins-base1.0-dev")
  endif()
endif()
include(CPack)
