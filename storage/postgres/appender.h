// Group commit. The first thread to wait while no statement is under way sends all that is queued as one, and wakes the
// others. A lone writer thus never changes threads, and many share a commit.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "server/base/mutex.h"
#include "storage/log.h"
#include "storage/postgres/pool.h"

namespace forge::storage::postgres {

// Thread-safe. log.h has the contracts.
class Appender {
 public:
  // It has a connection of its own, so that no reader keeps a writer waiting.
  Appender(std::string url, std::string daemon) : pool_(std::move(url), 1), daemon_(std::move(daemon)) {}

  Ticket Append(const SessionEntry& session, uint64_t revision, std::string_view record, const Ticket& after);
  absl::Status Wait(const Ticket& ticket);
  // Returns once all that is now queued has been written, or has failed.
  void Flush();

 private:
  struct Queued {
    std::string name;
    std::string uid;
    uint64_t revision = 0;
    std::string record;
    Ticket after;
    Ticket ticket;
  };

  void Lead() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::vector<Queued> TakeGroup() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // The outcome for each record, once it has sorted them.
  std::vector<absl::Status> Send(std::vector<Queued>& group);

  Pool pool_;
  const std::string daemon_;

  Mutex mutex_;  // Also guards the outcome of each fate.
  Condition written_;
  std::deque<Queued> queue_ ABSL_GUARDED_BY(mutex_);
  Ticket last_ ABSL_GUARDED_BY(mutex_);
  bool writing_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace forge::storage::postgres
