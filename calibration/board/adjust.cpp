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

constexpr int kPoseSize = 6;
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

// That cost as errors, one for each of moved()'s unknowns, and their derivatives.
struct Prior {
  std::vector<double> errors, slopes;

  explicit Prior(const Optics& optics) {
    for (const Camera& camera : optics.cameras) {
      const std::size_t end = errors.size() + 4 + coefficients_of(camera).size();
      errors.resize(end);
      slopes.resize(end);
      for (int i = 5; camera.lens == Lens::Rational && i < 8; ++i) {
        slopes[end - 8 + i] = i < 8 - optics.fixed_terms ? kDenominatorCostPx : kFixedCostPx;
        errors[end - 8 + i] = slopes[end - 8 + i] * camera.distortion[i];
      }
    }
    if (optics.cameras.size() == 2) errors.resize(errors.size() + kPoseSize);
    slopes.resize(errors.size());
  }

  int unknowns() const { return static_cast<int>(errors.size()); }
};

Matrix residuals(const Bundle& bundle, const Optics& optics, const Observation& observation,
                 const Pose& board_pose) {
  Matrix out(static_cast<int>(2 * optics.cameras.size() * bundle.board.size()), 1);
  double* next = out[0];
  for (std::size_t side = 0; side < optics.cameras.size(); ++side) {
    const Pose pose = side == 0 ? board_pose : optics.between * board_pose;
    for (std::size_t i = 0; i < bundle.board.size(); ++i) {
      const SourcePoint& corner = observation.corners[side][i];
      const cv::Point2d off =
          is_seen(corner) ? project(optics.cameras[side], pose * bundle.board[i]) - point_of(corner)
                          : cv::Point2d();
      *next++ = off.x;
      *next++ = off.y;
    }
  }
  return out;
}

double cost_of(const Bundle& bundle) {
  double cost = std::pow(cv::norm(Prior(bundle.optics).errors), 2);
  for (const Observation& observation : bundle.observations) {
    const Matrix errors = residuals(bundle, bundle.optics, observation, observation.pose);
    cost += observation.weight * errors.dot(errors);
  }
  return cost;
}

// One observation's normal equations, over the optics' unknowns and then its pose's.
struct Normal {
  Matrix hessian, gradient;
};

Normal normal_of(const Bundle& bundle, const Observation& observation, int shared) {
  const Matrix here = residuals(bundle, bundle.optics, observation, observation.pose);
  Matrix jacobian(shared + kPoseSize, here.rows);  // Transposed.
  for (int i = 0; i < jacobian.rows; ++i) {
    std::vector<double> step(jacobian.rows);
    step[i] = kDifferenceStep;
    const Matrix there = residuals(bundle, moved(bundle.optics, step.data()), observation,
                                   moved(observation.pose, &step[shared]));
    for (int j = 0; j < here.rows; ++j) jacobian(i, j) = (there(j) - here(j)) / kDifferenceStep;
  }
  return {Matrix(jacobian * jacobian.t() * observation.weight),
          Matrix(jacobian * here * observation.weight)};
}

// Takes one damped step. `variance` gets the first unknown's, for errors of 1 px.
Bundle stepped(Bundle bundle, const std::vector<Normal>& normals, double damping,
               double& variance) {
  const Prior prior(bundle.optics);
  const int shared = prior.unknowns();
  const cv::Range optics(0, shared), pose(shared, shared + kPoseSize);
  Matrix hessian(shared, shared, 0.0), gradient(shared, 1);
  for (int i = 0; i < shared; ++i) {
    hessian(i, i) = prior.slopes[i] * prior.slopes[i];
    gradient(i) = prior.slopes[i] * prior.errors[i];
  }
  std::vector<Matrix> pose_inverses;
  for (const Normal& normal : normals) {
    Matrix damped = normal.hessian.clone();
    for (int i = 0; i < damped.rows; ++i) damped(i, i) *= 1 + damping;
    pose_inverses.emplace_back(damped(pose, pose).inv(cv::DECOMP_SVD));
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
  const Matrix errors = residuals(bundle, bundle.optics, observation, observation.pose);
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

double adjust(Bundle& bundle) {
  constexpr int kMaxSteps = 100;
  constexpr double kLeastDamping = 1e-12, kMostDamping = 1e6, kLeastGain = 1e-7;
  const int shared = Prior(bundle.optics).unknowns();
  std::vector<Normal> normals;
  double cost = cost_of(bundle), damping = 1e-4, variance = 0;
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

void adjust_robustly(Bundle& bundle) {
  for (int round = 0; round < 3; ++round) {
    const double usual = 2 * median_error_px(bundle) + 0.01;
    for (Observation& observation : bundle.observations) {
      observation.weight = 1 / (1 + std::pow(error_px(bundle, observation) / usual, 2));
    }
    adjust(bundle);
  }
}

}  // namespace calibration
}  // namespace cstereo
