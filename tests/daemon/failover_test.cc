// The guarantees across three daemons, through faults of theirs and of their database. FORGE_FAULTS says how many, and
// FORGE_SEED when.

#include <csignal>
#include <stdexcept>
#include <thread>

#include "tests/daemon/checkers.h"
#include "tests/daemon/checks.h"
#include "tests/daemon/fleet.h"

namespace forge::testing {
namespace {

enum class Fault : uint8_t { kKill, kFreeze, kCut, kRestartDatabase, kPromoteStandby };

// It suffers these kinds of fault in turn. Those of a daemon hit the owner of a session.
class TroubledFleet final : public Victim {
 public:
  explicit TroubledFleet(std::vector<Fault> faults) : faults_(std::move(faults)) {}

  Fleet& fleet() { return fleet_; }
  std::vector<std::string> addresses() const override { return fleet_.addresses(); }
  std::string log() const override { return fleet_.log(); }

  void KillAll() override {
    for (size_t number = 0; number < Fleet::kSize; ++number) fleet_.daemon(number).Kill();
  }
  void StartAll() override {
    for (size_t number = 0; number < Fleet::kSize; ++number) fleet_.daemon(number).Start();
  }

  void Suffer(std::mt19937& random) override {
    const std::string& session = kTrafficSessions[random() % kTrafficSessions.size()];
    size_t owner = 0;
    Await([&] { return (owner = fleet_.OwnerOf(session)) < Fleet::kSize; });
    switch (faults_[suffered_++ % faults_.size()]) {
      case Fault::kKill:
        fleet_.daemon(owner).Restart();
        break;
      case Fault::kFreeze:
        fleet_.daemon(owner).Signal(SIGSTOP);
        AwaitWritesElsewhere(session, owner);
        fleet_.daemon(owner).Signal(SIGCONT);
        break;
      case Fault::kCut:
        fleet_.SetCut(owner, true);
        AwaitWritesElsewhere(session, owner);
        // Now and then for so long that it gives up on statements, which arrive all the same.
        if (random() % 8 == 0) std::this_thread::sleep_for(std::chrono::seconds(5));
        fleet_.SetCut(owner, false);
        break;
      case Fault::kRestartDatabase:
        random() % 2 == 0 ? fleet_.primary().Crash() : fleet_.primary().Stop();
        fleet_.primary().Start();
        break;
      case Fault::kPromoteStandby:
        fleet_.FailOver();
        break;
    }
  }

 private:
  void Await(const std::function<bool()>& condition) const {
    if (!Eventually(condition)) throw std::runtime_error("no daemon took the session over:\n" + log());
  }

  void AwaitWritesElsewhere(const std::string& session, size_t owner) {
    Await([&] { return fleet_.OwnerOf(session) != owner; });
    const uint64_t revision = fleet_.RevisionOf(session);
    Await([&] { return fleet_.RevisionOf(session) > revision + 1; });
  }

  const std::vector<Fault> faults_;
  size_t suffered_ = 0;
  Fleet fleet_{{.lease = "1s", .standby = true}};
};

TEST(Failover, TheGuaranteesHoldThroughEveryKindOfFault) {
  using enum Fault;
  const int faults = FromEnvironment("FORGE_FAULTS", 5);
  TroubledFleet victim({kKill, kFreeze, kCut, kRestartDatabase, kPromoteStandby});
  const Record record = RunTraffic(victim, faults, FromEnvironment("FORGE_SEED", 1));
  ExpectTelling(record, faults);
  ASSERT_FALSE(HasFailure());
  for (const auto find_breach : {breach::OfDurable, breach::OfAtomic, breach::OfAppliedOnce, breach::OfOrdered,
                                 breach::OfNothingShownVanishes, breach::OfWatchHasNoGapOrRepeat}) {
    EXPECT_EQ(find_breach(record), "");
  }
}

TEST(Failover, WithoutTheFenceTheyDoNot) {
  TroubledFleet victim({Fault::kFreeze});
  victim.fleet().primary().Query(R"(DO $$ BEGIN EXECUTE replace(replace(replace(
      pg_get_functiondef('forge.append'::regproc),
      'AND revision = firsts[run] - 1 AND (owner = me OR forge.open_to(me, owner))', ''),
      'revision = lasts[run], owner = me,', 'revision = greatest(revision, lasts[run]),'),
      'firsts[run] + 1]);', 'firsts[run] + 1]) ON CONFLICT DO NOTHING;'); END $$)");
  EXPECT_THAT(breach::OfOrdered(RunTraffic(victim, 3, 1)), HasSubstr("two writes were given revision"));
}

TEST(Failover, StaleWriteIsRefused) { ExpectStaleWritesRefused(Fleet().addresses()); }

TEST(Failover, SlowWatcherHoldsNobodyUp) {
  const Fleet fleet;
  ExpectSlowWatcherHoldsNobodyUp(fleet.addresses()[0], fleet.addresses()[1]);
}

// The lease is ended from outside, so the old owner has no way to suspect it.
TEST(Failover, AnOldOwnerAnswersNothingFromItsMemory) {
  Fleet fleet({.lease = "1h"});
  for (const char* session : {"read", "refusal", "commit", "deleted"}) {
    ASSERT_THAT(fleet.client(0).Add(session, "Before"), Succeeds());
  }
  fleet.primary().Query("UPDATE forge.daemons SET expires = now() WHERE address = '" + fleet.PeerAddress(0) + "'");
  for (const char* session : {"read", "refusal", "commit"})
    ASSERT_THAT(fleet.client(1).Add(session, "After"), Succeeds());
  fleet.client(1).Call("DeleteSession", {{"session", "deleted"}});

  const Connection old = fleet.client(0);
  EXPECT_THAT(old.Statements("read"), ElementsAre("Before", "After"));
  EXPECT_THAT(old.Try("RetractBelief", {{"session", "refusal"}, {"belief_id", "b2"}, {"reason", "no"}}), Succeeds());
  EXPECT_EQ(old.Add("commit", "Last").body["revision"], "3");
  EXPECT_THAT(old.Try("ListBeliefs", {{"session", "deleted"}}), FailsWith("NOT_FOUND", "SESSION_NOT_FOUND"));
  EXPECT_EQ(fleet.OwnerOf("commit"), 1U);
}

TEST(Failover, StatementsThatWaitForALockDoNotPileUp) {
  Fleet fleet;
  ASSERT_THAT(fleet.client(0).Add("s", "Before"), Succeeds());
  std::jthread holder([&] { fleet.primary().Query("BEGIN; LOCK forge.sessions; SELECT pg_sleep(7); COMMIT"); });
  ASSERT_TRUE(Eventually([&] {
    return fleet.primary().Query("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == "1";
  }));
  const Reply refused = fleet.client(0).Try("ListBeliefs", {{"session", "s"}});
  EXPECT_THAT(refused, FailsWith("UNAVAILABLE", "STORE_AWAY"));
  EXPECT_THAT(refused.message, HasSubstr("lock timeout"));
}

TEST(Failover, ADaemonThatStopsHandsItsSessionsOverWithoutWaitingForItsLease) {
  Fleet fleet({.lease = "1h"});
  ASSERT_THAT(fleet.client(0).Add("s", "Before"), Succeeds());
  ASSERT_THAT(fleet.client(1).Add("s", "Relayed"), Succeeds());
  ASSERT_EQ(fleet.daemon(0).Stop(), 0);
  EXPECT_THAT(fleet.client(1).Statements("s"), ElementsAre("Before", "Relayed"));
  EXPECT_EQ(fleet.OwnerOf("s"), 1U);
}

TEST(Failover, WhileTheDatabaseIsAwayEveryCallIsUnavailableAndThenServiceResumes) {
  Fleet fleet({.flags = {"--log-level=debug"}, .lease = "1s"});
  const Connection client = fleet.client(0);
  ASSERT_THAT(client.Add("s", "Before"), Succeeds());
  const auto watch = client.Open("Watch", {{"session", "s"}});
  ASSERT_TRUE(watch->Read());
  fleet.primary().Stop();

  const std::vector<std::pair<std::string, Json>> calls = {
      {"ListBeliefs", {{"session", "s"}}},
      {"ListBeliefs", {{"session", "absent"}}},
      {"ListSessions", Json::object()},
      {"SearchBeliefs", {{"all_sessions", true}, {"query", "before"}}},
      {"ListHistory", {{"session", "s"}}},
      {"ExportSession", {{"session", "s"}}},
      {"Watch", {{"all_sessions", true}}},
      {"RetractBelief", {{"session", "s"}, {"belief_id", "absent"}, {"reason", "no"}}},
      {"ForkSession", {{"session", "s"}, {"new_session", "t"}}},
      {"DeleteSession", {{"session", "absent"}, {"options", {{"request_id", "r"}}}}}};
  const auto expect_away = [&] {
    for (const auto& [method, request] : calls) {
      EXPECT_THAT(client.Try(method, request), FailsWith("UNAVAILABLE", "STORE_AWAY")) << method;
    }
    EXPECT_EQ(client.Add("s", "During").code, "UNAVAILABLE");
  };
  expect_away();
  ASSERT_TRUE(Eventually([&] { return client.Health() == "NOT_SERVING"; }));
  expect_away();
  EXPECT_EQ(client.Health("liveness"), "SERVING");
  EXPECT_THAT(watch->Finish(), FailsWith("UNAVAILABLE", "STORE_AWAY"));

  fleet.primary().Start();
  ASSERT_TRUE(Eventually([&] { return client.Health() == "SERVING"; }));
  EXPECT_THAT(client.Add("s", "After"), Succeeds());
  EXPECT_THAT(client.Statements("s"), ElementsAre("Before", "After"));
  EXPECT_THAT(fleet.log(), AllOf(HasSubstr("the database is away"), Not(HasSubstr(Postgres::kPassword))));
}

}  // namespace
}  // namespace forge::testing
