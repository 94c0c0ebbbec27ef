// Wakes the watchers of a session when it has changed. They then read the log for themselves, each at its own pace, so
// all that a writer ever does for a watcher is to note a name.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <set>
#include <string>
#include <utility>

namespace forge::session {

// Thread-safe. Its lock is taken last.
class Watchers {
 public:
  class Subscription {
   public:
    // To the session of this name or, with `by_prefix`, to all whose names start with it.
    Subscription(Watchers& watchers, std::string name, bool by_prefix)
        : watchers_(watchers), name_(std::move(name)), by_prefix_(by_prefix) {
      const std::lock_guard lock(watchers_.mutex_);
      place_ = watchers_.subscriptions_.insert(watchers_.subscriptions_.end(), this);
      ordinal_ = ++watchers_.size_;
    }
    ~Subscription() {
      const std::lock_guard lock(watchers_.mutex_);
      watchers_.subscriptions_.erase(place_);
      --watchers_.size_;
    }
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;

    // How many subscriptions there were once this one had been made.
    size_t ordinal() const { return ordinal_; }

    // The sessions that have changed since the last call. It waits for one, unless the watchers are closed.
    std::set<std::string> Await(std::chrono::milliseconds patience) {
      std::unique_lock lock(watchers_.mutex_);
      woken_.wait_for(lock, patience, [this] { return !changed_.empty() || watchers_.closed_; });
      return std::exchange(changed_, {});
    }

   private:
    friend Watchers;

    Watchers& watchers_;
    const std::string name_;
    const bool by_prefix_;
    std::list<Subscription*>::iterator place_;
    size_t ordinal_;
    std::set<std::string> changed_;
    std::condition_variable woken_;
  };

  // Call it once the change is durable. A watcher that subscribes later finds the change in the log.
  void Notify(const std::string& session) {
    if (size_ == 0) return;
    const std::lock_guard lock(mutex_);
    for (Subscription* subscription : subscriptions_) {
      if (subscription->by_prefix_ ? !session.starts_with(subscription->name_) : session != subscription->name_)
        continue;
      if (subscription->changed_.insert(session).second) subscription->woken_.notify_one();
    }
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    for (Subscription* subscription : subscriptions_) subscription->woken_.notify_one();
  }

  bool closed() const { return closed_; }
  size_t size() const { return size_; }

 private:
  std::mutex mutex_;  // Guards the list, the subscriptions' names of changed sessions, and changes to the atomics.
  std::list<Subscription*> subscriptions_;
  std::atomic<size_t> size_ = 0;
  std::atomic<bool> closed_ = false;
};

}  // namespace forge::session
