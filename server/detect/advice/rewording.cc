#include "server/detect/advice/rewording.h"

#include <fmt/format.h>

#include <algorithm>

#include "server/claims/lexicon/words.h"
#include "server/detect/rules/pairs.h"

namespace forge::detect {
namespace {

using enum claims::WordClass;

constexpr size_t kLeastShared = 2;
constexpr size_t kLongestReworded = 1024;  // Bytes. A longer statement is a paste, which nobody puts in other words.

struct Wording {
  std::vector<std::string> all;      // In order.
  std::vector<std::string> telling;  // Sorted. Without those that another writer would as soon swap or leave out.
  bool negative = false;
};

Wording WordingOf(const SessionView& session, Node belief) {
  Wording wording;
  for (const claims::Word& word : claims::LookUp(session.facts.statement(belief), session.vocabulary())) {
    wording.all.push_back(word.meaning);
    wording.negative ^= word.opposite || word.Is(kNegation, kNone);
    const bool directed = word.spelt->comparative || !word.spelt->family.empty() || !word.stemmed->effects.empty();
    if (word.quantity) {
      wording.telling.push_back(fmt::format("{}", word.quantity->amount.low));
    } else if (directed || (word.content() && !word.Is(kVague, kLightVerb, kSettingVerb))) {
      wording.telling.push_back(word.meaning);
    }
  }
  std::ranges::sort(wording.telling);
  wording.telling.erase(std::unique(wording.telling.begin(), wording.telling.end()), wording.telling.end());
  return wording;
}

bool SameWordsReordered(std::vector<std::string> one, std::vector<std::string> other) {
  std::ranges::sort(one);
  std::ranges::sort(other);
  return one == other;
}

// One must be all in the other, which may add as much again. Two that each have a word of their own are more often
// rivals than rewordings: "DNS causes the timeout", "TLS causes the timeout".
bool AlikeInWords(Wording shorter, Wording longer) {
  if (shorter.all == longer.all) return shorter.negative == longer.negative;
  if (shorter.telling.size() > longer.telling.size()) std::swap(shorter, longer);
  const size_t shared = shorter.telling.size();
  // "A blocks B" is not "B blocks A".
  return shorter.negative == longer.negative && shared >= kLeastShared && 2 * shared >= longer.telling.size() &&
         std::ranges::includes(longer.telling, shorter.telling) &&
         !SameWordsReordered(std::move(shorter.all), std::move(longer.all));
}

}  // namespace

bool Rewords(const SessionView& session, Node earlier, Node later) {
  bool same_claim = false;
  for (const Encounter& encounter : PlainEncounters(session, earlier, later)) {
    const claims::Claim& first = *encounter.earlier.claim;
    const claims::Claim& second = *encounter.later.claim;
    if (encounter.agreement != claims::Agreement::kAgree) return false;
    // What an action implies is the action, whatever its verb. Other prose may agree in passing.
    const bool telling = first.written() || (first.rule == claims::Rule::kEffect && !first.atom()->said.empty());
    same_claim = same_claim || (telling && first.atom()->value == second.atom()->value);
  }
  const auto same_relation = [&](const claims::Claim& claim) {
    return claim.written() && claim.atom() == nullptr &&
           std::ranges::count(session.readings[later].claims, claim.body, &claims::Claim::body) > 0;
  };
  if (same_claim || std::ranges::any_of(session.readings[earlier].claims, same_relation)) return true;
  const std::string_view first = session.facts.statement(earlier);
  const std::string_view second = session.facts.statement(later);
  if (std::max(first.size(), second.size()) > kLongestReworded) return first == second;
  return AlikeInWords(WordingOf(session, earlier), WordingOf(session, later));
}

}  // namespace forge::detect
