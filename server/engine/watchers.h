// Wakes the watchers of a session when it has changed. They then read the log for themselves, each at its own pace, so
// all that a writer ever does for a watcher is to note a name.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <list>
#include <set>
#include <string>
#include <utility>

#include "server/base/mutex.h"

namespace forge::session {

// Thread-safe. Its lock is taken last.
class Watchers {
 public:
  class Subscription {
   public:
    // To the session of this name or, with `by_prefix`, to all whose names start with it.
    Subscription(Watchers& watchers, std::string name, bool by_prefix)
        : watchers_(watchers), name_(std::move(name)), by_prefix_(by_prefix) {
      const MutexLock lock(watchers_.mutex_);
      place_ = watchers_.subscriptions_.insert(watchers_.subscriptions_.end(), this);
      ordinal_ = ++watchers_.size_;
    }
    ~Subscription() {
      const MutexLock lock(watchers_.mutex_);
      watchers_.subscriptions_.erase(place_);
      --watchers_.size_;
    }
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;

    // How many subscriptions there were once this one had been made.
    size_t ordinal() const { return ordinal_; }

    // The sessions that have changed since the last call. It waits for one, unless the watchers are closed.
    std::set<std::string> Await(std::chrono::milliseconds patience) {
      const Condition::Deadline deadline = std::chrono::steady_clock::now() + patience;
      const MutexLock lock(watchers_.mutex_);
      while (changed_.empty() && !watchers_.closed_ && woken_.WaitUntil(watchers_.mutex_, deadline)) {
      }
      return std::exchange(changed_, {});
    }

   private:
    friend Watchers;

    // The analysis cannot tell that `watchers_` is the caller, who holds the lock.
    void Note(const std::string& session) ABSL_NO_THREAD_SAFETY_ANALYSIS {
      const bool followed = by_prefix_ ? session.starts_with(name_) : session == name_;
      if (followed && changed_.insert(session).second) woken_.WakeOne();
    }

    Watchers& watchers_;
    const std::string name_;
    const bool by_prefix_;
    std::list<Subscription*>::iterator place_;
    size_t ordinal_;
    std::set<std::string> changed_ ABSL_GUARDED_BY(watchers_.mutex_);
    Condition woken_;
  };

  // Call it once the change is durable. A watcher that subscribes later finds the change in the log.
  void Notify(const std::string& session) {
    if (size_ == 0) return;
    const MutexLock lock(mutex_);
    for (Subscription* subscription : subscriptions_) subscription->Note(session);
  }

  void Close() {
    const MutexLock lock(mutex_);
    closed_ = true;
    for (Subscription* subscription : subscriptions_) subscription->woken_.WakeOne();
  }

  bool closed() const { return closed_; }
  size_t size() const { return size_; }

 private:
  Mutex mutex_;
  std::list<Subscription*> subscriptions_ ABSL_GUARDED_BY(mutex_);
  // These change under the lock, and are read without it.
  std::atomic<size_t> size_ = 0;
  std::atomic<bool> closed_ = false;
};

}  // namespace forge::session
