#include "lib/rig/rectifier.h"

#include "lib/base/image_checks.h"

namespace cstereo {
namespace {

void require_size(const char* what, int width, int height, int rig_width, int rig_height) {
  if (width == rig_width && height == rig_height) return;
  throw Error(std::string(what) + " are " + size_text(width, height) + ", but the rig is for " +
              size_text(rig_width, rig_height));
}

Rectification sized(Rectification rectification, int width, int height) {
  if (const RectifyMaps* maps = rectification.maps.get()) {
    require_size("the images", width, height, maps->source_width, maps->source_height);
    width = maps->left.width();
    height = maps->left.height();
  }
  RectifiedGeometry& geometry = rectification.view.geometry;
  if (geometry.width != 0) {
    require_size(rectification.maps ? "the maps" : "the images", width, height, geometry.width,
                 geometry.height);
  }
  geometry.width = width;
  geometry.height = height;
  return rectification;
}

}  // namespace

const Rectifier::Sized& Rectifier::for_size(int width, int height,
                                            std::vector<std::string>* notes) {
  const std::pair<int, int> size(width, height);
  const auto found = by_size_.find(size);
  if (found != by_size_.end()) return found->second;
  check_size("the image", width, height);
  Sized entry = ready_;
  if (rig_for_) {
    entry.rig = std::make_shared<const Rig>(rig_for_(width, height, notes));
    entry.rectification = rectify(*entry.rig);
  }
  entry.rectification = sized(entry.rectification, width, height);
  return by_size_[size] = entry;
}

void Rectifier::settle(int width, int height, const RowError& row_error_px,
                       std::vector<std::string>* notes) {
  Sized& entry = by_size_.at({width, height});
  const Rig rig = entry.rig->settle(row_error_px, notes);
  entry = {sized(rectify(rig), width, height), std::make_shared<const Rig>(rig)};
}

}  // namespace cstereo
