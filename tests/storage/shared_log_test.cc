// Two logs on one database, as two daemons have.
#include "storage/shared_log.h"

#include "tests/storage/fixture.h"
#include "tests/support/postgres.h"

namespace forge::storage {
namespace {

using enum absl::StatusCode;
using testing::Eventually;

class SharedLogTest : public ::testing::Test {
 protected:
  void SetUp() override {
    database_.Start();
    ours_ = Open();
    theirs_ = Open();
  }

  std::unique_ptr<SharedLog> Open() const {
    return OpenDatabase({.url = database_.url(), .lease = std::chrono::hours(1)}).value();
  }

  static Ticket Queue(Log& log, uint64_t revision, const std::string& record, const Ticket& after = {}) {
    return log.Append({"a", "a-uid"}, revision, record, after).value();
  }
  static absl::Status Commit(Log& log, uint64_t revision, const std::string& record) {
    return log.Wait(Queue(log, revision, record));
  }
  std::string Stored() const {
    return database_.Query("SELECT string_agg(encode(record, 'escape'), ' ' ORDER BY revision) FROM forge.records");
  }

  testing::Postgres database_;
  std::unique_ptr<SharedLog> ours_;
  std::unique_ptr<SharedLog> theirs_;
};

TEST_F(SharedLogTest, OnlyTheOwnerWritesUntilItsLeaseEnds) {
  ASSERT_EQ(ours_->Join({.address = "here:1"}), kSuccess);
  ASSERT_EQ(theirs_->Join({.address = "there:1"}), kSuccess);
  ASSERT_EQ(Commit(*ours_, 1, "one"), kSuccess);
  EXPECT_EQ(theirs_->Claim("a").value().value().address, "here:1");
  EXPECT_THAT(Commit(*theirs_, 2, "early"), FailsWith(kAborted, "another owner"));
  EXPECT_THAT(theirs_->Drop("a-uid", UINT64_MAX), FailsWith(kAborted, "another owner"));

  database_.Query("UPDATE forge.daemons SET expires = now() WHERE address = 'here:1'");
  EXPECT_FALSE(theirs_->Claim("a").value());
  EXPECT_THAT(Commit(*ours_, 2, "late"), FailsWith(kAborted, "another owner"));
  EXPECT_EQ(Commit(*theirs_, 2, "two"), kSuccess);

  theirs_->Leave();
  EXPECT_THAT(ours_->Drop("a-uid", 1), FailsWith(kAborted, "moved on"));
  EXPECT_EQ(Commit(*ours_, 3, "three"), kSuccess);
  EXPECT_EQ(Stored(), "one two three");
}

TEST_F(SharedLogTest, WhatWasBuiltOnARefusedRecordIsRefusedThoughItsRevisionIsNext) {
  ASSERT_EQ(Commit(*ours_, 1, "one"), kSuccess);
  ASSERT_EQ(Commit(*theirs_, 2, "two"), kSuccess);
  const Ticket refused = Queue(*ours_, 2, "rival");
  const Ticket unrelated = ours_->Append({"b", "b-uid"}, 1, "one", {}).value();
  EXPECT_THAT(ours_->Wait(refused), FailsWith(kAborted, ""));
  EXPECT_TRUE(refused.lost());
  EXPECT_EQ(ours_->Wait(unrelated), kSuccess);
  EXPECT_THAT(ours_->Wait(Queue(*ours_, 3, "built on the rival", refused)), FailsWith(kAborted, ""));
  EXPECT_EQ(Stored(), "one one two");
}

TEST_F(SharedLogTest, EachHearsOfTheOthersCommitsAndDeletions) {
  ASSERT_EQ(Commit(*theirs_, 1, "one"), kSuccess);
  EXPECT_THAT(ours_->TakeChanges().value(), ElementsAre("a"));
  EXPECT_THAT(ours_->TakeChanges().value(), IsEmpty());
  ASSERT_EQ(theirs_->Drop("a-uid", UINT64_MAX), kSuccess);
  EXPECT_THAT(ours_->TakeChanges().value(), ElementsAre("a"));
  theirs_ = Open();  // It sweeps as it starts.
  EXPECT_TRUE(Eventually([&] { return Stored().empty(); }));
}

TEST_F(SharedLogTest, AMissingRecordIsDamage) {
  for (uint64_t revision = 1; revision <= 3; ++revision) ASSERT_EQ(Commit(*ours_, revision, "some"), kSuccess);
  database_.Query("DELETE FROM forge.records WHERE revision = 2");
  EXPECT_THAT(ours_->Read("a-uid", 1, 3, [](uint64_t, std::string_view) { return kSuccess; }),
              FailsWith(kDataLoss, "revision 2"));
}

TEST_F(SharedLogTest, TablesOfANewerForgeAreRefused) {
  database_.Query("UPDATE forge.version SET number = 2");
  EXPECT_THAT(OpenDatabase({.url = database_.url()}).status(), FailsWith(kFailedPrecondition, "version 2"));
}

}  // namespace
}  // namespace forge::storage
