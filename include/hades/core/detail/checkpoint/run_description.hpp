// How a learner tells its checkpoint what a run is made of. The checkpoint resumes only the same.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include <hades/core/archive.hpp>
#include <hades/core/detail/function_ref.hpp>
#include <hades/core/sparse_vector.hpp>

namespace hades::detail {

using StateRef = FunctionRef<void(Archive&)>;

/// An example, as seen through its truth and its most violated output at zero weights.
struct ExampleView {
  double weight;
  double largest_loss;
  const SparseVector& truth;
  const SparseVector& violator;
};

/// Takes an example's place among those of this rank. Several threads may call it at once.
using ExampleRecorder = FunctionRef<void(int, const ExampleView&)>;

/// A name that is given twice keeps its last value.
class RunDescription {
 public:
  // What defines the run must be as in the checkpoint.
  virtual void text(const char* name, std::string_view value) = 0;
  virtual void count(const char* name, std::uint64_t value) = 0;
  virtual void numbers(const char* name, std::span<const double> values) = 0;
  /// A long list, which is kept as its hash.
  virtual void digest(const char* name, std::span<const std::byte> bytes) = 0;
  /// The number of bytes that `state` saves.
  virtual void size_of(const char* name, StateRef state) = 0;
  /// The `own` examples of this rank, for each of which `record_all` calls its argument.
  virtual void examples(int own, FunctionRef<void(ExampleRecorder)> record_all) = 0;

  // A tuning option changes how the objective is solved, and not the objective or what a state
  // means. A later release may give it another default, so one that is at its `usual` value takes
  // the checkpoint's. A checkpoint that lacks it resumes with any.
  virtual void tuning(const char* name, int& value, int usual) = 0;
  virtual void tuning(const char* name, double& value, double usual) = 0;
  virtual void tuning(const char* name, bool& value, bool usual) = 0;

  template <class Enum>
    requires std::is_enum_v<Enum>
  void tuning(const char* name, Enum& value, Enum usual) {
    value = static_cast<Enum>(
        choice(name, static_cast<int>(value), static_cast<int>(usual), names_of(value)));
  }

 protected:
  ~RunDescription() = default;

  /// A tuning option that is one of `names`. Returns its value.
  virtual int choice(const char* name, int value, int usual,
                     std::span<const std::string_view> names) = 0;
};

}  // namespace hades::detail
