// The baseline: sequential max-product and TRW-S as Kolmogorov's paper gives them, in scalar
// doubles, with O(labels) messages for Potts and truncated-linear terms.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

#include <hades/core/matrix.hpp>
#include <hades/graph/pairwise_model.hpp>

namespace hades::bench {

/// For models with one label count, whose edges run from the lower node to the higher.
class TextbookPassing {
 public:
  TextbookPassing(const PairwiseModel<float>& model, bool reweighted)
      : model_(model), labels_(model.max_label_count()), reweighted_(reweighted) {
    for (int table = 0; table < model.tables().size(); ++table) {
      Matrix<double>& copy = tables_.emplace_back(labels_, labels_);
      for (int row = 0; row < labels_; ++row) {
        for (int column = 0; column < labels_; ++column) {
          copy(row, column) = model.tables().view(table)(row, column);
        }
      }
    }
  }

  /// Sweeps from zero messages, then reads one labelling and returns its energy.
  double solve(int sweeps) {
    messages_.assign(model_.edge_count(), labels_, 0);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (int node = 0; node < model_.node_count(); ++node) {
        visit(node, true);
      }
      bound_ = 0;
      for (int node = model_.node_count() - 1; node >= 0; --node) {
        visit(node, false);
      }
    }
    return model_.energy(read_labels());
  }

  [[nodiscard]] double bound() const { return bound_; }

 private:
  void visit(int node, bool forward) {
    const auto incident = model_.topology().incident(node);
    std::copy_n(model_.padded_unary(node), labels_, belief_.begin());
    int ahead = 0;
    for (const auto [neighbour, edge] : incident) {
      ahead += (neighbour > node) == forward ? 1 : 0;
      for (int label = 0; label < labels_; ++label) {
        belief_[label] += messages_(edge, label);
      }
    }
    if (reweighted_ && !forward) {
      bound_ += subtract_minimum(belief_.data());
    }
    const int behind = static_cast<int>(incident.size()) - ahead;
    const double share = reweighted_ ? 1.0 / std::max(ahead, behind) : 1;
    for (const auto [neighbour, edge] : incident) {
      if ((neighbour > node) == forward) {
        bound_ += send(edge, forward, share);
      }
    }
  }

  double send(int edge, bool forward, double share) {
    const auto [table, weight] = model_.term(edge);
    double* message = &messages_(edge, 0);
    for (int label = 0; label < labels_; ++label) {
      cavity_[label] = share * belief_[label] - message[label];
    }
    if (const TableView<float> term = model_.tables().view(table); !term.is_dense()) {
      return send_truncated_linear(weight, term.cap, message);
    }
    const double* entries = tables_[table].values().data();
    const std::ptrdiff_t source_step = forward ? labels_ : 1;
    const std::ptrdiff_t target_step = forward ? 1 : labels_;
    for (int target = 0; target < labels_; ++target) {
      double least = std::numeric_limits<double>::infinity();
      for (int source = 0; source < labels_; ++source) {
        const double entry = entries[source * source_step + target * target_step];
        least = std::min(least, cavity_[source] + weight * entry);
      }
      message[target] = least;
    }
    return subtract_minimum(message);
  }

  double send_truncated_linear(double slope, double cap, double* message) {
    const double least = subtract_minimum(cavity_.data());
    if (cap > 1) {
      for (int label = 1; label < labels_; ++label) {
        cavity_[label] = std::min(cavity_[label], cavity_[label - 1] + slope);
      }
      for (int label = labels_ - 2; label >= 0; --label) {
        cavity_[label] = std::min(cavity_[label], cavity_[label + 1] + slope);
      }
    }
    for (int label = 0; label < labels_; ++label) {
      message[label] = std::min(cavity_[label], slope * cap);
    }
    return least;
  }

  double subtract_minimum(double* values) const {
    double least = values[0];
    for (int label = 1; label < labels_; ++label) {
      least = std::min(least, values[label]);
    }
    for (int label = 0; label < labels_; ++label) {
      values[label] -= least;
    }
    return least;
  }

  std::vector<int> read_labels() {
    std::vector<int> chosen(model_.node_count());
    for (int node = 0; node < model_.node_count(); ++node) {
      std::copy_n(model_.padded_unary(node), labels_, belief_.begin());
      for (const auto [neighbour, edge] : model_.topology().incident(node)) {
        const auto [table, weight] = model_.term(edge);
        for (int label = 0; label < labels_; ++label) {
          belief_[label] += neighbour > node ? messages_(edge, label)
                                             : weight * tables_[table](chosen[neighbour], label);
        }
      }
      chosen[node] = static_cast<int>(std::ranges::min_element(belief_) - belief_.begin());
    }
    return chosen;
  }

  const PairwiseModel<float>& model_;
  int labels_;
  bool reweighted_;
  std::vector<Matrix<double>> tables_;
  Matrix<double> messages_;
  std::vector<double> belief_ = std::vector<double>(labels_);
  std::vector<double> cavity_ = std::vector<double>(labels_);
  double bound_ = 0;
};

}  // namespace hades::bench
