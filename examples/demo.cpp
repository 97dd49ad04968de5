// Trains a segmentation model on synthetic scenes, scores it on others and draws the result.
#include <exception>
#include <filesystem>
#include <iomanip>
#include <iostream>

#include <hades/learn/bcfw.hpp>
#include <hades/workflow/segmentation_predict.hpp>

#include "scenes.hpp"

namespace {

constexpr int rows = 150;
constexpr int columns = 200;

/// A row per image: the input, its truth and the prediction.
hades::Image draw(const hades::SegmentationModel& model, const hades::LabelledImages& images) {
  constexpr int shown = 4;
  constexpr int gap = 6;
  hades::Image sheet(shown * (rows + gap) - gap, 3 * (columns + gap) - gap, {255, 255, 255});
  for (int index = 0; index < shown; ++index) {
    const hades::Image input = hades::read_image(images.files()[index].image);
    const hades::LabelImage truth = images.read_labels(index).labels;
    const hades::LabelImage prediction = model.predict({input});
    for (int row = 0; row < rows; ++row) {
      hades::Rgb* line = &sheet(index * (rows + gap) + row, 0);
      for (int column = 0; column < columns; ++column) {
        line[column] = input(row, column);
        line[column + columns + gap] = model.legend()[truth(row, column)].shown_colour();
        line[column + 2 * (columns + gap)] = model.legend()[prediction(row, column)].shown_colour();
      }
    }
  }
  return sheet;
}

void run(const std::filesystem::path& folder) {
  const auto train_list = scenes::write_scenes(folder / "train.txt", 0, 40, rows, columns);
  const auto test_list = scenes::write_scenes(folder / "test.txt", 40, 60, rows, columns);

  const hades::SegmentationData data = hades::read_segmentation_data({train_list});
  const hades::Bcfw solver({.lambda = data.defaults.lambda, .stop = {.gap = data.defaults.gap}},
                           hades::Adaptive{}, hades::Threads{});
  const hades::SegmentationModel model(data, solver.train(data.problem, data.examples).weights);
  model.save(folder / "scenes.model");

  const hades::LabelledImages test_images({test_list}, {}, model.legend());
  const hades::ConfusionMatrix pixels = hades::evaluate(model, test_images).pixels;
  hades::write_file(folder / "demo.png", hades::encode_png(draw(model, test_images)));
  std::cout << std::fixed << std::setprecision(1) << "trained on " << data.examples.size()
            << " synthetic scenes; on " << test_images.size() << " others the pixel accuracy is "
            << 100 * pixels.accuracy() << "% and the class average "
            << 100 * pixels.class_average_accuracy() << "%\n"
            << "input, truth and prediction: " << (folder / "demo.png").string() << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: example-demo FOLDER\n";
    return 2;
  }
  run(argv[1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
