#include "server/write/announce.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/container/btree_set.h"
#include "server/state/standings.h"
#include "server/view/sentences.h"
#include "server/view/views.h"

namespace forge::session {
namespace {

using graph::Kind;

constexpr size_t kQuotedBytes = 100;
constexpr size_t kEvidenceListed = 8;

// The beliefs whose standing or outcome a commit may have changed.
class Affected {
 public:
  explicit Affected(const Commit& commit) : state_(commit.state()) {
    for (const Node belief : commit.shaken()) AddWithWhatItDecides(belief);
    for (const log::Change& change : commit.record().changes()) AddNamedIn(change);
  }

  const absl::btree_set<Node>& beliefs() const { return beliefs_; }

 private:
  Node Find(const std::string& id) const { return *state_.beliefs().Find(id); }

  void AddNamedIn(const log::Change& change) {
    if (change.has_belief_added()) {
      const v1::NewBelief& added = change.belief_added().belief();
      if (added.kind() == v1::BELIEF_KIND_EXPECTATION) Add(Find(added.id()));
      for (const std::string& id : added.reverts()) AddWithWhatItDecides(Find(id));
    }
    if (change.has_belief_updated()) AddWithWhatItDecides(Find(change.belief_updated().belief_id()));
    if (change.has_belief_retracted()) AddWithWhatItDecides(Find(change.belief_retracted().belief_id()));
    if (change.has_belief_restored()) AddWithWhatItDecides(Find(change.belief_restored().belief_id()));
    if (change.has_evidence_changed()) Add(Find(change.evidence_changed().belief_id()));
    if (change.has_expectation_tested()) Add(Find(change.expectation_tested().belief_id()));
    if (change.has_contradiction_opened()) AddParties(change.contradiction_opened().heading());
    if (change.has_status_changed()) AddParties(change.status_changed().heading());
    if (change.has_dependency_added() || change.has_dependency_removed()) {
      const v1::Edge& edge = change.has_dependency_added() ? change.dependency_added() : change.dependency_removed();
      Add(Find(edge.belief_id()));
      Add(Find(edge.depends_on().id()));
    }
  }

  // An expectation brings any action that may be behind it.
  void Add(Node belief) {
    if (!beliefs_.insert(belief).second || state_.graph().kind(belief) != Kind::kExpectation) return;
    const auto add_if_action = [&](Node other) {
      if (state_.graph().kind(other) == Kind::kAction) beliefs_.insert(other);
    };
    for (const graph::Edge& edge : state_.graph().premises(belief)) add_if_action(edge.target);
    for (Node before = belief - std::min(belief, kImplicitReach); before < belief; ++before) add_if_action(before);
  }

  void AddParties(const log::Heading& heading) {
    AddParties(*state_.contradictions().Find(heading.contradiction_id()));
  }

  void AddParties(ContradictionNumber number) {
    const Contradiction& contradiction = state_.contradictions()[number];
    for (const Node member : contradiction.finding.beliefs) Add(member);
    for (const Node culprit : contradiction.culprits) Add(culprit);
  }

  void AddWithWhatItDecides(Node belief) {
    if (!expanded_.insert(belief).second) return;
    Add(belief);
    const BeliefDetails& details = state_.beliefs()[belief].details();
    for (const Node target : state_.graph().targets(belief)) Add(target);
    for (const Node expectation : details.tests) Add(expectation);
    for (const ContradictionNumber number : state_.contradictions().Involving(belief)) AddParties(number);
    if (state_.graph().kind(belief) != Kind::kAction) return;
    AddExpectationsNear(belief);
    for (const Node undone : details.reverts) {
      Add(undone);
      AddExpectationsNear(undone);
    }
  }

  void AddExpectationsNear(Node action) {
    for (const Node dependent : state_.graph().dependents(action)) Add(dependent);
    for (Node next = action + 1; next < state_.size() && next <= action + kImplicitReach; ++next) Add(next);
  }

  const State& state_;
  absl::btree_set<Node> beliefs_;
  absl::btree_set<Node> expanded_;
};

// A failure that opened a contradiction has its advice there.
void AdviseOnFailure(Commit& commit, Node action, const Trial& trial) {
  const State& state = commit.state();
  if (!state.contradictions().OpenInvolving(action).empty() || !state.graph().stands(action)) return;
  std::vector<Node> members = {action, *trial.seen};
  std::ranges::sort(members);
  const std::string diagnosis =
      PartialSuccess(state, action)
          ? "It took effect, but is not enough."
          : state.detector().Diagnose(members, detect::Pattern::kActionExpectationMismatch).suggestion.text;
  commit.Advise(fmt::format("{0} failed. {1} If you undo it, record that as an action with reverts: {0}.",
                            state.id(action), diagnosis));
}

void AnnounceBelief(Commit& commit, Node belief) {
  const State& state = commit.state();
  const Trial trial = TrialOf(state, belief);
  // Every attempt starts out pending, which is no news.
  const Announcement now{StandingOf(state, belief), trial.outcome == v1::ATTEMPT_OUTCOME_PENDING
                                                        ? v1::ATTEMPT_OUTCOME_UNSPECIFIED
                                                        : trial.outcome};
  const Announcement before = state.beliefs()[belief].details().announced;
  if (now == before) return;

  log::Change change;
  log::BeliefSettled& settled = *change.mutable_belief_settled();
  settled.set_belief_id(state.beliefs()[belief].id);
  settled.set_standing(now.standing);
  settled.set_outcome(now.outcome);
  settled.set_text(Narrator(state, Narrator::Plain(kQuotedBytes), commit.first_new_belief()).Sentence(belief));
  const std::vector<Node> evidence = DecidedBy(state, belief);
  for (const Node witness : std::span(evidence).first(std::min(evidence.size(), kEvidenceListed))) {
    settled.add_evidence_ids(state.beliefs()[witness].id);
  }
  // A retraction is news already.
  const bool overturned = (now.standing == v1::STANDING_REFUTED) != (before.standing == v1::STANDING_REFUTED);
  if (overturned && !state.graph().retracted(belief)) {
    for (const std::string_view author : AffectedAuthors(state, belief, commit.author())) {
      settled.add_affected_authors(std::string(author));
    }
  }
  commit.Apply(std::move(change));
  if (now.outcome == v1::ATTEMPT_OUTCOME_FAILED && before.outcome != now.outcome && state.detector().IsChange(belief)) {
    AdviseOnFailure(commit, belief, trial);
  }
}

void AnnounceConclusion(Commit& commit) {
  const State& state = commit.state();
  const std::optional<Node> cause = state.cause();
  if (!cause || state.graph().stands(*cause) == (state.overview().state() == v1::SESSION_STATE_SOLVED)) return;
  log::Change change;
  v1::Conclusion& conclusion = *change.mutable_concluded() = state.overview().conclusion();
  conclusion.clear_reopened_because();
  if (!state.graph().stands(*cause)) {
    conclusion.set_reopened_because("its cause " + Narrator(state, Narrator::Plain(kQuotedBytes)).Sentence(*cause));
  }
  commit.Advise(state.graph().stands(*cause)
                    ? fmt::format("The session is solved again: its cause {} stands.", state.id(*cause))
                    : fmt::format("The session has reopened: {}.", conclusion.reopened_because()));
  commit.Apply(std::move(change));
}

}  // namespace

void Announce(Commit& commit) {
  for (const Affected affected(commit); const Node belief : affected.beliefs()) AnnounceBelief(commit, belief);
  AnnounceConclusion(commit);
}

void AnnounceAll(Commit& commit) {
  for (Node belief = 0; belief < commit.state().size(); ++belief) AnnounceBelief(commit, belief);
}

}  // namespace forge::session
