add_library(cstereo_test_floors STATIC scenes.cpp)
cstereo_configure_test(cstereo_test_floors)
target_link_libraries(cstereo_test_floors PUBLIC cstereo::core cstereo::renderer opencv_imgproc)

cstereo_add_test(navigation
  SOURCES ../apps/command.cpp scenes_test.cpp
  LIBRARIES cstereo_test_floors cstereo::calibration cstereo::io
)
add_dependencies(navigation_test cstereo)

add_executable(scan_figures EXCLUDE_FROM_ALL scan_figures.cpp)
cstereo_configure_test(scan_figures)
target_link_libraries(scan_figures PRIVATE cstereo_test_floors cstereo::io cstereo::files)
