cstereo_add_test(core
  SOURCES
    buffer.cpp
    engines_test.cpp
    health_test.cpp
    layers.cpp
    matcher_test.cpp
    scenes_test.cpp
    stages_test.cpp
  LIBRARIES cstereo::bench
)
if(CSTEREO_HAS_CUDA)
  target_link_libraries(core_test PRIVATE cstereo_cudart)
endif()
