#include "lib/matcher/cpu/arena.h"

#include <sys/mman.h>

#include <string>
#include <utility>

#include "cstereo/error.h"

namespace cstereo {
namespace cpu {

namespace {

constexpr std::size_t kCacheLine = 64, kHugePage = 2 << 20;

char* aligned(char* address, std::size_t alignment) {
  return address + -reinterpret_cast<std::uintptr_t>(address) % alignment;
}

}  // namespace

void* Arena::take_bytes(std::uint64_t bytes) {
  alignas(kCacheLine) static char nowhere;
  bytes_ += bytes + kCacheLine;
  if (only_counts_) return &nowhere;
  const std::size_t size = static_cast<std::size_t>(bytes) + kCacheLine;
  std::unique_ptr<void, Free> block(std::calloc(size, 1));
  if (!block) {
    throw Error("the system refused " + std::to_string((size >> 20) + 1) +
                " MiB more for matching");
  }
  char* start = static_cast<char*>(block.get());
  blocks_.push_back(std::move(block));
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
