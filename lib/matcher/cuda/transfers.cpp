#include "lib/matcher/cuda/transfers.h"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "kernels/overlay/overlay.h"
#include "lib/matcher/cuda/device.h"
#include "lib/rig/colour.h"

namespace cstereo {
namespace cuda {
namespace {

constexpr const char *kUpload = "upload", *kDownload = "download";

std::size_t padded(std::size_t bytes) {
  constexpr std::size_t kUnit = 16 * kernels::kOverlayAlignment;
  return (bytes + kUnit - 1) / kUnit * kUnit;
}

std::size_t row_bytes_of(const InputImage& image) {
  return static_cast<std::size_t>(image.width) * bytes_per_pixel(image.format);
}

std::uintptr_t address_of(const InputImage& image) {
  return reinterpret_cast<std::uintptr_t>(image.data);
}

InputImage moved(const InputImage& image, const void* data, std::size_t pitch_bytes, Memory where) {
  return {data, image.format, image.width, image.height, pitch_bytes, where};
}

// The driver finds the direction, and takes the memory of another context too.
cudaError_t copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                      std::size_t row_bytes, int rows, cudaStream_t stream) {
  if (to_pitch == row_bytes && from_pitch == row_bytes) {
    return cudaMemcpyAsync(to, from, row_bytes * rows, cudaMemcpyDefault, stream);
  }
  return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault,
                           stream);
}

InputImage pack_on_host(const InputImage& image, char* to) {
  const std::size_t row_bytes = row_bytes_of(image);
  const auto* const from = static_cast<const char*>(image.data);
  const int rows_at_once = image.pitch_bytes == row_bytes ? image.height : 1;
  for (int y = 0; y < image.height; y += rows_at_once) {
    std::memcpy(to + y * row_bytes, from + y * image.pitch_bytes, row_bytes * rows_at_once);
  }
  return moved(image, to, row_bytes, Memory::Host);
}

}  // namespace

HostMemory host_memory_of(const EngineSetup& setup) {
  if (setup.host_memory != HostMemory::AsItIs) return setup.host_memory;
  if (device_attribute(cudaDevAttrIntegrated) == 0) return HostMemory::Separate;
  return architecture() >= 72 ? HostMemory::Shared : HostMemory::Uncached;
}

char* Buffer::reserve(std::size_t bytes) {
  if (bytes > bytes_) {
    bytes_ = 0;
    data_ = nullptr;
    if (where_ == Memory::Host) {
      data_ = allocate_page_locked(bytes);
    } else {
      const auto arena = std::make_shared<Arena>();
      data_ = std::shared_ptr<void>(arena, arena->array<char>(padded(bytes)));
    }
    bytes_ = bytes;
  }
  return static_cast<char*>(data_.get());
}

bool is_on_host(const InputImage& image, const char* what) {
  if (image.memory == Memory::Device) return false;
  require_host_memory(image.data, what, kUpload);
  return true;
}

InputImage queue_copy(const InputImage& image, char* to, Memory where, cudaStream_t stream) {
  const std::size_t row_bytes = row_bytes_of(image);
  check(copy_rows(to, row_bytes, image.data, image.pitch_bytes, row_bytes, image.height, stream),
        where == Memory::Host ? kDownload : kUpload);
  return moved(image, to, row_bytes, where);
}

Transfers::Transfers(const EngineSetup& setup, Inputs inputs)
    : inputs_(inputs),
      integrated_(host_memory_of(setup) != HostMemory::Separate),
      input_copy_ms_(setup.input_copy_ms) {}

void Transfers::upload(InputImage& left, InputImage& right, bool for_remap, bool for_colour,
                       cudaStream_t stream) {
  check_place(left, "the left image");
  check_place(right, "the right image");
  const Chroma chroma = for_colour ? bring_chroma(left, right, stream) : Chroma();
  const bool grey = left.format == PixelFormat::Grey8 && right.format == PixelFormat::Grey8;
  bring_both(left, right, kLeft, grey && !for_remap && !for_colour, stream);
  left.chroma = chroma;
}

void Transfers::check_place(const InputImage& image, const char* what) const {
  if (!is_on_host(image, what) && inputs_ == Inputs::Lent) {
    require_device_memory(image.data, what, kUpload);
  }
}

Chroma Transfers::bring_chroma(const InputImage& left, const InputImage& right,
                               cudaStream_t stream) {
  Chroma chroma = chroma_of(left, right);
  if (chroma.u == nullptr) return chroma;
  InputImage u = bytes_used(left, chroma, chroma.u), v = bytes_used(left, chroma, chroma.v);
  for (const InputImage& plane : {u, v}) check_place(plane, "the left image's chroma");
  bring_both(u, v, kU, false, stream);
  chroma.u = static_cast<const std::uint8_t*>(u.data);
  chroma.v = static_cast<const std::uint8_t*>(v.data);
  chroma.pitch_bytes = u.pitch_bytes;
  return chroma;
}

void Transfers::bring_both(InputImage& a, InputImage& b, int room, bool read_once,
                           cudaStream_t stream) {
  InputImage& first = address_of(a) <= address_of(b) ? a : b;
  InputImage& second = &first == &a ? b : a;
  const std::size_t offset = address_of(second) - address_of(first);
  const std::size_t span = std::max(row_bytes_of(first), offset + row_bytes_of(second));
  const bool one_frame = first.memory == second.memory && first.pitch_bytes == second.pitch_bytes &&
                         offset <= row_bytes_of(first) && span <= first.pitch_bytes;
  if (!one_frame) {
    a = bring(a, room, read_once, stream);
    b = bring(b, room + 1, read_once, stream);
    return;
  }
  const InputImage frame = bring({first.data, PixelFormat::Grey8, static_cast<int>(span),
                                  first.height, first.pitch_bytes, first.memory},
                                 room, read_once, stream);
  first = moved(first, frame.data, frame.pitch_bytes, Memory::Device);
  second = moved(second, static_cast<const char*>(frame.data) + offset, frame.pitch_bytes,
                 Memory::Device);
}

InputImage Transfers::bring(InputImage image, int room, bool read_once, cudaStream_t stream) {
  const bool on_host = image.memory == Memory::Host;
  if (!on_host && inputs_ == Inputs::Lent) return image;
  const std::size_t bytes = row_bytes_of(image) * image.height;
  if (on_host && inputs_ == Inputs::Copied) {
    char* const staged = staged_[room].reserve(bytes);
    const auto before = std::chrono::steady_clock::now();
    image = pack_on_host(image, staged);
    const std::chrono::duration<double, std::milli> took =
        std::chrono::steady_clock::now() - before;
    if (input_copy_ms_ != nullptr) *input_copy_ms_ += took.count();
  }
  if (on_host && integrated_ && read_once && (address_of(image) | image.pitch_bytes) % 4 == 0) {
    const void* const mapped = device_address(image.data, kUpload);
    if (mapped != nullptr) return moved(image, mapped, image.pitch_bytes, Memory::Device);
  }
  return queue_copy(image, images_[room].reserve(bytes), Memory::Device, stream);
}

Transfers::Bytes Transfers::target_of(unsigned output, bool written_once, const Bytes& wanted) {
  if (wanted.memory == Memory::Device) {
    require_device_memory(wanted.data, "an output", kDownload);
    return wanted;
  }
  char* const mapped = static_cast<char*>(device_address(wanted.data, kDownload));
  if (mapped != nullptr) require_host_memory(wanted.data, "an output", kDownload);
  if (mapped != nullptr && integrated_ && written_once) {
    return {mapped, wanted.width, wanted.height, wanted.pitch_bytes, Memory::Device};
  }
  const Bytes own = room_for<char>(output, wanted.width, wanted.height);
  downloads_.push_back({output, own, wanted, mapped == nullptr});
  return own;
}

unsigned Transfers::pageable_outputs() const {
  unsigned outputs = 0;
  for (const Download& copy : downloads_) outputs |= copy.pageable ? copy.output : 0;
  return outputs;
}

void Transfers::download(unsigned outputs, cudaStream_t stream) const {
  for (const Download& copy : downloads_) {
    if ((copy.output & outputs) == 0) continue;
    check(copy_rows(copy.to.data, copy.to.pitch_bytes, copy.from.data, copy.from.pitch_bytes,
                    copy.to.width, copy.to.height, stream),
          kDownload);
  }
}

std::uint64_t Transfers::device_bytes() const {
  std::uint64_t bytes = 0;
  for (const Buffer& image : images_) bytes += image.bytes();
  for (const auto& output : outputs_) bytes += output.second.bytes();
  return bytes;
}

}  // namespace cuda

std::shared_ptr<void> allocate_page_locked(std::size_t bytes) {
  return cuda::make_pinned(cuda::padded(bytes));
}

InputImage copy_to_host(const InputImage& image, std::vector<char>& room) {
  room.resize(cuda::row_bytes_of(image) * image.height);
  const cuda::OwnedStream stream = cuda::make_stream();
  const InputImage copy = cuda::queue_copy(image, room.data(), Memory::Host, stream.get());
  cuda::check(cudaStreamSynchronize(stream.get()), cuda::kDownload);
  return copy;
}

}  // namespace cstereo
