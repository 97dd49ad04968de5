// Binds segmentation data to the learners, with pixel accuracies to watch.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <hades/workflow/make_task.hpp>
#include <hades/workflow/segmentation_data.hpp>

namespace hades {

namespace detail {

/// The pixel accuracy on the graphs graph_of(0), graph_of(1), ..., one per entry of `pixel_counts`.
double pixel_accuracy(const SegmentationCrf& problem, Weights w, auto&& graph_of,
                      std::span<const Matrix<int>> pixel_counts, const Threads& threads) {
  std::vector<ConfusionMatrix> totals(threads.workers(), ConfusionMatrix(problem.labels()));
  threads.for_each(static_cast<int>(pixel_counts.size()), [&](int index, int worker) {
    totals[worker] +=
        pixel_confusion(pixel_counts[index], problem.predict(w, graph_of(index)).labels);
  });
  for (const ConfusionMatrix& total : std::span(totals).subspan(1)) {
    totals.front() += total;
  }
  return totals.front().accuracy();
}

}  // namespace detail

/// A task for `train`. The data must outlive it.
[[nodiscard]] inline TrainingTask make_segmentation_task(const SegmentationData& data,
                                                         const Threads& threads = Threads{}) {
  TrainingTask task = make_task(data.problem, data.examples, data.defaults, data.group);
  task.training_accuracy = [&data, threads](Weights w) {
    const auto graph_of = [&](int index) -> auto& { return data.examples[index].input.graph(); };
    return detail::pixel_accuracy(data.problem, w, graph_of, data.pixel_counts, threads);
  };
  return task;
}

/// The pixel accuracy on other images as a function of the weights, for a task's
/// `validation_accuracy`. The data must outlive it.
[[nodiscard]] inline Measure make_validation_measure(const SegmentationData& data,
                                                     const LabelledImages& images,
                                                     const Threads& threads = Threads{}) {
  struct Encoded {
    std::vector<FeatureGraph> graphs;
    std::vector<Matrix<int>> pixel_counts;
  };
  const auto encoded = std::make_shared<Encoded>();
  for (auto& [image, counts] : detail::extract_all(images, data.encoder.extractor, threads)) {
    encoded->graphs.push_back(data.encoder.completed(std::move(image)).graph);
    encoded->pixel_counts.push_back(std::move(counts));
  }
  return [&data, encoded, threads](Weights w) {
    const auto graph_of = [&](int index) -> auto& { return encoded->graphs[index]; };
    return detail::pixel_accuracy(data.problem, w, graph_of, encoded->pixel_counts, threads);
  };
}

}  // namespace hades
