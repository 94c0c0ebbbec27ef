// A daemon's lease. Renewing it is also how the daemon learns that the database is away, and that it is back.
#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "server/base/mutex.h"
#include "server/base/ticker.h"
#include "storage/postgres/pool.h"
#include "storage/shared_log.h"

namespace forge::storage::postgres {

// Thread-safe.
class Lease {
 public:
  // It has a connection of its own, so that no load keeps it from being renewed.
  Lease(DatabaseOptions options, std::string daemon)
      : options_(std::move(options)), daemon_(std::move(daemon)), pool_(options_.url, 1) {}
  ~Lease() { GiveUp(); }

  // These two are for one thread.
  absl::Status Take(Member self);
  void GiveUp();

  Epoch epoch() const { return epoch_; }
  absl::Status Health() const;

 private:
  absl::StatusOr<std::string> Renew();
  Ticker::Pause Keep();

  const DatabaseOptions options_;
  const std::string daemon_;
  Pool pool_;
  // These are the ticker's alone, once it runs.
  Member self_;
  std::string era_;

  std::atomic<Epoch> epoch_ = 0;
  mutable Mutex mutex_;
  absl::Status fault_ ABSL_GUARDED_BY(mutex_);
  std::optional<Ticker> ticker_;
};

}  // namespace forge::storage::postgres
