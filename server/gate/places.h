#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "server/api/errors.h"
#include "server/base/mutex.h"

namespace forge::gate {

// The limit on calls in progress. A session may hold no more than three places for each that is still free, so one
// that is stuck leaves a quarter of them, and the next a quarter of the rest. Thread-safe.
class Places {
 public:
  explicit Places(size_t count) : count_(count), free_(count) {}

  // The calls that name no session up front, such as imports, count as those of one more.
  absl::Status Take(const std::string& session) {
    const MutexLock lock(mutex_);
    if (free_ == 0) {
      return Error(
          v1::ERROR_REASON_LIMIT_EXCEEDED,
          fmt::format("the daemon is at its limit of {} calls in progress (concurrent-calls); try again shortly",
                      count_));
    }
    size_t& held = held_[session];
    if (held >= 3 * free_) {
      return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                   fmt::format("{} has {} calls in progress, which is its share of the daemon's {} "
                               "(concurrent-calls); try again shortly",
                               session.empty() ? "work outside any session" : "this session", held, count_));
    }
    ++held;
    --free_;
    return absl::OkStatus();
  }

  void GiveBack(const std::string& session) {
    const MutexLock lock(mutex_);
    ++free_;
    if (const auto held = held_.find(session); --held->second == 0) held_.erase(held);
  }

 private:
  const size_t count_;
  Mutex mutex_;
  size_t free_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<std::string, size_t> held_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forge::gate
