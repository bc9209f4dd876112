// GStreamer's CUDA memory, in which nvcodec's decoders and filters leave frames. Its library,
// libgstcuda, is not linked: only the plug-ins that make such memory load it.
//
// That memory belongs to a CUDA context of GStreamer's own, so our kernels do not read it. A
// Pipeline copies it on the GPU, which works between contexts.
#pragma once

#include <gst/gst.h>

namespace cstereo {
namespace capture {

/// The media type, with its feature, of such frames.
constexpr char kCudaVideo[] = "video/x-raw(memory:CUDAMemory)";

/// libgstcuda's GST_MAP_CUDA: a mapping gives the device's address, and copies nothing.
constexpr int kMapCuda = GST_MAP_FLAG_LAST << 1;

bool is_in_cuda_memory(GstBuffer* buffer);

/// For a buffer that is mapped with kMapCuda: waits for the kernels that write it. Throws Error.
void wait_for_cuda_memory(GstBuffer* buffer);

}  // namespace capture
}  // namespace cstereo
