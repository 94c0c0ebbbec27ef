// The sessions that are in memory: loading them from the log, and letting them go.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "absl/container/node_hash_map.h"
#include "absl/status/status.h"
#include "server/api/limits.h"
#include "server/base/mutex.h"
#include "server/engine/resident.h"
#include "storage/log.h"

namespace forge::session {

using Time = std::chrono::system_clock::time_point;

// Thread-safe. Its lock is taken after a session's, and is never held while a session loads or is destroyed.
class Cache {
  struct Slot;

 public:
  // Beside its present state, a session may have one from its past in memory.
  enum class Tense : uint8_t { kPresent, kPast };

  // Keeps a resident in memory. Hold it until the commits that were made under it are durable.
  class Pin {
   public:
    Pin(Cache& cache, const std::string& name, Tense tense = Tense::kPresent);
    ~Pin();
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;

    Resident& resident() const { return slot_->resident; }
    Standby& standby() const { return slot_->standby; }

   private:
    Cache& cache_;
    Slot* slot_;
  };

  Cache(storage::Log& log, const claims::Vocabulary& vocabulary, const Limits& limits, std::function<Time()> clock)
      : log_(log), vocabulary_(vocabulary), limits_(limits), clock_(std::move(clock)) {}

  // Makes its state that of the log, unless it is so already. A load that ends with its call is kept for the next to
  // go on with, so a large session comes in even under short deadlines.
  absl::Status Load(Resident& resident, const Call& call) ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock);

  // For a state that is being built outside the cache.
  Charge NewCharge() { return Charge(bytes_); }

  // Lets the least recently used sessions go, as far as is needed and possible, to make room for `more` bytes.
  void MakeRoom(size_t more);
  // Lets go of the sessions last used before this, and returns how many.
  size_t EvictUnusedSince(Time time);

  size_t size() const;
  size_t bytes() const { return bytes_; }
  uint64_t loads() const { return loads_; }
  uint64_t evictions() const { return evictions_; }

 private:
  using Key = std::pair<std::string, Tense>;
  struct Slot {
    Slot(const Key& key, std::atomic<size_t>& memory)
        : tense(key.second), resident(key.first, memory), standby(resident.name, memory) {}

    Key key() const { return {resident.name, tense}; }

    // For a slot without users: nobody else can reach its resident, so these do without that lock.
    bool loaded() const ABSL_NO_THREAD_SAFETY_ANALYSIS { return resident.state != nullptr; }
    void Uncount() ABSL_NO_THREAD_SAFETY_ANALYSIS { resident.charge.Set(0); }

    Tense tense;
    Resident resident;
    Standby standby;
    size_t users = 0;
    Time last_used;
  };
  using Slots = absl::node_hash_map<Key, Slot>;

  absl::Status BeginLoad(Resident& resident) ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock);
  absl::Status GoOnLoading(Resident& resident, const Call& call) ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.lock);

  // Offers `evict` the time at which each unused session was last used, earliest first, until it says no.
  size_t EvictWhile(const std::function<bool(Time)>& evict);

  storage::Log& log_;
  const claims::Vocabulary& vocabulary_;
  const Limits& limits_;
  const std::function<Time()> clock_;

  std::atomic<size_t> bytes_ = 0;  // Outlives the slots, which are charged to it.
  mutable Mutex mutex_;
  Slots slots_ ABSL_GUARDED_BY(mutex_);

  std::atomic<uint64_t> loads_ = 0;
  std::atomic<uint64_t> evictions_ = 0;
};

}  // namespace forge::session
