#include "server/detect/rules/conflict.h"

#include <fmt/format.h>

#include <algorithm>

#include "server/claims/notation/notation.h"
#include "server/detect/rules/timeline.h"

namespace forge::detect {
namespace {

using Ground = Conflict::Ground;

constexpr double kSureConfidence = 0.9;
constexpr size_t kLongestQuote = 100;

std::string Shortened(std::string_view text) {
  if (text.size() <= kLongestQuote) return std::string(text);
  size_t size = kLongestQuote;
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;
  return std::string(text.substr(0, size)) + "…";
}

bool AgainstAncestor(const SessionView& session, const std::vector<Node>& members) {
  return std::ranges::any_of(members, [&](Node member) {
    return session.kind(member) == Kind::kInference &&
           std::ranges::any_of(session.Ancestors(member), [&](const auto& ancestor) {
             return std::ranges::binary_search(members, ancestor.first);
           });
  });
}

Pattern PatternOf(const SessionView& session, const Conflict& conflict, const std::vector<Node>& members) {
  const auto has = [&](Kind kind) {
    return std::ranges::any_of(members, [&](Node member) { return session.kind(member) == kind; });
  };
  if ((has(Kind::kExpectation) || has(Kind::kAction)) && has(Kind::kObservation))
    return Pattern::kActionExpectationMismatch;
  if (conflict.ground == Ground::kLogic || AgainstAncestor(session, members)) return Pattern::kTransitiveFailure;
  if (conflict.ground == Ground::kBounds) return Pattern::kNumericalBoundsViolation;
  const bool sums = std::ranges::all_of(conflict.said, [](const BeliefClaim& said) {
    return said.claim != nullptr && said.claim->atom() != nullptr &&
           said.claim->atom()->topic.statistic == claims::Statistic::kSum;
  });
  if (conflict.ground == Ground::kSum || sums) return Pattern::kConservationViolation;
  return has(Kind::kAssumption) || has(Kind::kInference) || has(Kind::kHypothesis) ? Pattern::kAssumptionViolation
                                                                                   : Pattern::kMeasurementConflict;
}

Severity SeverityOf(const SessionView& session, Pattern pattern, const std::vector<Node>& members) {
  const auto bears = [&](Kind kind) {
    return std::ranges::any_of(members, [&](Node member) {
      return session.kind(member) == kind && std::ranges::any_of(session.graph.dependents(member), [&](Node dependent) {
               return session.graph.stands(dependent);
             });
    });
  };
  const auto sure = [&](Node member) { return graph::AtLeast(session.graph.confidence(member), kSureConfidence); };
  if (std::ranges::any_of(members, [&](Node member) { return session.kind(member) == Kind::kHypothesis; }))
    return Severity::kMedium;
  switch (pattern) {
    case Pattern::kActionExpectationMismatch:
      return std::ranges::all_of(members, sure) ? Severity::kCritical : Severity::kHigh;
    case Pattern::kNumericalBoundsViolation:
      return Severity::kCritical;
    case Pattern::kAssumptionViolation:
      return bears(Kind::kAssumption) ? Severity::kCritical : Severity::kHigh;
    case Pattern::kMeasurementConflict:
      return bears(Kind::kObservation) ? Severity::kHigh : Severity::kMedium;
    case Pattern::kTransitiveFailure:
    case Pattern::kConservationViolation:
      break;
  }
  return Severity::kHigh;
}

std::string_view Verb(Kind kind) {
  switch (kind) {
    case Kind::kObservation:
      return "observes";
    case Kind::kInference:
      return "concludes";
    case Kind::kAssumption:
      return "assumes";
    case Kind::kAction:
      return "implies";
    case Kind::kHypothesis:
      return "supposes";
    case Kind::kExpectation:
      break;
  }
  return "expects";
}

// Notation is the shortest way to show a value. Anything else reads better in the caller's own words.
std::string Gist(const SessionView& session, BeliefClaim said) {
  const claims::Claim* claim = said.claim;
  if (claim == nullptr) return Quote(session, said.belief);
  const bool valued = claim->atom() != nullptr && !claim->atom()->said.empty() && claim->prominent();
  const bool notation = claim->written() || valued || claim->rule == claims::Rule::kEffect;
  return notation ? Shortened(Print(*claim)) : fmt::format("\"{}\"", Shortened(Span(session, said)));
}

std::string Describe(const SessionView& session, const Conflict& conflict) {
  std::string line;
  for (size_t i = 0; i < conflict.said.size(); ++i) {
    const BeliefClaim& said = conflict.said[i];
    if (i > 0 && conflict.said[i - 1].belief == said.belief) {
      line += " and " + Gist(session, said);
      continue;
    }
    const std::string_view link = i == 0 ? "" : said.belief == conflict.said.back().belief ? ", but " : ", ";
    line += fmt::format("{}{} {} {}", link, session.facts.id(said.belief), Verb(session.kind(said.belief)),
                        Gist(session, said));
  }
  return conflict.ground == Ground::kValues || conflict.ground == Ground::kLogic ? line : line + ": " + conflict.reason;
}

std::vector<std::string> Explain(const SessionView& session, const Conflict& conflict) {
  std::vector<std::string> steps;
  for (const BeliefClaim& said : conflict.said) {
    const std::string_view id = session.facts.id(said.belief);
    const Kind kind = session.kind(said.belief);
    const claims::Claim* claim = said.claim;
    if (const auto action = kind == Kind::kExpectation ? ActionBehind(session, said.belief) : std::nullopt) {
      steps.push_back(Stopped(fmt::format("{} was done: {}", session.facts.id(*action), Quote(session, *action))));
    }
    if (claim == nullptr || claim->rule == claims::Rule::kDetail) {
      steps.push_back(Stopped(fmt::format("{} {} {}", id, Verb(kind), Quote(session, said.belief))));
    } else if (claim->written()) {
      steps.push_back(fmt::format("{} {} {}, as written.", id, Verb(kind), Print(*claim)));
    } else {
      steps.push_back(Stopped(
          fmt::format("{} {} {}, read from \"{}\"", id, Verb(kind), Print(*claim), Shortened(Span(session, said)))));
    }
  }
  steps.push_back(fmt::format("{}: {}.",
                              conflict.heuristic                  ? "By a rule of thumb, something is wrong"
                              : conflict.ground == Ground::kNoise ? "This is noise"
                                                                  : "This cannot be",
                              conflict.reason));
  return steps;
}

}  // namespace

std::string Quote(const SessionView& session, Node belief) {
  return fmt::format("\"{}\"", Shortened(session.facts.statement(belief)));
}

std::string Stopped(std::string sentence) {
  if (!sentence.ends_with(".\"")) sentence += '.';
  return sentence;
}

std::string_view Span(const SessionView& session, BeliefClaim said) {
  const std::string_view statement = session.facts.statement(said.belief);
  const auto starts_character = [&](size_t at) {
    return at == statement.size() || (at < statement.size() && (statement[at] & 0xC0) != 0x80);
  };
  const claims::Claim& claim = *said.claim;
  // An imported reading may hold any numbers.
  const bool sound = claim.begin <= claim.end && starts_character(claim.begin) && starts_character(claim.end);
  return sound ? statement.substr(claim.begin, claim.end - claim.begin) : statement;
}

std::vector<Node> Members(const SessionView& session, const Conflict& conflict) {
  std::vector<Node> members;
  for (const BeliefClaim& said : conflict.said) {
    members.push_back(said.belief);
    const auto action =
        session.kind(said.belief) == Kind::kExpectation ? ActionBehind(session, said.belief) : std::nullopt;
    if (action && session.firm(*action)) members.push_back(*action);
  }
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  return members;
}

Finding Judge(const SessionView& session, const Conflict& conflict) {
  Finding finding{.beliefs = Members(session, conflict), .heuristic = conflict.heuristic};
  finding.pattern = PatternOf(session, conflict, finding.beliefs);
  finding.severity =
      conflict.ground == Ground::kNoise ? Severity::kLow : SeverityOf(session, finding.pattern, finding.beliefs);
  finding.description = Describe(session, conflict);
  finding.explanation = Explain(session, conflict);
  return finding;
}

}  // namespace forge::detect
