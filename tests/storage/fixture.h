#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "storage/log.h"
#include "tests/faults/faulty_disk.h"
#include "tests/support/files.h"

namespace forge::storage {

using Records = std::vector<std::string>;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

inline const absl::Status kSuccess;

MATCHER_P2(FailsWith, code, text, "") {
  return arg.code() == code && std::string(arg.message()).find(text) != std::string::npos;
}

// A log on a disk that can be made to fail. A session's uid is its name and "-uid".
class LogFixture : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(Reopen(), kSuccess); }

  virtual absl::Status Reopen() { return Open(folder_); }

  absl::Status Open(const std::filesystem::path& folder) {
    log_.reset();
    auto opened = disk_.OpenLog({.directory = folder, .notify = [this](const std::string& notice) {
                                   const std::lock_guard lock(notices_mutex_);
                                   notices_.push_back(notice);
                                 }});
    if (opened.ok()) log_ = *std::move(opened);
    return opened.status();
  }

  static std::string Uid(const std::string& name) { return name + "-uid"; }

  SessionEntry Entry(const std::string& name) const {
    return log_->Find(name).value().value_or(SessionEntry{name, Uid(name), 0, log_->epoch()});
  }

  // Appends the session's next record, and waits for it.
  absl::Status Commit(const std::string& name, const std::string& record) {
    const SessionEntry entry = Entry(name);
    const absl::StatusOr<Ticket> ticket = log_->Append(entry, entry.last_revision + 1, record, {});
    return ticket.ok() ? log_->Wait(*ticket) : ticket.status();
  }

  void CommitAll(const std::string& name, const Records& records) {
    for (const std::string& record : records) ASSERT_EQ(Commit(name, record), kSuccess);
  }

  absl::Status Create(const std::string& name, const Records& records, const absl::Status& ending = kSuccess) {
    const auto fill = [&](Log::RecordSink add) {
      for (const std::string& record : records) {
        if (absl::Status added = add(record); !added.ok()) return added;
      }
      return ending;
    };
    return log_->Create(name, Uid(name), fill).status();
  }

  // Nothing, for a session that does not exist.
  Records Read(const std::string& name, uint64_t first = 1, uint64_t last = UINT64_MAX) const {
    Records records;
    if (!log_->Find(name).value()) return records;
    const absl::Status read = log_->Read(Uid(name), first, last, [&](uint64_t revision, std::string_view record) {
      EXPECT_EQ(revision, first + records.size());
      records.emplace_back(record);
      return kSuccess;
    });
    EXPECT_EQ(read, kSuccess);
    return records;
  }

  static Records Numbered(int count, size_t size = 0) {
    Records records;
    for (int number = 1; number <= count; ++number) {
      records.push_back("record " + std::to_string(number) + std::string(size, '.'));
    }
    return records;
  }

  std::vector<std::string> TakeNotices() {
    const std::lock_guard lock(notices_mutex_);
    return std::exchange(notices_, {});
  }

  testing::TempDir scratch_;
  const std::filesystem::path folder_ = scratch_.path() / "data";
  testing::FaultyDisk disk_;
  std::mutex notices_mutex_;
  std::vector<std::string> notices_;
  std::unique_ptr<Log> log_;
};

}  // namespace forge::storage
