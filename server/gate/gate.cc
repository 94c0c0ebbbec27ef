#include "server/gate/gate.h"

#include <fmt/format.h>

#include <chrono>

#include "absl/cleanup/cleanup.h"
#include "server/api/errors.h"
#include "server/base/logging.h"
#include "server/gate/access.h"
#include "server/gate/metrics.h"

namespace forge::gate {
namespace {

using Clock = std::chrono::steady_clock;

LogLevel LevelOf(absl::StatusCode code) {
  using enum absl::StatusCode;
  if (code == kInternal || code == kDataLoss) return LogLevel::kError;
  if (code == kUnauthenticated || code == kPermissionDenied || code == kResourceExhausted) return LogLevel::kWarning;
  return LogLevel::kDebug;
}

void LogCall(const Caller& caller, std::string_view method, const absl::Status& status,
             std::chrono::duration<double, std::milli> time) {
  const LogLevel level = LevelOf(status.code());
  if (!IsLogged(level)) return;
  Log(level, "call",
      {{"method", method},
       {"code", absl::StatusCodeToString(status.code())},
       {"ms", fmt::format("{:.3f}", time.count())},
       {"peer", caller.peer()},
       {"message", std::string(status.message())}});
}

}  // namespace

absl::Status Gate::Serve(const Method& method, const std::string& session, Caller& caller, Handler handler) {
  ++calls_in_progress_;
  const absl::Cleanup leave = [this] { --calls_in_progress_; };
  const Clock::time_point start = Clock::now();
  absl::Status status = Run(method.access, session, caller, handler);
  const Clock::duration time = Clock::now() - start;
  if (metrics_ != nullptr) metrics_->RecordCall(method.name, status.code(), time);
  LogCall(caller, method.name, status, time);
  return status;
}

absl::Status Gate::Run(Access access, const std::string& session, Caller& caller, Handler handler) {
  FORGE_ASSIGN_OR_RETURN(Grant grant, Authorize(CurrentTokens().get(), caller.authorization(), access));
  const bool counted = access != Access::kWatch;
  if (counted) FORGE_RETURN_IF_ERROR(places_.Take(session));
  const absl::Cleanup free_place = [&] {
    if (counted) places_.GiveBack(session);
  };
  return CatchingFaults([&] {
    return handler({.author = std::move(grant.author),
                    .session_prefix = std::move(grant.session_prefix),
                    .read_only = !grant.may_write,
                    .deadline = caller.deadline(),
                    .cancelled = [&caller] { return caller.HasGone(); }});
  });
}

absl::Status Gate::Reauthorize(const Caller& caller, const Call& call) const {
  FORGE_ASSIGN_OR_RETURN(const Grant grant, Authorize(CurrentTokens().get(), caller.authorization(), Access::kRead));
  if (call.session_prefix.starts_with(grant.session_prefix)) return absl::OkStatus();
  return Error(v1::ERROR_REASON_ACCESS_DENIED, "the token's session prefix has changed; call again");
}

bool Gate::Admits(const Method& method, const Caller& caller) const {
  return Authorize(CurrentTokens().get(), caller.authorization(), method.access).ok();
}

void Gate::ReplaceTokens(std::shared_ptr<const Tokens> tokens) {
  const MutexLock lock(mutex_);
  tokens_ = std::move(tokens);
}

std::shared_ptr<const Tokens> Gate::CurrentTokens() const {
  const MutexLock lock(mutex_);
  return tokens_;
}

}  // namespace forge::gate
