// Support, evidence, confidence, collapse and stability, and how a change to them spreads.
#include <algorithm>
#include <cmath>

#include "server/graph/graph.h"
#include "server/graph/justification.h"
#include "server/graph/traversal.h"

namespace forge::graph {
namespace {

// Folds the changes of several sweeps into one for each belief that ends otherwise than it began.
void KeepNetChanges(const Graph& graph, const absl::flat_hash_map<Node, Standing>& first_standings,
                    std::vector<Change>& changes) {
  std::ranges::stable_sort(changes, {}, [&](const Change& change) { return graph.order().position(change.node); });
  const auto repeats = std::ranges::unique(changes, {}, &Change::node);
  changes.erase(repeats.begin(), repeats.end());
  for (Change& change : changes) {
    const auto first = first_standings.find(change.node);
    change.new_confidence = graph.confidence(change.node);
    change.collapsed = graph.collapsed(change.node);
    change.overturned = first != first_standings.end() && first->second != graph.standing(change.node);
  }
  std::erase_if(changes, [](const Change& change) {
    return change.old_confidence == change.new_confidence && change.was_collapsed == change.collapsed &&
           !change.overturned;
  });
}

}  // namespace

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

// Derives a belief's standing, confidence and collapse from its evidence and its premises.
void Graph::Evaluate(Node node) {
  Belief& belief = beliefs_[node];
  bool refuted = false;
  std::optional<double> confirmation;
  for (const auto& [witness, refutes] : evidence(node)) {
    if (!stands(witness)) continue;
    refuted = refuted || refutes;
    if (!refutes) confirmation = std::max(confirmation.value_or(0), confidence(witness));
  }
  belief.standing = refuted ? Standing::kRefuted : Standing::kOpen;
  if (belief.retracted || refuted) {
    belief.confidence = 0;
    belief.felled_by = node;
    return;
  }
  EvaluateSupport(node);
  if (!confirmation) return;
  belief.standing = Standing::kConfirmed;
  belief.felled_by = kNoNode;
  belief.confidence = belief.kind == Kind::kHypothesis ? *confirmation : std::max(belief.confidence, *confirmation);
}

void Graph::EvaluateSupport(Node node) {
  Belief& belief = beliefs_[node];
  Node cause = kNoNode;
  bool upheld = false;
  ForEachJustification(*this, node, [&](std::span<const Edge> edges) {
    const Edge* fallen = FindPremise(*this, node, edges, [this](Node premise) { return !stands(premise); });
    upheld = upheld || fallen == nullptr;
    if (fallen != nullptr && cause == kNoNode) cause = beliefs_[fallen->target].felled_by;
  });
  belief.felled_by = upheld ? kNoNode : cause;

  const std::optional<double> supported = support(node);
  double ceiling = supported && belief.kind == Kind::kInference ? 1 : DefaultConfidence(belief.kind);
  if (belief.has_stated) ceiling = belief.stated;
  belief.confidence = std::min(ceiling, supported.value_or(1));
}

// Evidence may come after its target in the order, so a change to it takes a further sweep. They come to an end because
// evidence and support form no loop.
std::vector<Change> Graph::Propagate() {
  frontier_.Reserve(order_.end());
  std::vector<Change> changes;
  absl::flat_hash_map<Node, Standing> first_standings;
  size_t sweeps = 0;
  for (; !edited_.empty(); ++sweeps) {
    for (const Node node : edited_) frontier_.Push(order_.position(node));
    edited_.clear();
    Sweep(*this, frontier_, [&](Node node) {
      const double old_confidence = confidence(node);
      const Node old_cause = beliefs_[node].felled_by;
      const Standing old_standing = standing(node);
      const bool was_collapsed = collapsed(node);
      Evaluate(node);
      const bool overturned = standing(node) != old_standing;
      if (overturned) first_standings.try_emplace(node, old_standing);
      const bool changed = confidence(node) != old_confidence || collapsed(node) != was_collapsed || overturned;
      if (changed) {
        changes.push_back({node, old_confidence, confidence(node), was_collapsed, collapsed(node), overturned});
      }
      if (!changed && beliefs_[node].felled_by == old_cause) return false;
      edited_.insert(edited_.end(), targets(node).begin(), targets(node).end());
      return true;
    });
  }
  if (sweeps > 1) KeepNetChanges(*this, first_standings, changes);
  return changes;
}

std::vector<Change> Graph::PreviewConfidence(Node node, std::optional<double> stated) {
  const std::optional<double> before = this->stated(node);
  SetConfidence(node, stated);
  std::vector<Change> changes = Propagate();
  SetConfidence(node, before);
  // Neither collapse nor standing depends on confidence, so the old numbers are all there is to put back.
  for (const Change& change : changes) beliefs_[change.node].confidence = change.old_confidence;
  edited_.clear();
  return changes;
}

}  // namespace forge::graph
