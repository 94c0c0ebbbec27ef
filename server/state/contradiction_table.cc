#include "server/state/contradiction_table.h"

#include <algorithm>
#include <charconv>

namespace forge::session {
namespace {

// Keeps `cases` in ascending order.
void SetMember(std::vector<ContradictionNumber>& cases, ContradictionNumber number, bool member) {
  const auto place = std::lower_bound(cases.begin(), cases.end(), number);
  const bool present = place != cases.end() && *place == number;
  if (member && !present) cases.insert(place, number);
  if (!member && present) cases.erase(place);
}

void SetMember(ContradictionTable::Ranking& ranking, ContradictionTable::Rank rank, bool member) {
  if (member) {
    ranking.insert(rank);
  } else {
    ranking.erase(rank);
  }
}

}  // namespace

std::string ContradictionId(ContradictionNumber number) { return "c" + std::to_string(uint64_t{number} + 1); }

std::optional<ContradictionNumber> ContradictionTable::Find(std::string_view id) const {
  if (id.empty()) return std::nullopt;
  ContradictionNumber ordinal = 0;
  std::from_chars(id.data() + 1, id.data() + id.size(), ordinal);
  if (ordinal == 0 || ordinal > size() || id != ContradictionId(ordinal - 1)) return std::nullopt;
  return ordinal - 1;
}

std::optional<ContradictionNumber> ContradictionTable::Find(std::span<const Node> beliefs) const {
  if (beliefs.empty()) return std::nullopt;
  for (const ContradictionNumber number : OwnedBy(beliefs.back())) {
    if (std::ranges::equal(contradictions_[number].finding.beliefs, beliefs)) return number;
  }
  return std::nullopt;
}

const ContradictionTable::Involvement& ContradictionTable::InvolvementOf(Node belief) const {
  static const Involvement& none = *new Involvement();
  const auto found = by_belief_.find(belief);
  return found == by_belief_.end() ? none : found->second;
}

std::span<const ContradictionNumber> ContradictionTable::Involving(Node belief) const {
  return InvolvementOf(belief).all;
}
std::span<const ContradictionNumber> ContradictionTable::OpenInvolving(Node belief) const {
  return InvolvementOf(belief).open;
}
std::span<const ContradictionNumber> ContradictionTable::OwnedBy(Node belief) const {
  return InvolvementOf(belief).owned;
}
std::span<const ContradictionNumber> ContradictionTable::ResolvedWith(Node belief) const {
  return InvolvementOf(belief).resolved_with;
}

ContradictionNumber ContradictionTable::Add(detect::Finding finding, const Stamp& stamp,
                                            std::optional<v1::Report> report, std::optional<Node> refuted) {
  const auto number = static_cast<ContradictionNumber>(size());
  contradictions_.push_back(
      {.finding = std::move(finding), .stamp = stamp, .report = std::move(report), .refuted = refuted});
  const Contradiction& added = contradictions_.back();
  for (const Node member : added.finding.beliefs) by_belief_[member].all.push_back(number);
  by_belief_[added.owner()].owned.push_back(number);
  all_.insert(rank(number));
  SetDisposition(number, {});
  return number;
}

void ContradictionTable::SetDisposition(ContradictionNumber number, Disposition disposition) {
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
