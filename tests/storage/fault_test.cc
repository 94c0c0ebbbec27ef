#include <map>
#include <random>
#include <thread>

#include "tests/storage/fixture.h"
#include "tests/support/process.h"

namespace forge::storage {
namespace {

using enum absl::StatusCode;
using testing::AwaitRecovery;
using FaultTest = LogFixture;

TEST_F(FaultTest, AFailedSyncFailsEverythingQueuedAfterIt) {
  const SessionEntry entry = Entry("a");
  const Ticket before = log_->Append(entry, 1, "durable", {}).value();
  ASSERT_EQ(log_->Wait(before), kSuccess);

  disk_.HoldSyncs();
  const Ticket failing = log_->Append(entry, 2, "unknown", {}).value();
  std::jthread leader([&] { EXPECT_THAT(log_->Wait(failing), FailsWith(kUnavailable, "injected sync failure")); });
  disk_.AwaitHeldSync();
  const Ticket behind = log_->Append(entry, 3, "built on it", {}).value();
  std::jthread follower([&] { EXPECT_THAT(log_->Wait(behind), FailsWith(kUnavailable, "injected sync failure")); });
  disk_.FailSyncs();
  disk_.ReleaseSyncs();
  leader.join();
  follower.join();

  disk_.Heal();
  ASSERT_TRUE(AwaitRecovery(*log_));
  EXPECT_EQ(log_->Wait(before), kSuccess);
  EXPECT_FALSE(log_->Wait(behind).ok());
  EXPECT_THAT(Read("a"), ElementsAre("durable", "unknown"));
}

TEST_F(FaultTest, DuringAFaultReadsGoOnAndWritesAreRefused) {
  CommitAll("a", {"durable"});
  disk_.FailSyncs();
  EXPECT_FALSE(Commit("a", "unknown").ok());
  EXPECT_THAT(log_->Health(), FailsWith(kUnavailable, "injected sync failure"));
  EXPECT_THAT(Read("a"), ElementsAre("durable"));
  EXPECT_EQ(Commit("b", "refused"), log_->Health());
  EXPECT_EQ(Create("c", {"refused"}), log_->Health());
  EXPECT_EQ(log_->Drop("a-uid", UINT64_MAX), log_->Health());
}

TEST_F(FaultTest, StateFromBeforeARecoveryIsNeverAppended) {
  CommitAll("a", {"durable"});
  const SessionEntry before = Entry("a");
  disk_.FillUp();
  EXPECT_FALSE(Commit("a", "lost").ok());
  const SessionEntry during = Entry("a");
  disk_.Heal();
  ASSERT_TRUE(AwaitRecovery(*log_));
  CommitAll("a", {"another second"});
  // The revision is the right one, but it follows "lost".
  EXPECT_THAT(log_->Append(before, 3, "third", {}).status(), FailsWith(kAborted, "recovered"));
  EXPECT_THAT(log_->Append(during, 3, "third", {}).status(), FailsWith(kAborted, "recovered"));
}

TEST_F(FaultTest, RecoversFromAFullDiskOnceThereIsRoom) {
  CommitAll("a", {"durable"});
  disk_.FillUp();
  EXPECT_THAT(Commit("a", "half written"), FailsWith(kUnavailable, "No space"));
  disk_.Heal();
  ASSERT_TRUE(AwaitRecovery(*log_));
  CommitAll("a", {"after"});
  EXPECT_THAT(TakeNotices(), ElementsAre(HasSubstr("No space"), HasSubstr("torn last write"), HasSubstr("recovered")));
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_THAT(Read("a"), ElementsAre("durable", "after"));
}

TEST_F(FaultTest, StartsOnAFullDiskToReadAndWritesOnceThereIsRoom) {
  CommitAll("a", {"durable"});
  log_.reset();
  disk_.FillUp();
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_THAT(Read("a"), ElementsAre("durable"));
  EXPECT_THAT(Commit("a", "refused"), FailsWith(kUnavailable, "No space"));
  disk_.Heal();
  ASSERT_TRUE(AwaitRecovery(*log_));
  CommitAll("a", {"after"});
  EXPECT_THAT(Read("a"), ElementsAre("durable", "after"));
}

TEST_F(FaultTest, AReserveThatIsShortGrowsAgain) {
  const uintmax_t full = std::filesystem::file_size(folder_ / "RESERVE");
  std::filesystem::resize_file(folder_ / "RESERVE", 1);
  EXPECT_TRUE(testing::Eventually([&] { return std::filesystem::file_size(folder_ / "RESERVE") == full; }));
  EXPECT_GT(full, 1U);
}

TEST_F(FaultTest, APowerCutLosesOnlyWhatWasNotAcknowledged) {
  CommitAll("a", Numbered(20));
  disk_.FailSyncs();
  EXPECT_FALSE(Commit("a", "unsynced").ok());
  disk_.LosePower();
  log_.reset();
  disk_.Heal();
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_EQ(Read("a"), Numbered(20));
}

TEST_F(FaultTest, ARecordThatReappearsAfterAFailedSyncIsDurableOnceShown) {
  disk_.FailSyncs();
  EXPECT_FALSE(Commit("a", "unknown").ok());
  disk_.Heal();
  ASSERT_TRUE(AwaitRecovery(*log_));
  ASSERT_THAT(Read("a"), ElementsAre("unknown"));
  disk_.LosePower();
  log_.reset();
  disk_.Heal();
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_THAT(Read("a"), ElementsAre("unknown"));
}

TEST_F(FaultTest, ACreationCutShortByAPowerCutNeverAppears) {
  const auto fill = [&](Log::RecordSink add) {
    for (const std::string& record : Numbered(1000, 1000)) EXPECT_EQ(add(record), kSuccess);
    disk_.LosePower();
    return kSuccess;
  };
  EXPECT_FALSE(log_->Create("a", "a-uid", fill).ok());
  disk_.Heal();
  ASSERT_TRUE(AwaitRecovery(*log_));
  EXPECT_FALSE(log_->Find("a").value());
  CommitAll("a", {"fresh"});
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_THAT(Read("a"), ElementsAre("fresh"));
}

TEST_F(FaultTest, RandomEditsAndFaultsAgreeWithAModel) {
  std::mt19937 random(7);
  std::map<std::string, Records> model;
  for (int step = 0; step < 600; ++step) {
    const int fault = static_cast<int>(random() % 30);
    if (fault == 0) disk_.FailSyncs();
    if (fault == 1) disk_.FillUp();
    if (fault == 2) disk_.LosePower();

    const std::string name(1, static_cast<char>('a' + random() % 4));
    Records wanted = model[name];
    absl::Status outcome;
    if (wanted.empty()) {
      wanted = Numbered(3, random() % 50'000);
      outcome = Create(name, wanted);
    } else if (random() % 15 == 0) {
      wanted.clear();
      outcome = log_->Drop(Uid(name), UINT64_MAX);
    } else {
      wanted.push_back(std::to_string(step) + std::string(random() % 5000, '.'));
      outcome = Commit(name, wanted.back());
    }
    ASSERT_EQ(outcome.ok(), fault > 2) << "step " << step << ": " << outcome;

    if (outcome.ok()) {
      model[name] = wanted;
    } else {
      if (random() % 2 == 0) disk_.LosePower();
      if (random() % 2 == 0) log_.reset();
      disk_.Heal();
      if (log_ == nullptr) {
        ASSERT_EQ(Reopen(), kSuccess) << "step " << step;
      }
      ASSERT_TRUE(AwaitRecovery(*log_)) << "step " << step;
      if (Read(name) == wanted) model[name] = wanted;
    }
    for (const auto& [session, records] : model) ASSERT_TRUE(Read(session) == records) << "step " << step;
  }
}

}  // namespace
}  // namespace forge::storage
