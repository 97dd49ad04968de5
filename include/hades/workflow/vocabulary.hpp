// The names that a model knows, and the step from named attributes to numbered features.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <hades/io/attribute_sequence.hpp>
#include <hades/io/text.hpp>
#include <hades/model/dictionary.hpp>
#include <hades/model/features.hpp>

namespace hades {

struct Vocabulary {
  Dictionary labels{};
  Dictionary attributes{};
  bool dense = false;  ///< Whether the attributes are the model's dense features.

  [[nodiscard]] int dense_features() const { return dense ? attributes.size() : 0; }
  [[nodiscard]] int sparse_features() const { return dense ? 0 : attributes.size(); }

  /// Gives `x` the attributes as sparse features. Those that are new get the next numbers.
  void learn(const AttributeSequence& source, Features& x) { learn_token(source, 0, x.sparse); }

  void learn(const AttributeSequence& source, Sequence& x) {
    x.sparse.reserve(source.length(), source.attributes().size());
    std::vector<SparseEntry> row;
    for (int position = 0; position < source.length(); ++position) {
      learn_token(source, position, row);
      x.sparse.add_row(row);
    }
  }

  /// The number of each attribute of each token, or Dictionary::absent.
  [[nodiscard]] std::vector<int> find_attributes(const AttributeSequence& source) const {
    const auto named = source.attributes();
    return attributes.find_all(named.size(),
                               [&](std::size_t index) { return source.name(named[index]); });
  }

  /// Dense features pay once about a third of all values are present.
  void choose_storage(double tokens, double entries) {
    dense = entries > 0 && 3 * entries >= tokens * attributes.size();
  }

  /// Turns sparse features into the form that the model takes.
  void store(Features& x) const {
    if (dense) {
      x.dense.resize(attributes.size());
      scatter(x.sparse, x.dense.data());
      x.sparse = std::vector<SparseEntry>();
    }
  }

  void store(Sequence& x) const {
    if (dense) {
      x.dense.assign(x.sparse.rows(), attributes.size());
      for (int position = 0; position < x.sparse.rows(); ++position) {
        scatter(x.sparse.row(position), &x.dense(position, 0));
      }
      x.sparse = SparseRows();
    }
  }

  /// The input of a model of single items.
  [[nodiscard]] Features encode_item(const AttributeSequence& source) const {
    require(source.length() == 1, "an item is one token, not ", source.length());
    Features x;
    find_tokens(source,
                [&](std::span<const SparseEntry> row) { x.sparse.assign(row.begin(), row.end()); });
    store(x);
    return x;
  }

  [[nodiscard]] Sequence encode(const AttributeSequence& source) const {
    Sequence x;
    x.sparse.reserve(source.length(), source.attributes().size());
    find_tokens(source, [&](std::span<const SparseEntry> row) { x.sparse.add_row(row); });
    store(x);
    return x;
  }

  /// Renumbers the labels in order, numbers by value before other names, so that the model does
  /// not depend on which came first. Returns the new number of each old one.
  std::vector<int> sort_labels() {
    const auto key = [&](int label) {
      const std::optional<double> number = parse_number<double>(labels.name(label));
      return std::tuple(!number, number.value_or(0), labels.name(label));
    };
    std::vector<int> order(labels.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, key);
    Dictionary sorted;
    std::vector<int> renumbered(labels.size());
    for (const int label : order) {
      renumbered[label] = sorted.add(labels.name(label));
    }
    labels = std::move(sorted);
    return renumbered;
  }

 private:
  void learn_token(const AttributeSequence& source, int position, std::vector<SparseEntry>& row) {
    row.clear();
    row.reserve(source.attributes(position).size());
    for (const auto& attribute : source.attributes(position)) {
      row.push_back({attributes.add(source.name(attribute)), attribute.value});
    }
  }

  /// Calls visit(sparse features) for each token. Unknown attributes have no weight, and are left
  /// out.
  void find_tokens(const AttributeSequence& source, auto&& visit) const {
    const std::vector<int> numbers = find_attributes(source);
    const int* number = numbers.data();
    std::vector<SparseEntry> row;
    for (int position = 0; position < source.length(); ++position) {
      row.resize(source.attributes(position).size());
      std::size_t known = 0;
      for (const auto& attribute : source.attributes(position)) {
        row[known] = {*number, attribute.value};
        known += *number++ != Dictionary::absent ? 1 : 0;
      }
      visit(std::span(row).first(known));
    }
  }

  static void scatter(std::span<const SparseEntry> entries, float* values) {
    for (const SparseEntry entry : entries) {
      values[entry.index] += entry.value;
    }
  }
};

}  // namespace hades
