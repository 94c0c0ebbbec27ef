#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "absl/status/status.h"

namespace forge {

// Who is calling, and for how long they will wait. The default is an unrestricted caller with endless patience.
struct Call {
  // The authenticated author. Unless empty, it takes the place of the one in the request.
  std::string author;
  // The caller may touch, list and watch only the sessions whose names start with this.
  std::string session_prefix;
  // Only for telling the caller. The gate has refused any write.
  bool read_only = false;

  std::chrono::system_clock::time_point deadline = std::chrono::system_clock::time_point::max();
  // Optional. It is called only on the calling thread, but often, and under the session's lock.
  std::function<bool()> cancelled;

  std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();

  // OK while the caller still waits; then CANCELLED or DEADLINE_EXCEEDED. It calls GiveWay().
  absl::Status Check() const;

  // Lets other threads have the processor, if this call is a long one. Long work calls it every few microseconds:
  // otherwise a short call that wakes on the same core waits milliseconds for the scheduler's next tick.
  void GiveWay() const;
};

// Whether a caller has stopped waiting. Asking its transport takes a system call, so a quick call never asks and a long
// one seldom.
class SeldomAsked {
 public:
  template <typename LooksGone>
  bool Ask(LooksGone looks_gone) {
    if (const Clock::time_point now = Clock::now(); !gone_ && now >= next_look_) {
      gone_ = looks_gone();
      next_look_ = now + kInterval;
    }
    return gone_;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{2};

  Clock::time_point next_look_ = Clock::now() + kInterval;
  bool gone_ = false;
};

}  // namespace forge
