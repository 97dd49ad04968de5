// A quarter of MSRC-21 at 10,000 superpixels, on one thread: the default schedule against Flat, the
// accuracy against that at 300, and the oracle's counted work against its time.
#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include <hades/schedule/parse.hpp>
#include <hades/workflow/segmentation_predict.hpp>

#include "support/cpu_race.hpp"
#include "support/figure.hpp"
#include "support/flat_marks.hpp"

namespace large_graphs_bench {

using namespace hades;
using namespace hades::bench;

constexpr double lambda = 1e-3;
constexpr int many_superpixels = 10'000;
constexpr std::array percents_above_best{10, 5, 2};

/// Every fourth training image.
SegmentationData read_quarter(int superpixels) {
  const std::filesystem::path root = HADES_DATA_DIR "/msrc21";
  const std::filesystem::path folder = HADES_BENCH_DIR "/msrc21-quarter";
  std::filesystem::create_directories(folder);
  write_file(folder / "classes.txt", read_file(root / "classes.txt"));
  const std::vector<ImageFiles> images = find_images(root / "train.txt");
  std::string lines;
  for (std::size_t index = 0; index < images.size(); index += 4) {
    lines += concatenate(images[index].image.string(), '\t', images[index].labels.string(), '\n');
  }
  write_file(folder / "train.txt", lines);
  return read_segmentation_data({folder / "train.txt"},
                                {.features = {.slic = {.count = superpixels}}}, {}, Threads(1));
}

const SegmentationData& fine_data() {
  static const SegmentationData data = read_quarter(many_superpixels);
  return data;
}

Result train_to_default_gap(const SegmentationData& data) {
  const Bcfw solver({.lambda = lambda, .stop = {.gap = data.defaults.gap}},
                    parse_schedule("adaptive"), Threads(1));
  return solver.train(data.problem, data.examples);
}

/// The median over three seeds of the CPU seconds to each mark.
std::vector<double> seconds_to_marks(const std::string& schedule, double best_primal) {
  constexpr double last_dual_share = 0.99;  // By then the primal is past the last mark.
  const SegmentationData& data = fine_data();
  const Runner run = bcfw_runner<SegmentationCrf>(data.problem, data.examples, {.lambda = lambda},
                                                  parse_schedule(schedule));
  std::array<std::vector<double>, percents_above_best.size()> seconds;
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    CpuRace race(primal_of<SegmentationCrf>(data.problem, data.examples, lambda),
                 last_dual_share * best_primal);
    run(seed, std::ref(race));
    for (std::size_t mark = 0; mark < seconds.size(); ++mark) {
      seconds[mark].push_back(
          race.seconds_to(best_primal * (1 + percents_above_best[mark] / 100.0)));
    }
  }
  std::vector<double> medians;
  for (const std::vector<double>& of_mark : seconds) {
    medians.push_back(Spread::of(of_mark).median);
  }
  return medians;
}

/// The marks come from a longer run with another seed, before either side starts.
void race_schedules() {
  const SegmentationData& data = fine_data();
  constexpr double passes = 40;  // Three times as many as the last mark needs.
  const double best_primal =
      flat_mark<SegmentationCrf>(data.problem, data.examples, {.lambda = lambda}, passes).primal;
  std::cout << "best primal " << best_primal << '\n';
  const std::vector<double> adaptive = seconds_to_marks("adaptive", best_primal);
  const std::vector<double> flat = seconds_to_marks("flat", best_primal);
  for (std::size_t mark = 0; mark < flat.size(); ++mark) {
    print_figure(concatenate("MSRC-21, 10,000 superpixels, to ", percents_above_best[mark],
                             "% above the best primal"),
                 adaptive[mark], "`Flat`", flat[mark]);
  }
}

void print_accuracy(int superpixels, const SegmentationData& data) {
  const SegmentationModel model(data, train_to_default_gap(data).weights);
  const LabelledImages images({HADES_DATA_DIR "/msrc21/val.txt"}, {}, model.legend());
  const ConfusionMatrix pixels = evaluate(model, images, Threads(1)).pixels;
  std::cout << superpixels << " superpixels: pixel accuracy " << pixels.accuracy()
            << ", class average " << pixels.class_average_accuracy() << '\n';
}

void compare_accuracies() {
  print_accuracy(SlicOptions{}.count, read_quarter(SlicOptions{}.count));
  print_accuracy(many_superpixels, fine_data());
}

/// Visits each example on one level, and then improves what that found.
void time_level(const SegmentationData& data, Weights w, int depth) {
  auto oracle = data.problem.make_oracle();
  std::vector<double> difference(w.size());
  std::array<double, 2> seconds{};
  std::array<double, 2> work{};
  for (const GraphExample& example : data.examples) {
    decltype(oracle)::Memory memory;
    GraphLabels y;
    const double start = cpu_seconds();
    const int level =
        std::max(0, oracle.bind(w, example.input, example.truth, memory, 0) - 1 - depth);
    oracle.decode(level, y);
    oracle.add_decoded_difference(FeatureSink(difference));
    const double decoded = cpu_seconds();
    oracle.improve(y);
    data.problem.add_feature_difference(example.input, example.truth, y, FeatureSink(difference));
    seconds = {seconds[0] + decoded - start, seconds[1] + cpu_seconds() - decoded};
    work = {work[0] + oracle.cost(level), work[1] + oracle.improve_cost()};
  }
  std::cout << "depth " << depth << ": units of work in a nanosecond, to decode "
            << 1e-9 * work[0] / seconds[0] << ", to improve " << 1e-9 * work[1] / seconds[1]
            << '\n';
}

void compare_costs() {
  const SegmentationData& data = fine_data();
  const Result result = train_to_default_gap(data);
  for (int depth = 0; depth < data.examples.front().input.hierarchy().level_count(); ++depth) {
    time_level(data, result.weights, depth);
  }
}

const bool registered[] = {register_once("large/schedules", race_schedules),
                           register_once("large/accuracy", compare_accuracies),
                           register_once("large/costs", compare_costs)};

}  // namespace large_graphs_bench
