// A problem that compiles as it stands. Each FAULT macro breaks one member.
#include <vector>

#include <hades/learn/bcfw.hpp>

struct Problem {
  using Input = double;
  using Output = int;

#ifndef FAULT_no_dimension
  int dimension() const { return 1; }
#endif

#ifdef FAULT_loss_not_const
  double loss(int truth, int y) { return y != truth; }
#else
  double loss(int truth, int y) const { return y != truth; }
#endif

#ifndef FAULT_no_add_features
  void add_features(double x, int y, hades::FeatureSink out) const { out.add(0, x * y); }
#endif

#ifndef FAULT_no_oracle
  int most_violated(hades::Weights w, double x, int truth) const {
    return w[0] * x > 2 * truth - 1;
  }
#endif

#ifdef FAULT_improves_a_copy
  struct Oracle {
    int bind(hades::Weights /*w*/, double /*x*/, int /*truth*/) { return 1; }
    double decode(int /*level*/, int& y) { return y = 0; }
    int improve(int y) { return 1 - y; }
  };
  Oracle make_oracle() const { return {}; }
#endif

#ifdef FAULT_wrong_hook
  void add_feature_difference(double x, int y, hades::FeatureSink out) const { out.add(0, x * y); }
#endif
};

int main() {
  const std::vector<hades::ExampleOf<Problem>> examples{{1, 1}};
  return hades::Bcfw{}.train(Problem{}, examples).certified ? 0 : 1;
}
