#include "data/renderer/shapes.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cstereo {
namespace renderer {
namespace {

constexpr double kMiss = std::numeric_limits<double>::infinity();

// The part of a ray that lies inside all the regions it has been clipped to.
class Span {
 public:
  explicit Span(const Ray& ray) : ray_(ray) {}

  Span& within_slab(int axis, double half) {
    const double origin = ray_.origin[axis], direction = ray_.direction[axis];
    if (direction == 0) return std::abs(origin) <= half ? *this : clip(kMiss, kMiss);
    return clip((-half - origin) / direction, (half - origin) / direction);
  }

  // Within `radius` of the origin, counting only the axes that are 1 in `axes`.
  Span& within_radius(double radius, const Vector& axes) {
    const Vector origin = ray_.origin.mul(axes), direction = ray_.direction.mul(axes);
    const double a = direction.dot(direction), b = origin.dot(direction);
    const double c = origin.dot(origin) - radius * radius;
    if (a == 0 && c <= 0) return *this;
    if (b * b <= a * c) return clip(kMiss, kMiss);
    const double root = std::sqrt(b * b - a * c);
    return clip((-b - root) / a, (-b + root) / a);
  }

  double entry() const { return first_ > 0 && first_ <= last_ ? first_ : kMiss; }

 private:
  Span& clip(double a, double b) {
    first_ = std::max(first_, std::min(a, b));
    last_ = std::min(last_, std::max(a, b));
    return *this;
  }

  const Ray& ray_;
  double first_ = -kMiss, last_ = kMiss;
};

// The distance to a solid, from how far a point lies beyond each of its perpendicular bounds.
double distance_beyond(const Vector& excess) {
  const Vector outside(std::max(excess[0], 0.0), std::max(excess[1], 0.0),
                       std::max(excess[2], 0.0));
  return cv::norm(outside) + std::min(std::max({excess[0], excess[1], excess[2]}), 0.0);
}

class Box : public Shape {
 public:
  explicit Box(const Vector& size) : half_(size * 0.5) {}

  double entry(const Ray& ray) const override {
    return Span(ray)
        .within_slab(0, half_[0])
        .within_slab(1, half_[1])
        .within_slab(2, half_[2])
        .entry();
  }

  double distance(const Vector& p) const override {
    return distance_beyond(Vector(std::abs(p[0]), std::abs(p[1]), std::abs(p[2])) - half_);
  }

 private:
  Vector half_;
};

class Sphere : public Shape {
 public:
  explicit Sphere(double radius) : radius_(radius) {}

  double entry(const Ray& ray) const override {
    return Span(ray).within_radius(radius_, {1, 1, 1}).entry();
  }

  double distance(const Vector& p) const override { return cv::norm(p) - radius_; }

 private:
  double radius_;
};

class Cylinder : public Shape {
 public:
  Cylinder(double radius, double height) : radius_(radius), half_height_(height / 2) {}

  double entry(const Ray& ray) const override {
    return Span(ray).within_radius(radius_, {1, 0, 1}).within_slab(1, half_height_).entry();
  }

  double distance(const Vector& p) const override {
    const double from_axis = std::sqrt(p[0] * p[0] + p[2] * p[2]);
    return distance_beyond({from_axis - radius_, std::abs(p[1]) - half_height_, -kMiss});
  }

 private:
  double radius_, half_height_;
};

}  // namespace

Vector Shape::normal(const Vector& point) const {
  Vector slope;
  for (int axis = 0; axis < 3; ++axis) {
    Vector step;
    step[axis] = 1e-5;
    slope[axis] = distance(point + step) - distance(point - step);
  }
  return cv::normalize(slope);
}

std::shared_ptr<Shape> box(const Vector& size) {
  return std::make_shared<Box>(size);
}

std::shared_ptr<Shape> sphere(double radius) {
  return std::make_shared<Sphere>(radius);
}

std::shared_ptr<Shape> upright_cylinder(double radius, double height) {
  return std::make_shared<Cylinder>(radius, height);
}

}  // namespace renderer
}  // namespace cstereo
