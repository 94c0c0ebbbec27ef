#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/api/call.h"
#include "server/api/methods.h"
#include "server/base/mutex.h"
#include "server/gate/places.h"
#include "server/gate/tokens.h"

namespace forge::gate {

class Metrics;

// What a transport knows of a call in progress.
class Caller {
 public:
  virtual ~Caller() = default;

  // The header of that name, or empty.
  virtual std::string_view authorization() const = 0;
  virtual std::chrono::system_clock::time_point deadline() const = 0;
  // Where it comes from, for the log.
  virtual std::string peer() const = 0;

  // Whether it has stopped waiting.
  bool HasGone() {
    return gone_.Ask([this] { return LooksGone(); });
  }

 private:
  virtual bool LooksGone() = 0;

  SeldomAsked gone_;
};

// What every call passes through, whatever its transport: the access check and the limit on concurrent calls on the way
// in, and logs and metrics on the way out. Thread-safe.
class Gate {
 public:
  using Handler = absl::FunctionRef<absl::Status(const Call&)>;

  // Without tokens, everyone may do everything. `metrics` may be null.
  Gate(std::shared_ptr<const Tokens> tokens, size_t most_calls, Metrics* metrics)
      : tokens_(std::move(tokens)), places_(most_calls), metrics_(metrics) {}

  // Runs the handler if the caller may. An exception becomes a failure. `session` is the one that the request
  // names, if any.
  absl::Status Serve(const Method& method, const std::string& session, Caller& caller, Handler handler);

  // OK while a running call's token still reads what it did. A stream asks before each message, so that revoking
  // its token ends it.
  absl::Status Reauthorize(const Caller& caller, const Call& call) const;

  // Whether the token is good for the method, so that the request is worth reading.
  bool Admits(const Method& method, const Caller& caller) const;

  void ReplaceTokens(std::shared_ptr<const Tokens> tokens);

  int calls_in_progress() const { return calls_in_progress_; }

 private:
  absl::Status Run(Access access, const std::string& session, Caller& caller, Handler handler);
  std::shared_ptr<const Tokens> CurrentTokens() const;

  mutable Mutex mutex_;
  std::shared_ptr<const Tokens> tokens_ ABSL_GUARDED_BY(mutex_);
  Places places_;
  Metrics* const metrics_;
  std::atomic<int> calls_in_progress_ = 0;  // With watches, and calls that are being refused.
};

}  // namespace forge::gate
