// The reference engine: the definition of a map in plain C++, and the tests' oracle.
#include "lib/core/src/engine.h"

#include "lib/core/src/reference/coarse.h"
#include "lib/core/src/reference/costs.h"
#include "lib/core/src/reference/filters.h"
#include "lib/core/src/reference/prepare.h"
#include "lib/core/src/reference/volume.h"

namespace cstereo {
namespace reference {
namespace {

template <typename Pixel>
void deliver(const rules::Plane<const Pixel>& from, const ImageView<Pixel>& to) {
  if (to.empty()) return;
  for (int y = 0; y < to.height; ++y) std::copy_n(&from(0, y), to.width, to.row(y));
}

class ReferenceEngine : public Engine {
 public:
  explicit ReferenceEngine(const Plan& plan)
      : plan_(plan),
        threads_(plan.options.threads),
        volume_(plan.search(), plan.level.banded),
        coarse_volume_(plan.level.banded ? rules::coarse_search(plan.search()) : rules::Search(),
                       false) {
    if (const RectifyMaps* maps = plan.options.rectification.get()) {
      left_taps_ = make_taps(maps->left, maps->source_width, maps->source_height);
      right_taps_ = make_taps(maps->right, maps->source_width, maps->source_height);
    }
    if (plan.options.temporal) history_ = {plan.search().width, plan.search().height};
  }

  void compute(const Frame& frame) override {
    const rules::RawImage raw_left = raw_of(frame.left), raw_right = raw_of(frame.right);
    const int shift = sample_shift(raw_left, raw_right, plan_.options.input_bits);
    Picture left(make_grey(raw_left, left_taps_, shift, threads_));
    Picture right(make_grey(raw_right, right_taps_, shift, threads_));
    frame.stage_done("prepare");

    Matches matches = plan_.level.rich_census ? search<rules::RichCensus>(left, right, frame)
                                              : search<rules::CompactCensus>(left, right, frame);
    for (const rules::Smoothing& pass : plan_.smoothings) matches = smooth(pass, matches, threads_);
    frame.stage_done("smooth");
    remove_speckles(plan_.speckles, matches);
    frame.stage_done("speckles");
    finish(matches, left, frame.outputs);
    deliver(left.grey(), frame.outputs.left);
    deliver(right.grey(), frame.outputs.right);
    frame.stage_done("finish");
  }

  void enqueue(const Frame& frame, Stream) override { compute(frame); }

  void reset_history() override { forget_ = true; }

  // The volume, and at most this much of each pixel's images at once.
  std::size_t working_bytes() const override {
    return volume_.bytes() + coarse_volume_.bytes() + std::size_t{32} * plan_.width * plan_.height;
  }

 private:
  template <typename Pattern>
  Matches search(Picture& left, Picture& right, const Frame& frame) {
    const Level& level = plan_.level;
    const rules::Search& where = level.search();
    const rules::Grey area = left.grey().crop(where.left, where.top, where.width, where.height);
    Words<Pattern> census(left.grey(), right.grey(), where, threads_);
    const rules::PlainWords<Pattern> words = census.planes();
    frame.stage_done("words");
    if (level.banded) {
      volume_.set_tiles(choose_bands(level, words, area, coarse_volume_, threads_));
      frame.stage_done("coarse level");
    }
    volume_.measure([=](int x, int y, int d) { return rules::cost(words, where, x, y, d); },
                    threads_);
    frame.stage_done("costs");
    volume_.aggregate(level.paths, area, level.penalties, threads_);
    frame.stage_done("aggregate");
    const Image<rules::Winner> winners = volume_.select(level.uniqueness_percent, threads_);
    frame.stage_done("select");

    rules::Check check = level.check;
    check.left_margins = left.margins();
    check.right_margins = right.margins();
    Matches matches = check_winners(check, words, winners, threads_);
    frame.stage_done("check");
    return matches;
  }

  void finish(const Matches& matches, Picture& left, const Outputs& outputs) {
    const rules::Search& where = plan_.search();
    const rules::Finish rule = {where, plan_.options.min_confidence, left.grey(),
                                plane_of(history_), forget_};
    Image<Disparity> disparity(plan_.width, plan_.height, kInvalidDisparity);
    Image<std::uint8_t> confidence(plan_.width, plan_.height);
    each_pixel(where.width, where.height, threads_, [&](int x, int y) {
      const rules::Match match = rule(matches(x, y), x, y);
      disparity(where.left + x, where.top + y) = match.disparity;
      confidence(where.left + x, where.top + y) = match.quality;
    });
    forget_ = false;
    if (plan_.options.fill_holes) fill_holes(where, left.margins(), plane_of(disparity));
    deliver<Disparity>(plane_of(disparity), outputs.disparity);
    deliver<std::uint8_t>(plane_of(confidence), outputs.confidence);
  }

  Plan plan_;
  int threads_;
  Volume volume_, coarse_volume_;
  Image<rules::Tap> left_taps_, right_taps_;
  Image<rules::History> history_;
  bool forget_ = true;
};

static_assert(rules::kInvalid == kInvalidDisparity, "the rules and the API must agree");

}  // namespace
}  // namespace reference

std::unique_ptr<Engine> make_reference_engine(const Plan& plan) {
  return std::unique_ptr<Engine>(new reference::ReferenceEngine(plan));
}

}  // namespace cstereo
