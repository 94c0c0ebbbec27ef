#include "server/write/review.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/graph/evidence.h"
#include "server/state/standings.h"
#include "server/view/views.h"

namespace forge::session {
namespace {

constexpr size_t kContradictionsPerBelief = 3;
constexpr size_t kMostSuspecting = 4096;
constexpr size_t kMostFarQueued = 1 << 20;
constexpr std::string_view kUnfounded = "its beliefs no longer conflict";

bool IsNoise(const detect::Finding& finding) { return finding.severity == detect::Severity::kLow; }
bool IsMismatch(const detect::Finding& finding) {
  return finding.pattern == detect::Pattern::kActionExpectationMismatch;
}

void FillHeading(const State& state, ContradictionNumber number, const detect::Finding& finding,
                 log::Heading* heading) {
  heading->set_contradiction_id(ContradictionId(number));
  heading->set_severity(static_cast<v1::Severity>(finding.severity));
  for (const Node member : finding.beliefs) heading->add_belief_ids(state.beliefs()[member].id);
  heading->set_description(finding.description);
}

// "b1 was retracted"
std::string Fall(const State& state, Node belief) {
  const std::vector<Node> against =
      state.graph().retracted(belief) ? std::vector<Node>() : EvidenceAgainst(state, belief);
  if (against.empty()) return fmt::format("{} was retracted", state.id(belief));
  return fmt::format("{} was refuted by {}", state.id(belief), state.id(against.front()));
}

std::optional<Node> HypothesisIn(const State& state, const detect::Finding& finding) {
  const auto found = std::ranges::find(finding.beliefs, graph::Kind::kHypothesis,
                                       [&](Node member) { return state.graph().kind(member); });
  return found == finding.beliefs.end() ? std::nullopt : std::optional(*found);
}

// The open contradictions that can suspect a belief: those of it, and of the nearest beliefs that rest on it.
absl::btree_set<ContradictionNumber> OpenAbove(const State& state, Node belief) {
  absl::btree_set<ContradictionNumber> cases;
  if (state.contradictions().open().empty()) return cases;
  std::vector<Node> reached = {belief};
  absl::flat_hash_set<Node> seen;
  for (size_t next = 0; next < reached.size(); ++next) {
    const std::span<const ContradictionNumber> open = state.contradictions().OpenInvolving(reached[next]);
    cases.insert(open.begin(), open.end());
    for (const Node dependent : state.graph().dependents(reached[next])) {
      if (reached.size() == kMostSuspecting) break;
      if (seen.insert(dependent).second) reached.push_back(dependent);
    }
  }
  return cases;
}

}  // namespace

uint32_t ApplyCap(const State& state, Node belief, detect::Examination& examination) {
  if (examination.findings.empty()) return examination.further_conflicts;
  size_t open = 0;
  size_t noise = 0;
  for (const ContradictionNumber number : state.contradictions().OwnedBy(belief)) {
    const Contradiction& held = state.contradictions()[number];
    if (held.report || held.refuted) continue;
    open += held.open() ? 1 : 0;
    noise += IsNoise(held.finding) ? 1 : 0;
  }
  uint32_t unopened = examination.further_conflicts;
  std::vector<detect::Finding> admitted;
  for (detect::Finding& finding : examination.findings) {
    if (IsNoise(finding) ? open + noise < kContradictionsPerBelief : open < kContradictionsPerBelief) {
      ++(IsNoise(finding) ? noise : open);
      admitted.push_back(std::move(finding));
    } else if (!IsNoise(finding)) {
      ++unopened;
    }
  }
  examination.findings = std::move(admitted);
  return unopened;
}

std::vector<detect::Finding> Analyse(const State& state, Node belief, v1::Analysis* analysis) {
  detect::Budget budget = detect::Budget::For(1);
  detect::Examination examination = state.detector().Examine(belief, detect::Detail::kForReply, budget);
  const uint32_t unopened = ApplyCap(state, belief, examination);
  ViewAnalysis(state, belief, examination, unopened, analysis);
  return std::move(examination.findings);
}

Review::Review(Commit& commit) : commit_(commit), state_(commit.state()), examined_(state_.size()) {}

// What turns on a belief may differ before and after the change, so it is asked both here and in Settle().
void Review::Amend(Node belief, log::Change change) {
  if (amended_.insert(belief).second) QueueDownstream(belief);
  stale_ = true;
  commit_.Apply(std::move(change));
}

// Other edges bear on conflicts only through confidence, which Settle() follows.
void Review::Relink(Node from, Node to, log::Change change) {
  const auto sets_time = [&](Node end) {
    return state_.graph().kind(end) == graph::Kind::kAction || state_.graph().kind(end) == graph::Kind::kExpectation;
  };
  if (sets_time(from) || sets_time(to) || state_.graph().kind(from) == graph::Kind::kInference) {
    Amend(from, std::move(change));
  } else {
    commit_.Apply(std::move(change));
  }
}

void Review::Retract(Node belief, const std::string& reason, const std::string& replaced_by) {
  PrepareForFall(belief);
  log::Change change;
  log::BeliefRetracted* retraction = change.mutable_belief_retracted();
  retraction->set_belief_id(state_.beliefs()[belief].id);
  retraction->set_excerpt(Excerpt(state_.statement(belief)));
  retraction->set_reason(reason);
  retraction->set_replaced_by(replaced_by);
  for (const std::string_view author : AffectedAuthors(state_, belief, commit_.author())) {
    retraction->add_affected_authors(std::string(author));
  }
  Amend(belief, std::move(change));
}

void Review::Restore(Node belief, const std::string& reason) {
  log::Change change;
  log::BeliefRestored* restoration = change.mutable_belief_restored();
  restoration->set_belief_id(state_.beliefs()[belief].id);
  restoration->set_excerpt(Excerpt(state_.statement(belief)));
  restoration->set_reason(reason);
  restored_ = belief;
  Amend(belief, std::move(change));
}

void Review::AddEvidence(Node target, graph::Evidence evidence, const std::string& reason) {
  if (std::ranges::count(state_.graph().evidence(target), evidence) > 0) return;
  if (!evidence.refutes) return ChangeEvidence(target, evidence, reason);
  v1::Report report;
  report.set_author(commit_.author());
  Refute(target, evidence.belief, state_.detector().Classify({target, evidence.belief}, ""), report, reason);
}

void Review::ClearEvidence(Node target, const std::string& reason) {
  if (!state_.graph().evidence(target).empty()) ChangeEvidence(target, std::nullopt, reason);
}

void Review::Refute(Node target, Node evidence, const detect::Finding& finding, const std::optional<v1::Report>& report,
                    const std::string& reason) {
  PrepareForFall(target);
  if (!state_.contradictions().Find(finding.beliefs)) {
    // If the rules see the conflict too, then undoing the refutation brings it back as an alarm.
    const bool dormant = !HypothesisIn(state_, finding) &&
                         state_.detector().StillConflict(finding.beliefs, TopUpBudget()).value_or(false);
    Resolve(Open(finding, report, target), fmt::format("{} was refuted by {}", state_.id(target), state_.id(evidence)),
            dormant);
  }
  ChangeEvidence(target, graph::Evidence{evidence, true}, reason);
}

void Review::NoteReverts(Node belief) {
  for (const Node undone : state_.beliefs()[belief].details().reverts) {
    for (const ContradictionNumber number : state_.contradictions().OpenInvolving(undone)) RecordDiagnosis(number);
    amended_.insert(undone);
    stale_ = true;
  }
}

// A belief that has fallen is no suspect, so this is the last chance to see where it was one.
void Review::PrepareForFall(Node belief) {
  for (const ContradictionNumber number : OpenAbove(state_, belief)) {
    const detect::Finding& finding = state_.contradictions()[number].finding;
    const bool member = std::ranges::binary_search(finding.beliefs, belief);
    if (!member && state_.detector().Diagnose(finding.beliefs, finding.pattern).suspects.front().belief != belief)
      continue;
    RecordDiagnosis(number);
    if (!member) blamed_.emplace_back(number, belief);
  }
}

void Review::ChangeEvidence(Node target, std::optional<graph::Evidence> evidence, const std::string& reason) {
  log::Change change;
  log::EvidenceChanged* changed = change.mutable_evidence_changed();
  changed->set_belief_id(state_.beliefs()[target].id);
  if (evidence) {
    changed->set_evidence_id(state_.beliefs()[evidence->belief].id);
    changed->set_refutes(evidence->refutes);
  }
  changed->set_reason(reason);
  Amend(target, std::move(change));
}

void Review::Settle() {
  stale_ = true;
  Drain();
}

void Review::FollowChanges() {
  stale_ = false;
  const double threshold = state_.settings().threshold;
  for (const graph::Change& move : commit_.Propagate()) {
    const bool crossed =
        graph::AtLeast(move.old_confidence, threshold) != graph::AtLeast(move.new_confidence, threshold);
    if (crossed || move.overturned || move.was_collapsed != move.collapsed) amended_.insert(move.node);
  }

  const ContradictionTable& contradictions = state_.contradictions();
  absl::btree_set<ContradictionNumber> cases;
  const auto gather = [&](std::span<const ContradictionNumber> more) { cases.insert(more.begin(), more.end()); };
  for (const Node belief : amended_) {
    if (commit_.Abandoned()) break;
    QueueDownstream(belief);
    QueueFarDownstream(belief);
    gather(contradictions.Involving(belief));
    gather(contradictions.ResolvedWith(belief));
    for (const Node undone : state_.beliefs()[belief].details().reverts) gather(contradictions.Involving(undone));
  }
  amended_.clear();
  for (const Node belief : queue_) gather(contradictions.OwnedBy(belief));
  for (const ContradictionNumber number : cases) {
    if (!commit_.Abandoned()) Reconsider(number);
  }
  for (const auto& [number, suspect] : std::exchange(blamed_, {})) ResolveByFall(number, suspect);
}

absl::Status Review::SettleAll() {
  commit_.Propagate();
  // Holding `examined_` back keeps the queue to the beliefs that have had their turn, since the rest will get one.
  const Node end = std::exchange(examined_, 0);
  for (ContradictionNumber number = 0; number < state_.contradictions().size(); ++number) Reconsider(number);
  while (examined_ < end) {
    FORGE_RETURN_IF_ERROR(commit_.call().Check());
    ExamineNext(nullptr);
  }
  return absl::OkStatus();
}

void Review::ExamineNext(v1::Analysis* analysis) {
  budget_.effort = detect::kMostEffort;  // So a belief gets the same examination in a batch as alone.
  Examine(examined_++, analysis);
  Drain();
}

std::optional<std::string> Review::WhyNotOpen(ContradictionNumber number, bool must_be_sure) {
  const Contradiction& contradiction = state_.contradictions()[number];
  const graph::Graph& graph = state_.graph();
  const std::vector<Node>& members = contradiction.finding.beliefs;
  // A retraction or a refutation is named first, being the cause of whatever else befell the members.
  for (const Node member : members) {
    if (!graph.stands(member) && !graph.collapsed(member)) return Fall(state_, member);
  }
  for (const Node member : members) {
    if (const std::optional<Node> cause = graph.collapsed_by(member)) {
      return fmt::format("{} collapsed when {}", state_.id(member), Fall(state_, *cause));
    }
    if (const std::optional<Node> undoing = state_.reverted_by(member)) {
      return fmt::format("{} was reverted by {}", state_.id(member), state_.id(*undoing));
    }
    if (graph.kind(member) == graph::Kind::kHypothesis) return fmt::format("{} is a hypothesis", state_.id(member));
    if (!state_.firm(member)) {
      return fmt::format("{} is at {:.4g}, below the threshold of {:g}", state_.id(member), graph.confidence(member),
                         state_.settings().threshold);
    }
  }
  if (contradiction.report) return std::nullopt;
  if (state_.settings().disabled[static_cast<size_t>(contradiction.finding.pattern)])
    return "its pattern is switched off";
  const std::optional<bool> conflict = state_.detector().StillConflict(members, TopUpBudget());
  if (conflict) return *conflict ? std::nullopt : std::optional<std::string>(kUnfounded);
  NoteUndecided(contradiction.owner());
  return must_be_sure ? std::optional<std::string>("it is undecided whether its beliefs conflict") : std::nullopt;
}

ContradictionNumber Review::Open(const detect::Finding& finding, const std::optional<v1::Report>& report,
                                 std::optional<Node> refuted) {
  const ContradictionNumber number = state_.contradictions().size();
  log::Change change;
  log::ContradictionOpened* opened = change.mutable_contradiction_opened();
  FillHeading(state_, number, finding, opened->mutable_heading());
  opened->set_pattern(static_cast<v1::Pattern>(finding.pattern));
  opened->mutable_explanation()->Add(finding.explanation.begin(), finding.explanation.end());
  opened->set_heuristic(finding.heuristic);
  if (report) *opened->mutable_report() = *report;
  if (refuted) opened->set_refuted_id(state_.beliefs()[*refuted].id);
  commit_.Apply(std::move(change));

  RecordDiagnosis(number);
  if (IsNoise(finding)) {
    Resolve(number, "noise: the values are too close to tell apart", /*dormant=*/false);
  } else if (!refuted) {
    QueueMenders(number);
    ResolveIfExplained(number);
  }
  return number;
}

void Review::RecordDiagnosis(ContradictionNumber number) {
  const Contradiction& contradiction = state_.contradictions()[number];
  log::Change change;
  log::Diagnosis* diagnosis = change.mutable_diagnosis();
  diagnosis->set_contradiction_id(ContradictionId(number));
  ViewDiagnosis(state_, contradiction.finding, diagnosis);
  if (diagnosis->SerializeAsString() != contradiction.diagnosis) commit_.Apply(std::move(change));
}

void Review::SetStatus(ContradictionNumber number, log::StatusChanged change) {
  const Contradiction& contradiction = state_.contradictions()[number];
  FillHeading(state_, number, contradiction.finding, change.mutable_heading());
  const bool frees_a_place = contradiction.open() && !IsOpen(change.status()) && !IsNoise(contradiction.finding);
  if (frees_a_place && contradiction.owner() < examined_) queue_.insert(contradiction.owner());
  log::Change wrapped;
  *wrapped.mutable_status_changed() = std::move(change);
  commit_.Apply(std::move(wrapped));
}

// Queues the belief and those that turn on it, as far as they lie from `from` on and have been examined before.
void Review::QueueDownstream(Node belief, Node from) {
  if (from >= examined_ || belief >= examined_) return;
  if (belief >= from) queue_.insert(belief);
  for (const Node later : state_.detector().Downstream(belief)) {
    if (later >= from && later < examined_) queue_.insert(later);
  }
}

// A cascade may bring back any number of beliefs, so the commit has one allowance for them all.
void Review::QueueFarDownstream(Node belief) {
  if (belief >= examined_ || far_queued_ > kMostFarQueued) return;
  for (const Node later : state_.detector().FarDownstream(belief)) {
    if (later < examined_) queue_.insert(later);
    ++far_queued_;
  }
}

// A mismatch that opens late may have been mended already, by an observation that had no cause to say so at the time.
void Review::QueueMenders(ContradictionNumber number) {
  const Contradiction& contradiction = state_.contradictions()[number];
  if (!IsMismatch(contradiction.finding)) return;
  for (const Node member : contradiction.finding.beliefs) QueueDownstream(member, contradiction.owner() + 1);
}

void Review::Reconsider(ContradictionNumber number) {
  const Contradiction& contradiction = state_.contradictions()[number];
  if (contradiction.open()) {
    if (std::optional<std::string> missing = WhyNotOpen(number)) Resolve(number, *std::move(missing), true);
    return;
  }
  const Disposition& disposition = contradiction.disposition;
  if (disposition.retracted && !state_.graph().stands(*disposition.retracted)) return;
  const bool member_restored = restored_ && std::ranges::binary_search(contradiction.finding.beliefs, *restored_);
  const bool resolved_by_author = disposition.by_author && disposition.status == v1::CONTRADICTION_STATUS_RESOLVED;
  const bool may_reopen = disposition.dormant || (member_restored && resolved_by_author);
  if (!may_reopen || WhyNotOpen(number, /*must_be_sure=*/true)) return;

  log::StatusChanged change;
  change.set_status(v1::CONTRADICTION_STATUS_ACTIVE);
  change.set_reason(restored_ ? fmt::format("{} was restored", state_.id(*restored_)) : "its beliefs conflict again");
  SetStatus(number, std::move(change));
  QueueMenders(number);
}

// A failure needs no alarm if its action has been undone, or if the same observation refutes the idea behind it.
void Review::ResolveIfExplained(ContradictionNumber number) {
  const Contradiction& contradiction = state_.contradictions()[number];
  for (const Node member : contradiction.finding.beliefs) {
    if (state_.reverted_by(member)) return Reconsider(number);
  }
  if (!IsMismatch(contradiction.finding)) return;
  for (const Node idea : state_.graph().targets(contradiction.owner())) {
    const bool refutes =
        std::ranges::count(state_.graph().evidence(idea), graph::Evidence{contradiction.owner(), true}) > 0;
    if (refutes && state_.graph().kind(idea) != graph::Kind::kObservation && OpenAbove(state_, idea).contains(number)) {
      return ResolveByFall(number, idea);
    }
  }
}

void Review::ResolveByFall(ContradictionNumber number, Node suspect) {
  if (!state_.contradictions()[number].open() || state_.graph().stands(suspect)) return;
  log::StatusChanged change;
  change.set_status(v1::CONTRADICTION_STATUS_RESOLVED);
  change.set_reason("its suspect " + Fall(state_, suspect));
  change.set_dormant(true);
  change.set_retracted_id(state_.beliefs()[suspect].id);
  SetStatus(number, std::move(change));
}

void Review::Resolve(ContradictionNumber number, std::string reason, bool dormant) {
  log::StatusChanged change;
  change.set_status(v1::CONTRADICTION_STATUS_RESOLVED);
  change.set_unfounded(reason == kUnfounded);
  change.set_reason(std::move(reason));
  change.set_dormant(dormant);
  SetStatus(number, std::move(change));
}

// It ends, because only opening or closing a contradiction adds to the queue, and an examination does each at most
// once for any set of beliefs. A refutation that it makes comes with a contradiction, so the same holds of those.
void Review::Drain() {
  while (stale_ || !queue_.empty()) {
    if (stale_) FollowChanges();
    if (!queue_.empty() && commit_.Abandoned()) queue_.clear();
    if (queue_.empty()) continue;
    const Node belief = *queue_.begin();
    queue_.erase(queue_.begin());
    Examine(belief, nullptr);
  }
}

void Review::Examine(Node belief, v1::Analysis* analysis) {
  const bool standing = state_.graph().stands(belief);
  if (!standing && analysis == nullptr) return;
  const detect::Detail detail = analysis != nullptr ? detect::Detail::kForReply : detect::Detail::kFindingsOnly;
  detect::Examination examination = state_.detector().Examine(belief, detail, TopUpBudget());
  const uint32_t unopened = ApplyCap(state_, belief, examination);
  if (analysis != nullptr) {
    ViewAnalysis(state_, belief, examination, unopened, analysis);
  } else if (examination.undecided) {
    NoteUndecided(belief);
  }
  if (!standing) return;

  RecordMarks(belief, examination);
  for (const detect::Finding& finding : examination.findings) {
    const std::optional<Node> hypothesis = HypothesisIn(state_, finding);
    if (!hypothesis) {
      Open(finding, std::nullopt);
      continue;
    }
    const graph::Arc arc{*hypothesis, finding.beliefs[finding.beliefs.front() == *hypothesis ? 1 : 0]};
    if (graph::FindCircularEvidence(state_.graph(), {&arc, 1}).empty()) Refute(arc.from, arc.to, finding, std::nullopt);
  }
  if (state_.firm(belief)) ResolveMended(belief, examination);
}

void Review::NoteUndecided(Node belief) {
  if (std::exchange(undecided_, true)) return;
  commit_.Advise(
      fmt::format("It is undecided whether {} fits every other claim: a search reached its limit.", state_.id(belief)));
}

void Review::RecordMarks(Node belief, const detect::Examination& examination) {
  const BeliefTable& beliefs = state_.beliefs();
  for (const auto& [observation, action, doubtful] : examination.outdated) {
    if (state_.outdated_by(observation)) continue;
    log::Change change;
    change.mutable_belief_outdated()->set_belief_id(beliefs[observation].id);
    change.mutable_belief_outdated()->set_action_id(beliefs[action].id);
    change.mutable_belief_outdated()->set_observation_id(beliefs[belief].id);
    commit_.Apply(std::move(change));
  }
  for (const Node expectation : examination.tested) {
    const bool met = std::ranges::count(examination.met, expectation) > 0;
    const std::vector<TestMark>& marks = beliefs[expectation].details().tested_by;
    const auto mark = std::ranges::lower_bound(marks, belief, {}, &TestMark::observation);
    if (mark != marks.end() && mark->observation == belief && mark->met == met) continue;
    log::Change change;
    change.mutable_expectation_tested()->set_met(met);
    change.mutable_expectation_tested()->set_belief_id(beliefs[expectation].id);
    change.mutable_expectation_tested()->set_observation_id(beliefs[belief].id);
    commit_.Apply(std::move(change));
  }
}

void Review::ResolveMended(Node observation, const detect::Examination& examination) {
  const ContradictionTable& contradictions = state_.contradictions();
  for (const Node met : examination.holding) {
    const std::span<const ContradictionNumber> open = contradictions.OpenInvolving(met);
    for (const ContradictionNumber number : std::vector(open.begin(), open.end())) {
      const Contradiction& failure = contradictions[number];
      if (!IsMismatch(failure.finding) || observation <= failure.owner() || observation < failure.mendable_from)
        continue;
      if (!state_.detector().Mends(observation, failure.finding.beliefs)) continue;
      Resolve(number, fmt::format("{} shows that a later change made it hold", state_.id(observation)), false);
    }
  }
}

// The commit's allowance grows with each belief or contradiction that it looks at.
detect::Budget& Review::TopUpBudget() {
  budget_.AddBelief();
  return budget_;
}

}  // namespace forge::session
