#include "kernels/post/verification.h"

#include "kernels/launch/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

struct Verify {
  rules::Verification rule;
  rules::Plane<rules::Winner> verified;

  __device__ void operator()(int x, int y) const {
    verified(x, y) = rule(rule.propagation(x, y), x, y);
  }
};

}  // namespace

cudaError_t verify(const rules::Verification& rule, rules::Plane<rules::Winner> verified,
                   const Launcher& launcher) {
  return each_pixel(verified.width, verified.height, launcher, Verify{rule, verified});
}

}  // namespace kernels
}  // namespace cstereo
