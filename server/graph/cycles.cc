#include "server/graph/cycles.h"

#include <algorithm>
#include <cstdint>

#include "server/graph/traversal.h"

namespace forge::graph {
namespace {

bool ArcBefore(const Arc& a, const Arc& b) { return a.from != b.from ? a.from < b.from : a.to < b.to; }

// A depth-first search of a graph together with some proposed arcs.
class BatchSearch {
 public:
  BatchSearch(const Graph& graph, std::span<const Arc> arcs) : graph_(graph), arcs_(arcs.begin(), arcs.end()) {
    std::sort(arcs_.begin(), arcs_.end(), ArcBefore);
    // Only an arc can lead from an old belief back to a new one. Without such an arc, no loop holds an old belief.
    first_ = arcs_.front().from >= graph.size() ? static_cast<Node>(graph.size()) : 0;
    Node last = graph.size() == 0 ? 0 : static_cast<Node>(graph.size() - 1);
    for (const Arc& arc : arcs_) last = std::max({last, arc.from, arc.to});
    marks_.resize(last - first_ + 1, Mark::kNew);
  }

  std::vector<Node> Run() {
    for (const Arc& arc : arcs_) {
      if (mark(arc.from) == Mark::kNew) Enter(arc.from);
      while (!stack_.empty()) {
        const Node next = Advance(stack_.back());
        if (next == kNoNode) {
          mark(stack_.back().node) = Mark::kFinished;
          stack_.pop_back();
        } else if (next >= first_ && mark(next) == Mark::kOnStack) {
          return LoopFrom(next);
        } else if (next >= first_ && mark(next) == Mark::kNew) {
          Enter(next);
        }
      }
    }
    return {};
  }

 private:
  enum class Mark : uint8_t { kNew, kOnStack, kFinished };

  struct Frame {
    Node node = 0;
    size_t next_edge = 0;
    size_t next_arc = 0;
  };

  Mark& mark(Node node) { return marks_[node - first_]; }

  void Enter(Node node) {
    mark(node) = Mark::kOnStack;
    const auto arc = std::lower_bound(arcs_.begin(), arcs_.end(), Arc{.from = node}, ArcBefore);
    stack_.push_back({.node = node, .next_arc = static_cast<size_t>(arc - arcs_.begin())});
  }

  // The frame's next premise, or kNoNode after the last.
  Node Advance(Frame& frame) const {
    if (frame.next_arc < arcs_.size() && arcs_[frame.next_arc].from == frame.node) return arcs_[frame.next_arc++].to;
    if (frame.node >= graph_.size() || frame.next_edge == graph_.premises(frame.node).size()) return kNoNode;
    return graph_.premises(frame.node)[frame.next_edge++].target;
  }

  std::vector<Node> LoopFrom(Node start) const {
    std::vector<Node> loop;
    for (const Frame& frame : stack_) {
      if (frame.node == start || !loop.empty()) loop.push_back(frame.node);
    }
    loop.push_back(start);
    return loop;
  }

  const Graph& graph_;
  std::vector<Arc> arcs_;
  Node first_ = 0;  // The search leaves out the nodes before this one.
  std::vector<Mark> marks_;
  std::vector<Frame> stack_;
};

}  // namespace

// A loop needs a path from `to` down to `from`, and any such path lies between the two in the topological order.
// Searching from both ends at once costs the smaller side.
std::vector<Node> FindCycle(const Graph& graph, Node from, Node to) {
  if (from == to) return {from, from};
  const Order& order = graph.order();
  const uint32_t low = order.position(from);
  const uint32_t high = order.position(to);
  if (high < low || graph.dependents(from).empty() || graph.premises(to).empty()) return {};

  const auto between = [&](Node node) { return low <= order.position(node) && order.position(node) <= high; };
  Walk down(graph, to, Direction::kPremises);
  Walk up(graph, from, Direction::kDependents);
  while (!down.Reached(from) && !up.Reached(to)) {
    if (down.done() || up.done()) return {};
    down.Step(between);
    up.Step(between);
  }
  std::vector<Node> loop = up.Reached(to) ? up.PathBack(to) : down.PathBack(from);
  if (!up.Reached(to)) std::reverse(loop.begin(), loop.end());
  loop.insert(loop.begin(), from);
  return loop;
}

std::vector<Node> FindCycle(const Graph& graph, std::span<const Arc> arcs) {
  if (arcs.empty()) return {};
  return BatchSearch(graph, arcs).Run();
}

}  // namespace forge::graph
