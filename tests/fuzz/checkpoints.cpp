// Fuzzes the loading of checkpoints, and trains on from whatever loads. An input is a choice of
// learner and a list of changes to a state that this learner saved.
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <hades/exec/distributed.hpp>
#include <hades/io/checkpoint_file.hpp>
#include <hades/learn/bcfw.hpp>
#include <hades/learn/codbcfw.hpp>
#include <hades/learn/cutting_plane.hpp>
#include <hades/learn/lbfgs.hpp>
#include <hades/learn/online.hpp>
#include <hades/schedule/parse.hpp>

#include "fuzz/checksum.hpp"
#include "fuzz/harness.hpp"
#include "learn/toy_problems.hpp"
#include "support/scratch_folder.hpp"

namespace hades::fuzz {
namespace {

/// Loads the state that it was given, or else keeps the last that is saved.
struct OneState : CheckpointStore {
  std::string bytes;
  bool loads = false;

  bool load(const Group& /*group*/, const StateVisitor& visitor) override {
    std::size_t offset = 0;
    Archive archive([&](std::span<char> to) { offset += bytes.copy(to.data(), to.size(), offset); },
                    bytes.size());
    if (loads) {
      visitor(archive);
    }
    return loads;
  }

  void save(const Group& /*group*/, const StateVisitor& visitor) override {
    if (!loads) {
      bytes.clear();
      Archive archive([&](std::string_view piece) { bytes += piece; });
      visitor(archive);
    }
  }
};

/// Only a problem's `validate` can tell whether a loaded output is one of its own.
struct CheckedChoice : test::ValuedChoice {
  static void validate(const Input& x, int y) { require(y >= 0 && y < x.rows(), "no row ", y); }
};

constexpr int learner_count = 7;

void train(int learner, double passes, const std::shared_ptr<OneState>& store) {
  static const test::PathData graphs(3, {.nodes = 6, .extra_edges = 3, .void_share = 0.1});
  static const auto choices = test::make_choices(6);
  const CheckedChoice problem;
  const Distributed executor;
  const Checkpoint checkpoint(store);
  const Stopping stop{.gap = 1e-9, .max_passes = passes};
  const Observer patience = [calls = 0](const Progress&) mutable {
    return ++calls < 50 ? Control::proceed : Control::stop;
  };
  const BcfwOptions options{
      .lambda = 0.05, .stop = stop, .batch_size = 2, .cache_size = 3, .checkpoint = checkpoint};
  if (learner < 2) {
    std::ignore = Bcfw(learner == 0 ? options : options.textbook(),
                       parse_schedule(learner == 0 ? "adaptive" : "stubr+rpl"))
                      .train(graphs.crf, graphs.examples, patience);
  } else if (learner == 2) {
    std::ignore = Bcfw(options).train_path(problem, choices, {1, 0.01}, patience);
  } else if (learner == 3) {
    std::ignore =
        CoDBcfw(options, {.shards = 2}, Flat{}, executor).train(problem, choices, patience);
  } else if (learner == 4) {
    std::ignore = CuttingPlane({.stop = stop, .max_planes = 4, .checkpoint = checkpoint}, executor)
                      .train(problem, choices, patience);
  } else if (learner == 5) {
    std::ignore =
        Subgradient({.stop = {.gap = 0, .max_passes = passes}, .checkpoint = checkpoint}, executor)
            .train(problem, choices, patience);
  } else {
    std::ignore =
        Lbfgs({.l1 = 0.01, .stop = stop, .history = 2, .checkpoint = checkpoint}, executor)
            .train(problem, choices, patience);
  }
}

/// A change is two bytes for a place, one for a length, and the new bytes. Length 0 cuts there.
std::string changed(std::string bytes, std::string_view changes) {
  while (changes.size() > 3 && !bytes.empty()) {
    const auto number = [&](int index) { return static_cast<std::uint8_t>(changes[index]); };
    const std::size_t place = (number(0) + 256U * number(1)) % bytes.size();
    const std::string_view patch = changes.substr(3, number(2) == 0 ? 0 : 1 + number(2) % 8);
    bytes.replace(place, patch.empty() ? bytes.size() : patch.size(), patch);
    changes.remove_prefix(3 + patch.size());
  }
  return bytes;
}

/// The file around the state.
void open_file(std::string_view changes) {
  static const test::ScratchFolder folder;
  std::string state = "state";
  const StateVisitor visit = [&](Archive& archive) { archive(state); };
  static const std::string saved = [&] {
    detail::write_state(folder / "saved", visit);
    return folder.read("saved");
  }();
  detail::StateFile(folder.write("changed", with_checksum(changed(saved, changes)))).visit(visit);
}

void checkpoints(std::string_view bytes) {
  static const std::vector<std::string> states = [] {
    std::vector<std::string> all;
    for (int learner = 0; learner < learner_count; ++learner) {
      const auto store = std::make_shared<OneState>();
      train(learner, 4, store);
      all.push_back(store->bytes);
    }
    return all;
  }();
  if (bytes.empty()) {
    return;
  }
  const int learner = static_cast<std::uint8_t>(bytes.front()) % (learner_count + 1);
  if (learner == learner_count) {
    return open_file(bytes.substr(1));
  }
  const auto store = std::make_shared<OneState>();
  store->bytes = changed(states[learner], bytes.substr(1));
  store->loads = true;
  train(learner, 7, store);
}

}  // namespace

std::map<std::string, Target> targets() {
  return {{"checkpoints", checkpoints}};
}

}  // namespace hades::fuzz
