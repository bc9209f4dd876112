// A line's holes: the runs of its samples that were not measured.
#pragma once

#include "kernels/rules/scan_line.h"

namespace cstereo {
namespace rules {

struct Hole {
  float first, samples, textured;
  float below;   ///< The last parallax that was measured before it.
  bool at_top;   ///< It goes on to the end of the line.
  bool is_band;  ///< It is of one grey, and may have values that are not its own.
  int x, y;      ///< Its middle pixel, once it is kept.

  CSTEREO_RULE float last() const { return first + samples - 1; }
  CSTEREO_RULE float middle() const { return first + samples / 2; }
  CSTEREO_RULE bool blank() const { return 3 * textured < samples; }

  CSTEREO_RULE void add(float k, float parallax_below, bool has_texture) {
    if (samples == 0) {
      first = k;
      below = parallax_below;
    }
    samples += 1;
    textured += has_texture ? 1.0F : 0.0F;
  }
};

constexpr int kEdgeGrey = 12;      ///< Pixels that differ by this are of two things.
constexpr int kFaintEdgeGrey = 7;  ///< And so are means of a few, which have less noise.

/// Where along its rays a thing that a hole hides could be.
struct HoleRays {
  const ScanSettings& settings;
  const ScanFrame& frame;
  const ScanLine& line;
  const Hole& hole;

  /// A thing of more parallax would leave a taller hole.
  CSTEREO_RULE float most_parallax() const {
    return (hole.samples + 1) / (kThinnestM * line.samples_per_metre());
  }

  /// The least range at which the thing would be in the robot's way, if it had at most this
  /// parallax.
  CSTEREO_RULE float range_in_way(float parallax) const {
    parallax = smaller(parallax, most_parallax());
    const float headroom_m = settings.max_height_m - frame.height_m;
    const float lowest = line.fall(hole.first), highest = line.fall(hole.last());
    if (-lowest > headroom_m * parallax) {
      if (headroom_m >= 0 || lowest <= 0) return infinite();
      parallax = -lowest / headroom_m;
    }
    const bool too_low = highest > (frame.height_m - settings.min_height_m) * parallax;
    return too_low || !(parallax > 0) ? infinite() : line.reach(hole.first) / parallax;
  }
};

/// A line's holes that could hide something. Any more than these are taken to hide the worst.
struct Holes {
  static constexpr int kMost = 12;

  int count;
  Hole of[kMost];
};

/// Finds a line's holes. The matcher's window may span a thin, blank bar and give it the
/// background's value, so a band of one grey that begins at an edge is a hole too.
class HoleWalk {
 public:
  CSTEREO_RULE HoleWalk(const DepthView& view, const ScanSettings& settings, const ScanFrame& frame,
                        const ScanLine& line, Holes& holes)
      : view_(view), settings_(settings), frame_(frame), line_(line), holes_(holes) {}

  CSTEREO_RULE void step(float k, const Sample& sample) {
    if (line_.start(k) * settings_.blind_range_m > line_.reach(k)) return;
    // A mask may hide the top of a line, but not a part that the robot must pass.
    if (behind_mask_ && !sample.hidden()) clear_m_ = 0;
    behind_mask_ = sample.hidden();
    const float parallax = view_.parallax(sample.disparity);
    // Unsure values on or beneath the floor are for the ground's walk to judge.
    const bool on_floor =
        sample.has_value() && line_.start(k) > 0 && parallax <= line_.start(k) + kJump;
    const bool open = !sample.measured() && !on_floor && !sample.hidden();

    // A blank hole also ends at an edge, where one blank thing lies before another.
    if (follow_band(k, sample) && hole_.blank()) close_hole(false);
    if (!open) close_hole(sample.hidden());
    if (open) hole_.add(k, below_, sample.textured());
    if (!open && sample.has_value() && band_edge_ == 0) below_ = larger(parallax, 1);
  }

  CSTEREO_RULE Sighting finish() {
    close_hole(true);
    holes_.count = count_;
    return {infinite(), clear_m_};
  }

 private:
  static constexpr int kBoldEdgeGrey = 48;

  CSTEREO_RULE float rows(const Hole& hole) const {
    return hole.samples * static_cast<float>(settings_.row_step);
  }

  /// Returns whether a band begins here. An edge is blurred, so it is measured over two samples.
  CSTEREO_RULE bool follow_band(float k, const Sample& sample) {
    const int grey = sample.mean_grey();
    const int step = grey_before_last_ < 0 ? 0 : distance(grey, grey_before_last_);
    grey_before_last_ = last_grey_;
    last_grey_ = grey;
    const bool settled = band_.samples >= 2;
    const bool begins =
        band_.samples == 0 || sample.spread() >= kEdgeGrey || (settled && step >= kFaintEdgeGrey);
    if (begins) {
      close_band();
      if (sample.spread() >= Sample::kLeastContrast) return false;
      band_edge_ = step >= (settled ? kFaintEdgeGrey : kEdgeGrey) ? step : 0;
    }
    band_.add(k, below_, false);
    unmeasured_ += sample.measured() ? 0.0F : 1.0F;
    return begins && band_edge_ > 0;
  }

  CSTEREO_RULE void close_band() {
    const bool spanned = band_edge_ >= kBoldEdgeGrey && rows(band_) <= kWindowRows;
    band_.is_band = true;
    if (band_edge_ > 0 && band_.samples >= 3 && (spanned || 2 * unmeasured_ >= band_.samples))
      keep(band_);
    band_ = Hole();
    unmeasured_ = 0;
    band_edge_ = 0;
  }

  /// Every map has holes that are smaller than the window. They say nothing unless they are blank.
  CSTEREO_RULE void close_hole(bool at_top) {
    hole_.at_top = at_top;
    const bool counts =
        hole_.blank() ? hole_.samples >= line_.least_samples() : rows(hole_) > kWindowRows;
    if (counts) keep(hole_);
    hole_ = Hole();
  }

  CSTEREO_RULE void keep(const Hole& hole) {
    const float nearest_m = HoleRays{settings_, frame_, line_, hole}.range_in_way(infinite());
    if (!(nearest_m < frame_.range_m)) return;
    if (count_ < Holes::kMost) {
      Hole& kept = holes_.of[count_++] = hole;
      kept.x = line_.column(static_cast<int>(hole.middle()));
      kept.y = line_.row(static_cast<int>(hole.middle()));
    } else {
      clear_m_ = smaller(clear_m_, nearest_m);
    }
  }

  const DepthView& view_;
  const ScanSettings& settings_;
  const ScanFrame& frame_;
  const ScanLine& line_;
  Holes& holes_;
  int count_ = 0;
  float clear_m_ = infinite();
  Hole hole_ = {}, band_ = {};
  float below_ = 0, unmeasured_ = 0;  // The last measured parallax, and the band's other samples.
  int last_grey_ = -1, grey_before_last_ = -1;
  int band_edge_ = 0;  // The step in grey at which the band began, if that is an edge.
  bool behind_mask_ = false;
};

}  // namespace rules
}  // namespace cstereo
