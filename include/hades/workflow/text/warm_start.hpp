// An old text model's weights in the numbering of new training data, as a start for training.
#pragma once

#include <algorithm>
#include <concepts>
#include <map>
#include <utility>
#include <vector>

#include <hades/workflow/text/model.hpp>

namespace hades {

namespace detail {

/// Copies the weights whose label and attribute have the same names in both models, and converts
/// them from the old model's scaling to the new one's.
class WeightTransfer {
 public:
  WeightTransfer(const Vocabulary& old, Weights old_weights, const Vocabulary& fresh, int dimension)
      : weights(dimension),
        old_weights_(old_weights),
        old_scaling_(old.scaling),
        scaling_(fresh.scaling),
        old_labels_(numbers_in(old.labels, fresh.labels)),
        old_attributes_(numbers_in(old.attributes, fresh.attributes)) {}

  void copy(const Multiclass& old, const Multiclass& fresh) { copy(old.scorer(), fresh.scorer()); }

  void copy(const Multilabel& old, const Multilabel& fresh) {
    copy(old.scorer(), fresh.scorer());
    std::map<std::pair<int, int>, int> old_pairs;
    int old_index = old.scorer().end();
    for (const auto [first, second] : old.pairs().edges()) {
      old_pairs[std::minmax(first, second)] = old_index++;
    }
    int index = fresh.scorer().end();
    for (const auto [first, second] : fresh.pairs().edges()) {
      const auto found = old_pairs.find(std::minmax(old_labels_[first], old_labels_[second]));
      copy_weight(found != old_pairs.end() ? found->second : none, index++);
    }
  }

  void copy(const ChainCrf& old, const ChainCrf& fresh) {
    const ChainLayout& from = old.layout();
    const ChainLayout& to = fresh.layout();
    copy(from.emissions(), to.emissions());
    for_each_label([&](int old_label, int label) {
      for (int end = 0; end < std::min(from.ends().rows(), to.ends().rows()); ++end) {
        copy_weight(from.ends().index(end, old_label), to.ends().index(end, label));
      }
      for_each_label([&](int old_next, int next) {
        copy_weight(from.label_pairs().index(old_label, old_next),
                    to.label_pairs().index(label, next));
      });
    });
  }

  std::vector<double> weights;
  int copied = 0;

 private:
  static constexpr int none = -1;

  static std::vector<int> numbers_in(const Dictionary& old, const Dictionary& fresh) {
    return old.find_all(fresh.size(),
                        [&](std::size_t number) { return fresh.name(static_cast<int>(number)); });
  }

  void for_each_label(std::invocable<int, int> auto&& visit) const {
    for (int label = 0; label < std::ssize(old_labels_); ++label) {
      if (old_labels_[label] != Dictionary::absent) {
        visit(old_labels_[label], label);
      }
    }
  }

  void copy(const LabelScorer& old, const LabelScorer& fresh) {
    for_each_label([&](int old_label, int label) {
      copy_weight(old.bias_index(old_label), fresh.bias_index(label));
    });
    for (int old_attribute = 0; old_attribute < old.features(); ++old_attribute) {
      const double old_zero = old_scaling_.of(old_attribute).unlimited(0);
      for_each_label([&](int old_label, int label) {
        const int old_index = old_zero != 0 ? old.index(old_attribute, old_label) : none;
        add_bias(fresh, label, old_index != none ? old_zero * old_weights_[old_index] : 0);
      });
    }
    for (int attribute = 0; attribute < std::ssize(old_attributes_); ++attribute) {
      if (old_attributes_[attribute] != Dictionary::absent) {
        copy_attribute(old, fresh, attribute);
      }
    }
  }

  /// The slope in the attribute's value stays. What a value of 0 scores goes through the bias.
  void copy_attribute(const LabelScorer& old, const LabelScorer& fresh, int attribute) {
    const int old_attribute = old_attributes_[attribute];
    const ColumnScale& scale = scaling_.of(attribute);
    for_each_label([&](int old_label, int label) {
      const int index = fresh.index(attribute, label);
      copy_weight(old.index(old_attribute, old_label), index);
      if (index != none) {
        weights[index] *= old_scaling_.of(old_attribute).factor / scale.factor;
        add_bias(fresh, label, -scale.unlimited(0) * weights[index]);
      }
    });
  }

  void add_bias(const LabelScorer& fresh, int label, double amount) {
    if (fresh.bias() && amount != 0) {
      weights[fresh.bias_index(label)] += amount;
    }
  }

  void copy_weight(int old_index, int index) {
    if (old_index != none && index != none) {
      weights[index] = old_weights_[old_index];
      ++copied;
    }
  }

  Weights old_weights_;
  const FeatureScaling& old_scaling_;
  const FeatureScaling& scaling_;
  std::vector<int> old_labels_;  ///< The old number of each new label, or Dictionary::absent.
  std::vector<int> old_attributes_;
};

}  // namespace detail

/// For `TrainingOptions::start`. Labels and attributes are matched by name; weights that the old
/// model lacks are zero.
template <detail::TextProblem P>
[[nodiscard]] std::vector<double> starting_weights(const TextModel<P>& old,
                                                   const TrainingData<P>& data) {
  detail::WeightTransfer transfer(old.vocabulary(), old.weights(), data.vocabulary,
                                  data.problem.dimension());
  transfer.copy(old.problem(), data.problem);
  require(transfer.copied > 0, "the model to start from has no weight for this data's labels");
  return std::move(transfer.weights);
}

}  // namespace hades
