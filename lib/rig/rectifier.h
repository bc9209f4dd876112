// The rig and its maps for each size of image that comes.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cstereo/rig.h"

namespace cstereo {

class Rectifier {
 public:
  /// As Pipeline::RigForSize.
  using RigForSize = std::function<Rig(int width, int height, std::vector<std::string>* notes)>;

  struct Sized {
    Rectification rectification;     ///< Its geometry always holds the rectified size.
    std::shared_ptr<const Rig> rig;  ///< The one behind the maps, or null if there is none.
  };

  /// Without a function, `ready` serves.
  explicit Rectifier(Rectification ready = Rectification(), RigForSize rig_for = nullptr)
      : ready_{std::move(ready), nullptr}, rig_for_(std::move(rig_for)) {}
  explicit Rectifier(const Rig& rig) : ready_{rectify(rig), std::make_shared<const Rig>(rig)} {}

  /// For raw images of this size. The first call for a size may add to `notes`.
  const Sized& for_size(int width, int height, std::vector<std::string>* notes);

  /// Replaces the rig for this size, which is a guess, with the one that its `settle` gives.
  void settle(int width, int height, const RowError& row_error_px, std::vector<std::string>* notes);

 private:
  Sized ready_;
  RigForSize rig_for_;
  std::map<std::pair<int, int>, Sized> by_size_;
};

}  // namespace cstereo
