#include "server/state/belief_table.h"

#include <algorithm>
#include <charconv>

#include "absl/hash/hash.h"
#include "absl/strings/ascii.h"

namespace forge::session {
namespace {

uint64_t HashWords(std::string_view statement) { return absl::HashOf(PlainWords(statement)); }

// The n for which the id is NumberedId(n), or else SIZE_MAX.
size_t NumberIn(std::string_view id) {
  if (!id.starts_with('b') || (id.size() > 2 && id[1] == '0')) return SIZE_MAX;
  size_t number = SIZE_MAX;
  const char* end = id.data() + id.size();
  return std::from_chars(id.data() + 1, end, number).ptr == end ? number : SIZE_MAX;
}

}  // namespace

const BeliefDetails& BeliefEntry::details() const {
  static const BeliefDetails& none = *new BeliefDetails();
  return details_ ? *details_ : none;
}

BeliefDetails& BeliefEntry::mutable_details() {
  if (!details_) details_ = std::make_unique<BeliefDetails>();
  return *details_;
}

std::string_view BeliefEntry::LabelName(uint16_t label) const {
  return label == 0 ? std::string_view() : details().labels[label - 1];
}

std::optional<uint16_t> BeliefEntry::FindLabel(std::string_view name) const {
  if (name.empty()) return 0;
  const std::vector<std::string>& labels = details().labels;
  const auto found = std::find(labels.begin(), labels.end(), name);
  if (found == labels.end()) return std::nullopt;
  return found - labels.begin() + 1;
}

uint16_t BeliefEntry::AssignLabel(std::string_view name, std::span<const graph::Edge> edges) {
  if (const std::optional<uint16_t> known = FindLabel(name)) return *known;
  std::vector<std::string>& labels = mutable_details().labels;
  std::vector<bool> used(labels.size() + 2);
  for (const graph::Edge& edge : edges) used[edge.label] = true;
  const size_t label = std::find(used.begin() + 1, used.end(), false) - used.begin();
  labels.resize(std::max(labels.size(), label));
  labels[label - 1] = name;
  return label;
}

std::string_view BeliefEntry::EdgeReason(const graph::Edge& edge) const {
  const auto& reasons = details().edge_reasons;
  const auto found = reasons.find(std::pair(edge.target, edge.label));
  return found == reasons.end() ? std::string_view() : found->second;
}

void BeliefEntry::SetEdgeReason(const graph::Edge& edge, std::string_view reason) {
  if (!reason.empty()) {
    mutable_details().edge_reasons[{edge.target, edge.label}] = reason;
  } else if (details_) {
    details_->edge_reasons.erase(std::pair(edge.target, edge.label));
  }
}

std::string PlainWords(std::string_view statement) {
  std::string words(statement);
  absl::RemoveExtraAsciiWhitespace(&words);
  absl::AsciiStrToLower(&words);
  if (words.ends_with('.')) words.pop_back();
  return words;
}

uint64_t HashEdge(const v1::Dependency& edge) {
  return absl::HashOf(edge.id(), edge.type(), StrengthOf(edge), edge.label(), edge.reason());
}

uint64_t HashContent(const v1::NewBelief& belief) {
  uint64_t hash = absl::HashOf(belief.statement(), belief.kind(), belief.has_confidence(), belief.confidence(),
                               belief.axiom(), belief.has_read_only(), belief.read_only(),
                               belief.has_observed_at_revision(), belief.observed_at_revision(), belief.claims_size());
  if (belief.has_source()) hash = absl::HashOf(hash, belief.source().SerializeAsString());
  for (const std::string& claim : belief.claims()) hash = absl::HashOf(hash, claim);
  for (const std::string& name : belief.affects()) hash = absl::HashOf(hash, name);
  hash = absl::HashOf(hash, belief.sample(), belief.refutes_size(), belief.confirms_size());
  for (const auto* ids : {&belief.refutes(), &belief.confirms(), &belief.reverts()}) {
    for (const std::string& id : *ids) hash = absl::HashOf(hash, id);
  }
  for (const v1::Dependency& edge : belief.depends_on()) hash += HashEdge(edge);
  return hash;
}

std::optional<Node> BeliefTable::Find(std::string_view id) const {
  if (const size_t number = NumberIn(id); number < by_number_.size() && by_number_[number] != graph::kNoNode) {
    return by_number_[number];
  }
  const auto found = by_id_.empty() ? by_id_.end() : by_id_.find(id);
  return found == by_id_.end() ? std::nullopt : std::optional(found->second);
}

Node BeliefTable::LatestNamesake(std::string_view statement) const {
  while (ListSome()) {
  }
  const auto found = by_words_.find(HashWords(statement));
  return found == by_words_.end() ? graph::kNoNode : found->second;
}

Node BeliefTable::NamesakeBefore(Node belief) const {
  while (namesakes_.size() <= belief) ListSome();
  return namesakes_[belief];
}

bool BeliefTable::ListSome() const {
  const auto next = static_cast<Node>(namesakes_.size());
  if (next == size()) return false;
  Node& latest = by_words_.try_emplace(HashWords(entries_[next].statement), graph::kNoNode).first->second;
  namesakes_.push_back(std::exchange(latest, next));
  return true;
}

Node BeliefTable::FirstAfter(uint64_t revision) const {
  const auto earlier = [revision](const BeliefEntry& entry) { return entry.stamp.revision <= revision; };
  return std::partition_point(entries_.begin(), entries_.end(), earlier) - entries_.begin();
}

uint64_t BeliefTable::LowestFreeNumber() const {
  while (Find(NumberedId(lowest_free_number_))) ++lowest_free_number_;
  return lowest_free_number_;
}

BeliefEntry& BeliefTable::Add(std::string id, std::string statement, const Stamp& stamp) {
  const auto node = static_cast<Node>(entries_.size());
  BeliefEntry& entry = entries_.emplace_back();
  entry.id = std::move(id);
  entry.statement = std::move(statement);
  entry.stamp = stamp;
  if (const size_t number = NumberIn(entry.id); number <= 2 * size()) {
    by_number_.resize(std::max(by_number_.size(), number + 1), graph::kNoNode);
    by_number_[number] = node;
  } else {
    by_id_.emplace(entry.id, node);
  }
  return entry;
}

void BeliefTable::RemoveLast() {
  const BeliefEntry& entry = entries_.back();
  if (by_id_.erase(entry.id) == 0) by_number_[NumberIn(entry.id)] = graph::kNoNode;
  if (namesakes_.size() == size()) {
    if (namesakes_.back() == graph::kNoNode) {
      by_words_.erase(HashWords(entry.statement));
    } else {
      by_words_[HashWords(entry.statement)] = namesakes_.back();
    }
    namesakes_.pop_back();
  }
  entries_.pop_back();
}

}  // namespace forge::session
