// Brings a pair of any kind of memory to where kernels can read it.
#pragma once

#include "cstereo/image.h"
#include "lib/matcher/cuda/runtime.h"

namespace cstereo {
namespace cuda {

class Uploader {
 public:
  /// Queues the copies, and turns host views into views of them. Two views of one side-by-side or
  /// interleaved frame travel as one copy.
  void bring(InputImage& left, InputImage& right, cudaStream_t stream);

  std::size_t bytes() const { return memory_.bytes(); }

 private:
  void reserve(std::size_t row_bytes, int rows);

  Arena memory_;
  char* room_ = nullptr;
};

}  // namespace cuda
}  // namespace cstereo
