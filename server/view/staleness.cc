#include "server/view/staleness.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "server/state/standings.h"
#include "server/view/sentences.h"

namespace forge::session {
namespace {

using graph::Kind;

constexpr size_t kMostVisited = 128;
constexpr size_t kQuotedBytes = 100;

Node LatestLike(const State& state, Node run) {
  for (const Node later : std::views::reverse(state.runs().Like(*state.run(run)))) {
    if (later > run && state.graph().stands(later) && !state.run(later)->unfinished()) return later;
  }
  return run;
}

// A later run of anything shows what had become of the tree by then.
bool ChangeRecordedSince(const State& state, Node run) {
  const Node last = state.runs().latest().back();
  const std::optional<bool> same = OnSameTree(*state.run(run), *state.run(last));
  return same ? (last != run && !*same) || state.detector().ChangedSince(last) : state.detector().ChangedSince(run);
}

}  // namespace

bool ShowsThePast(const State& state, Node evidence, Node target) {
  return state.graph().kind(target) == Kind::kHypothesis && state.detector().ChangedSince(evidence);
}

std::vector<Node> RunsUnder(const State& state, Node belief) {
  const graph::Graph& graph = state.graph();
  std::vector<Node> runs;
  if (state.runs().empty()) return runs;
  std::vector<Node> visited = {belief};
  const auto visit = [&](Node next, bool direct_premise) {
    if (!graph.stands(next) || std::ranges::count(visited, next) > 0) return;
    visited.push_back(next);
    const v1::Run* run = state.run(next);
    if (run != nullptr && (Passed(*run) || (direct_premise && next == state.runs().latest().back()))) {
      runs.push_back(next);
    }
  };
  for (size_t next = 0; next < visited.size(); ++next) {
    const Node from = visited[next];
    for (const graph::Evidence& evidence : graph.evidence(from) | std::views::take(kMostVisited)) {
      if (!evidence.refutes && !ShowsThePast(state, evidence.belief, from) && visited.size() < kMostVisited) {
        visit(evidence.belief, false);
      }
    }
    // What led to a change describes the code before it.
    if (graph.kind(from) == Kind::kAction || graph.kind(from) == Kind::kExpectation) continue;
    for (const graph::Edge& edge : graph.premises(from) | std::views::take(kMostVisited)) {
      if (visited.size() < kMostVisited) visit(edge.target, from == belief);
    }
  }
  return runs;
}

std::vector<Node> RunsUnderConclusion(const State& state) {
  if (state.runs().empty() || state.overview().state() != v1::SESSION_STATE_SOLVED) return {};
  const std::optional<Node> fix = state.beliefs().Find(state.overview().conclusion().fix_id());
  std::vector<Node> leaning = fix ? ExpectationsOf(state, *fix) : std::vector<Node>();
  if (fix) leaning.push_back(*fix);
  std::vector<Node> runs;
  for (const Node belief : leaning) std::ranges::copy(RunsUnder(state, belief), std::back_inserter(runs));
  if (runs.empty()) {
    runs = RunsUnder(state, *state.cause());
    if (fix) runs.push_back(state.runs().latest().back());
    std::erase_if(runs, [&](Node run) { return run < fix; });
  }
  std::erase_if(runs, [&](Node run) { return !Passed(*state.run(run)) || !state.graph().stands(run); });
  return runs;
}

v1::TreeCheck CheckFor(const State& state, Node run, const std::string& subject) {
  const Narrator narrator(state, Narrator::Plain(kQuotedBytes));
  const Node latest = LatestLike(state, run);
  const v1::Run& record = *state.run(latest);
  v1::TreeCheck check;
  if (Passed(*state.run(run)) && !Passed(record)) {
    check.set_change_recorded(true);
    check.set_warning(fmt::format("{} rests on the run {}, which is stale: since then, {}.", subject, state.id(run),
                                  narrator.Cite(latest)));
    return check;
  }
  check.set_root(record.work_tree().root());
  for (const std::string& fingerprint : {record.work_tree().fingerprint(), record.fingerprint_after()}) {
    if (!fingerprint.empty()) check.add_fingerprints(fingerprint);
  }
  check.set_change_recorded(ChangeRecordedSince(state, latest));
  check.set_warning(fmt::format("{} rests on {}, which is stale: {} since. Run it again.", subject,
                                narrator.Cite(latest),
                                record.has_work_tree() ? "the work tree has changed" : "a change has been recorded"));
  return check;
}

bool Applies(const v1::TreeCheck& check, const google::protobuf::RepeatedPtrField<v1::WorkTree>& trees) {
  const auto tree = std::ranges::find(trees, check.root(), &v1::WorkTree::root);
  if (check.root().empty() || tree == trees.end()) return check.change_recorded();
  return std::ranges::count(check.fingerprints(), tree->fingerprint()) == 0;
}

}  // namespace forge::session
