// One test for each guarantee of docs/guarantees.md. Most judge what clients saw while the daemon was being killed;
// FORGE_KILLS says how often, and FORGE_SEED when.

#include <cstdlib>
#include <future>
#include <iostream>
#include <set>

#include "tests/daemon/checks.h"
#include "tests/daemon/traffic.h"

namespace forge::testing {
namespace {

int FromEnvironment(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : std::stoi(value);
}

std::vector<Write> AllWrites(const Record& record) {
  std::vector<Write> all;
  for (const std::vector<Write>& writes : record.writers) all.insert(all.end(), writes.begin(), writes.end());
  return all;
}

// One run serves all the tests of a process.
const Record& UnderKills() {
  static const Record record = [] {
    const int kills = FromEnvironment("FORGE_KILLS", 3);
    Record made = RunTraffic(kills, FromEnvironment("FORGE_SEED", 1));
    const std::vector<Write> writes = AllWrites(made);
    const auto retried = std::count_if(writes.begin(), writes.end(), [](const Write& w) { return w.attempts > 1; });
    EXPECT_GT(retried, 0) << "no kill interrupted a write";
    std::cout << kills << " kills; " << writes.size() << " writes, " << retried << " of them retried\n";
    return made;
  }();
  return record;
}

std::set<Sighting> Kept(const Record& record) {
  std::set<Sighting> kept;
  for (const auto& [session, beliefs] : record.kept) kept.insert(beliefs.begin(), beliefs.end());
  return kept;
}

TEST(Guarantee, Durable) {
  const std::set<Sighting> kept = Kept(UnderKills());
  for (const Write& write : AllWrites(UnderKills())) {
    for (size_t i = 0; i < write.statements.size(); ++i) {
      const Sighting promised{write.session, Number(write.reply["revision"]), write.reply["belief_ids"][i],
                              write.statements[i]};
      ASSERT_TRUE(kept.contains(promised)) << promised;
    }
  }
}

TEST(Guarantee, Atomic) {
  std::map<std::pair<std::string, uint64_t>, std::vector<std::string>> commits;
  for (const auto& [session, beliefs] : UnderKills().kept) {
    for (const Sighting& belief : beliefs) commits[{session, belief.revision}].push_back(belief.statement);
  }
  std::set<std::vector<std::string>> batches;
  for (const Write& write : AllWrites(UnderKills())) batches.insert(write.statements);
  for (const auto& [commit, statements] : commits) {
    ASSERT_TRUE(batches.contains(statements)) << "revision " << commit.second << " is not one whole batch";
  }
}

TEST(Guarantee, AppliedOnce) {
  for (const auto& [session, beliefs] : UnderKills().kept) {
    std::set<std::string> statements;
    for (const Sighting& belief : beliefs) ASSERT_TRUE(statements.insert(belief.statement).second) << belief;
  }
  for (const Write& write : AllWrites(UnderKills())) ASSERT_EQ(write.reply_to_repeat, write.reply);
}

TEST(Guarantee, Ordered) {
  std::map<std::string, std::multiset<uint64_t>> revisions;
  for (const std::vector<Write>& writes : UnderKills().writers) {
    uint64_t previous = 0;
    for (const Write& write : writes) {
      const uint64_t revision = Number(write.reply["revision"]);
      ASSERT_GT(revision, std::exchange(previous, revision)) << write.statements[0];
      revisions[write.session].insert(revision);
    }
  }
  for (const auto& [session, numbers] : revisions) {
    uint64_t expected = 0;
    for (const uint64_t revision : numbers) ASSERT_EQ(revision, ++expected) << session;
  }
}

TEST(Guarantee, NothingShownVanishes) {
  const Record& record = UnderKills();
  const std::set<Sighting> kept = Kept(record);
  ASSERT_FALSE(record.read.empty());
  for (const Sighting& shown : record.read) ASSERT_TRUE(kept.contains(shown)) << shown;
  for (const Watched& watcher : record.watchers) {
    for (const Sighting& shown : watcher.beliefs) ASSERT_TRUE(kept.contains(shown)) << shown;
  }
}

TEST(Guarantee, WatchHasNoGapOrRepeat) {
  int resumed = 0;
  for (const Watched& watcher : UnderKills().watchers) {
    resumed += watcher.connections - 1;
    std::map<std::string, std::vector<Sighting>> seen;
    for (const Sighting& belief : watcher.beliefs) seen[belief.session].push_back(belief);
    ASSERT_EQ(seen.size(), watcher.sessions.size());
    for (const std::string& session : watcher.sessions) ASSERT_EQ(seen[session], UnderKills().kept.at(session));
  }
  EXPECT_GT(resumed, 0) << "no kill interrupted a watch";
}

TEST(Guarantee, StaleWriteIsRefused) {
  const Daemon daemon;
  const Connection client(daemon.address());
  for (int revision = 0; revision < 10; ++revision) {
    std::vector<std::future<Reply>> racers;
    for (int racer = 0; racer < 8; ++racer) {
      racers.push_back(
          std::async(std::launch::async, [&] { return client.Add("s", "Raced", {{"expected_revision", revision}}); }));
    }
    std::multiset<std::string> codes;
    for (auto& racer : racers) codes.insert(racer.get().code);
    EXPECT_EQ(codes.count("OK"), 1U);
    EXPECT_EQ(codes.count("ABORTED"), 7U);
  }
  EXPECT_EQ(client.Statements("s").size(), 10U);
}

TEST(Guarantee, SlowWatcherHoldsNobodyUp) {
  const Daemon daemon;
  const auto watch = Connection(daemon.address()).Open("Watch", {{"session", "s"}});
  ASSERT_TRUE(watch->Read());
  // Far more than the connection's window and buffers hold.
  constexpr uint64_t kCommits = 300;
  const Connection writer(daemon.address());
  for (uint64_t i = 0; i < kCommits; ++i) ASSERT_THAT(writer.Add("s", std::string(16'000, 'x')), Succeeds());
  for (uint64_t i = 1; i <= kCommits; ++i) ASSERT_EQ(Number(watch->Read().value()["session"]["revision"]), i);
}

}  // namespace
}  // namespace forge::testing
