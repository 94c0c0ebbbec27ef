#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/claims/model/packing.h"
#include "server/view/sentences.h"
#include "server/view/views.h"
#include "server/write/batch.h"
#include "server/write/operations.h"
#include "server/write/run_checks.h"
#include "server/write/validate.h"

namespace forge::session::operation {
namespace {

constexpr size_t kMostResults = 100;
constexpr size_t kQuotedBytes = 80;
// With the ids of the largest batch, a reply stays within gRPC's 4 MiB.
constexpr size_t kMostResultBytes = 768 << 10;

absl::Status CheckReason(const Commit& commit, std::string_view reason) {
  return CheckText(commit.limits(), reason, "reason", Presence::kOptional);
}

const graph::Edge* FindEdge(const State& state, Node from, Node to, std::string_view label) {
  const std::optional<uint16_t> number = state.beliefs()[from].FindLabel(label);
  return number ? state.graph().FindEdge(from, to, *number) : nullptr;
}

log::Change LinkChange(const State& state, Node from, v1::Dependency edge) {
  edge.DiscardUnknownFields();
  Normalize(edge);
  log::Change change;
  change.mutable_dependency_added()->set_belief_id(state.beliefs()[from].id);
  *change.mutable_dependency_added()->mutable_depends_on() = std::move(edge);
  return change;
}

log::Change UnlinkChange(const State& state, Node from, Node to, std::string_view label) {
  log::Change change;
  v1::Edge* edge = change.mutable_dependency_removed();
  edge->set_belief_id(state.beliefs()[from].id);
  edge->mutable_depends_on()->set_id(state.beliefs()[to].id);
  edge->mutable_depends_on()->set_label(std::string(label));
  return change;
}

// Whether the belief has this very edge already.
bool HasEdge(const State& state, graph::Arc arc, const v1::Dependency& edge) {
  const graph::Edge* held = FindEdge(state, arc.from, arc.to, edge.label());
  return held != nullptr && held->type == static_cast<graph::EdgeType>(edge.type()) &&
         held->strength == StrengthOf(edge) && state.beliefs()[arc.from].EdgeReason(*held) == edge.reason();
}

std::vector<Node> FindLoop(const graph::Graph& graph, std::span<const graph::Arc> arcs) {
  if (arcs.size() == 1) return graph::FindCycle(graph, arcs[0].from, arcs[0].to);
  const auto keeps_order = [&](const graph::Arc& arc) {
    return graph.order().position(arc.to) < graph.order().position(arc.from);
  };
  return std::ranges::all_of(arcs, keeps_order) ? std::vector<Node>() : graph::FindCycle(graph, arcs);
}

// Checks the edges of a request, and returns their ends.
absl::StatusOr<std::vector<graph::Arc>> PlanEdges(const Commit& commit, const v1::AddDependenciesRequest& request) {
  const State& state = commit.state();
  const auto blame = [&](size_t item, const absl::Status& status) {
    return request.edges_size() > 1 ? InItem(item, status) : status;
  };
  std::vector<graph::Arc> arcs;
  std::vector<graph::Arc> supports;
  absl::flat_hash_map<Node, absl::flat_hash_set<std::pair<Node, std::string_view>>> new_edges;
  const auto plan = [&](const v1::Edge& edge) -> absl::Status {
    FORGE_RETURN_IF_ERROR(CheckDependency(commit.limits(), edge.depends_on()));
    FORGE_ASSIGN_OR_RETURN(const Node from, state.RequireBelief(edge.belief_id()));
    FORGE_ASSIGN_OR_RETURN(const Node to, state.RequireBelief(edge.depends_on().id(), "depends_on"));
    arcs.push_back({from, to});
    if (CarriesSupport(state.graph().kind(from), static_cast<graph::EdgeType>(edge.depends_on().type())))
      supports.push_back({from, to});
    if (FindEdge(state, from, to, edge.depends_on().label()) != nullptr) return absl::OkStatus();
    auto& gained = new_edges[from];
    gained.insert({to, edge.depends_on().label()});
    return CheckLimit(commit.limits(), &Limits::edges_per_belief, state.graph().premises(from).size() + gained.size(),
                      "depends_on");
  };
  for (int item = 0; item < request.edges_size(); ++item) FORGE_RETURN_IF_ERROR(blame(item, plan(request.edges(item))));

  const std::vector<Node> loop = FindLoop(state.graph(), arcs);
  if (loop.empty()) {
    FORGE_RETURN_IF_ERROR(
        RefuseCircularEvidence(state, {}, std::move(supports), [&](Node node) { return state.id(node); }));
    return arcs;
  }
  absl::flat_hash_set<std::pair<Node, Node>> steps;
  for (size_t step = 1; step < loop.size(); ++step) steps.insert({loop[step - 1], loop[step]});
  size_t closing = arcs.size() - 1;
  while (!steps.contains(std::pair(arcs[closing].from, arcs[closing].to))) --closing;
  return blame(closing, CycleError(loop, [&](Node node) { return state.id(node); }));
}

// Gives each edge from `dependents` to the old belief to its successor instead.
void MoveEdges(Review& review, const State& state, std::span<const Node> dependents, Node old, Node successor) {
  std::vector<std::pair<Node, std::string>> moved;
  for (const Node dependent : dependents) {
    const std::span<const graph::Edge> premises = state.graph().premises(dependent);
    for (const graph::Edge& edge : std::vector(premises.begin(), premises.end())) {
      if (edge.target != old) continue;
      v1::Dependency link;
      ViewDependency(state, dependent, edge, &link);
      link.set_id(state.beliefs()[successor].id);
      moved.emplace_back(dependent, link.label());
      review.Relink(dependent, successor, LinkChange(state, dependent, std::move(link)));
    }
  }
  // The graph detaches dependents cheaply from the last to the first.
  for (const auto& [dependent, label] : std::views::reverse(moved)) {
    review.Relink(dependent, old, UnlinkChange(state, dependent, old, label));
  }
}

absl::Status RefuseLoopThroughSuccessor(const State& state, const Plan& plan, Node old,
                                        std::span<const Node> dependents) {
  if (dependents.empty()) return absl::OkStatus();
  const Placement& successor = plan.placements.front();
  const auto id = [&](Node node) { return node == successor.node ? successor.id : state.id(node); };
  std::vector<graph::Arc> arcs = plan.arcs;
  std::vector<graph::Arc> supports = plan.supports;
  for (const Node dependent : dependents) {
    arcs.push_back({dependent, successor.node});
    const auto supported = [&](const graph::Edge& edge) {
      return edge.target == old && CarriesSupport(state.graph().kind(dependent), edge.type);
    };
    if (std::ranges::any_of(state.graph().premises(dependent), supported)) supports.push_back(arcs.back());
  }
  const std::vector<Node> loop = plan.arcs.empty() ? std::vector<Node>() : graph::FindCycle(state.graph(), arcs);
  return loop.empty() ? RefuseCircularEvidence(state, successor.bearings, std::move(supports), id)
                      : CycleError(loop, id);
}

// Checks the evidence that a request names for a belief.
absl::StatusOr<std::vector<Bearing>> PlanSettling(const Commit& commit, Node belief,
                                                  const v1::UpdateBeliefRequest& request) {
  const State& state = commit.state();
  std::vector<Bearing> bearings;
  for (const bool refutes : {true, false}) {
    const std::string_view field = refutes ? "refuted_by" : "confirmed_by";
    const auto& ids = refutes ? request.refuted_by() : request.confirmed_by();
    FORGE_RETURN_IF_ERROR(CheckIds(commit.limits(), ids, field));
    for (const std::string& id : ids) {
      FORGE_ASSIGN_OR_RETURN(const Node evidence, state.RequireBelief(id, field));
      bearings.push_back({belief, {evidence, refutes}});
    }
  }
  if (!bearings.empty()) {
    const auto id = [&](Node node) { return state.id(node); };
    FORGE_RETURN_IF_ERROR(CheckBearings(state, commit.limits(), bearings, id));
    FORGE_RETURN_IF_ERROR(RefuseCircularEvidence(state, bearings, {}, id));
  }
  const Narrator narrator(state, Narrator::Plain(kQuotedBytes));
  for (const auto& [target, evidence] : bearings) {
    if (state.graph().stands(evidence.belief)) continue;
    return Error(v1::ERROR_REASON_WRONG_STATE,
                 fmt::format("{}, so it is no evidence; name a belief that stands", narrator.Sentence(evidence.belief)),
                 evidence.refutes ? "refuted_by" : "confirmed_by");
  }
  if (request.reopen() && state.graph().retracted(belief) && state.graph().evidence(belief).empty()) {
    return Error(v1::ERROR_REASON_WRONG_STATE, fmt::format("{} is retracted; restore it instead", state.id(belief)),
                 "reopen");
  }
  return bearings;
}

// Undoes a replacement, but for restoring the old belief.
absl::Status WithdrawSuccessor(Review& review, const State& state, Node old, const std::string& reason) {
  const auto successor_of = [&](Node belief) {
    const Retraction* retraction = state.beliefs()[belief].details().retraction.get();
    return retraction == nullptr ? std::nullopt : state.beliefs().Find(retraction->replaced_by);
  };
  const std::optional<Node> first = successor_of(old);
  if (!first) return absl::OkStatus();
  Node latest = *first;
  for (auto next = first; next && *next != old; next = successor_of(latest)) latest = *next;

  std::vector<Node> dependents;
  std::vector<graph::Arc> arcs;
  for (const Node dependent : state.graph().dependents(latest)) {
    if (dependent > *first || dependent == old) continue;
    dependents.push_back(dependent);
    arcs.push_back({dependent, old});
  }
  const auto id = [&](Node node) { return state.id(node); };
  if (const std::vector<Node> loop = FindLoop(state.graph(), arcs); !loop.empty()) return CycleError(loop, id);
  FORGE_RETURN_IF_ERROR(RefuseCircularEvidence(state, {}, std::move(arcs), id));
  MoveEdges(review, state, dependents, latest, old);
  if (!state.graph().retracted(latest)) review.Retract(latest, reason, state.beliefs()[old].id);
  return absl::OkStatus();
}

absl::Status Replace(Commit& commit, Node old, const v1::ReplaceBeliefRequest& request, Draft& draft, const Plan& plan,
                     v1::Analysis* analysis) {
  const State& state = commit.state();
  const Placement& successor = plan.placements.front();
  if (state.graph().retracted(old)) {
    return Error(
        v1::ERROR_REASON_WRONG_STATE,
        fmt::format("{} is retracted already; add the new belief, or restore the old one first", state.id(old)),
        "belief_id");
  }
  if (successor.fate != Placement::Fate::kNew) {
    return Error(v1::ERROR_REASON_ALREADY_EXISTS,
                 fmt::format("the id {} is taken; a successor needs an id of its own", Quote(successor.id)), "id");
  }
  std::vector<Node> dependents;
  if (request.move_dependents())
    dependents.assign(state.graph().dependents(old).begin(), state.graph().dependents(old).end());
  FORGE_RETURN_IF_ERROR(RefuseLoopThroughSuccessor(state, plan, old, dependents));

  Review review(commit);
  review.Retract(old, request.reason(), successor.id);
  commit.Apply(AdditionOf(commit, draft, successor.id));
  review.NoteReverts(successor.node);
  MoveEdges(review, state, dependents, old, successor.node);
  for (const Bearing& bearing : successor.bearings) {
    if (Admissible(commit, bearing)) review.AddEvidence(bearing.target, bearing.evidence);
  }
  review.Settle();
  review.ExamineNext(analysis);
  return absl::OkStatus();
}

}  // namespace

absl::Status AddBelief(Commit& commit, Draft& draft, v1::AddBeliefResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const Plan plan, MakePlan(commit.state(), commit.limits(), {&draft, 1}, {}));
  FORGE_RETURN_IF_ERROR(CarryOut(commit, plan, {&draft, 1}, [&](size_t) { return response->mutable_analysis(); }));
  ViewBelief(commit.state(), plan.placements.front().node, response->mutable_belief());
  response->set_repeated(plan.placements.front().fate != Placement::Fate::kNew);
  return absl::OkStatus();
}

absl::Status AddBeliefs(Commit& commit, const v1::AddBeliefsRequest& request, std::span<Draft> drafts,
                        v1::AddBeliefsResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const Plan plan, MakePlan(commit.state(), commit.limits(), drafts, {.number_errors = true}));
  for (const Placement& placement : plan.placements) response->add_belief_ids(placement.id);
  response->set_total_added(std::ranges::count(plan.placements, Placement::Fate::kNew, &Placement::fate));
  if (request.validate_only()) return absl::OkStatus();

  const size_t wanted = request.omit_results() ? 0 : kMostResults;
  FORGE_RETURN_IF_ERROR(CarryOut(commit, plan, drafts, [&](size_t item) {
    return item < wanted ? response->add_results()->mutable_analysis() : nullptr;
  }));
  auto& results = *response->mutable_results();
  size_t bytes = 0;
  for (int item = 0; item < results.size(); ++item) {
    ViewBelief(commit.state(), plan.placements[item].node, results[item].mutable_belief());
    results[item].set_repeated(plan.placements[item].fate != Placement::Fate::kNew);
    bytes += results[item].ByteSizeLong();
    if (bytes > kMostResultBytes) results.DeleteSubrange(item, results.size() - item);
  }
  return absl::OkStatus();
}

absl::Status CheckBelief(State& state, const Limits& limits, const Draft& draft, v1::CheckBeliefResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const Plan plan, MakePlan(state, limits, {&draft, 1}, {}));
  const Placement& placement = plan.placements.front();
  if (placement.fate != Placement::Fate::kNew) {
    AnalyseRepeat(state, placement, response->mutable_analysis());
    return absl::OkStatus();
  }
  log::BeliefAdded addition = draft.addition;
  addition.mutable_belief()->set_id(placement.id);
  return state.Suppose(addition, [&](Node belief) {
    for (const detect::Finding& finding : Analyse(state, belief, response->mutable_analysis())) {
      const auto refuted = [&](const Bearing& bearing) {
        return bearing.evidence.refutes && std::ranges::binary_search(finding.beliefs, bearing.target);
      };
      if (std::ranges::none_of(placement.bearings, refuted))
        ViewFinding(state, finding, response->add_contradictions());
    }
  });
}

absl::Status UpdateBelief(Commit& commit, const v1::UpdateBeliefRequest& request, v1::UpdateBeliefResponse* response) {
  const State& state = commit.state();
  FORGE_RETURN_IF_ERROR(CheckReason(commit, request.reason()));
  FORGE_RETURN_IF_ERROR(CheckFraction(request.confidence(), "confidence"));
  FORGE_RETURN_IF_ERROR(CheckTexts(commit.limits(), request.claims().claims(), "claims"));
  FORGE_ASSIGN_OR_RETURN(const Node belief, state.RequireBelief(request.belief_id()));
  FORGE_ASSIGN_OR_RETURN(const std::vector<Bearing> bearings, PlanSettling(commit, belief, request));

  log::Change change;
  log::BeliefUpdated& update = *change.mutable_belief_updated();
  if (request.has_confidence() && state.graph().stated(belief) != request.confidence()) {
    update.set_confidence(request.confidence());
  }
  if (request.has_axiom() && state.graph().axiom(belief) != request.axiom()) update.set_axiom(request.axiom());
  const auto& written = request.claims().claims();
  if (request.has_claims() && !std::ranges::equal(written, state.beliefs()[belief].details().claims)) {
    FORGE_ASSIGN_OR_RETURN(const claims::Reading reading, ReadAgain(state, belief, {written.begin(), written.end()}));
    *update.mutable_claims()->mutable_claims() = written;
    update.set_reading(claims::Pack(reading));
  }

  Review review(commit);
  if (update.has_confidence() || update.has_axiom() || update.has_claims()) {
    update.set_belief_id(request.belief_id());
    update.set_reason(request.reason());
    if (update.has_claims()) {
      review.Amend(belief, std::move(change));
    } else {
      commit.Apply(std::move(change));
    }
  }
  if (request.reopen()) review.ClearEvidence(belief, request.reason());
  for (const auto& [target, evidence] : bearings) review.AddEvidence(target, evidence, request.reason());
  review.Settle();
  ViewBelief(state, belief, response->mutable_belief());
  // Settling a belief says nothing new of what it claims.
  if (bearings.empty() && !request.reopen()) Analyse(state, belief, response->mutable_analysis());
  return absl::OkStatus();
}

absl::Status RetractBelief(Commit& commit, const v1::RetractBeliefRequest& request,
                           v1::RetractBeliefResponse* response) {
  FORGE_RETURN_IF_ERROR(CheckReason(commit, request.reason()));
  FORGE_ASSIGN_OR_RETURN(const Node belief, commit.state().RequireBelief(request.belief_id()));
  if (!commit.state().graph().retracted(belief)) {
    Review review(commit);
    review.Retract(belief, request.reason());
    review.Settle();
  }
  ViewBelief(commit.state(), belief, response->mutable_belief());
  return absl::OkStatus();
}

absl::Status RestoreBelief(Commit& commit, const v1::RestoreBeliefRequest& request,
                           v1::RestoreBeliefResponse* response) {
  FORGE_RETURN_IF_ERROR(CheckReason(commit, request.reason()));
  FORGE_ASSIGN_OR_RETURN(const Node belief, commit.state().RequireBelief(request.belief_id()));
  if (commit.state().graph().retracted(belief)) {
    Review review(commit);
    if (request.withdraw_successor())
      FORGE_RETURN_IF_ERROR(WithdrawSuccessor(review, commit.state(), belief, request.reason()));
    review.Restore(belief, request.reason());
    review.Settle();
  }
  ViewBelief(commit.state(), belief, response->mutable_belief());
  return absl::OkStatus();
}

absl::Status ReplaceBelief(Commit& commit, const v1::ReplaceBeliefRequest& request,
                           v1::ReplaceBeliefResponse* response) {
  const State& state = commit.state();
  FORGE_RETURN_IF_ERROR(CheckReason(commit, request.reason()));
  FORGE_ASSIGN_OR_RETURN(const Node old, state.RequireBelief(request.belief_id()));
  v1::NewBelief stated = request.successor();
  if (stated.kind() == v1::BELIEF_KIND_UNSPECIFIED)
    stated.set_kind(static_cast<v1::BeliefKind>(state.graph().kind(old)));
  FORGE_ASSIGN_OR_RETURN(Draft draft, MakeDraft(stated, commit.limits(), state.vocabulary()));
  FORGE_ASSIGN_OR_RETURN(const Plan plan, MakePlan(state, commit.limits(), {&draft, 1}, {.merge_repeats = false}));

  const Placement& successor = plan.placements.front();
  const Retraction* retraction = state.beliefs()[old].details().retraction.get();
  if (retraction != nullptr && retraction->replaced_by == successor.id && successor.fate == Placement::Fate::kKnown) {
    AnalyseRepeat(state, successor, response->mutable_analysis());
  } else {
    FORGE_RETURN_IF_ERROR(Replace(commit, old, request, draft, plan, response->mutable_analysis()));
  }
  ViewBelief(state, successor.node, response->mutable_belief());
  ViewBelief(state, old, response->mutable_replaced());
  return absl::OkStatus();
}

absl::Status AddDependencies(Commit& commit, const v1::AddDependenciesRequest& request, v1::AddDependenciesResponse*) {
  if (request.edges().empty()) return InvalidField("edges", "is required");
  FORGE_RETURN_IF_ERROR(CheckLimit(commit.limits(), &Limits::batch_items, request.edges_size(), "edges"));
  FORGE_ASSIGN_OR_RETURN(const std::vector<graph::Arc> arcs, PlanEdges(commit, request));
  Review review(commit);
  for (size_t item = 0; item < arcs.size(); ++item) {
    log::Change change = LinkChange(commit.state(), arcs[item].from, request.edges(item).depends_on());
    if (HasEdge(commit.state(), arcs[item], change.dependency_added().depends_on())) continue;
    review.Relink(arcs[item].from, arcs[item].to, std::move(change));
  }
  review.Settle();
  return absl::OkStatus();
}

absl::Status RemoveDependency(Commit& commit, const v1::RemoveDependencyRequest& request,
                              v1::RemoveDependencyResponse*) {
  const State& state = commit.state();
  FORGE_ASSIGN_OR_RETURN(const Node from, state.RequireBelief(request.belief_id()));
  FORGE_ASSIGN_OR_RETURN(const Node to, state.RequireBelief(request.depends_on_id(), "depends_on_id"));
  if (FindEdge(state, from, to, request.label()) == nullptr) {
    const std::string which = request.label().empty() ? "without a label" : "with the label " + Quote(request.label());
    return Error(v1::ERROR_REASON_DEPENDENCY_NOT_FOUND,
                 fmt::format("{0} has no edge to {1} {2}; show {0} for its edges and their labels", state.id(from),
                             state.id(to), which));
  }
  Review review(commit);
  review.Relink(from, to, UnlinkChange(state, from, to, request.label()));
  review.Settle();
  return absl::OkStatus();
}

}  // namespace forge::session::operation
