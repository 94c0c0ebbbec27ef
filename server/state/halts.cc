#include "server/state/halts.h"

#include <vector>

namespace forge::session {

std::optional<ContradictionNumber> Halts::HaltedBy(std::string_view author) {
  if (own_.empty()) return std::nullopt;
  if (const auto own = own_.find(author); own != own_.end()) return *own->second.rbegin();
  if (!traced_) {
    reached_.clear();
    reached_authors_.clear();
    for (const auto& [severity, number] : contradictions_.active()) {
      if (severity != detect::Severity::kCritical) break;
      for (const Node member : contradictions_[number].finding.beliefs) Spread(member, number);
    }
    traced_ = true;
  }
  const auto reached = reached_authors_.find(author);
  return reached == reached_authors_.end() ? std::nullopt : std::optional(reached->second);
}

void Halts::StatusChanged(ContradictionNumber number) {
  const Contradiction& contradiction = contradictions_[number];
  if (contradiction.finding.severity != detect::Severity::kCritical) return;
  const bool active = contradiction.disposition.status == v1::CONTRADICTION_STATUS_ACTIVE;
  for (const Node member : contradiction.finding.beliefs) {
    const std::string_view author = beliefs_[member].stamp.author;
    if (active) {
      own_[author].insert(number);
      if (traced_) Spread(member, number);
    } else if (const auto own = own_.find(author); own != own_.end() && own->second.erase(number) > 0) {
      if (own->second.empty()) own_.erase(own);
      traced_ = false;
    }
  }
}

void Halts::MayRestOnMore(Node belief) {
  if (!traced_) return;
  for (const graph::Edge& edge : graph_.premises(belief)) {
    if (const auto premise = reached_.find(edge.target); premise != reached_.end()) {
      Spread(belief, premise->second);
      return;
    }
  }
}

void Halts::MayRestOnLess(Node belief) {
  if (traced_ && reached_.contains(belief)) traced_ = false;
}

void Halts::Spread(Node from, ContradictionNumber number) {
  for (std::vector<Node> pending = {from}; !pending.empty();) {
    const Node belief = pending.back();
    pending.pop_back();
    if (graph_.retracted(belief) || !reached_.try_emplace(belief, number).second) continue;
    reached_authors_.try_emplace(beliefs_[belief].stamp.author, number);
    const std::span<const Node> dependents = graph_.dependents(belief);
    pending.insert(pending.end(), dependents.begin(), dependents.end());
  }
}

}  // namespace forge::session
