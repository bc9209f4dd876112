// How a Capture, which decodes no image files, is handed a folder's pairs. data_set.h makes these.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "cstereo/image.h"

namespace cstereo {

struct FolderFrame {
  InputImage image;                                              ///< The two images side by side.
  std::shared_ptr<const void> pixels;                            ///< Keeps it valid.
  std::int64_t time_ns = 0, period_ns = 0, capture_time_ns = 0;  ///< As in TimedPair.
};

/// Gives the next pair, or false at the end. If it throws Error, one pair has been passed over.
using FolderReader = std::function<bool(FolderFrame&)>;

}  // namespace cstereo
