// Green contexts: a part of a GPU's multiprocessors, as a stand-in for a small GPU.
#pragma once

#include <functional>

namespace cstereo {
namespace cuda {

/// The multiprocessors that the calling thread's context may use.
int usable_multiprocessors();

/// Runs `work` with this thread confined to at least `count` multiprocessors: the driver rounds up
/// to what it can split off. Throws CudaError if the toolkit, driver or GPU cannot.
void with_multiprocessors(int count, const std::function<void()>& work);

}  // namespace cuda
}  // namespace cstereo
