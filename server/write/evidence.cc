#include "server/write/evidence.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/graph/evidence.h"

namespace forge::session {
namespace {

constexpr size_t kLoopIdsShown = 20;

}  // namespace

absl::Status CheckBearings(const State& state, const Limits& limits, std::span<const Bearing> bearings, IdOfNode id) {
  absl::flat_hash_map<std::pair<Node, Node>, bool> sides;
  absl::flat_hash_map<Node, size_t> gained;
  for (const auto& [target, evidence] : bearings) {
    const std::string_view field = evidence.refutes ? "refutes" : "confirms";
    if (target == evidence.belief) {
      return Error(v1::ERROR_REASON_CYCLE,
                   fmt::format("{} cannot {} itself; name the belief that it bears on", id(target),
                               evidence.refutes ? "refute" : "confirm"),
                   field);
    }
    const auto [side, is_new] = sides.try_emplace({target, evidence.belief}, evidence.refutes);
    if (side->second != evidence.refutes) {
      return Error(v1::ERROR_REASON_INVALID_FIELD,
                   fmt::format("{} cannot both refute and confirm {}; choose one", id(evidence.belief), id(target)),
                   field);
    }
    const size_t held = target < state.size() ? state.graph().evidence(target).size() : 0;
    if (is_new) FORGE_RETURN_IF_ERROR(CheckLimit(limits, &Limits::evidence_per_belief, held + ++gained[target], field));
  }
  return absl::OkStatus();
}

absl::Status RefuseCircularEvidence(const State& state, std::span<const Bearing> bearings,
                                    std::vector<graph::Arc> supports, IdOfNode id) {
  if (bearings.empty() && !state.graph().has_evidence()) return absl::OkStatus();
  for (const auto& [target, evidence] : bearings) supports.push_back({target, evidence.belief});
  const std::vector<Node> loop = graph::FindCircularEvidence(state.graph(), supports);
  if (loop.empty()) return absl::OkStatus();
  return Error(
      v1::ERROR_REASON_CYCLE,
      fmt::format("evidence may not rest on the belief that it settles, and here each belief rests on the next or "
                  "is settled by it: {}; name an observation as the evidence, or leave out that premise",
                  SpellLoop(loop, id)));
}

std::string SpellLoop(std::span<const Node> loop, IdOfNode id) {
  std::vector<std::string> steps;
  for (const Node node : loop.first(std::min(loop.size() - 1, kLoopIdsShown))) steps.push_back(Shorten(id(node), 64));
  if (steps.size() < loop.size() - 1) steps.push_back(fmt::format("({} more)", loop.size() - 1 - steps.size()));
  steps.push_back(steps.front());
  return fmt::format("{}", fmt::join(steps, " -> "));
}

}  // namespace forge::session
