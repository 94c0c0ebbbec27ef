// What has become of a belief: how the evidence leaves it, and how an attempt went. All of it is derived from the state
// as it is, so undoing the evidence undoes the result.
#pragma once

#include <optional>
#include <vector>

#include "forge/v1/belief.pb.h"
#include "server/state/state.h"

namespace forge::session {

// An expectation with no action among its premises belongs to a change at most this far before it.
inline constexpr Node kImplicitReach = 4;

v1::Standing StandingOf(const State& state, Node belief);

// The standing beliefs that refute this one, and those that confirm it, in the order of naming.
std::vector<Node> EvidenceAgainst(const State& state, Node belief);
std::vector<Node> EvidenceFor(const State& state, Node belief);

// How an attempt or an expectation went.
struct Trial {
  v1::AttemptOutcome outcome = v1::ATTEMPT_OUTCOME_UNSPECIFIED;
  std::optional<Node> expectation;  // The one that decided it, or that is pending.
  std::optional<Node> seen;         // What was seen.
  bool failed = false;              // Also when it was then reverted.
};
// What the rules made of `left_aside` does not count.
Trial TrialOf(const State& state, Node belief, Node left_aside = graph::kNoNode);

// The expectations of an action, oldest first.
std::vector<Node> ExpectationsOf(const State& state, Node action);

// What bore out an action, or one of its expectations.
std::optional<Node> PartialSuccess(const State& state, Node action);

// What decided its standing or its outcome.
std::vector<Node> DecidedBy(const State& state, Node belief);

// Whether it needs no more checking: it has evidence, or it was put to the test.
bool IsSettled(const State& state, Node belief);

// The likeliest suspect of an open contradiction that has no evidence for or against it yet.
std::optional<Node> FirstOpenSuspect(const State& state, ContradictionNumber number);

// Whether a belief in this condition is something not to try again.
bool IsDeadEnd(graph::Kind kind, bool retracted, v1::Standing standing, v1::AttemptOutcome outcome);
bool IsDeadEnd(const State& state, Node belief);

}  // namespace forge::session
