// The frames of a colour sensor that has no image processor behind it.
#pragma once

#include "lib/capture/video_frame.h"

namespace cstereo {
namespace capture {

constexpr char kBayerCaps[] = "video/x-bayer";

/// Makes a grey frame of the same size and depth from a mosaic of 8 to 16 bits. Throws Error.
VideoFrame grey_from_bayer(GstBuffer* buffer, const GstStructure* caps);

}  // namespace capture
}  // namespace cstereo
