#include "server/graph/evidence.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"

namespace forge::graph {
namespace {

// A depth-first search along supporting edges, evidence and some further arcs.
class Search {
 public:
  Search(const Graph& graph, std::span<const Arc> arcs) : graph_(graph) {
    for (const Arc& arc : arcs) further_[arc.from].push_back(arc.to);
  }

  // Visits what lies under `root`, and then it, but for what an earlier call has visited. Returns any loop it meets.
  std::vector<Node> From(Node root, absl::FunctionRef<void(Node)> visit) {
    if (!finished_.contains(root)) Enter(root);
    while (!path_.empty()) {
      if (pending_.size() == path_.back().pending_before) {
        finished_[path_.back().node] = true;
        visit(path_.back().node);
        path_.pop_back();
        continue;
      }
      const Node next = pending_.back();
      pending_.pop_back();
      const auto seen = finished_.find(next);
      if (seen == finished_.end()) {
        Enter(next);
      } else if (!seen->second) {
        return LoopBackTo(next);
      }
    }
    return {};
  }

 private:
  struct Step {
    Node node;
    size_t pending_before;
  };

  void Enter(Node node) {
    finished_[node] = false;
    path_.push_back({node, pending_.size()});
    if (const auto further = further_.find(node); further != further_.end()) {
      pending_.insert(pending_.end(), further->second.begin(), further->second.end());
    }
    if (node >= graph_.size()) return;
    for (const Edge& edge : graph_.premises(node)) {
      if (CarriesSupport(graph_.kind(node), edge.type)) pending_.push_back(edge.target);
    }
    for (const Evidence& evidence : graph_.evidence(node)) pending_.push_back(evidence.belief);
  }

  std::vector<Node> LoopBackTo(Node node) const {
    std::vector<Node> loop;
    for (auto step = std::ranges::find(path_, node, &Step::node); step != path_.end(); ++step) {
      loop.push_back(step->node);
    }
    loop.push_back(node);
    return loop;
  }

  const Graph& graph_;
  absl::flat_hash_map<Node, std::vector<Node>> further_;
  absl::flat_hash_map<Node, bool> finished_;  // False for those on the path.
  std::vector<Step> path_;
  std::vector<Node> pending_;
};

}  // namespace

std::vector<Node> FindCircularEvidence(const Graph& graph, std::span<const Arc> arcs) {
  Search search(graph, arcs);
  for (const Arc& arc : arcs) {
    std::vector<Node> loop = search.From(arc.to, [](Node) {});
    if (!loop.empty()) return loop;
  }
  return {};
}

bool VisitEvidenceFirst(const Graph& graph, absl::FunctionRef<void(Node)> visit) {
  Search search(graph, {});
  for (Node root = 0; root < graph.size(); ++root) {
    if (!search.From(root, visit).empty()) return false;
  }
  return true;
}

}  // namespace forge::graph
