#include "server/detect/detector.h"

#include <algorithm>
#include <utility>

#include "server/claims/alignment.h"
#include "server/detect/budgets.h"
#include "server/detect/conflict.h"
#include "server/detect/examination.h"
#include "server/detect/notes.h"
#include "server/detect/suspects.h"
#include "server/detect/timeline.h"

namespace forge::detect {

Detector::Detector(const graph::Graph& graph, const Dossier& dossier)
    : book_(std::make_unique<Casebook>(graph, dossier)) {}
Detector::~Detector() = default;

Casebook& Detector::Open() const {
  book_->readings.Trim();
  return *book_;
}

const Settings& Detector::settings() const { return book_->settings; }
void Detector::set_settings(const Settings& settings) { book_->settings = settings; }
const claims::Reading& Detector::reading(Node belief) const { return Open().readings[belief]; }

void Detector::Admit(Node belief, claims::Reading reading, std::string_view packed,
                     std::optional<Node> observed_before) {
  if (observed_before) book_->observed_before[belief] = *observed_before;
  if (book_->kind(belief) == Kind::kAction && !reading.read_only) book_->changes.push_back(belief);
  book_->index.Add(belief, reading, book_->general(belief));
  Open().readings.Append(std::move(reading), packed);
}

void Detector::RemoveLast() {
  const Node belief = book_->readings.size() - 1;
  book_->index.Remove(belief, book_->readings[belief], book_->general(belief));
  book_->readings.RemoveLast();
  book_->observed_before.erase(belief);
  if (!book_->changes.empty() && book_->changes.back() == belief) book_->changes.pop_back();
}

void Detector::Reread(Node belief, claims::Reading reading, std::string_view packed) {
  const claims::Reading& held = Open().readings[belief];
  if (book_->kind(belief) == Kind::kAction && held.read_only != reading.read_only) {
    const auto place = std::ranges::lower_bound(book_->changes, belief);
    reading.read_only ? book_->changes.erase(place) : book_->changes.insert(place, belief);
  }
  book_->index.Remove(belief, held, book_->general(belief));
  book_->index.Add(belief, reading, book_->general(belief));
  book_->readings.Replace(belief, std::move(reading), packed);
}

Examination Detector::Examine(Node belief, Detail detail, Budget& budget) const {
  return detect::Examine(Open(), belief, detail, budget);
}

std::vector<Node> Detector::Downstream(Node belief) const {
  const Casebook& book = Open();
  std::vector<Node> later;
  const auto follow = [&](Node node) {
    book.index.AppendFollowers(node, book.readings[node], book.general(node), later);
  };
  const auto deduplicate = [&] {
    std::ranges::sort(later);
    later.erase(std::unique(later.begin(), later.end()), later.end());
  };
  follow(belief);
  // An action stands between any two beliefs. So does a belief in a chain of relations, or one that an expectation's
  // lapse turns on, but only between those near it.
  const bool chained = std::ranges::any_of(book.readings[belief].claims,
                                           [](const claims::Claim& claim) { return claim.atom() == nullptr; });
  const size_t reach = book.kind(belief) == Kind::kAction ? kMostDownstream
                       : chained                          ? 4 * kLargestGroup
                                                          : kLargestGroup;
  for (size_t next = belief + 1; next < book.readings.size() && next <= belief + reach; ++next) later.push_back(next);
  deduplicate();
  return later;
}

bool Detector::StillConflict(std::span<const Node> members, Budget& budget) const {
  return InConflict(Open(), members, budget);
}

bool Detector::Mends(Node observation, std::span<const Node> members) const {
  const Casebook& book = Open();
  const Node failed = members.back();
  if (failed >= observation || book.general(observation) ||
      !ChangeBetween(book, book.moment(failed), book.moment(observation), {failed}))
    return false;
  return std::ranges::any_of(members, [&](Node promise) {
    if (!book.general(promise) || promise == failed) return false;
    const std::vector<Encounter> before = Encounters(book, promise, failed);
    const std::vector<Encounter> after = Encounters(book, promise, observation);
    if (before.empty() || after.empty() || after[0].agreement == claims::Agreement::kConflict) return false;
    // The very claim that failed must now hold, and where it failed: a good layer 0 does not mend layer 2.
    return std::ranges::any_of(after, [&](const Encounter& now) {
      const claims::Overlap overlap = Measure(before[0].later.claim->atom()->topic, now.later.claim->atom()->topic);
      return now.earlier.claim == before[0].earlier.claim && !overlap.clash &&
             (overlap.first.names == 0 || overlap.second.names == 0);
    });
  });
}

Finding Detector::Classify(std::vector<Node> members, std::string description) const {
  std::ranges::sort(members);
  Conflict conflict{.reason = description.empty() ? "a caller reports that they conflict" : description};
  for (const Node member : members) conflict.testimony.push_back({member});
  Finding finding = Judge(Open(), conflict);
  if (!description.empty()) finding.description = std::move(description);
  return finding;
}

Diagnosis Detector::Diagnose(std::span<const Node> members, Pattern pattern) const {
  return detect::Diagnose(Open(), members, pattern);
}

std::vector<Relation> Detector::FindRelated(Node belief, size_t limit, bool earlier_only, bool include_skipped) const {
  std::vector<Relation> relations;
  for (const Node other : book_->Neighbours(belief, earlier_only ? belief : book_->readings.size())) {
    const Relation relation = Relate(belief, other);
    if (include_skipped || relation.comparability == Comparability::kUndecided) relations.push_back(relation);
  }
  std::ranges::stable_sort(relations, std::greater(), &Relation::similarity);
  relations.resize(std::min(relations.size(), limit));
  return relations;
}

Relation Detector::Relate(Node belief, Node other) const {
  return {other, Similarity(Open(), belief, other), Compare(*book_, belief, other)};
}

std::vector<Node> Detector::Search(std::span<const std::string> words) const {
  return book_->index.WithAllWords(words);
}

bool Detector::ChangedSince(Node belief) const {
  const auto after = std::ranges::upper_bound(book_->changes, belief);
  return std::any_of(after, book_->changes.end(), [&](Node action) { return book_->graph.standing(action); });
}

}  // namespace forge::detect
