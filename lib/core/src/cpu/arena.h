#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

namespace cstereo {
namespace cpu {

/// Owns an engine's buffers, and counts them.
class Arena {
 public:
  /// Zeroed, and aligned to a cache line. Throws Error if the machine cannot hold it with the rest.
  template <typename T>
  T* take(std::uint64_t count) {
    return static_cast<T*>(take_bytes(count * sizeof(T)));
  }

  std::size_t bytes() const { return bytes_; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };
  void* take_bytes(std::uint64_t bytes);

  std::vector<std::unique_ptr<void, Free>> blocks_;
  std::size_t bytes_ = 0;
};

}  // namespace cpu
}  // namespace cstereo
