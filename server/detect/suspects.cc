// Suspicion starts from how often each kind of belief turns out wrong, and rises with doubt and with other disputes.
// A premise is suspected as a member is, less for each step away: an action that failed because of the assumption
// behind it is not mended by doing it again.
#include "server/detect/suspects.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "server/detect/conflict.h"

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

bool Confirmed(const Casebook& book, Node belief) { return book.graph.standing(belief) == graph::Standing::kConfirmed; }

Suspect Weigh(const Casebook& book, Node belief, Node member, int distance) {
  const auto [prior, why] = Prior(book.kind(belief), distance == 0);
  Suspect suspect{belief, prior, {std::string(why)}};
  const double confidence = book.graph.confidence(belief);
  suspect.score += kDoubtWeight * (1 - confidence);
  if (!graph::AtLeast(confidence, 0.9))
    suspect.reasons.push_back(fmt::format("its confidence is only {:.2f}", confidence));
  if (book.readings[belief].noncommittal) {
    suspect.score += kPerOtherDispute;
    suspect.reasons.emplace_back("it was only a guess");
  }
  if (const uint32_t disputes = book.dossier.open_contradictions(belief); disputes > 1) {
    suspect.score += kPerOtherDispute * std::log2(disputes);
    suspect.reasons.push_back(fmt::format("it is in {} open contradictions", disputes));
  }
  if (book.dossier.confirmations(belief) > 0 || book.graph.axiom(belief) || Confirmed(book, belief)) {
    suspect.score *= kCorroborated;
  } else if (!book.general(belief)) {
    suspect.reasons.emplace_back("it was seen only once");
  }
  if (distance > 0) suspect.reasons.push_back(fmt::format("{} rests on it", book.dossier.id(member)));
  suspect.score *= std::pow(book.kind(belief) == Kind::kHypothesis ? kPerStepToHypothesis : kPerStep, distance);
  return suspect;
}

std::vector<Suspect> Suspects(const Casebook& book, std::span<const Node> members) {
  std::vector<Suspect> suspects;
  for (const Node member : members) suspects.push_back(Weigh(book, member, member, 0));
  for (const Node member : members) {
    // What prompted an observation does not make it wrong.
    for (const auto& [premise, distance] : book.Ancestors(member)) {
      if (distance > kFurthestPremise || !book.graph.stands(premise) || Confirmed(book, premise) ||
          std::ranges::count(suspects, premise, &Suspect::belief) > 0)
        continue;
      if (!book.general(member) && !book.graph.support(member)) break;
      suspects.push_back(Weigh(book, premise, member, distance));
    }
  }
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::score);
  suspects.resize(std::min(suspects.size(), kMostSuspects));
  double total = 0;
  for (const Suspect& suspect : suspects) total += suspect.score;
  for (Suspect& suspect : suspects) suspect.score /= total;
  return suspects;
}

Suggestion VerifyAction(const Casebook& book, Node action, std::span<const Node> members) {
  const auto expectation =
      std::ranges::find_if(members, [&](Node member) { return book.kind(member) == Kind::kExpectation; });
  return {.step = Step::kVerifyAction,
          .belief = action,
          .text = fmt::format("Check that {} really ran and took effect: {}.", book.dossier.id(action),
                              Quote(book, action)),
          .expectation = expectation == members.end() ? std::nullopt : std::optional(*expectation)};
}

Suggestion Reobserve(const Casebook& book, Node observation) {
  const std::string_view instrument = book.dossier.instrument(observation);
  const std::string check = instrument.empty() ? "observe again whether " + Quote(book, observation)
                                               : fmt::format("run {} again", instrument);
  return {.step = Step::kReobserve,
          .belief = observation,
          .text = fmt::format("Check {}: {}.", book.dossier.id(observation), check),
          .details = {check}};
}

Suggestion Reconsider(const Casebook& book, Node belief, std::span<const Node> members) {
  Suggestion suggestion{.belief = belief};
  if (const bool assumed = book.kind(belief) == Kind::kAssumption; assumed || book.kind(belief) == Kind::kHypothesis) {
    suggestion.step = Step::kVerifyAssumption;
    suggestion.text = fmt::format("{} {}: {}.", assumed ? "Verify the assumption" : "Doubt the hypothesis",
                                  book.dossier.id(belief), Quote(book, belief));
    std::vector<Node> sources = {belief};
    std::ranges::copy_if(members, std::back_inserter(sources), [&](Node member) { return member != belief; });
    for (const Node source : sources) {
      if (!book.dossier.citation(source).empty()) suggestion.details.emplace_back(book.dossier.citation(source));
    }
    return suggestion;
  }
  suggestion.step = Step::kCheckInference;
  suggestion.text =
      fmt::format("Check that {} follows from its premises: {}.", book.dossier.id(belief), Quote(book, belief));
  for (const graph::Edge& edge : book.graph.premises(belief)) {
    if (std::ranges::count(suggestion.dependencies, edge.target) == 0) suggestion.dependencies.push_back(edge.target);
  }
  return suggestion;
}

Suggestion Suggest(const Casebook& book, const std::vector<Suspect>& suspects, std::span<const Node> members,
                   Pattern pattern) {
  const Node first = suspects[0].belief;
  if (book.kind(first) == Kind::kAction) return VerifyAction(book, first, members);
  const auto action = std::ranges::find_if(suspects, [&](const Suspect& suspect) {
    return book.kind(suspect.belief) == Kind::kAction && !book.readings[suspect.belief].read_only;
  });
  if (pattern == Pattern::kNumericalBoundsViolation && action != suspects.end())
    return VerifyAction(book, action->belief, members);
  const bool tied = suspects.size() > 1 && suspects[0].score - suspects[1].score < kTooCloseToCall;
  if (!book.general(first) && !(tied && pattern == Pattern::kTransitiveFailure)) return Reobserve(book, first);
  if (!tied || book.kind(first) == Kind::kHypothesis) return Reconsider(book, first, members);
  Suggestion suggestion{
      .step = Step::kAmbiguous, .belief = first, .text = "Nothing tells these beliefs apart; check each in turn."};
  for (const Node member : members)
    suggestion.details.push_back(fmt::format("{} is wrong: {}", book.dossier.id(member), Quote(book, member)));
  return suggestion;
}

// A change that failed either did not take effect or rested on a wrong idea. The suggestion has named one of the two.
void NameTheOtherPossibility(const Casebook& book, std::span<const Node> members, Suggestion& suggestion) {
  const auto action = std::ranges::find_if(members, [&](Node member) { return book.changes.contains(member); });
  if (action == members.end()) return;
  suggestion.text += suggestion.belief == *action
                         ? " If it did, the idea behind it is wrong or incomplete."
                         : fmt::format(" Either that is wrong, or {} did not take effect.", book.dossier.id(*action));
}

}  // namespace

Diagnosis Diagnose(const Casebook& book, std::span<const Node> members, Pattern pattern) {
  Diagnosis diagnosis{.suspects = Suspects(book, members)};
  diagnosis.suggestion = Suggest(book, diagnosis.suspects, members, pattern);
  if (pattern == Pattern::kActionExpectationMismatch) NameTheOtherPossibility(book, members, diagnosis.suggestion);
  return diagnosis;
}

}  // namespace forge::detect
