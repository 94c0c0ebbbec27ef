// Queries that list beliefs, and the names that their claims use.
#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "server/base/text.h"
#include "server/claims/understand.h"
#include "server/graph/trace.h"
#include "server/query/queries.h"
#include "server/query/ranked_page.h"
#include "server/query/support.h"
#include "server/state/state.h"
#include "server/view/views.h"

namespace forge::session::query {
namespace {

constexpr size_t kDependentsShown = 50;
constexpr size_t kBeliefsPerCallCheck = 1024;

Cursor OldestFirst(Node belief) { return {.first = belief}; }
Cursor LatestFirst(Node belief) { return {.first = graph::kNoNode - belief}; }

// Serves a page of the beliefs `at(0)` to `at(size - 1)`.
template <typename Request, typename Response, typename At, typename Place>
absl::Status ServeBeliefs(const State& state, std::string_view list, const Request& request, size_t size, At at,
                          Place place, Response* response) {
  const auto view = [&](size_t i) {
    v1::Belief* belief = response->add_beliefs();
    ViewBelief(state, at(i), belief);
    return belief;
  };
  return ServePage(list, request, size, place, view, response);
}

absl::Status CheckEnums(const v1::ListBeliefsRequest& request) {
  if (!v1::BeliefOrder_IsValid(request.order())) return InvalidField("order", "is not a known order");
  for (const int kind : request.kinds()) {
    if (kind == 0 || !v1::BeliefKind_IsValid(kind)) {
      return InvalidField("kinds", "must be observation, inference, assumption, hypothesis, action or expectation");
    }
  }
  for (const int state : request.states()) {
    if (state == 0 || !v1::BeliefState_IsValid(state)) {
      return InvalidField("states", "must be live, retracted or collapsed");
    }
  }
  return absl::OkStatus();
}

// The filters of ListBeliefs.
class Filter {
 public:
  explicit Filter(const v1::ListBeliefsRequest& request)
      : request_(request), kinds_(Mask(request.kinds())), states_(Mask(request.states())) {}

  bool admits_all() const {
    return kinds_ == kAll && states_ == kAll && !request_.has_depth() && request_.author().empty();
  }

  bool Admits(const State& state, Node belief) const {
    const graph::Graph& graph = state.graph();
    return (kinds_ >> static_cast<int>(graph.kind(belief)) & 1) != 0 && (states_ >> StateOf(graph, belief) & 1) != 0 &&
           (!request_.has_depth() || graph.depth(belief) == request_.depth()) &&
           (request_.author().empty() || state.author(belief) == request_.author());
  }

 private:
  static constexpr uint32_t kAll = UINT32_MAX;

  static uint32_t Mask(const google::protobuf::RepeatedField<int>& values) {
    uint32_t mask = values.empty() ? kAll : 0;
    for (const int value : values) mask |= 1U << value;
    return mask;
  }

  const v1::ListBeliefsRequest& request_;
  uint32_t kinds_;
  uint32_t states_;
};

struct NameUse {
  std::string key;  // The name in lower case.
  claims::Mention latest;
  Node latest_belief = 0;
  Node earliest_belief = 0;
  uint32_t beliefs = 0;
};

// In alphabetical order.
std::optional<std::vector<NameUse>> CollectNames(const State& state, const v1::ListClaimNamesRequest& request,
                                                 const graph::Cancelled& cancelled) {
  const std::string wanted = absl::AsciiStrToLower(request.contains());
  std::vector<NameUse> uses;
  absl::flat_hash_map<std::string, size_t> places;
  graph::Watchdog watchdog(cancelled);
  for (auto belief = static_cast<Node>(state.size()); belief-- > 0;) {
    if (watchdog.Expired()) return std::nullopt;
    if (!state.graph().stands(belief)) continue;
    if (!request.include_read() && state.beliefs()[belief].details().claims.empty()) continue;
    for (claims::Mention& mention : claims::Mentions(state.detector().reading(belief))) {
      std::string key = absl::AsciiStrToLower(mention.name);
      if (!(mention.written || request.include_read()) || key.find(wanted) == std::string::npos) continue;
      const auto [place, is_new] = places.try_emplace(key, uses.size());
      if (is_new) {
        uses.push_back({std::move(key), std::move(mention), belief, belief, 1});
        continue;
      }
      NameUse& use = uses[place->second];
      if (std::exchange(use.earliest_belief, belief) != belief) ++use.beliefs;
      if (use.latest_belief == belief && mention.written && !use.latest.written) use.latest = std::move(mention);
    }
  }
  std::sort(uses.begin(), uses.end(), [](const NameUse& a, const NameUse& b) { return a.key < b.key; });
  return uses;
}

}  // namespace

absl::Status GetBelief(const State& state, const v1::GetBeliefRequest& request, const Call& /*call*/,
                       v1::GetBeliefResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const Node belief, state.RequireBelief(request.belief_id()));
  ViewBelief(state, belief, response->mutable_belief());
  for (const v1::Dependency& edge : response->belief().depends_on()) {
    ViewSummary(state, *state.beliefs().Find(edge.id()), response->add_premises());
  }
  const std::span<const Node> dependents = state.graph().dependents(belief);
  for (const Node dependent : dependents.first(std::min(dependents.size(), kDependentsShown))) {
    ViewSummary(state, dependent, response->add_dependents());
  }
  return absl::OkStatus();
}

absl::Status ListBeliefs(const State& state, const v1::ListBeliefsRequest& request, const Call& call,
                         v1::ListBeliefsResponse* response) {
  FORGE_RETURN_IF_ERROR(CheckEnums(request));
  const graph::Graph& graph = state.graph();
  const bool topological = request.order() == v1::BELIEF_ORDER_TOPOLOGICAL;
  const bool latest_first = request.order() == v1::BELIEF_ORDER_LATEST_FIRST;
  const auto in_order = [&](size_t i) -> Node {
    if (topological) return graph.ByDepth()[i];
    return latest_first ? graph.size() - 1 - i : i;
  };

  // Without a filter, a page costs the same however large the session.
  const Filter filter(request);
  std::vector<Node> admitted;
  if (!filter.admits_all()) {
    const auto sift = [&](const graph::Cancelled& cancelled) -> std::optional<std::vector<Node>> {
      std::vector<Node> beliefs;
      graph::Watchdog watchdog(cancelled);
      for (size_t i = 0; i < graph.size(); ++i) {
        if (watchdog.Expired()) return std::nullopt;
        if (filter.Admits(state, in_order(i))) beliefs.push_back(in_order(i));
      }
      return beliefs;
    };
    FORGE_ASSIGN_OR_RETURN(admitted, WhileWanted(call, sift));
  }

  const auto at = [&](size_t i) { return filter.admits_all() ? in_order(i) : admitted[i]; };
  const auto place = [&](size_t i) {
    if (topological) return Cursor{graph.depth(at(i)), at(i)};
    return latest_first ? LatestFirst(at(i)) : OldestFirst(at(i));
  };
  return ServeBeliefs(state, "beliefs " + std::to_string(request.order()), request,
                      filter.admits_all() ? graph.size() : admitted.size(), at, place, response);
}

absl::Status SearchBeliefs(const State& state, const v1::SearchBeliefsRequest& request, const Call& call,
                           v1::SearchBeliefsResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const RankedPage ranked, RankedPage::For(request, state.vocabulary()));
  search::TextIndex& index = state.search_index();
  while (index.size() < state.size()) {
    if (index.size() % kBeliefsPerCallCheck == 0) FORGE_RETURN_IF_ERROR(call.Check());
    index.Add(search::KeywordsOf(state.statement(index.size()), state.vocabulary()));
  }
  const uint32_t end = ranked.End(index.size());
  std::vector<search::Match> matches = index.Find(ranked.query(), end, [](uint32_t) { return true; }, end);
  Page page(request.page_size());
  for (const search::Match& match : ranked.Select(matches, std::identity())) {
    if (page.full()) break;
    v1::Belief* view = response->add_beliefs();
    ViewBelief(state, match.text, view);
    page.Count(*view);
  }
  ranked.Finish(matches.size(), end, response);
  return absl::OkStatus();
}

absl::Status TraceBelief(const State& state, const v1::TraceBeliefRequest& request, const Call& call,
                         v1::TraceBeliefResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const Node belief, state.RequireBelief(request.belief_id()));
  const auto trace = [&](const graph::Cancelled& cancelled) { return graph::Trace(state.graph(), belief, cancelled); };
  FORGE_ASSIGN_OR_RETURN(const std::vector<graph::Ancestor> ancestors, WhileWanted(call, trace));
  const auto at = [&](size_t i) { return ancestors[i].node; };
  const auto place = [&](size_t i) { return Cursor{ancestors[i].hops, ancestors[i].node}; };
  return ServeBeliefs(state, "trace " + std::to_string(belief), request, ancestors.size(), at, place, response);
}

absl::Status ListFoundations(const State& state, const v1::ListFoundationsRequest& request, const Call& call,
                             v1::ListFoundationsResponse* response) {
  std::vector<Node> under_belief;
  if (!request.belief_id().empty()) {
    FORGE_ASSIGN_OR_RETURN(const Node belief, state.RequireBelief(request.belief_id()));
    const auto find = [&](const graph::Cancelled& cancelled) {
      return graph::FoundationsOf(state.graph(), belief, cancelled);
    };
    FORGE_ASSIGN_OR_RETURN(under_belief, WhileWanted(call, find));
  }
  const std::span<const Node> foundations =
      request.belief_id().empty() ? graph::AtDepth(state.graph(), 0) : std::span<const Node>(under_belief);
  const auto at = [&](size_t i) { return foundations[i]; };
  const auto place = [&](size_t i) { return OldestFirst(foundations[i]); };
  return ServeBeliefs(state, "foundations", request, foundations.size(), at, place, response);
}

absl::Status ListClaimNames(const State& state, const v1::ListClaimNamesRequest& request, const Call& call,
                            v1::ListClaimNamesResponse* response) {
  const auto collect = [&](const graph::Cancelled& cancelled) { return CollectNames(state, request, cancelled); };
  FORGE_ASSIGN_OR_RETURN(const std::vector<NameUse> uses, WhileWanted(call, collect));
  const auto place = [&](size_t i) { return Cursor{.text = uses[i].key}; };
  const auto view = [&](size_t i) {
    v1::ListClaimNamesResponse::Name* name = response->add_names();
    name->set_name(uses[i].latest.name);
    name->set_claim(uses[i].latest.claim);
    name->set_written(uses[i].latest.written);
    name->set_belief_id(state.beliefs()[uses[i].latest_belief].id);
    name->set_belief_count(uses[i].beliefs);
    return name;
  };
  return ServePage("names", request, uses.size(), place, view, response);
}

absl::Status ListCheckpoints(const State& state, const v1::ListCheckpointsRequest& request, const Call&,
                             v1::ListCheckpointsResponse* response) {
  constexpr std::string_view kCheckpointList = "checkpoints";
  FORGE_ASSIGN_OR_RETURN(const std::optional<Cursor> cursor, DecodePageToken(kCheckpointList, request.page_token()));
  size_t next = cursor ? cursor->first : 0;
  for (Page page(request.page_size()); next < state.checkpoints().size() && !page.full(); ++next) {
    v1::Checkpoint* view = response->add_checkpoints();
    ViewCheckpoint(state.checkpoints()[next], view);
    page.Count(*view);
  }
  if (next < state.checkpoints().size()) response->set_next_page_token(EncodePageToken(kCheckpointList, {next}));
  return absl::OkStatus();
}

}  // namespace forge::session::query
