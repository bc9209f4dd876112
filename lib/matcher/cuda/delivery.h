// How a kernel's results reach the caller's views.
#pragma once

#include "lib/matcher/cuda/runtime.h"
#include "lib/rig/raw_image.h"

namespace cstereo {
namespace cuda {

/// Turns a view of mapped host memory into a device view of the same pixels.
template <typename View>
void use_in_place(View& view) {
  if (view.data == nullptr || view.memory == Memory::Device) return;
  void* const address = device_address(view.data, "upload");
  if (address == nullptr) return;
  view.data = static_cast<decltype(view.data)>(address);
  view.memory = Memory::Device;
}

/// Where a kernel writes an output: the caller's view if that is on the device, or else `own`,
/// which is allocated at its first use. It is packed, and so downloads in one piece.
template <typename Pixel>
ImageView<Pixel> target_of(const ImageView<Pixel>& view, ImageView<Pixel>& own, Arena& memory) {
  if (view.empty()) return view;
  if (view.memory == Memory::Device) {
    require_device_memory(view.data, "an output", "download");
    return view;
  }
  if (own.empty()) own = memory.image<Pixel>(view.width, view.height);
  return own;
}

template <typename From, typename Pixel>
void deliver(const rules::Plane<From>& from, const ImageView<Pixel>& to, cudaStream_t stream) {
  if (to.empty() || to.data == from.data) return;
  if (to.memory == Memory::Host) require_host_memory(to.data, "an output", "download");
  check(cudaMemcpy2DAsync(
            to.data, to.pitch_bytes, from.data, from.stride * sizeof(Pixel),
            to.width * sizeof(Pixel), to.height,
            to.memory == Memory::Host ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice, stream),
        "download");
}

}  // namespace cuda
}  // namespace cstereo
