// The processes, called ranks, that train one model together, and the share of each.
#pragma once

#include <concepts>
#include <cstddef>
#include <exception>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>

namespace hades {

/// One of `count` shares into which examples are dealt in turn.
struct Share {
  int index = 0;
  int count = 1;

  [[nodiscard]] bool holds(std::size_t example) const {
    return static_cast<int>(example % count) == index;
  }
  /// How many of `total` examples it holds.
  [[nodiscard]] int size(int total) const {
    return total > index ? (total - index - 1) / count + 1 : 0;
  }
  /// The number among all examples of the one at `position` in this share.
  [[nodiscard]] int number(int position) const { return index + position * count; }
};

/// How ranks exchange data. All ranks make the same calls in the same order.
class Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual Share share() const = 0;
  /// Every rank's bytes, in the order of the ranks.
  [[nodiscard]] virtual std::vector<std::string> gather(std::string_view bytes) = 0;
  /// Replaces each value by its sum over the ranks, added in their order.
  virtual void sum(std::span<double> values) = 0;
  /// Optional: whether the process may have other threads beside the one that calls these.
  [[nodiscard]] virtual bool allows_threads() const { return true; }
};

/// A handle on the ranks. The default one is a single process, for which each call is trivial.
/// All but `share`, `size`, `leads` and `validate_threads` are collective: every rank must call
/// them in the same order, from one thread.
class Group {
 public:
  Group() = default;
  explicit Group(std::shared_ptr<Transport> transport)
      : transport_(std::move(transport)), share_(transport_->share()) {}

  [[nodiscard]] Share share() const { return share_; }
  [[nodiscard]] int size() const { return share_.count; }
  /// Whether this is rank 0, which speaks for all.
  [[nodiscard]] bool leads() const { return share_.index == 0; }

  /// Throws if the transport forbids a rank so many threads.
  void validate_threads(int count) const {
    require<OptionError>(count == 1 || !transport_ || transport_->allows_threads(),
                         "MPI grants less than MPI_THREAD_FUNNELED, so a rank must keep to 1 "
                         "thread, not ",
                         count);
  }

  /// Every rank's bytes, in the order of the ranks.
  [[nodiscard]] std::vector<std::string> gather(std::string bytes) const {
    return exchange(Topic::gather, std::move(bytes));
  }

  /// Every rank's value, in the order of the ranks.
  template <class Value>
    requires std::is_trivially_copyable_v<Value>
  [[nodiscard]] std::vector<Value> gather_values(const Value& value) const {
    std::vector<Value> values(size());
    gather_into(&value, sizeof value, values.data());
    return values;
  }

  /// Replaces each value by its sum over the ranks. All get the same bits.
  void sum(std::span<double> values) const {
    if (size() > 1) {
      const std::string length = std::to_string(values.size());
      for (const std::string& other_length : exchange(Topic::sum, length)) {
        require_in_step(other_length == length);
      }
      transport_->sum(values);
    }
  }

  [[nodiscard, gnu::noinline]] double total(double value) const {
    if (size() == 1) {
      return value;
    }
    double sum = 0;
    for (const double part : gather_values(value)) {
      sum += part;
    }
    return sum;
  }

  /// Returns action(). If it throws on any rank, the others leave it at their next collective call
  /// or at its end, and all throw an Error with the message of the lowest rank that failed.
  template <std::invocable Action>
  std::invoke_result_t<Action> together(Action&& action) const {
    try {
      if constexpr (std::is_void_v<std::invoke_result_t<Action>>) {
        action();
        meet_at_end();
        return;
      } else {
        auto result = action();
        meet_at_end();
        return result;
      }
    } catch (...) {
      share_failure();
      throw;
    }
  }

 private:
  /// Every exchange says what it is about, so a rank that failed can join whichever comes next.
  enum class Topic : char { gather, sum, done, failure, bad_option };

  struct KnownToAll {};
  template <class Base>
  struct SharedError : Base, KnownToAll {
    using Base::Base;
  };

  static void require_in_step(bool in_step) {
    require<SharedError<Error>>(in_step,
                                "the ranks are out of step: their programs, options or "
                                "problems differ");
  }

  /// `all` has room for `bytes` from each rank.
  [[gnu::noinline]] void gather_into(const void* own, std::size_t bytes, void* all) const {
    char* place = static_cast<char*>(all);
    for (const std::string& part : gather({static_cast<const char*>(own), bytes})) {
      require_in_step(part.size() == bytes);
      place += part.copy(place, bytes);
    }
  }

  [[gnu::noinline]] void meet_at_end() const { exchange(Topic::done, {}); }

  /// Tells all ranks of the exception in flight, unless they know, and throws what they do.
  [[gnu::cold, gnu::noinline]] void share_failure() const {
    if (size() == 1) {
      return;
    }
    try {
      throw;
    } catch (const KnownToAll&) {
      return;
    } catch (const OptionError& error) {
      exchange(Topic::bad_option, error.what());
    } catch (const std::bad_alloc&) {
      exchange(Topic::failure, "out of memory");
    } catch (const std::exception& error) {
      exchange(Topic::failure, error.what());
    } catch (...) {
      exchange(Topic::failure, "an exception of unknown type");
    }
  }

  std::vector<std::string> exchange(Topic topic, std::string bytes) const {
    if (size() == 1) {
      std::vector<std::string> own(1);
      own.front() = std::move(bytes);
      return own;
    }
    bytes += static_cast<char>(topic);
    std::vector<std::string> all = transport_->gather(bytes);
    bool same_topic = true;
    for (std::string& message : all) {
      const auto other_topic = static_cast<Topic>(message.back());
      message.pop_back();
      require<SharedError<Error>>(other_topic != Topic::failure, message);
      require<SharedError<OptionError>>(other_topic != Topic::bad_option, message);
      same_topic = same_topic && other_topic == topic;
    }
    require_in_step(same_topic);
    return all;
  }

  std::shared_ptr<Transport> transport_;
  Share share_;
};

}  // namespace hades
