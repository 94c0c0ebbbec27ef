#pragma once

#include <algorithm>
#include <chrono>
#include <mutex>
#include <optional>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/api/call.h"

namespace forge::session {

// A lock that is waited for only as long as the caller waits.
class ABSL_LOCKABLE SessionLock {
 public:
  // Runs `work` under the lock and returns its status, or that of the call if it ends first. It returns nothing if
  // `look_elsewhere`, which is asked now and then during the wait, says so. Mark `work` as requiring the lock.
  template <typename Work>
  std::optional<absl::Status> Run(const Call& call, absl::FunctionRef<bool()> look_elsewhere,
                                  Work work) ABSL_NO_THREAD_SAFETY_ANALYSIS {
    std::unique_lock lock(mutex_, std::try_to_lock);
    for (std::chrono::milliseconds pause = kFirstPause; !lock; pause = std::min(2 * pause, kLongestPause)) {
      if (look_elsewhere()) return std::nullopt;
      const bool taken = lock.try_lock_until(std::min(call.deadline, std::chrono::system_clock::now() + pause));
      if (taken && std::chrono::system_clock::now() < call.deadline) break;
      if (absl::Status waiting = call.Check(); !waiting.ok()) return waiting;
    }
    return work();
  }

  template <typename Work>
  absl::Status Run(const Call& call, Work work) {
    return *Run(call, [] { return false; }, work);
  }

 private:
  static constexpr std::chrono::milliseconds kFirstPause{10};
  static constexpr std::chrono::milliseconds kLongestPause{200};

  std::timed_mutex mutex_;
};

}  // namespace forge::session
