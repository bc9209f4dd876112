// A smaller GPU's limits on a block, which tests impose on the GPU that they have.
#pragma once

#include <cstddef>

namespace cstereo {
namespace kernels {

struct BlockLimits {
  int registers;
  std::size_t shared_bytes;  ///< Static and dynamic together.

  /// A thread's registers are handed out in eights, and a block's warps count in fours.
  int most_threads(int thread_registers) const {
    const int warp_registers = 32 * 8 * (thread_registers > 0 ? (thread_registers + 7) / 8 : 1);
    return registers / warp_registers / 4 * 4 * 32;
  }
};

/// The tightest of any Jetson: the TK1's, the Nano's and the TX2's.
constexpr BlockLimits kTx2Limits = {32768, 48 * 1024};

/// Null outside tests. Change it only while no other thread launches.
inline const BlockLimits*& imposed_limits() {
  static const BlockLimits* limits = nullptr;
  return limits;
}

}  // namespace kernels
}  // namespace cstereo
