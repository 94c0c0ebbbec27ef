#include "server/rpc/gate.h"

#include <fmt/format.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/status.h>

#include <chrono>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "server/rpc/logging.h"
#include "server/rpc/metrics.h"
#include "server/session/errors.h"

namespace forge::rpc {
namespace {

using Clock = std::chrono::steady_clock;

// Asking gRPC whether a call is cancelled polls its queue, so a quick call never asks and a long one seldom.
class CancellationCheck {
 public:
  explicit CancellationCheck(const grpc::ServerContext& context) : context_(context) {}

  bool operator()() {
    if (const Clock::time_point now = Clock::now(); !cancelled_ && now >= next_look_) {
      cancelled_ = context_.IsCancelled();
      next_look_ = now + kInterval;
    }
    return cancelled_;
  }

 private:
  static constexpr std::chrono::milliseconds kInterval{2};

  const grpc::ServerContext& context_;
  Clock::time_point next_look_ = Clock::now() + kInterval;
  bool cancelled_ = false;
};

// Empty if the call has none.
std::string_view BearerToken(const grpc::ServerContext& context) {
  constexpr absl::string_view kScheme = "Bearer ";
  const auto header = context.client_metadata().find("authorization");
  if (header == context.client_metadata().end()) return {};
  const absl::string_view value(header->second.data(), header->second.size());
  if (!absl::StartsWithIgnoreCase(value, kScheme)) return {};
  const absl::string_view token = absl::StripAsciiWhitespace(value.substr(kScheme.size()));
  return {token.data(), token.size()};
}

grpc::Status ToGrpc(const absl::Status& status, grpc::ServerContext& context) {
  if (status.ok()) return grpc::Status::OK;
  const session::ErrorDetails details = session::DetailsOf(status);
  context.AddTrailingMetadata("forge-error-reason", v1::ErrorReason_Name(details.reason));
  if (details.item) context.AddTrailingMetadata("forge-error-item", std::to_string(*details.item));
  if (!details.field.empty()) context.AddTrailingMetadata("forge-error-field", details.field);
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

LogLevel LevelOf(absl::StatusCode code) {
  using enum absl::StatusCode;
  if (code == kInternal || code == kDataLoss) return LogLevel::kError;
  if (code == kUnauthenticated || code == kPermissionDenied || code == kResourceExhausted) return LogLevel::kWarning;
  return LogLevel::kDebug;
}

void LogCall(const grpc::ServerContext& context, std::string_view method, const absl::Status& status,
             std::chrono::duration<double, std::milli> time) {
  const LogLevel level = LevelOf(status.code());
  if (!IsLogged(level)) return;
  Log(level, "call",
      {{"method", method},
       {"code", absl::StatusCodeToString(status.code())},
       {"ms", fmt::format("{:.3f}", time.count())},
       {"peer", context.peer()},
       {"message", std::string(status.message())}});
}

}  // namespace

grpc::Status Gate::Serve(grpc::ServerContext& context, std::string_view method, Access access, Handler handler) {
  ++calls_in_progress_;
  const absl::Cleanup leave = [this] { --calls_in_progress_; };
  const Clock::time_point start = Clock::now();
  const absl::Status status = Run(context, access, handler);
  const Clock::duration time = Clock::now() - start;
  if (metrics_ != nullptr) metrics_->RecordCall(method, status.code(), time);
  LogCall(context, method, status, time);
  return ToGrpc(status, context);
}

absl::Status Gate::Run(const grpc::ServerContext& context, Access access, Handler handler) {
  FORGE_ASSIGN_OR_RETURN(Grant grant, Authorize(context, access));
  const bool counted = access != Access::kWatch;
  if (counted && !TakePlace()) {
    return session::Error(
        v1::ERROR_REASON_LIMIT_EXCEEDED,
        fmt::format("the daemon is at its limit of {} calls in progress (concurrent-calls); try again shortly",
                    most_calls_));
  }
  const absl::Cleanup free_place = [&] { places_taken_ -= counted ? 1 : 0; };
  CancellationCheck cancelled(context);
  try {
    return handler({.author = std::move(grant.author),
                    .session_prefix = std::move(grant.session_prefix),
                    .deadline = context.deadline(),
                    .cancelled = std::ref(cancelled)});
  } catch (const std::exception& error) {
    return session::Error(v1::ERROR_REASON_INTERNAL,
                          fmt::format("a fault in Forge; please report it: {}", error.what()));
  }
}

bool Gate::TakePlace() {
  for (size_t taken = places_taken_; taken < most_calls_;) {
    if (places_taken_.compare_exchange_weak(taken, taken + 1)) return true;
  }
  return false;
}

absl::StatusOr<Grant> Gate::Authorize(const grpc::ServerContext& context, Access access) const {
  const std::shared_ptr<const Tokens> tokens = CurrentTokens();
  if (tokens == nullptr) return Grant();
  const std::string_view token = BearerToken(context);
  if (token.empty()) {
    return session::Error(v1::ERROR_REASON_BAD_TOKEN,
                          "this daemon needs a token; send one, as the header authorization: Bearer TOKEN");
  }
  const Grant* grant = tokens->Find(token);
  if (grant == nullptr) {
    return session::Error(v1::ERROR_REASON_BAD_TOKEN, "the daemon does not know this token; ask its operator for one");
  }
  if (access != Access::kRead && access != Access::kWatch && !grant->may_write) {
    return session::Error(v1::ERROR_REASON_ACCESS_DENIED,
                          fmt::format("the token of {} is read-only; use one with write access", grant->author));
  }
  if (access == Access::kWholeStore && !grant->session_prefix.empty()) {
    return session::Error(v1::ERROR_REASON_ACCESS_DENIED,
                          "this call covers every session; use a token that has no session prefix");
  }
  return *grant;
}

absl::Status Gate::Reauthorize(const grpc::ServerContext& context, const session::Call& call) const {
  FORGE_ASSIGN_OR_RETURN(const Grant grant, Authorize(context, Access::kRead));
  if (call.session_prefix.starts_with(grant.session_prefix)) return absl::OkStatus();
  return session::Error(v1::ERROR_REASON_ACCESS_DENIED, "the token's session prefix has changed; call again");
}

void Gate::ReplaceTokens(std::shared_ptr<const Tokens> tokens) {
  const std::lock_guard lock(mutex_);
  tokens_ = std::move(tokens);
}

std::shared_ptr<const Tokens> Gate::CurrentTokens() const {
  const std::lock_guard lock(mutex_);
  return tokens_;
}

}  // namespace forge::rpc
