// A place where sessions are kept, as the command line names it: a data folder, or a database's URL.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "storage/copy.h"
#include "storage/shared_log.h"

namespace forge::daemon {

struct Store {
  std::unique_ptr<storage::Log> log;
  storage::SharedLog* shared = nullptr;  // The same, if it is a database.
};

absl::StatusOr<Store> OpenStore(const std::string& place, std::chrono::seconds lease);

// Copies every session from one place to another. No daemon may be running on the first, whose later writes would be
// left behind.
absl::StatusOr<storage::CopyReport> Migrate(const std::string& from, const std::string& to);

}  // namespace forge::daemon
