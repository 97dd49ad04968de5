// The problem of examples/minimal.cpp, written for dlib.
#include <algorithm>
#include <iostream>
#include <ranges>
#include <vector>

#include <dlib/svm.h>

using Column = dlib::matrix<double, 0, 1>;

class Multiclass : public dlib::structural_svm_problem<Column> {
 public:
  long get_num_dimensions() const override { return classes * width; }
  long get_num_samples() const override { return std::ssize(inputs_); }

  void get_truth_joint_feature_vector(long index, Column& features) const override {
    features = joint_features(index, labels_[index]);
  }

  void separation_oracle(long index, const Column& w, double& loss,
                         Column& features) const override {
    auto value = [&](int y) {
      return (y != labels_[index]) + dot(rowm(w, segment(y)), inputs_[index]);
    };
    const int worst = std::ranges::max(std::views::iota(0, classes), {}, value);
    loss = worst != labels_[index];
    features = joint_features(index, worst);
  }

 private:
  static constexpr int classes = 3;
  static constexpr long width = 2;

  static dlib::matrix_range_exp<long> segment(int y) {
    return dlib::range(y * width, (y + 1) * width - 1);
  }

  Column joint_features(long index, int y) const {
    Column features = dlib::zeros_matrix<double>(get_num_dimensions(), 1);
    set_rowm(features, segment(y)) = inputs_[index];
    return features;
  }

  std::vector<Column> inputs_{{1, 0}, {0, 1}, {-1, -1}};
  std::vector<int> labels_{0, 1, 2};
};

int main() {
  const double lambda = 0.01;
  Multiclass problem;
  problem.set_c(1 / lambda);
  Column w;
  std::cout << "the optimum is near " << lambda * dlib::oca()(problem, w) << '\n';
}
