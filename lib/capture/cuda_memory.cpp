#include "lib/capture/cuda_memory.h"

#include <dlfcn.h>

#include "cstereo/error.h"

namespace cstereo {
namespace capture {
namespace {

// GST_CUDA_MEMORY_TRANSFER_NEED_SYNC. Before GStreamer 1.24 nothing sets it, as each element waits
// for its own kernels.
constexpr unsigned kNeedsSync = GST_MEMORY_FLAG_LAST << 2;

using Sync = void (*)(GstMemory*);

// In the library that implements the allocator. GStreamer never unloads a plug-in.
Sync find_sync(const GstAllocator* allocator) {
  Dl_info library;
  if (dladdr(reinterpret_cast<void*>(allocator->mem_map), &library) == 0) return nullptr;
  void* const handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return handle ? reinterpret_cast<Sync>(dlsym(handle, "gst_cuda_memory_sync")) : nullptr;
}

}  // namespace

bool is_in_cuda_memory(GstBuffer* buffer) {
  return gst_buffer_n_memory(buffer) == 1 &&
         gst_memory_is_type(gst_buffer_peek_memory(buffer, 0), "gst.cuda.memory");
}

void wait_for_cuda_memory(GstBuffer* buffer) {
  GstMemory* const memory = gst_buffer_peek_memory(buffer, 0);
  if (!GST_MEMORY_FLAG_IS_SET(memory, kNeedsSync)) return;
  static const Sync sync = find_sync(memory->allocator);
  if (!sync) throw Error("this GStreamer has no gst_cuda_memory_sync: add cudadownload");
  sync(memory);
}

}  // namespace capture
}  // namespace cstereo
