#include "server/api/call.h"

#include <algorithm>
#include <thread>

#include "server/api/errors.h"

namespace forge {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr Clock::duration kShortCall = 1ms;
constexpr Clock::duration kTurn = 50us;

}  // namespace

absl::Status Call::Check() const {
  GiveWay();
  if (deadline != std::chrono::system_clock::time_point::max() && std::chrono::system_clock::now() >= deadline) {
    return DeadlinePassed();
  }
  if (cancelled && cancelled()) return Error(v1::ERROR_REASON_CANCELLED, "the call was cancelled");
  return absl::OkStatus();
}

void Call::GiveWay() const {
  thread_local Clock::time_point turn_ends;
  const Clock::time_point now = Clock::now();
  if (now < turn_ends || now - began < kShortCall) return;
  std::this_thread::yield();
  // Its next turn is as long as it has just waited, so that on a busy machine it does not starve.
  const Clock::time_point back = Clock::now();
  turn_ends = back + std::max(kTurn, back - now);
}

}  // namespace forge
