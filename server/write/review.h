// The life of contradictions: which a commit opens, which it resolves, and which it brings back.
//
// After Settle(), the members of every open contradiction stand and conflict, those of no dormant one do, and examining
// any belief would open nothing more. A review keeps that true by looking only at the beliefs that the commit's changes
// can bear on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "server/write/commit.h"

namespace forge::session {

// Cuts an examination's findings down to those that the belief has room for, and returns how many conflicts are left
// unopened. A belief holds at most three open contradictions; noise is recorded only where it takes no one's place.
uint32_t ApplyCap(const State& state, Node belief, detect::Examination& examination);

// What an examination would say of a belief, with nothing recorded. Returns the findings that would open.
std::vector<detect::Finding> Analyse(const State& state, Node belief, v1::Analysis* analysis);

class Review {
 public:
  // Beliefs that the commit adds from now on await ExamineNext().
  explicit Review(Commit& commit);

  // Applies a change to how a belief reads or whether it stands.
  void Amend(Node belief, log::Change change);
  // Applies a change that adds or removes an edge between these two.
  void Relink(Node from, Node to, log::Change change);
  void Retract(Node belief, const std::string& reason, const std::string& replaced_by = {});
  void Restore(Node belief, const std::string& reason);
  // Takes a caller's word that one belief refutes or confirms another. evidence.h has the checks that come first.
  void AddEvidence(Node target, graph::Evidence evidence, const std::string& reason = {});
  void ClearEvidence(Node target, const std::string& reason);
  // Has `evidence` refute `target`, and keeps the finding as a resolved contradiction unless its beliefs have one.
  void Refute(Node target, Node evidence, const detect::Finding& finding, const std::optional<v1::Report>& report,
              const std::string& reason = {});
  // Call it when this belief has just been added, for the actions that it undoes.
  void NoteReverts(Node belief);

  // Propagates confidence, then resolves, reopens and opens what follows from the changes so far.
  void Settle();
  // The same for every belief, whatever has changed. It gives up when the call does.
  absl::Status SettleAll();

  // Examines the oldest belief that awaits it. Call Settle() first if anything but additions has changed.
  void ExamineNext(v1::Analysis* analysis);

  // Why the contradiction could not be open as things stand, or nothing if it could. When a budget leaves that
  // undecided it could, unless the caller `must_be_sure`.
  std::optional<std::string> WhyNotOpen(ContradictionNumber number, bool must_be_sure = false);

  ContradictionNumber Open(const detect::Finding& finding, const std::optional<v1::Report>& report,
                           std::optional<Node> refuted = std::nullopt);
  // Keeps the present suspects, for when the contradiction is closed. Do it before retracting one of them.
  void RecordDiagnosis(ContradictionNumber number);
  // The change's heading is filled in here.
  void SetStatus(ContradictionNumber number, log::StatusChanged change);

 private:
  void PrepareForFall(Node belief);
  void ChangeEvidence(Node target, std::optional<graph::Evidence> evidence, const std::string& reason);
  void FollowChanges();
  void QueueDownstream(Node belief, Node from = 0);
  void QueueFarDownstream(Node belief);
  void QueueMenders(ContradictionNumber number);
  void Reconsider(ContradictionNumber number);
  void ResolveIfExplained(ContradictionNumber number);
  void ResolveByFall(ContradictionNumber number, Node suspect);
  void Resolve(ContradictionNumber number, std::string reason, bool dormant);
  void Drain();
  void Examine(Node belief, v1::Analysis* analysis);
  void NoteUndecided(Node belief);
  void RecordMarks(Node belief, const detect::Examination& examination);
  void ResolveMended(Node observation, const detect::Examination& examination);
  detect::Budget& TopUpBudget();

  Commit& commit_;
  const State& state_;
  Node examined_;  // The beliefs from here on await their first examination.
  detect::Budget budget_ = detect::Budget::For(0);
  absl::flat_hash_set<Node> amended_;
  bool stale_ = false;  // There are changes that FollowChanges() has yet to see.
  std::vector<std::pair<ContradictionNumber, Node>>
      blamed_;  // Open contradictions whose first suspect has just fallen.
  std::optional<Node> restored_;
  absl::btree_set<Node> queue_;  // To be examined again.
  size_t far_queued_ = 0;
  bool undecided_ = false;  // The outcome has been told of a search that was cut short.
};

}  // namespace forge::session
