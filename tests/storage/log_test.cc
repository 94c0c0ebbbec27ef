#include <thread>

#include "storage/maintenance.h"
#include "tests/storage/fixture.h"

namespace forge::storage {
namespace {

namespace fs = std::filesystem;
using enum absl::StatusCode;
using LogTest = LogFixture;

std::vector<std::string> Names(const std::vector<SessionEntry>& entries) {
  std::vector<std::string> names;
  for (const SessionEntry& entry : entries) names.push_back(entry.name);
  return names;
}

TEST_F(LogTest, RecordsAndCatalogueSurviveReopening) {
  const Records awkward = {"", std::string("\0\xff\n", 3), std::string(100'000, 'x')};
  CommitAll("a", awkward);
  CommitAll("b", {"other"});
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_EQ(Read("a"), awkward);
  EXPECT_EQ(log_->Find("a")->last_revision, 3U);
  EXPECT_EQ(log_->Find("b")->uid, "b-uid");
  EXPECT_THAT(TakeNotices(), IsEmpty());
}

TEST_F(LogTest, ReadsARangeAndStopsAtTheVisitorsError) {
  CommitAll("a", Numbered(5));
  EXPECT_THAT(Read("a", 2, 3), ElementsAre("record 2", "record 3"));
  EXPECT_THAT(Read("a", 6, 9), IsEmpty());
  const auto refuse = [](uint64_t, std::string_view) { return absl::CancelledError("enough"); };
  EXPECT_THAT(log_->Read("a-uid", 1, 5, refuse), FailsWith(kCancelled, "enough"));
  EXPECT_THAT(log_->Read("nobody", 1, 5, refuse), FailsWith(kNotFound, "does not exist"));
}

TEST_F(LogTest, AQueuedRecordIsInvisibleUntilItIsDurable) {
  const Ticket ticket = log_->Append(Entry("a"), 1, "first").value();
  EXPECT_FALSE(log_->Find("a"));
  EXPECT_THAT(log_->List("", "", 10), IsEmpty());
  EXPECT_EQ(log_->Wait(ticket), kSuccess);
  EXPECT_THAT(Read("a"), ElementsAre("first"));
}

TEST_F(LogTest, RefusesAGapARepeatAndATakenName) {
  CommitAll("a", {"first"});
  EXPECT_THAT(log_->Append(Entry("a"), 3, "").status(), FailsWith(kAborted, "does not follow"));
  EXPECT_THAT(log_->Append(Entry("a"), 1, "").status(), FailsWith(kAborted, "does not follow"));
  EXPECT_THAT(log_->Append({"a", "another-uid"}, 1, "").status(), FailsWith(kAlreadyExists, "\"a\""));
  EXPECT_THAT(Create("a", {"copy"}), FailsWith(kAlreadyExists, "\"a\""));
  EXPECT_THAT(Read("a"), ElementsAre("first"));
}

TEST_F(LogTest, ListsByPrefixInPages) {
  for (const char* name : {"team/b", "zoo", "team/a", "ant", "team/c"}) CommitAll(name, {"first"});
  EXPECT_THAT(Names(log_->List("team/", "", 2)), ElementsAre("team/a", "team/b"));
  EXPECT_THAT(Names(log_->List("team/", "team/b", 2)), ElementsAre("team/c"));
  EXPECT_THAT(Names(log_->List("", "team/c", 9)), ElementsAre("zoo"));
}

TEST_F(LogTest, RecordsQueuedDuringASyncShareTheNext) {
  CommitAll("a", {"first"});
  const SessionEntry entry = Entry("a");
  const int syncs_before = disk_.syncs();
  disk_.HoldSyncs();
  {
    std::vector<std::jthread> writers;
    for (uint64_t revision = 2; revision <= 17; ++revision) {
      const Ticket ticket = log_->Append(entry, revision, "more").value();
      writers.emplace_back([this, ticket] { EXPECT_EQ(log_->Wait(ticket), kSuccess); });
      disk_.AwaitHeldSync();
    }
    EXPECT_THAT(Read("a"), ElementsAre("first"));
    disk_.ReleaseSyncs();
  }
  EXPECT_EQ(disk_.syncs() - syncs_before, 2);
  EXPECT_EQ(Read("a").size(), 17U);
}

TEST_F(LogTest, ConcurrentWritersLoseNothing) {
  {
    std::vector<std::jthread> writers;
    for (int writer = 0; writer < 16; ++writer) {
      writers.emplace_back([this, writer] { CommitAll(std::to_string(writer), Numbered(100)); });
    }
  }
  ASSERT_EQ(Reopen(), kSuccess);
  for (int writer = 0; writer < 16; ++writer) EXPECT_EQ(Read(std::to_string(writer)), Numbered(100));
}

TEST_F(LogTest, CreatesALargeSessionFromAnother) {
  const Records records = Numbered(3000, 1000);
  ASSERT_EQ(Create("original", records), kSuccess);
  const absl::StatusOr<SessionEntry> fork = log_->Create("fork", "fork-uid", [&](Log::RecordSink add) {
    return log_->Read("original-uid", 1, UINT64_MAX, [&](uint64_t, std::string_view record) {
      EXPECT_FALSE(log_->Find("fork"));
      return add(record);
    });
  });
  EXPECT_EQ(fork.value().last_revision, 3000U);
  EXPECT_EQ(Read("fork"), records);
  EXPECT_EQ(Commit("fork", "its own"), kSuccess);
}

TEST_F(LogTest, AnAbandonedCreationLeavesNothing) {
  EXPECT_THAT(Create("a", Numbered(1000, 1000), absl::InvalidArgumentError("bad line")),
              FailsWith(kInvalidArgument, "bad line"));
  EXPECT_THAT(Create("empty", {}), FailsWith(kInvalidArgument, "at least one"));
  EXPECT_THAT(log_->List("", "", 10), IsEmpty());
  ASSERT_EQ(Reopen(), kSuccess);
  CommitAll("a", {"fresh"});
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_THAT(Read("a"), ElementsAre("fresh"));
}

TEST_F(LogTest, DropFollowsQueuedRecordsAndFreesTheName) {
  CommitAll("a", {"first"});
  CommitAll("b", {"kept"});
  const SessionEntry entry = Entry("a");
  const Ticket queued = log_->Append(entry, 2, "second").value();
  EXPECT_EQ(log_->Drop("a-uid"), kSuccess);
  EXPECT_EQ(log_->Wait(queued), kSuccess);
  EXPECT_THAT(log_->Append(entry, 3, "").status(), FailsWith(kNotFound, "deleted"));
  EXPECT_THAT(log_->Drop("a-uid"), FailsWith(kNotFound, "deleted"));
  EXPECT_EQ(log_->Wait(log_->Append({"a", "successor"}, 1, "anew").value()), kSuccess);
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_EQ(log_->Find("a")->uid, "successor");
  EXPECT_THAT(Read("b"), ElementsAre("kept"));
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

TEST_F(LogTest, ABackupTakenDuringWritesRestoresEverythingAcknowledgedBeforeIt) {
  const fs::path backup = scratch_.path() / "backup";
  const fs::path restored = scratch_.path() / "restored";
  const Records records = Numbered(500);
  CommitAll("a", Records(records.begin(), records.begin() + 50));
  {
    const std::jthread writer([&] { CommitAll("a", Records(records.begin() + 50, records.end())); });
    ASSERT_EQ(log_->Backup(backup), kSuccess);
  }
  EXPECT_THAT(log_->Backup(backup), FailsWith(kAlreadyExists, "backup"));
  for (const auto& file : fs::directory_iterator(backup / "db")) EXPECT_EQ(file.hard_link_count(), 1U);

  ASSERT_EQ(Restore(backup, restored), kSuccess);
  EXPECT_THAT(Restore(backup, restored), FailsWith(kFailedPrecondition, "already holds data"));
  ASSERT_EQ(Open(restored), kSuccess);
  const Records kept = Read("a");
  EXPECT_GE(kept.size(), 50U);
  EXPECT_EQ(kept, Records(records.begin(), records.begin() + std::ssize(kept)));
}

}  // namespace
}  // namespace forge::storage
