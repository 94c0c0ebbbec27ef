#pragma once

#include <memory>

#include "absl/functional/function_ref.h"
#include "server/engine/engine.h"
#include "storage/shared_log.h"

namespace grpc {
class Channel;
}

namespace forge::cluster {

// Another daemon, as this one calls it. Thread-safe.
class Peer {
 public:
  using Message = session::Router::Message;

  explicit Peer(storage::Member member);

  const storage::Member& member() const { return member_; }
  // Whether its connection has failed. A new Peer connects at once, where this one would wait for gRPC's schedule.
  bool broken() const;

  // Has it answer the call. `still_owns` is asked now and then during a long wait, which ends when it says no. Without
  // an answer, the failure is SESSION_MOVING if nothing can have changed, and otherwise OUTCOME_UNKNOWN.
  absl::Status Relay(const Method& method, const std::string& session, const Message& request, const Call& call,
                     Message* response, absl::FunctionRef<bool()> still_owns) const;

 private:
  bool Connect() const;
  absl::Status Silent(bool may_have_written) const;

  const storage::Member member_;
  const std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace forge::cluster
