#include "server/state/standings.h"

#include <algorithm>

namespace forge::session {
namespace {

using graph::Kind;

// An expectation is recorded soon after its action and tested soon after that, so the first of a long list are enough.
constexpr size_t kMostLookedAt = 256;

template <typename Item>
std::span<const Item> Head(std::span<const Item> items) {
  return items.first(std::min(items.size(), kMostLookedAt));
}

std::vector<Node> StandingEvidence(const graph::Graph& graph, Node belief, bool refutes) {
  std::vector<Node> found;
  for (const graph::Evidence& evidence : graph.evidence(belief)) {
    if (evidence.refutes == refutes && graph.stands(evidence.belief)) found.push_back(evidence.belief);
  }
  return found;
}

// The observation that a contradiction holds against an action or an expectation, unless it has been dismissed.
std::optional<Node> FailureSeen(const State& state, Node promise, Node left_aside) {
  for (const ContradictionNumber number : Head(state.contradictions().Involving(promise))) {
    const Contradiction& contradiction = state.contradictions()[number];
    const Node seen = contradiction.owner();
    // While a refutation lasts, its evidence speaks for it.
    const bool dismissed = contradiction.disposition.status == v1::CONTRADICTION_STATUS_IGNORED ||
                           contradiction.disposition.unfounded || (contradiction.refuted && !contradiction.open());
    if (contradiction.finding.pattern == detect::Pattern::kActionExpectationMismatch &&
        contradiction.finding.severity != detect::Severity::kLow && !dismissed && seen != left_aside &&
        state.graph().kind(seen) == Kind::kObservation && state.graph().stands(seen)) {
      return seen;
    }
  }
  return std::nullopt;
}

std::optional<Node> First(const std::vector<Node>& beliefs) {
  return beliefs.empty() ? std::nullopt : std::optional(beliefs.front());
}

std::optional<Node> Failure(const State& state, Node promise, Node left_aside) {
  const std::optional<Node> refutation = First(EvidenceAgainst(state, promise));
  return refutation ? refutation : FailureSeen(state, promise, left_aside);
}

// A failure outweighs all else, and the caller's word outweighs the rules' comparison.
Trial TrialOfExpectation(const State& state, Node expectation, Node left_aside) {
  const auto decided = [&](bool met, Node seen) {
    return Trial{met ? v1::ATTEMPT_OUTCOME_WORKED : v1::ATTEMPT_OUTCOME_FAILED, expectation, seen, !met};
  };
  if (const std::optional<Node> seen = Failure(state, expectation, left_aside)) return decided(false, *seen);
  if (state.graph().retracted(expectation)) return {};
  if (const std::optional<Node> seen = First(EvidenceFor(state, expectation))) return decided(true, *seen);
  std::optional<Node> met_by;
  for (const TestMark& mark : Head<TestMark>(state.beliefs()[expectation].details().tested_by)) {
    if (mark.observation == left_aside || !state.graph().stands(mark.observation)) continue;
    // A pair that conflicts under the threshold has no contradiction to tell of the failure.
    if (mark.met != true && state.ShareContradiction(expectation, mark.observation)) continue;
    if (mark.met == false) return decided(false, mark.observation);
    if (!met_by) met_by = mark.observation;
  }
  if (met_by) return decided(true, *met_by);
  if (!state.graph().stands(expectation)) return {};
  const std::optional<Node> action = state.detector().ActionBehind(expectation);
  return {action && state.reverted_by(*action) ? v1::ATTEMPT_OUTCOME_REVERTED : v1::ATTEMPT_OUTCOME_PENDING,
          expectation};
}

// An attempt is as good as the worst of its expectations.
Trial TrialOfAction(const State& state, Node action, Node left_aside) {
  const auto badness = [](const Trial& trial) {
    if (trial.failed) return 3;
    if (trial.outcome == v1::ATTEMPT_OUTCOME_UNSPECIFIED) return 0;
    return trial.outcome == v1::ATTEMPT_OUTCOME_WORKED ? 1 : 2;
  };
  Trial worst;
  for (const Node expectation : ExpectationsOf(state, action)) {
    worst = std::ranges::max(worst, TrialOfExpectation(state, expectation, left_aside), {}, badness);
  }
  if (!worst.failed) {
    if (const std::optional<Node> failure = Failure(state, action, left_aside)) {
      worst = {v1::ATTEMPT_OUTCOME_FAILED, std::nullopt, failure, true};
    } else if (state.graph().retracted(action)) {
      return {};
    } else if (const std::optional<Node> success = First(EvidenceFor(state, action))) {
      worst = {v1::ATTEMPT_OUTCOME_WORKED, std::nullopt, success};
    }
  }
  if (state.reverted_by(action)) worst.outcome = v1::ATTEMPT_OUTCOME_REVERTED;
  return worst;
}

}  // namespace

v1::Standing StandingOf(const State& state, Node belief) {
  if (state.graph().retracted(belief) && !EvidenceAgainst(state, belief).empty()) return v1::STANDING_REFUTED;
  return static_cast<v1::Standing>(state.graph().standing(belief));
}

std::vector<Node> EvidenceAgainst(const State& state, Node belief) {
  const graph::Graph& graph = state.graph();
  std::vector<Node> against = StandingEvidence(graph, belief, /*refutes=*/true);
  if (!graph.retracted(belief)) return against;
  // Retracting it to resolve a contradiction rules it out. The observations among the other members come first.
  for (const ContradictionNumber number : state.contradictions().ResolvedWith(belief)) {
    const Contradiction& contradiction = state.contradictions()[number];
    if (!contradiction.disposition.by_author || contradiction.disposition.retracted != belief) continue;
    std::vector<Node> others = contradiction.finding.beliefs;
    std::ranges::stable_partition(others, [&](Node member) { return graph.kind(member) == Kind::kObservation; });
    // Those that fell with it are no loss. If any other has fallen, the rest prove nothing.
    std::erase_if(others, [&](Node member) { return member == belief || graph.collapsed_by(member) == belief; });
    if (!std::ranges::all_of(others, [&](Node member) { return graph.stands(member); })) continue;
    for (const Node member : others) {
      if (std::ranges::count(against, member) == 0) against.push_back(member);
    }
  }
  return against;
}

std::vector<Node> EvidenceFor(const State& state, Node belief) {
  return StandingEvidence(state.graph(), belief, /*refutes=*/false);
}

Trial TrialOf(const State& state, Node belief, Node left_aside) {
  if (state.graph().kind(belief) == Kind::kExpectation) return TrialOfExpectation(state, belief, left_aside);
  return state.detector().IsChange(belief) ? TrialOfAction(state, belief, left_aside) : Trial{};
}

std::vector<Node> ExpectationsOf(const State& state, Node action) {
  std::vector<Node> found;
  const auto consider = [&](Node other) {
    if (state.graph().kind(other) != Kind::kExpectation) return;
    // A retracted action is behind nothing any longer, but what was expected of it is still what failed.
    const bool stated = state.graph().retracted(action) && state.graph().FindEdge(other, action, 0) != nullptr;
    if (stated || state.detector().ActionBehind(other) == action) found.push_back(other);
  };
  const Node near = std::min<size_t>(action + kImplicitReach, state.size() - 1);
  for (Node next = action + 1; next <= near; ++next) consider(next);
  for (const Node dependent : Head(state.graph().dependents(action))) {
    if (dependent > near) consider(dependent);
  }
  return found;
}

std::optional<Node> PartialSuccess(const State& state, Node action) {
  if (const std::vector<Node> evidence = EvidenceFor(state, action); !evidence.empty()) return evidence.front();
  for (const Node expectation : ExpectationsOf(state, action)) {
    if (const Trial trial = TrialOf(state, expectation); !trial.failed && trial.seen) return trial.seen;
  }
  return std::nullopt;
}

std::vector<Node> DecidedBy(const State& state, Node belief) {
  const Trial trial = TrialOf(state, belief);
  std::vector<Node> deciders;
  if (trial.seen) deciders.push_back(*trial.seen);
  if (const std::optional<Node> undoing = state.reverted_by(belief)) deciders.push_back(*undoing);
  if (!deciders.empty()) return deciders;
  const v1::Standing standing = StandingOf(state, belief);
  if (standing == v1::STANDING_OPEN) return {};
  return standing == v1::STANDING_REFUTED ? EvidenceAgainst(state, belief) : EvidenceFor(state, belief);
}

bool IsSettled(const State& state, Node belief) {
  if (StandingOf(state, belief) != v1::STANDING_OPEN) return true;
  const v1::AttemptOutcome outcome = TrialOf(state, belief).outcome;
  return outcome != v1::ATTEMPT_OUTCOME_UNSPECIFIED && outcome != v1::ATTEMPT_OUTCOME_PENDING;
}

std::optional<Node> FirstOpenSuspect(const State& state, ContradictionNumber number) {
  const detect::Finding& finding = state.contradictions()[number].finding;
  for (const detect::Suspect& suspect : state.detector().Diagnose(finding.beliefs, finding.pattern).suspects) {
    if (state.graph().standing(suspect.belief) == graph::Standing::kOpen) return suspect.belief;
  }
  return std::nullopt;
}

bool IsDeadEnd(Kind kind, bool retracted, v1::Standing standing, v1::AttemptOutcome outcome) {
  if (standing == v1::STANDING_REFUTED) return true;
  if (kind == Kind::kAction) return outcome == v1::ATTEMPT_OUTCOME_FAILED || outcome == v1::ATTEMPT_OUTCOME_REVERTED;
  return retracted && kind != Kind::kObservation && kind != Kind::kExpectation;
}

bool IsDeadEnd(const State& state, Node belief) {
  return IsDeadEnd(state.graph().kind(belief), state.graph().retracted(belief), StandingOf(state, belief),
                   TrialOf(state, belief).outcome);
}

}  // namespace forge::session
