// Predicted label images, and the report on them.
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/workflow/segmentation_report.hpp>

#include "support/comma_locale.hpp"
#include "workflow/segmentation/scene_folder.hpp"

namespace hades::test::segmentation {

TEST_CASE_FIXTURE(Scenes, "a saved model writes the label images that evaluation scores") {
  const SegmentationModel trained = train_on(train);
  trained.save(folder / "model");
  const SegmentationModel model = SegmentationModel::load(folder / "model");
  CHECK(predict_files(model, test, {folder / "out", true}) == 3);

  int right = 0;
  for (int seed = 8; seed < 11; ++seed) {
    const scenes::Scene scene = scenes::make_scene(rows, columns, seed);
    const LabelImage written =
        detail::read_label_file(folder / concatenate("out/scene", seed, ".png")).values;
    CHECK(written == trained.predict({scene.image}));
    right += static_cast<int>((written.view().array() == scene.labels.view().array()).count());
  }
  CHECK(score(model, test).accuracy() == doctest::Approx(right / (3.0 * rows * columns)));
  CHECK(right > 0.8 * 3 * rows * columns);
  CHECK(read_image(folder / "out/overlays/scene8.jpg").columns() == columns);
  CHECK(predict_files(model, folder / "images", {folder / "all"}) == 11);
  CHECK(folder.read("all/scene9.png") == folder.read("out/scene9.png"));

  CHECK_REFUSES(predict_files(model, test, {folder / "labels"}), "belongs to the data");
  CHECK_REFUSES(predict_files(model, folder / "images", {folder / "images"}),
                "belongs to the data");
  folder.write("out/scene8.png", folder.read("out/scene9.png"));
  folder.write("images/scene10.png", "damaged");
  CHECK_REFUSES(predict_files(model, test, {folder / "out"}), "scene10.png: cannot read the image");
  CHECK(folder.read("out/scene8.png") == folder.read("out/scene9.png"));
}

TEST_CASE_FIXTURE(Scenes, "a report keeps names as text, and its numbers in any locale") {
  folder.write("classes.txt", "<script>\n=1+1\n\"><img>\ntree\nhouse\n");
  for (const fs::path kind : {"images", "labels"}) {
    fs::copy(folder / kind / "scene8.png", folder / kind / "<script>.png");
  }
  const SegmentationModel model = train_on(train);
  const auto report = [&] {
    const LabelledImages images({folder.write("list.txt", "<script>")}, {}, model.legend());
    return segmentation_report(model, images, evaluate(model, images));
  };
  const std::string page = report();
  CHECK(page.find("&#60;script&#62;") != std::string::npos);
  CHECK(page.find("<script") == std::string::npos);
  CHECK(page.find("<img>") == std::string::npos);
  const CommaLocale german;
  CHECK((report() == page));
}

TEST_CASE_FIXTURE(Scenes, "an all-void image, a single pixel and an absent class all work") {
  folder.write("classes.txt", concatenate(scenes::classes_txt, "9 <b>unicorn</b> 1 2 3"));
  folder.write("labels/scene0.png", encode_labels({rows, columns, void_label}, scenes::legend()));
  scenes::Scene dot = scenes::make_scene(1, 1, 0);
  folder.write("images/scene1.png", encode_png(dot.image));
  folder.write("labels/scene1.png", encode_labels(dot.labels, scenes::legend()));
  SegmentationOptions options = quick_options();
  options.loss = "balanced";
  const SegmentationModel model = train_on(train, options);
  const LabelledImages images({train}, {}, model.legend());
  const SegmentationScores scores = evaluate(model, images);
  CHECK(scores.pixels.total() == 6 * rows * columns + 1);
  CHECK(scores.pixels.class_average_accuracy() > 0.7);
  CHECK(!scores.image_accuracies[0]);

  const std::string page = segmentation_report(model, images, scores);
  CHECK(page.find("&#60;b&#62;unicorn") != std::string::npos);
  CHECK(page.find("<b>unicorn") == std::string::npos);
  CHECK(page.find("nan%") == std::string::npos);

  for (const char* only : {"scene0", "scene1"}) {
    const fs::path list = folder.write("one.txt", only);
    CHECK_REFUSES(train_on(list), "training needs two classes");
    const SegmentationData data = read_segmentation_data(LabelledImages({list}, {}));
    SegmentationModel(data, std::vector<double>(data.problem.dimension())).save(folder / "model");
    CHECK(SegmentationModel::load(folder / "model").predict({dot.image}).rows() == 1);
  }
}

}  // namespace hades::test::segmentation
