// SLIC and whole predictions, from pixels in memory and on one thread. The environment names the
// model (HADES_MODEL) and the list of labelled images (HADES_IMAGES); peers/scikit_image/slic.py
// sets both.
#include <algorithm>
#include <cstdlib>
#include <vector>

#include <benchmark/benchmark.h>

#include <hades/core/detail/stopwatch.hpp>
#include <hades/workflow/segmentation_model.hpp>

#include "scenes.hpp"
#include "support/figure.hpp"

namespace hades::bench {
namespace {

const char* setting(benchmark::State& state, const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) {
    state.SkipWithError(concatenate(name, " is not set").c_str());
  }
  return value;
}

/// One iteration calls work(picture) for every image of the list.
void time_per_image(benchmark::State& state, const LabelledImages& images, auto&& work) {
  std::vector<Picture> pictures;
  for (const ImageFiles& files : images.files()) {
    pictures.push_back(read_picture(files));
  }
  for (auto _ : state) {
    for (const Picture& picture : pictures) {
      benchmark::DoNotOptimize(work(picture));
    }
  }
  state.counters["images"] = images.size();
}

/// `achievable` is the accuracy of giving each superpixel its best label.
void count_quality(benchmark::State& state, const LabelledImages& images) {
  const int classes = static_cast<int>(images.legend().size());
  double best = 0;
  double labelled = 0;
  double superpixels = 0;
  for (int index = 0; index < images.size(); ++index) {
    const Matrix<int> counts = count_labels(slic(to_lab(read_image(images.files()[index].image))),
                                            images.read_labels(index).labels, classes);
    best += counts.view().leftCols(classes).rowwise().maxCoeff().sum();
    labelled += counts.view().leftCols(classes).sum();
    superpixels += counts.rows();
  }
  state.counters["achievable"] = best / labelled;
  state.counters["superpixels"] = superpixels / images.size();
}

void slic_of_list(benchmark::State& state) {
  if (const char* list = setting(state, "HADES_IMAGES")) {
    const LabelledImages images({list}, {});
    time_per_image(state, images,
                   [](const Picture& picture) { return slic(to_lab(picture.image)); });
    count_quality(state, images);
  }
}
BENCHMARK(slic_of_list)->Unit(benchmark::kMillisecond);

void prediction_of_list(benchmark::State& state) {
  const char* list = setting(state, "HADES_IMAGES");
  if (const char* path = list == nullptr ? nullptr : setting(state, "HADES_MODEL")) {
    const SegmentationModel model = SegmentationModel::load(path);
    time_per_image(state, LabelledImages({list}, {}),
                   [&](const Picture& picture) { return model.predict(picture); });
  }
}
BENCHMARK(prediction_of_list)->Unit(benchmark::kMillisecond);

void prediction_by_width(benchmark::State& state) {
  if (const char* path = setting(state, "HADES_MODEL")) {
    const SegmentationModel model = SegmentationModel::load(path);
    const int columns = static_cast<int>(state.range(0));
    const Picture picture{scenes::make_scene(columns * 3 / 4, columns, 0).image};
    for (auto _ : state) {
      benchmark::DoNotOptimize(model.predict(picture));
    }
    state.counters["megapixels"] = 1e-6 * picture.image.rows() * columns;
  }
}
BENCHMARK(prediction_by_width)->Arg(1000)->Arg(2000)->Arg(4000)->Unit(benchmark::kMillisecond);

Image noise_of(int rows, int columns) {
  Image image(rows, columns);
  Random random;
  for (Rgb& pixel : image.values()) {
    std::ranges::generate(pixel, [&] { return random.below(256); });
  }
  return image;
}

/// The built-in features of images that are unlike photographs, beside those of a scene.
void features_of_odd_images(benchmark::State& state) {
  const char* path = setting(state, "HADES_MODEL");
  if (path == nullptr) {
    return;
  }
  FeatureExtractor extractor = SegmentationModel::load(path).encoder().extractor;
  const auto seconds_for = [&](const Image& image, int superpixels = SlicOptions{}.count) {
    extractor.options.slic.count = superpixels;
    const Picture picture{image};
    const detail::Stopwatch clock;
    benchmark::DoNotOptimize(extractor(picture));
    return clock.seconds();
  };
  const Image scene = scenes::make_scene(750, 1000, 0).image;
  for ([[maybe_unused]] auto iteration : state) {
    const double usual = seconds_for(scene);
    const auto print = [&](const char* image, double seconds) {
      print_figure(concatenate("Features of ", image), seconds, "a scene of as many pixels", usual);
    };
    print("one colour", seconds_for(Image(750, 1000)));
    print("noise", seconds_for(noise_of(750, 1000)));
    print("one row of noise", seconds_for(noise_of(1, 750'000)));
    print("one column of noise", seconds_for(noise_of(750'000, 1)));
    print_figure("Features of 30,000 superpixels", seconds_for(scene, 30'000), "3,000 superpixels",
                 seconds_for(scene, 3000));
  }
}
BENCHMARK(features_of_odd_images)->Iterations(1);

}  // namespace
}  // namespace hades::bench
