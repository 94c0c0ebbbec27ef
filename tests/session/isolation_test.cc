// What one call may cost the others: waits that end with their caller, reads beside a long write, and bounded work.
#include <fmt/format.h>

#include <future>
#include <random>

#include "tests/session/fixture.h"

namespace forge::session {
namespace {

using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// A change of the threshold that stops half way, under the session's lock, until it is let go.
class StuckWrite {
 public:
  explicit StuckWrite(Engine& engine) {
    end_ = std::async(std::launch::async, [this, &engine] {
      int asked = 0;
      const auto stop = [&] {
        if (++asked == 2) {  // The first time is before the lock.
          stuck_.set_value();
          let_go_.get_future().wait();
        }
        return false;
      };
      v1::UpdateSettingsResponse response;
      return engine.UpdateSettings(Parse<v1::UpdateSettingsRequest>("threshold: 0.1"), {.cancelled = stop}, &response);
    });
    stuck_.get_future().wait();
  }

  absl::Status Finish() {
    let_go_.set_value();
    return end_.get();
  }

 private:
  std::promise<void> stuck_;
  std::promise<void> let_go_;
  std::future<absl::Status> end_;
};

class IsolationTest : public EngineTest {
 protected:
  static Call Within(std::chrono::milliseconds time) { return {.deadline = std::chrono::system_clock::now() + time}; }
  static Call CancelledAfter(int questions) {
    return {.cancelled = [questions]() mutable { return questions-- <= 0; }};
  }

  // Six inequalities of eight terms over 60 names.
  std::string Inequalities() {
    std::string claims;
    for (int claim = 0; claim < 6; ++claim) {
      std::string sum;
      for (int term = 0; term < 8; ++term) {
        const char* sign = term == 0 ? "" : random_() % 2 == 0 ? " + " : " - ";
        sum += fmt::format("{}{}.{} * v{}", sign, 1 + random_() % 97, random_() % 1000, random_() % 60);
      }
      claims += fmt::format("claims: '{} > {}' ", sum, 1 + random_() % 1000);
    }
    return claims;
  }

  std::mt19937 random_{1};
};

TEST_F(IsolationTest, ACallStopsWaitingForItsSessionAtItsDeadlineOrCancellation) {
  Observe("header size is 24 bytes");
  StuckWrite write(*engine_);
  const std::string note = "belief " + Said("ACTION", "Came too soon");
  EXPECT_TRUE(absl::IsDeadlineExceeded(Try(&Engine::AddBelief, note, Within(30ms)).status()));
  EXPECT_TRUE(absl::IsCancelled(Try(&Engine::AddBelief, note, CancelledAfter(1)).status()));
  EXPECT_TRUE(absl::IsDeadlineExceeded(Try(&Engine::DeleteSession, "", Within(30ms)).status()));
  EXPECT_TRUE(write.Finish().ok());
  EXPECT_THAT(Beliefs(), ElementsAre("b1"));
}

TEST_F(IsolationTest, ReadsBesideALongWriteShowTheSessionAsItWasBefore) {
  Observe("header size is 24 bytes");
  Observe("header size is 32 bytes");
  options_.limits.memory_bytes = 3 * engine_->stats().memory_bytes;
  Reload();
  const std::string before = Snapshot();
  const size_t bytes = engine_->stats().memory_bytes;
  StuckWrite write(*engine_);
  EXPECT_EQ(Snapshot(), before);
  EXPECT_GT(engine_->stats().memory_bytes, bytes * 3 / 2);
  EXPECT_TRUE(write.Finish().ok());
  EXPECT_EQ(Do(&Engine::GetSessionStatus).settings().threshold(), 0.1);
  EXPECT_LT(engine_->stats().memory_bytes, bytes * 3 / 2);
}

TEST_F(IsolationTest, ALoadIsCountedAndGoesOnFromWhereItsLastCallerLeftIt) {
  for (int note = 0; note < 20; ++note) Add("ACTION", "step");
  const std::string before = Snapshot();
  Reload();
  int calls = 0;
  for (size_t bytes = 0; !Try(&Engine::ListCheckpoints, "", CancelledAfter(3)).ok(); ++calls) {
    EXPECT_GT(engine_->stats().memory_bytes, std::exchange(bytes, engine_->stats().memory_bytes));
    ASSERT_LT(calls, 20);
  }
  EXPECT_GT(calls, 3);
  EXPECT_EQ(engine_->stats().session_loads, 1);
  EXPECT_EQ(Snapshot(), before);
}

TEST_F(IsolationTest, ABatchWhoseCallerHasGoneStopsAndLeavesNothing) {
  Observe("header size is 24 bytes");
  const std::string before = Snapshot();
  std::string batch;
  constexpr int kItems = 2000;
  for (int item = 0; item < kItems; ++item) batch += "beliefs " + Said("OBSERVATION", fmt::format("x{} is 1", item));
  for (const int questions : {5, kItems + 5}) {  // While its statements are read, and then under the lock.
    EXPECT_THAT(Try(&Engine::AddBeliefs, batch, CancelledAfter(questions)), Fails(v1::ERROR_REASON_CANCELLED, ""));
    EXPECT_EQ(Snapshot(), before);
  }
}

TEST_F(IsolationTest, RelationsTooHardToSolveAreUndecidedAndLeaveEasyOnesAlone) {
  v1::Analysis analysis;
  for (int belief = 0; belief < 24; ++belief) {
    analysis = Add("ASSUMPTION", fmt::format("Constraint set {}", belief), Inequalities()).analysis();
  }
  EXPECT_TRUE(analysis.undecided());
  EXPECT_THAT(analysis.hints(), Contains(HasSubstr("undecided")));
  EXPECT_THAT(Retract("b1").advice(), Contains(HasSubstr("undecided")));

  Add("ASSUMPTION", "Reads are quicker", "claims: 'read.time < write.time'");
  const v1::AddBeliefResponse easy = Observe("Writes are quicker", "claims: 'write.time < read.time'");
  EXPECT_FALSE(easy.analysis().undecided());
  EXPECT_EQ(easy.outcome().total_opened(), 1);
}

TEST_F(IsolationTest, DoubtDoesNotReopenAContradiction) {
  Add("ASSUMPTION", "Reads are quicker", "claims: 'read.time < write.time'");
  Observe("Writes are quicker", "claims: 'write.time < read.time'");
  ASSERT_THAT(Open(), ElementsAre("c1"));
  const std::string amendment = "belief_id: 'b2' claims { claims: 'write.time > 2 * read.time' ";
  Do(&Engine::UpdateBelief, amendment + "}");
  ASSERT_THAT(Open(), ElementsAre());

  std::string too_many;
  for (int claim = 0; claim < 40; ++claim) {
    too_many += "claims: 'v0";
    for (int term = 1; term < 30; ++term) too_many += fmt::format(" + v{}", term);
    too_many += fmt::format(" > {}' ", claim);
  }
  EXPECT_THAT(Do(&Engine::UpdateBelief, amendment + too_many + "}").outcome().advice(),
              Contains(HasSubstr("undecided")));
  EXPECT_THAT(Open(), ElementsAre());
}

TEST_F(IsolationTest, AnyLineOfALongActionMayBeTheChange) {
  std::string steps;
  for (int line = 0; line < 200; ++line) steps += fmt::format("touch file_{}\\n", line);
  Add("ASSUMPTION", "The pool size is 10");
  Add("ACTION", "Applied this:\\n" + steps + "set pool size to 50\\n" + steps);
  EXPECT_EQ(Observe("The pool size is 50").outcome().total_opened(), 0);
}

TEST_F(IsolationTest, APasteIsFoundByAnyOfItsWordsAndCountedAtWhatItTakes) {
  std::string paste;
  for (int line = 0; line < 300; ++line) paste += fmt::format("request_{:x} took {} ms\\n", random_(), line);
  paste.insert(paste.find("request", paste.size() / 2), "quasar ");
  Observe("It began");
  const size_t before = engine_->stats().memory_bytes;
  Observe(paste);
  EXPECT_GT(engine_->stats().memory_bytes - before, 2 * paste.size());
  EXPECT_THAT(IdsOf(Do(&Engine::SearchBeliefs, "query: 'quasar'").beliefs()), ElementsAre("b2"));
}

}  // namespace
}  // namespace forge::session
