// Levenberg-Marquardt. A board's pose touches only its own observation, so the poses are eliminated
// (the Schur complement), and a step's time grows linearly with the views.
#include "calibration/board/adjust.h"

#include <cmath>
#include <utility>

#include "calibration/board/corners.h"

namespace cstereo {
namespace calibration {
namespace {

using Matrix = cv::Mat_<double>;

constexpr int kIntrinsics = 4, kPoseSize = 6;
constexpr double kDifferenceStep = 1e-7;

// A coefficient of 1 in a rational model's denominator costs as much as one corner that is this
// many pixels off. Left free, the model fits noise with a pole and a zero that all but cancel.
constexpr double kDenominatorCostPx = 0.5, kFixedCostPx = 1e5;

Pose moved(const Pose& pose, const double* step) {
  return {matrix_of(rotation_about(cv::Vec3d(step))) * pose.rotation,
          pose.translation + cv::Vec3d(step + 3)};
}

// The unknowns are each camera's four intrinsics, in focal lengths, and its coefficients; then the
// pose between the cameras.
Optics moved(Optics optics, const double* step) {
  for (Camera& camera : optics.cameras) {
    const double focal = camera.fx_px;
    for (double* value : {&camera.fx_px, &camera.fy_px, &camera.cx_px, &camera.cy_px}) {
      *value += focal * *step++;
    }
    const std::size_t count = coefficients_of(camera).size();
    for (std::size_t i = 0; i < count; ++i) camera.distortion[i] += *step++;
  }
  if (optics.cameras.size() == 2) optics.between = moved(optics.between, step);
  return optics;
}

int unknowns_of(const Camera& camera) {
  return kIntrinsics + static_cast<int>(coefficients_of(camera).size());
}

int unknowns_of(const Optics& optics) {
  const int each = unknowns_of(optics.cameras[0]);
  return optics.cameras.size() == 2 ? 2 * each + kPoseSize : each;
}

// What is assumed of the coefficients, as errors and their derivatives by moved()'s unknowns.
struct Prior {
  Matrix slopes, errors;

  explicit Prior(const Optics& optics) {
    const int each = unknowns_of(optics.cameras[0]), all = unknowns_of(optics);
    const Lens lens = optics.cameras[0].lens;
    Matrix values(all, 1, 0.0);
    slopes = Matrix(all + each, all, 0.0);
    for (int side = 0; side < static_cast<int>(optics.cameras.size()); ++side) {
      for (int term = 0; term < radial_terms_of(lens); ++term) {
        const int index = lens == Lens::Equidistant || term < 2 ? term : term + 2;  // After p1, p2.
        const int at = side * each + kIntrinsics + index;
        values(at) = optics.cameras[side].distortion[index];
        if (lens == Lens::Rational && term >= 3) slopes(at, at) = kDenominatorCostPx;
        if (term >= optics.radial_terms) slopes(at, at) = kFixedCostPx;
        if (optics.alike && term > 0) slopes(all + term, at) = (2 * side - 1) * kFixedCostPx;
      }
    }
    errors = slopes * values;
  }
};

// The errors of the corners, in x and y, with a row for each camera.
Matrix residuals(const Bundle& bundle, const Observation& observation) {
  Matrix errors(static_cast<int>(observation.corners.size()),
                static_cast<int>(2 * bundle.board.size()));
  for (int side = 0; side < errors.rows; ++side) {
    const Pose pose = side == 0 ? observation.pose : bundle.optics.between * observation.pose;
    const Camera& camera = bundle.optics.cameras[side];
    double* out = errors[side];
    for (std::size_t i = 0; i < bundle.board.size(); ++i) {
      const SourcePoint& corner = observation.corners[side][i];
      const cv::Point2d off = is_seen(corner)
                                  ? project(camera, pose * bundle.board[i]) - point_of(corner)
                                  : cv::Point2d();
      *out++ = off.x;
      *out++ = off.y;
    }
  }
  return errors;
}

double cost_of(const Bundle& bundle) {
  double cost = std::pow(cv::norm(Prior(bundle.optics).errors), 2);
  for (const Observation& observation : bundle.observations) {
    const Matrix errors = residuals(bundle, observation);
    cost += observation.weight * errors.dot(errors);
  }
  return cost;
}

// A pixel's derivatives, by the unknowns in their order.
using Slopes = std::vector<cv::Point2d>;

// The first four are plain. The coefficients are nudged, so that this knows no lens model.
void add_camera(Camera camera, int unknowns, const cv::Vec3d& point, const cv::Point2d& pixel,
                Slopes& slopes) {
  slopes.emplace_back(pixel.x - camera.cx_px, 0);
  slopes.emplace_back(0, (pixel.y - camera.cy_px) * camera.fx_px / camera.fy_px);
  slopes.emplace_back(camera.fx_px, 0);
  slopes.emplace_back(0, camera.fx_px);
  for (int i = 0; i < unknowns - kIntrinsics; ++i) {
    const double kept = camera.distortion[i];
    camera.distortion[i] += kDifferenceStep;
    slopes.push_back((project(camera, point) - pixel) * (1 / kDifferenceStep));
    camera.distortion[i] = kept;
  }
}

cv::Matx23d slopes_by_point(const Camera& camera, const cv::Vec3d& point,
                            const cv::Point2d& pixel) {
  cv::Matx23d slopes;
  for (int axis = 0; axis < 3; ++axis) {
    cv::Vec3d nudged = point;
    nudged[axis] += kDifferenceStep;
    const cv::Point2d slope = (project(camera, nudged) - pixel) * (1 / kDifferenceStep);
    slopes(0, axis) = slope.x;
    slopes(1, axis) = slope.y;
  }
  return slopes;
}

// For a pose that has `turned` a point, and then shifted it.
void add_pose(const cv::Matx23d& by_point, const cv::Vec3d& turned, Slopes& slopes) {
  const cv::Vec3d x(by_point.val), y(by_point.val + 3);
  const cv::Vec3d x_by_turn = turned.cross(x), y_by_turn = turned.cross(y);
  for (int axis = 0; axis < 3; ++axis) slopes.emplace_back(x_by_turn[axis], y_by_turn[axis]);
  for (int axis = 0; axis < 3; ++axis) slopes.emplace_back(x[axis], y[axis]);
}

// One observation's normal equations, over the optics' unknowns and then its pose's. There are
// `shared` of the first: all, or none.
struct Normal {
  Matrix hessian, gradient;
};

// A camera's errors depend on its own unknowns, and the second's also on the pose between them.
// Those lie in one run, and the board's pose follows.
void add_side(const Bundle& bundle, const Observation& observation, int side, int shared,
              Normal& normal) {
  const Camera& camera = bundle.optics.cameras[side];
  const Pose between = side == 0 ? Pose{cv::Matx33d::eye(), cv::Vec3d()} : bundle.optics.between;
  const int each = shared > 0 ? unknowns_of(camera) : 0;
  const int run = shared > 0 ? each + side * kPoseSize : 0, count = run + kPoseSize;
  Matrix sums(count, count + 1, 0.0);  // The last column is the gradient.
  Slopes slopes;
  for (std::size_t i = 0; i < bundle.board.size(); ++i) {
    const SourcePoint& corner = observation.corners[side][i];
    if (!is_seen(corner)) continue;
    const cv::Vec3d in_first = observation.pose * bundle.board[i], point = between * in_first;
    const cv::Point2d pixel = project(camera, point);
    const cv::Matx23d by_point = slopes_by_point(camera, point, pixel);
    slopes.clear();
    if (each > 0) add_camera(camera, each, point, pixel, slopes);
    if (run > each) add_pose(by_point, point - between.translation, slopes);
    add_pose(by_point * between.rotation, in_first - observation.pose.translation, slopes);
    slopes.push_back(pixel - point_of(corner));
    for (int row = 0; row < count; ++row) {
      const cv::Point2d slope = slopes[row];
      double* const out = sums[row];
      for (int column = row; column <= count; ++column) out[column] += slope.dot(slopes[column]);
    }
  }
  const auto unknown = [&](int i) { return i < run ? side * each + i : shared + i - run; };
  for (int row = 0; row < count; ++row) {
    const int i = unknown(row);
    normal.gradient(i) += observation.weight * sums(row, count);
    for (int column = row; column < count; ++column) {
      const int j = unknown(column);
      normal.hessian(j, i) = normal.hessian(i, j) += observation.weight * sums(row, column);
    }
  }
}

Normal normal_of(const Bundle& bundle, const Observation& observation, int shared) {
  const int count = shared + kPoseSize;
  Normal normal = {Matrix(count, count, 0.0), Matrix(count, 1, 0.0)};
  for (int side = 0; side < static_cast<int>(observation.corners.size()); ++side)
    add_side(bundle, observation, side, shared, normal);
  return normal;
}

// Takes one damped step. `variance` gets the first unknown's, for errors of 1 px.
Bundle stepped(Bundle bundle, const std::vector<Normal>& normals, double damping,
               double& variance) {
  const Prior prior(bundle.optics);
  const int shared = unknowns_of(bundle.optics);
  const cv::Range optics(0, shared), pose(shared, shared + kPoseSize);
  Matrix hessian = Matrix(prior.slopes.t() * prior.slopes);
  Matrix gradient = Matrix(prior.slopes.t() * prior.errors);
  std::vector<Matrix> pose_inverses;
  for (const Normal& normal : normals) {
    Matrix damped = normal.hessian.clone();
    for (int i = 0; i < damped.rows; ++i) damped(i, i) *= 1 + damping;
    pose_inverses.emplace_back(damped(pose, pose).inv(cv::DECOMP_LU));
    const Matrix coupling = Matrix(damped(optics, pose) * pose_inverses.back());
    hessian += damped(optics, optics) - coupling * damped(pose, optics);
    gradient += normal.gradient.rowRange(optics) - coupling * normal.gradient.rowRange(pose);
  }
  const Matrix covariance = Matrix(hessian.inv(cv::DECOMP_LU));
  variance = covariance(0, 0);
  const Matrix step = Matrix(-covariance * gradient);
  bundle.optics = moved(bundle.optics, step[0]);
  for (std::size_t i = 0; i < normals.size(); ++i) {
    const Matrix pull =
        Matrix(normals[i].gradient.rowRange(pose) + normals[i].hessian(pose, optics) * step);
    bundle.observations[i].pose =
        moved(bundle.observations[i].pose, Matrix(-pose_inverses[i] * pull)[0]);
  }
  return bundle;
}

}  // namespace

double error_px(const Bundle& bundle, const Observation& observation) {
  const Matrix errors = residuals(bundle, observation);
  double seen = 0;
  for (const Corners& corners : observation.corners)
    seen += std::count_if(corners.begin(), corners.end(), is_seen);
  const double error = std::sqrt(errors.dot(errors) / seen);
  return std::isnan(error) ? HUGE_VAL : error;
}

double median_error_px(const Bundle& bundle) {
  std::vector<double> errors;
  errors.reserve(bundle.observations.size());
  for (const Observation& observation : bundle.observations)
    errors.push_back(error_px(bundle, observation));
  std::sort(errors.begin(), errors.end());
  return errors[(errors.size() - 1) / 2];
}

double adjust(Bundle& bundle, double damping) {
  constexpr int kMaxSteps = 100;
  constexpr double kLeastDamping = 1e-12, kMostDamping = 1e6, kLeastGain = 1e-5;
  const int shared = unknowns_of(bundle.optics);
  std::vector<Normal> normals;
  double cost = cost_of(bundle), variance = 0;
  for (int step = 0; step < kMaxSteps; ++step) {
    normals.clear();
    for (const Observation& each : bundle.observations)
      normals.push_back(normal_of(bundle, each, shared));
    const double before = cost;
    while (cost == before && damping < kMostDamping) {
      Bundle trial = stepped(bundle, normals, damping, variance);
      const double trial_cost = cost_of(trial);
      damping = trial_cost < cost ? std::max(damping / 10, kLeastDamping) : damping * 10;
      if (!(trial_cost < cost)) continue;
      bundle = std::move(trial);
      cost = trial_cost;
    }
    if (!(before - cost > kLeastGain * before)) break;
  }
  stepped(bundle, normals, kLeastDamping, variance);
  // No detector is better than this, however well a few views can be fitted.
  constexpr double kLeastNoisePx = 0.05;
  if (!(variance > 0)) return HUGE_VAL;
  return std::sqrt(variance) * std::max(median_error_px(bundle), kLeastNoisePx);
}

Observation with_best_pose(const Bundle& bundle, Observation observation) {
  for (int step = 0; step < 3; ++step) {
    const Normal normal = normal_of(bundle, observation, 0);
    observation.pose =
        moved(observation.pose, Matrix(-normal.hessian.inv(cv::DECOMP_SVD) * normal.gradient)[0]);
  }
  return observation;
}

void adjust_robustly(Bundle& bundle) {
  constexpr double kDampingFromAfar = 1e-4;
  for (int round = 0; round < 3; ++round) {
    const double usual = 2 * median_error_px(bundle) + 0.01;
    for (Observation& observation : bundle.observations) {
      observation.weight = 1 / (1 + std::pow(error_px(bundle, observation) / usual, 2));
    }
    adjust(bundle, round == 0 ? kDampingFromAfar : kDampingWhenNear);
  }
}

}  // namespace calibration
}  // namespace cstereo
