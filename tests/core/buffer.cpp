#include "tests/core/buffer.h"

#include <algorithm>
#include <random>

#ifdef CSTEREO_HAS_CUDA
#include "lib/matcher/cuda/runtime.h"
#endif

namespace cstereo {
namespace test {
namespace {

constexpr std::size_t kGuardBytes = 512;

void copy(void* to, const void* from, std::size_t bytes, Memory memory) {
  if (memory == Memory::Host) std::memcpy(to, from, bytes);
#ifdef CSTEREO_HAS_CUDA
  if (memory == Memory::Host) return;
  cuda::check(cudaDeviceSynchronize(), "a test");
  cuda::check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "a test");
  cuda::check(cudaDeviceSynchronize(), "a test");
#endif
}

}  // namespace

constexpr std::uint8_t Buffer::kPoison;

Buffer::Buffer(std::size_t bytes, Memory memory, std::size_t misalignment)
    : bytes_(bytes),
      lead_(kGuardBytes + misalignment),
      total_(lead_ + bytes + kGuardBytes),
      memory_(memory) {
#ifdef CSTEREO_HAS_CUDA
  if (memory == Memory::Device) cuda::check(cudaMalloc(&block_, total_), "a test");
#endif
  if (memory == Memory::Host) block_ = new std::uint8_t[total_];
  copy(block_, std::vector<std::uint8_t>(total_, kPoison).data(), total_, memory_);
}

Buffer::~Buffer() {
#ifdef CSTEREO_HAS_CUDA
  if (memory_ == Memory::Device) cudaFree(block_);
#endif
  if (memory_ == Memory::Host) delete[] block_;
}

void Buffer::write(const void* bytes, std::size_t count, std::size_t offset) {
  copy(block_ + lead_ + offset, bytes, count, memory_);
}

void Buffer::read_into(void* to) const {
  std::vector<std::uint8_t> all(total_);
  copy(all.data(), block_, total_, memory_);
  const std::uint8_t* inside = all.data() + lead_;
  const auto intact = [](const std::uint8_t* from, std::size_t count) {
    return std::all_of(from, from + count, [](std::uint8_t byte) { return byte == kPoison; });
  };
  EXPECT_TRUE(intact(all.data(), lead_)) << "bytes before the buffer were written";
  EXPECT_TRUE(intact(inside + bytes_, kGuardBytes)) << "bytes after the buffer were written";
  std::memcpy(to, inside, bytes_);
}

Image<std::uint8_t> noise(int width, int height, unsigned seed, int most) {
  std::mt19937 random(seed);
  Image<std::uint8_t> image(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) image(x, y) = random() % (most + 1);
  }
  return image;
}

}  // namespace test
}  // namespace cstereo
