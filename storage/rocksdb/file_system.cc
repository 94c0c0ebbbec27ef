#include "storage/rocksdb/file_system.h"

#include <filesystem>
#include <string>
#include <utility>

#include "storage/rocksdb/wal.h"

namespace forge::storage {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;
using rocksdb::Slice;

// Enough for some hundreds of commits, and little enough that the one which writes it is hardly late.
constexpr uint64_t kPaddingBytes = 8 * kBlockSize;

// Space that is only allocated would not do: the first write to each of its blocks changes the file's extents.
class PaddedFile : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  PaddedFile(std::unique_ptr<rocksdb::FSWritableFile> file, std::unique_ptr<rocksdb::FSRandomRWFile> padder)
      : FSWritableFileOwnerWrapper(std::move(file)), padder_(std::move(padder)) {}

  IOStatus Append(const Slice& data, const IOOptions& options, IODebugContext* debug) override {
    IOStatus status = target()->Append(data, options, debug);
    whole_ = whole_ && status.ok();
    size_ += data.size();
    if (whole_ && size_ > padded_) {
      padded_ = (size_ / kPaddingBytes + 1) * kPaddingBytes;
      // Without room for the zeros, syncs are only slower.
      padder_->Write(size_, std::string(padded_ - size_, '\0'), options, debug).PermitUncheckedError();
    }
    return status;
  }

  IOStatus Append(const Slice& data, const IOOptions& options, const rocksdb::DataVerificationInfo& /*checksum*/,
                  IODebugContext* debug) override {
    return Append(data, options, debug);
  }

  IOStatus Close(const IOOptions& options, IODebugContext* debug) override {
    if (whole_) target()->Truncate(size_, options, debug).PermitUncheckedError();
    return target()->Close(options, debug);
  }

 private:
  const std::unique_ptr<rocksdb::FSRandomRWFile> padder_;
  uint64_t size_ = 0;
  uint64_t padded_ = 0;
  bool whole_ = true;  // No append has failed, so `size_` is where the data ends.
};

// Reads a file of frames a block at a time, however it is asked for.
class ScreenedFile : public rocksdb::FSSequentialFile {
 public:
  explicit ScreenedFile(std::unique_ptr<rocksdb::FSSequentialFile> file) : file_(std::move(file)) {}

  IOStatus Read(size_t size, const IOOptions& options, Slice* result, char* scratch, IODebugContext* debug) override {
    size_t given = 0;
    while (given < size) {
      if (taken_ == block_.size()) {
        if (IOStatus status = ReadBlock(options, debug); !status.ok()) return status;
        if (block_.empty()) break;
      }
      const size_t copied = block_.copy(scratch + given, size - given, taken_);
      given += copied;
      taken_ += copied;
    }
    *result = Slice(scratch, given);
    return IOStatus::OK();
  }

  IOStatus Skip(uint64_t /*bytes*/) override { return IOStatus::NotSupported(); }

 private:
  IOStatus ReadBlock(const IOOptions& options, IODebugContext* debug) {
    std::string scratch(kBlockSize, '\0');
    Slice read;
    IOStatus status = file_->Read(scratch.size(), options, &read, scratch.data(), debug);
    block_ = read.ToString();
    taken_ = 0;
    SpoilForeignFrames(block_);
    return status;
  }

  const std::unique_ptr<rocksdb::FSSequentialFile> file_;
  std::string block_;
  size_t taken_ = 0;
};

class ForgeFileSystem : public rocksdb::FileSystemWrapper {
 public:
  using FileSystemWrapper::FileSystemWrapper;

  const char* Name() const override { return "ForgeFileSystem"; }

  IOStatus LinkFile(const std::string& /*from*/, const std::string& /*to*/, const IOOptions& /*options*/,
                    IODebugContext* /*debug*/) override {
    return IOStatus::NotSupported();
  }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file, IODebugContext* debug) override {
    IOStatus status = target()->NewWritableFile(path, options, file, debug);
    if (!status.ok() || !IsWalFile(path)) return status;
    std::unique_ptr<rocksdb::FSRandomRWFile> padder;
    status = target()->NewRandomRWFile(path, options, &padder, debug);
    if (status.ok()) *file = std::make_unique<PaddedFile>(std::move(*file), std::move(padder));
    return status;
  }

  IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                             std::unique_ptr<rocksdb::FSSequentialFile>* file, IODebugContext* debug) override {
    IOStatus status = target()->NewSequentialFile(path, options, file, debug);
    const bool framed = IsWalFile(path) || std::filesystem::path(path).filename().native().starts_with("MANIFEST-");
    if (status.ok() && framed) *file = std::make_unique<ScreenedFile>(std::move(*file));
    return status;
  }
};

}  // namespace

std::unique_ptr<rocksdb::Env> NewEnvironment(const std::shared_ptr<rocksdb::FileSystem>& file_system) {
  return rocksdb::NewCompositeEnv(std::make_shared<ForgeFileSystem>(file_system));
}

}  // namespace forge::storage
