#pragma once

#include "lib/matcher/cpu/arena.h"
#include "lib/matcher/cpu/routines.h"

namespace cstereo {
namespace cpu {

/// The public census + DSI stage on the host, for one search. Its descriptors are cheaper to make
/// than to fetch, so no image of them is kept: each row is described from padded copies of the
/// pair.
class DsiStage {
 public:
  DsiStage(const Routines& routines, const rules::SearchSpace& search);

  bool serves(const rules::SearchSpace& search) const {
    return search.width == search_.width && search.height == search_.height &&
           search.disparities == search_.disparities;
  }
  void run(const rules::Grey& left, const rules::Grey& right, void* volume, int cell_bytes);

 private:
  struct Side {
    int first, step, count;  ///< The columns that have descriptors.
    int stride;
    std::uint8_t* pixels;
  };
  Side make_side(int first, int step, int count);
  void copy(const rules::Grey& image, const Side& side) const;
  void mark_outside(int x, std::uint8_t* cells) const;

  const Routines& routines_;
  rules::SearchSpace search_;
  Arena arena_;
  Side left_, right_;
  CostRow row_;
};

}  // namespace cpu
}  // namespace cstereo
