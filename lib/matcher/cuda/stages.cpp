#include "lib/matcher/cuda/stages.h"

#include <vector>

#include "kernels/dsi/dsi.h"
#include "kernels/transpose/transpose.h"
#include "lib/matcher/cuda/runtime.h"
#include "lib/rig/raw_image.h"

namespace cstereo {
namespace cuda {
namespace {

constexpr const char* kStage = "census + DSI";

// Gives a texture of any device image. A texture cannot be destroyed while a queued kernel may read
// it, so those made for the caller's images are kept; callers mostly cycle through a few buffers.
// Further images, and unaligned ones, are copied to a buffer of our own.
class TextureSource {
 public:
  cudaTextureObject_t bind(const rules::Grey& image, Stream stream) {
    for (const Bound& bound : bound_) {
      if (bound.image.data == image.data && bound.image.stride == image.stride &&
          same_size(bound.image, image)) {
        return bound.texture.get();
      }
    }
    require_device_memory(image.data, "an image", kStage);
    if (bound_.size() < kMostKept && Texture::can_bind(image)) {
      bound_.push_back({image, Texture(image)});
      return bound_.back().texture.get();
    }
    if (!same_size(copy_, image)) {
      check(cudaStreamSynchronize(stream), kStage);
      copy_ = {};
      memory_ = Arena();
      const rules::Plane<std::uint8_t> resized =
          memory_.plane<std::uint8_t>(image.width, image.height);
      copy_texture_ = Texture(resized);
      copy_ = resized;
    }
    check(cudaMemcpy2DAsync(copy_.data, copy_.stride, image.data, image.stride, image.width,
                            image.height, cudaMemcpyDeviceToDevice, stream),
          kStage);
    return copy_texture_.get();
  }

 private:
  static constexpr std::size_t kMostKept = 16;
  struct Bound {
    rules::Grey image;
    Texture texture;
  };
  static bool same_size(const rules::Grey& a, const rules::Grey& b) {
    return a.width == b.width && a.height == b.height;
  }

  std::vector<Bound> bound_;
  Arena memory_;
  rules::Plane<std::uint8_t> copy_ = {};
  Texture copy_texture_;
};

class TexturedDsiStage : public DsiStage {
 public:
  void run(const View& left, const View& right, const rules::SearchSpace& search,
           std::uint8_t* volume, Stream stream) override {
    run_as(left, right, search, volume, stream);
  }
  void run(const View& left, const View& right, const rules::SearchSpace& search,
           std::uint16_t* volume, Stream stream) override {
    run_as(left, right, search, volume, stream);
  }

 private:
  template <typename Cell>
  void run_as(const View& left, const View& right, const rules::SearchSpace& search, Cell* volume,
              Stream stream) {
    require_device_memory(volume, "the volume", kStage);
    const kernels::TexturePair images = {left_.bind(plane_of(left), stream),
                                         right_.bind(plane_of(right), stream)};
    check(kernels::census_dsi(images, search, volume, stream), kStage);
  }

  TextureSource left_, right_;
};

}  // namespace

std::unique_ptr<DsiStage> make_dsi_stage() {
  return std::unique_ptr<DsiStage>(new TexturedDsiStage);
}

void transpose(const void* from, void* to, int width, int height, int pixel_bytes, Stream stream) {
  require_device_memory(from, "the source volume", "transpose");
  require_device_memory(to, "the target volume", "transpose");
  check(kernels::transpose(from, to, width, height, pixel_bytes, stream), "transpose");
}

}  // namespace cuda
}  // namespace cstereo
