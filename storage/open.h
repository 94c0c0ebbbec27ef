#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "storage/log.h"

namespace forge::storage {

struct LogOptions {
  // The data folder. It is created if missing; what the log keeps in it is private to the user.
  std::string directory;

  // Told, in a sentence for the operator, of a dropped tail, a fault and a recovery. It is called
  // from any thread, and must not call the log.
  std::function<void(const std::string&)> notify = [](const std::string&) {};

  // How often a faulty log looks whether the disk works again.
  std::chrono::milliseconds recovery_interval{250};
};

// Opens the log in a data folder, which stays locked until the log is destroyed. A sound folder that cannot
// be written, as on a full disk, opens with that fault.
//   FAILED_PRECONDITION   the folder is in use, or is of a newer format
//   DATA_LOSS             it is damaged beyond a torn tail; the message gives the repair command
absl::StatusOr<std::unique_ptr<Log>> OpenLog(const LogOptions& options);

}  // namespace forge::storage
