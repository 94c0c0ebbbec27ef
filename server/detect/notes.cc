#include "server/detect/notes.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "server/claims/alignment.h"
#include "server/claims/notation.h"
#include "server/detect/conflict.h"
#include "server/detect/pairs.h"
#include "server/detect/related.h"
#include "server/detect/samples.h"
#include "server/detect/timeline.h"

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
  const claims::Overlap overlap = claims::Measure({.terms = one.terms}, {.terms = other.terms});
  if (overlap.shared >= 1 && overlap.first.all() + overlap.second.all() == 0) return true;
  const size_t size = std::max(one.name.size(), other.name.size());
  return size >= 4 && size <= kLongestCompared && EditDistance(one.name, other.name) <= (size >= 10 ? 2 : 1);
}

std::string CloseName(const Casebook& book, const Topic& topic, std::span<const Node> neighbours) {
  for (const Node neighbour : neighbours) {
    for (const Claim& claim : book.readings[neighbour].claims) {
      for (const Topic* known : claim.written() ? Topics(claim) : claims::TopicList()) {
        if (Resembles(topic, *known))
          return Print(Topic{.name = known->name, .statistic = known->statistic, .percentile = known->percentile});
      }
    }
  }
  return "";
}

std::string Ids(const Casebook& book, std::span<const Node> beliefs) {
  std::string ids;
  for (const Node belief : beliefs) ids += fmt::format("{}{}", ids.empty() ? "" : ", ", book.dossier.id(belief));
  return ids;
}

ClaimNote NoteOn(const Casebook& book, Testimony own, std::span<const Node> neighbours,
                 std::span<const Encounter> encounters, std::span<const Node> met) {
  const Claim& claim = *own.claim;
  ClaimNote note{.text = Print(claim), .written = claim.written(), .new_name = claim.atom() != nullptr};
  for (const Encounter& encounter : encounters) {
    if (encounter.later.claim != &claim) continue;
    note.new_name = false;
    const Node other = encounter.earlier.belief;
    // An observation that comes too late to test an expectation does not bear it out.
    if (book.kind(other) == Kind::kExpectation && !book.general(own.belief) && std::ranges::count(met, other) == 0)
      continue;
    if (encounter.agreement == claims::Agreement::kAgree && note.agrees_with.size() < kMostAgreeing &&
        std::ranges::count(note.agrees_with, other) == 0)
      note.agrees_with.push_back(other);
  }
  if (!claim.written()) {
    note.span = Span(book, own);
    note.rule = RuleName(claim.rule);
    return note;
  }
  const claims::TopicList topics = Topics(claim);
  const auto fresh =
      std::ranges::find_if(topics, [&](const Topic* topic) { return !book.index.KnowsName(*topic, own.belief); });
  note.new_name = fresh != topics.end();
  if (note.new_name) note.did_you_mean = CloseName(book, **fresh, neighbours);
  return note;
}

std::string Sentence(const Casebook& book, const ClaimNote& note) {
  std::string sentence = (note.written ? "claims " : "read as ") + note.text;
  if (!note.agrees_with.empty()) sentence += "; agrees with " + Ids(book, note.agrees_with);
  if (note.new_name && note.written) sentence += "; new name, compared with nothing";
  if (!note.did_you_mean.empty()) sentence += "; did you mean " + note.did_you_mean + "?";
  return sentence;
}

void AddSentences(const Casebook& book, Node belief, std::span<const Encounter> encounters, Examination& examination) {
  const claims::Reading& reading = book.readings[belief];
  std::vector<std::string>& notes = examination.notes;
  if (book.kind(belief) == Kind::kAction) {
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
    note.did_you_mean.empty() ? notes.push_back(Sentence(book, note)) : hint(Sentence(book, note));
  }
  for (const auto& [observation, action, doubtful] : examination.outdated) {
    // Of many earlier values, the first few say it all.
    if (notes.size() > examination.claims.size() + kMostOutdated) break;
    const auto told = [&, earlier = observation](const Encounter& encounter) {
      const Node witness = encounter.earlier.belief;
      return encounter.agreement == claims::Agreement::kAgree && witness > earlier && !book.general(witness);
    };
    if (std::ranges::any_of(encounters, told)) continue;
    const std::string_view author = book.dossier.author(action);
    hint(!doubtful
             ? fmt::format("differs from {}, which is outdated by {}", book.dossier.id(observation),
                           book.dossier.id(action))
             : fmt::format("differs from {}, which is outdated by {}{}. Does that explain it? If not, report the two "
                           "as a contradiction",
                           book.dossier.id(observation), book.dossier.id(action),
                           author == book.dossier.author(belief) ? "" : fmt::format(", a change of {}'s", author)));
  }
  for (const Claim& claim : reading.claims) {
    if (!book.dossier.sample(belief) || !claim.prominent() || claim.written() != reading.claims[0].written()) continue;
    if (const std::optional<std::string> summary = SumUpSamples(book, {belief, &claim}, encounters)) hint(*summary);
  }
  for (const Node expectation : examination.met) hint(fmt::format("meets {}", book.dossier.id(expectation)));
  if (!book.firm(belief) && book.kind(belief) != Kind::kHypothesis)
    notes.push_back(fmt::format("under the threshold of {}, so it opens no contradiction", book.settings.threshold));
  if (!examination.disagrees_with.empty()) hint("disagrees with " + Ids(book, examination.disagrees_with));
  if (examination.undecided) hint("unknown whether it fits every other claim: a search reached its limit");
}

bool AboutDifferentThings(const claims::Reading& one, const claims::Reading& other) {
  bool different = false;
  for (const Claim& first : one.claims) {
    for (const Claim& second : other.claims) {
      if (first.atom() == nullptr || second.atom() == nullptr || first.written() != second.written() ||
          !first.prominent() || !second.prominent())
        continue;
      const claims::Overlap overlap = Measure(first.atom()->topic, second.atom()->topic);
      const bool named = overlap.first.names > 0 && overlap.second.names > 0;
      const bool twins = overlap.shared >= 1 && overlap.first.all() == 1 && overlap.second.all() == 1 &&
                         overlap.first.verbs + overlap.second.verbs == 0 && first.atom()->value.index() == 1;
      if (!overlap.clash && !named && !twins) return false;
      different = true;
    }
  }
  return different;
}

Comparability Skipped(const Casebook& book, Node earlier, Node later) {
  const claims::Reading& first = book.readings[earlier];
  const claims::Reading& second = book.readings[later];
  const auto silent = [&](Node belief) {
    return book.kind(belief) == Kind::kAction || book.readings[belief].noncommittal;
  };
  if (silent(earlier) || silent(later)) return Comparability::kAssertsNothing;
  if (book.dossier.ShareContradiction(earlier, later)) return Comparability::kAlreadyDecided;
  if (AboutDifferentThings(first, second)) return Comparability::kDifferentThings;
  const Timing timing = Together(book, {earlier}, {later}, false);
  return timing.together() ? Comparability::kUndecided : timing.comparability;
}

}  // namespace

Comparability Compare(const Casebook& book, Node one, Node other) {
  const auto [earlier, later] = std::minmax(one, other);
  if (!book.firm(one) || !book.firm(other)) return Comparability::kBelowThreshold;
  const Comparability skipped = Skipped(book, earlier, later);
  if (skipped != Comparability::kUndecided) return skipped;
  if (!PlainEncounters(book, earlier, later).empty()) return Comparability::kAlreadyDecided;
  // An observation that tells of a change is no second measurement.
  const bool narrated =
      !book.general(earlier) && !book.general(later) && (book.readings[earlier].sequel || book.readings[later].sequel);
  return narrated ? Comparability::kSeparatedByChange : Comparability::kUndecided;
}

void AddNotes(const Casebook& book, Node belief, std::span<const Node> neighbours,
              std::span<const Encounter> encounters, Examination& examination) {
  for (const Claim& claim : book.readings[belief].claims) {
    if (claim.prominent())
      examination.claims.push_back(NoteOn(book, {belief, &claim}, neighbours, encounters, examination.met));
  }
  std::vector<Node> suspected = examination.suspected;
  for (Outdating& outdating : examination.outdated) {
    // A value that was expected needs no other explanation.
    outdating.doubtful = outdating.doubtful && examination.met.empty() && book.graph.targets(belief).empty();
    if (outdating.doubtful) suspected.push_back(outdating.observation);
  }
  if (book.graph.stands(belief)) examination.related = Questions(book, belief, neighbours, suspected);
  // An alarm says more than a question would.
  for (const Finding& finding : examination.findings) {
    std::erase_if(examination.related, [&](Node other) { return std::ranges::binary_search(finding.beliefs, other); });
  }
  AddSentences(book, belief, encounters, examination);
}

}  // namespace forge::detect
