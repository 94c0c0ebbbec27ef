#include "server/detect/rules/rivals.h"

#include <algorithm>
#include <ranges>

#include "absl/container/flat_hash_set.h"
#include "server/detect/model/budgets.h"
#include "server/detect/rules/pairs.h"
#include "server/detect/rules/timeline.h"

namespace forge::detect {
namespace {

using claims::Claim;
using claims::Qualifier;
using Entry = WrittenIndex::Entry;
using List = WrittenIndex::List;
using Source = WrittenIndex::Source;

// The part of a list from one belief on and before another.
List Within(List list, Node first, Node end) {
  const auto begin = std::ranges::lower_bound(list, first, {}, &Entry::belief);
  return {begin, std::max(begin, std::ranges::lower_bound(list, end, {}, &Entry::belief))};
}

// Takes one from what is left of a budget, or notes that nothing is.
bool Spend(const SessionView& session, size_t& left) {
  session.cut_short = session.cut_short || left == 0;
  if (left == 0) return false;
  --left;
  return true;
}

class RivalSearch {
 public:
  RivalSearch(const SessionView& session, Node belief, std::vector<Node>& found)
      : session_(session), belief_(belief), found_(found) {}

  void Run() {
    for (const Claim& claim : session_.readings[belief_].claims) {
      if (!claim.written() || claim.atom() == nullptr) continue;
      const claims::Topic& topic = claim.atom()->topic;
      for (const List list : session_.written().About(topic, Source::kGeneral)) Scan(Within(list, 0, belief_));
      const auto observed = session_.written().About(topic, Source::kObserved);
      const Node first = observed.empty() ? 0 : FirstObservationInForce(claim);
      for (const List list : observed) Scan(Within(list, first, belief_));
    }
  }

 private:
  // What was observed before the last change conflicts with nothing after it, unless it is of one run or commit.
  Node FirstObservationInForce(const Claim& claim) const {
    const auto timeless = [](const Qualifier& qualifier) { return qualifier.pins || qualifier.every(); };
    const bool promise = session_.kind(belief_) == Kind::kExpectation || session_.kind(belief_) == Kind::kAction;
    if (promise || std::ranges::any_of(claim.atom()->topic.scope, timeless)) return 0;
    return ChangeBetween(session_, -1, session_.moment(belief_), {belief_, &claim}).value_or(0);
  }

  void Scan(List list) {
    for (const Entry& entry : std::views::reverse(list)) {
      if (rivals_ == kMostRivals || !Spend(session_, entries_)) return;
      const Node other = entry.belief;
      if (!session_.graph.stands(other) || harmless_.contains(entry.claim) || !MayConflict(other)) continue;
      if (session_.effort_left <= effort_to_leave_) comparisons_ = 0;
      if (!Spend(session_, comparisons_)) return;
      const std::vector<Encounter> encounters = Encounters(session_, other, belief_);
      const auto conflicts = [](const Encounter& encounter) {
        return encounter.later.claim->written() && encounter.agreement == claims::Agreement::kConflict;
      };
      if (std::ranges::none_of(encounters, conflicts)) {
        // Noise is between measurements, so an assumption of the same value may still conflict.
        if (std::ranges::count(encounters, claims::Agreement::kNoise, &Encounter::agreement) == 0)
          harmless_.insert(entry.claim);
        continue;
      }
      if (!Spend(session_, timings_)) return;
      if (std::ranges::any_of(encounters, [&](const Encounter& encounter) {
            return conflicts(encounter) &&
                   Together(session_, encounter.earlier, encounter.later, encounter.pinned).together();
          })) {
        Take(other);
      }
    }
  }

  // What can be told without reading the other belief. Doubted beliefs are only mentioned, so a few of them will do.
  bool MayConflict(Node other) const {
    if (session_.facts.sample(other) && session_.facts.sample(belief_)) return false;
    const auto promise = [&](Node belief) {
      return session_.kind(belief) == Kind::kExpectation || session_.kind(belief) == Kind::kAction;
    };
    if ((promise(other) && session_.general(belief_)) || (promise(belief_) && session_.general(other))) return false;
    if (session_.kind(other) == Kind::kHypothesis && session_.general(belief_)) return false;
    return (CanConflict(other) || doubted_ < kMostDoubted) && std::ranges::count(found_, other) == 0;
  }

  bool CanConflict(Node other) const { return session_.firm(other) || session_.kind(other) == Kind::kHypothesis; }

  // One that has its contradiction already takes no place from those that have none.
  void Take(Node other) {
    if (!CanConflict(other)) {
      ++doubted_;
    } else if (!session_.facts.ShareContradiction(other, belief_)) {
      ++rivals_;
    }
    found_.push_back(other);
  }

  const SessionView& session_;
  Node belief_;
  std::vector<Node>& found_;
  absl::flat_hash_set<uint64_t> harmless_;                   // Claims that conflict with none of the belief's.
  const size_t effort_to_leave_ = session_.effort_left / 2;  // For examining those that are found.
  size_t rivals_ = 0;
  size_t doubted_ = 0;
  size_t entries_ = kMostEntries;
  size_t comparisons_ = kMostComparisons;
  size_t timings_ = kMostTimings;
};

// Calls `visit` with the lists of claims that a relation may join to this one. A relation without a scope holds in any.
template <typename Visit>
void ForEachJoinedList(const SessionView& session, const Claim& claim, Visit visit) {
  for (const claims::Topic* topic : Topics(claim)) {
    visit(session.written().Named(*topic, Source::kRelation));
    if (claim.atom() != nullptr) continue;
    for (const Source source : {Source::kGeneral, Source::kObserved}) {
      if (topic->scope.empty()) {
        visit(session.written().Named(*topic, source));
      } else {
        std::ranges::for_each(session.written().About(*topic, source), visit);
      }
    }
  }
}

}  // namespace

void AddRivals(const SessionView& session, Node belief, std::vector<Node>& found) {
  RivalSearch(session, belief, found).Run();
}

std::vector<Node> JoinedByRelations(const SessionView& session, Node belief, Node end) {
  std::vector<Node> joined;
  size_t entries = kMostEntries;
  for (const Claim& claim : session.readings[belief].claims) {
    if (!claim.written()) break;
    ForEachJoinedList(session, claim, [&](List list) {
      absl::flat_hash_set<uint64_t> made;
      size_t room = kMostJoined;
      for (const Entry& entry : std::views::reverse(Within(list, 0, end))) {
        if (!Spend(session, entries)) return;
        if (!session.firm(entry.belief) || !made.insert(entry.claim).second) continue;
        if (!Spend(session, room)) return;
        joined.push_back(entry.belief);
      }
    });
  }
  std::ranges::sort(joined, std::greater());
  joined.erase(std::unique(joined.begin(), joined.end()), joined.end());
  return joined;
}

void AddLaterRivals(const SessionView& session, Node belief, std::vector<Node>& found) {
  size_t room = kMostDownstream;
  const auto take = [&](List list) {
    const List own = Within(list, belief, belief + 1);
    for (const Entry& entry : Within(list, belief + 1, graph::kNoNode)) {
      if (room == 0) return;
      if (std::ranges::count(own, entry.claim, &Entry::claim) > 0) continue;
      found.push_back(entry.belief);
      --room;
    }
  };
  for (const Claim& claim : session.readings[belief].claims) {
    if (!claim.written()) break;
    ForEachJoinedList(session, claim, take);
    if (claim.atom() == nullptr) continue;
    for (const Source source : {Source::kGeneral, Source::kObserved}) {
      std::ranges::for_each(session.written().About(claim.atom()->topic, source), take);
    }
  }
}

}  // namespace forge::detect
