# A folder is a subject, and a target is what is linked together. rig/, matcher/ and pipeline/ make
# cstereo::core, which needs no library but CUDA's.
cstereo_add_library(base base/passwords.cpp)

# These two stand apart as other parts use them too, and a shared core exports only its public names.
cstereo_add_library(geometry rig/lens.cpp rig/matrix.cpp rig/validate.cpp rig/view.cpp)
cstereo_add_library(paint
  pipeline/overlay/colour_scale.cpp pipeline/overlay/painter.cpp pipeline/overlay/scene_range.cpp)

cstereo_add_library(core
  rig/colour.cpp
  rig/raw_image.cpp
  rig/rectifier.cpp
  rig/rectify_pair.cpp
  rig/remap.cpp
  rig/rig.cpp
  rig/warp.cpp
  matcher/cpu/arena.cpp
  matcher/cpu/colour.cpp
  matcher/cpu/descriptors.cpp
  matcher/cpu/dsi.cpp
  matcher/cpu/engine.cpp
  matcher/cpu/filters.cpp
  matcher/cpu/input.cpp
  matcher/cpu/level.cpp
  matcher/cpu/output.cpp
  matcher/cpu/pool.cpp
  matcher/cpu/portable.cpp
  matcher/cpu/routines.cpp
  matcher/cpu/sweeps.cpp
  matcher/depth.cpp
  matcher/engine.cpp
  matcher/matcher.cpp
  matcher/memory.cpp
  matcher/option_spelling.cpp
  matcher/option_table.cpp
  matcher/options.cpp
  matcher/plan.cpp
  matcher/presets.cpp
  matcher/reference/descriptors.cpp
  matcher/reference/engine.cpp
  matcher/reference/filters.cpp
  matcher/reference/input.cpp
  matcher/reference/level.cpp
  matcher/reference/output.cpp
  matcher/reference/volume.cpp
  matcher/stages.cpp
  pipeline/frame_images.cpp
  pipeline/frame_pool.cpp
  pipeline/health/cameras.cpp
  pipeline/health/check.cpp
  pipeline/health/monitor.cpp
  pipeline/health/row_error.cpp
  pipeline/health/survey.cpp
  pipeline/health/verdict.cpp
  pipeline/navigation/depth_range.cpp
  pipeline/navigation/host.cpp
  pipeline/navigation/navigator.cpp
  pipeline/navigation/plan.cpp
  pipeline/navigation/scan_file.cpp
  pipeline/pipeline.cpp
  pipeline/self_calibration/calibrator.cpp
  pipeline/self_calibration/estimator.cpp
  pipeline/self_calibration/fit.cpp
  pipeline/self_calibration/model.cpp
  pipeline/self_calibration/observation.cpp
  pipeline/sparse/band.cpp
  pipeline/sparse/corners.cpp
  pipeline/sparse/lucas_kanade.cpp
  pipeline/stages.cpp
  HEADERS api.h depth.h disparity.h error.h folder_reader.h geometry.h health.h image.h matcher.h
    opencv.h opencv_matcher.h option_table.h options.h overlay.h pipeline.h rectification.h
    rig.h scan.h spelling.h stages.h stream.h system.h verdict.h
)
target_link_libraries(cstereo_core PRIVATE cstereo::geometry cstereo::paint Threads::Threads)
target_compile_definitions(cstereo_core PRIVATE CSTEREO_VERSION="${PROJECT_VERSION}")
# See kernels/rules/depth_view.h.
set_source_files_properties(pipeline/navigation/host.cpp PROPERTIES COMPILE_FLAGS -ffp-contract=off)
# These change no value, and let square roots, rounding and choices of floats be vectorised.
set_source_files_properties(rig/lens.cpp matcher/depth.cpp pipeline/sparse/band.cpp
  PROPERTIES COMPILE_FLAGS "-fno-math-errno -fno-trapping-math")

# The CPU engine's instruction sets, besides the portable one. It asks the processor before use.
set_source_files_properties(matcher/cpu/avx2.cpp matcher/cpu/neon.cpp matcher/cpu/portable.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND
   NOT CMAKE_CXX_COMPILER_VERSION VERSION_LESS 5)
  target_sources(cstereo_core PRIVATE matcher/cpu/avx2.cpp)
  target_compile_definitions(cstereo_core PRIVATE CSTEREO_HAS_AVX2)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|armv[78].*|arm)$")
  target_sources(cstereo_core PRIVATE matcher/cpu/neon.cpp)
  target_compile_definitions(cstereo_core PRIVATE CSTEREO_HAS_NEON)
  if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    set_source_files_properties(matcher/cpu/neon.cpp PROPERTIES COMPILE_FLAGS -mfpu=neon)
  endif()
endif()

if(CSTEREO_HAS_CUDA)
  target_sources(cstereo_core PRIVATE
    matcher/cuda/calls.cpp
    matcher/cuda/engine.cpp
    matcher/cuda/level.cpp
    matcher/cuda/partition.cpp
    matcher/cuda/queue.cpp
    matcher/cuda/runtime.cpp
    matcher/cuda/sgm.cpp
    matcher/cuda/stages.cpp
    matcher/cuda/system.cpp
    matcher/cuda/transfers.cpp
    pipeline/gpu_queue.cpp
    pipeline/navigation/device.cpp
  )
  # By its file: given the target, CMake 3.10 fails in a parent project that has not enabled CUDA.
  target_link_libraries(cstereo_core PRIVATE $<TARGET_FILE:cstereo_kernels> cstereo_cudart)
  add_dependencies(cstereo_core cstereo_kernels)
  string(REPLACE ";" " " archs "${CSTEREO_BUILT_ARCHS}")
  target_compile_definitions(cstereo_core PRIVATE CSTEREO_ARCHS="${archs}")
else()
  target_sources(cstereo_core PRIVATE matcher/cuda/absent.cpp pipeline/no_gpu.cpp)
endif()

add_subdirectory(io)
if(NOT CSTEREO_CORE_ONLY)
  add_subdirectory(capture)
  add_subdirectory(view)
endif()

cstereo_join_sources(cstereo_core cstereo_geometry cstereo_paint)
