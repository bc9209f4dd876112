// The matcher's census descriptors of both images.
#pragma once

#include "kernels/dsi/dsi.h"
#include "kernels/rules/descriptor.h"

namespace cstereo {
namespace kernels {

/// The planes' heights are padded to a multiple of this.
constexpr int kDescriptorRowMultiple = 32;

/// `search` has a row for each row of descriptors, which `paired_rows` makes two of the image's.
cudaError_t make_descriptors(TexturePair images, const rules::SearchSpace& search, bool paired_rows,
                             const rules::Adaptation* adaptation,
                             const rules::Descriptors& descriptors, const Launcher& launcher);

}  // namespace kernels
}  // namespace cstereo
