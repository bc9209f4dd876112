// Rendered drives toward things that a robot must not hit, and how their scans compare with the
// truth.
#pragma once

#include <string>
#include <vector>

#include "cstereo/pipeline.h"
#include "data/renderer/renderer.h"

namespace cstereo {
namespace test {

constexpr double kDegree = CV_PI / 180;

/// What a drive leads to.
enum class Hazard { Box, Pole, BlankBox, Table, Bar, Panel, Kerb, Stairs, Drop, Ramp, kCount };
const char* to_string(Hazard hazard);

/// One of a seeded series: a rig, its mount, a floor, a hazard, and a wall or the sky behind it.
/// Seeds take the hazards in turn.
struct Drive {
  static constexpr int kFrames = 3;

  explicit Drive(unsigned number);

  Rectification rig() const;

  /// The grey pair of a frame, side by side, with a sensor's noise of 1.5 grey levels.
  cv::Mat photograph(int frame) const;

  unsigned seed;
  Hazard hazard;
  renderer::StereoCamera camera;  ///< At the start.
  double driven_m[kFrames];
  renderer::Scene scene;
  renderer::Scene
      obstacles;  ///< All that the robot may not enter. A drop is one that is not drawn.
};

struct Share {
  int part = 0, whole = 0;

  void add(bool counts) {
    part += counts ? 1 : 0;
    ++whole;
  }
  double percent() const { return whole > 0 ? 100.0 * part / whole : 0; }
};

struct ScanScore {
  /// Of the beams that an obstacle in view fills, those that are clear a tenth beyond it. Frames in
  /// which a blank panel fills the image's width are left out.
  Share clear_through;
  /// Of the textured obstacles and drops in view, those within 3 % or half a pixel of their range.
  Share ranged;
  /// Of the open floor that both cameras see within the scan's reach, in steps of 10 cm along each
  /// beam, what is clear.
  Share floor_clear;
  /// Of all beams, those that end 15 % short of everything within 2 degrees of them.
  Share phantoms;
  /// Of the frames, those whose ground is within 3 cm and 1.5 degrees of the truth.
  Share grounded;

  void add(const Drive& drive, int frame, const Frame& result);

  /// A row of a Markdown table, without its ends.
  std::string text() const;
};

/// Plays the drive's pairs through a pipeline with default options.
std::vector<Frame> play(const Drive& drive, const std::vector<cv::Mat>& pairs);

/// The beams that point between two angles.
std::vector<float> ranges_between(const Scan& scan, double from_deg, double to_deg);

/// The least that is not NaN, or infinity.
double nearest_of(const std::vector<float>& ranges);

}  // namespace test
}  // namespace cstereo
