// One session in memory.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "server/base/mutex.h"
#include "server/engine/session_lock.h"
#include "server/state/replay.h"
#include "server/state/state.h"
#include "storage/log.h"

namespace forge::session {

// A part of the daemon's estimate of its memory, which counts for as long as this object lasts.
class Charge {
 public:
  explicit Charge(std::atomic<size_t>& total) : total_(total) {}
  ~Charge() { Set(0); }
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;

  size_t bytes() const { return bytes_; }
  void Set(size_t bytes) { total_ += bytes - std::exchange(bytes_, bytes); }

 private:
  std::atomic<size_t>& total_;
  size_t bytes_ = 0;
};

// The place in memory of the session of some name, whether or not there is one.
struct Resident {
  Resident(std::string session, std::atomic<size_t>& memory) : name(std::move(session)), charge(memory) {}

  // Drops a state that may have left the log behind.
  void Discard() ABSL_EXCLUSIVE_LOCKS_REQUIRED(lock) {
    replay.reset();
    state.reset();
    entry.last_revision = 0;
    charge.Set(0);
  }
  // Drops the state unless it has, or is loading, all that the log had of the session when it gave this entry.
  void DiscardIfBehind(const storage::SessionEntry& found) ABSL_EXCLUSIVE_LOCKS_REQUIRED(lock) {
    if (state && (entry.uid != found.uid || std::max(entry.last_revision, state->revision()) < found.last_revision)) {
      Discard();
    }
  }
  // Takes note of the state's present size.
  void Recount() ABSL_EXCLUSIVE_LOCKS_REQUIRED(lock) { charge.Set(state->estimated_bytes()); }

  const std::string name;
  SessionLock lock;
  storage::SessionEntry entry ABSL_GUARDED_BY(lock){.name = name};
  std::unique_ptr<State> state ABSL_GUARDED_BY(lock);  // Null until a load begins, and when there is no such session.
  std::optional<Replay> replay ABSL_GUARDED_BY(lock);  // While the state is still short of the entry's revision.
  storage::Ticket ticket ABSL_GUARDED_BY(lock);        // For the last commit that `state` holds.
  absl::Status fault ABSL_GUARDED_BY(lock);            // Why the log takes no writes in the entry's epoch.
  uint64_t up_to ABSL_GUARDED_BY(lock) = UINT64_MAX;   // The last revision to load.
  Charge charge ABSL_GUARDED_BY(lock);
};

// A second resident for the readers of a session that a long write has locked. They load it from the log, which does
// not have that write yet, and it goes when the write ends. Thread-safe.
class Standby {
 public:
  Standby(const std::string& session, std::atomic<size_t>& memory) : session_(session), memory_(memory) {}

  // Waiting is quicker than loading unless the write is long, and the larger the session, the longer.
  void BeginWrite(const State& state) {
    bytes_ = state.estimated_bytes();
    due_ = Clock::now() + kLongWrite + state.estimated_load_time() / 4;
  }

  void EndWrite() {
    std::shared_ptr<Resident> last;  // Declared before the lock, so destroyed after its release.
    const MutexLock lock(mutex_);
    due_ = Clock::time_point::max();
    last.swap(resident_);
  }

  bool due() const { return Clock::now() >= due_.load(); }

  // The room to find before Get(). It is none once there is a resident.
  size_t bytes_needed() {
    const MutexLock lock(mutex_);
    return resident_ ? 0 : bytes_.load();
  }

  // Null unless due.
  std::shared_ptr<Resident> Get() {
    const MutexLock lock(mutex_);
    if (!resident_ && due()) resident_ = std::make_shared<Resident>(session_, memory_);
    return resident_;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kLongWrite{25};

  const std::string& session_;
  std::atomic<size_t>& memory_;
  std::atomic<Clock::time_point> due_ = Clock::time_point::max();
  std::atomic<size_t> bytes_ = 0;
  Mutex mutex_;
  std::shared_ptr<Resident> resident_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forge::session
