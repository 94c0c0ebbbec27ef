#include "server/view/views.h"

#include <fmt/format.h>

#include <algorithm>

#include "server/base/text.h"
#include "server/claims/understand.h"
#include "server/state/record.pb.h"
#include "server/state/standings.h"
#include "server/view/sentences.h"

namespace forge::session {
namespace {

constexpr size_t kMostDisputes = 20;
constexpr size_t kMostConfirmers = 100;
constexpr size_t kMostTargets = 100;
constexpr size_t kEvidenceShown = 3;
constexpr size_t kMostDeadEnds = 3;
constexpr size_t kMostNamesakes = 64;
constexpr size_t kDeadEndBytes = 120;
// With four of these, their ids and the question, a reply grows by at most 150 tokens.
constexpr size_t kQuestionTokens = 24;
constexpr size_t kQuestionBytes = 96;
constexpr size_t kVerdictDescriptionBytes = 240;

using Strings = google::protobuf::RepeatedPtrField<std::string>;

const std::string& IdOf(const State& state, Node belief) { return state.beliefs()[belief].id; }

void ViewIds(const State& state, std::span<const Node> beliefs, Strings* view) {
  for (const Node belief : beliefs) *view->Add() = IdOf(state, belief);
}

void ViewStrings(std::span<const std::string> strings, Strings* view) { view->Add(strings.begin(), strings.end()); }

void ViewDetails(const BeliefDetails& details, v1::Belief* view) {
  if (details.source.origin_case() != v1::Source::ORIGIN_NOT_SET) *view->mutable_source() = details.source;
  ViewStrings(details.claims, view->mutable_claims());
  ViewStrings(details.affects, view->mutable_affects());
  if (details.observed_at_revision) view->set_observed_at_revision(*details.observed_at_revision);
  for (size_t index = 0; index < std::min(details.confirmed_by.size(), kMostConfirmers); ++index) {
    view->add_confirmed_by(std::string(details.confirmed_by[index]));
  }
  if (const Retraction* retraction = details.retraction.get()) {
    v1::Belief::Retraction* shown = view->mutable_retraction();
    shown->set_author(std::string(retraction->stamp.author));
    shown->set_reason(retraction->reason);
    shown->set_replaced_by(retraction->replaced_by);
    ViewTime(retraction->stamp.time_micros, shown->mutable_time());
  }
}

void ViewStanding(const State& state, Node belief, v1::Belief* view) {
  const graph::Graph& graph = state.graph();
  view->set_standing(StandingOf(state, belief));
  view->set_outcome(TrialOf(state, belief).outcome);
  const bool dead_end = IsDeadEnd(graph.kind(belief), graph.retracted(belief), view->standing(), view->outcome());
  if (graph.stands(belief) || dead_end) view->set_role(state.overview().RoleOf(state.id(belief), dead_end));
  ViewIds(state, EvidenceAgainst(state, belief), view->mutable_evidence_against());
  ViewIds(state, EvidenceFor(state, belief), view->mutable_evidence_for());
  const std::span<const Node> targets = graph.targets(belief);
  for (const Node target : targets.last(std::min(targets.size(), kMostTargets))) {
    const bool refutes = std::ranges::find(graph.evidence(target), belief, &graph::Evidence::belief)->refutes;
    *(refutes ? view->add_refutes() : view->add_confirms()) = IdOf(state, target);
  }
  ViewIds(state, state.beliefs()[belief].details().reverts, view->mutable_reverts());
  if (const std::optional<Node> undoing = state.reverted_by(belief)) view->set_reverted_by(IdOf(state, *undoing));
}

// The same words are found however long ago they were said, and rewordings as far as the index reaches.
std::vector<Node> DeadEndsRepeated(const State& state, Node belief) {
  const graph::Graph& graph = state.graph();
  const BeliefEntry& entry = state.beliefs()[belief];
  // To expect the same of another fix, or to undo one, repeats nothing.
  if (graph.kind(belief) == graph::Kind::kExpectation || !entry.details().reverts.empty()) return {};
  const bool action = graph.kind(belief) == graph::Kind::kAction;
  const auto wanted = [&](Node other) {
    const Retraction* retraction = state.beliefs()[other].details().retraction.get();
    return (graph.kind(other) == graph::Kind::kAction) == action && graph.kind(other) != graph::Kind::kExpectation &&
           (action || !graph.stands(other)) && (retraction == nullptr || retraction->replaced_by != entry.id) &&
           std::ranges::count(graph.targets(belief), other) == 0 && IsDeadEnd(state, other);
  };
  std::vector<Node> found;
  Node namesake = state.beliefs().NamesakeBefore(belief);
  for (size_t seen = 0; namesake != graph::kNoNode && seen < kMostNamesakes; ++seen) {
    if (wanted(namesake)) found.push_back(namesake);
    namesake = state.beliefs().NamesakeBefore(namesake);
  }
  // An observation shares its words with whatever it tests.
  if (graph.kind(belief) != graph::Kind::kObservation) {
    for (const Node other : state.detector().FindReworded(belief, wanted)) {
      if (std::ranges::count(found, other) == 0) found.push_back(other);
    }
  }
  found.resize(std::min(found.size(), kMostDeadEnds));
  return found;
}

// An action does not collapse with its premises, so nothing else would say that its reason has gone.
std::optional<Node> RefutedIdeaBehind(const State& state, Node belief) {
  const graph::Graph& graph = state.graph();
  if (graph.kind(belief) != graph::Kind::kAction || !state.beliefs()[belief].details().reverts.empty())
    return std::nullopt;
  for (const graph::Edge& edge : graph.premises(belief)) {
    const graph::Kind kind = graph.kind(edge.target);
    if (kind != graph::Kind::kAction && kind != graph::Kind::kExpectation &&
        StandingOf(state, edge.target) == v1::STANDING_REFUTED)
      return edge.target;
  }
  return std::nullopt;
}

void AddHint(const std::string& sentence, v1::Analysis* view) {
  view->add_notes(sentence);
  view->add_hints(sentence);
}

void ViewQuestions(const State& state, Node belief, std::span<const Node> related, v1::Analysis* view) {
  for (const Node other : related) {
    if (state.run(other) != nullptr) continue;  // What a command did is not open to question.
    v1::BeliefSummary* summary = view->add_related();
    ViewSummary(state, other, summary);
    summary->set_statement(FitTokens(state.statement(other), kQuestionTokens, kQuestionBytes));
  }
  if (!view->related().empty())
    view->set_question(
        fmt::format("Does {} settle any of these? If it refutes or confirms one, say so.", state.id(belief)));
}

void ViewSuggestion(const State& state, const detect::Suggestion& suggestion, v1::Suggestion* view) {
  using Step = detect::Suggestion::Step;
  view->set_text(suggestion.text);
  switch (suggestion.step) {
    case Step::kReobserve:
      view->mutable_reobserve()->set_belief_id(IdOf(state, suggestion.belief));
      if (!suggestion.details.empty()) view->mutable_reobserve()->set_check(suggestion.details.front());
      break;
    case Step::kCheckInference:
      view->mutable_check_inference()->set_belief_id(IdOf(state, suggestion.belief));
      ViewIds(state, suggestion.dependencies, view->mutable_check_inference()->mutable_dependency_ids());
      break;
    case Step::kVerifyAssumption:
      view->mutable_verify_assumption()->set_belief_id(IdOf(state, suggestion.belief));
      ViewStrings(suggestion.details, view->mutable_verify_assumption()->mutable_documents());
      break;
    case Step::kVerifyAction:
      view->mutable_verify_action()->set_action_id(IdOf(state, suggestion.belief));
      if (suggestion.expectation)
        view->mutable_verify_action()->set_expectation_id(IdOf(state, *suggestion.expectation));
      break;
    case Step::kAmbiguous:
      ViewStrings(suggestion.details, view->mutable_ambiguous()->mutable_possibilities());
      break;
  }
}

void ViewDiagnosed(const State& state, const detect::Finding& finding, log::Diagnosis diagnosis,
                   v1::Contradiction* view) {
  view->set_pattern(static_cast<v1::Pattern>(finding.pattern));
  view->set_severity(static_cast<v1::Severity>(finding.severity));
  ViewIds(state, finding.beliefs, view->mutable_belief_ids());
  for (const Node member : finding.beliefs) ViewSummary(state, member, view->add_beliefs());
  view->set_description(finding.description);
  ViewStrings(finding.explanation, view->mutable_explanation());
  view->set_heuristic(finding.heuristic);

  view->mutable_suspects()->Swap(diagnosis.mutable_suspects());
  view->mutable_suggestion()->Swap(diagnosis.mutable_suggestion());
  for (v1::Suspect& suspect : *view->mutable_suspects()) {
    suspect.set_statement(Excerpt(state.statement(*state.beliefs().Find(suspect.belief_id()))));
  }
}

std::string Headline(const State& state, ContradictionNumber number) {
  const detect::Finding& finding = state.contradictions()[number].finding;
  return fmt::format("{} ({}): {}", ContradictionId(number), SeverityName(static_cast<v1::Severity>(finding.severity)),
                     OneLine(finding.description, kVerdictDescriptionBytes));
}

}  // namespace

v1::BeliefState StateOf(const graph::Graph& graph, Node belief) {
  if (graph.retracted(belief)) return v1::BELIEF_STATE_RETRACTED;
  return graph.collapsed(belief) ? v1::BELIEF_STATE_COLLAPSED : v1::BELIEF_STATE_LIVE;
}

void ViewBelief(const State& state, Node belief, v1::Belief* view) {
  const graph::Graph& graph = state.graph();
  const BeliefEntry& entry = state.beliefs()[belief];
  view->set_id(entry.id);
  view->set_statement(entry.statement);
  view->set_kind(static_cast<v1::BeliefKind>(graph.kind(belief)));
  view->set_confidence(graph.confidence(belief));
  if (const std::optional<double> stated = graph.stated(belief)) view->set_stated_confidence(*stated);
  view->set_depth(graph.depth(belief));
  view->set_stability(static_cast<v1::Stability>(graph.stability(belief)));
  view->set_state(StateOf(graph, belief));
  for (const graph::Edge& edge : graph.premises(belief)) ViewDependency(state, belief, edge, view->add_depends_on());
  view->set_dependent_count(graph.dependents(belief).size());
  view->set_author(std::string(entry.stamp.author));
  ViewTime(entry.stamp.time_micros, view->mutable_time());
  view->set_revision(entry.stamp.revision);
  view->set_sample(entry.sample);
  ViewDetails(entry.details(), view);
  ViewStanding(state, belief, view);

  const claims::Reading& reading = state.detector().reading(belief);
  for (std::string& claim : claims::ReadAs(reading)) view->add_read_as(std::move(claim));
  view->set_read_only(graph.kind(belief) == graph::Kind::kAction && reading.read_only);
  if (const std::optional<Node> cause = graph.collapsed_by(belief)) view->set_collapsed_by(IdOf(state, *cause));
  if (const std::optional<Node> action = state.outdated_by(belief)) view->set_outdated_by(IdOf(state, *action));
  const std::span<const ContradictionNumber> disputes = state.contradictions().OpenInvolving(belief);
  for (const ContradictionNumber number : disputes.last(std::min(disputes.size(), kMostDisputes))) {
    view->add_disputed_in(ContradictionId(number));
  }
}

void ViewSummary(const State& state, Node belief, v1::BeliefSummary* view) {
  view->set_id(IdOf(state, belief));
  view->set_statement(Excerpt(state.statement(belief)));
  view->set_kind(static_cast<v1::BeliefKind>(state.graph().kind(belief)));
  view->set_confidence(state.graph().confidence(belief));
  view->set_state(StateOf(state.graph(), belief));
  view->set_author(std::string(state.author(belief)));
  view->set_standing(StandingOf(state, belief));
  view->set_outcome(TrialOf(state, belief).outcome);
}

void ViewTested(const State& state, Node belief, std::string text, v1::TestedBelief* view) {
  ViewSummary(state, belief, view->mutable_belief());
  for (const Node evidence : DecidedBy(state, belief)) {
    if (std::cmp_less(view->evidence_size(), kEvidenceShown)) ViewSummary(state, evidence, view->add_evidence());
  }
  view->set_text(std::move(text));
}

void ViewDependency(const State& state, Node belief, const graph::Edge& edge, v1::Dependency* view) {
  const BeliefEntry& entry = state.beliefs()[belief];
  view->set_id(IdOf(state, edge.target));
  view->set_type(static_cast<v1::DependencyType>(edge.type));
  view->set_strength(edge.strength);
  if (const std::string_view reason = entry.EdgeReason(edge); !reason.empty()) view->set_reason(std::string(reason));
  if (edge.label != 0) view->set_label(std::string(entry.LabelName(edge.label)));
}

void ViewConfidenceChange(const State& state, const graph::Change& change, v1::ConfidenceChange* view) {
  view->set_belief_id(IdOf(state, change.node));
  view->set_statement(Excerpt(state.statement(change.node)));
  view->set_before(change.old_confidence);
  view->set_after(change.new_confidence);
  view->set_collapsed(change.collapsed);
}

void ViewDiagnosis(const State& state, const detect::Finding& finding, log::Diagnosis* view) {
  const detect::Diagnosis diagnosis = state.detector().Diagnose(finding.beliefs, finding.pattern);
  for (const detect::Suspect& suspect : diagnosis.suspects) {
    v1::Suspect* shown = view->add_suspects();
    shown->set_belief_id(IdOf(state, suspect.belief));
    shown->set_score(suspect.score);
    ViewStrings(suspect.reasons, shown->mutable_reasons());
  }
  ViewSuggestion(state, diagnosis.suggestion, view->mutable_suggestion());
}

void ViewContradiction(const State& state, ContradictionNumber number, v1::Contradiction* view) {
  const Contradiction& contradiction = state.contradictions()[number];
  log::Diagnosis diagnosis;
  if (contradiction.open()) {
    ViewDiagnosis(state, contradiction.finding, &diagnosis);
  } else {
    std::ignore = diagnosis.ParseFromString(contradiction.diagnosis);  // The state serialised it.
  }
  ViewDiagnosed(state, contradiction.finding, std::move(diagnosis), view);
  view->set_id(ContradictionId(number));
  view->set_status(contradiction.disposition.status);
  view->set_status_author(std::string(contradiction.disposition.author));
  view->set_status_reason(contradiction.disposition.reason);
  ViewTime(contradiction.stamp.time_micros, view->mutable_time());
  view->set_revision(contradiction.stamp.revision);
  if (contradiction.report) *view->mutable_report() = *contradiction.report;
  if (contradiction.refuted) view->set_refuted_id(IdOf(state, *contradiction.refuted));
}

void ViewFinding(const State& state, const detect::Finding& finding, v1::Contradiction* view) {
  log::Diagnosis diagnosis;
  ViewDiagnosis(state, finding, &diagnosis);
  ViewDiagnosed(state, finding, std::move(diagnosis), view);
  view->set_status(finding.severity == detect::Severity::kLow ? v1::CONTRADICTION_STATUS_RESOLVED
                                                              : v1::CONTRADICTION_STATUS_ACTIVE);
}

void ViewAnalysis(const State& state, Node belief, const detect::Examination& examination, uint32_t unopened,
                  v1::Analysis* view) {
  ViewStrings(examination.notes, view->mutable_notes());
  ViewStrings(examination.hints, view->mutable_hints());
  if (unopened > 0) {
    AddHint(fmt::format("{} more {} not opened; closing one of its contradictions opens the next", unopened,
                        unopened == 1 ? "conflict was" : "conflicts were"),
            view);
  }
  for (const Node other : DeadEndsRepeated(state, belief)) {
    std::string sentence = Narrator(state, Narrator::Plain(kDeadEndBytes)).Sentence(other);
    AddHint((state.graph().kind(other) == graph::Kind::kAction ? "tried before: " : "ruled out before: ") + sentence,
            view);
    ViewTested(state, other, std::move(sentence), view->add_dead_ends());
  }
  if (const std::optional<Node> idea = RefutedIdeaBehind(state, belief))
    AddHint("its idea is ruled out: " + Narrator(state, Narrator::Plain(kDeadEndBytes)).Sentence(*idea), view);
  for (const detect::ClaimNote& note : examination.claims) {
    v1::Analysis::Claim* claim = view->add_claims();
    claim->set_text(note.text);
    claim->set_written(note.written);
    claim->set_span(note.span);
    claim->set_rule(note.rule);
    ViewIds(state, note.agrees_with, claim->mutable_agrees_with());
    claim->set_new_name(note.new_name);
    claim->set_did_you_mean(note.did_you_mean);
  }
  ViewQuestions(state, belief, examination.related, view);
  for (const Node other : examination.disagrees_with) ViewSummary(state, other, view->add_disagrees_with());
  for (const detect::Outdating& outdating : examination.outdated) {
    view->add_outdates(IdOf(state, outdating.observation));
  }
  ViewIds(state, examination.met, view->mutable_meets());
  view->set_below_threshold(!state.firm(belief) && state.graph().kind(belief) != graph::Kind::kHypothesis);
  view->set_unopened_conflicts(unopened);
  view->set_undecided(examination.undecided);
}

void ViewSettings(const detect::Settings& settings, v1::Settings* view) {
  view->set_threshold(settings.threshold);
  view->set_max_to_rms_ratio(settings.max_to_rms_ratio);
  view->set_noise(settings.noise);
  for (int pattern = v1::Pattern_MIN; pattern <= v1::Pattern_MAX; ++pattern) {
    if (settings.disabled[pattern]) view->add_disabled_patterns(static_cast<v1::Pattern>(pattern));
  }
}

void ViewSession(const State& state, v1::Session* view) {
  view->set_name(state.name());
  view->set_uid(state.uid());
  view->set_revision(state.revision());
}

void ViewCheckpoint(const Checkpoint& checkpoint, v1::Checkpoint* view) {
  view->set_name(checkpoint.name);
  view->set_revision(checkpoint.stamp.revision);
  view->set_author(std::string(checkpoint.stamp.author));
  ViewTime(checkpoint.stamp.time_micros, view->mutable_time());
}

Verdict VerdictFor(const State& state, std::string_view author) {
  const ContradictionTable::Ranking& active = state.contradictions().active();
  if (active.empty()) return {};
  if (const std::optional<ContradictionNumber> halt = state.HaltedBy(author)) {
    return {v1::VERDICT_HALT, fmt::format("Your beliefs are touched by {}", Headline(state, *halt))};
  }
  const std::string worst = Headline(state, active.begin()->second);
  if (active.size() == 1) return {v1::VERDICT_WARN, fmt::format("One contradiction is active, {}", worst)};
  return {v1::VERDICT_WARN, fmt::format("{} contradictions are active, among them {}", active.size(), worst)};
}

}  // namespace forge::session
