// The callable that watches a run and may stop it.
#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <hades/core/result.hpp>

namespace hades {

/// A run as it stands, valid during one call of the observer. Its functions take time in
/// proportion to the dimension, so an observer should call them only now and then.
struct Progress {
  double seconds = 0;
  double passes = 0;
  double work = 0;               ///< As in a Result.
  std::optional<double> primal;  ///< From the latest stopping check.
  std::span<const LevelUse> levels;
  std::function<std::vector<double>()> weights;  ///< What the learner would return now.
  std::function<std::optional<double>()> dual = [] { return std::nullopt; };
};

enum class Control { proceed, stop };

/// Called after every batch, on the thread that called `train`. It returns nothing or a Control.
/// Its time is not counted, and watching never changes the weights.
class Observer {
 public:
  Observer() = default;

  template <std::invocable<const Progress&> Callable>
    requires(!std::same_as<Callable, Observer>)
  Observer(Callable callable) {
    call_ = [callable = std::move(callable)](const Progress& progress) mutable {
      if constexpr (std::is_void_v<std::invoke_result_t<Callable&, const Progress&>>) {
        callable(progress);
        return Control::proceed;
      } else {
        return callable(progress);
      }
    };
  }

  explicit operator bool() const { return static_cast<bool>(call_); }

  Control operator()(const Progress& progress) const {
    return call_ ? call_(progress) : Control::proceed;
  }

 private:
  std::function<Control(const Progress&)> call_;
};

}  // namespace hades
