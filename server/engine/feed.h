// The log as messages for watchers. Each commit is read and put into words once for them all, and a watcher holds only
// one small part of it at a time, so memory grows neither with their number nor with how far they lag.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "absl/status/statusor.h"
#include "forge/v1/session_service.pb.h"
#include "server/api/call.h"
#include "server/base/mutex.h"
#include "storage/log.h"

namespace forge::session {

// Thread-safe. Its lock is taken last, and is not held while the log is read.
class Feed {
 public:
  // It has the commit's session and generation, and is `partial` unless it is the last. An only part may have no event.
  using Part = std::shared_ptr<const v1::WatchResponse>;

  // A part ends with the event that takes it past this size.
  static constexpr size_t kPartBytes = 32 << 10;

  explicit Feed(const storage::Log& log) : log_(log) {}

  // A part of a durable commit, counted from 0. It reads ahead, as far as the entry's last revision.
  absl::StatusOr<Part> Get(const storage::SessionEntry& session, uint64_t revision, size_t part, const Call& call);

 private:
  using Key = std::tuple<std::string, uint64_t, size_t>;  // The uid, the revision and the part.
  struct Made {
    Key key;
    Part part;
    size_t bytes = 0;  // In memory, roughly.
  };

  // The parts from this one on: at least one, and a few megabytes at most.
  absl::StatusOr<std::vector<Made>> Make(const storage::SessionEntry& session, uint64_t revision, size_t part,
                                         const Call& call) const;
  void Keep(std::vector<Made> parts) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const storage::Log& log_;

  Mutex mutex_;
  Condition made_;
  std::set<std::string> being_read_ ABSL_GUARDED_BY(mutex_);  // By uid. A session has one reader at a time.
  std::map<Key, Made> parts_ ABSL_GUARDED_BY(mutex_);
  std::deque<Key> oldest_first_ ABSL_GUARDED_BY(mutex_);
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace forge::session
