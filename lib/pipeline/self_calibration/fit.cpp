#include "lib/pipeline/self_calibration/fit.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cstereo {
namespace self_calibration {
namespace {

// No match is trusted to less than this, since a real lens strays that far from its model.
constexpr double kLeastErrorPx = 0.1;

// A fit that goes past these has mistaken one term for another, or the rig needs calibrating. They
// are also a weak prior, which keeps the equations solvable.
constexpr Terms kLargest = {{0.25, 0.06, 0.035, 0.025, 60, 0.02}};

// A term is taken only if it removes this much row error, as a root mean square, that the others
// cannot. The more a mistaken term would do to the disparities, the more is asked of it.
constexpr Terms kLeastGainPx = {{0.02, 0.02, 0.02, 0.1, 0.06, 0.05}};

// A pitch and a shift differ only in how they curve the rows, which a lens does too. Taken
// together they may be large and cancel, and then only the disparities move.
constexpr double kLeastGainOfBothPx = 0.12;

// A term must also stand this many standard deviations from 0.
constexpr double kSignificance = 3;

// An inlier lies within so many standard deviations of the fit. One with more leverage than this
// has pulled the fit to itself, and nothing bears it out.
constexpr double kMostDeviations = 4, kMostLeverage = 0.6;

constexpr unsigned kAllTerms = (1U << kTerms) - 1;

bool has(unsigned set, int term) {
  return (set >> term & 1) != 0;
}

double weight_of(const Match& match) {
  return 1 / (match.variance_px2 + kLeastErrorPx * kLeastErrorPx);
}

template <typename Function>
double mean_of(const Matches& matches, const Function& value_of) {
  double sum = 0, weights = 0;
  for (const Match& match : matches) {
    sum += weight_of(match) * value_of(match);
    weights += weight_of(match);
  }
  return sum / weights;
}

double square(double value) {
  return value * value;
}

class NormalEquations {
 public:
  void add(const Match& match, double error_px, double weight) {
    for (int i = 0; i < kTerms; ++i) {
      const double weighted = weight * match.slopes[i];
      for (int j = 0; j < kTerms; ++j) matrix_[i][j] += weighted * match.slopes[j];
      sums_[i] += weighted * error_px;
    }
    squares_ += weight * square(error_px);
    weights_ += weight;
  }

  /// For a set of terms, with the others at 0. The matrix is positive definite, so Gauss and
  /// Jordan's elimination needs no pivoting.
  Terms solve(unsigned set) const { return solve(set, sums_); }
  Terms solve(unsigned set, Terms values) const {
    std::array<Terms, kTerms> rows = matrix_;
    Terms terms = {};
    for (int i = 0; i < kTerms; ++i) {
      if (!has(set, i)) continue;
      rows[i][i] += 1 / square(kLargest[i]);
      for (int other = 0; other < kTerms; ++other) {
        if (other == i) continue;
        const double factor = rows[other][i] / rows[i][i];
        for (int j = 0; j < kTerms; ++j) rows[other][j] -= factor * rows[i][j];
        values[other] -= factor * values[i];
      }
    }
    for (int i = 0; i < kTerms; ++i) terms[i] = has(set, i) ? values[i] / rows[i][i] : 0;
    return terms;
  }

  /// Of the errors that a result of solve() leaves.
  double mean_square(const Terms& solution) const {
    return (squares_ - dot(sums_, solution)) / weights_;
  }

 private:
  std::array<Terms, kTerms> matrix_ = {};
  Terms sums_ = {};
  double squares_ = 0, weights_ = 0;
};

}  // namespace

// Reweighted least squares with Cauchy's loss, whose width shrinks from that of a wrong match to
// that of a right one. A roll of both cameras moves a row in proportion to the disparity, and so
// could account for almost any wrong match; the left camera's is therefore kept as it is.
Matches inliers_of(const Matches& matches, const Terms& present) {
  constexpr unsigned kFree = kAllTerms & ~(1U << kLeftRoll);
  NormalEquations equations;
  Terms change = {};
  const auto error_px = [&](const Match& match) {
    return match.row_error_px(present) - dot(match.slopes, change);
  };
  for (const double width_px : {100.0, 8.0, 4.0, 2.0, 1.0, 0.5, 0.3, 0.3, 0.3}) {
    equations = NormalEquations();
    for (const Match& match : matches) {
      equations.add(match, match.row_error_px(present),
                    weight_of(match) / (1 + square(error_px(match) / width_px)));
    }
    change = equations.solve(kFree);
  }
  Matches inliers;
  for (const Match& match : matches) {
    const double weight = weight_of(match);
    const double leverage = weight * dot(match.slopes, equations.solve(kFree, match.slopes));
    if (weight * square(error_px(match)) < square(kMostDeviations) && leverage < kMostLeverage) {
      inliers.push_back(match);
    }
  }
  return inliers;
}

Terms fit(const Matches& matches) {
  NormalEquations equations;
  for (const Match& match : matches) equations.add(match, match.uncorrected_px, weight_of(match));
  const double chance = square(kSignificance) * equations.mean_square(equations.solve(kAllTerms)) /
                        static_cast<double>(matches.size());
  Terms best = {};
  double least_cost = std::numeric_limits<double>::infinity();
  for (unsigned set = 0; set <= kAllTerms; ++set) {
    const Terms terms = equations.solve(set);
    double cost = equations.mean_square(terms);
    if (has(set, kPitch) && has(set, kShift)) cost += square(kLeastGainOfBothPx);
    bool possible = true;
    for (int i = 0; i < kTerms; ++i) {
      if (has(set, i)) cost += square(kLeastGainPx[i]) + chance;
      possible = possible && std::fabs(terms[i]) < kLargest[i];
    }
    if (!possible || cost >= least_cost) continue;
    least_cost = cost;
    best = terms;
  }
  return best;
}

double distance_px(const Matches& matches, const Terms& from, const Terms& to) {
  return std::sqrt(mean_of(matches, [&](const Match& match) {
    return square(match.row_error_px(from) - match.row_error_px(to));
  }));
}

double residual_px(const Matches& matches, const Terms& terms) {
  return std::sqrt(
      mean_of(matches, [&](const Match& match) { return square(match.row_error_px(terms)); }));
}

double gain_px(const Matches& matches, const Terms& from, const Terms& to, double most_skew) {
  const double motion = mean_of(matches, [](const Match& any) { return square(any.motion_px); });
  const double shared =
      mean_of(matches, [&](const Match& any) { return any.motion_px * any.row_error_px(from); });
  const double skew = motion > 0 ? std::min(std::max(shared / motion, -most_skew), most_skew) : 0;
  const double unexplained = mean_of(matches, [&](const Match& match) {
    return square(match.row_error_px(from) - skew * match.motion_px);
  });
  return std::sqrt(std::max(unexplained - square(residual_px(matches, to)), 0.0));
}

}  // namespace self_calibration
}  // namespace cstereo
