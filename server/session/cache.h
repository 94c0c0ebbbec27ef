// The sessions that are in memory: loading them from the log, and letting them go.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/status/status.h"
#include "server/session/state.h"
#include "storage/log.h"

namespace forge::session {

using Time = std::chrono::system_clock::time_point;

// The place in memory of the session of some name, whether or not there is one.
struct Resident {
  std::mutex mutex;              // The session's lock. It guards the members from here to `bytes`.
  storage::SessionEntry entry;   // Its name never changes.
  std::unique_ptr<State> state;  // Null until loaded, and when there is no such session.
  storage::Ticket ticket;        // For the last commit that `state` holds.
  absl::Status fault;            // Why the log takes no writes in the entry's epoch.
  size_t bytes = 0;              // What the cache has counted for it.

  // The cache's lock guards these. While there is no user, it guards everything.
  size_t users = 0;
  Time last_used;
};

// Thread-safe. Its lock is taken after a session's, and is never held while a session loads or is destroyed.
class Cache {
 public:
  // Keeps a resident in memory. Hold it until the commits that were made under it are durable.
  class Pin {
   public:
    Pin(Cache& cache, const std::string& name);
    ~Pin();
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;

    Resident& operator*() const { return *resident_; }
    Resident* operator->() const { return resident_; }

   private:
    Cache& cache_;
    Resident* resident_;
  };

  Cache(storage::Log& log, const claims::Vocabulary& vocabulary, size_t capacity, std::function<Time()> clock)
      : log_(log), vocabulary_(vocabulary), capacity_(capacity), clock_(std::move(clock)) {}

  // These need the resident's lock.
  // Makes its state that of the log, unless it is so already.
  absl::Status Load(Resident& resident);
  // Drops a state that may have left the log behind.
  void Discard(Resident& resident);
  // Takes note of the state's present size.
  void Recount(Resident& resident);

  // Lets the least recently used sessions go, as far as is needed and possible, to make room for `more` bytes.
  void MakeRoom(size_t more);
  // Lets go of the sessions last used before this, and returns how many.
  size_t EvictUnusedSince(Time time);

  size_t size() const;
  size_t bytes() const { return bytes_; }
  uint64_t loads() const { return loads_; }
  uint64_t evictions() const { return evictions_; }

 private:
  // Offers `evict` each resident without a user, least recently used first, until it says no.
  size_t EvictWhile(const std::function<bool(const Resident&)>& evict);

  storage::Log& log_;
  const claims::Vocabulary& vocabulary_;
  const size_t capacity_;
  const std::function<Time()> clock_;

  mutable std::mutex mutex_;
  absl::node_hash_map<std::string, Resident> residents_;

  std::atomic<size_t> bytes_ = 0;
  std::atomic<uint64_t> loads_ = 0;
  std::atomic<uint64_t> evictions_ = 0;
};

}  // namespace forge::session
