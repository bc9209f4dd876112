// A pair's adaptation and its census descriptors, in plain C++.
#pragma once

#include "lib/matcher/plan.h"
#include "lib/rig/raw_image.h"

namespace cstereo {
namespace reference {

rules::Adaptation adapt(const rules::AdaptationRule& rule, const rules::Grey& left,
                        const rules::Grey& right);

/// The descriptors of both images that a search meets.
class DescriptorStore {
 public:
  DescriptorStore(const LevelPlan& plan, const rules::Adaptation& adaptation,
                  const rules::Grey& left, const rules::Grey& right);

  rules::Descriptors planes() {
    return {plane_of(left_.words), plane_of(right_.words), plane_of(left_.levels), disparities_};
  }

 private:
  struct Side {
    Image<std::uint32_t> words;
    Image<std::uint8_t> levels;
  };
  static Side describe(const LevelPlan& plan, const rules::Adaptation& adaptation,
                       const rules::Grey& image, bool is_left);

  Side left_, right_;
  int disparities_;
};

}  // namespace reference
}  // namespace cstereo
