// log.h, on a data folder and on PostgreSQL.
#include <thread>

#include "server/base/status.h"
#include "storage/copy.h"
#include "storage/maintenance.h"
#include "storage/shared_log.h"
#include "tests/storage/fixture.h"
#include "tests/support/postgres.h"

namespace forge::storage {
namespace {

namespace fs = std::filesystem;
using enum absl::StatusCode;

std::vector<std::string> Names(const std::vector<SessionEntry>& entries) {
  std::vector<std::string> names;
  for (const SessionEntry& entry : entries) names.push_back(entry.name);
  return names;
}

class ContractTest : public LogFixture, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "PostgreSQL") database_.emplace().Start();
    LogFixture::SetUp();
  }
  void TearDown() override { log_.reset(); }

  absl::Status Reopen() override {
    if (!database_) return LogFixture::Reopen();
    log_.reset();
    FORGE_ASSIGN_OR_RETURN(log_, OpenDatabase({.url = database_->url()}));
    return kSuccess;
  }

  absl::Status Try(const SessionEntry& entry, uint64_t revision) {
    FORGE_ASSIGN_OR_RETURN(const Ticket ticket, log_->Append(entry, revision, "", {}));
    return log_->Wait(ticket);
  }

  // A shared log does not tell the causes apart.
  auto Refused(absl::StatusCode cause) const { return FailsWith(log_->shared() ? kAborted : cause, ""); }

  std::optional<testing::Postgres> database_;
};

INSTANTIATE_TEST_SUITE_P(, ContractTest, ::testing::Values("RocksDB", "PostgreSQL"),
                         [](const auto& test) { return test.param; });

TEST_P(ContractTest, RecordsAndCatalogueSurviveReopening) {
  const Records awkward = {"", std::string("\0\xff\n", 3), std::string(100'000, 'x')};
  CommitAll("a", awkward);
  CommitAll("b", {"other"});
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_EQ(Read("a"), awkward);
  EXPECT_EQ(log_->Find("a").value()->last_revision, 3U);
  EXPECT_EQ(log_->Find("b").value()->uid, "b-uid");
  EXPECT_THAT(TakeNotices(), IsEmpty());
}

TEST_P(ContractTest, ReadsARangeAndStopsAtTheVisitorsError) {
  CommitAll("a", Numbered(5));
  EXPECT_THAT(Read("a", 2, 3), ElementsAre("record 2", "record 3"));
  EXPECT_THAT(Read("a", 6, 9), IsEmpty());
  const auto refuse = [](uint64_t, std::string_view) { return absl::CancelledError("enough"); };
  EXPECT_THAT(log_->Read("a-uid", 1, 5, refuse), FailsWith(kCancelled, "enough"));
  EXPECT_THAT(log_->Read("nobody", 1, 5, refuse), FailsWith(kNotFound, "does not exist"));
}

TEST_P(ContractTest, AQueuedRecordIsInvisibleUntilItIsDurable) {
  const Ticket ticket = log_->Append(Entry("a"), 1, "first", {}).value();
  EXPECT_FALSE(log_->Find("a").value());
  EXPECT_THAT(log_->List("", "", 10).value(), IsEmpty());
  EXPECT_EQ(log_->Wait(ticket), kSuccess);
  EXPECT_THAT(Read("a"), ElementsAre("first"));
}

TEST_P(ContractTest, RefusesAGapARepeatAndATakenName) {
  CommitAll("a", {"first"});
  EXPECT_THAT(Try(Entry("a"), 3), Refused(kAborted));
  EXPECT_THAT(Try(Entry("a"), 1), Refused(kAborted));
  EXPECT_THAT(Try({"a", "another-uid"}, 1), Refused(kAlreadyExists));
  EXPECT_THAT(Create("a", {"copy"}), FailsWith(kAlreadyExists, "\"a\""));
  EXPECT_THAT(Read("a"), ElementsAre("first"));
}

TEST_P(ContractTest, ListsByPrefixInPages) {
  for (const char* name : {"team/b", "zoo", "team/a", "ant", "team/c"}) CommitAll(name, {"first"});
  EXPECT_THAT(Names(log_->List("team/", "", 2).value()), ElementsAre("team/a", "team/b"));
  EXPECT_THAT(Names(log_->List("team/", "team/b", 2).value()), ElementsAre("team/c"));
  EXPECT_THAT(Names(log_->List("", "team/c", 9).value()), ElementsAre("zoo"));
}

TEST_P(ContractTest, ConcurrentWritersLoseNothing) {
  {
    std::vector<std::jthread> writers;
    for (int writer = 0; writer < 16; ++writer) {
      writers.emplace_back([this, writer] { CommitAll(std::to_string(writer), Numbered(100)); });
    }
  }
  ASSERT_EQ(Reopen(), kSuccess);
  for (int writer = 0; writer < 16; ++writer) EXPECT_EQ(Read(std::to_string(writer)), Numbered(100));
}

TEST_P(ContractTest, CreatesALargeSessionFromAnother) {
  const Records records = Numbered(3000, 1000);
  ASSERT_EQ(Create("original", records), kSuccess);
  const absl::StatusOr<SessionEntry> fork = log_->Create("fork", "fork-uid", [&](Log::RecordSink add) {
    return log_->Read("original-uid", 1, UINT64_MAX, [&](uint64_t, std::string_view record) {
      EXPECT_FALSE(log_->Find("fork").value());
      return add(record);
    });
  });
  EXPECT_EQ(fork.value().last_revision, 3000U);
  EXPECT_EQ(Read("fork"), records);
  EXPECT_EQ(Commit("fork", "its own"), kSuccess);
}

TEST_P(ContractTest, AnAbandonedCreationLeavesNothing) {
  EXPECT_THAT(Create("a", Numbered(1000, 1000), absl::InvalidArgumentError("bad line")),
              FailsWith(kInvalidArgument, "bad line"));
  EXPECT_THAT(Create("empty", {}), FailsWith(kInvalidArgument, "at least one"));
  EXPECT_THAT(log_->List("", "", 10).value(), IsEmpty());
  ASSERT_EQ(Reopen(), kSuccess);
  CommitAll("a", {"fresh"});
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_THAT(Read("a"), ElementsAre("fresh"));
}

TEST_P(ContractTest, DropFollowsQueuedRecordsAndFreesTheName) {
  CommitAll("a", {"first"});
  CommitAll("b", {"kept"});
  const SessionEntry entry = Entry("a");
  const Ticket queued = log_->Append(entry, 2, "second", {}).value();
  EXPECT_EQ(log_->Drop("a-uid", UINT64_MAX), kSuccess);
  EXPECT_EQ(log_->Wait(queued), kSuccess);
  EXPECT_THAT(Try(entry, 3), Refused(kNotFound));
  EXPECT_THAT(log_->Drop("a-uid", UINT64_MAX), FailsWith(kNotFound, "deleted"));
  EXPECT_EQ(log_->Wait(log_->Append({"a", "successor"}, 1, "anew", {}).value()), kSuccess);
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_EQ(log_->Find("a").value()->uid, "successor");
  EXPECT_THAT(Read("b"), ElementsAre("kept"));
}

TEST_P(ContractTest, ABackupTakenDuringWritesRestoresEverythingAcknowledgedBeforeIt) {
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

TEST_P(ContractTest, RecordsOfManyMegabytesComeBackInOrder) {
  const Records records = Numbered(7, 3 << 20);
  CommitAll("a", records);
  EXPECT_EQ(Read("a"), records);
}

TEST_P(ContractTest, ACopyCompletesWhatTheTargetHasBegunAndRefusesAnotherHistory) {
  const std::unique_ptr<Log> source = OpenLog({.directory = scratch_.path() / "source"}).value();
  const auto extend = [&](const std::string& name, uint64_t revision, const std::string& record) {
    ASSERT_EQ(source->Wait(source->Append({name, Uid(name)}, revision, record, {}).value()), kSuccess);
  };
  extend("a", 1, "first");
  CommitAll("own", {"kept"});
  EXPECT_EQ(CopySessions(*source, *log_).value().only_in_target, 1U);
  extend("a", 2, "second");
  EXPECT_EQ(CopySessions(*source, *log_).value().records, 1U);
  EXPECT_THAT(Read("a"), ElementsAre("first", "second"));

  extend("a", 3, "there");
  extend("B", 1, "new");
  CommitAll("a", {"here"});
  EXPECT_THAT(CopySessions(*source, *log_).status(), FailsWith(kAlreadyExists, "commits that the source lacks"));
  EXPECT_THAT(Names(log_->ListAll("").value()), ElementsAre("a", "own"));
}

}  // namespace
}  // namespace forge::storage
