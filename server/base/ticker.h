#pragma once

#include <chrono>
#include <functional>
#include <thread>
#include <utility>

#include "server/base/mutex.h"

namespace forge {

// Does a chore on a thread of its own for as long as it lasts. The chore returns the pause before its next turn.
class Ticker {
 public:
  using Pause = std::chrono::milliseconds;

  Ticker(Pause first, std::function<Pause()> chore)
      : thread_([this, first, work = std::move(chore)] {
          for (Pause pause = first; Rest(pause);) pause = work();
        }) {}

  // Waits for a turn in progress.
  ~Ticker() {
    {
      const MutexLock lock(mutex_);
      ending_ = true;
    }
    ended_.WakeOne();
    thread_.join();
  }

 private:
  bool Rest(Pause pause) {
    const Condition::Deadline deadline = std::chrono::steady_clock::now() + pause;
    const MutexLock lock(mutex_);
    while (!ending_ && ended_.WaitUntil(mutex_, deadline)) {
    }
    return !ending_;
  }

  Mutex mutex_;
  Condition ended_;
  bool ending_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace forge
