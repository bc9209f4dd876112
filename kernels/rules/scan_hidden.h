// What a hole may hide. It says nothing of its own range, so it is judged by where it ends along
// its middle row.
#pragma once

#include "kernels/rules/scan_ends.h"

namespace cstereo {
namespace rules {

class HoleJudge {
 public:
  CSTEREO_RULE HoleJudge(const DepthView& view, const ScanSettings& settings,
                         const ScanFrame& frame, const ScanLine& line, const Hole& hole)
      : view_(view), settings_(settings), frame_(frame), line_(line), hole_(hole) {}

  CSTEREO_RULE Sighting sighting(const HoleEnd& left_end, const HoleEnd& right_end) const {
    const End left = with_parallax(left_end), right = with_parallax(right_end);
    const float widest = view_.most_parallax();
    const float width = kPixel * static_cast<float>(right.x - left.x - 2 * kStridePx);
    const float uneven = kPixel * static_cast<float>(left.uneven_px + right.uneven_px);
    if (smaller(width, rays().most_parallax() / 3) >= widest && 2 * uneven >= widest &&
        is_beyond_search()) {
      return {-infinite(), 0};
    }

    if (!hole_.blank()) {
      // Texture that the right camera can't see lies behind the nearer end. A thing that is too
      // near to match would leave a hole wider than the search.
      const bool occluded = width < widest && left.parallax > 0 && right.parallax > 0;
      return {infinite(),
              range_in_way(occluded ? larger(left.parallax, right.parallax) : infinite())};
    }

    if (is_sky()) return before_sky(left, right);

    // A thing is shifted against its background, from one image to the other, by as much as its
    // parallax is greater. The hole is at least that wide.
    const float by_width =
        left.parallax > 0 ? left.parallax + larger(width - kPixel * kOutlinePx, 0) : infinite();
    const float by_ends =
        is_level_bar(left, right) ? infinite() : most_parallax_between(left, right);
    return {smaller(outline_m(left), outline_m(right)), range_in_way(smaller(by_width, by_ends))};
  }

 private:
  static constexpr int kOutlinePx = 9;  // A match may lie this far from the edge that it is of.

  struct End : HoleEnd {
    float parallax;  ///< The greatest thereabouts; 0 if the hole goes on to the image's border.
  };

  static CSTEREO_RULE bool same_range(float a, float b) {
    return larger(a, b) < kSameRange * smaller(a, b);
  }

  /// A long, thin hole ends where the row slips off its slanted side, which shows no shift between
  /// the images. So its ends can't tell a level bar from paint.
  CSTEREO_RULE bool is_level_bar(const End& left, const End& right) const {
    constexpr int kLeastAspect = 8;
    const int length_px = left.unmeasured_px + right.unmeasured_px;
    return length_px > greater(kLeastAspect * rows(), (view_.x_end - view_.x_begin) / 4);
  }

  /// The hole then holds two things, and the range of neither is known.
  static CSTEREO_RULE bool passes_edge(const End& end) {
    return end.edge_x >= 0 && distance(end.edge_x, end.x) > kOutlinePx;
  }

  /// For a blank hole: it goes from the horizon, or from above that, to the top.
  CSTEREO_RULE bool is_sky() const {
    const bool far_below =
        hole_.below > 0 && 1.25F * hole_.below * frame_.resolved_m <= view_.focal_baseline;
    return hole_.at_top && (far_below || line_.fall(hole_.first) <= 0);
  }

  /// What looks like the sky is free, unless its ends show that it may be a panel.
  CSTEREO_RULE Sighting before_sky(const End& left, const End& right) const {
    const float left_m = outline_m(left), right_m = outline_m(right);
    const float obstacle_m = smaller(left_m, right_m);
    const int hidden_px = greater(left.textured_px - kOutlinePx, 0);
    float nearest = hole_.below + kPixel * static_cast<float>(hidden_px);
    const End own_left = is_post(left) ? End() : left, own_right = is_post(right) ? End() : right;
    if (same_range(left.parallax, right.parallax)) {
      nearest = larger(nearest, most_parallax_between(left, right));
    } else if (own_left.parallax + own_right.parallax > 0) {
      nearest = larger(nearest, most_parallax_between(own_left, own_right));
    }
    if (passes_edge(left) || passes_edge(right)) nearest = infinite();
    // An outline between two blank patches may be either's.
    const bool own = larger(left_m, right_m) < infinite() ||
                     (left_m < right_m ? has_background(left, -1) : has_background(right, 1));
    return {own ? obstacle_m : infinite(), range_in_way(nearest)};
  }

  CSTEREO_RULE int rows() const { return static_cast<int>(hole_.samples) * settings_.row_step; }
  CSTEREO_RULE HoleRays rays() const { return {settings_, frame_, line_, hole_}; }
  CSTEREO_RULE float range_in_way(float parallax) const { return rays().range_in_way(parallax); }

  CSTEREO_RULE End with_parallax(const HoleEnd& found) const {
    End end;
    static_cast<HoleEnd&>(end) = found;
    end.parallax =
        end.x >= view_.x_begin && end.x < view_.x_end ? greatest_around(end.x, hole_.y) : 0;
    return end;
  }

  CSTEREO_RULE float greatest_around(int x, int y) const {
    y = clamped(y, view_.y_begin, view_.y_end - 1);
    float greatest = 0;
    for (int i = -kOutlinePx; i <= kOutlinePx; i += kStridePx) {
      const Sample sample = Sample::at(view_, clamped(x + i, view_.x_begin, view_.x_end - 1), y);
      if (sample.may_mark()) greatest = larger(greatest, view_.parallax(sample.disparity));
    }
    return greatest;
  }

  /// The hole's lowest row, at an end. Level edges slant as the camera is rolled.
  CSTEREO_RULE int lowest_row(const End& end) const {
    const int first = static_cast<int>(hole_.first);
    const float slant = frame_.down.x / frame_.down.y * view_.focal_y / view_.focal_x;
    return line_.row(first) -
           static_cast<int>(slant * static_cast<float>(end.x - line_.column(first)));
  }

  /// Whether an end goes on below the hole, and so stands before it.
  CSTEREO_RULE bool is_post(const End& end) const {
    return end.parallax > 0 &&
           kSameRange * greatest_around(end.x, lowest_row(end) + kOutlinePx) > end.parallax &&
           end.parallax > kSameRange * hole_.below + kPixel;
  }

  CSTEREO_RULE bool has_background(const End& end, int side) const {
    const float beyond = greatest_around(end.x + 3 * side * kOutlinePx, hole_.y);
    return beyond > 0 && beyond * kSameRange < end.parallax;
  }

  /// A flat patch lies between its ends. From a single end, it may come nearer at 45 degrees.
  CSTEREO_RULE float most_parallax_between(const End& left, const End& right) const {
    const float most = larger(most_parallax_at(left), most_parallax_at(right));
    if (left.parallax > 0 && right.parallax > 0) return most;
    const int away_px = distance(left.parallax > 0 ? left.x : right.x, hole_.x);
    return most > 0 ? most * (1 + static_cast<float>(away_px) / view_.focal_x) : infinite();
  }

  /// The greatest parallax that a blank patch can have at an end. Paint on the floor has its end
  /// where the floor's disparity puts it in the right image, and a bar before the floor does not.
  CSTEREO_RULE float most_parallax_at(const End& end) const {
    constexpr int kReachPx = 24, kMostUnlikePx = 12;
    constexpr int kLeastContrast = 48;  // Two cameras may differ by half of this on one surface.
    if (!(end.parallax > 0)) return 0;
    const int x = hole_.x, y = hole_.y, shift = disparity_px(end.parallax);
    const int left = grey_around(view_.left, x, y), right = grey_around(view_.right, x - shift, y);
    int contrast = kLeastContrast, unlike_px = 0, sum = 0;
    for (int i = -kReachPx; i <= kReachPx; i += 2 * kStridePx) {
      contrast = greater(contrast, distance(view_.left.nearest(end.x + i, y), left));
    }
    for (int i = -kReachPx; i <= kReachPx; i += 2) {
      const int apart = view_.left.nearest(end.x + i, y) - left -
                        (view_.right.nearest(end.x + i - shift, y) - right);
      unlike_px += 2 * distance(apart, 0) > contrast ? 2 : 0;
      sum += 2 * apart;
    }
    // The sum shows the shift of a slanted edge, which fades along the row.
    const int amiss_px =
        greater(unlike_px, 3 * distance(sum, 0) / (2 * greater(contrast, 2 * kLeastContrast)));
    return unlike_px > kMostUnlikePx ? infinite()
                                     : end.parallax + kPixel * static_cast<float>(amiss_px);
  }

  /// An end may be a blank thing's own outline, or something before it, such as a pole before the
  /// sky. It is the outline if it stops where the hole does, or has the range of the hole's foot.
  /// Returns the thing's range, or infinity.
  CSTEREO_RULE float outline_m(const End& end) const {
    if (!(end.parallax > 0 && hole_.below > 0)) return infinite();
    const int y = lowest_row(end);
    if (!same_range(greatest_around(end.x, y - lesser(kOutlinePx, rows() / 4)), end.parallax)) {
      return infinite();
    }
    const float under = greatest_around(end.x, y + kOutlinePx);
    const bool hangs = larger(under, hole_.below) * kSameRange + kPixel < end.parallax;
    const float fall = line_.fall(hole_.first) - line_.fall(hole_.middle());
    const bool stands = fabsf(hole_.below - end.parallax) <= kPixel &&
                        fall > settings_.min_height_m * end.parallax &&
                        line_.start(hole_.first) - line_.start(hole_.middle()) > 4 * kPixel;
    const float range_m = line_.reach(hole_.middle()) / end.parallax;
    const bool in_way =
        range_m <= frame_.sure_m && range_in_way(end.parallax) < kSameRange * range_m;
    return (hangs || stands) && in_way ? range_m : infinite();
  }

  /// Noise and repeated patterns leave holes with texture too. But noise has other slopes of grey
  /// in each row. A pattern goes on from the surface below it, and so at that disparity has the
  /// same slopes in the right image.
  CSTEREO_RULE bool is_beyond_search() const {
    const int shift = disparity_px(hole_.below), first = static_cast<int>(hole_.first);
    // What only lies along the image's bottom is in the blind range, and is often the robot itself.
    if (hole_.below == 0 && !hole_.at_top && line_.fall(hole_.last()) > 0) return false;
    if (hole_.x < shift + kOutlinePx) return false;
    int with_right = 0, with_next = 0, with_itself = 0;
    for (int k = first; k < first + lesser(static_cast<int>(hole_.samples), 48); ++k) {
      const int x = line_.column(k), y = line_.row(k), own = slope(view_.left, x, y);
      with_itself += own * own;
      with_next += own * slope(view_.left, x, y - 1);
      with_right += own * slope(view_.right, x - shift, y);
    }
    return 2 * with_next > with_itself && 2 * with_right < with_itself;
  }

  CSTEREO_RULE int disparity_px(float parallax) const {
    return static_cast<int>(floorf((parallax - view_.offset) / kPixel + 0.5F));
  }

  static CSTEREO_RULE int grey_around(const Grey& image, int x, int y) {
    int sum = 0;
    for (int i = -3; i <= 3; i += 2) sum += image.nearest(x + i, y);
    return (sum + 2) / 4;
  }

  const DepthView& view_;
  const ScanSettings& settings_;
  const ScanFrame& frame_;
  const ScanLine& line_;
  const Hole& hole_;
};

}  // namespace rules
}  // namespace cstereo
