// Support, confidence, collapse and stability, and how a change to them spreads.
#include <algorithm>
#include <cmath>

#include "server/graph/graph.h"
#include "server/graph/justification.h"
#include "server/graph/traversal.h"

namespace forge::graph {

double Support(const Graph& graph, Node node, std::span<const Edge> justification) {
  double weighted_logs = 0;
  double weights = 0;
  double lowest = 1;
  double highest = 0;
  for (const Edge& edge : justification) {
    if (!CarriesSupport(graph.kind(node), edge.type)) continue;
    const double confidence = graph.confidence(edge.target);
    if (confidence == 0) return 0;
    weighted_logs += edge.strength * std::log(confidence);
    weights += edge.strength;
    lowest = std::min(lowest, confidence);
    highest = std::max(highest, confidence);
  }
  // A mean lies between its extremes. Holding it there stops rounding from drifting along a chain.
  return std::clamp(std::exp(weighted_logs / weights), lowest, highest);
}

std::optional<double> Graph::support(Node node) const {
  double best = -1;
  ForEachJustification(*this, node,
                       [&](std::span<const Edge> edges) { best = std::max(best, Support(*this, node, edges)); });
  return best < 0 ? std::nullopt : std::optional(best);
}

Stability Graph::stability(Node node) const {
  const Belief& belief = beliefs_[node];
  if (belief.axiom) return Stability::kAxiom;
  if (belief.kind == Kind::kObservation && Above(belief.confidence, 0.95)) return Stability::kStable;
  const bool fact = belief.kind == Kind::kObservation || belief.kind == Kind::kAction;
  if (fact && AtLeast(belief.confidence, 0.8)) return Stability::kTentative;
  if (belief.kind == Kind::kInference && Above(belief.confidence, 0.8)) return Stability::kTentative;
  return Stability::kSpeculative;
}

// Derives a belief's confidence and collapse from those of its premises.
void Graph::Evaluate(Node node) {
  Belief& belief = beliefs_[node];
  if (belief.retracted) {
    belief.confidence = 0;
    belief.felled_by = node;
    return;
  }

  Node cause = kNoNode;
  bool upheld = false;
  ForEachJustification(*this, node, [&](std::span<const Edge> edges) {
    const Edge* fallen = FindPremise(*this, node, edges, [this](Node premise) { return !standing(premise); });
    upheld = upheld || fallen == nullptr;
    if (fallen != nullptr && cause == kNoNode) cause = beliefs_[fallen->target].felled_by;
  });
  belief.felled_by = upheld ? kNoNode : cause;

  const std::optional<double> supported = support(node);
  double ceiling = supported && belief.kind == Kind::kInference ? 1 : DefaultConfidence(belief.kind);
  if (belief.has_stated) ceiling = belief.stated;
  belief.confidence = std::min(ceiling, supported.value_or(1));
}

std::vector<Change> Graph::Propagate() {
  frontier_.Reserve(order_.end());
  for (const Node node : edited_) frontier_.Push(order_.position(node));
  edited_.clear();

  std::vector<Change> changes;
  Sweep(*this, frontier_, [&](Node node) {
    const double old_confidence = confidence(node);
    const Node old_cause = beliefs_[node].felled_by;
    const bool was_collapsed = collapsed(node);
    Evaluate(node);
    const bool changed = confidence(node) != old_confidence || collapsed(node) != was_collapsed;
    if (changed) changes.push_back({node, old_confidence, confidence(node), was_collapsed, collapsed(node)});
    return changed || beliefs_[node].felled_by != old_cause;
  });
  return changes;
}

std::vector<Change> Graph::PreviewConfidence(Node node, std::optional<double> stated) {
  const std::optional<double> before = this->stated(node);
  SetConfidence(node, stated);
  std::vector<Change> changes = Propagate();
  SetConfidence(node, before);
  // Collapse does not depend on confidence, so the old numbers are all there is to put back.
  for (const Change& change : changes) beliefs_[change.node].confidence = change.old_confidence;
  edited_.clear();
  return changes;
}

}  // namespace forge::graph
