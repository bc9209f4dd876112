#include "lib/matcher/cpu/output.h"

#include <algorithm>

namespace cstereo {
namespace cpu {
namespace {

// Plain loops, which the compiler vectorises, since a caller's rows have no room past their ends.
void copy_confident(MatchRow from, const rules::PostProcessing& rule, Disparity* __restrict map,
                    std::uint8_t* __restrict confidence) {
  const std::int16_t floor = rule.least_confidence, offset = 16 * rule.search.min_disparity;
  for (int x = 0; x < from.width; ++x) {
    const std::int16_t value = from.disparity[x];
    map[x] = ((value >= 0) & (from.quality[x] >= floor)) ? value + offset : kInvalidDisparity;
  }
  for (int x = 0; confidence != nullptr && x < from.width; ++x) {
    const std::int16_t quality = from.quality[x];
    confidence[x] = map[x] != kInvalidDisparity ? quality : 0;
  }
}

void copy_row(const GreyImage& from, int y, const ImageView<std::uint8_t>& to) {
  if (!to.empty()) std::copy_n(&from.grey()(0, y), to.width, to.row(y));
}

}  // namespace

void fill_row(const rules::SearchSpace& search, rules::Margins margins, int y, Disparity* row) {
  const int end = search.left + search.width;
  for (int hole = search.left; hole < end; ++hole) {
    int past = hole;
    while (past < end && row[past] == rules::kInvalid) ++past;
    const int value = rules::background(hole > search.left ? row[hole - 1] : rules::kInvalid,
                                        past < end ? row[past] : rules::kInvalid);
    for (; hole < past; ++hole) {
      if (margins.within(hole, y)) row[hole] = value;
    }
  }
}

OutputWriter::OutputWriter(const MatchPlan& plan, Arena& arena) : plan_(plan) {
  if (plan.options.temporal)
    history_ = arena.take<rules::History>(plan.search().width * plan.search().height);
}

ImageView<Disparity> OutputWriter::write(Outputs outputs, const Filters& filters, GreyImage& left,
                                         GreyImage& right, Pool& pool) {
  if (outputs.disparity.empty()) {
    if (own_map_.width() == 0) own_map_ = {plan_.width, plan_.height};
    outputs.disparity = own_map_;
  }
  pool.each_row(plan_.height, [&](int y) {
    copy_row(left, y, outputs.left);
    copy_row(right, y, outputs.right);
    write_row(y, filters, left.grey(), outputs);
  });
  has_history_ = true;
  return outputs.disparity;
}

void OutputWriter::write_row(int y, const Filters& filters, const rules::Grey& left,
                             const Outputs& outputs) {
  const rules::PostProcessing& rule = plan_.post;
  const rules::SearchSpace& search = rule.search;
  Disparity* const map = outputs.disparity.row(y);
  std::uint8_t* const confidence = outputs.confidence.empty() ? nullptr : outputs.confidence.row(y);
  std::fill_n(map, plan_.width, kInvalidDisparity);
  if (confidence != nullptr) std::fill_n(confidence, plan_.width, 0);
  const int v = y - search.top;
  if (v < 0 || v >= search.height) return;

  copy_confident(filters.pixels(v), rule, map + search.left,
                 confidence != nullptr ? confidence + search.left : nullptr);
  if (history_ != nullptr) steady(v, &left(search.left, y), map + search.left);
}

void OutputWriter::steady(int v, const std::uint8_t* grey, Disparity* row) {
  using rules::Temporal;
  const int width = plan_.search().width, offset = 16 * plan_.search().min_disparity;
  const int still_grey = plan_.post.adaptation->still_grey;
  rules::History* const history = history_ + v * width;
  for (int x = 0; x < width; ++x) {
    rules::History& past = history[x];
    if (!has_history_ || std::abs(past.grey - grey[x]) > still_grey) past.frames = 0;
    past.grey = grey[x];
    if (row[x] == kInvalidDisparity) continue;
    const int change = 8 * (row[x] - offset) - past.disparity;
    if (std::abs(change) > Temporal::kStillDisparity) past.frames = 0;
    if (past.frames < Temporal::kMostFrames) ++past.frames;
    past.disparity += change / past.frames;
    row[x] = (past.disparity + 4) / 8 + offset;
  }
}

}  // namespace cpu
}  // namespace cstereo
