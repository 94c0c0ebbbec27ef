#include "storage/postgres/pool.h"

#include "server/base/status.h"

namespace forge::storage::postgres {

absl::StatusOr<Rows> Pool::Run(const char* statement, Parameters parameters, std::chrono::milliseconds patience) {
  const Condition::Deadline deadline = std::chrono::steady_clock::now() + patience;
  const MutexLock lock(mutex_);
  while (free_places_ == 0) {
    if (!freed_.WaitUntil(mutex_, deadline) && free_places_ == 0) {
      return absl::UnavailableError("the database is away, or too slow: no connection came free in time");
    }
  }
  --free_places_;
  std::unique_ptr<Connection> connection;
  if (!idle_.empty()) {
    connection = std::move(idle_.back());
    idle_.pop_back();
  }

  absl::StatusOr<Rows> rows = mutex_.Without([&]() -> absl::StatusOr<Rows> {
    if (!connection || connection->HungUp()) {
      FORGE_ASSIGN_OR_RETURN(connection, Connection::Open(url_));
    }
    return connection->Run(statement, parameters, patience);
  });
  // The others lead the same way, and each would take as long to prove dead.
  if (rows.ok()) {
    idle_.push_back(std::move(connection));
  } else {
    idle_.clear();
  }
  ++free_places_;
  freed_.WakeOne();
  return rows;
}

}  // namespace forge::storage::postgres
