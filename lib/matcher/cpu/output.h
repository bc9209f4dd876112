// From filtered matches to the caller's outputs, a row at a time.
#pragma once

#include "cstereo/matcher.h"
#include "lib/matcher/cpu/filters.h"
#include "lib/matcher/cpu/input.h"

namespace cstereo {
namespace cpu {

/// Fills the holes of `row`, which is row y of the whole image's map.
void fill_row(const rules::SearchSpace& search, rules::Margins margins, int y, Disparity* row);

class OutputWriter {
 public:
  OutputWriter(const MatchPlan& plan, Arena& arena);

  /// Returns the map: the caller's, or else its own.
  ImageView<Disparity> write(Outputs outputs, const Filters& filters, GreyImage& left,
                             GreyImage& right, Pool& pool);
  void forget() { has_history_ = false; }

 private:
  void write_row(int y, const Filters& filters, const rules::Grey& left, const Outputs& outputs);
  void steady(int v, const std::uint8_t* grey, Disparity* row);

  const MatchPlan& plan_;
  rules::History* history_ = nullptr;  ///< Null without the temporal filter.
  bool has_history_ = false;
  Image<Disparity> own_map_;  ///< Made when a call first needs a map that it does not want.
};

}  // namespace cpu
}  // namespace cstereo
