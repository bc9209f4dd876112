// Procedural solid textures. They are matte, so both cameras see a point in the same colour.
#pragma once

#include <functional>

#include "data/renderer/shapes.h"

namespace cstereo {
namespace renderer {

/// The linear RGB reflectance at a point in an object's own axes.
using Material = std::function<Vector(const Vector& point)>;

Material stone(const Vector& colour);
Material marble(const Vector& colour, const Vector& veins);
Material floor_tiles();
Material bricks();
/// Boards and a frame, for a cube of this side.
Material crate(double side, const Vector& colour);
/// Horizontal bands of two colours, each `height` high.
Material bands(const Vector& first, const Vector& second, double height);

}  // namespace renderer
}  // namespace cstereo
