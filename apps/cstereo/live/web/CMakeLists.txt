# The view in a browser. Without libmicrohttpd it is a Server that says what to install.
pkg_check_modules(CSTEREO_MICROHTTPD QUIET IMPORTED_TARGET libmicrohttpd)

foreach(kind css js html)  # The last takes in the other two.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.${kind})
  file(READ page/page.${kind} page_${kind})
endforeach()
string(CONFIGURE "${page_html}" page @ONLY)
configure_file(page/page.inc.in page.inc @ONLY)

cstereo_add_library(web access.cpp pictures.cpp state.cpp view.cpp)
target_include_directories(cstereo_web PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cstereo_web
  PUBLIC cstereo::view
  PRIVATE cstereo::config cstereo::io cstereo::screen opencv_imgproc)
if(CSTEREO_MICROHTTPD_FOUND)
  target_sources(cstereo_web PRIVATE server.cpp)
  target_link_libraries(cstereo_web PRIVATE PkgConfig::CSTEREO_MICROHTTPD)
else()
  message(STATUS "cstereo: building WITHOUT live --web, which needs libmicrohttpd-dev")
  target_sources(cstereo_web PRIVATE server_absent.cpp)
endif()
