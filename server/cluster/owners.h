#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "server/base/mutex.h"
#include "server/cluster/peer.h"
#include "server/engine/engine.h"
#include "storage/shared_log.h"

namespace forge::cluster {

// Sends each call to its session's owner, and waits out a change of owner. What it remembers of owners may be out of
// date: that costs time and never a wrong answer, since the engine checks its memory against the log. Thread-safe.
//
// Searches of all sessions go to the longest-serving daemon, so that one index serves all, and all the pages of a
// search.
class Owners final : public session::Router {
 public:
  // `certificate` is this daemon's own.
  Owners(storage::SharedLog& log, std::string certificate, std::chrono::milliseconds lease)
      : log_(log), certificate_(std::move(certificate)), lease_(lease) {}

  absl::Status Route(const Method& method, const std::string& session, const Message& request, const Call& call,
                     Message* response, absl::FunctionRef<absl::Status()> here) override;

  // For a call that has been relayed already, and so goes no further: SESSION_MOVING unless this daemon is the owner.
  absl::Status AnswerHere(const std::string& session, absl::FunctionRef<absl::Status()> here);

 private:
  using Clock = std::chrono::steady_clock;
  using Owner = std::shared_ptr<const Peer>;  // Null for this daemon.

  absl::StatusOr<Owner> Recall(const std::string& session);
  absl::StatusOr<Owner> Ask(const std::string& session);
  // Passes the outcome of a call on. After one that may come of a change of owner, the next call asks again.
  absl::Status Heed(const std::string& session, absl::Status outcome);

  storage::SharedLog& log_;
  const std::string certificate_;
  const std::chrono::milliseconds lease_;

  Mutex mutex_;
  absl::flat_hash_map<std::string, Owner> by_session_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, Owner> by_address_ ABSL_GUARDED_BY(mutex_);
  Clock::time_point forget_at_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forge::cluster
