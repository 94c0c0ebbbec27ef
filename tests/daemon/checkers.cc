#include "tests/daemon/checkers.h"

#include <cstdlib>
#include <future>
#include <iostream>
#include <set>
#include <sstream>

#include "tests/daemon/checks.h"

namespace forge::testing {
namespace {

template <typename... Parts>
std::string Say(const Parts&... parts) {
  std::ostringstream sentence;
  (sentence << ... << parts);
  return sentence.str();
}

std::vector<Write> AllWrites(const Record& record) {
  std::vector<Write> all;
  for (const std::vector<Write>& writes : record.writers) all.insert(all.end(), writes.begin(), writes.end());
  return all;
}

std::set<Sighting> Kept(const Record& record) {
  std::set<Sighting> kept;
  for (const auto& [session, beliefs] : record.kept) kept.insert(beliefs.begin(), beliefs.end());
  return kept;
}

}  // namespace

std::string breach::OfDurable(const Record& record) {
  const std::set<Sighting> kept = Kept(record);
  for (const Write& write : AllWrites(record)) {
    for (size_t i = 0; i < write.statements.size(); ++i) {
      const Sighting promised{write.session, Number(write.reply["revision"]), write.reply["belief_ids"][i],
                              write.statements[i]};
      if (!kept.contains(promised)) return Say(promised, " was lost");
    }
  }
  return {};
}

std::string breach::OfAtomic(const Record& record) {
  std::map<std::pair<std::string, uint64_t>, std::vector<std::string>> commits;
  for (const auto& [session, beliefs] : record.kept) {
    for (const Sighting& belief : beliefs) commits[{session, belief.revision}].push_back(belief.statement);
  }
  std::set<std::vector<std::string>> batches;
  for (const Write& write : AllWrites(record)) batches.insert(write.statements);
  for (const auto& [commit, statements] : commits) {
    if (!batches.contains(statements)) return Say("revision ", commit.second, " is not one whole batch");
  }
  return {};
}

std::string breach::OfAppliedOnce(const Record& record) {
  for (const auto& [session, beliefs] : record.kept) {
    std::set<std::string> statements;
    for (const Sighting& belief : beliefs) {
      if (!statements.insert(belief.statement).second) return Say(belief, " was applied twice");
    }
  }
  for (const Write& write : AllWrites(record)) {
    if (write.reply_to_repeat != write.reply) return Say(write.statements[0], " got another reply when repeated");
  }
  return {};
}

std::string breach::OfOrdered(const Record& record) {
  std::map<std::string, std::set<uint64_t>> revisions;
  for (const Write& write : AllWrites(record)) {
    const uint64_t revision = Number(write.reply["revision"]);
    if (!revisions[write.session].insert(revision).second) return Say("two writes were given revision ", revision);
  }
  for (const std::vector<Write>& writes : record.writers) {
    uint64_t previous = 0;
    for (const Write& write : writes) {
      const uint64_t revision = Number(write.reply["revision"]);
      if (revision < std::exchange(previous, revision))
        return Say(write.statements[0], " came before an earlier write");
    }
  }
  for (const auto& [session, numbers] : revisions) {
    if (*numbers.rbegin() != numbers.size()) return Say(session, " has a gap");
  }
  return record.stale_reads.empty() ? "" : "a read showed " + record.stale_reads[0];
}

std::string breach::OfNothingShownVanishes(const Record& record) {
  const std::set<Sighting> kept = Kept(record);
  std::vector<Sighting> shown = record.read;
  for (const Watched& watcher : record.watchers)
    shown.insert(shown.end(), watcher.beliefs.begin(), watcher.beliefs.end());
  for (const Sighting& sighting : shown) {
    if (!kept.contains(sighting)) return Say(sighting, " was shown, and is gone");
  }
  return {};
}

std::string breach::OfWatchHasNoGapOrRepeat(const Record& record) {
  for (const Watched& watcher : record.watchers) {
    std::map<std::string, std::vector<Sighting>> seen;
    std::map<std::string, std::vector<Sighting>> due;
    for (const Sighting& belief : watcher.beliefs) seen[belief.session].push_back(belief);
    for (const std::string& session : watcher.sessions) due[session] = record.kept.at(session);
    if (seen != due) return Say("a watcher of ", watcher.sessions[0], " did not see just what was kept");
  }
  return {};
}

void ExpectTelling(const Record& record, int faults) {
  const std::vector<Write> writes = AllWrites(record);
  const auto retried = std::ranges::count_if(writes, [](const Write& write) { return write.attempts > 1; });
  int resumed = 0;
  for (const Watched& watcher : record.watchers) resumed += watcher.connections - 1;
  std::cout << faults << " faults; " << writes.size() << " writes, " << retried << " of them retried; " << resumed
            << " watches resumed\n";
  EXPECT_EQ(record.failure, "");
  EXPECT_GT(retried, 0) << "no fault interrupted a write";
  EXPECT_GT(resumed, 0) << "no fault interrupted a watch";
  EXPECT_FALSE(record.read.empty());
}

void ExpectStaleWritesRefused(const std::vector<std::string>& addresses) {
  const std::vector<Connection> clients(addresses.begin(), addresses.end());
  for (int revision = 0; revision < 10; ++revision) {
    std::vector<std::future<Reply>> racers;
    for (size_t racer = 0; racer < 8; ++racer) {
      racers.push_back(std::async(std::launch::async, [&, racer] {
        return clients[racer % clients.size()].Add("raced", "Raced", {{"expected_revision", revision}});
      }));
    }
    std::multiset<std::string> codes;
    for (auto& racer : racers) codes.insert(racer.get().code);
    EXPECT_EQ(codes.count("OK"), 1U);
    EXPECT_EQ(codes.count("ABORTED"), 7U);
  }
  EXPECT_EQ(clients[0].Statements("raced").size(), 10U);
}

void ExpectSlowWatcherHoldsNobodyUp(const std::string& watched_at, const std::string& written_at) {
  const auto watch = Connection(watched_at).Open("Watch", {{"session", "s"}});
  ASSERT_TRUE(watch->Read());
  // Far more than the connection's window and buffers hold.
  constexpr uint64_t kCommits = 300;
  const Connection writer(written_at);
  for (uint64_t i = 0; i < kCommits; ++i) ASSERT_THAT(writer.Add("s", std::string(16'000, 'x')), Succeeds());
  for (uint64_t i = 1; i <= kCommits; ++i) ASSERT_EQ(Number(watch->Read().value()["session"]["revision"]), i);
}

int FromEnvironment(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : std::stoi(value);
}

}  // namespace forge::testing
