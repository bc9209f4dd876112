cstereo_add_library(core
  src/health.cpp
  src/health_band.cpp
  src/health_correction.cpp
  src/health_survey.cpp
  src/image.cpp
  src/matcher.cpp
  src/options.cpp
  src/parallel.cpp
  src/plan.cpp
  src/presets.cpp
  src/reference/coarse.cpp
  src/reference/engine.cpp
  src/reference/filters.cpp
  src/reference/prepare.cpp
  src/reference/volume.cpp
  src/stages.cpp
)
target_link_libraries(cstereo_core PRIVATE Threads::Threads)
target_compile_definitions(cstereo_core PRIVATE CSTEREO_VERSION="${PROJECT_VERSION}")

if(CSTEREO_HAS_CUDA)
  target_sources(cstereo_core PRIVATE
    src/cuda/engine.cpp
    src/cuda/partition.cpp
    src/cuda/queue.cpp
    src/cuda/runtime.cpp
    src/cuda/search.cpp
    src/cuda/stages.cpp
    src/cuda/system.cpp
    src/cuda/uploader.cpp
  )
  target_link_libraries(cstereo_core PRIVATE cstereo::kernels)
  string(REPLACE ";" " " archs "${CSTEREO_BUILT_ARCHS}")
  target_compile_definitions(cstereo_core PRIVATE CSTEREO_ARCHS="${archs}")
else()
  target_sources(cstereo_core PRIVATE src/cuda/absent.cpp)
endif()
