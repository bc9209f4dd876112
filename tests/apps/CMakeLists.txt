cstereo_add_test(apps
  SOURCES
    command.cpp
    depth_test.cpp
    eval_test.cpp
    gpu_faults_test.cpp
    limits_test.cpp
    live_faults_test.cpp
    live_test.cpp
    live_window_test.cpp
    match_test.cpp
    recordings_test.cpp
    screen_test.cpp
    self_calibration_test.cpp
    usage_test.cpp
)
add_library(old_driver MODULE old_driver.cpp)
cstereo_configure_test(old_driver)
set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/old-driver)
add_dependencies(apps_test cstereo old_driver)
target_link_libraries(apps_test PRIVATE cstereo::capture cstereo::io cstereo::screen)

target_sources(apps_test PRIVATE calibrate_test.cpp)
target_link_libraries(apps_test PRIVATE cstereo_test_rigs)

target_sources(apps_test PRIVATE bench_test.cpp health_and_config_test.cpp)
target_link_libraries(apps_test PRIVATE cstereo::config opencv_calib3d opencv_imgproc)
