// Chooses what a picture of a session shows. server/render draws it.
#include "server/render/picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "server/base/strings.h"
#include "server/base/text.h"
#include "server/graph/weak_points.h"
#include "server/query/queries.h"
#include "server/query/support.h"
#include "server/render/selection.h"
#include "server/state/standings.h"
#include "server/state/state.h"
#include "server/view/sentences.h"
#include "server/view/views.h"

namespace forge::session::query {
namespace {

constexpr uint32_t kUsualBoxes = 150;
constexpr uint32_t kMostBoxes = 1000;
constexpr uint32_t kUsualRadius = 2;
constexpr size_t kArrowsPerBox = 4;  // Graphviz takes minutes over a graph much denser than this.
constexpr size_t kDrawnBytes = 300;
constexpr size_t kWeakPointsMarked = 3;

// In the order of detect::Severity.
constexpr std::array<std::string_view, 4> kSeverities = {"Low", "Medium", "High", "Critical"};

// What a picture that must be cut keeps first: the worst contradictions, in up to half of it, then the weak points.
std::vector<Node> Important(const State& state, std::span<const Node> weak_points, size_t limit) {
  std::vector<Node> important;
  for (const auto& [severity, number] : state.contradictions().open()) {
    if (2 * important.size() >= limit) break;
    const detect::Finding& finding = state.contradictions()[number].finding;
    important.insert(important.end(), finding.beliefs.begin(), finding.beliefs.end());
    if (const std::optional<Node> suspect = FirstOpenSuspect(state, number)) important.push_back(*suspect);
  }
  important.insert(important.end(), weak_points.begin(), weak_points.end());
  return important;
}

// Builds the picture of some beliefs, which are in ascending order.
class Composer {
 public:
  Composer(const State& state, std::span<const Node> drawn) : state_(state), drawn_(drawn) {}

  std::optional<size_t> BoxOf(std::optional<Node> belief) const {
    if (!belief) return std::nullopt;
    const auto found = std::ranges::lower_bound(drawn_, *belief);
    return found != drawn_.end() && *found == *belief ? std::optional<size_t>(found - drawn_.begin()) : std::nullopt;
  }

  std::vector<render::Box> Boxes() const {
    const graph::Graph& graph = state_.graph();
    std::vector<render::Box> boxes;
    boxes.reserve(drawn_.size());
    for (const Node belief : drawn_) {
      boxes.push_back({.id = std::string(state_.id(belief)),
                       .statement = std::string(state_.statement(belief)),
                       .kind = graph.kind(belief),
                       .stability = graph.stability(belief),
                       .confidence = graph.confidence(belief),
                       .depth = graph.depth(belief),
                       .retracted = graph.retracted(belief),
                       .collapsed = graph.collapsed(belief),
                       .outdated = state_.outdated_by(belief).has_value(),
                       .standing = static_cast<graph::Standing>(StandingOf(state_, belief)),
                       .outcome = OutcomeName(TrialOf(state_, belief).outcome)});
    }
    return boxes;
  }

  std::vector<render::Arrow> Arrows() const {
    std::vector<render::Arrow> arrows;
    for (size_t from = 0; from < drawn_.size(); ++from) {
      for (const graph::Edge& edge : state_.graph().premises(drawn_[from])) {
        const std::optional<size_t> to = BoxOf(edge.target);
        if (!to) continue;
        arrows.push_back(
            {from, *to, edge.type, edge.strength, std::string(state_.beliefs()[drawn_[from]].LabelName(edge.label))});
      }
    }
    return arrows;
  }

  // The worst open contradictions that have a member in the picture.
  std::vector<render::Conflict> Conflicts(size_t limit) const {
    std::vector<render::Conflict> conflicts;
    for (const auto& [severity, number] : state_.contradictions().open()) {
      if (conflicts.size() == limit) break;
      const detect::Finding& finding = state_.contradictions()[number].finding;
      std::vector<size_t> members;
      for (const Node member : finding.beliefs) {
        if (const std::optional<size_t> box = BoxOf(member)) members.push_back(*box);
      }
      if (members.empty()) continue;
      conflicts.push_back({ContradictionId(number), std::string(kSeverities[static_cast<size_t>(severity) - 1]),
                           finding.description, std::move(members), BoxOf(FirstOpenSuspect(state_, number))});
    }
    return conflicts;
  }

 private:
  const State& state_;
  std::span<const Node> drawn_;
};

// The sentences that say what a picture leaves out.
std::string NoteOnBeliefs(const State& state, std::optional<Node> focus, uint32_t radius,
                          const render::Selection& selection) {
  const std::string shown = fmt::format("Showing {} of {} beliefs", selection.nodes.size(), state.size());
  if (focus && selection.cut) return fmt::format("{}: the nearest to {}. ", shown, state.id(*focus));
  if (focus) return fmt::format("{}: those up to {} away from {}. ", shown, radius, state.id(*focus));
  if (selection.cut) return shown + ": contradictions, weak points, their neighbours and the latest. ";
  return "";
}

void KeepStrongestArrows(size_t limit, render::Picture& picture) {
  if (picture.arrows.size() <= limit) return;
  picture.note += fmt::format("Only the strongest {} of their {} edges are drawn. ", limit, picture.arrows.size());
  std::ranges::sort(picture.arrows, std::greater(),
                    [](const render::Arrow& arrow) { return std::tuple(arrow.strength, arrow.from, arrow.to); });
  picture.arrows.resize(limit);
}

render::Picture Compose(const State& state, std::optional<Node> focus, uint32_t radius, uint32_t limit,
                        const std::vector<Node>& weak_points) {
  const render::Selection selection =
      focus ? render::Neighbourhood(state.graph(), {&*focus, 1}, radius, limit)
            : render::Overview(state.graph(), Important(state, weak_points, limit), limit);
  const Composer composer(state, selection.nodes);
  render::Picture picture{state.name(), NoteOnBeliefs(state, focus, radius, selection), composer.Boxes(),
                          composer.Arrows(), composer.Conflicts(limit)};
  KeepStrongestArrows(kArrowsPerBox * limit, picture);
  if (const size_t unseen = state.contradictions().open().size() - picture.conflicts.size(); unseen > 0) {
    picture.note += fmt::format("Open contradictions not shown: {}.", unseen);
  }
  for (size_t i = 0; i < weak_points.size(); ++i) {
    if (const std::optional<size_t> box = composer.BoxOf(weak_points[i])) picture.boxes[*box].weak_rank = i + 1;
  }
  if (focus) picture.boxes[*composer.BoxOf(focus)].focus = true;
  return picture;
}

void ListDrawn(const State& state, const render::Picture& picture, v1::RenderGraphResponse* response) {
  absl::flat_hash_set<std::string_view> drawn;
  for (const render::Box& box : picture.boxes) drawn.insert(box.id);
  for (const render::Box& box : picture.boxes) {
    v1::Belief& belief = *response->add_beliefs();
    ViewBelief(state, *state.beliefs().Find(box.id), &belief);
    belief.set_statement(Shorten(box.statement, kDrawnBytes));
    belief.clear_source();
    belief.clear_claims();
    belief.clear_read_as();
    belief.clear_affects();
    belief.clear_depends_on();
    if (belief.has_retraction()) belief.mutable_retraction()->clear_reason();
    for (auto* ids : {belief.mutable_evidence_against(), belief.mutable_evidence_for(), belief.mutable_refutes(),
                      belief.mutable_confirms(), belief.mutable_reverts()}) {
      ids->erase(std::remove_if(ids->begin(), ids->end(), [&](const std::string& id) { return !drawn.contains(id); }),
                 ids->end());
    }
  }
  for (const render::Arrow& arrow : picture.arrows) {
    v1::Dependency& edge = *response->mutable_beliefs(static_cast<int>(arrow.from))->add_depends_on();
    edge.set_id(picture.boxes[arrow.to].id);
    edge.set_type(static_cast<v1::DependencyType>(arrow.type));
    edge.set_strength(arrow.strength);
    edge.set_label(arrow.label);
  }
}

}  // namespace

absl::Status RenderGraph(const State& state, const v1::RenderGraphRequest& request, const Call& call,
                         v1::RenderGraphResponse* response) {
  if (!v1::GraphFormat_IsValid(request.format())) return InvalidField("format", "must be DOT, Mermaid or beliefs");
  std::optional<Node> focus;
  if (!request.focus_id().empty()) {
    FORGE_ASSIGN_OR_RETURN(focus, state.RequireBelief(request.focus_id(), "focus_id"));
  }
  const uint32_t limit = ClampCount(request.max_beliefs(), kUsualBoxes, kMostBoxes);
  const uint32_t radius = ClampCount(request.radius(), kUsualRadius, UINT32_MAX);

  const auto rank = [&](const graph::Cancelled& cancelled) { return graph::RankWeakPoints(state.graph(), cancelled); };
  FORGE_ASSIGN_OR_RETURN(const std::vector<graph::WeakPoint> ranked, WhileWanted(call, rank));
  std::vector<Node> weak_points;
  // Once a session is solved, there is nothing to check first.
  const bool solved = state.overview().state() == v1::SESSION_STATE_SOLVED;
  for (size_t i = 0; !solved && i < ranked.size() && weak_points.size() < kWeakPointsMarked; ++i) {
    if (!IsSettled(state, ranked[i].node)) weak_points.push_back(ranked[i].node);
  }

  const bool mermaid = request.format() == v1::GRAPH_FORMAT_MERMAID;
  render::Picture picture = Compose(state, focus, radius, limit, weak_points);
  while (mermaid && picture.boxes.size() > 1 && !render::FitsMermaid(picture)) {
    picture = Compose(state, focus, radius, picture.boxes.size() * 7 / 8, weak_points);
  }
  if (request.format() == v1::GRAPH_FORMAT_BELIEFS) {
    ListDrawn(state, picture, response);
  } else {
    response->set_text(mermaid ? render::ToMermaid(picture) : render::ToDot(picture));
  }
  response->set_note(std::string(Trim(picture.note)));
  response->set_shown(picture.boxes.size());
  response->set_total(state.size());
  return absl::OkStatus();
}

}  // namespace forge::session::query
