cstereo_add_test(core
  SOURCES
    allocations.cpp
    buffer.cpp
    camera_health_test.cpp
    colour_test.cpp
    comparison.cpp
    cpu_test.cpp
    depth_test.cpp
    engines_test.cpp
    hazards_test.cpp
    health_test.cpp
    in_flight_test.cpp
    layers.cpp
    matcher_test.cpp
    memory_test.cpp
    navigation_test.cpp
    option_table_test.cpp
    overlay_test.cpp
    pipeline_test.cpp
    presets_test.cpp
    remap_test.cpp
    scan_test.cpp
    scenes_test.cpp
    self_calibration_test.cpp
    stages_test.cpp
    wording_test.cpp
  LIBRARIES cstereo::bench
)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/serial.cmake)
if(CSTEREO_HAS_CUDA)
  target_sources(core_test PRIVATE
    board_limits_test.cpp main.cpp steps_test.cpp streams_test.cpp)
  target_link_libraries(core_test PRIVATE cstereo_cudart)
endif()

add_executable(digests digests.cpp)
cstereo_configure_test(digests)
target_link_libraries(digests PRIVATE cstereo::bench)
