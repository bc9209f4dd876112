cstereo_add_library(core
  src/image.cpp
  src/matcher.cpp
  src/options.cpp
  src/parallel.cpp
  src/plan.cpp
  src/reference/engine.cpp
  src/cuda/absent.cpp
)
target_link_libraries(cstereo_core PRIVATE Threads::Threads)
target_compile_definitions(cstereo_core PRIVATE CSTEREO_VERSION="${PROJECT_VERSION}")
