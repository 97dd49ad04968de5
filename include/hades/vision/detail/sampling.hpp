// Draws the rows that features are learned from, and shares the learning among threads and ranks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/detail/gather.hpp>
#include <hades/core/executor.hpp>
#include <hades/core/random.hpp>
#include <hades/vision/detail/codebook.hpp>

namespace hades::detail {

/// A fixed random choice of at most `wanted` numbers below `count`.
[[nodiscard]] inline std::vector<int> sample_indices(int count, int wanted, int seed) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  Random(seed).shuffle(indices);
  indices.resize(std::min(count, wanted));
  return indices;
}

/// matrices_of(image) gives a few kinds of matrix, and is called by the rank that holds the image.
/// Returns about `rows` rows of each kind, drawn from all the `images`. A rank gets the kinds that
/// are its share, and the others empty.
template <Executor E>
[[nodiscard]] std::vector<Matrix<float>> sample_rows(std::span<const int> images, int rows,
                                                     const E& executor, const Group& group,
                                                     auto&& matrices_of) {
  const int count = static_cast<int>(images.size());
  const Share share = group.share();
  std::vector<std::vector<Matrix<float>>> drawn(count);
  executor.for_each(count, [&](int index, int /*worker*/) {
    if (share.holds(images[index])) {
      for (const Matrix<float>& matrix : matrices_of(images[index])) {
        const std::vector<int> chosen = sample_indices(matrix.rows(), rows / count, index);
        drawn[index].push_back(select_rows(matrix, chosen));
      }
    }
  });
  std::size_t kinds = drawn.front().size();
  broadcast(group, images.front() % share.count, kinds);
  std::vector<Matrix<float>> samples(kinds);
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    int own_rows = 0;
    for (const std::vector<Matrix<float>>& of_image : drawn) {
      own_rows += of_image.empty() ? 0 : of_image[kind].rows();
    }
    const int total = static_cast<int>(group.total(own_rows));
    int filled = 0;
    for (int index = 0; index < count; ++index) {
      Matrix<float> part = drawn[index].empty() ? Matrix<float>() : std::move(drawn[index][kind]);
      broadcast(group, images[index] % share.count, part);
      if (share.holds(kind)) {
        if (index == 0) {
          samples[kind].resize(total, part.columns());
        }
        samples[kind].view().middleRows(filled, part.rows()) = part.view();
        filled += part.rows();
      }
    }
  }
  return samples;
}

inline void broadcast_fit(const Group& group, int owner, Projection& projection) {
  broadcast(group, owner, projection.matrix);
  broadcast(group, owner, projection.offset);
}

inline void broadcast_fit(const Group& group, int owner, Codebook& codebook) {
  broadcast_fit(group, owner, codebook.whitening);
  broadcast(group, owner, codebook.words);
  broadcast(group, owner, codebook.softness);
}

/// fit(0), ..., fit(count - 1) on every rank. Each is computed by one of them.
template <class Fit, Executor E>
[[nodiscard]] std::vector<Fit> fit_each(std::size_t count, const E& executor, const Group& group,
                                        auto&& fit) {
  std::vector<Fit> fits(count);
  executor.for_each(static_cast<int>(count), [&](int index, int /*worker*/) {
    if (group.share().holds(index)) {
      fits[index] = fit(index);
    }
  });
  for (std::size_t index = 0; index < count; ++index) {
    broadcast_fit(group, static_cast<int>(index % group.size()), fits[index]);
  }
  return fits;
}

}  // namespace hades::detail
