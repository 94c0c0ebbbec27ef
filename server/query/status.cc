// Queries that say where to look next: the weak points, and the status that sums up a session.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <ranges>
#include <string>
#include <vector>

#include "server/base/text.h"
#include "server/graph/weak_points.h"
#include "server/query/briefing.h"
#include "server/query/queries.h"
#include "server/query/support.h"
#include "server/state/standings.h"
#include "server/state/state.h"
#include "server/view/views.h"

namespace forge::session::query {
namespace {

constexpr int kBriefingListSize = 5;
constexpr size_t kProgressListSize = 20;
constexpr size_t kQuotedBytes = 160;
constexpr uint32_t kLeastTokens = 50;
constexpr uint32_t kUsualTokens = 1500;
constexpr uint32_t kMostTokens = 100'000;
constexpr size_t kMostWorkTrees = 256;

bool IsLoneInference(const graph::Graph& graph, Node belief) {
  return graph.kind(belief) == graph::Kind::kInference && graph.stands(belief) && !graph.axiom(belief) &&
         graph.premises(belief).empty() && graph.standing(belief) == graph::Standing::kOpen;
}

bool IsUntestedExpectation(const State& state, Node belief) {
  return state.graph().kind(belief) == graph::Kind::kExpectation &&
         TrialOf(state, belief).outcome == v1::ATTEMPT_OUTCOME_PENDING;
}

// The graph's ranking of the beliefs that bear a load, followed by those that are suspect though they bear none.
class WeakPoints {
 public:
  static absl::StatusOr<WeakPoints> Of(const State& state, const Call& call) {
    const auto rank = [&](const graph::Cancelled& cancelled) {
      return graph::RankWeakPoints(state.graph(), cancelled);
    };
    FORGE_ASSIGN_OR_RETURN(std::vector<graph::WeakPoint> ranked, WhileWanted(call, rank));
    return WeakPoints(state, std::move(ranked));
  }

  size_t size() const { return points_.size(); }

  // Scores are never negative, so their bits sort as they do.
  Cursor Place(size_t i) const { return {~std::bit_cast<uint64_t>(points_[i].score), points_[i].node}; }

  void View(size_t i, v1::WeakPoint* view) const {
    const graph::WeakPoint& point = points_[i];
    ViewSummary(state_, point.node, view->mutable_belief());
    view->set_score(point.score);
    const auto explain = [view](v1::WeakPoint::Reason reason, const std::string& sentence) {
      view->add_reasons(reason);
      view->mutable_description()->append(view->description().empty() ? "" : " ").append(sentence);
    };
    if (point.score > 0) {
      explain(v1::WeakPoint::REASON_LOAD_BEARING,
              fmt::format("Its confidence is {:.2f}, and beliefs with a weight of {:.1f} rest on it.",
                          state_.graph().confidence(point.node), point.weight));
    }
    if (IsLoneInference(state_.graph(), point.node)) {
      explain(v1::WeakPoint::REASON_LONE_INFERENCE, "It is an inference with no premises.");
    }
    if (IsUntestedExpectation(state_, point.node)) {
      explain(v1::WeakPoint::REASON_UNTESTED_EXPECTATION, "No observation has tested it.");
    }
    const auto stale = std::ranges::lower_bound(on_outdated_, point.node, {}, &graph::Resting::node);
    if (stale != on_outdated_.end() && stale->node == point.node) {
      explain(v1::WeakPoint::REASON_OUTDATED_PREMISE,
              fmt::format("It rests on {}, which has been outdated since {}.", state_.id(stale->source),
                          state_.id(*state_.outdated_by(stale->source))));
    }
  }

 private:
  WeakPoints(const State& state, std::vector<graph::WeakPoint> ranked) : state_(state), points_(std::move(ranked)) {
    const graph::Graph& graph = state.graph();
    std::erase_if(points_, [&](const graph::WeakPoint& point) { return IsSettled(state, point.node); });
    std::vector<Node> outdated;
    std::vector<bool> to_add(graph.size());
    for (Node belief = 0; belief < graph.size(); ++belief) {
      to_add[belief] = IsLoneInference(graph, belief) || IsUntestedExpectation(state, belief);
      if (graph.kind(belief) == graph::Kind::kObservation && graph.stands(belief) && state.outdated_by(belief)) {
        outdated.push_back(belief);
      }
    }
    on_outdated_ = graph::RestingOn(graph, outdated);
    for (const graph::Resting& resting : on_outdated_) to_add[resting.node] = !IsSettled(state, resting.node);
    for (const graph::WeakPoint& point : points_) to_add[point.node] = false;
    for (Node belief = 0; belief < graph.size(); ++belief) {
      if (to_add[belief]) points_.push_back({.node = belief});
    }
  }

  const State& state_;
  std::vector<graph::WeakPoint> points_;
  std::vector<graph::Resting> on_outdated_;
};

void ListProgress(const State& state, const Progress& progress, v1::GetSessionStatusResponse* response) {
  const Narrator narrator(state, Narrator::Plain(kQuotedBytes));
  const auto latest = [](std::span<const Node> beliefs, size_t most) {
    return beliefs.last(std::min(beliefs.size(), most));
  };
  for (const Node belief : latest(progress.ruled_out, kProgressListSize)) {
    ViewTested(state, belief, narrator.Sentence(belief), response->add_ruled_out());
  }
  std::vector<Node> attempts = progress.attempts;
  if (progress.fix && TrialOf(state, *progress.fix).outcome != v1::ATTEMPT_OUTCOME_UNSPECIFIED) {
    attempts.insert(std::ranges::upper_bound(attempts, *progress.fix), *progress.fix);
  }
  for (const Node belief : latest(attempts, kProgressListSize)) {
    ViewTested(state, belief, narrator.Sentence(belief), response->add_attempts());
  }
  std::vector<Node> confirmed = progress.confirmed;
  if (progress.cause && StandingOf(state, *progress.cause) == v1::STANDING_CONFIRMED) {
    confirmed.insert(std::ranges::upper_bound(confirmed, *progress.cause), *progress.cause);
  }
  for (const Node belief : latest(confirmed, kProgressListSize)) {
    ViewTested(state, belief, narrator.Sentence(belief), response->add_confirmed());
  }
  response->set_total_confirmed(confirmed.size());
  for (const Node belief : latest(progress.hypotheses, kProgressListSize))
    ViewSummary(state, belief, response->add_open_hypotheses());
  for (const Node belief : std::views::reverse(latest(progress.expectations, kBriefingListSize))) {
    ViewSummary(state, belief, response->add_untested_expectations());
  }
  response->set_total_ruled_out(progress.ruled_out.size());
  response->set_total_attempts(attempts.size());
  response->set_total_open_hypotheses(progress.hypotheses.size());
  response->set_total_untested_expectations(progress.expectations.size());
  response->set_next_step(NextStep(state, progress, narrator));
  response->set_conclusion_doubt(progress.conclusion_doubt);
  response->mutable_wanted_work_trees()->Add(progress.roots.begin(), progress.roots.end());
}

}  // namespace

absl::Status ListWeakPoints(const State& state, const v1::ListWeakPointsRequest& request, const Call& call,
                            v1::ListWeakPointsResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const WeakPoints points, WeakPoints::Of(state, call));
  const auto place = [&](size_t i) { return points.Place(i); };
  const auto view = [&](size_t i) {
    v1::WeakPoint* point = response->add_weak_points();
    points.View(i, point);
    return point;
  };
  return ServePage("weak points", request, points.size(), place, view, response);
}

absl::Status GetSessionStatus(const State& state, const v1::GetSessionStatusRequest& request, const Call& call,
                              v1::GetSessionStatusResponse* response) {
  const uint32_t max_tokens = ClampCount(request.max_tokens(), kUsualTokens, kMostTokens);
  if (max_tokens < kLeastTokens) return InvalidField("max_tokens", fmt::format("must be at least {}", kLeastTokens));
  if (std::cmp_greater(request.work_trees_size(), kMostWorkTrees)) {
    return InvalidField("work_trees", fmt::format("may hold {} at most", kMostWorkTrees));
  }
  const std::string& author = call.author.empty() ? request.author() : call.author;
  ViewSession(state, response->mutable_session());
  state.overview().View(response->mutable_session());
  ViewSettings(state.settings(), response->mutable_settings());
  Verdict verdict = VerdictFor(state, author);
  response->set_verdict(verdict.verdict);
  response->set_verdict_reason(std::move(verdict.reason));
  response->set_total_beliefs(state.size());
  response->set_total_retracted(state.retracted_count());

  response->set_total_open_contradictions(state.contradictions().open().size());
  for (const auto& [severity, number] : state.contradictions().open()) {
    if (response->open_contradictions_size() == kBriefingListSize) break;
    ViewContradiction(state, number, response->add_open_contradictions());
  }

  if (!request.omit_weak_points()) {
    FORGE_ASSIGN_OR_RETURN(const WeakPoints points, WeakPoints::Of(state, call));
    response->set_total_weak_points(points.size());
    for (size_t i = 0; i < std::min<size_t>(points.size(), kBriefingListSize); ++i) {
      points.View(i, response->add_weak_points());
    }
  }

  FORGE_ASSIGN_OR_RETURN(const Progress progress, Progress::Of(state, request.work_trees(), call));
  ListProgress(state, progress, response);
  if (request.at_revision() != 0) response->clear_wanted_work_trees();  // They are not as they were then.
  response->set_briefing(WriteBriefing(state, progress, author, max_tokens));
  if (request.report()) response->set_report(WriteReport(state, progress));

  for (const v1::Event& event : state.recent_events()) {
    v1::Event& view = *response->add_recent_events() = event;
    view.set_statement(Excerpt(event.statement()));
    view.set_reason(Excerpt(event.reason()));
  }
  return absl::OkStatus();
}

}  // namespace forge::session::query
