#include "server/view/sentences.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "server/base/text.h"
#include "server/state/standings.h"

namespace forge::session {
namespace {

constexpr size_t kEvidenceNamed = 4;

}  // namespace

Narrator::Style Narrator::Plain(size_t bytes) {
  return {[](std::string_view name) { return std::string(name); },
          [bytes](std::string_view text) { return '"' + OneLine(text, bytes) + '"'; }};
}

std::string Narrator::Fate(Node belief) const {
  if (std::optional<std::string> trial = FateOfTrial(belief)) return *std::move(trial);
  const Retraction* retraction = state_.beliefs()[belief].details().retraction.get();
  const std::string why = retraction == nullptr || retraction->reason.empty() ? "" : ": " + Quote(retraction->reason);
  const v1::Standing standing = StandingOf(state_, belief);
  if (standing == v1::STANDING_REFUTED) return "was refuted by " + CiteEvidence(EvidenceAgainst(state_, belief)) + why;
  if (standing == v1::STANDING_CONFIRMED) return "was confirmed by " + CiteEvidence(EvidenceFor(state_, belief));
  if (retraction != nullptr) {
    return (retraction->replaced_by.empty() ? "was retracted"
                                            : "was replaced by " + style_.name(retraction->replaced_by)) +
           why;
  }
  if (const std::optional<Node> cause = state_.graph().collapsed_by(belief)) return "fell with " + CiteEvidence(*cause);
  return "is open";
}

std::string Narrator::CiteEvidence(const std::vector<Node>& beliefs) const {
  std::string text = CiteEvidence(beliefs.front());
  for (size_t i = 1; i < std::min(beliefs.size(), kEvidenceNamed); ++i) text += ", " + Id(beliefs[i]);
  return beliefs.size() > kEvidenceNamed ? fmt::format("{} and {} more", text, beliefs.size() - kEvidenceNamed) : text;
}

std::optional<std::string> Narrator::FateOfTrial(Node belief) const {
  const Trial trial = TrialOf(state_, belief);
  if (trial.outcome == v1::ATTEMPT_OUTCOME_UNSPECIFIED) return std::nullopt;
  const bool attempt = trial.expectation != belief;
  const bool pending = trial.outcome == v1::ATTEMPT_OUTCOME_PENDING;
  std::vector<std::string> verbs;
  const auto despite_success = [&](const std::string& verb) {
    const std::optional<Node> success = attempt ? PartialSuccess(state_, belief) : std::nullopt;
    return success ? fmt::format("worked in part, by {}, but {}", Id(*success), verb) : verb;
  };
  if (trial.failed) {
    verbs.push_back(despite_success("failed"));
  } else if (trial.seen) {
    // What is undone after going as expected was an experiment, and may have cured nothing.
    verbs.emplace_back(!attempt ? "was met" : state_.reverted_by(belief) ? "went as expected" : "worked");
    const auto change =
        trial.expectation ? state_.detector().ChangeBefore(*trial.seen, *trial.expectation) : std::nullopt;
    if (change) verbs.back() += ", but only after " + Id(*change);
  } else if (pending) {
    verbs.push_back(despite_success("has no result recorded"));
  }
  if (const std::optional<Node> undoing = state_.reverted_by(belief)) {
    verbs.push_back("was reverted by " + CiteEvidence(*undoing));
  } else if (state_.graph().retracted(belief)) {
    verbs.emplace_back("was retracted");
  } else if (verbs.empty()) {
    verbs.emplace_back("lapsed when its action was reverted");
  }
  std::vector<std::string> details;
  if (attempt && trial.expectation && (trial.failed || pending || state_.reverted_by(belief)))
    details.push_back("expected " + CiteEvidence(*trial.expectation));
  if (trial.seen) details.push_back("saw " + CiteEvidence(*trial.seen));
  return fmt::format("{}{}{}", fmt::join(verbs, " and "), details.empty() ? "" : ": ", fmt::join(details, ", "));
}

}  // namespace forge::session
