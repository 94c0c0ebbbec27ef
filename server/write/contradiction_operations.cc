#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/graph/traversal.h"
#include "server/view/views.h"
#include "server/write/evidence.h"
#include "server/write/operations.h"
#include "server/write/review.h"
#include "server/write/validate.h"

namespace forge::session::operation {
namespace {

absl::Status WrongState(std::string_view message) { return Error(v1::ERROR_REASON_WRONG_STATE, message); }

// The contradiction that a request names, once its reason has been checked.
template <typename Request>
absl::StatusOr<ContradictionNumber> Subject(const Commit& commit, const Request& request, Presence reason) {
  FORGE_RETURN_IF_ERROR(CheckText(commit.limits(), request.reason(), "reason", reason));
  return commit.state().RequireContradiction(request.contradiction_id());
}

log::StatusChanged Decision(v1::ContradictionStatus status, const std::string& reason) {
  log::StatusChanged change;
  change.set_status(status);
  change.set_by_author(true);
  change.set_reason(reason);
  return change;
}

bool IsMemberOrPremise(const graph::Graph& graph, std::span<const Node> members, Node belief) {
  const auto reached = [&](const graph::Walk& walk) {
    return std::ranges::any_of(members, [&](Node member) { return walk.Reached(member); });
  };
  graph::Walk walk(graph, belief, graph::Direction::kDependents);
  while (!reached(walk) && !walk.done()) walk.Step();
  return reached(walk);
}

// All must be firm, but for one that may be a hypothesis, which is returned.
absl::StatusOr<std::optional<Node>> RequireFirm(const State& state, std::span<const Node> members) {
  std::optional<Node> hypothesis;
  for (const Node member : members) {
    if (state.firm(member)) continue;
    if (!state.graph().stands(member)) {
      return WrongState(
          fmt::format("{} is retracted, refuted or collapsed, so it contradicts nothing", state.id(member)));
    }
    if (state.graph().kind(member) == graph::Kind::kHypothesis) {
      if (!std::exchange(hypothesis, member)) continue;
      return WrongState("rival hypotheses do not conflict; record the evidence that refutes one of them");
    }
    return WrongState(fmt::format("{} is at {:.4g}, below the session's threshold of {:g}, so it contradicts nothing",
                                  state.id(member), state.graph().confidence(member), state.settings().threshold));
  }
  return hypothesis;
}

absl::StatusOr<std::vector<Node>> ReportedBeliefs(const Commit& commit, const v1::ReportContradictionRequest& request) {
  const Limits& limits = commit.limits();
  FORGE_RETURN_IF_ERROR(CheckText(limits, request.description(), "description", Presence::kRequired));
  FORGE_RETURN_IF_ERROR(CheckName(limits, request.model(), "model", Presence::kOptional));
  FORGE_RETURN_IF_ERROR(CheckFraction(request.score(), "score"));
  FORGE_RETURN_IF_ERROR(CheckLimit(limits, &Limits::reported_beliefs, request.belief_ids_size(), "belief_ids"));
  std::vector<Node> members;
  for (const std::string& id : request.belief_ids()) {
    FORGE_ASSIGN_OR_RETURN(members.emplace_back(), commit.state().RequireBelief(id, "belief_ids"));
  }
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  if (members.size() < 2) return InvalidField("belief_ids", "must name at least two different beliefs");
  return members;
}

}  // namespace

absl::Status ReportContradiction(Commit& commit, const v1::ReportContradictionRequest& request,
                                 v1::ReportContradictionResponse* response) {
  const State& state = commit.state();
  FORGE_ASSIGN_OR_RETURN(const std::vector<Node> members, ReportedBeliefs(commit, request));
  const detect::Finding finding =
      state.detector().Classify(members, OneLine(request.description(), commit.limits().field_bytes));
  std::optional<ContradictionNumber> number = state.contradictions().Find(members);
  if (!number) number = state.contradictions().Find(finding.beliefs);
  if (!number) {
    FORGE_ASSIGN_OR_RETURN(const std::optional<Node> hypothesis, RequireFirm(state, finding.beliefs));
    v1::Report report;
    report.set_author(commit.author());
    report.set_model(request.model());
    if (request.has_score()) report.set_score(request.score());
    Review review(commit);
    if (hypothesis) {
      const Bearing bearing{*hypothesis, {members[members.size() - (members.back() == hypothesis ? 2 : 1)], true}};
      FORGE_RETURN_IF_ERROR(
          RefuseCircularEvidence(state, {&bearing, 1}, {}, [&](Node node) { return state.id(node); }));
      review.Refute(bearing.target, bearing.evidence.belief, finding, report, finding.description);
    } else {
      review.Open(finding, report);
    }
    review.Settle();
    number = state.contradictions().Find(finding.beliefs);
  }
  ViewContradiction(state, *number, response->mutable_contradiction());
  return absl::OkStatus();
}

absl::Status InvestigateContradiction(Commit& commit, const v1::InvestigateContradictionRequest& request,
                                      v1::InvestigateContradictionResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const ContradictionNumber number, Subject(commit, request, Presence::kOptional));
  const Disposition& disposition = commit.state().contradictions()[number].disposition;
  if (!IsOpen(disposition.status)) {
    return WrongState(fmt::format("{} is closed; reopen it first", request.contradiction_id()));
  }
  if (disposition.status != v1::CONTRADICTION_STATUS_INVESTIGATING || disposition.author != commit.author() ||
      disposition.reason != request.reason()) {
    Review(commit).SetStatus(number, Decision(v1::CONTRADICTION_STATUS_INVESTIGATING, request.reason()));
  }
  ViewContradiction(commit.state(), number, response->mutable_contradiction());
  return absl::OkStatus();
}

absl::Status ResolveContradiction(Commit& commit, const v1::ResolveContradictionRequest& request,
                                  v1::ResolveContradictionResponse* response) {
  const State& state = commit.state();
  FORGE_ASSIGN_OR_RETURN(const ContradictionNumber number, Subject(commit, request, Presence::kRequired));
  const Contradiction& contradiction = state.contradictions()[number];
  std::optional<Node> culprit;
  if (!request.retract_belief_id().empty()) {
    FORGE_ASSIGN_OR_RETURN(culprit, state.RequireBelief(request.retract_belief_id(), "retract_belief_id"));
    if (!IsMemberOrPremise(state.graph(), contradiction.finding.beliefs, *culprit)) {
      return InvalidField("retract_belief_id", fmt::format("{} is neither a member of {} nor a premise of one",
                                                           state.id(*culprit), request.contradiction_id()));
    }
  }

  const bool retracts = culprit && !state.graph().retracted(*culprit);
  if (retracts || contradiction.disposition.status != v1::CONTRADICTION_STATUS_RESOLVED) {
    Review review(commit);
    if (contradiction.open()) review.RecordDiagnosis(number);
    if (retracts) review.Retract(*culprit, request.reason());
    log::StatusChanged change = Decision(v1::CONTRADICTION_STATUS_RESOLVED, request.reason());
    change.set_dormant(culprit.has_value());
    change.set_retracted_id(request.retract_belief_id());
    review.SetStatus(number, std::move(change));
    review.Settle();
  }
  ViewContradiction(state, number, response->mutable_contradiction());
  return absl::OkStatus();
}

absl::Status IgnoreContradiction(Commit& commit, const v1::IgnoreContradictionRequest& request,
                                 v1::IgnoreContradictionResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const ContradictionNumber number, Subject(commit, request, Presence::kRequired));
  const Contradiction& contradiction = commit.state().contradictions()[number];
  if (contradiction.disposition.status != v1::CONTRADICTION_STATUS_IGNORED) {
    Review review(commit);
    if (contradiction.open()) review.RecordDiagnosis(number);
    review.SetStatus(number, Decision(v1::CONTRADICTION_STATUS_IGNORED, request.reason()));
    review.Settle();
  }
  ViewContradiction(commit.state(), number, response->mutable_contradiction());
  return absl::OkStatus();
}

absl::Status ReopenContradiction(Commit& commit, const v1::ReopenContradictionRequest& request,
                                 v1::ReopenContradictionResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const ContradictionNumber number, Subject(commit, request, Presence::kOptional));
  if (commit.state().contradictions()[number].disposition.status != v1::CONTRADICTION_STATUS_ACTIVE) {
    Review review(commit);
    if (const std::optional<std::string> missing = review.WhyNotOpen(number)) {
      return WrongState(
          fmt::format("{} cannot be reopened, because {}; undo that first", request.contradiction_id(), *missing));
    }
    review.SetStatus(number, Decision(v1::CONTRADICTION_STATUS_ACTIVE, request.reason()));
  }
  ViewContradiction(commit.state(), number, response->mutable_contradiction());
  return absl::OkStatus();
}

}  // namespace forge::session::operation
