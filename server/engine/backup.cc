// Engine::CreateBackup: a copy of the whole store.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "server/api/errors.h"
#include "server/engine/sessions.h"

namespace forge::session {
namespace {

bool IsPlainFileName(std::string_view name) {
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.'; };
  return !name.starts_with('.') && name.size() <= 200 && std::ranges::all_of(name, plain);
}

}  // namespace

absl::Status Engine::CreateBackup(const v1::CreateBackupRequest& request, const Call& call,
                                  v1::CreateBackupResponse* response) {
  FORGE_RETURN_IF_ERROR(sessions_->Admit(call));
  if (!call.session_prefix.empty()) {
    return Error(v1::ERROR_REASON_ACCESS_DENIED, "a backup holds every session, so it needs a token for all of them");
  }
  const std::filesystem::path folder = sessions_->options().backup_directory;
  if (folder.empty())
    return Error(v1::ERROR_REASON_WRONG_STATE, "the daemon was started without a backup folder; give it --backup-dir");
  if (!IsPlainFileName(request.name())) {
    return InvalidField("name", "may hold up to 200 letters, digits, '-', '_' and '.', and may not start with '.'");
  }
  std::error_code error;
  if (std::filesystem::create_directories(folder, error)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
  }
  if (error) {
    return Error(v1::ERROR_REASON_WRONG_STATE,
                 fmt::format("the daemon cannot create its backup folder {}: {}", folder.string(), error.message()));
  }

  const int64_t now = sessions_->NowMicros();
  const std::string time = fmt::format("{:%Y%m%dT%H%M%S}.{:03}Z", fmt::gmtime(now / 1'000'000), now / 1000 % 1000);
  response->set_path(folder / (request.name().empty() ? time : request.name()));
  FORGE_ASSIGN_OR_RETURN(const auto sessions, FromStorageRead(sessions_->log().ListAll("")));
  response->set_total_sessions(sessions.size());
  return FromStorage(sessions_->log().Backup(response->path()));
}

}  // namespace forge::session
