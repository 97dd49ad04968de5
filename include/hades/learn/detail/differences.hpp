// The feature differences that the cutting-plane and online learners step along, and the threads
// that find them, without the problem's type.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <hades/core/detail/function_ref.hpp>
#include <hades/learn/detail/training_set.hpp>

namespace hades::detail {

/// Which output an example's difference psi = phi(x, truth) - phi(x, y) leads to.
enum class Rival {
  most_violated,  ///< Unless it is worse than the truth.
  predicted,      ///< Unless it has no loss.
};

/// It is an Executor, whose workers may call `find` at the same time.
class Differences {
 public:
  [[nodiscard]] virtual int workers() const = 0;
  virtual void for_each(int count, FunctionRef<void(int, int)> task) const = 0;

  [[nodiscard]] virtual double weight_of(int example) const = 0;
  /// Sets `psi` for an example of this rank, and returns the loss of its output.
  virtual double find(int example, int worker, Weights w, SparseVector& psi) const = 0;

  /// The result for `weights`: their primal as a structured SVM, and whether that is proved.
  [[nodiscard]] Result measure(std::vector<double> weights, std::optional<double> dual,
                               double lambda) const {
    const Primal primal = evaluate(weights, lambda);
    return {.weights = std::move(weights),
            .primal = primal.reported(),
            .dual = dual,
            .certified = primal.certified()};
  }

 protected:
  ~Differences() = default;

 private:
  [[nodiscard]] virtual Primal evaluate(Weights w, double lambda) const = 0;
};

template <Rival rival, StructuredProblem P, Executor E>
class DifferencesOf final : public Differences {
 public:
  /// `data` must outlive it.
  explicit DifferencesOf(const TrainingSetOf<P, E>& data)
      : data_(data),
        decoders_(make_decoders(data.problem, data.executor.workers(), make_oracle<P>)) {}

  [[nodiscard]] int workers() const override { return data_.executor.workers(); }
  void for_each(int count, FunctionRef<void(int, int)> task) const override {
    data_.executor.for_each(count, task);
  }

  [[nodiscard]] double weight_of(int example) const override {
    return data_.examples[example].weight;
  }

  double find(int example, int worker, Weights w, SparseVector& psi) const override {
    return for_example(data_.group().share().number(example),
                       [&] { return find(data_.examples[example], decoders_[worker], w, psi); });
  }

 private:
  [[nodiscard]] Primal evaluate(Weights w, double lambda) const override {
    return evaluate_primal(data_.problem, data_.examples, w, lambda, data_.executor);
  }

  double find(const ExampleOf<P>& example, Decoder<P>& decoder, Weights w,
              SparseVector& psi) const {
    if constexpr (rival == Rival::most_violated) {
      decoder.decode(decoder.bind(w, example));
      return decoder.take_violation(psi);
    } else {
      const OutputOf<P> y = data_.problem.predict(w, example.input);
      const double loss = data_.problem.loss(example.truth, y);
      if (loss > 0) {
        add_feature_difference(data_.problem, example.input, example.truth, y,
                               decoder.buffer.compact_sink());
      }
      decoder.buffer.take(psi);
      require_finite(psi.squared_norm());
      return loss;
    }
  }

  const TrainingSetOf<P, E>& data_;
  FixedArray<Decoder<P>> decoders_;
};

}  // namespace hades::detail
