// What only a data folder does. contract_test.cc has the rest.
#include <thread>

#include "storage/maintenance.h"
#include "tests/storage/fixture.h"

namespace forge::storage {
namespace {

namespace fs = std::filesystem;
using enum absl::StatusCode;
using LogTest = LogFixture;

TEST_F(LogTest, RecordsQueuedDuringASyncShareTheNext) {
  CommitAll("a", {"first"});
  const SessionEntry entry = Entry("a");
  const int syncs_before = disk_.syncs();
  disk_.HoldSyncs();
  {
    std::vector<std::jthread> writers;
    for (uint64_t revision = 2; revision <= 17; ++revision) {
      const Ticket ticket = log_->Append(entry, revision, "more", {}).value();
      writers.emplace_back([this, ticket] { EXPECT_EQ(log_->Wait(ticket), kSuccess); });
      disk_.AwaitHeldSync();
    }
    EXPECT_THAT(Read("a"), ElementsAre("first"));
    disk_.ReleaseSyncs();
  }
  EXPECT_EQ(disk_.syncs() - syncs_before, 2);
  EXPECT_EQ(Read("a").size(), 17U);
}

TEST_F(LogTest, TheFolderIsPrivate) {
  EXPECT_EQ(fs::status(folder_).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(folder_ / "db").permissions(), fs::perms::owner_all);
}

TEST_F(LogTest, AnotherProgramsDbFolderIsLeftAlone) {
  const std::filesystem::path project = scratch_.path() / "project";
  std::filesystem::create_directories(project / "db");
  const std::string theirs = scratch_.Write("project/db/000001.log", "theirs");
  EXPECT_THAT(Open(project), FailsWith(absl::StatusCode::kFailedPrecondition, "is not Forge's"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(project / "db"), {}), 1);
  EXPECT_EQ(testing::ReadFile(theirs), "theirs");
}

TEST_F(LogTest, ASecondOpenerIsToldWhoHasTheFolder) {
  EXPECT_THAT(OpenLog({.directory = folder_}).status(),
              FailsWith(kFailedPrecondition, "in use by another forge-server (process " + std::to_string(getpid())));
  EXPECT_THAT(Repair(folder_).status(), FailsWith(kFailedPrecondition, "in use"));
  EXPECT_EQ(Commit("a", "undisturbed"), kSuccess);
}

TEST_F(LogTest, ANewerFormatIsRefusedByName) {
  scratch_.Write("data/FORMAT", "forge data format 3\n");
  EXPECT_THAT(Reopen(), FailsWith(kFailedPrecondition, "data format 3, and this forge-server reads up to format 2"));
  EXPECT_THAT(Repair(folder_).status(), FailsWith(kFailedPrecondition, "data format 3"));
}

}  // namespace
}  // namespace forge::storage
