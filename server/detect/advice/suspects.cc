// Suspicion starts from how often each kind of belief turns out wrong, and rises with doubt and with other disputes.
// A premise is suspected as a member is, less for each step away: an action that failed because of the assumption
// behind it is not mended by doing it again.
#include "server/detect/advice/suspects.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "server/detect/rules/conflict.h"

namespace forge::detect {
namespace {

using Step = Suggestion::Step;

constexpr size_t kMostSuspects = 5;
constexpr int kFurthestPremise = 4;
constexpr double kPerStep = 0.8;
constexpr double kPerStepToHypothesis = 0.95;
constexpr double kDoubtWeight = 0.5;
constexpr double kPerOtherDispute = 0.25;
constexpr double kCorroborated = 0.5;
constexpr double kTooCloseToCall = 0.02;

std::pair<double, std::string_view> Prior(Kind kind, bool member) {
  switch (kind) {
    case Kind::kHypothesis:
      return {1, "it is a hypothesis"};
    case Kind::kAssumption:
      return {0.85, "it is an assumption"};
    case Kind::kInference:
      return {0.55, "it was concluded, not seen"};
    case Kind::kAction:
      return {member ? 0.62 : 0.15, "it may not have taken effect"};
    case Kind::kExpectation:
      return {0.35, "the action may not lead to this"};
    case Kind::kObservation:
      break;
  }
  return {0.2, "it may have been misread"};
}

bool Confirmed(const SessionView& session, Node belief) {
  return session.graph.standing(belief) == graph::Standing::kConfirmed;
}

Suspect Weigh(const SessionView& session, Node belief, Node member, int distance) {
  const auto [prior, why] = Prior(session.kind(belief), distance == 0);
  Suspect suspect{belief, prior, {std::string(why)}};
  const double confidence = session.graph.confidence(belief);
  suspect.score += kDoubtWeight * (1 - confidence);
  if (!graph::AtLeast(confidence, 0.9))
    suspect.reasons.push_back(fmt::format("its confidence is only {:.2f}", confidence));
  if (session.readings[belief].noncommittal) {
    suspect.score += kPerOtherDispute;
    suspect.reasons.emplace_back("it was only a guess");
  }
  if (const uint32_t disputes = session.facts.open_contradictions(belief); disputes > 1) {
    suspect.score += kPerOtherDispute * std::log2(disputes);
    suspect.reasons.push_back(fmt::format("it is in {} open contradictions", disputes));
  }
  if (session.facts.confirmations(belief) > 0 || session.graph.axiom(belief) || Confirmed(session, belief)) {
    suspect.score *= kCorroborated;
  } else if (!session.general(belief)) {
    suspect.reasons.emplace_back("it was seen only once");
  }
  if (distance > 0) suspect.reasons.push_back(fmt::format("{} rests on it", session.facts.id(member)));
  suspect.score *= std::pow(session.kind(belief) == Kind::kHypothesis ? kPerStepToHypothesis : kPerStep, distance);
  return suspect;
}

std::vector<Suspect> Suspects(const SessionView& session, std::span<const Node> members) {
  std::vector<Suspect> suspects;
  for (const Node member : members) suspects.push_back(Weigh(session, member, member, 0));
  for (const Node member : members) {
    // What prompted an observation does not make it wrong.
    for (const auto& [premise, distance] : session.Ancestors(member)) {
      if (distance > kFurthestPremise || !session.graph.stands(premise) || Confirmed(session, premise) ||
          std::ranges::count(suspects, premise, &Suspect::belief) > 0)
        continue;
      if (!session.general(member) && !session.graph.support(member)) break;
      suspects.push_back(Weigh(session, premise, member, distance));
    }
  }
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::score);
  suspects.resize(std::min(suspects.size(), kMostSuspects));
  double total = 0;
  for (const Suspect& suspect : suspects) total += suspect.score;
  for (Suspect& suspect : suspects) suspect.score /= total;
  return suspects;
}

Suggestion VerifyAction(const SessionView& session, Node action, std::span<const Node> members) {
  const auto expectation =
      std::ranges::find_if(members, [&](Node member) { return session.kind(member) == Kind::kExpectation; });
  return {.step = Step::kVerifyAction,
          .belief = action,
          .text = Stopped(fmt::format("Check that {} really ran and took effect: {}", session.facts.id(action),
                                      Quote(session, action))),
          .expectation = expectation == members.end() ? std::nullopt : std::optional(*expectation)};
}

Suggestion Reobserve(const SessionView& session, Node observation) {
  const std::string_view instrument = session.facts.instrument(observation);
  const std::string check = instrument.empty() ? "observe again whether " + Quote(session, observation)
                                               : fmt::format("run {} again", instrument);
  return {.step = Step::kReobserve,
          .belief = observation,
          .text = Stopped(fmt::format("Check {}: {}", session.facts.id(observation), check)),
          .details = {check}};
}

Suggestion Reconsider(const SessionView& session, Node belief, std::span<const Node> members) {
  Suggestion suggestion{.belief = belief};
  if (const bool assumed = session.kind(belief) == Kind::kAssumption;
      assumed || session.kind(belief) == Kind::kHypothesis) {
    suggestion.step = Step::kVerifyAssumption;
    suggestion.text = Stopped(fmt::format("{} {}: {}", assumed ? "Verify the assumption" : "Doubt the hypothesis",
                                          session.facts.id(belief), Quote(session, belief)));
    std::vector<Node> sources = {belief};
    std::ranges::copy_if(members, std::back_inserter(sources), [&](Node member) { return member != belief; });
    for (const Node source : sources) {
      if (!session.facts.citation(source).empty()) suggestion.details.emplace_back(session.facts.citation(source));
    }
    return suggestion;
  }
  suggestion.step = Step::kCheckInference;
  suggestion.text = Stopped(
      fmt::format("Check that {} follows from its premises: {}", session.facts.id(belief), Quote(session, belief)));
  for (const graph::Edge& edge : session.graph.premises(belief)) {
    if (std::ranges::count(suggestion.dependencies, edge.target) == 0) suggestion.dependencies.push_back(edge.target);
  }
  return suggestion;
}

Suggestion Suggest(const SessionView& session, const std::vector<Suspect>& suspects, std::span<const Node> members,
                   Pattern pattern) {
  const Node first = suspects[0].belief;
  if (session.kind(first) == Kind::kAction) return VerifyAction(session, first, members);
  const auto action = std::ranges::find_if(suspects, [&](const Suspect& suspect) {
    return session.kind(suspect.belief) == Kind::kAction && !session.readings[suspect.belief].read_only;
  });
  if (pattern == Pattern::kNumericalBoundsViolation && action != suspects.end())
    return VerifyAction(session, action->belief, members);
  const bool tied = suspects.size() > 1 && suspects[0].score - suspects[1].score < kTooCloseToCall;
  if (!session.general(first) && !(tied && pattern == Pattern::kTransitiveFailure)) return Reobserve(session, first);
  if (!tied || session.kind(first) == Kind::kHypothesis) return Reconsider(session, first, members);
  Suggestion suggestion{
      .step = Step::kAmbiguous, .belief = first, .text = "Nothing tells these beliefs apart; check each in turn."};
  for (const Node member : members)
    suggestion.details.push_back(fmt::format("{} is wrong: {}", session.facts.id(member), Quote(session, member)));
  return suggestion;
}

// A change that failed either did not take effect or rested on a wrong idea. The suggestion has named one of the two.
void NameTheOtherPossibility(const SessionView& session, std::span<const Node> members, Suggestion& suggestion) {
  const auto action = std::ranges::find_if(members, [&](Node member) { return session.changes().contains(member); });
  if (action == members.end()) return;
  suggestion.text += suggestion.belief == *action
                         ? " If it did, the idea behind it is wrong or incomplete."
                         : fmt::format(" Either that is wrong, or {} did not take effect.", session.facts.id(*action));
}

}  // namespace

Diagnosis Diagnose(const SessionView& session, std::span<const Node> members, Pattern pattern) {
  Diagnosis diagnosis{.suspects = Suspects(session, members)};
  diagnosis.suggestion = Suggest(session, diagnosis.suspects, members, pattern);
  if (pattern == Pattern::kActionExpectationMismatch) NameTheOtherPossibility(session, members, diagnosis.suggestion);
  return diagnosis;
}

}  // namespace forge::detect
