// Everything that rests on a belief.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/graph/graph.h"
#include "server/graph/traversal.h"

namespace forge::graph {

// A transitive dependent of the origin.
struct Affected {
  double strength = 1;  // Of its strongest path to the origin: the product of the edges' strengths.
  Node node = 0;
  Node via = kNoNode;           // The next belief on that path.
  uint32_t hops = 0;            // The length of that path. Of equally strong ways down, the shorter is taken.
  uint32_t distance = 0;        // The length of its shortest path.
  bool would_collapse = false;  // Without the origin it has no justification left, and the origin had a part in that.
};

// The order of reports: strongest first, then nearest, then oldest.
inline bool RanksBefore(const Affected& a, const Affected& b) {
  if (a.strength != b.strength) return a.strength > b.strength;
  return a.hops != b.hops ? a.hops < b.hops : a.node < b.node;
}

// The result of one sweep over the dependents of a belief. It does not follow later edits.
class Impact {
 public:
  // Takes time in proportion to the beliefs affected and their edges. Returns nothing if cancelled.
  static std::optional<Impact> Of(const Graph& graph, Node origin, const Cancelled& cancelled = {});

  // In topological order, without the origin.
  std::span<const Affected> affected() const { return std::span(entries_).subspan(1); }
  uint32_t max_distance() const { return max_distance_; }

  // Null for a belief that is neither affected nor the origin.
  const Affected* Find(Node node) const {
    const uint32_t index = index_.Get(node);
    return index == 0 ? nullptr : &entries_[index - 1];
  }

  // The first `limit` in the order of reports, of those that rank after `after`.
  std::vector<Affected> Strongest(size_t limit, const std::optional<Affected>& after = std::nullopt) const;

  // The strongest path from an affected belief down to the origin, both included, cut after `limit` beliefs.
  std::vector<Node> PathFrom(Node node, size_t limit = SIZE_MAX) const;

 private:
  explicit Impact(size_t nodes) : index_(nodes) {}

  void ScanFrom(const Graph& graph, uint32_t first, Watchdog& watchdog);
  void Record(const Affected& entry);
  Affected Reach(const Graph& graph, Node node) const;
  bool WouldCollapse(const Graph& graph, Node node) const;

  std::vector<Affected> entries_;  // The origin comes first.
  NodeTable index_;                // One more than the index into entries_.
  uint32_t max_distance_ = 0;
};

}  // namespace forge::graph
