#include "server/query/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "server/api/errors.h"
#include "server/state/standings.h"
#include "server/view/staleness.h"

namespace forge::session {
namespace {

using graph::Kind;

constexpr size_t kBeliefsPerCallCheck = 4096;
constexpr size_t kMostLeaning = 8;

// The list that a belief belongs in, or null.
std::vector<Node> Progress::* HeadingOf(const State& state, Node belief) {
  const graph::Graph& graph = state.graph();
  const Kind kind = graph.kind(belief);
  const BeliefDetails& details = state.beliefs()[belief].details();
  const v1::AttemptOutcome outcome = TrialOf(state, belief).outcome;
  if (kind == Kind::kAction) {
    if (outcome != v1::ATTEMPT_OUTCOME_UNSPECIFIED) return &Progress::attempts;
    return state.detector().IsChange(belief) && graph.stands(belief) && details.reverts.empty()
               ? &Progress::other_changes
               : nullptr;
  }
  if (kind == Kind::kExpectation) {
    if (outcome == v1::ATTEMPT_OUTCOME_PENDING) return &Progress::expectations;
    // An attempt tells of its own expectation.
    const bool of_attempt =
        std::ranges::any_of(graph.premises(belief),
                            [&](const graph::Edge& edge) { return state.detector().IsChange(edge.target); }) ||
        state.detector().IsChange(state.detector().ActionBehind(belief).value_or(belief));
    return outcome == v1::ATTEMPT_OUTCOME_FAILED && !of_attempt ? &Progress::ruled_out : nullptr;
  }
  const v1::Standing standing = StandingOf(state, belief);
  // One that was only reworded lives on in its successor.
  const bool replaced =
      details.retraction && !details.retraction->replaced_by.empty() && standing != v1::STANDING_REFUTED;
  if (IsDeadEnd(kind, graph.retracted(belief), standing, outcome)) return replaced ? nullptr : &Progress::ruled_out;
  if (kind == Kind::kObservation) {
    // Evidence is shown with what it settles, unless that has been settled the other way.
    const bool shown = std::ranges::any_of(graph.targets(belief), [&](Node target) {
      return graph.standing(target) != graph::Standing::kRefuted ||
             std::ranges::count(graph.evidence(target), graph::Evidence{belief, true}) > 0;
    });
    return graph.stands(belief) && !state.outdated_by(belief) && !shown ? &Progress::observations : nullptr;
  }
  if (!graph.stands(belief)) return &Progress::fallen;
  if (standing == v1::STANDING_CONFIRMED) return &Progress::confirmed;
  return kind == Kind::kHypothesis ? &Progress::hypotheses : &Progress::guesses;
}

// The latest belief that takes a run for how things are. A hypothesis tells how they were.
std::optional<Node> LeaningOn(const State& state, Node run) {
  const graph::Graph& graph = state.graph();
  std::optional<Node> latest;
  const auto consider = [&](Node belief) {
    if (graph.stands(belief) && graph.kind(belief) != Kind::kHypothesis && !IsDeadEnd(state, belief) &&
        std::ranges::count(RunsUnder(state, belief), run) > 0) {
      latest = std::max(latest, std::optional(belief));
    }
  };
  std::ranges::for_each(graph.dependents(run) | std::views::reverse | std::views::take(kMostLeaning), consider);
  std::ranges::for_each(graph.targets(run) | std::views::take(kMostLeaning), consider);
  return latest;
}

void FindStaleRuns(const State& state, const Progress::WorkTrees& trees, Progress& progress) {
  const auto warning = [&](Node run, const std::string& subject) {
    const v1::TreeCheck check = CheckFor(state, run, subject);
    if (!check.root().empty() && std::ranges::count(progress.roots, check.root()) == 0) {
      progress.roots.push_back(check.root());
    }
    return Applies(check, trees) ? check.warning() : "";
  };
  const std::vector<Node> under_conclusion = RunsUnderConclusion(state);
  for (const Node run : under_conclusion) {
    if (progress.conclusion_doubt.empty()) progress.conclusion_doubt = warning(run, "The conclusion");
  }
  for (const Node run : state.runs().latest()) {
    if (!Passed(*state.run(run)) || std::ranges::count(under_conclusion, run) > 0) continue;
    const std::optional<Node> belief = LeaningOn(state, run);
    std::string text = belief ? warning(run, std::string(state.id(*belief))) : "";
    if (!text.empty()) progress.stale.push_back(std::move(text));
  }
}

}  // namespace

absl::StatusOr<Progress> Progress::Of(const State& state, const WorkTrees& trees, const Call& call) {
  Progress progress;
  if (state.overview().state() == v1::SESSION_STATE_SOLVED) {
    progress.cause = state.cause();
    progress.fix = state.beliefs().Find(state.overview().conclusion().fix_id());
  }
  for (Node belief = 0; belief < state.size(); ++belief) {
    if (belief % kBeliefsPerCallCheck == 0) FORGE_RETURN_IF_ERROR(call.Check());
    const auto heading = belief == progress.cause || belief == progress.fix ? nullptr : HeadingOf(state, belief);
    if (heading != nullptr) (progress.*heading).push_back(belief);
  }
  FindStaleRuns(state, trees, progress);
  return progress;
}

std::string NextStep(const State& state, const Progress& progress, const Narrator& narrator) {
  if (!state.contradictions().active().empty()) {
    const ContradictionNumber number = state.contradictions().active().begin()->second;
    const std::optional<Node> suspect = FirstOpenSuspect(state, number);
    return fmt::format("Resolve {}{}.", ContradictionId(number),
                       suspect ? ": check " + narrator.Cite(*suspect) + " first" : "");
  }
  if (!progress.conclusion_doubt.empty()) return progress.conclusion_doubt;
  if (progress.cause) {
    return state.overview().conclusion().remaining().empty() ? "Nothing; it is solved."
                                                             : "It is solved; see to what remains.";
  }
  const std::optional<Node> attempt =
      progress.attempts.empty() ? std::nullopt : std::optional(progress.attempts.back());
  const auto since_attempt = [&](const std::vector<Node>& list) { return !list.empty() && list.back() > attempt; };
  if (since_attempt(progress.expectations)) {
    return fmt::format("Test {}, and record what you see with confirms or refutes.",
                       narrator.Cite(progress.expectations.back()));
  }
  const bool reopened = state.overview().state() == v1::SESSION_STATE_REOPENED;
  const bool worked = attempt && TrialOf(state, *attempt).outcome == v1::ATTEMPT_OUTCOME_WORKED;
  if (worked && !reopened && !since_attempt(progress.hypotheses)) {
    return fmt::format("{} worked. If that meets the goal, conclude, naming the cause and the fix.",
                       narrator.Id(*attempt));
  }
  const auto is_hypothesis = [&](Node belief) { return state.graph().kind(belief) == Kind::kHypothesis; };
  const auto proven = std::find_if(progress.confirmed.rbegin(), progress.confirmed.rend(), is_hypothesis);
  if (proven != progress.confirmed.rend() && (progress.hypotheses.empty() || progress.hypotheses.back() < *proven)) {
    return fmt::format("Fix {}: record the change, and what you expect of it.", narrator.Cite(*proven));
  }
  if (!progress.hypotheses.empty()) {
    const Node likeliest =
        std::ranges::max(progress.hypotheses, {}, [&](Node belief) { return state.graph().confidence(belief); });
    return fmt::format("Test {}, and record what you see with confirms or refutes.", narrator.Cite(likeliest));
  }
  return state.overview().goal().empty() ? "Set a goal, then record a hypothesis and test it."
                                         : "Record a new hypothesis, and test it.";
}

std::string_view StateName(v1::SessionState state) {
  if (state == v1::SESSION_STATE_SOLVED) return "solved";
  return state == v1::SESSION_STATE_REOPENED ? "reopened" : "not solved yet";
}

}  // namespace forge::session
