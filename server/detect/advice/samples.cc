#include "server/detect/advice/samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "server/claims/notation/notation.h"
#include "server/detect/model/budgets.h"
#include "server/detect/rules/timeline.h"
#include "server/detect/sameness/alignment.h"

namespace forge::detect {
namespace {

using claims::Amount;
using claims::Atom;

constexpr size_t kMostSamples = 1000;
constexpr size_t kMostValuesNamed = 4;

// The sample itself, then the earlier ones.
std::vector<const Atom*> Gather(const SessionView& session, BeliefClaim sample, std::span<const Encounter> encounters) {
  const Atom& own = *sample.claim->atom();
  const Node first = ChangeBetween(session, -1, sample.belief, sample).value_or(0);
  const auto counts = [&](Node other) {
    return other >= first && other < sample.belief && session.facts.sample(other) && session.graph.stands(other);
  };
  std::vector<const Atom*> samples = {&own};
  if (!sample.claim->written()) {
    for (const Encounter& encounter : encounters) {
      if (encounter.later.claim == sample.claim && counts(encounter.earlier.belief))
        samples.push_back(encounter.earlier.claim->atom());
    }
    return samples;
  }
  for (const WrittenIndex::List list : session.written().About(own.topic, WrittenIndex::Source::kObserved)) {
    for (const WrittenIndex::Entry& entry : std::views::reverse(list) | std::views::take(kMostEntries)) {
      if (entry.belief < first || samples.size() == kMostSamples) break;
      if (!counts(entry.belief)) continue;
      const auto& claims = session.readings[entry.belief].claims;
      const auto same = std::ranges::find_if(claims, [&](const claims::Claim& claim) {
        return claim.atom() != nullptr && claim.atom()->topic == own.topic;
      });
      if (same != claims.end()) samples.push_back(same->atom());
    }
  }
  return samples;
}

std::string_view ValueOf(const Atom& atom) {
  if (const auto* truth = std::get_if<bool>(&atom.value)) {
    return *truth != atom.topic.name.starts_with(claims::kOppositeName) ? "true" : "false";
  }
  return std::string_view(atom.said).substr(atom.said.starts_with("= ") ? 2 : 0);
}

std::string Range(std::span<const Atom* const> samples) {
  const auto [least, most] =
      std::ranges::minmax(samples, {}, [](const Atom* atom) { return std::get<Amount>(atom->value).low; });
  return least->value == most->value ? fmt::format("all {}", ValueOf(*least))
                                     : fmt::format("{} to {}", ValueOf(*least), ValueOf(*most));
}

std::string Tally(std::span<const Atom* const> samples) {
  const auto* own = std::get_if<bool>(&samples.front()->value);
  std::map<std::string_view, size_t> counts;
  for (const Atom* atom : samples) {
    // Prose may say "fails" or "does not pass", so truths are told in the words of the latest.
    const auto* truth = std::get_if<bool>(&atom->value);
    const bool as_latest = own != nullptr && truth != nullptr;
    ++counts[as_latest ? ((*truth == *own) == (ValueOf(*samples.front()) == "true") ? "true" : "false")
                       : ValueOf(*atom)];
  }
  if (counts.size() > kMostValuesNamed) return fmt::format("{} different values", counts.size());
  std::string text;
  for (const auto& [value, count] : counts) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, value);
  return text;
}

}  // namespace

std::optional<std::string> SumUpSamples(const SessionView& session, BeliefClaim sample,
                                        std::span<const Encounter> encounters) {
  if (sample.claim->atom() == nullptr) return std::nullopt;
  const std::vector<const Atom*> samples = Gather(session, sample, encounters);
  if (samples.size() < 2) return std::nullopt;
  const bool numbers =
      std::ranges::all_of(samples, [](const Atom* atom) { return std::holds_alternative<Amount>(atom->value); });
  const bool cut = samples.size() >= (sample.claim->written() ? kMostSamples : kMostNeighbours);
  return fmt::format("{}{} samples of {}: {}", cut ? "the latest " : "", samples.size(), Print(samples.front()->topic),
                     numbers ? Range(samples) : Tally(samples));
}

}  // namespace forge::detect
