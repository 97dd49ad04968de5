// A folder of small generated scenes, and quick training on it.
#pragma once

#include <filesystem>

#include <hades/learn/bcfw.hpp>
#include <hades/workflow/segmentation_predict.hpp>

#include "scenes.hpp"
#include "support/image_files.hpp"
#include "support/scratch_folder.hpp"

namespace hades::test::segmentation {

namespace fs = std::filesystem;

inline constexpr int rows = 48;
inline constexpr int columns = 64;

inline SegmentationOptions quick_options() {
  return {
      .features = {.groups = {"colour", "position", "context", "scene"}, .slic = {.count = 80}}};
}

inline SegmentationModel train_on(const fs::path& list,
                                  const SegmentationOptions& options = quick_options(),
                                  const ImageSources& sources = {}) {
  const SegmentationData data = read_segmentation_data({list}, options, sources);
  const Bcfw solver({.lambda = data.defaults.lambda,
                     .stop = {.gap = data.defaults.gap, .max_passes = data.defaults.max_passes}},
                    Adaptive{}, Threads{});
  return {data, solver.train(data.problem, data.examples).weights};
}

inline ConfusionMatrix score(const SegmentationModel& model, const fs::path& list,
                             const ImageSources& sources = {}) {
  return evaluate(model, LabelledImages({list}, sources, model.legend())).pixels;
}

struct Scenes {
  ScratchFolder folder;
  fs::path train = scenes::write_scenes(folder / "train.txt", 0, 8, rows, columns);
  fs::path test = scenes::write_scenes(folder / "test.txt", 8, 11, rows, columns);

  /// Maps that show the true classes in their first five channels.
  void write_maps(const fs::path& where, int channels) const {
    for (int seed = 0; seed < 11; ++seed) {
      const LabelImage labels = scenes::make_scene(rows, columns, seed).labels;
      Matrix<float> map(rows * columns, channels);
      for (int pixel = 0; pixel < map.rows(); ++pixel) {
        map(pixel, labels.values()[pixel]) = 1;
      }
      folder.write(where / concatenate("scene", seed, ".npy"),
                   npy_of("<f4", concatenate(rows, ',', columns, ',', channels), values_of(map)));
    }
  }
};

}  // namespace hades::test::segmentation
