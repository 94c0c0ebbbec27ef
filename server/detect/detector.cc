#include "server/detect/detector.h"

#include <algorithm>
#include <utility>

#include "server/claims/alignment.h"
#include "server/detect/budgets.h"
#include "server/detect/conflict.h"
#include "server/detect/examination.h"
#include "server/detect/notes.h"
#include "server/detect/related.h"
#include "server/detect/rewording.h"
#include "server/detect/rivals.h"
#include "server/detect/suspects.h"
#include "server/detect/timeline.h"

namespace forge::detect {
namespace {

void List(Casebook& book, Node belief, const claims::Reading& reading) {
  book.index.Add(belief, reading, book.general(belief));
  book.written.Add(belief, reading, book.general(belief));
  if (book.kind(belief) == Kind::kAction && !reading.read_only) book.changes.Add(belief, reading);
}

void Unlist(Casebook& book, Node belief) {
  const claims::Reading& reading = book.readings[belief];
  book.index.Remove(belief, reading, book.general(belief));
  book.written.Remove(belief, reading, book.general(belief));
  if (book.kind(belief) == Kind::kAction && !reading.read_only) book.changes.Remove(belief, reading);
}

}  // namespace

Detector::Detector(const graph::Graph& graph, const Dossier& dossier, const claims::Vocabulary& vocabulary)
    : book_(std::make_unique<Casebook>(graph, dossier, vocabulary)) {}
Detector::~Detector() = default;

Casebook& Detector::Open() const {
  book_->readings.Trim();
  book_->cut_short = false;
  book_->changes_to_try = kMostChangesTried;
  return *book_;
}

const Settings& Detector::settings() const { return book_->settings; }
void Detector::set_settings(const Settings& settings) { book_->settings = settings; }
const claims::Reading& Detector::reading(Node belief) const { return Open().readings[belief]; }

void Detector::Admit(Node belief, claims::Reading reading, std::string_view packed,
                     std::optional<Node> observed_before) {
  if (observed_before) book_->observed_before[belief] = *observed_before;
  if (book_->general(belief) && book_->kind(belief) != Kind::kAction) book_->guesses.push_back(belief);
  List(*book_, belief, reading);
  Open().readings.Append(std::move(reading), packed);
}

void Detector::RemoveLast() {
  const Node belief = book_->readings.size() - 1;
  Unlist(*book_, belief);
  book_->readings.RemoveLast();
  book_->observed_before.erase(belief);
  book_->ForgetKeywords(belief);
  if (!book_->guesses.empty() && book_->guesses.back() == belief) book_->guesses.pop_back();
}

void Detector::Reread(Node belief, claims::Reading reading, std::string_view packed) {
  Unlist(Open(), belief);
  List(*book_, belief, reading);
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

std::vector<Node> Detector::FarDownstream(Node belief) const {
  const Casebook& book = Open();
  std::vector<Node> later;
  if (book.graph.stands(belief)) AddLaterRivals(book, belief, later);
  if (book.kind(belief) != Kind::kAction) return later;
  // While a change stood, it may have kept any two written claims apart.
  const std::span<const Node> writers = book.written.beliefs();
  const std::span<const Node> after(std::ranges::upper_bound(writers, belief), writers.end());
  later.insert(later.end(), after.begin(), after.begin() + std::min(after.size(), 4 * kMostDownstream));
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
    const std::vector<Encounter> before = PlainEncounters(book, promise, failed);
    const std::vector<Encounter> after = PlainEncounters(book, promise, observation);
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

std::vector<Relation> Detector::FindRelated(Node belief, size_t limit, RelatedOptions options) const {
  const Casebook& book = Open();
  const std::vector<Node> neighbours = book.Neighbours(belief, options.earlier_only ? belief : book.readings.size());
  std::vector<Relation> relations = Relate(belief, GatherCandidates(book, belief, neighbours, options));
  relations.resize(std::min(relations.size(), limit));
  return relations;
}

std::vector<Relation> Detector::Relate(Node belief, std::span<const Node> others) const {
  std::vector<Relation> relations;
  for (const Candidate& other : RankCandidates(Open(), belief, others)) {
    relations.push_back({other.belief, other.likelihood, Compare(*book_, belief, other.belief)});
  }
  return relations;
}

std::vector<Node> Detector::FindReworded(Node belief, absl::FunctionRef<bool(Node)> wanted) const {
  const Casebook& book = Open();
  std::vector<Node> found;
  for (const Neighbour& other : book.index.Before(belief, book.readings[belief])) {
    if (wanted(other.belief) && Rewords(book, other.belief, belief)) found.push_back(other.belief);
  }
  return found;
}

std::optional<Node> Detector::ActionBehind(Node expectation) const { return detect::ActionBehind(*book_, expectation); }

std::optional<Node> Detector::ChangeBefore(Node observation, Node expectation) const {
  const Casebook& book = Open();
  return ChangeBetween(book, expectation, book.moment(observation), {expectation});
}

bool Detector::IsChange(Node belief) const {
  return book_->kind(belief) == Kind::kAction && book_->changes.contains(belief);
}

bool Detector::ChangedSince(Node belief) const {
  const Changes::List changes = book_->changes.all();
  return std::any_of(std::ranges::upper_bound(changes, belief), changes.end(),
                     [&](Node action) { return !book_->graph.retracted(action); });
}

}  // namespace forge::detect
