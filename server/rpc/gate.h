#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/rpc/tokens.h"
#include "server/session/call.h"

namespace grpc {
class ServerContext;
class Status;
}  // namespace grpc

namespace forge::rpc {

class Metrics;

// What a call's token must allow. The engine holds it to the token's session prefix.
enum class Access {
  kRead,
  kWatch,  // Reading. It does not count as a concurrent call, since the engine limits watches.
  kWrite,
  kWholeStore,  // Writing, with no prefix.
};

// What every call passes through: authentication and the limit on concurrent calls on the way in, and errors, logs and
// metrics on the way out. Thread-safe.
class Gate {
 public:
  using Handler = absl::FunctionRef<absl::Status(const session::Call&)>;

  // Without tokens, everyone may do everything. `metrics` may be null.
  Gate(std::shared_ptr<const Tokens> tokens, size_t most_calls, Metrics* metrics)
      : tokens_(std::move(tokens)), most_calls_(most_calls), metrics_(metrics) {}

  // Runs the handler if the caller may, and turns its outcome or exception into gRPC's.
  grpc::Status Serve(grpc::ServerContext& context, std::string_view method, Access access, Handler handler);

  // OK while a running call's token still reads what it did. A stream asks before each message, so that revoking
  // its token ends it.
  absl::Status Reauthorize(const grpc::ServerContext& context, const session::Call& call) const;

  void ReplaceTokens(std::shared_ptr<const Tokens> tokens);

  int calls_in_progress() const { return calls_in_progress_; }

 private:
  absl::Status Run(const grpc::ServerContext& context, Access access, Handler handler);
  bool TakePlace();
  absl::StatusOr<Grant> Authorize(const grpc::ServerContext& context, Access access) const;
  std::shared_ptr<const Tokens> CurrentTokens() const;

  mutable std::mutex mutex_;  // Guards tokens_.
  std::shared_ptr<const Tokens> tokens_;
  const size_t most_calls_;
  Metrics* const metrics_;
  std::atomic<int> calls_in_progress_ = 0;  // With watches, and calls that are being refused.
  std::atomic<size_t> places_taken_ = 0;
};

}  // namespace forge::rpc
