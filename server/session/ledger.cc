#include "server/session/ledger.h"

#include <algorithm>
#include <charconv>

namespace forge::session {
namespace {

// Keeps `cases` in ascending order.
void SetMember(std::vector<Case>& cases, Case number, bool member) {
  const auto place = std::lower_bound(cases.begin(), cases.end(), number);
  const bool present = place != cases.end() && *place == number;
  if (member && !present) cases.insert(place, number);
  if (!member && present) cases.erase(place);
}

void SetMember(Ledger::Ranking& ranking, Ledger::Rank rank, bool member) {
  if (member) {
    ranking.insert(rank);
  } else {
    ranking.erase(rank);
  }
}

}  // namespace

std::string ContradictionId(Case number) { return "c" + std::to_string(uint64_t{number} + 1); }

std::optional<Case> Ledger::Find(std::string_view id) const {
  if (id.empty()) return std::nullopt;
  Case ordinal = 0;
  std::from_chars(id.data() + 1, id.data() + id.size(), ordinal);
  if (ordinal == 0 || ordinal > size() || id != ContradictionId(ordinal - 1)) return std::nullopt;
  return ordinal - 1;
}

std::optional<Case> Ledger::Find(std::span<const Node> beliefs) const {
  if (beliefs.empty()) return std::nullopt;
  for (const Case number : OwnedBy(beliefs.back())) {
    if (std::ranges::equal(contradictions_[number].finding.beliefs, beliefs)) return number;
  }
  return std::nullopt;
}

const Ledger::Involvement& Ledger::InvolvementOf(Node belief) const {
  static const Involvement& none = *new Involvement();
  const auto found = by_belief_.find(belief);
  return found == by_belief_.end() ? none : found->second;
}

std::span<const Case> Ledger::Involving(Node belief) const { return InvolvementOf(belief).all; }
std::span<const Case> Ledger::OpenInvolving(Node belief) const { return InvolvementOf(belief).open; }
std::span<const Case> Ledger::OwnedBy(Node belief) const { return InvolvementOf(belief).owned; }
std::span<const Case> Ledger::ResolvedWith(Node belief) const { return InvolvementOf(belief).resolved_with; }

Case Ledger::Add(detect::Finding finding, const Stamp& stamp, std::optional<v1::Report> report,
                 std::optional<Node> refuted) {
  const auto number = static_cast<Case>(size());
  contradictions_.push_back(
      {.finding = std::move(finding), .stamp = stamp, .report = std::move(report), .refuted = refuted});
  const Contradiction& added = contradictions_.back();
  for (const Node member : added.finding.beliefs) by_belief_[member].all.push_back(number);
  by_belief_[added.owner()].owned.push_back(number);
  all_.insert(rank(number));
  SetDisposition(number, {});
  return number;
}

void Ledger::SetDisposition(Case number, Disposition disposition) {
  Contradiction& contradiction = contradictions_[number];
  contradiction.disposition = std::move(disposition);
  const bool open = contradiction.open();
  for (const Node member : contradiction.finding.beliefs) SetMember(by_belief_[member].open, number, open);
  SetMember(open_, rank(number), open);
  SetMember(active_, rank(number), contradiction.disposition.status == v1::CONTRADICTION_STATUS_ACTIVE);
  if (const std::optional<Node> retracted = contradiction.disposition.retracted) {
    SetMember(by_belief_[*retracted].resolved_with, number, true);
    SetMember(contradiction.culprits, *retracted, true);
  }
}

}  // namespace forge::session
