// The ways through a graph: a sweep in topological order, depth first and breadth first. None recurses.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "server/graph/graph.h"

namespace forge::graph {

// Long queries call this now and then, and return nothing once it says true. An empty one never cancels.
using Cancelled = std::function<bool()>;

// Calls a Cancelled once in every few thousand steps.
class Watchdog {
 public:
  explicit Watchdog(const Cancelled& cancelled) : cancelled_(cancelled) {}
  explicit Watchdog(Cancelled&&) = delete;

  // Counts a step, and returns whether to give up.
  bool Expired() {
    if (!expired_ && ++steps_ % 4096 == 0 && cancelled_) expired_ = cancelled_();
    return expired_;
  }

 private:
  const Cancelled& cancelled_;
  uint32_t steps_ = 0;
  bool expired_ = false;
};

// A number for each node, 0 until set. Pages are allocated on first write, so it is nearly as quick as an array and
// costs little when a query touches few beliefs of many.
class NodeTable {
 public:
  explicit NodeTable(size_t nodes) : pages_(nodes / kPageSize + 1) {}

  uint32_t Get(Node node) const {
    const Page* page = pages_[node / kPageSize].get();
    return page == nullptr ? 0 : (*page)[node % kPageSize];
  }

  void Prefetch(Node node) const {
    if (const Page* page = pages_[node / kPageSize].get()) __builtin_prefetch(&(*page)[node % kPageSize]);
  }

  void Set(Node node, uint32_t value) {
    std::unique_ptr<Page>& page = pages_[node / kPageSize];
    if (page == nullptr) page = std::make_unique<Page>();
    (*page)[node % kPageSize] = value;
  }

 private:
  static constexpr size_t kPageSize = 1024;
  using Page = std::array<uint32_t, kPageSize>;

  std::vector<std::unique_ptr<Page>> pages_;
};

inline void QueueDependents(const Graph& graph, Node node, Frontier& frontier) {
  for (const Node dependent : graph.dependents(node)) frontier.Push(graph.order().position(dependent));
}

// Empties the frontier, visiting each belief once and after those of its premises that are visited at all. The
// dependents of a belief follow when `visit` returns true for it.
template <typename Visit>
void Sweep(const Graph& graph, Frontier& frontier, Visit visit) {
  while (!frontier.empty()) {
    const Node node = graph.order().at(frontier.Pop());
    if (visit(node)) QueueDependents(graph, node, frontier);
  }
}

// Depth first: visits `root` and the beliefs below it that are not `finished`, each after its premises. A visit must
// make its belief finished. Returns false on meeting a cycle, which only a graph that is being loaded can have.
template <typename Finished, typename Visit>
bool VisitPremisesFirst(const Graph& graph, Node root, Finished finished, Visit visit) {
  if (finished(root)) return true;
  struct Frame {
    Node node;
    uint32_t next_edge;
  };
  std::vector<Frame> suspended;
  for (Frame frame = {root, 0}; suspended.size() < graph.size();) {
    if (frame.next_edge < graph.premises(frame.node).size()) {
      const Node premise = graph.premises(frame.node)[frame.next_edge++].target;
      if (finished(premise)) continue;
      suspended.push_back(frame);
      frame = {premise, 0};
      continue;
    }
    visit(frame.node);
    if (suspended.empty()) return true;
    frame = suspended.back();
    suspended.pop_back();
  }
  return false;
}

enum class Direction : uint8_t { kPremises, kDependents };

// A breadth-first walk that advances one edge at a time, so that two can race and the shorter one decide the cost.
class Walk {
 public:
  struct Visit {
    Node node = 0;
    uint32_t hops = 0;
    uint32_t parent = 0;  // An index into visits().
  };

  Walk(const Graph& graph, Node start, Direction direction);

  bool done() const { return expanding_ == visits_.size(); }
  bool Reached(Node node) const { return index_.Get(node) != 0; }

  // Nearest first, beginning with the start.
  const std::vector<Visit>& visits() const { return visits_; }
  std::vector<Node> Nodes() const;
  // From a belief that was reached back to the start, both included.
  std::vector<Node> PathBack(Node node) const;

  // Looks along one more edge, and enters the belief there if it is new and `admit` accepts it. Requires !done().
  template <typename Admit>
  void Step(Admit admit) {
    const Node neighbour = NextNeighbour();
    if (neighbour == kNoNode || Reached(neighbour) || !admit(neighbour)) return;
    visits_.push_back({neighbour, visits_[expanding_].hops + 1, expanding_});
    index_.Set(neighbour, static_cast<uint32_t>(visits_.size()));
  }
  void Step() {
    Step([](Node) { return true; });
  }

 private:
  Node NextNeighbour();

  const Graph& graph_;
  Direction direction_;
  std::vector<Visit> visits_;
  NodeTable index_;  // One more than the index into visits_.
  uint32_t expanding_ = 0;
  uint32_t next_edge_ = 0;
};

}  // namespace forge::graph
