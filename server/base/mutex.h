// A mutex that clang's thread-safety analysis understands. Mark each member that it guards with ABSL_GUARDED_BY.
//
// It wraps std::mutex, because ThreadSanitizer cannot see into Debian's build of absl::Mutex.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>

#include "absl/base/thread_annotations.h"
#include "absl/cleanup/cleanup.h"

namespace forge {

class ABSL_LOCKABLE Mutex {
 public:
  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() { mutex_.lock(); }
  void Unlock() ABSL_UNLOCK_FUNCTION() { mutex_.unlock(); }

  // Lets others have the mutex while `work` runs.
  template <typename Work>
  auto Without(Work work) ABSL_EXCLUSIVE_LOCKS_REQUIRED(this) {
    mutex_.unlock();
    const absl::Cleanup take_back = [this] { mutex_.lock(); };
    return work();
  }

 private:
  friend class Condition;
  std::mutex mutex_;
};

// Holds a mutex for a scope.
class ABSL_SCOPED_LOCKABLE MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : mutex_(mutex) { mutex_.Lock(); }
  ~MutexLock() ABSL_UNLOCK_FUNCTION() { mutex_.Unlock(); }
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;

 private:
  Mutex& mutex_;
};

// A wait may end for no reason, so wait in a loop.
class Condition {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  void Wait(Mutex& mutex) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    condition_.wait(lock);
    lock.release();
  }

  // False once the deadline has passed.
  bool WaitUntil(Mutex& mutex, Deadline deadline) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    const std::cv_status status = condition_.wait_until(lock, deadline);
    lock.release();
    return status == std::cv_status::no_timeout;
  }

  void WakeOne() { condition_.notify_one(); }
  void WakeAll() { condition_.notify_all(); }

 private:
  std::condition_variable condition_;
};

// Many may hold it to read, or one to write.
class ABSL_LOCKABLE SharedMutex {
 public:
  class ABSL_SCOPED_LOCKABLE ReadLock {
   public:
    explicit ReadLock(SharedMutex& mutex) ABSL_SHARED_LOCK_FUNCTION(mutex) : lock_(mutex.mutex_) {}
    ~ReadLock() ABSL_UNLOCK_FUNCTION() = default;

   private:
    std::shared_lock<std::shared_mutex> lock_;
  };

  class ABSL_SCOPED_LOCKABLE WriteLock {
   public:
    explicit WriteLock(SharedMutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : lock_(mutex.mutex_) {}
    ~WriteLock() ABSL_UNLOCK_FUNCTION() = default;

   private:
    std::lock_guard<std::shared_mutex> lock_;
  };

 private:
  std::shared_mutex mutex_;
};

}  // namespace forge
