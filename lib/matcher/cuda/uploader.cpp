#include "lib/matcher/cuda/uploader.h"

#include <algorithm>

namespace cstereo {
namespace cuda {
namespace {

constexpr const char* kStage = "upload";

std::size_t row_bytes_of(const InputImage& image) {
  return static_cast<std::size_t>(image.width) * bytes_per_pixel(image.format);
}

std::uintptr_t address_of(const InputImage& image) {
  return reinterpret_cast<std::uintptr_t>(image.data);
}

void upload(char* to, const InputImage& from, std::size_t row_bytes, cudaStream_t stream) {
  check(cudaMemcpy2DAsync(to, row_bytes, from.data, from.pitch_bytes, row_bytes, from.height,
                          cudaMemcpyHostToDevice, stream),
        kStage);
}

void require_as_marked(const InputImage& image, const char* what) {
  (image.memory == Memory::Device ? require_device_memory : require_host_memory)(image.data, what,
                                                                                 kStage);
}

void redirect(InputImage& image, const char* data, std::size_t pitch_bytes) {
  image = {data, image.format, image.width, image.height, pitch_bytes, Memory::Device};
}

}  // namespace

void Uploader::reserve(std::size_t row_bytes, int rows) {
  if (row_bytes * rows <= memory_.bytes()) return;
  memory_ = Arena();
  room_ = memory_.array<char>(row_bytes * rows);
}

void Uploader::bring(InputImage& left, InputImage& right, cudaStream_t stream) {
  require_as_marked(left, "the left image");
  require_as_marked(right, "the right image");
  if (left.memory == Memory::Device && right.memory == Memory::Device) return;
  reserve(row_bytes_of(left) + row_bytes_of(right), left.height);

  InputImage& first = address_of(left) <= address_of(right) ? left : right;
  InputImage& second = &first == &left ? right : left;
  const std::size_t offset = address_of(second) - address_of(first);
  const std::size_t span = std::max(row_bytes_of(first), offset + row_bytes_of(second));
  if (first.memory == second.memory && first.pitch_bytes == second.pitch_bytes &&
      offset <= row_bytes_of(first) && span <= first.pitch_bytes) {
    upload(room_, first, span, stream);
    redirect(first, room_, span);
    redirect(second, room_ + offset, span);
    return;
  }

  char* to = room_;
  for (InputImage* image : {&left, &right}) {
    if (image->memory == Memory::Device) continue;
    const std::size_t row_bytes = row_bytes_of(*image);
    upload(to, *image, row_bytes, stream);
    redirect(*image, to, row_bytes);
    to += row_bytes * image->height;
  }
}

}  // namespace cuda
}  // namespace cstereo
