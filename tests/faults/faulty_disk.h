#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "storage/log.h"
#include "storage/open.h"

namespace forge::testing {

class FaultyFileSystem;

// A real disk that fails on command, beneath the real log. Thread-safe; a log may outlive it.
class FaultyDisk {
 public:
  FaultyDisk();

  // storage::OpenLog on this disk, with a short recovery interval.
  absl::StatusOr<std::unique_ptr<storage::Log>> OpenLog(storage::LogOptions options);

  // Writes reach their file, but every sync fails.
  void FailSyncs();

  // A write stores half its bytes, then fails for lack of space.
  void FillUp();

  // Every file loses what was not synced, and nothing more can be written. Files that are open now
  // stay unwritable even after Heal.
  void LosePower();

  // Ends the fault. An open log notices by itself: see AwaitRecovery.
  void Heal();

  // Syncs wait from one call until the other.
  void HoldSyncs();
  void ReleaseSyncs();

  // Blocks until a sync is being held.
  void AwaitHeldSync();

  // How many syncs have succeeded.
  int syncs() const;

 private:
  std::shared_ptr<FaultyFileSystem> file_system_;
};

// Blocks until the log is healthy. False if that takes more than a minute.
[[nodiscard]] bool AwaitRecovery(const storage::Log& log);

}  // namespace forge::testing
