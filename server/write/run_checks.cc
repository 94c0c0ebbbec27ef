#include "server/write/run_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "server/view/staleness.h"

namespace forge::session {
namespace {

using graph::Kind;

// Of a large commit, only the last changes are looked at.
constexpr int kMostChanges = 256;

// The runs of the same command before `end` that count, latest first.
std::vector<Node> EarlierRuns(const State& state, Node run, Node end) {
  std::vector<Node> runs;
  for (const Node earlier : std::views::reverse(state.runs().Like(*state.run(run), end))) {
    if (state.graph().stands(earlier) && !state.run(earlier)->unfinished()) runs.push_back(earlier);
  }
  return runs;
}

bool SkipsMore(const v1::Run& earlier, const v1::Run& later) {
  return earlier.has_tests() && earlier.tests().runner() == later.tests().runner() &&
         later.tests().skipped() > earlier.tests().skipped();
}

std::string SkipWarning(const State& state, Node earlier, Node run) {
  return fmt::format("more tests were skipped than before ({}, against {} in {})", state.run(run)->tests().skipped(),
                     state.run(earlier)->tests().skipped(), state.id(earlier));
}

std::string EmptinessWarning(const State& state, Node run, const std::string& why) {
  return fmt::format("{} confirms nothing: {}.", state.id(run), why);
}

// Why a run confirms nothing at all.
std::optional<std::string> Emptiness(const State& state, Node run) {
  const v1::Run& record = *state.run(run);
  if (record.unfinished()) return "it did not run to its end";
  if (RanNoTest(record)) return "no test ran";
  if (record.exit_status() != 0) return std::nullopt;
  if (record.tests().failed() > 0) return "tests failed, though the command exited with 0";
  const std::vector<Node> earlier = EarlierRuns(state, run, run);
  if (!earlier.empty() && SkipsMore(*state.run(earlier.front()), record)) {
    return SkipWarning(state, earlier.front(), run);
  }
  return std::nullopt;
}

// The latest earlier run on the same tree, if its result was another.
std::optional<Node> Flake(const State& state, Node run) {
  const v1::Run& record = *state.run(run);
  if (record.unfinished()) return std::nullopt;
  for (const Node earlier : EarlierRuns(state, run, run)) {
    const v1::Run& other = *state.run(earlier);
    if (OnSameTree(other, record) != true) continue;
    const bool differs = Passed(other) != Passed(record) ||
                         (other.has_tests() && record.has_tests() && other.tests().failed() != record.tests().failed());
    return differs ? std::optional(earlier) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<Node> FixBehind(const State& state, Node target) {
  const Kind kind = state.graph().kind(target);
  const std::optional<Node> action = kind == Kind::kExpectation ? state.detector().ActionBehind(target) : target;
  return action && state.detector().IsChange(*action) ? action : std::nullopt;
}

// The run that shows how things were without the fix. An edit is often tried before it is recorded, so one on another
// tree is preferred.
std::optional<Node> RunBefore(const State& state, Node run, Node fix) {
  const std::vector<Node> before = EarlierRuns(state, run, std::min(run, fix));
  const auto other_tree = std::ranges::find_if(
      before, [&](Node earlier) { return OnSameTree(*state.run(earlier), *state.run(run)) != true; });
  if (other_tree != before.end()) return *other_tree;
  return before.empty() ? std::nullopt : std::optional(before.front());
}

// Why a run that is sound in itself does not confirm this belief.
std::optional<std::string> Irrelevance(const State& state, Node run, Node target) {
  const v1::Run& record = *state.run(run);
  if (!Passed(record)) return std::nullopt;
  if (const std::optional<Node> flake = Flake(state, run); flake && !state.detector().ChangedSince(*flake)) {
    return fmt::format("{} does not confirm {}: nothing has changed since {} failed.", state.id(run), state.id(target),
                       state.id(*flake));
  }
  const std::optional<Node> fix = FixBehind(state, target);
  const std::optional<Node> before = fix ? RunBefore(state, run, *fix) : std::nullopt;
  if (!before) return std::nullopt;
  const v1::Run& baseline = *state.run(*before);
  if (SkipsMore(baseline, record)) {
    return EmptinessWarning(state, run, SkipWarning(state, *before, run));
  }
  const bool ever_failed = std::ranges::any_of(
      EarlierRuns(state, run, run), [&](Node earlier) { return earlier >= *before && !Passed(*state.run(earlier)); });
  if (ever_failed || record.tests().passed() > baseline.tests().passed()) return std::nullopt;
  return fmt::format(
      "{} proves nothing about the fix {}: it passed before the fix too, in {}. Use a check that fails "
      "without the fix.",
      state.id(run), state.id(*fix), state.id(*before));
}

std::optional<std::string> Objection(const State& state, Node run, Node target) {
  if (const std::optional<std::string> why = Emptiness(state, run)) return EmptinessWarning(state, run, *why);
  return Irrelevance(state, run, target);
}

void CheckNewRun(Commit& commit, Node run) {
  const State& state = commit.state();
  if (const std::optional<std::string> why = Emptiness(state, run)) commit.Advise(EmptinessWarning(state, run, *why));
  if (const std::optional<Node> flake = Flake(state, run)) {
    commit.Advise(
        fmt::format("{} had another result on the same work tree in {}. The command is flaky, or depends on "
                    "something outside the tree.",
                    state.id(run), state.id(*flake)));
  }
}

// A run that the commit itself adds is fresh.
void CheckStaleness(Commit& commit, const std::vector<Node>& runs, const std::string& subject) {
  for (const Node run : runs) {
    if (run < commit.first_new_belief()) commit.Check(CheckFor(commit.state(), run, subject));
  }
}

// Naming a run that is already recorded takes effect whatever speaks against it: the caller may know better.
void CheckConfirmation(Commit& commit, Node evidence, Node target) {
  const State& state = commit.state();
  if (state.run(evidence) == nullptr) return;
  if (std::optional<std::string> objection = Objection(state, evidence, target)) commit.Advise(*std::move(objection));
  if (Passed(*state.run(evidence)) && !ShowsThePast(state, evidence, target))
    CheckStaleness(commit, {evidence}, std::string(state.id(target)));
  if (state.graph().standing(target) == graph::Standing::kRefuted) {
    commit.Advise(
        fmt::format("{} stays refuted by what was seen earlier. Record a new attempt as an action with an "
                    "expectation of its own.",
                    state.id(target)));
  }
}

}  // namespace

bool Admissible(Commit& commit, const Bearing& bearing) {
  const State& state = commit.state();
  const Node run = bearing.evidence.belief;
  if (state.run(run) == nullptr) return true;
  if (bearing.evidence.refutes) return !state.run(run)->unfinished() && !RanNoTest(*state.run(run));
  std::optional<std::string> objection = Objection(state, run, bearing.target);
  if (!objection) return true;
  commit.Advise(*std::move(objection));
  commit.Advise(fmt::format("{0} stays open. If {1} does bear it out, settle {0} as confirmed by {1}.",
                            state.id(bearing.target), state.id(run)));
  return false;
}

void CheckRunsUnder(Commit& commit, Node belief) {
  const State& state = commit.state();
  CheckStaleness(commit, RunsUnder(state, belief), std::string(state.id(belief)));
}

void CheckRuns(Commit& commit) {
  const State& state = commit.state();
  if (state.runs().empty()) return;
  const auto find = [&](const std::string& id) { return *state.beliefs().Find(id); };
  const auto& changes = commit.record().changes();
  for (const log::Change& change : changes | std::views::drop(std::max(changes.size() - kMostChanges, 0))) {
    if (change.has_belief_added()) {
      const Node belief = find(change.belief_added().belief().id());
      state.run(belief) != nullptr ? CheckNewRun(commit, belief) : CheckRunsUnder(commit, belief);
    }
    if (change.has_dependency_added()) CheckRunsUnder(commit, find(change.dependency_added().belief_id()));
    if (const log::EvidenceChanged& named = change.evidence_changed();
        !named.evidence_id().empty() && !named.refutes()) {
      CheckConfirmation(commit, find(named.evidence_id()), find(named.belief_id()));
    }
  }
}

void CheckConclusionRuns(Commit& commit) {
  CheckStaleness(commit, RunsUnderConclusion(commit.state()), "The conclusion");
}

}  // namespace forge::session
