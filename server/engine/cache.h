// The sessions that are in memory: loading them from the log, and letting them go.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/status/status.h"
#include "server/base/mutex.h"
#include "server/state/state.h"
#include "storage/log.h"

namespace forge::session {

using Time = std::chrono::system_clock::time_point;

// The place in memory of the session of some name, whether or not there is one.
struct Resident {
  explicit Resident(std::string session) : name(std::move(session)) {}

  const std::string name;
  Mutex mutex;  // The session's lock.
  storage::SessionEntry entry ABSL_GUARDED_BY(mutex){.name = name};
  std::unique_ptr<State> state ABSL_GUARDED_BY(mutex);  // Null until loaded, and when there is no such session.
  storage::Ticket ticket ABSL_GUARDED_BY(mutex);        // For the last commit that `state` holds.
  absl::Status fault ABSL_GUARDED_BY(mutex);            // Why the log takes no writes in the entry's epoch.
  size_t bytes ABSL_GUARDED_BY(mutex) = 0;              // What the cache has counted for it.
};

// Thread-safe. Its lock is taken after a session's, and is never held while a session loads or is destroyed.
class Cache {
  struct Slot;

 public:
  // Keeps a resident in memory. Hold it until the commits that were made under it are durable.
  class Pin {
   public:
    Pin(Cache& cache, const std::string& name);
    ~Pin();
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;

    Resident& resident() const { return slot_->resident; }

   private:
    Cache& cache_;
    Slot* slot_;
  };

  Cache(storage::Log& log, const claims::Vocabulary& vocabulary, size_t capacity, std::function<Time()> clock)
      : log_(log), vocabulary_(vocabulary), capacity_(capacity), clock_(std::move(clock)) {}

  // Makes its state that of the log, unless it is so already.
  absl::Status Load(Resident& resident) ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.mutex);
  // Drops a state that may have left the log behind.
  void Discard(Resident& resident) ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.mutex);
  // Takes note of the state's present size.
  void Recount(Resident& resident) ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.mutex);

  // Lets the least recently used sessions go, as far as is needed and possible, to make room for `more` bytes.
  void MakeRoom(size_t more);
  // Lets go of the sessions last used before this, and returns how many.
  size_t EvictUnusedSince(Time time);

  size_t size() const;
  size_t bytes() const { return bytes_; }
  uint64_t loads() const { return loads_; }
  uint64_t evictions() const { return evictions_; }

 private:
  struct Slot {
    explicit Slot(const std::string& name) : resident(name) {}

    // For a slot without users: nobody else can reach its resident, so these do without that lock.
    bool loaded() const ABSL_NO_THREAD_SAFETY_ANALYSIS { return resident.state != nullptr; }
    size_t bytes() const ABSL_NO_THREAD_SAFETY_ANALYSIS { return resident.bytes; }

    Resident resident;
    size_t users = 0;
    Time last_used;
  };
  using Slots = absl::node_hash_map<std::string, Slot>;

  // Offers `evict` the time at which each unused session was last used, earliest first, until it says no.
  size_t EvictWhile(const std::function<bool(Time)>& evict);

  storage::Log& log_;
  const claims::Vocabulary& vocabulary_;
  const size_t capacity_;
  const std::function<Time()> clock_;

  mutable Mutex mutex_;
  Slots slots_ ABSL_GUARDED_BY(mutex_);

  std::atomic<size_t> bytes_ = 0;
  std::atomic<uint64_t> loads_ = 0;
  std::atomic<uint64_t> evictions_ = 0;
};

}  // namespace forge::session
