// A write in the making: the record that it will append, and the state with that record's changes applied.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "forge/v1/commit.pb.h"
#include "server/api/call.h"
#include "server/api/limits.h"
#include "server/state/record.pb.h"
#include "server/state/state.h"

namespace forge::session {

// A write checks everything before its first change. If it fails later all the same, the session must be loaded again.
class Commit {
 public:
  Commit(State& state, const Limits& limits, const Call& call, std::string_view author, int64_t time_micros);

  const State& state() const { return state_; }
  const Limits& limits() const { return limits_; }
  const Call& call() const { return call_; }
  const std::string& author() const { return record_.author(); }

  bool empty() const { return record_.changes().empty(); }
  size_t beliefs_added() const { return state_.size() - first_new_belief_; }
  size_t contradictions_added() const { return state_.contradictions().size() - first_new_contradiction_; }
  Node first_new_belief() const { return first_new_belief_; }
  log::Record& record() { return record_; }
  const log::Record& record() const { return record_; }
  // The beliefs that have collapsed, recovered or changed their standing, with repeats.
  const std::vector<Node>& shaken() const { return shaken_; }

  // Records a change and applies it. A change that the state refuses is a bug of the writer's, and throws.
  void Apply(log::Change change);

  // Brings confidences up to date with the changes so far, and returns the moves.
  std::vector<graph::Change> Propagate();

  // Whether to leave the rest of the work undone, because the caller has gone. The write then fails with
  // abandonment(). Since the session must be loaded again, this is never so before the write has taken that long.
  bool Abandoned();
  const absl::Status& abandonment() const { return abandonment_; }

  // A sentence for the outcome, which says each once.
  void Advise(std::string sentence);
  // One that the caller is to show only if a work tree has changed.
  void Check(v1::TreeCheck check);

  // Fills in all of the outcome. Call it once, after the last change.
  void Conclude(const v1::WriteOptions& options, v1::Outcome* outcome);

 private:
  void ListContradictions(v1::Outcome* outcome) const;
  void ListMoves(v1::Outcome* outcome);
  void ListSettled(v1::Outcome* outcome) const;

  State& state_;
  const Limits& limits_;
  const Call& call_;
  const std::chrono::steady_clock::time_point worth_abandoning_;
  absl::Status abandonment_;
  const Node first_new_belief_;
  const ContradictionNumber first_new_contradiction_;
  log::Record record_;
  absl::flat_hash_map<ContradictionNumber, bool> was_open_;  // For the older contradictions whose status has changed.
  std::vector<graph::Change> moves_;                         // Of the beliefs older than the commit.
  size_t propagations_ = 0;                                  // That added to them.
  std::vector<Node> shaken_;
  std::vector<std::string> advice_;
  std::vector<v1::TreeCheck> tree_checks_;
};

}  // namespace forge::session
