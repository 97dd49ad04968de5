// The order of the messages of a sweep, such that one sweep is exact on a forest.
#pragma once

#include <span>
#include <vector>

namespace hades::detail {

struct ScoredLink {
  int from = 0;
  int to = 0;
  int table = 0;
};

/// Arc 2 * link runs along a link, and arc 2 * link + 1 against it.
class LeafOrder {
 public:
  /// Peels leaves until only cycles are left, whose links follow in their own order.
  void build(int nodes, std::span<const ScoredLink> links) {
    arcs_.clear();
    ends_.assign(nodes, {});
    for (int link = 0; link < std::ssize(links); ++link) {
      ends_[links[link].from].toggle(2 * link, 1);
      ends_[links[link].to].toggle(2 * link + 1, 1);
    }
    for (int start = 0; start < nodes; ++start) {
      for (int leaf = start; ends_[leaf].count == 1;) {
        const int arc = arcs_.emplace_back(ends_[leaf].arcs);
        ends_[leaf] = {};
        leaf = arc % 2 == 0 ? links[arc / 2].to : links[arc / 2].from;
        ends_[leaf].toggle(arc ^ 1, -1);
      }
    }
    is_forest_ = arcs_.size() == links.size();
    for (int link = 0; !is_forest_ && link < std::ssize(links); ++link) {
      const ScoredLink& ends = links[link];
      if (ends_[ends.from].count > 0 && ends_[ends.to].count > 0) {
        arcs_.push_back(2 * link + (ends.from < ends.to ? 0 : 1));
      }
    }
  }

  [[nodiscard]] bool is_forest() const { return is_forest_; }

  /// Calls send(arc) inwards along each link, and then outwards.
  void sweep(auto&& send) const {
    for (const int arc : arcs_) {
      send(arc);
    }
    for (auto arc = arcs_.rbegin(); arc != arcs_.rend(); ++arc) {
      send(*arc ^ 1);
    }
  }

 private:
  /// The arcs that still leave a node. Their exclusive or is the arc itself once one is left.
  struct OpenArcs {
    int count = 0;
    int arcs = 0;

    void toggle(int arc, int change) {
      count += change;
      arcs ^= arc;
    }
  };

  std::vector<OpenArcs> ends_;
  std::vector<int> arcs_;
  bool is_forest_ = true;
};

}  // namespace hades::detail
