#include "lib/pipeline/frame_pool.h"

#include "lib/matcher/cuda/device.h"

namespace cstereo {
namespace pipeline {
namespace {

// A program that collects more Frames than this gets their memory back when it drops them, and
// cannot lock all of the machine's pages.
constexpr std::size_t kMostKept = 16;

std::shared_ptr<void> allocate(std::size_t bytes) {
  return std::shared_ptr<char>(new char[bytes], std::default_delete<char[]>());
}

}  // namespace

void* FrameBuffers::block(unsigned output, std::size_t bytes) {
  Block& block = blocks_[output];
  if (block.bytes < bytes) {
    block.data = (page_locked_ & output) != 0 ? allocate_page_locked(bytes) : allocate(bytes);
    block.bytes = bytes;
  }
  return block.data.get();
}

std::shared_ptr<FrameBuffers> FramePool::take() {
  for (const std::shared_ptr<FrameBuffers>& buffers : kept_) {
    if (buffers.use_count() > 1) continue;
    // Reading the count orders nothing. Dropping a copy puts our writes after the last holder's
    // reads.
    std::shared_ptr<FrameBuffers>(buffers).reset();
    return buffers;
  }
  if (kept_.size() == kMostKept) return std::make_shared<FrameBuffers>(0);
  kept_.push_back(std::make_shared<FrameBuffers>(page_locked_));
  return kept_.back();
}

void FramePool::set_page_locked(unsigned outputs) {
  if (outputs != page_locked_) kept_.clear();
  page_locked_ = outputs;
}

}  // namespace pipeline
}  // namespace cstereo
