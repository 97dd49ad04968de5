// Generated multiclass data, to within 0.1% of the optimum, against LIBLINEAR's Crammer-Singer
// solver. Both sides stop with hindsight: LIBLINEAR gets the loosest tolerance that is enough.
#include <string>
#include <vector>

#include <linear.h>

#include "peers/liblinear/generated_classes.hpp"
#include "support/figure.hpp"
#include "support/race.hpp"

namespace multiclass_bench {

using namespace hades;
using namespace hades::bench;

class Liblinear {
 public:
  explicit Liblinear(const GeneratedClasses& data) : scorer_(data.problem.scorer()) {
    for (const auto& [x, truth, weight] : data.examples) {
      std::vector<feature_node>& row = nodes_.emplace_back();
      for (int index = 0; index < std::ssize(x.dense); ++index) {
        row.push_back({index + 1, x.dense[index]});
      }
      for (const SparseEntry entry : x.sparse) {
        row.push_back({entry.index + 1, entry.value});
      }
      row.push_back({-1, 0});
      rows_.push_back(row.data());
      labels_.push_back(truth);
    }
    set_print_string_function([](const char* /*text*/) {});
  }

  /// The seconds taken, and the weights in hades's layout.
  std::pair<double, std::vector<double>> solve(double lambda, double tolerance) {
    const int count = static_cast<int>(rows_.size());
    const int width = scorer_.dense_features() + scorer_.sparse().rows();
    const problem data{count, width, labels_.data(), rows_.data(), -1};
    const parameter options{.solver_type = MCSVM_CS, .eps = tolerance, .C = 1 / (lambda * count)};
    const detail::Stopwatch clock;
    model* trained = ::train(&data, &options);
    const double seconds = clock.seconds();

    std::vector<double> w(scorer_.end());
    for (int feature = 0; feature < width; ++feature) {
      for (int column = 0; column < trained->nr_class; ++column) {
        const int label = trained->label[column];
        const int index = scorer_.dense_features() > 0 ? label * width + feature
                                                       : scorer_.sparse().index(feature, label);
        w[index] = trained->w[feature * trained->nr_class + column];
      }
    }
    free_and_destroy_model(&trained);
    return {seconds, w};
  }

 private:
  detail::LabelScorer scorer_;
  std::vector<std::vector<feature_node>> nodes_;
  std::vector<feature_node*> rows_;
  std::vector<double> labels_;
};

/// `cost` is LIBLINEAR's C.
void against_liblinear(std::string_view shape, const GeneratedClasses& data, double cost) {
  const Examples<Multiclass> examples = data.examples;
  const double lambda = 1 / (cost * std::ssize(examples));
  const double target =
      1.001 * *Bcfw({.lambda = lambda, .stop = {.gap = 5e-4}}).train(data.problem, examples).dual;
  const Measure primal = primal_of(data.problem, examples, lambda);
  const double own = median_seconds_to(bcfw_runner(data.problem, examples, {.lambda = lambda}),
                                       primal, target, 3, 2);
  Liblinear peer(data);
  for (double tolerance = 1; tolerance > 1e-5; tolerance /= 2) {
    if (const auto [seconds, w] = peer.solve(lambda, tolerance); primal(w) <= target) {
      print_figure(concatenate(shape, ", C = ", cost), own, "LIBLINEAR", seconds);
      return;
    }
  }
  fail("LIBLINEAR did not reach the target");
}

const bool registered = [] {
  struct Case {
    int labels;
    double cost;
    int items = 20'000;
  };
  for (const Case each :
       {Case{2, 1}, Case{5, 1}, Case{20, 1}, Case{20, 10}, Case{50, 1}, Case{500, 1, 2000}}) {
    const std::string shape = concatenate(each.labels, " classes, ", each.items, " items");
    const std::string name = concatenate("/labels:", each.labels, "/C:", each.cost);
    register_once("multiclass/dense" + name, [=] {
      against_liblinear("Dense, " + shape, dense_classes(each.items, each.labels, 100), each.cost);
    });
    register_once("multiclass/sparse" + name, [=] {
      against_liblinear("Sparse, " + shape, sparse_classes(each.items, each.labels, 50'000, 60),
                        each.cost);
    });
  }
  return true;
}();

}  // namespace multiclass_bench
