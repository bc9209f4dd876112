#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

namespace cstereo {
namespace cpu {

/// Owns an engine's buffers, and counts them.
class Arena {
 public:
  /// One that only counts allocates nothing, and its pointers lead nowhere.
  explicit Arena(bool only_counts = false) : only_counts_(only_counts) {}

  /// Zeroed, and aligned to a cache line. Throws Error if the system refuses it.
  template <typename T>
  T* take(std::uint64_t count) {
    return static_cast<T*>(take_bytes(count * sizeof(T)));
  }

  template <typename T>
  T* take(std::uint64_t count, T value) {
    T* const block = take<T>(count);
    if (!only_counts_) std::fill_n(block, count, value);
    return block;
  }

  std::uint64_t bytes() const { return bytes_; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };
  void* take_bytes(std::uint64_t bytes);

  std::vector<std::unique_ptr<void, Free>> blocks_;
  bool only_counts_;
  std::uint64_t bytes_ = 0;
};

}  // namespace cpu
}  // namespace cstereo
