// What rests on what, and the confidence that follows from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "server/graph/belief.h"
#include "server/graph/order.h"

namespace forge::graph {

// A belief whose confidence or standing moved, or that collapsed or recovered.
struct Change {
  Node node = 0;
  double old_confidence = 0;
  double new_confidence = 0;
  bool was_collapsed = false;
  bool collapsed = false;
  bool overturned = false;  // Its standing changed.

  bool operator==(const Change&) const = default;
};

// The beliefs of one session as an acyclic graph, without their text.
//
// Edits take effect on confidence and collapse at the next Propagate(), so that several can share one cascade. The
// results depend on the graph alone, bit for bit, and never on the order of the edits that built it.
//
// Callers validate: nodes must exist, numbers must be in range, and neither an edge nor evidence may close a loop (see
// cycles.h and evidence.h).
// Not thread-safe, even for const calls, which fill caches. An edit invalidates the spans handed out before it.
class Graph {
 public:
  size_t size() const { return beliefs_.size(); }
  size_t edge_count() const { return edge_count_; }

  Kind kind(Node node) const { return beliefs_[node].kind; }
  double confidence(Node node) const { return beliefs_[node].confidence; }
  std::optional<double> stated(Node node) const {
    return beliefs_[node].has_stated ? std::optional(beliefs_[node].stated) : std::nullopt;
  }
  bool axiom(Node node) const { return beliefs_[node].axiom; }
  bool retracted(Node node) const { return beliefs_[node].retracted; }

  // Neither retracted nor refuted itself, but each of its justifications has a premise that does not stand.
  bool collapsed(Node node) const { return !stands(node) && beliefs_[node].felled_by != node; }
  // Not retracted, refuted or collapsed.
  bool stands(Node node) const { return beliefs_[node].felled_by == kNoNode; }
  // The retracted or refuted belief that brought a collapsed one down.
  std::optional<Node> collapsed_by(Node node) const {
    return collapsed(node) ? std::optional(beliefs_[node].felled_by) : std::nullopt;
  }

  // Refuted while any evidence against it stands; otherwise confirmed while it and any evidence for it do.
  Standing standing(Node node) const { return beliefs_[node].standing; }
  bool has_evidence() const { return !evidence_.empty(); }
  // The evidence for and against a belief, standing or not, and the beliefs for or against which it is evidence. Both
  // are in the order of naming.
  std::span<const Evidence> evidence(Node node) const;
  std::span<const Node> targets(Node node) const;

  // Sorted by label, then target.
  std::span<const Edge> premises(Node node) const { return beliefs_[node].premises; }
  // The beliefs with an edge to `node`, each once, in ascending order.
  std::span<const Node> dependents(Node node) const { return beliefs_[node].dependents; }
  // Null if there is no such edge.
  const Edge* FindEdge(Node from, Node to, uint16_t label) const;

  // The support of the best justification; none if no edge bears on the belief's confidence.
  std::optional<double> support(Node node) const;
  Stability stability(Node node) const;

  // The longest path down to a foundation. Computed on demand, and kept until an edge below it changes.
  uint32_t depth(Node node) const;
  // Every belief by depth, then age: a topological order that is the same after a restart. Kept between edits.
  std::span<const Node> ByDepth() const;
  // The working order of sweeps, with premises before their dependents. It depends on the history of edits.
  const Order& order() const { return order_; }

  // Adds a belief, which has its confidence at once and so is no Change. An inference that states 0 states nothing.
  // Of several edges with one target and label, the last counts.
  Node Add(Kind kind, std::optional<double> stated = std::nullopt, const std::vector<Edge>& premises = {});
  // Undoes the last Add(). Nothing may depend on that belief.
  void RemoveLast();

  // Adds an edge, or overwrites the one with the same target and label.
  void Link(Node from, Edge edge);
  // Returns whether there was such an edge. To detach many dependents of one belief, go from the last to the first.
  bool Unlink(Node from, Node to, uint16_t label);

  void SetConfidence(Node node, std::optional<double> stated);
  void SetAxiom(Node node, bool axiom) { beliefs_[node].axiom = axiom; }
  void Retract(Node node);
  void Restore(Node node);
  // A belief that was evidence on the other side changes sides.
  void AddEvidence(Node target, Evidence evidence);
  void ClearEvidence(Node target);

  // Settles the edits since the last call, visiting only the beliefs that have a changed premise. Returns every
  // change however small, those of the edited beliefs included, with premises before their dependents.
  std::vector<Change> Propagate();
  // What SetConfidence() and Propagate() would return; the graph ends as it began. No edit may be pending.
  std::vector<Change> PreviewConfidence(Node node, std::optional<double> stated);

  // Replay. Between these calls, edits take constant time, edges may point to beliefs not yet added, and only what
  // was stated may be read: not dependents, depth, confidence or collapse. FinishLoad() derives those in one pass.
  // It returns false, leaving the graph unusable, if an edge dangles, or edges or evidence close a loop.
  void BeginLoad() { loading_ = true; }
  [[nodiscard]] bool FinishLoad();

 private:
  static constexpr uint32_t kUnknownDepth = UINT32_MAX;

  struct Belief {
    // Most lists fit in place, so a sweep reads memory in order.
    absl::InlinedVector<Edge, 3> premises;
    absl::InlinedVector<Node, 4> dependents;
    double confidence = 0;
    double stated = 0;
    Node felled_by = kNoNode;                // Itself when retracted or refuted.
    mutable uint32_t depth = kUnknownDepth;  // When it is unknown, so is that of every dependent.
    Kind kind = Kind::kObservation;
    bool has_stated = false;
    bool retracted = false;
    bool axiom = false;
    bool in_evidence = false;  // It has an entry in `evidence_`.
    Standing standing = Standing::kOpen;
  };

  struct Links {
    std::vector<Evidence> evidence;
    std::vector<Node> targets;
  };

  void MarkEdited(Node node);
  void AttachDependent(Node premise, Node dependent);
  void DetachDependent(Node premise, Node dependent);
  void OrderBefore(Node premise, Node dependent);
  void ForgetDepth(Node node);
  void Evaluate(Node node);
  void EvaluateSupport(Node node);

  std::vector<Belief> beliefs_;
  absl::flat_hash_map<Node, Links> evidence_;
  size_t edge_count_ = 0;
  Order order_;
  std::vector<Node> edited_;
  Frontier frontier_;                   // Empty between calls; kept so that a write allocates nothing for it.
  mutable std::vector<Node> by_depth_;  // Empty when out of date.
  bool loading_ = false;
};

}  // namespace forge::graph
