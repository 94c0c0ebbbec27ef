#include "server/write/batch.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/view/views.h"
#include "server/write/run_checks.h"

namespace forge::session {
namespace {

using Fate = Placement::Fate;

// How many beliefs with the same words are looked at for one that a draft repeats.
constexpr size_t kMostNamesakes = 64;

// The edges of a belief, whatever their order and their reasons.
uint64_t HashEdges(google::protobuf::RepeatedPtrField<v1::Dependency> edges) {
  uint64_t hash = 0;
  for (v1::Dependency& edge : edges) {
    edge.clear_reason();
    hash += HashEdge(edge);
  }
  return hash;
}

// A repeat may leave the claims out. With other claims it says something new.
template <typename Claims>
bool AddsNoClaims(const v1::NewBelief& repeat, const Claims& held) {
  return repeat.claims().empty() || std::ranges::equal(repeat.claims(), held);
}

bool HasSameEdges(const State& state, Node held, const v1::NewBelief& belief) {
  if (!std::cmp_equal(state.graph().premises(held).size(), belief.depends_on_size())) return false;
  google::protobuf::RepeatedPtrField<v1::Dependency> edges;
  for (const graph::Edge& edge : state.graph().premises(held)) ViewDependency(state, held, edge, edges.Add());
  return HashEdges(std::move(edges)) == HashEdges(belief.depends_on());
}

// Whether a belief speaks of the present, so that saying it twice with no change between says one thing.
bool CanRepeat(const v1::NewBelief& belief) {
  return belief.kind() != v1::BELIEF_KIND_ACTION && !belief.has_observed_at_revision() && !belief.sample() &&
         !belief.source().has_run();
}

bool IsRuledOutOrWithdrawn(const graph::Graph& graph, Node belief) {
  return !graph.stands(belief) && !graph.collapsed(belief);
}

class Planner {
 public:
  Planner(const State& state, std::span<const Draft> drafts, PlanOptions options)
      : state_(state), drafts_(drafts), options_(options) {
    plan_.placements.reserve(drafts.size());  // `items_by_id_` views the ids in place.
    for (size_t item = 0; item < drafts.size(); ++item) {
      const std::string& id = drafts[item].belief().id();
      if (!id.empty()) items_by_id_.try_emplace(id, item);
      any_without_id_ = any_without_id_ || id.empty();
    }
  }

  absl::StatusOr<Plan> Run(const Limits& limits) && {
    for (size_t item = 0; item < drafts_.size(); ++item) FORGE_RETURN_IF_ERROR(Blame(item, Place(item)));
    if (!new_items_.empty()) {
      FORGE_RETURN_IF_ERROR(CheckLimit(limits, &Limits::beliefs_per_session, state_.size() + new_items_.size()));
    }
    for (const size_t item : new_items_) FORGE_RETURN_IF_ERROR(Blame(item, ResolveEdges(item)));
    FORGE_RETURN_IF_ERROR(RefuseCycle());
    for (size_t item = 0; item < drafts_.size(); ++item)
      FORGE_RETURN_IF_ERROR(Blame(item, ResolveBearings(item, limits)));
    FORGE_RETURN_IF_ERROR(CheckEvidenceTogether(limits));
    return std::move(plan_);
  }

 private:
  absl::Status Blame(size_t item, const absl::Status& status) const {
    return options_.number_errors ? InItem(item, status) : status;
  }

  absl::Status Place(size_t item) {
    const v1::NewBelief& belief = drafts_[item].belief();
    if (belief.observed_at_revision() > state_.revision()) {
      return InvalidField("observed_at_revision",
                          fmt::format("lies in the future: the session is at revision {}", state_.revision()));
    }
    refuted_.insert(belief.refutes().begin(), belief.refutes().end());
    if (!belief.id().empty()) return PlaceById(item);
    if (std::optional<Placement> repeated = FindRepeated(belief)) {
      plan_.placements.push_back(*std::move(repeated));
    } else {
      PlaceNew(item, NextFreeId());
    }
    return absl::OkStatus();
  }

  absl::Status PlaceById(size_t item) {
    const v1::NewBelief& belief = drafts_[item].belief();
    const std::optional<Node> held = state_.beliefs().Find(belief.id());
    const size_t first_item = items_by_id_.at(belief.id());
    if (!held && first_item == item) {
      PlaceNew(item, belief.id());
      return absl::OkStatus();
    }
    const uint64_t content = held ? state_.beliefs()[*held].first_content : HashContent(drafts_[first_item].belief());
    if (content != HashContent(belief)) {
      const std::string_view holder = held ? state_.statement(*held) : drafts_[first_item].belief().statement();
      return Error(v1::ERROR_REASON_ALREADY_EXISTS,
                   fmt::format("the id {} is taken by a belief with other content, {}; choose another id, or update or "
                               "replace that belief",
                               Quote(belief.id()), Quote(holder)),
                   "id");
    }
    plan_.placements.push_back({Fate::kKnown, held ? *held : plan_.placements[first_item].node, belief.id()});
    return absl::OkStatus();
  }

  void PlaceNew(size_t item, std::string id) {
    plan_.placements.push_back({Fate::kNew, static_cast<Node>(state_.size() + new_items_.size()), std::move(id)});
    new_items_.push_back(item);
    if (drafts_.size() == 1 || !any_without_id_) return;
    items_by_id_.try_emplace(plan_.placements.back().id, item);
    if (drafts_[item].changes_state) {
      changed_ = true;
      items_by_words_.clear();
    } else if (CanRepeat(drafts_[item].belief())) {
      items_by_words_[PlainWords(drafts_[item].belief().statement())].push_back(item);
    }
  }

  std::string NextFreeId() {
    for (next_number_ = std::max(next_number_, state_.beliefs().LowestFreeNumber());; ++next_number_) {
      std::string id = NumberedId(next_number_);
      if (!state_.beliefs().Find(id) && !items_by_id_.contains(id)) return id;
    }
  }

  std::optional<Placement> FindRepeated(const v1::NewBelief& belief) const {
    if (!options_.merge_repeats || !CanRepeat(belief)) return std::nullopt;
    const std::string words = PlainWords(belief.statement());
    if (const auto found = items_by_words_.find(words); found != items_by_words_.end()) {
      const std::span<const size_t> items = found->second;
      for (const size_t item : items.last(std::min(items.size(), kMostNamesakes))) {
        const v1::NewBelief& earlier = drafts_[item].belief();
        if (earlier.kind() == belief.kind() && !refuted_.contains(plan_.placements[item].id) &&
            AddsNoClaims(belief, earlier.claims()) &&
            HashEdges(earlier.depends_on()) == HashEdges(belief.depends_on())) {
          return Placement{Fate::kRepeat, plan_.placements[item].node, plan_.placements[item].id};
        }
      }
    }
    return changed_ ? std::nullopt : FindRepeatedInSession(belief, words);
  }

  std::optional<Placement> FindRepeatedInSession(const v1::NewBelief& belief, const std::string& words) const {
    Node held = state_.beliefs().LatestNamesake(belief.statement());
    for (size_t seen = 0; held != graph::kNoNode && seen < kMostNamesakes; ++seen) {
      if (state_.detector().ChangedSince(held)) break;
      const BeliefEntry& entry = state_.beliefs()[held];
      if (!IsRuledOutOrWithdrawn(state_.graph(), held) && !entry.sample &&
          state_.graph().kind(held) == static_cast<graph::Kind>(belief.kind()) &&
          !entry.details().observed_at_revision && AddsNoClaims(belief, entry.details().claims) &&
          PlainWords(entry.statement) == words && HasSameEdges(state_, held, belief) && !refuted_.contains(entry.id)) {
        return Placement{Fate::kRepeat, held, entry.id};
      }
      held = state_.beliefs().NamesakeBefore(held);
    }
    return std::nullopt;
  }

  absl::StatusOr<Node> Resolve(const std::string& id, std::string_view field) const {
    if (const std::optional<Node> held = state_.beliefs().Find(id)) return *held;
    if (const auto found = items_by_id_.find(id); found != items_by_id_.end())
      return plan_.placements[found->second].node;
    return BeliefNotFound(id, field);
  }

  size_t ItemOf(Node added) const { return new_items_[added - state_.size()]; }
  std::string_view Id(Node node) const {
    return node < state_.size() ? state_.id(node) : plan_.placements[ItemOf(node)].id;
  }
  graph::Kind KindOf(Node node) const {
    return node < state_.size() ? state_.graph().kind(node)
                                : static_cast<graph::Kind>(drafts_[ItemOf(node)].belief().kind());
  }

  absl::Status ResolveEdges(size_t item) {
    const Node from = plan_.placements[item].node;
    const v1::NewBelief& belief = drafts_[item].belief();
    for (const v1::Dependency& edge : belief.depends_on()) {
      FORGE_ASSIGN_OR_RETURN(const Node to, Resolve(edge.id(), "depends_on"));
      plan_.arcs.push_back({from, to});
      if (CarriesSupport(KindOf(from), static_cast<graph::EdgeType>(edge.type()))) plan_.supports.push_back({from, to});
    }
    for (const std::string& id : belief.reverts()) {
      FORGE_ASSIGN_OR_RETURN(const Node undone, Resolve(id, "reverts"));
      if (undone >= from || KindOf(undone) != graph::Kind::kAction) {
        return InvalidField("reverts", fmt::format("must name an earlier action, and {} is not one", Quote(id)));
      }
    }
    return absl::OkStatus();
  }

  // A repeat may bring evidence too. A belief that is sent again brought its own the first time.
  absl::Status ResolveBearings(size_t item, const Limits& limits) {
    Placement& placement = plan_.placements[item];
    const v1::NewBelief& belief = drafts_[item].belief();
    if (placement.fate == Fate::kKnown || belief.refutes_size() + belief.confirms_size() == 0) return absl::OkStatus();
    for (const bool refutes : {true, false}) {
      for (const std::string& id : refutes ? belief.refutes() : belief.confirms()) {
        FORGE_ASSIGN_OR_RETURN(const Node target, Resolve(id, refutes ? "refutes" : "confirms"));
        placement.bearings.push_back({target, {placement.node, refutes}});
      }
    }
    return CheckBearings(state_, limits, placement.bearings, [&](Node node) { return Id(node); });
  }

  // Without evidence, nothing old can turn on anything new.
  absl::Status CheckEvidenceTogether(const Limits& limits) const {
    std::vector<Bearing> bearings;
    for (const Placement& placement : plan_.placements) {
      bearings.insert(bearings.end(), placement.bearings.begin(), placement.bearings.end());
    }
    if (bearings.empty()) return absl::OkStatus();
    const auto id = [&](Node node) { return Id(node); };
    FORGE_RETURN_IF_ERROR(CheckBearings(state_, limits, bearings, id));
    return RefuseCircularEvidence(state_, bearings, plan_.supports, id);
  }

  absl::Status RefuseCycle() const {
    if (std::ranges::all_of(plan_.arcs, [](const graph::Arc& arc) { return arc.to < arc.from; }))
      return absl::OkStatus();
    const std::vector<Node> loop = graph::FindCycle(state_.graph(), plan_.arcs);
    if (loop.empty()) return absl::OkStatus();
    // Nothing old depends on anything new, so the loop lies within the batch.
    return Blame(ItemOf(loop.front()), CycleError(loop, [&](Node node) { return Id(node); }));
  }

  const State& state_;
  const std::span<const Draft> drafts_;
  const PlanOptions options_;
  Plan plan_;
  std::vector<size_t> new_items_;
  absl::flat_hash_map<std::string_view, size_t> items_by_id_;             // The first item with each id.
  absl::flat_hash_map<std::string, std::vector<size_t>> items_by_words_;  // The new ones since the last change.
  absl::flat_hash_set<std::string_view> refuted_;                         // By the items so far.
  bool any_without_id_ = false;
  bool changed_ = false;  // An item so far has changed state.
  uint64_t next_number_ = 1;
};

// Moves the edges to beliefs that are yet to come out of the draft and into `links`. `arcs` are the draft's.
void SetAsideForwardEdges(Draft& draft, const std::string& id, std::span<const graph::Arc> arcs,
                          std::vector<log::Change>& links) {
  auto& edges = *draft.addition.mutable_belief()->mutable_depends_on();
  int kept = 0;
  for (int index = 0; index < edges.size(); ++index) {
    if (arcs[index].to < arcs[index].from) {
      edges.SwapElements(kept++, index);
    } else {
      v1::Edge* link = links.emplace_back().mutable_dependency_added();
      link->set_belief_id(id);
      link->mutable_depends_on()->Swap(&edges[index]);
    }
  }
  edges.DeleteSubrange(kept, edges.size() - kept);
}

// A token's author takes the place of any other, and that of the commit goes without saying.
bool HasOwnAuthor(const Commit& commit, const v1::NewBelief& belief) {
  return commit.call().author.empty() && belief.author() != commit.author();
}

void Confirm(Commit& commit, const Placement& placement, const v1::NewBelief& observation) {
  log::Change change;
  change.mutable_belief_confirmed()->set_belief_id(placement.id);
  if (HasOwnAuthor(commit, observation)) change.mutable_belief_confirmed()->set_author(observation.author());
  if (observation.has_source()) *change.mutable_belief_confirmed()->mutable_source() = observation.source();
  commit.Apply(std::move(change));
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const State& state, const Limits& limits, std::span<const Draft> drafts,
                              PlanOptions options) {
  return Planner(state, drafts, options).Run(limits);
}

// An item is examined as soon as it is added, unless an edge of it or of an earlier item still points forward. Then it
// waits for that edge, so that no belief is judged on part of its support. Its evidence takes effect first, so that
// what it refutes raises no alarm against it.
absl::Status CarryOut(Commit& commit, const Plan& plan, std::span<Draft> drafts,
                      absl::FunctionRef<v1::Analysis*(size_t item)> analysis) {
  Review review(commit);
  std::span<const graph::Arc> arcs = plan.arcs;
  std::vector<log::Change> links;
  Node last_awaited = 0;
  size_t examined = 0;
  for (size_t item = 0; item < drafts.size(); ++item) {
    const Placement& placement = plan.placements[item];
    if (placement.fate == Fate::kNew) {
      const size_t edges = drafts[item].belief().depends_on_size();
      for (const graph::Arc& arc : arcs.first(edges)) last_awaited = std::max(last_awaited, arc.to);
      SetAsideForwardEdges(drafts[item], placement.id, arcs, links);
      arcs = arcs.subspan(edges);
      commit.Apply(AdditionOf(commit, drafts[item], placement.id));
      review.NoteReverts(placement.node);
    } else if (placement.fate == Fate::kRepeat && drafts[item].belief().kind() == v1::BELIEF_KIND_OBSERVATION) {
      Confirm(commit, placement, drafts[item].belief());
    }
    for (const Bearing& bearing : placement.bearings) last_awaited = std::max(last_awaited, bearing.target);
    if (last_awaited >= commit.state().size()) continue;

    if (!links.empty()) {
      for (log::Change& link : links) commit.Apply(std::move(link));
      links.clear();
      review.Settle();
    }
    for (; examined <= item; ++examined) {
      if (examined > 0 && commit.Abandoned()) return commit.abandonment();
      if (const std::vector<Bearing>& bearings = plan.placements[examined].bearings; !bearings.empty()) {
        FORGE_RETURN_IF_ERROR(commit.call().Check());
        for (const Bearing& bearing : bearings) {
          if (Admissible(commit, bearing)) review.AddEvidence(bearing.target, bearing.evidence);
        }
        review.Settle();
      }
      v1::Analysis* wanted = analysis(examined);
      if (plan.placements[examined].fate == Fate::kNew) {
        review.ExamineNext(wanted);
      } else if (wanted != nullptr) {
        AnalyseRepeat(commit.state(), plan.placements[examined], wanted);
        CheckRunsUnder(commit, plan.placements[examined].node);
      }
    }
  }
  return absl::OkStatus();
}

log::Change AdditionOf(const Commit& commit, Draft& draft, const std::string& id) {
  if (!HasOwnAuthor(commit, draft.belief())) draft.addition.mutable_belief()->clear_author();
  log::Change change;
  change.mutable_belief_added()->Swap(&draft.addition);
  change.mutable_belief_added()->mutable_belief()->set_id(id);
  return change;
}

void AnalyseRepeat(const State& state, const Placement& placement, v1::Analysis* analysis) {
  const graph::Graph& graph = state.graph();
  std::string_view effect = "nothing changes";
  if (graph.retracted(placement.node)) {
    effect = "it is retracted, and stays so until it is restored";
  } else if (graph.standing(placement.node) == graph::Standing::kRefuted) {
    effect = "it is refuted, and stays so until it is reopened";
  } else if (placement.fate == Fate::kRepeat) {
    effect = graph.kind(placement.node) == graph::Kind::kObservation ? "this counts as a confirmation"
                                                                     : "saying it again does not change its confidence";
  }
  analysis->add_notes(fmt::format("already recorded as {}; {}", placement.id, effect));
  if (!graph.stands(placement.node)) analysis->add_hints(*analysis->notes().rbegin());
  Analyse(state, placement.node, analysis);
}

absl::Status CycleError(std::span<const Node> loop, IdOfNode id) {
  return Error(v1::ERROR_REASON_CYCLE,
               fmt::format("that would close a cycle, in which each belief depends on the next: {}; leave out or "
                           "remove one of these edges",
                           SpellLoop(loop, id)),
               "depends_on");
}

}  // namespace forge::session
