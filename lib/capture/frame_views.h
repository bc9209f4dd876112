// Where the two images lie in a frame that holds both: for videos and for image files alike.
#pragma once

#include <array>
#include <string>

#include "cstereo/capture.h"
#include "cstereo/spelling.h"
#include "lib/base/size_text.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace capture {

constexpr SettingNames kViews = {"views", "`views`", "views"};
constexpr char kViewsForm[] = "X,Y,W,H,X,Y";
constexpr char kViewsHelp[] = "where the left view lies in a frame, and where the right one starts";
constexpr char kSwapHelp[] = "the halves, or the two sources, are the other way round";

inline std::string to_text(const FrameViews& views) {
  std::vector<std::string> numbers;
  for (const int number : {views.left.x, views.left.y, views.left.width, views.left.height,
                           views.right_x, views.right_y}) {
    numbers.push_back(std::to_string(number));
  }
  return text::join(numbers, ",");
}

inline bool are_given(const FrameViews& views) {
  return to_text(views) != to_text(FrameViews());
}

/// The width and height of the least frame that holds them.
inline std::array<int, 2> extent_of(const FrameViews& views) {
  return {{std::max(views.left.x, views.right_x) + views.left.width,
           std::max(views.left.y, views.right_y) + views.left.height}};
}

/// Throws OptionError for views that no frame has.
inline void validate_views(const FrameViews& views) {
  const Rect& left = views.left;
  const auto numbers = {left.x, left.y, left.width, left.height, views.right_x, views.right_y};
  if (std::min(numbers) >= 0 && std::max(numbers) <= 2 * kMaxImageSide && left.width > 0 &&
      left.height > 0 && (left.x != views.right_x || left.y != views.right_y)) {
    return;
  }
  throw OptionError(spelt(kViews) + " is " + to_text(views) +
                    ", but must be two different places in a frame, with a width and a height");
}

/// Throws OptionError.
inline FrameViews parse_views(const std::string& typed) {
  const std::vector<std::string> parts = text::split(typed, ",");
  int n[6] = {};
  bool good = parts.size() == 6;
  for (std::size_t i = 0; good && i < parts.size(); ++i) good = text::parse_integer(parts[i], n[i]);
  if (!good) {
    throw OptionError(spelt(kViews) + " is " + text::quoted(typed) + ", but must be " + kViewsForm +
                      " in whole numbers");
  }
  FrameViews views;
  views.left = Rect(n[0], n[1], n[2], n[3]);
  views.right_x = n[4];
  views.right_y = n[5];
  validate_views(views);
  return views;
}

/// The first and the second image of a frame: `views` if they are given, and else its halves. An
/// interleaved frame's width is in bytes, and its areas coincide. `name` is for errors.
inline std::array<Rect, 2> areas_in(const std::string& name, int width, int height,
                                    FrameLayout layout, const FrameViews& views) {
  const auto refusal = [&](const std::string& why) {
    return Error(name + " is " + size_text(width, height) + ", " + why);
  };
  if (views.left.width > 0) {
    if (layout == FrameLayout::Interleaved)
      throw OptionError(spelt(kViews) + " cannot be combined with the interleaved layout");
    const std::array<int, 2> extent = extent_of(views);
    if (extent[0] > width || extent[1] > height)
      throw refusal("but " + spelt(kViews, to_text(views)) + " needs " +
                    size_text(extent[0], extent[1]));
    return {{views.left, Rect(views.right_x, views.right_y, views.left.width, views.left.height)}};
  }
  const bool stacked = layout == FrameLayout::TopBottom;
  if ((stacked ? height : width) % 2 != 0) {
    const std::string side = stacked ? "height" : "width";
    throw refusal("and an odd " + side + " cannot be halved: two images need an even " + side +
                  ". Check the layout, or say where the images lie with " + spelt(kViews));
  }
  const Rect first(0, 0, stacked ? width : width / 2, stacked ? height / 2 : height);
  const int x = layout == FrameLayout::SideBySide ? first.width : 0;
  return {{first, Rect(x, stacked ? first.height : 0, first.width, first.height)}};
}

}  // namespace capture
}  // namespace cstereo
