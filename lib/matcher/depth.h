// What the engines need to turn a map into metres.
#pragma once

#include "cstereo/depth.h"
#include "kernels/rules/depth.h"

namespace cstereo {

/// Throws Error for a geometry that gives no metres.
void check_geometry(const RectifiedGeometry& geometry);

/// Throws Error, naming `what`, for another size than the geometry's.
void require_size_of(const RectifiedGeometry& geometry, const char* what, int width, int height);

/// The rule for checked views.
rules::Reprojection make_reprojection(const RectifiedGeometry& geometry,
                                      ImageView<const Disparity> map,
                                      const rules::ColourSource& colours,
                                      const MetricOutputs& outputs, int decimation = 1);

/// Row y of the outputs, on the host. The rule is a copy, which the stores cannot alias.
void reproject_row(rules::Reprojection rule, int y);

namespace cuda {
void reproject(const rules::Reprojection& rule, Stream stream);
}

}  // namespace cstereo
