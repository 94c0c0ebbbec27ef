#include "tests/faults/faulty_disk.h"

#include <rocksdb/file_system.h>

#include <condition_variable>
#include <filesystem>
#include <map>
#include <mutex>
#include <thread>

#include "storage/rocksdb/rocks_log.h"

namespace forge::testing {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

enum class Fault { kNone, kFailingSyncs, kFull, kNoPower };

// One lock covers the state and every change to a file, so that a fault falls between operations.
class FaultyFileSystem : public rocksdb::FileSystemWrapper {
 public:
  FaultyFileSystem() : FileSystemWrapper(rocksdb::FileSystem::Default()) {}

  const char* Name() const override { return "FaultyFileSystem"; }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file, IODebugContext* debug) override {
    const std::lock_guard lock(mutex);
    if (fault == Fault::kNoPower) return NoPower();
    IOStatus status = target()->NewWritableFile(path, options, file, debug);
    if (!status.ok()) return status;
    *file = std::make_unique<File>(*this, path, std::move(*file));
    synced_sizes[path] = 0;
    return status;
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    const std::lock_guard lock(mutex);
    if (fault == Fault::kNoPower) return NoPower();
    if (auto node = synced_sizes.extract(from)) synced_sizes[to] = node.mapped();
    return target()->RenameFile(from, to, options, debug);
  }

  IOStatus DeleteFile(const std::string& path, const IOOptions& options, IODebugContext* debug) override {
    const std::lock_guard lock(mutex);
    if (fault == Fault::kNoPower) return NoPower();
    synced_sizes.erase(path);
    return target()->DeleteFile(path, options, debug);
  }

  void Set(Fault next) {
    const std::lock_guard lock(mutex);
    fault = next;
    if (fault != Fault::kNoPower) return;
    ++power_cuts;
    std::error_code gone;
    for (const auto& [path, size] : synced_sizes) std::filesystem::resize_file(path, size, gone);
  }

  std::mutex mutex;
  std::condition_variable changed;
  Fault fault = Fault::kNone;
  bool holding_syncs = false;
  int held_syncs = 0;
  int syncs = 0;
  int power_cuts = 0;
  std::map<std::string, uint64_t> synced_sizes;

 private:
  static IOStatus NoPower() { return IOStatus::IOError("injected power cut"); }

  class File : public rocksdb::FSWritableFileOwnerWrapper {
   public:
    File(FaultyFileSystem& disk, std::string path, std::unique_ptr<rocksdb::FSWritableFile> file)
        : FSWritableFileOwnerWrapper(std::move(file)), disk_(disk), path_(std::move(path)), life_(disk.power_cuts) {}

    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options, IODebugContext* debug) override {
      const std::lock_guard lock(disk_.mutex);
      if (life_ != disk_.power_cuts) return NoPower();
      if (disk_.fault != Fault::kFull) return target()->Append(data, options, debug);
      target()->Append(rocksdb::Slice(data.data(), data.size() / 2), options, debug).PermitUncheckedError();
      return IOStatus::NoSpace("injected full disk");
    }

    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options, const rocksdb::DataVerificationInfo&,
                    IODebugContext* debug) override {
      return Append(data, options, debug);
    }

    // Only LosePower can tell whether data was synced, so the real disk is spared the work.
    IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
      std::unique_lock lock(disk_.mutex);
      ++disk_.held_syncs;
      disk_.changed.notify_all();
      disk_.changed.wait(lock, [this] { return !disk_.holding_syncs; });
      --disk_.held_syncs;
      if (life_ != disk_.power_cuts) return NoPower();
      if (disk_.fault == Fault::kFailingSyncs) return IOStatus::IOError("injected sync failure");
      disk_.synced_sizes[path_] = target()->GetFileSize(options, debug);
      ++disk_.syncs;
      return IOStatus::OK();
    }

    IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override { return Sync(options, debug); }

    // Closing trims a preallocated file to the size written, which would undo a power cut.
    void PrepareWrite(size_t, size_t, const IOOptions&, IODebugContext*) override {}

   private:
    FaultyFileSystem& disk_;
    const std::string path_;
    const int life_;  // The number of power cuts before it was opened.
  };
};

FaultyDisk::FaultyDisk() : file_system_(std::make_shared<FaultyFileSystem>()) {}

absl::StatusOr<std::unique_ptr<storage::Log>> FaultyDisk::OpenLog(storage::LogOptions options) {
  options.recovery_interval = std::chrono::milliseconds(5);
  return storage::OpenRocksLog(options, file_system_);
}

void FaultyDisk::FailSyncs() { file_system_->Set(Fault::kFailingSyncs); }
void FaultyDisk::FillUp() { file_system_->Set(Fault::kFull); }
void FaultyDisk::LosePower() { file_system_->Set(Fault::kNoPower); }
void FaultyDisk::Heal() { file_system_->Set(Fault::kNone); }

void FaultyDisk::HoldSyncs() {
  const std::lock_guard lock(file_system_->mutex);
  file_system_->holding_syncs = true;
}

void FaultyDisk::ReleaseSyncs() {
  const std::lock_guard lock(file_system_->mutex);
  file_system_->holding_syncs = false;
  file_system_->changed.notify_all();
}

void FaultyDisk::AwaitHeldSync() {
  std::unique_lock lock(file_system_->mutex);
  file_system_->changed.wait(lock, [this] { return file_system_->held_syncs > 0; });
}

int FaultyDisk::syncs() const {
  const std::lock_guard lock(file_system_->mutex);
  return file_system_->syncs;
}

bool AwaitRecovery(const storage::Log& log) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!log.Health().ok()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace forge::testing
