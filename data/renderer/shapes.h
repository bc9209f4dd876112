// Solids that a ray can hit. Lengths are metres; x is right, y up and z forward.
#pragma once

#include <memory>
#include <opencv2/core/core.hpp>

namespace cstereo {
namespace renderer {

using Vector = cv::Vec3d;

struct Ray {
  Vector origin, direction;  ///< The direction need not have unit length.

  Vector at(double t) const { return origin + direction * t; }
};

/// A convex solid, centred on the origin.
class Shape {
 public:
  virtual ~Shape() = default;

  /// The t at which a ray from outside enters the solid, or infinity.
  virtual double entry(const Ray& ray) const = 0;

  /// From a point to the surface; negative inside.
  virtual double distance(const Vector& point) const = 0;

  /// The outward unit normal at a point on the surface.
  Vector normal(const Vector& point) const;
};

std::shared_ptr<Shape> box(const Vector& size);
std::shared_ptr<Shape> sphere(double radius);
std::shared_ptr<Shape> upright_cylinder(double radius, double height);

}  // namespace renderer
}  // namespace cstereo
