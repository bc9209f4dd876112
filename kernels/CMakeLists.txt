cstereo_add_library(kernels
  census/blocks.cu
  census/descriptors.cu
  dsi/block_dsi.cu
  dsi/dsi.cu
  input/adapt.cu
  input/rectify.cu
  input/remap.cu
  input/shrink.cu
  input/tone.cu
  launch/probe.cu
  navigation/ground.cu
  navigation/limits.cu
  navigation/scan.cu
  overlay/overlay.cu
  post/consistency.cu
  post/depth.cu
  post/output.cu
  post/smooth.cu
  post/speckle.cu
  post/verification.cu
  sgm/columns.cu
  sgm/rows.cu
  sgm/staged.cu
  transpose/transpose.cu
)
# See rules/depth_view.h.
set_source_files_properties(navigation/ground.cu navigation/scan.cu
  PROPERTIES COMPILE_FLAGS --fmad=false)
target_link_libraries(cstereo_kernels PUBLIC cstereo_cudart)
