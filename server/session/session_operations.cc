#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "server/claims/packing.h"
#include "server/session/draft.h"
#include "server/session/errors.h"
#include "server/session/operations.h"
#include "server/session/paging.h"
#include "server/session/review.h"
#include "server/session/text.h"
#include "server/session/validate.h"
#include "server/session/views.h"

namespace forge::session::operation {
namespace {

constexpr std::string_view kCheckpointList = "checkpoints";
constexpr size_t kReadingsPerCallCheck = 256;

absl::Status SwitchPatterns(const google::protobuf::RepeatedField<int>& patterns, std::string_view field, bool off,
                            detect::Settings& settings) {
  for (const int pattern : patterns) {
    if (pattern == v1::PATTERN_UNSPECIFIED || !v1::Pattern_IsValid(pattern)) {
      return InvalidField(field, "holds something that is not one of the six patterns");
    }
    settings.disabled[pattern] = off;
  }
  return absl::OkStatus();
}

absl::StatusOr<detect::Settings> Amended(detect::Settings settings, const v1::UpdateSettingsRequest& request) {
  FORGE_RETURN_IF_ERROR(CheckFraction(request.threshold(), "threshold"));
  if (request.has_threshold()) settings.threshold = request.threshold();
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

}  // namespace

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
  return Review(commit).SettleAll();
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

absl::Status ListCheckpoints(const State& state, const v1::ListCheckpointsRequest& request, const Call&,
                             v1::ListCheckpointsResponse* response) {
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

}  // namespace forge::session::operation
