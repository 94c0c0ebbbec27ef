#include "server/detect/detector.h"

#include <algorithm>
#include <utility>

#include "server/detect/advice/notes.h"
#include "server/detect/advice/related.h"
#include "server/detect/advice/rewording.h"
#include "server/detect/advice/suspects.h"
#include "server/detect/examination.h"
#include "server/detect/model/budgets.h"
#include "server/detect/rules/conflict.h"
#include "server/detect/rules/rivals.h"
#include "server/detect/rules/timeline.h"
#include "server/detect/sameness/alignment.h"

namespace forge::detect {

Detector::Detector(const graph::Graph& graph, const BeliefFacts& facts, const claims::Vocabulary& vocabulary)
    : session_(std::make_unique<SessionView>(graph, facts, vocabulary)) {}
Detector::~Detector() = default;

SessionView& Detector::Open() const {
  session_->readings.Trim();
  session_->cut_short = false;
  session_->changes_to_try = kMostChangesTried;
  session_->effort_left = kMostEffort;
  return *session_;
}

const Settings& Detector::settings() const { return session_->settings; }
void Detector::set_settings(const Settings& settings) { session_->settings = settings; }
const claims::Reading& Detector::reading(Node belief) const { return Open().readings[belief]; }

void Detector::Admit(Node belief, std::string_view packed, std::optional<Node> observed_before) {
  if (observed_before) session_->observed_before[belief] = *observed_before;
  session_->Append(packed);
}

void Detector::RemoveLast() { session_->RemoveLast(); }
void Detector::Reread(Node belief, std::string_view packed) { Open().Replace(belief, packed); }
bool Detector::IndexSome() const { return session_->ListSome(); }

Examination Detector::Examine(Node belief, Detail detail, Budget& budget) const {
  Open().effort_left = budget.effort;
  Examination examination = detect::Examine(*session_, belief, detail, budget);
  budget.effort = session_->effort_left;
  return examination;
}

std::vector<Node> Detector::Downstream(Node belief) const {
  const SessionView& session = Open();
  std::vector<Node> later;
  const auto follow = [&](Node node) {
    session.index().AppendFollowers(node, session.readings[node], session.general(node), later);
  };
  const auto deduplicate = [&] {
    std::ranges::sort(later);
    later.erase(std::unique(later.begin(), later.end()), later.end());
  };
  follow(belief);
  // An action stands between any two beliefs. So does a belief in a chain of relations, or one that an expectation's
  // lapse turns on, but only between those near it.
  const bool chained = std::ranges::any_of(session.readings[belief].claims,
                                           [](const claims::Claim& claim) { return claim.atom() == nullptr; });
  const size_t reach = session.kind(belief) == Kind::kAction ? kMostDownstream
                       : chained                             ? 4 * kLargestGroup
                                                             : kLargestGroup;
  for (size_t next = belief + 1; next < session.readings.size() && next <= belief + reach; ++next)
    later.push_back(next);
  deduplicate();
  return later;
}

std::vector<Node> Detector::FarDownstream(Node belief) const {
  const SessionView& session = Open();
  std::vector<Node> later;
  if (session.graph.stands(belief)) AddLaterRivals(session, belief, later);
  if (session.kind(belief) != Kind::kAction) return later;
  // While a change stood, it may have kept any two written claims apart.
  const std::span<const Node> writers = session.written().beliefs();
  const std::span<const Node> after(std::ranges::upper_bound(writers, belief), writers.end());
  later.insert(later.end(), after.begin(), after.begin() + std::min(after.size(), 4 * kMostDownstream));
  return later;
}

std::optional<bool> Detector::StillConflict(std::span<const Node> members, Budget& budget) const {
  return InConflict(Open(), members, budget);
}

bool Detector::Mends(Node observation, std::span<const Node> members) const {
  const SessionView& session = Open();
  const Node failed = members.back();
  if (failed >= observation || session.general(observation) ||
      !ChangeBetween(session, session.moment(failed), session.moment(observation), {failed}))
    return false;
  return std::ranges::any_of(members, [&](Node promise) {
    if (!session.general(promise) || promise == failed) return false;
    const std::vector<Encounter> before = PlainEncounters(session, promise, failed);
    const std::vector<Encounter> after = PlainEncounters(session, promise, observation);
    if (before.empty() || after.empty() || after[0].agreement == claims::Agreement::kConflict) return false;
    // The very claim that failed must now hold, and where it failed: a good layer 0 does not mend layer 2.
    return std::ranges::any_of(after, [&](const Encounter& now) {
      const Overlap overlap = Measure(before[0].later.claim->atom()->topic, now.later.claim->atom()->topic);
      return now.earlier.claim == before[0].earlier.claim && !overlap.clash &&
             (overlap.first.names == 0 || overlap.second.names == 0);
    });
  });
}

Finding Detector::Classify(std::vector<Node> members, std::string description) const {
  std::ranges::sort(members);
  Conflict conflict{.reason = description.empty() ? "a caller reports that they conflict" : description};
  for (const Node member : members) conflict.said.push_back({member});
  Finding finding = Judge(Open(), conflict);
  if (!description.empty()) finding.description = std::move(description);
  return finding;
}

Diagnosis Detector::Diagnose(std::span<const Node> members, Pattern pattern) const {
  return detect::Diagnose(Open(), members, pattern);
}

std::vector<Relation> Detector::FindRelated(Node belief, size_t limit, RelatedOptions options) const {
  const SessionView& session = Open();
  const std::vector<Node> neighbours =
      session.Neighbours(belief, options.earlier_only ? belief : session.readings.size());
  std::vector<Relation> relations = Relate(belief, GatherCandidates(session, belief, neighbours, options));
  relations.resize(std::min(relations.size(), limit));
  return relations;
}

std::vector<Relation> Detector::Relate(Node belief, std::span<const Node> others) const {
  std::vector<Relation> relations;
  for (const Candidate& other : RankCandidates(Open(), belief, others)) {
    relations.push_back({other.belief, other.likelihood, Compare(*session_, belief, other.belief)});
  }
  return relations;
}

std::vector<Node> Detector::FindReworded(Node belief, absl::FunctionRef<bool(Node)> wanted) const {
  const SessionView& session = Open();
  std::vector<Node> found;
  for (const Neighbour& other : session.index().Before(belief, session.readings[belief])) {
    if (wanted(other.belief) && Rewords(session, other.belief, belief)) found.push_back(other.belief);
  }
  return found;
}

std::optional<Node> Detector::ActionBehind(Node expectation) const {
  return detect::ActionBehind(*session_, expectation);
}

std::optional<Node> Detector::ChangeBefore(Node observation, Node expectation) const {
  const SessionView& session = Open();
  return ChangeBetween(session, expectation, session.moment(observation), {expectation});
}

size_t Detector::estimated_bytes() const { return session_->estimated_bytes(); }

bool Detector::IsChange(Node belief) const {
  return session_->kind(belief) == Kind::kAction && session_->changes().contains(belief);
}

bool Detector::ChangedSince(Node belief) const {
  const Changes::List changes = session_->changes().all();
  return std::any_of(std::ranges::upper_bound(changes, belief), changes.end(),
                     [&](Node action) { return !session_->graph.retracted(action); });
}

}  // namespace forge::detect
