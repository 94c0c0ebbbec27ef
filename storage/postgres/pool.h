#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/base/mutex.h"
#include "storage/postgres/connection.h"

namespace forge::storage::postgres {

// A few connections, opened as they are needed. Thread-safe.
class Pool {
 public:
  Pool(std::string url, size_t most) : url_(std::move(url)), free_places_(most) {}

  // Runs a statement on a free connection, as Connection::Run() does. The wait for one takes no longer than `patience`.
  absl::StatusOr<Rows> Run(const char* statement, Parameters parameters,
                           std::chrono::milliseconds patience = Connection::kPatience);

 private:
  const std::string url_;
  Mutex mutex_;
  Condition freed_;
  size_t free_places_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<Connection>> idle_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forge::storage::postgres
