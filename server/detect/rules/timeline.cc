#include "server/detect/rules/timeline.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "server/detect/model/budgets.h"
#include "server/detect/rules/pairs.h"
#include "server/detect/sameness/alignment.h"

namespace forge::detect {
namespace {

using claims::Term;
using claims::Topic;

// The changes before a moment, latest first.
auto Backwards(Changes::List changes, double to) {
  const auto end = std::ranges::lower_bound(changes, to, {}, [](Node action) { return static_cast<double>(action); });
  return std::views::reverse(changes.first(end - changes.begin()));
}

// The latest change in these lists, between two moments, that passes the test. A refuted action did not work, but it
// was done, so only a retraction takes a change away. Past a budget any change passes, which errs towards silence.
template <typename Test>
std::optional<Node> FindChange(const SessionView& session, std::span<const Changes::List> lists, double from, double to,
                               BeliefClaim about, Test test) {
  const claims::Claim* first = about.claim != nullptr || session.readings[about.belief].claims.empty()
                                   ? about.claim
                                   : session.readings[about.belief].claims.data();
  const bool written = first != nullptr && first->written();
  size_t tries_for_prose = kMostChanges;
  size_t& tries = written ? session.changes_to_try : tries_for_prose;
  std::optional<Node> latest;
  for (const Changes::List list : lists) {
    for (const Node change : Backwards(list, to)) {
      if (change <= from || change <= latest) break;
      if (session.graph.retracted(change)) continue;
      session.cut_short = session.cut_short || (written && tries == 0);
      if (tries == 0 || test(change)) latest = change;
      if (tries > 0) --tries;
    }
  }
  return latest;
}

std::optional<Node> LatestOf(const SessionView& session, Changes::List changes, double from, double to) {
  for (const Node change : Backwards(changes, to)) {
    if (change <= from) break;
    if (!session.graph.retracted(change)) return change;
  }
  return std::nullopt;
}

// The changes that can concern one of these beliefs, if there are any between the two moments.
std::vector<Changes::List> Mentioning(const SessionView& session, double from, double to, Node belief,
                                      std::optional<Node> also = std::nullopt) {
  std::vector<Changes::List> lists;
  if (!LatestOf(session, session.changes().all(), from, to)) return lists;
  session.changes().AppendMentioning(session.readings[belief], lists);
  if (also) session.changes().AppendMentioning(session.readings[*also], lists);
  return lists;
}

template <typename Test>
bool AnyTopic(const SessionView& session, BeliefClaim about, Test test) {
  const auto has = [&](const claims::Claim& claim) {
    return std::ranges::any_of(Topics(claim), [&](const Topic* topic) { return test(*topic); });
  };
  return about.claim != nullptr ? has(*about.claim) : std::ranges::any_of(session.readings[about.belief].claims, has);
}

bool Telling(const Term& term) {
  return term.sort != Term::Sort::kVague && term.sort != Term::Sort::kPart && term.slot != Term::Slot::kSource;
}

bool Says(const claims::Reading& reading, const Term& term) {
  return std::ranges::binary_search(
      reading.words, std::string_view(term.word).substr(term.word.starts_with('!') ? 1 : 0), std::less<>());
}

// "cache" covers cache.size, and any prose that speaks of the cache.
bool Affects(const SessionView& session, const Topic& name, BeliefClaim about) {
  return AnyTopic(session, about, [&](const Topic& topic) {
    if (Measure(name, topic).clash) return false;
    if (topic.written && !name.name.empty()) return topic.name == name.name || topic.name.starts_with(name.name + ".");
    if (name.terms.empty()) return topic.statistic == name.statistic;
    return std::ranges::any_of(name.terms,
                               [&](const Term& term) { return Says(session.readings[about.belief], term); });
  });
}

bool NamesAmongAffected(const SessionView& session, Node action, BeliefClaim about) {
  return std::ranges::any_of(session.readings[action].affects,
                             [&](const Topic& name) { return Affects(session, name, about); });
}

// Whether the action sets the very thing claimed. Words are enough: a missed lapse would be a false alarm.
bool Sets(const SessionView& session, Node action, BeliefClaim about) {
  if (NamesAmongAffected(session, action, about) ||
      !Encounters(session, std::min(action, about.belief), std::max(action, about.belief)).empty())
    return true;
  const claims::Reading& done = session.readings[action];
  return done.affects.empty() && AnyTopic(session, about, [&](const Topic& topic) {
           const auto telling = std::ranges::count_if(topic.terms, Telling);
           const auto said =
               std::ranges::count_if(topic.terms, [&](const Term& term) { return Telling(term) && Says(done, term); });
           const bool gives_value = std::ranges::any_of(done.claims, [](const claims::Claim& claim) {
             return claim.atom() != nullptr && claim.atom()->value.index() > 0;
           });
           return said > 0 && (gives_value ? 3 * said >= telling : 3 * said >= 2 * telling);
         });
}

// Whether an observation before `end` has been compared with what an expectation or an action promised.
bool Tested(const SessionView& session, Node promise, double start, Node end) {
  std::vector<Node> followers;
  session.index().AppendFollowers(promise, session.readings[promise], true, followers);
  std::ranges::sort(followers);
  followers.erase(std::unique(followers.begin(), followers.end()), followers.end());
  return std::ranges::any_of(followers, [&](Node observation) {
    return observation < end && !session.general(observation) && session.graph.stands(observation) &&
           session.moment(observation) > start && !Encounters(session, promise, observation).empty();
  });
}

Timing Lapsed(std::optional<Node> change) { return change ? Timing{Comparability::kLapsed, change} : Timing{}; }

Timing Promised(const SessionView& session, BeliefClaim promise, Node observation, bool pinned) {
  const bool expectation = session.kind(promise.belief) == Kind::kExpectation;
  const std::optional<Node> behind = expectation ? ActionBehind(session, promise.belief) : std::nullopt;
  const double start = behind.value_or(promise.belief);
  const double end = session.moment(observation);
  if (session.general(observation)) return {Comparability::kAssertsNothing};
  if (end < start) return {Comparability::kSeparatedByChange, expectation ? behind : promise.belief};
  if (pinned) return {};
  const double made = promise.belief;
  if (const auto undoing = session.facts.reverted_by(behind.value_or(promise.belief)); undoing && *undoing < end)
    return Lapsed(undoing);
  // An expectation also lapses when what its action set is set again.
  const auto overrides = [&](Node action) {
    return Sets(session, action, promise) || (behind && !Encounters(session, *behind, action).empty());
  };
  if (const auto setter =
          FindChange(session, Mentioning(session, made, end, promise.belief, behind), made, end, promise, overrides))
    return Lapsed(setter);
  const auto change = ChangeBetween(session, made, end, promise);
  if (!change) return {};
  // The reader may have missed the test of an expectation in prose. It would not have missed that of a written one.
  const bool in_prose = expectation && (promise.claim == nullptr || !promise.claim->written());
  const bool over =
      (in_prose && Superseded(session, promise, observation)) || Tested(session, promise.belief, start, *change);
  return Lapsed(over ? change : std::nullopt);
}

// Whether an inference rests on an observation and on nothing later, and so speaks of the moment of that.
bool DrawnFrom(const SessionView& session, Node inference, Node observation) {
  if (session.kind(inference) != Kind::kInference || session.general(observation)) return false;
  const std::span<const graph::Edge> premises = session.graph.premises(inference);
  return !premises.empty() && std::ranges::max(premises, {}, &graph::Edge::target).target == observation;
}

bool Promises(Kind kind) { return kind == Kind::kExpectation || kind == Kind::kAction; }

}  // namespace

std::optional<Node> ChangeBetween(const SessionView& session, double from, double to, BeliefClaim about) {
  const std::optional<Node> unscoped = LatestOf(session, session.changes().unscoped(), from, to);
  if (unscoped) from = *unscoped;
  const std::optional<Node> scoped =
      FindChange(session, Mentioning(session, from, to, about.belief), from, to, about,
                 [&](Node action) { return NamesAmongAffected(session, action, about); });
  return scoped ? scoped : unscoped;
}

bool PlainlyExplained(const SessionView& session, BeliefClaim earlier, Node later) {
  const double from = session.moment(earlier.belief);
  const double to = session.moment(later);
  const auto explains = [&](Node action) {
    return session.facts.author(action) == session.facts.author(later) &&
           (session.readings[action].affects.empty() || NamesAmongAffected(session, action, earlier));
  };
  return FindChange(session, Mentioning(session, from, to, earlier.belief, later), from, to, earlier, explains)
      .has_value();
}

bool Superseded(const SessionView& session, BeliefClaim expectation, Node observation) {
  const double end = session.moment(observation);
  for (Node next = expectation.belief + 1; next < observation; ++next) {
    if (next - expectation.belief == kLargestGroup || !session.general(next))
      return ChangeBetween(session, next, end, expectation).has_value();
    if (session.kind(next) == Kind::kExpectation &&
        ChangeBetween(session, expectation.belief, std::min<double>(next, end), expectation))
      return true;
  }
  return false;
}

std::optional<Node> ActionBehind(const SessionView& session, Node expectation) {
  std::optional<Node> latest;
  for (const graph::Edge& edge : session.graph.premises(expectation)) {
    if (session.kind(edge.target) == Kind::kAction && edge.target < expectation &&
        !session.graph.retracted(edge.target))
      latest = std::max(latest.value_or(0), edge.target);
  }
  return latest ? latest
                : LatestOf(session, session.changes().all(), session.moment(expectation) - kRecentBeliefs - 1,
                           expectation);
}

Timing Together(const SessionView& session, BeliefClaim one, BeliefClaim other, bool pinned) {
  if (one.belief == other.belief) return {};
  if (Promises(session.kind(one.belief))) return Promised(session, one, other.belief, pinned);
  if (Promises(session.kind(other.belief))) return Promised(session, other, one.belief, pinned);
  if (pinned || DrawnFrom(session, other.belief, one.belief)) return {};
  if (session.moment(one.belief) > session.moment(other.belief)) std::swap(one, other);
  const double from = session.moment(one.belief);
  const double to = session.moment(other.belief);
  // A hypothesis is about things as they were, so the fix that it prompts does not refute it.
  if (!session.general(one.belief) || session.kind(one.belief) == Kind::kHypothesis) {
    const auto change = ChangeBetween(session, from, to, one);
    return change ? Timing{Comparability::kSeparatedByChange, change} : Timing{};
  }
  // A conclusion that was acted on is over.
  if (session.kind(one.belief) == Kind::kInference) {
    for (const Node dependent : session.graph.dependents(one.belief) | std::views::take(kMostAncestors)) {
      if (dependent > from && dependent < to && session.changes().contains(dependent) &&
          !session.graph.retracted(dependent))
        return Lapsed(dependent);
    }
  }
  return Lapsed(FindChange(session, Mentioning(session, from, to, one.belief), from, to, one,
                           [&](Node action) { return Sets(session, action, one); }));
}

}  // namespace forge::detect
