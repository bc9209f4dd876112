// The GPU side of the public stages, declared without CUDA's headers.
#pragma once

#include <memory>

#include "cstereo/image.h"
#include "cstereo/stream.h"
#include "kernels/rules/census.h"

namespace cstereo {
namespace cuda {

class DsiStage {
 public:
  using View = ImageView<const std::uint8_t>;
  virtual ~DsiStage() = default;
  virtual void run(const View& left, const View& right, const rules::SearchSpace& search,
                   std::uint8_t* volume, Stream stream) = 0;
  virtual void run(const View& left, const View& right, const rules::SearchSpace& search,
                   std::uint16_t* volume, Stream stream) = 0;
};

std::unique_ptr<DsiStage> make_dsi_stage();

void transpose(const void* from, void* to, int width, int height, int pixel_bytes, Stream stream);

}  // namespace cuda
}  // namespace cstereo
