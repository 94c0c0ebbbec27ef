#include "server/detect/conflict.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/claims/notation.h"
#include "server/detect/timeline.h"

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

bool AgainstAncestor(const Casebook& book, const std::vector<Node>& members) {
  return std::ranges::any_of(members, [&](Node member) {
    return book.kind(member) == Kind::kInference &&
           std::ranges::any_of(book.Ancestors(member), [&](const auto& ancestor) {
             return std::ranges::binary_search(members, ancestor.first);
           });
  });
}

Pattern PatternOf(const Casebook& book, const Conflict& conflict, const std::vector<Node>& members) {
  const auto has = [&](Kind kind) {
    return std::ranges::any_of(members, [&](Node member) { return book.kind(member) == kind; });
  };
  if ((has(Kind::kExpectation) || has(Kind::kAction)) && has(Kind::kObservation))
    return Pattern::kActionExpectationMismatch;
  if (conflict.ground == Ground::kLogic || AgainstAncestor(book, members)) return Pattern::kTransitiveFailure;
  if (conflict.ground == Ground::kBounds) return Pattern::kNumericalBoundsViolation;
  const bool sums = std::ranges::all_of(conflict.testimony, [](const Testimony& testimony) {
    return testimony.claim != nullptr && testimony.claim->atom() != nullptr &&
           testimony.claim->atom()->topic.statistic == claims::Statistic::kSum;
  });
  if (conflict.ground == Ground::kSum || sums) return Pattern::kConservationViolation;
  return has(Kind::kAssumption) || has(Kind::kInference) || has(Kind::kHypothesis) ? Pattern::kAssumptionViolation
                                                                                   : Pattern::kMeasurementConflict;
}

Severity SeverityOf(const Casebook& book, Pattern pattern, const std::vector<Node>& members) {
  const auto bears = [&](Kind kind) {
    return std::ranges::any_of(members, [&](Node member) {
      return book.kind(member) == kind && std::ranges::any_of(book.graph.dependents(member), [&](Node dependent) {
               return book.graph.stands(dependent);
             });
    });
  };
  const auto sure = [&](Node member) { return graph::AtLeast(book.graph.confidence(member), kSureConfidence); };
  if (std::ranges::any_of(members, [&](Node member) { return book.kind(member) == Kind::kHypothesis; }))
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
std::string Gist(const Casebook& book, Testimony testimony) {
  const claims::Claim* claim = testimony.claim;
  if (claim == nullptr) return Quote(book, testimony.belief);
  const bool valued = claim->atom() != nullptr && !claim->atom()->said.empty() && claim->prominent();
  const bool notation = claim->written() || valued || claim->rule == claims::Rule::kEffect;
  return notation ? Shortened(Print(*claim)) : fmt::format("\"{}\"", Shortened(Span(book, testimony)));
}

std::string Describe(const Casebook& book, const Conflict& conflict) {
  std::string line;
  for (size_t i = 0; i < conflict.testimony.size(); ++i) {
    const Testimony& testimony = conflict.testimony[i];
    if (i > 0 && conflict.testimony[i - 1].belief == testimony.belief) {
      line += " and " + Gist(book, testimony);
      continue;
    }
    const std::string_view link = i == 0 ? "" : testimony.belief == conflict.testimony.back().belief ? ", but " : ", ";
    line += fmt::format("{}{} {} {}", link, book.dossier.id(testimony.belief), Verb(book.kind(testimony.belief)),
                        Gist(book, testimony));
  }
  return conflict.ground == Ground::kValues || conflict.ground == Ground::kLogic ? line : line + ": " + conflict.reason;
}

std::vector<std::string> Explain(const Casebook& book, const Conflict& conflict) {
  std::vector<std::string> steps;
  for (const Testimony& testimony : conflict.testimony) {
    const std::string_view id = book.dossier.id(testimony.belief);
    const Kind kind = book.kind(testimony.belief);
    const claims::Claim* claim = testimony.claim;
    if (const auto action = kind == Kind::kExpectation ? ActionBehind(book, testimony.belief) : std::nullopt) {
      steps.push_back(fmt::format("{} was done: {}.", book.dossier.id(*action), Quote(book, *action)));
    }
    if (claim == nullptr || claim->rule == claims::Rule::kDetail) {
      steps.push_back(fmt::format("{} {} {}.", id, Verb(kind), Quote(book, testimony.belief)));
    } else if (claim->written()) {
      steps.push_back(fmt::format("{} {} {}, as written.", id, Verb(kind), Print(*claim)));
    } else {
      steps.push_back(
          fmt::format("{} {} {}, read from \"{}\".", id, Verb(kind), Print(*claim), Shortened(Span(book, testimony))));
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

std::string Quote(const Casebook& book, Node belief) {
  return fmt::format("\"{}\"", Shortened(book.dossier.statement(belief)));
}

std::string_view Span(const Casebook& book, Testimony testimony) {
  const std::string_view statement = book.dossier.statement(testimony.belief);
  const auto starts_character = [&](size_t at) {
    return at == statement.size() || (at < statement.size() && (statement[at] & 0xC0) != 0x80);
  };
  const claims::Claim& claim = *testimony.claim;
  // An imported reading may hold any numbers.
  const bool sound = claim.begin <= claim.end && starts_character(claim.begin) && starts_character(claim.end);
  return sound ? statement.substr(claim.begin, claim.end - claim.begin) : statement;
}

std::vector<Node> Members(const Casebook& book, const Conflict& conflict) {
  std::vector<Node> members;
  for (const Testimony& testimony : conflict.testimony) {
    members.push_back(testimony.belief);
    const auto action =
        book.kind(testimony.belief) == Kind::kExpectation ? ActionBehind(book, testimony.belief) : std::nullopt;
    if (action && book.firm(*action)) members.push_back(*action);
  }
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  return members;
}

Finding Judge(const Casebook& book, const Conflict& conflict) {
  Finding finding{.beliefs = Members(book, conflict), .heuristic = conflict.heuristic};
  finding.pattern = PatternOf(book, conflict, finding.beliefs);
  finding.severity =
      conflict.ground == Ground::kNoise ? Severity::kLow : SeverityOf(book, finding.pattern, finding.beliefs);
  finding.description = Describe(book, conflict);
  finding.explanation = Explain(book, conflict);
  return finding;
}

}  // namespace forge::detect
