#include "server/detect/advice/notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "server/claims/notation/notation.h"
#include "server/detect/advice/related.h"
#include "server/detect/advice/samples.h"
#include "server/detect/rules/conflict.h"
#include "server/detect/rules/pairs.h"
#include "server/detect/rules/timeline.h"
#include "server/detect/sameness/alignment.h"

namespace forge::detect {
namespace {

using claims::Claim;
using claims::Topic;

constexpr size_t kMostAgreeing = 3;
constexpr size_t kMostOutdated = 2;

size_t EditDistance(std::string_view one, std::string_view other) {
  std::vector<size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      diagonal = std::exchange(row[at],
                               std::min({row[at] + 1, row[at - 1] + 1, diagonal + (letter == other[at - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

// A slip of the pen, or the same words in another order or with other separators.
bool Resembles(const Topic& one, const Topic& other) {
  constexpr size_t kLongestCompared = 80;
  const Overlap overlap = Measure({.terms = one.terms}, {.terms = other.terms});
  if (overlap.shared >= 1 && overlap.first.all() + overlap.second.all() == 0) return true;
  const size_t size = std::max(one.name.size(), other.name.size());
  return size >= 4 && size <= kLongestCompared && EditDistance(one.name, other.name) <= (size >= 10 ? 2 : 1);
}

std::string CloseName(const SessionView& session, const Topic& topic, std::span<const Node> neighbours) {
  for (const Node neighbour : neighbours) {
    for (const Claim& claim : session.readings[neighbour].claims) {
      for (const Topic* known : claim.written() ? Topics(claim) : claims::TopicList()) {
        if (Resembles(topic, *known))
          return Print(Topic{.name = known->name, .statistic = known->statistic, .percentile = known->percentile});
      }
    }
  }
  return "";
}

std::string Ids(const SessionView& session, std::span<const Node> beliefs) {
  std::string ids;
  for (const Node belief : beliefs) ids += fmt::format("{}{}", ids.empty() ? "" : ", ", session.facts.id(belief));
  return ids;
}

ClaimNote NoteOn(const SessionView& session, BeliefClaim own, std::span<const Node> neighbours,
                 std::span<const Encounter> encounters, std::span<const Node> met) {
  const Claim& claim = *own.claim;
  ClaimNote note{.text = Print(claim), .written = claim.written(), .new_name = claim.atom() != nullptr};
  for (const Encounter& encounter : encounters) {
    if (encounter.later.claim != &claim) continue;
    note.new_name = false;
    const Node other = encounter.earlier.belief;
    // An observation that comes too late to test an expectation does not bear it out.
    if (session.kind(other) == Kind::kExpectation && !session.general(own.belief) &&
        std::ranges::count(met, other) == 0)
      continue;
    if (encounter.agreement == claims::Agreement::kAgree && note.agrees_with.size() < kMostAgreeing &&
        std::ranges::count(note.agrees_with, other) == 0)
      note.agrees_with.push_back(other);
  }
  if (!claim.written()) {
    note.span = Span(session, own);
    note.rule = RuleName(claim.rule);
    return note;
  }
  const claims::TopicList topics = Topics(claim);
  const auto fresh =
      std::ranges::find_if(topics, [&](const Topic* topic) { return !session.index().KnowsName(*topic, own.belief); });
  note.new_name = fresh != topics.end();
  if (note.new_name) note.did_you_mean = CloseName(session, **fresh, neighbours);
  return note;
}

std::string Sentence(const SessionView& session, const ClaimNote& note) {
  std::string sentence = (note.written ? "claims " : "read as ") + note.text;
  if (!note.agrees_with.empty()) sentence += "; agrees with " + Ids(session, note.agrees_with);
  if (note.new_name && note.written) sentence += "; new name, compared with nothing";
  if (!note.did_you_mean.empty()) sentence += "; did you mean " + note.did_you_mean + "?";
  return sentence;
}

void AddSentences(const SessionView& session, Node belief, std::span<const Encounter> encounters,
                  Examination& examination) {
  const claims::Reading& reading = session.readings[belief];
  std::vector<std::string>& notes = examination.notes;
  if (session.kind(belief) == Kind::kAction) {
    notes.emplace_back(reading.read_only         ? "taken as read-only"
                       : reading.affects.empty() ? "taken as a change to anything"
                                                 : "taken as a change to what it affects");
  } else if (examination.claims.empty()) {
    notes.emplace_back(reading.noncommittal ? "no claim read: questions, hedges and plans assert nothing"
                                            : "no claim read");
  }
  const auto hint = [&](const std::string& sentence) {
    notes.push_back(sentence);
    examination.hints.push_back(sentence);
  };
  for (const ClaimNote& note : examination.claims) {
    note.did_you_mean.empty() ? notes.push_back(Sentence(session, note)) : hint(Sentence(session, note));
  }
  for (const auto& [observation, action, doubtful] : examination.outdated) {
    // Of many earlier values, the first few say it all.
    if (notes.size() > examination.claims.size() + kMostOutdated) break;
    const auto told = [&, earlier = observation](const Encounter& encounter) {
      const Node witness = encounter.earlier.belief;
      return encounter.agreement == claims::Agreement::kAgree && witness > earlier && !session.general(witness);
    };
    if (std::ranges::any_of(encounters, told)) continue;
    const std::string_view author = session.facts.author(action);
    hint(!doubtful
             ? fmt::format("differs from {}, which is outdated by {}", session.facts.id(observation),
                           session.facts.id(action))
             : fmt::format("differs from {}, which is outdated by {}{}. Does that explain it? If not, report the two "
                           "as a contradiction",
                           session.facts.id(observation), session.facts.id(action),
                           author == session.facts.author(belief) ? "" : fmt::format(", a change of {}'s", author)));
  }
  for (const Claim& claim : reading.claims) {
    if (!session.facts.sample(belief) || !claim.prominent() || claim.written() != reading.claims[0].written()) continue;
    if (const std::optional<std::string> summary = SumUpSamples(session, {belief, &claim}, encounters)) hint(*summary);
  }
  for (const Node expectation : examination.met) hint(fmt::format("meets {}", session.facts.id(expectation)));
  if (!session.firm(belief) && session.kind(belief) != Kind::kHypothesis)
    notes.push_back(fmt::format("under the threshold of {}, so it opens no contradiction", session.settings.threshold));
  if (!examination.disagrees_with.empty()) hint("disagrees with " + Ids(session, examination.disagrees_with));
  if (examination.undecided) hint("undecided whether it fits every other claim: a search reached its limit");
}

bool AboutDifferentThings(const claims::Reading& one, const claims::Reading& other) {
  bool different = false;
  for (const Claim& first : one.claims) {
    for (const Claim& second : other.claims) {
      if (first.atom() == nullptr || second.atom() == nullptr || first.written() != second.written() ||
          !first.prominent() || !second.prominent())
        continue;
      const Overlap overlap = Measure(first.atom()->topic, second.atom()->topic);
      const bool named = overlap.first.names > 0 && overlap.second.names > 0;
      const bool twins = overlap.shared >= 1 && overlap.first.all() == 1 && overlap.second.all() == 1 &&
                         overlap.first.verbs + overlap.second.verbs == 0 && first.atom()->value.index() == 1;
      if (!overlap.clash && !named && !twins) return false;
      different = true;
    }
  }
  return different;
}

Comparability Skipped(const SessionView& session, Node earlier, Node later) {
  const claims::Reading& first = session.readings[earlier];
  const claims::Reading& second = session.readings[later];
  const auto silent = [&](Node belief) {
    return session.kind(belief) == Kind::kAction || session.readings[belief].noncommittal;
  };
  if (silent(earlier) || silent(later)) return Comparability::kAssertsNothing;
  if (session.facts.ShareContradiction(earlier, later)) return Comparability::kAlreadyDecided;
  if (AboutDifferentThings(first, second)) return Comparability::kDifferentThings;
  const Timing timing = Together(session, {earlier}, {later}, false);
  return timing.together() ? Comparability::kUndecided : timing.comparability;
}

}  // namespace

Comparability Compare(const SessionView& session, Node one, Node other) {
  const auto [earlier, later] = std::minmax(one, other);
  if (!session.firm(one) || !session.firm(other)) return Comparability::kBelowThreshold;
  const Comparability skipped = Skipped(session, earlier, later);
  if (skipped != Comparability::kUndecided) return skipped;
  if (!PlainEncounters(session, earlier, later).empty()) return Comparability::kAlreadyDecided;
  // An observation that tells of a change is no second measurement.
  const bool narrated = !session.general(earlier) && !session.general(later) &&
                        (session.readings[earlier].sequel || session.readings[later].sequel);
  return narrated ? Comparability::kSeparatedByChange : Comparability::kUndecided;
}

void AddNotes(const SessionView& session, Node belief, std::span<const Node> neighbours,
              std::span<const Encounter> encounters, Examination& examination) {
  for (const Claim& claim : session.readings[belief].claims) {
    if (claim.prominent())
      examination.claims.push_back(NoteOn(session, {belief, &claim}, neighbours, encounters, examination.met));
  }
  std::vector<Node> suspected = examination.suspected;
  for (Outdating& outdating : examination.outdated) {
    // A value that was expected needs no other explanation.
    outdating.doubtful = outdating.doubtful && examination.met.empty() && session.graph.targets(belief).empty();
    if (outdating.doubtful) suspected.push_back(outdating.observation);
  }
  if (session.graph.stands(belief)) examination.related = Questions(session, belief, neighbours, suspected);
  // An alarm says more than a question would.
  for (const Finding& finding : examination.findings) {
    std::erase_if(examination.related, [&](Node other) { return std::ranges::binary_search(finding.beliefs, other); });
  }
  AddSentences(session, belief, encounters, examination);
}

}  // namespace forge::detect
