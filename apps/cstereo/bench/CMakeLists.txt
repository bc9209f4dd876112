# The measurements behind `cstereo bench`. The tests use its scenes.
cstereo_add_library(bench bench.cpp pipeline_bench.cpp scene.cpp testbed.cpp timing.cpp)
target_link_libraries(cstereo_bench PUBLIC cstereo::core)
if(CSTEREO_HAS_CUDA)
  target_sources(cstereo_bench PRIVATE device_testbed.cpp)
  target_link_libraries(cstereo_bench PRIVATE cstereo_cudart)
endif()

cstereo_join_sources(cstereo_bench)
