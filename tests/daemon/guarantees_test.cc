// One test for each guarantee of docs/guarantees.md. Most judge what clients saw while the daemon was being killed;
// FORGE_KILLS says how often, and FORGE_SEED when.

#include <thread>

#include "tests/daemon/checkers.h"
#include "tests/daemon/checks.h"

namespace forge::testing {
namespace {

class LoneDaemon final : public Victim {
 public:
  std::vector<std::string> addresses() const override { return {daemon_.address()}; }
  std::string log() const override { return daemon_.log(); }
  void KillAll() override { daemon_.Kill(); }
  void StartAll() override { daemon_.Start(); }

  void Suffer(std::mt19937& random) override {
    daemon_.Kill();
    // Now and then the next one dies too, somewhere in its recovery.
    if (random() % 4 == 0) {
      const Process doomed(daemon_.command());
      std::this_thread::sleep_for(std::chrono::milliseconds(random() % 150));
    }
    daemon_.Start();
  }

 private:
  Daemon daemon_;
};

// One run serves all the tests of a process.
const Record& UnderKills() {
  static const Record record = [] {
    const int kills = FromEnvironment("FORGE_KILLS", 3);
    LoneDaemon daemon;
    Record made = RunTraffic(daemon, kills, FromEnvironment("FORGE_SEED", 1));
    ExpectTelling(made, kills);
    return made;
  }();
  return record;
}

TEST(Guarantee, Durable) { EXPECT_EQ(breach::OfDurable(UnderKills()), ""); }
TEST(Guarantee, Atomic) { EXPECT_EQ(breach::OfAtomic(UnderKills()), ""); }
TEST(Guarantee, AppliedOnce) { EXPECT_EQ(breach::OfAppliedOnce(UnderKills()), ""); }
TEST(Guarantee, Ordered) { EXPECT_EQ(breach::OfOrdered(UnderKills()), ""); }
TEST(Guarantee, NothingShownVanishes) { EXPECT_EQ(breach::OfNothingShownVanishes(UnderKills()), ""); }
TEST(Guarantee, WatchHasNoGapOrRepeat) { EXPECT_EQ(breach::OfWatchHasNoGapOrRepeat(UnderKills()), ""); }

TEST(Guarantee, StaleWriteIsRefused) {
  const Daemon daemon;
  ExpectStaleWritesRefused({daemon.address()});
}

TEST(Guarantee, SlowWatcherHoldsNobodyUp) {
  const Daemon daemon;
  ExpectSlowWatcherHoldsNobodyUp(daemon.address(), daemon.address());
}

}  // namespace
}  // namespace forge::testing
