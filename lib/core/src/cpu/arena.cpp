#include "lib/core/src/cpu/arena.h"

#include <sys/mman.h>

#include <string>
#include <utility>

#include "cstereo/error.h"
#include "lib/core/src/reference/volume.h"

namespace cstereo {
namespace cpu {

namespace {

constexpr std::size_t kCacheLine = 64, kHugePage = 2 << 20;

char* aligned(char* address, std::size_t alignment) {
  return address + -reinterpret_cast<std::uintptr_t>(address) % alignment;
}

}  // namespace

void* Arena::take_bytes(std::uint64_t bytes) {
  reference::require_memory(bytes_ + bytes + kCacheLine);
  const std::size_t size = static_cast<std::size_t>(bytes) + kCacheLine;
  std::unique_ptr<void, Free> block(std::calloc(size, 1));
  if (!block) {
    throw Error("matching needs " + std::to_string((bytes_ + size) >> 20) +
                " MiB, which the system refused; use fewer disparities or a smaller image");
  }
  char* start = static_cast<char*>(block.get());
  blocks_.push_back(std::move(block));
  bytes_ += size;
#ifdef MADV_HUGEPAGE
  if (size >= 2 * kHugePage) {
    char* first = aligned(start, kHugePage);
    madvise(first, (start + size - first) / kHugePage * kHugePage, MADV_HUGEPAGE);  // Only a hint.
  }
#endif
  return aligned(start, kCacheLine);
}

}  // namespace cpu
}  // namespace cstereo
