// Written claims that conflict are found whatever lies between them, and those that do not raise nothing.
#include <fmt/format.h>

#include <random>
#include <set>

#include "tests/session/fixture.h"

namespace forge::session {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

std::string Claims(const std::string& claim) { return "claims: '" + claim + "' "; }

class ExactTest : public EngineTest {
 protected:
  // The members of each open contradiction.
  std::set<Ids> Alarms() {
    std::set<Ids> alarms;
    for (const auto open = Do(&Engine::ListContradictions, "page_size: 1000"); const auto& one : open.contradictions())
      alarms.emplace(one.belief_ids().begin(), one.belief_ids().end());
    return alarms;
  }
  bool Conflict(const std::string& first, const std::string& second, const std::string& kind = "OBSERVATION") {
    Add(kind, "first", Claims(first));
    Observe("second", Claims(second));
    const bool conflict = !Open().empty();
    Do(&Engine::DeleteSession);
    return conflict;
  }
  template <typename Make>
  void AddMany(int count, Make make) {
    std::string batch = "omit_results: true ";
    for (int item = 0; item < count; ++item) batch += "beliefs " + make(item);
    Do(&Engine::AddBeliefs, batch);
  }
};

TEST_F(ExactTest, UnrelatedActionsHideNothing) {
  Add("ASSUMPTION", "It is on", Claims("checkout.cache.enabled"));
  AddMany(300, [](int item) { return Said("ACTION", fmt::format("Edited module{}.py", item)); });
  Observe("It is off", Claims("not checkout.cache.enabled"));
  EXPECT_THAT(Alarms(), ElementsAre(Ids{"b1", "b302"}));
}

TEST_F(ExactTest, FiveThousandBeliefsWithScopedActionsHideNothing) {
  const std::vector<std::array<std::string, 3>> conflicts = {
      {"ASSUMPTION", "checkout.cache.enabled", "not checkout.cache.enabled"},
      {"ASSUMPTION", "checkout.rms[layer=*] ~= 1", "checkout.rms[layer=2] = 4"},
      {"OBSERVATION", "checkout.pool.size = 50", "checkout.pool.size = 10"},
      {"OBSERVATION", "checkout.codec = zstd", "checkout.codec = lz4"},
      {"OBSERVATION", "checkout.lag.max = 2 s", "checkout.lag.median = 9 s"},
      {"INFERENCE", "checkout.errors < 3", "checkout.errors = 8"},
      {"ASSUMPTION", "checkout.used + checkout.spare = 10", "checkout.used + checkout.spare = 12"},
      {"OBSERVATION", "checkout.offset[run=7] = 16", "checkout.offset[run=7] = 20"},
  };
  std::set<Ids> wanted;
  for (size_t at = 0; at < conflicts.size(); ++at) {
    Add(conflicts[at][0], fmt::format("early{}", at), Claims(conflicts[at][1]) + fmt::format("id: 'early{}'", at));
    wanted.insert({fmt::format("early{}", at), fmt::format("late{}", at)});
  }
  AddMany(5000, [](int item) {
    return item % 8 == 0 ? Said("ACTION", fmt::format("Tuned checkout part{}", item),
                                fmt::format("affects: 'checkout.part{}'", item))
                         : Said("OBSERVATION", fmt::format("note{}", item),
                                Claims(fmt::format("checkout.part{}.size = 1", item)));
  });
  for (size_t at = 0; at < conflicts.size(); ++at)
    Observe(fmt::format("late{}", at), Claims(conflicts[at][2]) + fmt::format("id: 'late{}'", at));
  EXPECT_EQ(Alarms(), wanted);
}

TEST_F(ExactTest, OtherScopesHideNothing) {
  AddMany(40, [](int item) {
    return Said("ASSUMPTION", fmt::format("fast{}", item),
                Claims(fmt::format("latency[service=s{}, node=*] < 100 ms", item)));
  });
  Observe("slow", Claims("latency[service=s0, node=a] = 900 ms"));
  EXPECT_THAT(Alarms(), ElementsAre(Ids{"b1", "b41"}));
}

TEST_F(ExactTest, RetractedGuessesHideNothing) {
  Add("ASSUMPTION", "fifty", Claims("pool.size = 50"));
  for (int guess = 0; guess < 40; ++guess)
    Retract(Add("ASSUMPTION", fmt::format("guess{}", guess), Claims(fmt::format("pool.size = {}", 100 + guess)))
                .belief()
                .id());
  Observe("ten", Claims("pool.size = 10"));
  EXPECT_THAT(Alarms(), ElementsAre(Ids{"b1", "b42"}));
}

TEST_F(ExactTest, WholeNumbersInfinitiesAndOffsetsAreExact) {
  EXPECT_TRUE(Conflict("loss < 10", "loss = inf", "ASSUMPTION"));
  EXPECT_FALSE(Conflict("loss > 10", "loss = inf", "ASSUMPTION"));
  EXPECT_TRUE(Conflict("count < 1000", "count = 18446744073709551615", "ASSUMPTION"));
  EXPECT_TRUE(Conflict("id = 9007199254740992", "id = 9007199254740993"));
  EXPECT_TRUE(Conflict("mask = 0xFFFFFFFFFFFFFFFF", "mask = 18446744073709551614"));
  EXPECT_FALSE(Conflict("mask = 0xFFFFFFFFFFFFFFFF", "mask = 18446744073709551615"));
  EXPECT_FALSE(Conflict("mode = 0o644", "mode = 0b110100100"));
  EXPECT_TRUE(Conflict("fired = 2023-03-26T03:00:00+02:00", "fired = 2023-03-26T03:00:00-02:00"));
  EXPECT_FALSE(Conflict("fired = 2023-03-26T03:00:00+02:00", "fired = 2023-03-26T01:00:00Z"));
}

TEST_F(ExactTest, TimesKeepTheirOffsetsAndTimestampsAreNoDurations) {
  EXPECT_TRUE(Conflict("fired = 03:00+02:00", "fired = 03:00-02:00"));
  EXPECT_FALSE(Conflict("fired = 03:00+02:00", "fired = 00:00-01:00"));
  EXPECT_TRUE(Conflict("offset = +02:00", "offset = -02:00"));
  EXPECT_TRUE(Conflict("stamp = 1700000000 s", "stamp = 1700003600 s"));
}

TEST_F(ExactTest, SetsOfNumbersAreCompared) {
  EXPECT_TRUE(Conflict("status in {200, 204}", "status = 500", "ASSUMPTION"));
  EXPECT_FALSE(Conflict("status in {200, 204}", "status = 204", "ASSUMPTION"));
  EXPECT_TRUE(Conflict("status = 500", "status not in {500, 503}"));
  EXPECT_FALSE(Conflict("status >= 500", "status not in {500, 503}"));
  EXPECT_TRUE(Conflict("py.version in {3.10, 3.11}", "py.version = 3.12", "ASSUMPTION"));
  EXPECT_FALSE(Conflict("py.version in {3.10, 3.11}", "py.version = 3.10.4", "ASSUMPTION"));
}

TEST_F(ExactTest, InfinityObeysTheLawsAndArithmetic) {
  EXPECT_TRUE(Conflict("lag.max = 5 s", "lag.mean = inf s"));
  EXPECT_FALSE(Conflict("lag.mean = 5 s", "lag.max = inf"));
  Add("ASSUMPTION", "ordered", Claims("a < b"));
  Observe("five", Claims("b = 5"));
  EXPECT_THAT(Observe("endless", Claims("a = inf")).outcome().opened(), SizeIs(1));
}

TEST_F(ExactTest, APartThatIsOnlyBoundedStillCountsTowardsItsTotal) {
  Observe("all in use", Claims("pool.total = 20") + Claims("pool.used = 20"));
  EXPECT_THAT(Add("ASSUMPTION", "perhaps", Claims("pool.free >= 0")).outcome().opened(), IsEmpty());
  EXPECT_THAT(Add("ASSUMPTION", "some are idle", Claims("pool.free > 0")).outcome().opened(), SizeIs(1));
}

TEST_F(ExactTest, CloseTimingsAreNoiseByASetting) {
  EXPECT_FALSE(Conflict("query.time = 34.07 ms", "query.time = 33.1 ms"));
  EXPECT_TRUE(Conflict("file.size = 34.07 MB", "file.size = 30.1 MB"));
  Do(&Engine::UpdateSettings, "noise: 0.01");
  EXPECT_TRUE(Conflict("query.time = 34.07 ms", "query.time = 33.1 ms"));
}

TEST_F(ExactTest, SamplesAreSummedUpAndStillTestExpectations) {
  Observe("first run", Claims("run.time = 20 ms") + "sample: true");
  Observe("second run", Claims("run.time = 90 ms") + "sample: true");
  const v1::Analysis third = Observe("third run", Claims("run.time = 40 ms") + "sample: true").analysis();
  EXPECT_THAT(Open(), IsEmpty());
  EXPECT_THAT(third.hints(), Contains(::testing::AllOf(HasSubstr("3 "), HasSubstr("20 ms"), HasSubstr("90 ms"))));
  Add("ACTION", "Added a lock");
  Add("EXPECTATION", "quick", Claims("run.time < 30 ms") + "depends_on { id: 'b4' }");
  EXPECT_THAT(Observe("fourth run", Claims("run.time = 80 ms") + "sample: true").outcome().opened(), SizeIs(1));
}

TEST_F(ExactTest, ADateInAScopePinsNothingButARunDoes) {
  Observe("before", Claims("fires[day=2023-03-26] = 2") + Claims("fires[run=4] = 2"));
  Add("ACTION", "Patched the scheduler");
  EXPECT_THAT(Observe("after", Claims("fires[day=2023-03-26] = 1")).outcome().opened(), IsEmpty());
  EXPECT_THAT(Observe("again", Claims("fires[run=4] = 1")).outcome().opened(), SizeIs(1));
}

TEST_F(ExactTest, AChangeThatOnlyAnotherAuthorsActionExplainsIsAskedAbout) {
  Add("OBSERVATION", "fast", Claims("checkout.p99 = 180 ms"), "author: 'one'");
  Add("ACTION", "Fixed a typo in the README", "", "author: 'two'");
  const v1::Analysis slow = Add("OBSERVATION", "slow", Claims("checkout.p99 = 900 ms"), "author: 'one'").analysis();
  EXPECT_THAT(IdsOf(slow.related()), Contains("b1"));
  EXPECT_THAT(slow.hints(), Contains(HasSubstr("Does that explain it?")));
}

TEST_F(ExactTest, NotesAndPastedOutputRaiseNoAlarm) {
  Observe("The SELECT takes 31 ms");
  Add("ACTION", "Ran ANALYZE");
  Observe("The SELECT takes 2 ms");
  Observe("It took 28 ms");
  Observe("It took 900 ms");
  Observe("2024-01-01 10:00:01 ERROR pool size=10");
  Observe("2024-01-01 10:00:01 ERROR pool size=20");
  Observe("traffic_daily: n_live_tup 2.1M");
  Observe("traffic_hourly: n_live_tup 9.4M");
  Observe(R"(queue depth is 4\nworker count is 2)");
  EXPECT_THAT(Observe(R"(queue depth is 9\nworker count is 2)").analysis().claims(), IsEmpty());
  EXPECT_THAT(Open(), IsEmpty());
}

TEST_F(ExactTest, AConclusionAgainstItsOwnPremiseIsCaughtInAnyTense) {
  for (const auto& [seen, concluded] :
       std::vector<std::pair<std::string, std::string>>{{"The build failed", "The build succeeded"},
                                                        {"The build fails", "The build succeeded"},
                                                        {"3 tests failed", "All tests pass"},
                                                        {"All tests passed", "2 tests failed"},
                                                        {"3 tests are failing", "All tests passed"}}) {
    Observe(seen);
    Add("ACTION", "Edited the README");
    EXPECT_THAT(Add("INFERENCE", concluded, "depends_on { id: 'b1' }").outcome().opened(), SizeIs(1)) << seen;
    Do(&Engine::DeleteSession);
  }
}

class IndexTest : public ExactTest, public ::testing::WithParamInterface<int> {
 protected:
  struct Modelled {
    std::string kind;
    size_t name = 0;
    std::array<int, 2> scope{};  // 0 is `*`.
    int value = 0;
    bool retracted = false;
  };

  // Observations with a change to their name between them are about two moments.
  bool InConflict(size_t earlier, size_t later) const {
    const Modelled& one = model_[earlier];
    const Modelled& other = model_[later];
    const auto meet = [&](size_t key) {
      return one.scope[key] == other.scope[key] || one.scope[key] * other.scope[key] == 0;
    };
    const auto changes = [&](const Modelled& between) { return between.kind == "ACTION" && between.name == one.name; };
    return one.kind != "ACTION" && !one.retracted && one.name == other.name && one.value != other.value && meet(0) &&
           meet(1) && std::none_of(model_.begin() + earlier, model_.begin() + later, changes);
  }

  std::vector<Modelled> model_;
};

// Most values agree and most scopes differ, so that the few conflicts lie far back behind beliefs that look as close.
TEST_P(IndexTest, ItFindsWhatAComparisonOfAllClaimsDoes) {
  std::mt19937 random(GetParam());
  size_t found = 0;
  for (size_t later = 0; later < 500; ++later) {
    const auto key = [&](int values) { return random() % 60 == 0 ? 0 : 1 + static_cast<int>(random() % values); };
    const bool acts = random() % 6 == 0;
    Modelled& added = model_.emplace_back(acts                ? "ACTION"
                                          : random() % 3 == 0 ? "ASSUMPTION"
                                                              : "OBSERVATION",
                                          acts ? random() % 200 : random() % 2, std::array{key(12), key(6)},
                                          random() % 12 == 0 ? 2 : 1);
    const auto value = [](int scope) { return scope == 0 ? "*" : fmt::format("v{}", scope); };
    const v1::AddBeliefResponse reply =
        Add(added.kind, fmt::format("note{}", later),
            acts ? fmt::format("affects: 'shop.metric{}'", added.name)
                 : Claims(fmt::format("shop.metric{}[host={}, zone={}] = {}", added.name, value(added.scope[0]),
                                      value(added.scope[1]), added.value)));
    ASSERT_FALSE(reply.analysis().undecided());

    std::set<std::string> wanted;
    for (size_t earlier = 0; !acts && earlier < later; ++earlier) {
      if (InConflict(earlier, later)) wanted.insert(fmt::format("b{}", earlier + 1));
    }
    std::set<std::string> raised;
    for (const v1::Contradiction& opened : reply.outcome().opened()) raised.insert(opened.belief_ids(0));
    ASSERT_TRUE(std::ranges::includes(wanted, raised)) << reply.DebugString();
    // One belief opens only so many, and the reply counts the rest.
    if (reply.analysis().unopened_conflicts() == 0) {
      ASSERT_EQ(reply.outcome().total_opened(), wanted.size()) << reply.DebugString();
    }
    found += raised.size();
    if (!acts && (!wanted.empty() || random() % 5 == 0)) {
      Retract(reply.belief().id());
      added.retracted = true;
    }
  }
  EXPECT_GT(found, 10);
}

INSTANTIATE_TEST_SUITE_P(Seeds, IndexTest, ::testing::Range(0, 6));

}  // namespace
}  // namespace forge::session
