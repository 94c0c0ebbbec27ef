// What the C++ library offers beyond what forge-client shows of it.
#include <atomic>
#include <thread>

#include "client/client.h"
#include "gmock/gmock.h"
#include "tests/support/daemon.h"

namespace forge::client {
namespace {

v1::AddBeliefRequest Action(const std::string& statement) {
  v1::AddBeliefRequest request;
  request.mutable_belief()->set_kind(v1::BELIEF_KIND_ACTION);
  request.mutable_belief()->set_statement(statement);
  return request;
}

class Library : public ::testing::Test {
 protected:
  testing::Daemon daemon_;
  const Client client_ = Client::Create({.address = daemon_.address(), .retry_for = std::chrono::minutes(1)}).value();
};

TEST(Options, AHostIsGivenLongerToComeBackThanASocket) {
  EXPECT_EQ(Client::Create({.address = "unix:socket"})->options().retry_for, std::chrono::seconds(10));
  EXPECT_EQ(Client::Create({.address = "forge.invalid:7411"})->options().retry_for, std::chrono::minutes(2));
}

TEST_F(Library, AFailureHasItsReasonItemAndField) {
  v1::AddBeliefsRequest batch;
  *batch.add_beliefs() = Action("Fine").belief();
  *batch.add_beliefs() = Action("Too sure").belief();
  batch.mutable_beliefs(1)->set_confidence(1.5);
  const absl::Status status = client_.Call(batch).status();
  EXPECT_TRUE(absl::IsInvalidArgument(status));
  EXPECT_EQ(DetailsOf(status).reason, v1::ERROR_REASON_INVALID_FIELD);
  EXPECT_EQ(DetailsOf(status).item, 2);
  EXPECT_THAT(DetailsOf(status).field, ::testing::HasSubstr("confidence"));
  EXPECT_EQ(DetailsOf(status).unsettled_request_id, "");
  EXPECT_EQ(DetailsOf(client_.Call(Action("caf\xe9")).status()).field, "statement");
}

TEST_F(Library, ThreadsWriteOnceAndAWatchSeesEachCommitOnceAcrossKills) {
  constexpr size_t kWriters = 4;
  constexpr size_t kWrites = 100;
  ASSERT_TRUE(client_.Call(Action("Began")).ok());
  std::vector<uint64_t> watched;
  std::atomic<size_t> seen = 0;
  std::jthread watcher([&](const std::stop_token& stop) {
    v1::WatchRequest request;
    request.set_from_revision(2);
    const auto note = [&](const v1::WatchResponse& commit) {
      if (!commit.started()) watched.push_back(commit.session().revision());
      seen = watched.size();
      return true;
    };
    EXPECT_TRUE(client_.Watch(request, note, stop).ok());
  });
  {
    std::vector<std::jthread> writers;
    for (size_t i = 0; i < kWriters; ++i) {
      writers.emplace_back([&] {
        for (size_t n = 0; n < kWrites; ++n) EXPECT_EQ(client_.Call(Action("Ran it")).status(), absl::OkStatus());
      });
    }
    for (const size_t milestone : {20, 120, 220}) {
      ASSERT_TRUE(testing::Eventually([&] { return seen >= milestone; }));
      daemon_.Restart();
    }
  }
  ASSERT_TRUE(testing::Eventually([&] { return seen >= kWriters * kWrites; }));
  watcher = {};
  EXPECT_EQ(client_.List(v1::ListBeliefsRequest())->beliefs_size(), 1 + kWriters * kWrites);
  for (size_t i = 0; i < watched.size(); ++i) ASSERT_EQ(watched[i], i + 2);
}

TEST_F(Library, AWatchTellsOfADeletionOnceAndFollowsTheSuccessorFromItsBeginning) {
  for (int i = 0; i < 2; ++i) ASSERT_TRUE(client_.Call(Action("Ran the old one")).ok());
  v1::WatchRequest request;
  request.set_from_revision(2);
  std::vector<std::string> heard;
  const auto react = [&](const v1::WatchResponse& commit) {
    if (commit.started()) return true;
    const v1::Event& event = commit.events(0);
    heard.push_back(event.kind() == v1::EVENT_KIND_SESSION_DELETED ? "deleted" : event.statement());
    if (heard.size() == 1) {
      EXPECT_TRUE(client_.Call(v1::DeleteSessionRequest()).ok());
    } else if (heard.size() == 2) {
      daemon_.Restart();
      for (const char* statement : {"Began anew", "Went on"}) EXPECT_TRUE(client_.Call(Action(statement)).ok());
    }
    return heard.size() < 3;
  };
  EXPECT_TRUE(client_.Watch(request, react).ok());
  EXPECT_THAT(heard, ::testing::ElementsAre("Ran the old one", "deleted", "Began anew"));
}

TEST_F(Library, AWatchDeliversALargeCommitWhole) {
  v1::AddBeliefsRequest batch;
  for (int i = 0; i < 3000; ++i) *batch.add_beliefs() = Action("Ran " + std::string(500, 'x')).belief();
  ASSERT_TRUE(client_.Call(batch).ok());
  v1::WatchRequest request;
  request.set_from_revision(1);
  v1::WatchResponse last;
  EXPECT_TRUE(
      client_.Watch(request, [&](const v1::WatchResponse& message) { return (last = message).started(); }).ok());
  EXPECT_EQ(last.events_size(), 3000);
}

// Create() makes no connection.
TEST(Options, ATokenLeavesTheMachineOnlyUnderTlsOrWhenToldTo) {
  EXPECT_FALSE(Client::Create({.address = "forge.invalid:1", .token = "secret"}).ok());
  EXPECT_FALSE(Client::Create({.address = "127.0.0.1.invalid:1", .token = "secret"}).ok());
  EXPECT_TRUE(Client::Create({.address = "127.0.0.1:1", .token = "secret"}).ok());
  EXPECT_TRUE(Client::Create({.address = "forge.invalid:1", .tls = TlsOptions(), .token = "secret"}).ok());
  EXPECT_TRUE(Client::Create({.address = "forge.invalid:1", .token = "secret", .allow_plaintext_token = true}).ok());
}

}  // namespace
}  // namespace forge::client
