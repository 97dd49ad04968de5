#include <doctest/doctest.h>

#include <hades/workflow/segmentation/confusion.hpp>

TEST_CASE("a confusion matrix has the scores worked out by hand, without the absent labels") {
  hades::ConfusionMatrix matrix(4);
  CHECK(matrix.accuracy() == 0);
  CHECK(matrix.mean_intersection_over_union() == 0);

  matrix.add(0, 0, 6);
  matrix.add(0, 1, 2);
  matrix.add(1, 1, 1);
  matrix.add(1, 2, 1);  // Label 2 is only predicted, and label 3 does not occur.
  CHECK(matrix.accuracy() == 0.7);
  CHECK(matrix.recall(0) == 0.75);
  CHECK(matrix.tally(1).precision() == 1.0 / 3);
  CHECK(matrix.intersection_over_union(1) == 0.25);
  CHECK(matrix.class_average_accuracy() == (0.75 + 0.5) / 2);
  CHECK(matrix.mean_intersection_over_union() == (0.75 + 0.25) / 2);
}
