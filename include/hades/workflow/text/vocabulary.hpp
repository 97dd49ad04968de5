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
#include <hades/workflow/text/feature_scaling.hpp>

namespace hades {

namespace detail {

/// names.add(name_at(index)) for each index below `count`. Looking all of them up first lets the
/// reads of memory overlap.
std::vector<int> add_all(Dictionary& names, std::size_t count, auto&& name_at) {
  std::vector<int> numbers = names.find_all(count, name_at);
  for (std::size_t index = 0; index < count; ++index) {
    if (numbers[index] == Dictionary::absent) {
      numbers[index] = names.add(name_at(index));
    }
  }
  return numbers;
}

}  // namespace detail

struct Vocabulary {
  Dictionary labels{};
  Dictionary attributes{};
  bool dense = false;        ///< Whether the attributes are the model's dense features.
  FeatureScaling scaling{};  ///< From the attributes' values to those features, or the sparse ones.

  [[nodiscard]] int dense_features() const { return dense ? attributes.size() : 0; }
  [[nodiscard]] int sparse_features() const { return dense ? 0 : attributes.size(); }

  /// Gives `x` the attributes as sparse features. Those that are new get the next numbers.
  template <class Input>
  void learn(const AttributeSequence& source, Input& x) {
    const auto named = source.attributes();
    const auto name_at = [&](std::size_t index) { return source.name(named[index]); };
    fill(source, detail::add_all(attributes, named.size(), name_at), x);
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
    return encode_as<Features>(source);
  }

  [[nodiscard]] Sequence encode(const AttributeSequence& source) const {
    return encode_as<Sequence>(source);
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
  template <class Input>
  [[nodiscard]] Input encode_as(const AttributeSequence& source) const {
    Input x;
    fill(source, find_attributes(source), x);
    store(x);
    return x;
  }

  /// Unknown attributes have no weight, and are left out.
  void fill_row(std::span<const AttributeSequence::Attribute> token, const int* number,
                std::vector<SparseEntry>& row) const {
    if (scaling.changes_nothing()) {
      list_known(token, number, row);
    } else {
      std::vector<detail::RawEntry> raw;
      list_known(token, number, raw);
      scaling.apply(raw, row);
    }
  }

  template <class Entry>
  static void list_known(std::span<const AttributeSequence::Attribute> token, const int* number,
                         std::vector<Entry>& row) {
    row.resize(token.size());
    std::size_t known = 0;
    for (const auto& attribute : token) {
      row[known] = {*number, static_cast<decltype(Entry::value)>(attribute.value)};
      known += *number++ != Dictionary::absent ? 1 : 0;
    }
    row.resize(known);
  }

  /// Sets the sparse features of `x`, given the number of each attribute of each token.
  void fill(const AttributeSequence& source, std::span<const int> numbers, Features& x) const {
    require(source.length() == 1, "an item is one token, not ", source.length());
    fill_row(source.attributes(), numbers.data(), x.sparse);
  }

  void fill(const AttributeSequence& source, std::span<const int> numbers, Sequence& x) const {
    x.sparse.reserve(source.length(), numbers.size());
    std::vector<SparseEntry> row;
    for (int position = 0; position < source.length(); ++position) {
      fill_row(source.attributes(position), numbers.data(), row);
      x.sparse.add_row(row);
      numbers = numbers.subspan(source.attributes(position).size());
    }
  }

  static void scatter(std::span<const SparseEntry> entries, float* values) {
    for (const SparseEntry entry : entries) {
      values[entry.index] += entry.value;
    }
  }
};

}  // namespace hades
