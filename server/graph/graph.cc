// Edits to the graph's shape, and the order and depth that follow from it.
#include "server/graph/graph.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "server/graph/evidence.h"
#include "server/graph/traversal.h"

namespace forge::graph {
namespace {

bool EdgeBefore(const Edge& a, const Edge& b) { return std::tie(a.label, a.target) < std::tie(b.label, b.target); }
bool SameEdge(const Edge& a, const Edge& b) { return a.label == b.label && a.target == b.target; }

// Returns whether the edge is new.
bool PutEdge(auto& edges, const Edge& edge) {
  const auto place = std::lower_bound(edges.begin(), edges.end(), edge, EdgeBefore);
  if (place != edges.end() && SameEdge(*place, edge)) {
    *place = edge;
    return false;
  }
  edges.insert(place, edge);
  return true;
}

}  // namespace

const Edge* Graph::FindEdge(Node from, Node to, uint16_t label) const {
  const std::span<const Edge> edges = premises(from);
  const Edge wanted{.target = to, .label = label};
  const auto found = std::lower_bound(edges.begin(), edges.end(), wanted, EdgeBefore);
  return found != edges.end() && SameEdge(*found, wanted) ? &*found : nullptr;
}

Node Graph::Add(Kind kind, std::optional<double> stated, const std::vector<Edge>& premises) {
  const auto node = static_cast<Node>(size());
  Belief& belief = beliefs_.emplace_back();
  belief.kind = kind;
  belief.stated = stated.value_or(0);
  belief.has_stated = stated.has_value() && (kind != Kind::kInference || belief.stated != 0);
  belief.premises.reserve(premises.size());
  for (const Edge& edge : premises) PutEdge(belief.premises, edge);
  edge_count_ += belief.premises.size();
  if (loading_) return node;

  for (const Edge& edge : belief.premises) AttachDependent(edge.target, node);
  order_.AppendNext();
  by_depth_.clear();
  Evaluate(node);
  return node;
}

void Graph::RemoveLast() {
  const auto node = static_cast<Node>(size() - 1);
  for (const Edge& edge : premises(node)) DetachDependent(edge.target, node);
  edge_count_ -= premises(node).size();
  beliefs_.pop_back();
  order_.RemoveLast();
  std::erase(edited_, node);
  by_depth_.clear();
}

void Graph::Link(Node from, Edge edge) {
  MarkEdited(from);
  if (!PutEdge(beliefs_[from].premises, edge)) return;
  ++edge_count_;
  if (loading_) return;
  AttachDependent(edge.target, from);
  OrderBefore(edge.target, from);
  ForgetDepth(from);
}

bool Graph::Unlink(Node from, Node to, uint16_t label) {
  const Edge* edge = FindEdge(from, to, label);
  if (edge == nullptr) return false;
  auto& edges = beliefs_[from].premises;
  edges.erase(edges.begin() + (edge - edges.data()));
  --edge_count_;
  MarkEdited(from);
  if (!loading_ && std::none_of(edges.begin(), edges.end(), [to](const Edge& other) { return other.target == to; })) {
    DetachDependent(to, from);
    ForgetDepth(from);
  }
  return true;
}

void Graph::SetConfidence(Node node, std::optional<double> stated) {
  beliefs_[node].has_stated = stated.has_value();
  beliefs_[node].stated = stated.value_or(0);
  MarkEdited(node);
}

void Graph::Retract(Node node) {
  beliefs_[node].retracted = true;
  MarkEdited(node);
}

void Graph::Restore(Node node) {
  beliefs_[node].retracted = false;
  MarkEdited(node);
}

std::span<const Evidence> Graph::evidence(Node node) const {
  return beliefs_[node].in_evidence ? std::span(evidence_.at(node).evidence) : std::span<const Evidence>();
}

std::span<const Node> Graph::targets(Node node) const {
  return beliefs_[node].in_evidence ? std::span(evidence_.at(node).targets) : std::span<const Node>();
}

void Graph::AddEvidence(Node target, Evidence evidence) {
  MarkEdited(target);
  beliefs_[target].in_evidence = beliefs_[evidence.belief].in_evidence = true;
  std::vector<Evidence>& held = evidence_[target].evidence;
  if (const auto known = std::ranges::find(held, evidence.belief, &Evidence::belief); known != held.end()) {
    *known = evidence;
    return;
  }
  held.push_back(evidence);
  evidence_[evidence.belief].targets.push_back(target);
}

void Graph::ClearEvidence(Node target) {
  if (!beliefs_[target].in_evidence) return;
  MarkEdited(target);
  for (const Evidence& evidence : std::exchange(evidence_.at(target).evidence, {})) {
    std::erase(evidence_.at(evidence.belief).targets, target);
  }
}

bool Graph::FinishLoad() {
  loading_ = false;
  by_depth_.clear();
  for (Belief& belief : beliefs_) {
    belief.dependents.clear();
    belief.depth = kUnknownDepth;
  }
  for (Node node = 0; node < size(); ++node) {
    for (const Edge& edge : premises(node)) {
      if (edge.target >= size()) return false;
      AttachDependent(edge.target, node);
    }
  }

  // The order stays as near to that of recording as the edges allow, which keeps later sweeps sequential in memory.
  std::vector<Node> sequence;
  sequence.reserve(size());
  std::vector<bool> placed(size());
  for (Node root = 0; root < size(); ++root) {
    const bool acyclic = VisitPremisesFirst(
        *this, root, [&](Node node) -> bool { return placed[node]; },
        [&](Node node) {
          placed[node] = true;
          sequence.push_back(node);
          Evaluate(node);
        });
    if (!acyclic) return false;
  }
  order_.Assign(std::move(sequence));
  // Evidence may come after its target in that order.
  return !has_evidence() || VisitEvidenceFirst(*this, [this](Node node) { Evaluate(node); });
}

uint32_t Graph::depth(Node node) const {
  VisitPremisesFirst(
      *this, node, [this](Node other) { return beliefs_[other].depth != kUnknownDepth; },
      [this](Node other) {
        uint32_t longest = 0;
        for (const Edge& edge : premises(other)) longest = std::max(longest, beliefs_[edge.target].depth + 1);
        beliefs_[other].depth = longest;
      });
  return beliefs_[node].depth;
}

std::span<const Node> Graph::ByDepth() const {
  if (by_depth_.size() == size()) return by_depth_;
  std::vector<uint32_t> next_slot(size() + 1);
  for (Node node = 0; node < size(); ++node) ++next_slot[depth(node) + 1];
  std::partial_sum(next_slot.begin(), next_slot.end(), next_slot.begin());
  by_depth_.resize(size());
  for (Node node = 0; node < size(); ++node) by_depth_[next_slot[beliefs_[node].depth]++] = node;
  return by_depth_;
}

void Graph::MarkEdited(Node node) {
  if (!loading_) edited_.push_back(node);
}

void Graph::AttachDependent(Node premise, Node dependent) {
  auto& nodes = beliefs_[premise].dependents;
  if (nodes.empty() || nodes.back() < dependent) return nodes.push_back(dependent);
  const auto place = std::lower_bound(nodes.begin(), nodes.end(), dependent);
  if (*place != dependent) nodes.insert(place, dependent);
}

void Graph::DetachDependent(Node premise, Node dependent) {
  auto& nodes = beliefs_[premise].dependents;
  const auto place = std::lower_bound(nodes.begin(), nodes.end(), dependent);
  if (place != nodes.end() && *place == dependent) nodes.erase(place);
}

// Mends the order after a new edge. The premise with all that is below it may go to the very front, or the dependent
// with all that is above it to the very back; the smaller group moves. So either end of a chain grows in constant
// time, and joining two chains costs the shorter.
void Graph::OrderBefore(Node premise, Node dependent) {
  if (order_.position(premise) < order_.position(dependent)) return;
  if (premises(premise).empty()) return order_.MoveToFront({premise});
  if (dependents(dependent).empty()) return order_.MoveToBack({dependent});
  Walk below(*this, premise, Direction::kPremises);
  Walk above(*this, dependent, Direction::kDependents);
  while (!below.done() && !above.done()) {
    below.Step();
    above.Step();
  }
  if (above.done()) return order_.MoveToBack(above.Nodes());
  order_.MoveToFront(below.Nodes());
}

// Stops at depths that are unknown already, so it undoes only work that depth() has paid for.
void Graph::ForgetDepth(Node node) {
  by_depth_.clear();
  std::vector<Node> pending = {node};
  while (!pending.empty()) {
    const Belief& belief = beliefs_[pending.back()];
    pending.pop_back();
    if (belief.depth == kUnknownDepth) continue;
    belief.depth = kUnknownDepth;
    pending.insert(pending.end(), belief.dependents.begin(), belief.dependents.end());
  }
}

}  // namespace forge::graph
