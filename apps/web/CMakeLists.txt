# The pages in a browser, for the command and the Python package. Without libmicrohttpd, the Server
# only says what to install.
pkg_check_modules(CSTEREO_MICROHTTPD QUIET IMPORTED_TARGET libmicrohttpd)

# A page takes in a style or a script by its file's name, between two @. It becomes a C++ string.
foreach(file style.css common.js settings.js pointer.js scan.js orbit.js cloud.js live.js live.html
    board.js board.html)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${file})
  file(READ page/${file} ${file})
  if(file MATCHES "html$")
    string(CONFIGURE "${${file}}" text @ONLY)
    configure_file(page/text.inc.in ${file}.inc @ONLY)
  endif()
endforeach()

cstereo_add_library(web access.cpp board_page.cpp pictures.cpp scene.cpp snapshot.cpp state.cpp view.cpp)
target_include_directories(cstereo_web PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cstereo_web
  PUBLIC cstereo::view
  PRIVATE cstereo::calibration cstereo::config cstereo::io opencv_imgproc PkgConfig::CSTEREO_ARCHIVE)
if(CSTEREO_MICROHTTPD_FOUND)
  target_sources(cstereo_web PRIVATE server.cpp)
  target_link_libraries(cstereo_web PRIVATE PkgConfig::CSTEREO_MICROHTTPD)
else()
  message(STATUS "cstereo: building WITHOUT the page in a browser, which needs libmicrohttpd-dev")
  target_sources(cstereo_web PRIVATE server_absent.cpp)
endif()

cstereo_join_sources(cstereo_web)
