// The channel to a daemon, and the policy for trying again. Internal to the library.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/options.h"
#include "server/base/mutex.h"

namespace grpc {
class Channel;
class ClientContext;
class Status;
}  // namespace grpc

namespace forge::client {

struct RetryPolicy {
  // Of a write, for the failure that leaves its outcome open.
  std::string request_id;
  // Asked after each outage. False for a stream that cannot begin again.
  std::function<bool()> can_repeat = [] { return true; };
  // True for a watch that has begun: wait for the daemon's return without limit, and do not start one.
  std::function<bool()> outlast_outages = [] { return false; };
  // Whether the options' timeout applies, as it does to all but streams.
  bool timed = false;
  std::stop_token stop;
};

class Connection {
 public:
  using Attempt = std::function<grpc::Status(const std::shared_ptr<grpc::Channel>&, grpc::ClientContext&)>;

  static absl::StatusOr<std::shared_ptr<Connection>> Create(Options options);
  Connection(Options options, std::vector<std::string> addresses)
      : options_(std::move(options)), addresses_(std::move(addresses)) {}

  const Options& options() const { return options_; }

  // Runs the attempt, and again while the daemon is unavailable and the policy and the options allow. Thread-safe.
  absl::Status Run(const Attempt& attempt, const RetryPolicy& policy);

 private:
  absl::StatusOr<std::shared_ptr<grpc::Channel>> Channel(bool may_start_daemon);
  void Discard(const std::shared_ptr<grpc::Channel>& channel);

  const Options options_;
  const std::vector<std::string> addresses_;
  std::atomic<bool> ever_reached_ = false;
  Mutex mutex_;
  std::shared_ptr<grpc::Channel> channel_ ABSL_GUARDED_BY(mutex_);
  size_t channels_made_ ABSL_GUARDED_BY(mutex_) = 0;  // Each goes to the next address.
};

}  // namespace forge::client
