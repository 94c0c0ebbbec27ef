#include "server/detect/rewording.h"

#include <algorithm>

#include "server/detect/pairs.h"

namespace forge::detect {
namespace {

// One statement must be nearly all in the other, which may add about as much again. Two that each have a word of their
// own are more often rivals than rewordings: "DNS causes the timeout", "TLS causes the timeout".
constexpr double kContained = 0.75;
constexpr double kContaining = 0.4;
constexpr size_t kLeastShared = 2;

size_t CountShared(const std::vector<search::Keyword>& one, const std::vector<search::Keyword>& other) {
  return std::ranges::count_if(one, [&](search::Keyword word) { return std::ranges::binary_search(other, word); });
}

bool AlikeInWords(const search::Keywords& one, const search::Keywords& other) {
  const size_t numbers = CountShared(one.numbers, other.numbers);
  if (one.negative != other.negative || numbers < std::min(one.numbers.size(), other.numbers.size())) return false;
  const size_t shared = CountShared(one.words, other.words) + numbers;
  const auto [shorter, longer] = std::minmax({one.size(), other.size()});
  if (shared == longer) return shared > 0;
  return shared >= kLeastShared && shared >= kContained * shorter && shared >= kContaining * longer;
}

}  // namespace

bool Rewords(const Casebook& book, Node earlier, Node later) {
  bool same_claim = false;
  for (const Encounter& encounter : PlainEncounters(book, earlier, later)) {
    const claims::Claim& first = *encounter.earlier.claim;
    const claims::Claim& second = *encounter.later.claim;
    if (encounter.agreement != claims::Agreement::kAgree) return false;
    // What an action implies is the action, whatever its verb. Other prose may agree in passing.
    const bool telling = first.written() || (first.rule == claims::Rule::kEffect && !first.atom()->said.empty());
    same_claim = same_claim || (telling && first.atom()->value == second.atom()->value);
  }
  const auto same_relation = [&](const claims::Claim& claim) {
    return claim.written() && claim.atom() == nullptr &&
           std::ranges::count(book.readings[later].claims, claim.body, &claims::Claim::body) > 0;
  };
  if (same_claim || std::ranges::any_of(book.readings[earlier].claims, same_relation)) return true;
  const search::Keywords first = book.keywords(earlier);
  return AlikeInWords(first, book.keywords(later));
}

}  // namespace forge::detect
