#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/claims/model/packing.h"
#include "server/state/standings.h"
#include "server/view/sentences.h"
#include "server/view/views.h"
#include "server/write/announce.h"
#include "server/write/draft.h"
#include "server/write/operations.h"
#include "server/write/review.h"
#include "server/write/run_checks.h"
#include "server/write/validate.h"

namespace forge::session::operation {
namespace {

constexpr size_t kReadingsPerCallCheck = 256;
constexpr size_t kConclusionBytes = 400;

absl::Status SwitchPatterns(const google::protobuf::RepeatedField<int>& patterns, std::string_view field, bool off,
                            detect::Settings& settings) {
  for (const int pattern : patterns) {
    if (pattern == v1::PATTERN_UNSPECIFIED || !v1::Pattern_IsValid(pattern)) {
      return InvalidField(field, "holds something that is not one of the patterns");
    }
    settings.disabled[pattern] = off;
  }
  return absl::OkStatus();
}

absl::StatusOr<detect::Settings> Amended(detect::Settings settings, const v1::UpdateSettingsRequest& request) {
  FORGE_RETURN_IF_ERROR(CheckFraction(request.threshold(), "threshold"));
  if (request.has_threshold()) settings.threshold = request.threshold();
  FORGE_RETURN_IF_ERROR(CheckFraction(request.noise(), "noise"));
  if (request.has_noise()) settings.noise = request.noise();
  if (request.has_max_to_rms_ratio()) settings.max_to_rms_ratio = request.max_to_rms_ratio();
  if (!std::isfinite(settings.max_to_rms_ratio) || settings.max_to_rms_ratio < 1) {
    return InvalidField("max_to_rms_ratio",
                        fmt::format("must be a number from 1 up, not {}", settings.max_to_rms_ratio));
  }
  FORGE_RETURN_IF_ERROR(SwitchPatterns(request.disable_patterns(), "disable_patterns", true, settings));
  FORGE_RETURN_IF_ERROR(SwitchPatterns(request.enable_patterns(), "enable_patterns", false, settings));
  if (!std::ranges::all_of(request.disable_patterns(),
                           [&](int pattern) -> bool { return settings.disabled[pattern]; })) {
    return InvalidField("enable_patterns", "names a pattern that disable_patterns names too");
  }
  return settings;
}

absl::StatusOr<v1::Conclusion> ConclusionFrom(const State& state, const v1::UpdateInvestigationRequest& request) {
  const auto standing = [&](const std::string& id, std::string_view role) -> absl::StatusOr<Node> {
    const std::string field = fmt::format("{}_id", role);
    FORGE_ASSIGN_OR_RETURN(const Node belief, state.RequireBelief(id, field));
    if (state.graph().stands(belief)) return belief;
    return Error(v1::ERROR_REASON_WRONG_STATE,
                 fmt::format("{}, so it cannot be the {}; name a belief that stands",
                             Narrator(state, Narrator::Plain(80)).Sentence(belief), role),
                 field);
  };
  v1::Conclusion conclusion;
  FORGE_ASSIGN_OR_RETURN(const Node cause, standing(request.cause_id(), "cause"));
  conclusion.set_cause_id(request.cause_id());
  conclusion.set_cause(Shorten(state.statement(cause), kConclusionBytes));
  if (!request.fix_id().empty()) {
    FORGE_ASSIGN_OR_RETURN(const Node fix, standing(request.fix_id(), "fix"));
    conclusion.set_fix_id(request.fix_id());
    conclusion.set_fix(Shorten(state.statement(fix), kConclusionBytes));
  }
  conclusion.set_remaining(request.remaining());
  return conclusion;
}

// A conclusion is the caller's to draw, so what speaks against it is only mentioned.
void AdviseOnConclusion(Commit& commit, const v1::Conclusion& conclusion) {
  const State& state = commit.state();
  const Node cause = *state.cause();
  if (state.graph().kind(cause) == graph::Kind::kHypothesis && StandingOf(state, cause) == v1::STANDING_OPEN) {
    commit.Advise(fmt::format("Nothing confirms the cause {} yet; settle it with its evidence.", state.id(cause)));
  }
  if (const std::optional<Node> fix = state.beliefs().Find(conclusion.fix_id())) {
    const v1::AttemptOutcome outcome = TrialOf(state, *fix).outcome;
    if (outcome != v1::ATTEMPT_OUTCOME_UNSPECIFIED && outcome != v1::ATTEMPT_OUTCOME_WORKED) {
      commit.Advise(fmt::format("The fix {}.", Narrator(state, Narrator::Plain(80)).Sentence(*fix)));
    }
  }
  constexpr size_t kMostNamed = 8;
  std::vector<std::string_view> open;
  for (Node belief = state.size(); belief-- > 0 && open.size() < kMostNamed;) {
    if (state.graph().kind(belief) == graph::Kind::kHypothesis && belief != cause && state.graph().stands(belief) &&
        !IsSettled(state, belief)) {
      open.insert(open.begin(), state.id(belief));
    }
  }
  if (!open.empty())
    commit.Advise(fmt::format("Still open: {}. Settle any that you have disproved.", fmt::join(open, ", ")));
}

}  // namespace

absl::Status UpdateInvestigation(Commit& commit, const v1::UpdateInvestigationRequest& request,
                                 v1::UpdateInvestigationResponse* response) {
  const State& state = commit.state();
  const bool concludes = !request.cause_id().empty() || !request.fix_id().empty() || !request.remaining().empty();
  const bool sets_goal = !request.goal().empty() || !concludes;
  FORGE_RETURN_IF_ERROR(
      CheckText(commit.limits(), request.goal(), "goal", sets_goal ? Presence::kRequired : Presence::kOptional));
  FORGE_RETURN_IF_ERROR(CheckText(commit.limits(), request.remaining(), "remaining", Presence::kOptional));
  log::Change concluded;
  if (concludes) {
    FORGE_ASSIGN_OR_RETURN(*concluded.mutable_concluded(), ConclusionFrom(state, request));
  }

  if (sets_goal && request.goal() != state.overview().goal()) {
    log::Change change;
    change.set_goal_set(request.goal());
    const std::optional<Node> cause = state.cause();
    commit.Apply(std::move(change));
    if (!concludes && cause && !state.cause()) {
      commit.Advise(
          fmt::format("The earlier goal's conclusion is set aside; if {} is this one's cause too, conclude again.",
                      state.id(*cause)));
    }
  }
  if (concludes && concluded.concluded().SerializeAsString() != state.overview().conclusion().SerializeAsString()) {
    commit.Apply(std::move(concluded));
  }
  if (concludes) {
    AdviseOnConclusion(commit, state.overview().conclusion());
    CheckConclusionRuns(commit);
  }
  ViewSession(state, response->mutable_session());
  response->mutable_session()->set_revision(state.revision() + (commit.empty() ? 0 : 1));
  state.overview().View(response->mutable_session());
  return absl::OkStatus();
}

absl::Status ScanSession(Commit& commit, const v1::ScanSessionRequest&, v1::ScanSessionResponse* response) {
  const State& state = commit.state();
  if (state.revision() == 0) return SessionNotFound(state.name());
  for (Node belief = 0; belief < state.size(); ++belief) {
    if (belief % kReadingsPerCallCheck == 0) FORGE_RETURN_IF_ERROR(commit.call().Check());
    const absl::StatusOr<claims::Reading> reading = ReadAgain(state, belief, state.beliefs()[belief].details().claims);
    // A written claim that today's vocabulary cannot parse keeps the meaning it had.
    if (!reading.ok() || *reading == state.detector().reading(belief)) continue;
    log::Change change;
    change.mutable_belief_updated()->set_belief_id(state.beliefs()[belief].id);
    change.mutable_belief_updated()->set_reading(claims::Pack(*reading));
    commit.Apply(std::move(change));
    response->set_total_reread(response->total_reread() + 1);
  }
  response->set_total_scanned(state.size());
  FORGE_RETURN_IF_ERROR(Review(commit).SettleAll());
  AnnounceAll(commit);
  return absl::OkStatus();
}

absl::Status UpdateSettings(Commit& commit, const v1::UpdateSettingsRequest& request,
                            v1::UpdateSettingsResponse* response) {
  const State& state = commit.state();
  FORGE_ASSIGN_OR_RETURN(const detect::Settings settings, Amended(state.settings(), request));
  ViewSettings(settings, response->mutable_settings());
  if (settings == state.settings() && state.revision() > 0) return absl::OkStatus();
  log::Change change;
  *change.mutable_settings_changed() = response->settings();
  commit.Apply(std::move(change));
  return Review(commit).SettleAll();
}

absl::Status CreateCheckpoint(Commit& commit, const v1::CreateCheckpointRequest& request,
                              v1::CreateCheckpointResponse* response) {
  const State& state = commit.state();
  FORGE_RETURN_IF_ERROR(CheckName(commit.limits(), request.name(), "name", Presence::kRequired));
  const Checkpoint* held = state.FindCheckpoint(request.name());
  if (held == nullptr) {
    log::Change change;
    change.mutable_checkpoint_created()->set_name(request.name());
    commit.Apply(std::move(change));
  } else if (held->stamp.revision != state.revision()) {
    return Error(v1::ERROR_REASON_ALREADY_EXISTS,
                 fmt::format("the checkpoint {} names revision {} already; choose another name", Quote(request.name()),
                             held->stamp.revision),
                 "name");
  }
  ViewCheckpoint(state.checkpoints().back(), response->mutable_checkpoint());
  return absl::OkStatus();
}

}  // namespace forge::session::operation
