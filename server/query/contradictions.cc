// Queries on contradictions, and on the beliefs that might make one.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "server/api/errors.h"
#include "server/query/paging.h"
#include "server/query/queries.h"
#include "server/view/views.h"

namespace forge::session::query {
namespace {

constexpr std::string_view kContradictionList = "contradictions";
constexpr uint32_t kUsualRelated = 10;
constexpr uint32_t kMostRelated = 100;

absl::StatusOr<std::vector<detect::Relation>> RelateCandidates(const State& state, Node belief,
                                                               const v1::FindRelatedBeliefsRequest& request) {
  if (std::cmp_greater(request.candidate_ids_size(), kMostRelated)) {
    return InvalidField("candidate_ids", fmt::format("may name at most {} beliefs", kMostRelated));
  }
  std::vector<Node> others;
  for (const std::string& id : request.candidate_ids()) {
    FORGE_ASSIGN_OR_RETURN(const Node other, state.RequireBelief(id, "candidate_ids"));
    const bool wanted = other < belief || (other > belief && !request.earlier_only());
    if (wanted && std::ranges::count(others, other) == 0) others.push_back(other);
  }
  std::vector<detect::Relation> relations = state.detector().Relate(belief, others);
  std::erase_if(relations, [&](const detect::Relation& relation) {
    return !request.include_skipped() && relation.comparability != detect::Comparability::kUndecided;
  });
  return relations;
}

}  // namespace

absl::Status ListContradictions(const State& state, const v1::ListContradictionsRequest& request, const Call&,
                                v1::ListContradictionsResponse* response) {
  if (!v1::Severity_IsValid(request.min_severity())) return InvalidField("min_severity", "is not a severity");
  FORGE_ASSIGN_OR_RETURN(const std::optional<Cursor> cursor, DecodePageToken(kContradictionList, request.page_token()));
  const ContradictionTable& contradictions = state.contradictions();
  const ContradictionTable::Ranking* ranking =
      request.include_closed() ? &contradictions.all() : &contradictions.open();
  ContradictionTable::Ranking of_belief;
  if (!request.belief_id().empty()) {
    FORGE_ASSIGN_OR_RETURN(const Node belief, state.RequireBelief(request.belief_id()));
    for (const ContradictionNumber number :
         request.include_closed() ? contradictions.Involving(belief) : contradictions.OpenInvolving(belief)) {
      of_belief.insert(contradictions.rank(number));
    }
    ranking = &of_belief;
  }

  const auto least = static_cast<detect::Severity>(request.min_severity());
  response->set_total(request.min_severity() <= v1::SEVERITY_LOW
                          ? ranking->size()
                          : std::distance(ranking->begin(), ranking->upper_bound({least, 0})));
  auto next = ranking->begin();
  if (cursor) next = ranking->lower_bound({static_cast<detect::Severity>(cursor->first), cursor->second});
  for (Page page(request.page_size()); next != ranking->end() && next->first >= least; ++next) {
    if (page.full()) {
      response->set_next_page_token(
          EncodePageToken(kContradictionList, {static_cast<uint64_t>(next->first), next->second}));
      break;
    }
    v1::Contradiction* view = response->add_contradictions();
    ViewContradiction(state, next->second, view);
    page.Count(*view);
  }
  return absl::OkStatus();
}

absl::Status GetContradiction(const State& state, const v1::GetContradictionRequest& request, const Call&,
                              v1::GetContradictionResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const ContradictionNumber number, state.RequireContradiction(request.contradiction_id()));
  ViewContradiction(state, number, response->mutable_contradiction());
  return absl::OkStatus();
}

absl::Status FindRelatedBeliefs(const State& state, const v1::FindRelatedBeliefsRequest& request, const Call& call,
                                v1::FindRelatedBeliefsResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const Node belief, state.RequireBelief(request.belief_id()));
  FORGE_RETURN_IF_ERROR(state.FinishIndex(call));
  const uint32_t limit = ClampCount(request.limit(), kUsualRelated, kMostRelated);
  std::vector<detect::Relation> relations;
  if (request.candidate_ids().empty()) {
    relations = state.detector().FindRelated(belief, limit, {request.earlier_only(), request.include_skipped()});
  } else {
    FORGE_ASSIGN_OR_RETURN(relations, RelateCandidates(state, belief, request));
  }
  ViewBelief(state, belief, response->mutable_belief());
  Page page(limit);
  for (const detect::Relation& relation : relations) {
    if (page.full()) break;
    v1::FindRelatedBeliefsResponse::Related* related = response->add_related();
    ViewBelief(state, relation.belief, related->mutable_belief());
    related->set_similarity(relation.similarity);
    related->set_comparability(static_cast<v1::Comparability>(relation.comparability));
    page.Count(*related);
  }
  return absl::OkStatus();
}

}  // namespace forge::session::query
