// Trains on all ranks that mpirun starts. Each makes only its own share of the examples.
#include <algorithm>
#include <iostream>
#include <vector>

#include <hades/exec/mpi.hpp>
#include <hades/learn/codbcfw.hpp>
#include <hades/model/multiclass.hpp>

namespace {

/// A point whose class is the index of its largest coordinate.
hades::ExampleOf<hades::Multiclass> make_example(int number) {
  hades::Random random(number);
  std::vector<float> point(4);
  std::ranges::generate(point, [&] { return static_cast<float>(random.normal()); });
  const auto largest = static_cast<int>(std::ranges::max_element(point) - point.begin());
  return {{.dense = point}, largest};
}

}  // namespace

int main() {
  const hades::MpiRuntime runtime;
  const hades::Group group = hades::mpi_group();

  std::vector<hades::ExampleOf<hades::Multiclass>> own;
  for (int number = 0; number < 10'000; ++number) {
    if (group.share().holds(number)) {
      own.push_back(make_example(number));
    }
  }

  const hades::Multiclass problem({.labels = 4, .dense_features = 4});
  const hades::Distributed executor(group, hades::Threads(1));
  const hades::CoDBcfw solver({.lambda = 1e-3}, {}, hades::Adaptive{}, executor);
  const hades::Result result = solver.train(problem, own);
  if (group.leads()) {
    std::cout << "primal " << result.primal << ", dual " << *result.dual << '\n';
  }
}
