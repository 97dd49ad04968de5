// A concave quadratic over the probability simplex: the dual of one working set.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hades/core/detail/dense_kernels.hpp>
#include <hades/core/matrix.hpp>
#include <hades/learn/detail/line_search.hpp>

namespace hades::detail {

/// Raises <alpha, b> - scale / 2 * alpha' gram alpha. Moving mass between two corners at a time is
/// cheap and finds the corners that need some, but zigzags if many do. So after the first few
/// moves, each is followed by a Newton step among those.
class SimplexSolver {
 public:
  double accuracy = 0.01;
  std::vector<double> alpha;
  std::vector<double> gradient;  ///< b - scale * gram * alpha

  /// Stops once no corner's gradient exceeds that of a corner with mass by more than `accuracy`
  /// times `gap`. Returns the work, in the unit of prices.hpp.
  double maximise(const Matrix<double>& gram, double scale, double gap) {
    constexpr int plain_moves = 8;  // Most visits need no more.
    constexpr double price_per_corner = 100;
    const int most_moves = 2 * (plain_moves + size());
    double work = price_per_corner * size();
    for (int move = 1; move <= most_moves && move_mass(gram, scale, accuracy * gap); ++move) {
      work += price_per_corner * size();
      work += move >= plain_moves ? newton_step(gram, scale) : 0;
    }
    return work;
  }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(alpha.size()); }

  /// Makes the best move to the corner of the largest gradient. Returns whether there was one.
  bool move_mass(const Matrix<double>& gram, double scale, double tolerance) {
    const auto to = static_cast<int>(std::ranges::max_element(gradient) - gradient.begin());
    int from = -1;
    LineSearch best(0, 0, 0);
    for (int corner = 0; corner < size(); ++corner) {
      const double slope = gradient[to] - gradient[corner];
      if (alpha[corner] > 0 && slope > tolerance) {
        const double distance = gram(to, to) - 2 * gram(to, corner) + gram(corner, corner);
        const LineSearch search(slope, scale * distance, alpha[corner]);
        if (search.gain > best.gain) {
          best = search;
          from = corner;
        }
      }
    }
    if (from < 0) {
      return false;
    }
    alpha[to] += best.step;
    alpha[from] -= best.step;
    for (int corner = 0; corner < size(); ++corner) {
      gradient[corner] -= scale * best.step * (gram(to, corner) - gram(from, corner));
    }
    return true;
  }

  /// Goes towards the optimum among the corners with mass, until one of them has none left. One of
  /// them, the base, makes up for the changes of the others. Returns the work.
  double newton_step(const Matrix<double>& gram, double scale) {
    const auto base = static_cast<int>(std::ranges::max_element(alpha) - alpha.begin());
    others_.clear();
    for (int corner = 0; corner < size(); ++corner) {
      if (alpha[corner] > 0 && corner != base) {
        others_.push_back(corner);
      }
    }
    const int count = static_cast<int>(others_.size());
    system_.resize(count, count + 1);
    for (int row = 0; row < count; ++row) {
      const int corner = others_[row];
      for (int column = row; column < count; ++column) {
        const int other = others_[column];
        system_(row, column) = scale * (gram(corner, other) - gram(corner, base) -
                                        gram(base, other) + gram(base, base));
      }
      system_(row, count) = gradient[corner] - gradient[base];
    }
    solve_system();
    change_.assign(size(), 0);
    for (int row = 0; row < count; ++row) {
      change_[others_[row]] = system_(row, count);
      change_[base] -= system_(row, count);
    }
    search_along_change(gram, scale);
    constexpr double price_per_row_operation = 100;
    return price_per_row_operation * count * (count + 1) + 1.0 * count * count * count;
  }

  /// Gaussian elimination on the upper triangle; the solution replaces the last column. Where the
  /// corners are affinely dependent, a ridge turns it into a long step that empties one of them.
  /// Eigen's LLT would be compiled into every program.
  void solve_system() {
    constexpr double ridge = 1e-10;
    const int count = system_.rows();
    for (int row = 0; row < count; ++row) {
      system_(row, row) *= 1 + ridge;
    }
    for (int pivot = 0; pivot < count; ++pivot) {
      for (int row = pivot + 1; row < count; ++row) {
        const double factor = -system_(pivot, row) / system_(pivot, pivot);
        add_scaled(&system_(row, row), factor, &system_(pivot, row), count + 1 - row);
      }
    }
    for (int row = count - 1; row >= 0; --row) {
      for (int column = row + 1; column < count; ++column) {
        system_(row, count) -= system_(row, column) * system_(column, count);
      }
      system_(row, count) /= system_(row, row);
    }
  }

  /// An exact line search, so a direction that rounding has spoilt does no harm.
  void search_along_change(const Matrix<double>& gram, double scale) {
    fall_.assign(size(), 0);
    double limit = 1;
    for (int corner = 0; corner < size(); ++corner) {
      if (change_[corner] != 0) {
        add_scaled(fall_.data(), scale * change_[corner], &gram(corner, 0), size());
      }
      if (change_[corner] < 0) {
        limit = std::min(limit, alpha[corner] / -change_[corner]);
      }
    }
    const double slope = dot(change_.data(), gradient.data(), size());
    const double curvature = dot(change_.data(), fall_.data(), size());
    const double step = std::isfinite(curvature) ? LineSearch(slope, curvature, limit).step : 0;
    for (int corner = 0; corner < size() && step > 0; ++corner) {
      alpha[corner] = after_step(alpha[corner], change_[corner], step);
      gradient[corner] -= step * fall_[corner];
    }
  }

  std::vector<int> others_;
  Matrix<double> system_;
  std::vector<double> change_;  ///< Of alpha.
  std::vector<double> fall_;    ///< Of the gradient, per unit of that change.
};

}  // namespace hades::detail
