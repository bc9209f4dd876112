// The memory behind Frames. All of it is allocated in frame_pool.cpp.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "cstereo/pipeline.h"

namespace cstereo {
namespace pipeline {

/// One Frame's memory: a block for each Frame::Output that has been asked of it.
class FrameBuffers {
 public:
  /// `page_locked` holds the outputs whose blocks are to be so.
  explicit FrameBuffers(unsigned page_locked) : page_locked_(page_locked) {}

  void* block(unsigned output, std::size_t bytes);

  template <typename Pixel>
  ImageView<Pixel> image(unsigned output, int width, int height) {
    return {static_cast<Pixel*>(block(output, sizeof(Pixel) * width * height)), width, height};
  }

 private:
  struct Block {
    std::shared_ptr<void> data;
    std::size_t bytes = 0;
  };

  unsigned page_locked_;
  std::map<unsigned, Block> blocks_;
};

class FramePool {
 public:
  /// Buffers that nobody else holds.
  std::shared_ptr<FrameBuffers> take();

  /// These outputs of the Frames to come are page-locked, as far as the pool keeps their memory.
  void set_page_locked(unsigned outputs);

 private:
  unsigned page_locked_ = 0;
  std::vector<std::shared_ptr<FrameBuffers>> kept_;
};

}  // namespace pipeline
}  // namespace cstereo
