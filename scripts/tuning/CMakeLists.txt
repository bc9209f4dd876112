# Built only on request, as the target cstereo_tuning, and never installed.
add_library(cstereo_tuning MODULE module.cpp)
cstereo_configure(cstereo_tuning)
target_link_libraries(cstereo_tuning PRIVATE cstereo::core)
set_target_properties(cstereo_tuning PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
