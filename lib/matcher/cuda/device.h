// What the rest of core asks of CUDA's device, declared without CUDA's headers.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cstereo/error.h"
#include "cstereo/image.h"

namespace cstereo {

/// An allocation on the GPU was refused.
class DeviceFull : public CudaError {
 public:
  using CudaError::CudaError;
};

/// Why the current CUDA device cannot run our kernels; empty if it can. The rest need it to be.
std::string cuda_problem();

/// The calling thread's.
int current_cuda_device();

std::uint64_t free_device_bytes(int device);

/// Host memory that copies and kernels reach without the CPU. It may be freed on any thread. Its
/// size is rounded up as the kernels need.
std::shared_ptr<void> allocate_page_locked(std::size_t bytes);

/// Waits for a copy of an image on the device, which `room` holds.
InputImage copy_to_host(const InputImage& image, std::vector<char>& room);

}  // namespace cstereo
