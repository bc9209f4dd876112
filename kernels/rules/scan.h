// The obstacle scan. A beam has a few lines, about two pixels apart. Each is walked twice, for its
// surfaces and for its holes, and the beam takes the nearest that they saw. docs/navigation.md
// gives the reasons for each rule.
#pragma once

#include "kernels/rules/scan_hidden.h"
#include "kernels/rules/scan_surfaces.h"

namespace cstereo {
namespace rules {

/// A result is these floats, then each beam's range, then how far each is clear.
enum ScanHeader {
  kPlaneX,
  kPlaneY,
  kPlaneZ,
  kGroundInView,
  kLeastRange,
  kBlindRange,
  kClearRange,
  kScanHeader
};

/// What the passes over one line leave for the next.
struct LineFindings {
  Sighting surfaces, masked;
  Holes holes;
  HoleEnd ends[Holes::kMost][2];  ///< Left, then right.
  Sighting hidden[Holes::kMost];
};

/// Its passes run in their order here. Within one, the calls are independent, and so are the two
/// walks.
struct Scanner {
  DepthView view;
  ScanSettings settings;
  Mount mount;
  const GroundState* ground;
  const Bearing* bearings;  ///< Of the lines, from right to left.
  LineFindings* findings;   ///< One for each line.
  float* result;

  CSTEREO_RULE void walk_surfaces(int index) const {
    const ScanFrame frame = this_frame();
    const ScanLine line(view, settings, frame, bearings[index]);
    SurfaceWalk walk(view, settings, frame, line);
    findings[index].surfaces = line.walked_by(walk);
  }

  CSTEREO_RULE void walk_holes(int index) const {
    const ScanFrame frame = this_frame();
    const ScanLine line(view, settings, frame, bearings[index]);
    HoleWalk walk(view, settings, frame, line, findings[index].holes);
    findings[index].masked = line.walked_by(walk);
  }

  /// For `side` 0 and 1.
  template <typename Lanes>
  CSTEREO_RULE void find_ends(int index, int side, Lanes lanes) const {
    LineFindings& found = findings[index];
    for (int hole = 0, count = found.holes.count; hole < count; ++hole) {
      const HoleEnd end = end_of(view, found.holes.of[hole], side == 0, lanes);
      if (lanes.index() == 0) found.ends[hole][side] = end;
    }
  }

  /// For each `hole` up to Holes::kMost.
  CSTEREO_RULE void judge_hole(int index, int hole) const {
    LineFindings& found = findings[index];
    if (hole >= found.holes.count) return;
    const ScanFrame frame = this_frame();
    const ScanLine line(view, settings, frame, bearings[index]);
    const Hole own = found.holes.of[hole];
    found.hidden[hole] = HoleJudge(view, settings, frame, line, own)
                             .sighting(found.ends[hole][0], found.ends[hole][1]);
  }

  CSTEREO_RULE void conclude(int beam) const {
    const ScanFrame frame = this_frame();
    const float most_m = clear_range_m(frame);
    const Sighting seen = nearer(agreed_sighting(beam), {infinite(), most_m});
    const float clear_m = larger(smaller(seen.clear_m, seen.obstacle_m), 0);
    const float otherwise = clear_m >= most_m ? infinite() : unknown();
    result[kScanHeader + beam] = seen.obstacle_m <= frame.range_m ? seen.obstacle_m : otherwise;
    result[kScanHeader + settings.beams + beam] = clear_m;
  }

  CSTEREO_RULE void write_header() const {
    const ScanFrame frame = this_frame();
    result[kPlaneX] = ground->below.x;
    result[kPlaneY] = ground->below.y;
    result[kPlaneZ] = ground->below.z;
    result[kGroundInView] = ground->in_view ? 1.0F : 0.0F;
    // A point straight ahead at range r has the depth r * ahead.z + its fall * down.z.
    const float nearest_depth_m = view.focal_baseline / (view.most_parallax() - kPixel);
    const float matched_m = (nearest_depth_m - frame.down.z * frame.height_m) / frame.ahead.z;
    const Vector lowest = view.ray(view.cx, static_cast<float>(view.y_end - 1));
    const float in_view_m = frame.grounded ? frame.range_along(lowest) : 0;
    result[kClearRange] = clear_range_m(frame);
    result[kLeastRange] = smaller(nearest_depth_m / frame.ahead.z, result[kClearRange]);
    result[kBlindRange] =
        smaller(larger(larger(matched_m, in_view_m), settings.blind_range_m), result[kClearRange]);
  }

  CSTEREO_RULE ScanFrame this_frame() const {
    return ScanFrame(view, settings, mount, settings.flies ? GroundState() : *ground);
  }

  /// What one line saw and neither neighbour did is left out: it is stray pixels, or a slit. A band
  /// stands for a level bar, so three lines must agree on it. Fewer is a fleck of shade or paint.
  CSTEREO_RULE Sighting agreed_sighting(int beam) const {
    const int begin = beam * settings.lines_per_beam, end = begin + settings.lines_per_beam;
    const Sighting nothing = {infinite(), infinite()};
    Sighting seen = nothing, last_own = nothing, last_all = nothing, last_two = nothing;
    for (int line = greater(begin - 2, 0); line < lesser(end + 2, settings.lines()); ++line) {
      const LineFindings& found = findings[line];
      Sighting own = nearer(found.surfaces, found.masked), all = own;
      for (int hole = 0; hole < found.holes.count; ++hole) {
        all = nearer(all, found.hidden[hole]);
        if (!found.holes.of[hole].is_band) own = nearer(own, found.hidden[hole]);
      }
      if (line >= begin && line <= end) seen = nearer(seen, farther(own, last_own));
      seen = nearer(seen, farther(all, last_two));
      last_two = farther(all, last_all);
      last_all = all;
      last_own = own;
    }
    return seen;
  }

  /// How far a beam must be clear to count as clear. Unless it is given, that is no farther than
  /// low obstacles are resolved, nor than the image's top edge allows, with a tenth to spare.
  CSTEREO_RULE float clear_range_m(const ScanFrame& frame) const {
    if (settings.range_m > 0) return settings.range_m;
    float top_m = infinite();
    for (int part = 0; part <= 4; ++part) {
      const int x = view.x_begin + part * (view.x_end - 1 - view.x_begin) / 4;
      const Vector ray = view.ray(static_cast<float>(x), static_cast<float>(view.y_begin));
      top_m = smaller(top_m, frame.range_along(ray));
    }
    return smaller(smaller(frame.range_m, frame.resolved_m), 0.9F * frame.share_in_view * top_m);
  }
};

}  // namespace rules
}  // namespace cstereo
