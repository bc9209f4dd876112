if(NOT cstereo_is_top AND NOT CSTEREO_TESTS)
  return()
endif()

# The ray caster behind data/sample. Tests use it too; it is not public.
cstereo_add_library(renderer
  renderer/materials.cpp
  renderer/render.cpp
  renderer/sample_scene.cpp
  renderer/shapes.cpp
)
target_include_directories(cstereo_renderer SYSTEM PUBLIC ${OpenCV_INCLUDE_DIRS})
target_link_libraries(cstereo_renderer PUBLIC opencv_core)
cstereo_join_sources(cstereo_renderer)

add_executable(render_sample render_sample.cpp)
cstereo_configure(render_sample)
target_link_libraries(render_sample PRIVATE cstereo::renderer cstereo::files ${CSTEREO_OPENCV_CODECS})
