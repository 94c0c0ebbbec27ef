// Queries about what rests on a belief: how strongly, by which paths, and with what confidence.
#include "server/graph/impact.h"

#include <algorithm>
#include <bit>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "server/base/text.h"
#include "server/graph/paths.h"
#include "server/query/queries.h"
#include "server/query/support.h"
#include "server/state/state.h"
#include "server/view/views.h"

namespace forge::session::query {
namespace {

constexpr size_t kImpactPathIds = 32;
constexpr size_t kPathIds = 200;
constexpr size_t kPathSummaries = 500;
constexpr uint32_t kUsualPaths = 5;
constexpr uint32_t kMostPaths = 100;

absl::StatusOr<graph::Impact> ImpactOf(const State& state, Node origin, const Call& call) {
  return WhileWanted(
      call, [&](const graph::Cancelled& cancelled) { return graph::Impact::Of(state.graph(), origin, cancelled); });
}

absl::StatusOr<graph::Paths> PathsBetween(const State& state, Node from, Node to, size_t limit, const Call& call) {
  return WhileWanted(call, [&](const graph::Cancelled& cancelled) {
    return graph::FindPaths(state.graph(), from, to, limit, cancelled);
  });
}

// An impact is never sorted whole, so its cursor holds the last entry served, as far as ranking goes.
Cursor CursorAfter(const graph::Affected& entry) {
  return {std::bit_cast<uint64_t>(entry.strength), uint64_t{entry.hops} << 32 | entry.node};
}

graph::Affected LastServed(const Cursor& cursor) {
  return {.strength = std::bit_cast<double>(cursor.first),
          .node = static_cast<Node>(cursor.second),
          .hops = static_cast<uint32_t>(cursor.second >> 32)};
}

void ViewAffected(const State& state, const graph::Impact& impact, Node origin, const graph::Affected& entry,
                  v1::GetImpactResponse::Affected* view) {
  const BeliefTable& beliefs = state.beliefs();
  view->set_belief_id(beliefs[entry.node].id);
  view->set_statement(Excerpt(beliefs[entry.node].statement));
  view->set_strength(entry.strength);
  view->set_path_length(entry.hops);
  view->set_would_collapse(entry.would_collapse);
  view->set_confidence(state.graph().confidence(entry.node));
  std::vector<Node> path = impact.PathFrom(entry.node, kImpactPathIds);
  path.back() = origin;
  for (const Node node : path) view->add_path(beliefs[node].id);
}

// The belief and all that rests on it, as changes that change nothing.
absl::StatusOr<std::vector<graph::Change>> AsTheyStand(const State& state, Node belief, const Call& call) {
  FORGE_ASSIGN_OR_RETURN(const graph::Impact impact, ImpactOf(state, belief, call));
  const auto unchanged = [&graph = state.graph()](Node node) {
    return graph::Change{node, graph.confidence(node), graph.confidence(node), graph.collapsed(node),
                         graph.collapsed(node)};
  };
  std::vector<graph::Change> changes = {unchanged(belief)};
  for (const graph::Affected& entry : impact.affected()) changes.push_back(unchanged(entry.node));
  return changes;
}

}  // namespace

absl::Status GetImpact(const State& state, const v1::GetImpactRequest& request, const Call& call,
                       v1::GetImpactResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const Node origin, state.RequireBelief(request.belief_id()));
  const std::string list = "impact " + std::to_string(origin);
  FORGE_ASSIGN_OR_RETURN(const std::optional<Cursor> cursor, DecodePageToken(list, request.page_token()));
  FORGE_ASSIGN_OR_RETURN(const graph::Impact impact, ImpactOf(state, origin, call));

  Page page(request.page_size());
  const std::vector<graph::Affected> entries =
      impact.Strongest(page.room() + 1, cursor ? std::optional(LastServed(*cursor)) : std::nullopt);
  size_t served = 0;
  for (; served < entries.size() && !page.full(); ++served) {
    v1::GetImpactResponse::Affected* view = response->add_affected();
    ViewAffected(state, impact, origin, entries[served], view);
    page.Count(*view);
  }
  if (served < entries.size()) response->set_next_page_token(EncodePageToken(list, CursorAfter(entries[served - 1])));

  response->set_total_impact(impact.affected().size());
  response->set_max_depth(impact.max_distance());
  response->set_total_would_collapse(std::ranges::count_if(impact.affected(), &graph::Affected::would_collapse));
  ViewSummary(state, origin, response->mutable_belief());
  return absl::OkStatus();
}

absl::Status FindPaths(const State& state, const v1::FindPathsRequest& request, const Call& call,
                       v1::FindPathsResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const Node from, state.RequireBelief(request.from_id(), "from_id"));
  FORGE_ASSIGN_OR_RETURN(const Node to, state.RequireBelief(request.to_id(), "to_id"));
  Page page(ClampCount(request.limit(), kUsualPaths, kMostPaths));
  FORGE_ASSIGN_OR_RETURN(const graph::Paths paths, PathsBetween(state, from, to, page.room(), call));
  if (paths.strongest.empty()) {
    FORGE_ASSIGN_OR_RETURN(const graph::Paths reverse, PathsBetween(state, to, from, /*limit=*/0, call));
    response->set_reverse_exists(reverse.more);
  }

  absl::flat_hash_set<Node> summarised;
  for (const graph::Path& path : paths.strongest) {
    if (page.full()) break;
    v1::FindPathsResponse::Path* view = response->add_paths();
    view->set_length(path.nodes.size() - 1);
    view->set_strength(path.strength);
    const size_t shown = std::min(path.nodes.size(), kPathIds);
    for (size_t i = 0; i < shown; ++i) {
      const Node node = i + 1 == shown ? to : path.nodes[i];
      view->add_belief_ids(state.beliefs()[node].id);
      if (summarised.size() < kPathSummaries && summarised.insert(node).second) {
        ViewSummary(state, node, response->add_beliefs());
      }
    }
    page.Count(*view);
  }
  response->set_more(paths.more || std::cmp_less(response->paths_size(), paths.strongest.size()));
  return absl::OkStatus();
}

absl::Status PreviewConfidence(State& state, const v1::PreviewConfidenceRequest& request, const Call& call,
                               v1::PreviewConfidenceResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const Node belief, state.RequireBelief(request.belief_id()));
  std::vector<graph::Change> changes;
  if (!request.has_confidence()) {
    FORGE_ASSIGN_OR_RETURN(changes, AsTheyStand(state, belief, call));
  } else if (request.confidence() >= 0 && request.confidence() <= 1) {
    changes = state.mutable_graph().PreviewConfidence(belief, request.confidence());
    FORGE_RETURN_IF_ERROR(call.Check());
  } else {
    return InvalidField("confidence", "must be a number from 0 to 1");
  }

  // The order of a sweep depends on the history of edits. This one is the same for every page, and after a restart.
  const auto rank = [&](const graph::Change& change) {
    return std::pair(state.graph().depth(change.node), change.node);
  };
  std::ranges::sort(changes, {}, rank);
  const auto place = [&](size_t i) { return Cursor{rank(changes[i]).first, changes[i].node}; };
  const auto view = [&](size_t i) {
    v1::ConfidenceChange* change = response->add_confidences();
    ViewConfidenceChange(state, changes[i], change);
    return change;
  };
  return ServePage("preview " + std::to_string(belief), request, changes.size(), place, view, response);
}

}  // namespace forge::session::query
