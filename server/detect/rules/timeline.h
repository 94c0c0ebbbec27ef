// The time rules: whether what one belief claimed still held when another was made.
#pragma once

#include <optional>

#include "server/detect/model/session_view.h"

namespace forge::detect {

struct Timing {
  Comparability comparability = Comparability::kUndecided;  // Else kSeparatedByChange, kLapsed or kAssertsNothing.
  std::optional<Node> change;                               // The action that came between them.

  bool together() const { return comparability == Comparability::kUndecided; }
};

// The two may come in either order. With no claim, the answer is for the belief as a whole.
Timing Together(const SessionView& session, BeliefClaim one, BeliefClaim other, bool pinned);

// The action that an expectation is about: its premise or, when it names none, the change just before it.
std::optional<Node> ActionBehind(const SessionView& session, Node expectation);

// Whether the caller had moved on from an expectation by the time of an observation: they had looked and then changed
// something more, or had made another attempt. What is seen after that is no credit to the first attempt.
bool Superseded(const SessionView& session, BeliefClaim expectation, Node observation);

// The latest action between two moments that can have changed what the claim is about.
std::optional<Node> ChangeBetween(const SessionView& session, double from, double to, BeliefClaim about);

// Whether a change between two observations plainly accounts for a difference: it is by the author of the later, and
// says that it affects the thing, or shares a word with either.
bool PlainlyExplained(const SessionView& session, BeliefClaim earlier, Node later);

}  // namespace forge::detect
