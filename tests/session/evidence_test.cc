// Evidence, attempts, dead ends, questions and conclusions.
#include <fmt/format.h>

#include <random>

#include "tests/session/fixture.h"

namespace forge::session {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

std::string On(const std::string& id) { return "depends_on { id: '" + id + "' } "; }

Ids DeadEnds(const v1::AddBeliefResponse& reply) {
  Ids ids;
  for (const v1::TestedBelief& tested : reply.analysis().dead_ends()) ids.push_back(tested.belief().id());
  return ids;
}

class EvidenceTest : public EngineTest {
 protected:
  v1::Outcome Settle(const std::string& id, const std::string& how) {
    return Do(&Engine::UpdateBelief, "belief_id: '" + id + "' " + how).outcome();
  }
  v1::Outcome OutcomeFor(const std::string& author, const std::string& more = "") {
    return Do(&Engine::UpdateSettings, "options { author: '" + author + "' " + more + "}").outcome();
  }
  // b1 is the idea, b2 the change, b3 its expectation and b4 what was seen.
  v1::AddBeliefResponse FailAFix() {
    Add("HYPOTHESIS", "The pool is too small");
    Add("ACTION", "Set the pool size to 50", On("b1"));
    Add("EXPECTATION", "Checkout p99 is under 200 ms", On("b2"));
    return Observe("Checkout p99 is 900 ms");
  }
  void ExpectARestartToChangeNothing() {
    const std::string before = Snapshot();
    Restart();
    EXPECT_EQ(Snapshot(), before);
  }
};

TEST_F(EvidenceTest, RivalHypothesesDoNotConflict) {
  EXPECT_EQ(Add("HYPOTHESIS", "It is DNS", "claims: 'cause = dns'").belief().confidence(), 0.5);
  EXPECT_THAT(Add("HYPOTHESIS", "It is TLS", "claims: 'cause = tls' confidence: 0.9").outcome().opened(), IsEmpty());
  EXPECT_EQ(Get("b1").standing(), v1::STANDING_OPEN);
}

TEST_F(EvidenceTest, ARefutationFellsWhatRestedOnItAloneAndHaltsNobody) {
  Add("ASSUMPTION", "The cache is shared");
  Add("INFERENCE", "Workers see stale rows", On("b1"));
  const v1::Outcome outcome = Observe("Each worker has a cache of its own", "refutes: 'b1'").outcome();
  EXPECT_EQ(outcome.verdict(), v1::VERDICT_PROCEED);
  EXPECT_EQ(Get("b1").standing(), v1::STANDING_REFUTED);
  EXPECT_EQ(Get("b1").confidence(), 0);
  EXPECT_THAT(Get("b1").evidence_against(), ElementsAre("b3"));
  EXPECT_EQ(Get("b2").collapsed_by(), "b1");

  const auto kept = Do(&Engine::ListContradictions, "include_closed: true").contradictions();
  ASSERT_THAT(kept, SizeIs(1));
  EXPECT_EQ(kept[0].status(), v1::CONTRADICTION_STATUS_RESOLVED);
  EXPECT_EQ(kept[0].refuted_id(), "b1");
  EXPECT_THAT(kept[0].suspects(), Not(IsEmpty()));
  ExpectARestartToChangeNothing();
}

TEST_F(EvidenceTest, AllRevivesWhenTheEvidenceFallsOrIsForgotten) {
  Add("HYPOTHESIS", "DNS causes the timeout");
  const v1::Belief before = Add("INFERENCE", "A resolver cache would help", On("b1")).belief();
  Observe("dig answers in 2 ms", "refutes: 'b1'");
  Retract("b3");
  EXPECT_EQ(Get("b1").standing(), v1::STANDING_OPEN);
  EXPECT_EQ(Get("b2").DebugString(), before.DebugString());
  Restore("b3");
  EXPECT_EQ(Get("b2").state(), v1::BELIEF_STATE_COLLAPSED);
  Settle("b1", "reopen: true");
  EXPECT_EQ(Get("b2").DebugString(), before.DebugString());
}

TEST_F(EvidenceTest, AConfirmedHypothesisTakesItsEvidencesConfidenceUnlessItIsRefutedToo) {
  Add("HYPOTHESIS", "The lock is held across the call");
  Observe("The dump shows the holder inside the call", "confirms: 'b1' confidence: 0.85");
  EXPECT_EQ(Get("b1").standing(), v1::STANDING_CONFIRMED);
  EXPECT_EQ(Get("b1").confidence(), 0.85);
  Observe("That was another lock");
  Settle("b1", "refuted_by: 'b3'");
  EXPECT_EQ(Get("b1").standing(), v1::STANDING_REFUTED);
}

TEST_F(EvidenceTest, AWrittenClaimRefutesAHypothesisByItself) {
  Add("HYPOTHESIS", "The disk is full", "claims: 'disk.free < 1 GB'");
  EXPECT_EQ(Observe("df", "claims: 'disk.free = 80 GB'").outcome().verdict(), v1::VERDICT_PROCEED);
  EXPECT_THAT(Get("b1").evidence_against(), ElementsAre("b2"));
}

TEST_F(EvidenceTest, ThoseWhoBuiltOnARefutedBeliefGetNews) {
  Add("ASSUMPTION", "The cache is shared", "", "author: 'one'");
  Add("INFERENCE", "Workers see stale rows", On("b1"), "author: 'two'");
  Add("OBSERVATION", "Each worker has its own", "refutes: 'b1'", "author: 'one'");
  EXPECT_THAT(OutcomeFor("two", "seen_revision: 2").DebugString(), HasSubstr("refuted by b3"));
}

TEST_F(EvidenceTest, BadEvidenceIsRefusedAndStoresNothing) {
  Add("HYPOTHESIS", "DNS causes the timeout");
  Add("INFERENCE", "The resolver is slow", On("b1"));
  const std::string before = Snapshot();
  const auto add = [&](const std::string& more) {
    return Try(&Engine::AddBelief, "belief " + Said("INFERENCE", "So", more));
  };
  EXPECT_THAT(add("refutes: 'b99'"), Fails(v1::ERROR_REASON_BELIEF_NOT_FOUND, "b99"));
  EXPECT_THAT(add("id: 'me' refutes: 'me'").status().message(), HasSubstr("itself"));
  EXPECT_THAT(add(On("b2") + "refutes: 'b1'").status().message(), HasSubstr("rests on"));
  EXPECT_THAT(Try(&Engine::UpdateBelief, "belief_id: 'b1' confirmed_by: 'b2'").status().message(),
              HasSubstr("rests on"));
  EXPECT_EQ(Snapshot(), before);
}

TEST_F(EvidenceTest, ResolvingByRetractionRulesTheMemberOut) {
  Add("ASSUMPTION", "The header size is 24 bytes");
  Observe("The header size is 32 bytes");
  Do(&Engine::ResolveContradiction, "contradiction_id: 'c1' reason: 'measured' retract_belief_id: 'b1'");
  EXPECT_EQ(Get("b1").standing(), v1::STANDING_REFUTED);
  EXPECT_THAT(Get("b1").evidence_against(), ElementsAre("b2"));
}

TEST_F(EvidenceTest, AFailedFixGetsAdviceThatLeadsWithItsIdea) {
  const v1::Outcome outcome = FailAFix().outcome();
  EXPECT_EQ(Get("b2").outcome(), v1::ATTEMPT_OUTCOME_FAILED);
  ASSERT_THAT(outcome.opened(), SizeIs(1));
  const auto names_both = AllOf(::testing::ContainsRegex("^[^:]*b1"), HasSubstr("effect"));
  EXPECT_THAT(outcome.opened(0).suggestion().text(), names_both);
  Add("ACTION", "Split the pool", On("b1"));
  Add("EXPECTATION", "It feels quicker", On("b5"));
  EXPECT_THAT(Observe("No better", "refutes: 'b6'").outcome().advice(), ElementsAre(names_both));
}

TEST_F(EvidenceTest, AFailedExpectationStaysFailedWhateverALaterFixAchieves) {
  for (const std::string told : {"", "refutes: 'first'"}) {
    Do(&Engine::AddBeliefs,
       "beliefs " + Said("ACTION", "Added an index on status", "id: 'index'") + "beliefs " +
           Said("EXPECTATION", "The SELECT should take under 1 ms with the index", "id: 'first' " + On("index")));
    Observe("Still 28.91 ms", told);
    Add("ACTION", "Rewrote the query to use the primary key");
    const v1::AddBeliefResponse last = Observe("The SELECT takes 0.01 ms");
    EXPECT_THAT(last.analysis().notes(), Not(Contains(HasSubstr("first"))));
    EXPECT_NE(Get("first").outcome(), v1::ATTEMPT_OUTCOME_WORKED);
    Do(&Engine::DeleteSession);
  }
}

TEST_F(EvidenceTest, ASuccessAfterAnotherChangeNamesThatChange) {
  Add("ACTION", "Added an index");
  Add("EXPECTATION", "It is quick", On("b1"));
  Add("ACTION", "Rewrote the query");
  Observe("0.01 ms", "confirms: 'b2'");
  EXPECT_THAT(Do(&Engine::GetSessionStatus).briefing(), HasSubstr("worked, but only after b3"));
}

TEST_F(EvidenceTest, AHaltEndsWhenTheFixIsReverted) {
  Add("ACTION", "Set the pool size to 50");
  Add("EXPECTATION", "Checkout p99 is under 200 ms", On("b1"));
  ASSERT_EQ(Observe("Checkout p99 is 900 ms").outcome().verdict(), v1::VERDICT_HALT);
  EXPECT_NE(Add("ACTION", "Put the pool back", "reverts: 'b1'").outcome().verdict(), v1::VERDICT_HALT);
  EXPECT_EQ(Get("b1").outcome(), v1::ATTEMPT_OUTCOME_REVERTED);
  EXPECT_EQ(Get("b1").reverted_by(), "b4");
  ExpectARestartToChangeNothing();
}

TEST_F(EvidenceTest, AHaltEndsWhenItsFirstSuspectIsRetracted) {
  Add("ASSUMPTION", "The pool is the bottleneck");
  Add("ACTION", "Set the pool size to 50", On("b1"));
  Add("EXPECTATION", "Checkout p99 is under 200 ms", On("b2"));
  const v1::Outcome halted = Observe("Checkout p99 is 900 ms").outcome();
  ASSERT_EQ(halted.verdict(), v1::VERDICT_HALT);
  EXPECT_NE(Retract(halted.opened(0).suspects(0).belief_id()).verdict(), v1::VERDICT_HALT);
}

TEST_F(EvidenceTest, ADeadEndThatReturnsIsStoredAndNamedWithItsEvidence) {
  Add("HYPOTHESIS", "DNS lookups cause the timeout", "claims: 'cause = dns'");
  Observe("dig answers in 2 ms", "refutes: 'b1'");
  const v1::AddBeliefResponse again = Add("HYPOTHESIS", "DNS lookups cause the timeout", "", "author: 'other'");
  ASSERT_THAT(DeadEnds(again), ElementsAre("b1"));
  EXPECT_THAT(IdsOf(again.analysis().dead_ends(0).evidence()), ElementsAre("b2"));
  EXPECT_EQ(again.belief().state(), v1::BELIEF_STATE_LIVE);
  EXPECT_THAT(DeadEnds(Add("HYPOTHESIS", "The timeout is caused by the DNS lookup")), ElementsAre("b1"));
  EXPECT_THAT(DeadEnds(Add("ASSUMPTION", "It is name resolution", "claims: 'cause = dns'")), ElementsAre("b1"));
  EXPECT_THAT(DeadEnds(Add("HYPOTHESIS", "TLS handshakes cause the timeout")), IsEmpty());
}

TEST_F(EvidenceTest, AFailedFixThatIsRetriedIsNamedButAnotherValueIsNot) {
  FailAFix();
  EXPECT_THAT(DeadEnds(Add("ACTION", "Set the pool size to 10")), IsEmpty());
  const v1::AddBeliefResponse again = Add("ACTION", "Raised the pool size to 50");
  ASSERT_THAT(DeadEnds(again), ElementsAre("b2"));
  EXPECT_THAT(again.analysis().dead_ends(0).text(), HasSubstr("900 ms"));
}

TEST_F(EvidenceTest, RivalsThatDifferInOneWordOrInOrderAreNoRewordings) {
  for (const auto& [first, second] : std::vector<std::pair<std::string, std::string>>{
           {"The liveness probe uses the wrong port", "The liveness probe uses the wrong path"},
           {"The cache is dropped before the write commits", "The cache is dropped after the write commits"},
           {"The import job blocks the billing job", "The billing job blocks the import job"}}) {
    Observe("No", "refutes: '" + Add("HYPOTHESIS", first).belief().id() + "'");
    EXPECT_THAT(DeadEnds(Add("HYPOTHESIS", second)), IsEmpty()) << second;
  }
}

TEST_F(EvidenceTest, AnActionOnARefutedIdeaIsToldSo) {
  Add("HYPOTHESIS", "DNS is slow");
  Observe("dig answers in 2 ms", "refutes: 'b1'");
  EXPECT_THAT(Add("ACTION", "Added a resolver cache", On("b1")).analysis().hints(),
              ElementsAre(HasSubstr("refuted by b2")));
}

TEST_F(EvidenceTest, AnAttemptThatMetSomeOfItsExpectationsSaysSo) {
  Add("ACTION", "Subtracted the dead slots");
  Add("EXPECTATION", "The reproduction passes", On("b1"));
  Add("EXPECTATION", "The fuzzer finds nothing", On("b1"));
  Observe("Clean", "confirms: 'b2'");
  Observe("352 seeds break", "refutes: 'b3'");
  EXPECT_EQ(Get("b1").outcome(), v1::ATTEMPT_OUTCOME_FAILED);
  EXPECT_THAT(Do(&Engine::GetSessionStatus).briefing(), HasSubstr("worked in part, by b4, but failed"));
}

TEST_F(EvidenceTest, AQuestionLeadsWithThePendingExpectationAndDropsWhatIsSettled) {
  Add("HYPOTHESIS", "The exporter leaks sockets");
  Add("ASSUMPTION", "Staging mirrors production");
  Add("ACTION", "Upgraded the kernel");
  Add("EXPECTATION", "Nothing should hang any more", On("b3"));
  const v1::Analysis asked = Observe("lsof: exporter holds 12 sockets, flat").analysis();
  EXPECT_THAT(IdsOf(asked.related()), ElementsAre("b4", "b1", "b2"));
  EXPECT_THAT(asked.question(), AllOf(HasSubstr("refutes"), HasSubstr("confirms")));
  Settle("b1", "refuted_by: 'b5'");
  EXPECT_THAT(IdsOf(Observe("exporter sockets again flat").analysis().related()), Not(Contains("b1")));
}

TEST_F(EvidenceTest, ASolvedSessionReopensWhileItsCauseIsDown) {
  Add("HYPOTHESIS", "The lock is held across the call");
  EXPECT_EQ(Do(&Engine::UpdateInvestigation, "goal: 'It hangs' cause_id: 'b1'").session().state(),
            v1::SESSION_STATE_SOLVED);
  EXPECT_THAT(Observe("It hangs with no lock", "refutes: 'b1'").outcome().advice(), Contains(HasSubstr("b1")));
  Restart();
  const v1::Session reopened = Do(&Engine::GetSessionStatus).session();
  EXPECT_EQ(reopened.state(), v1::SESSION_STATE_REOPENED);
  EXPECT_THAT(reopened.conclusion().reopened_because(), HasSubstr("b2"));
  EXPECT_THAT(Try(&Engine::UpdateInvestigation, "cause_id: 'b1'"), Fails(v1::ERROR_REASON_WRONG_STATE, "b1"));
  Retract("b2");
  EXPECT_EQ(Do(&Engine::GetSessionStatus).session().state(), v1::SESSION_STATE_SOLVED);
}

TEST_F(EvidenceTest, AReplacementIsUndoneInOneCommitAndIsNoDeadEnd) {
  Add("ASSUMPTION", "The timeout is 30 s");
  const v1::Belief before = Add("INFERENCE", "The call had time enough", On("b1")).belief();
  Do(&Engine::ReplaceBelief, "belief_id: 'b1' successor { statement: 'The timeout is 60 s' } move_dependents: true");
  Add("INFERENCE", "A minute is plenty", On("b3"));
  const uint64_t revision = Revision();
  Do(&Engine::RestoreBelief, "belief_id: 'b1' withdraw_successor: true");
  EXPECT_EQ(Revision(), revision + 1);
  EXPECT_EQ(Get("b2").DebugString(), before.DebugString());
  EXPECT_EQ(Get("b3").retraction().replaced_by(), "b1");
  EXPECT_EQ(Get("b4").state(), v1::BELIEF_STATE_COLLAPSED);
  EXPECT_THAT(Do(&Engine::GetSessionStatus).ruled_out(), IsEmpty());
  ExpectARestartToChangeNothing();
}

// Each belief is an inference with at most one premise.
class RandomEvidenceTest : public EvidenceTest, public ::testing::WithParamInterface<int> {
 protected:
  struct Modelled {
    std::optional<size_t> premise;
    bool retracted = false;
    std::map<size_t, bool> evidence;  // Whether each refutes.
  };

  static std::string Id(size_t belief) { return fmt::format("b{}", belief + 1); }
  bool Has(size_t belief, bool refutation) const {
    return std::ranges::any_of(model_[belief].evidence, [&](const auto& evidence) {
      return evidence.second == refutation && Stands(evidence.first);
    });
  }
  bool Stands(size_t belief) const {
    const Modelled& held = model_[belief];
    return !held.retracted && !Has(belief, true) && (!held.premise || Has(belief, false) || Stands(*held.premise));
  }
  bool TurnsOn(size_t belief, size_t other) const {
    const Modelled& held = model_[belief];
    return belief == other || (held.premise && TurnsOn(*held.premise, other)) ||
           std::ranges::any_of(held.evidence, [&](const auto& evidence) { return TurnsOn(evidence.first, other); });
  }

  std::vector<Modelled> model_;
};

TEST_P(RandomEvidenceTest, StandingsMatchAPlainRestatementThroughRestarts) {
  std::mt19937 random(GetParam());
  for (size_t belief = 0; belief < 12; ++belief) {
    model_.push_back({.premise = belief > 0 && random() % 3 > 0 ? std::optional(random() % belief) : std::nullopt});
    Add("INFERENCE", fmt::format("note{}", belief), model_.back().premise ? On(Id(*model_.back().premise)) : "");
  }
  for (int step = 1; step <= 100 && !HasFailure(); ++step) {
    const size_t target = random() % model_.size();
    const size_t evidence = random() % model_.size();
    const size_t choice = random() % 10;
    SCOPED_TRACE(fmt::format("step {}: choice {} on {} with {}", step, choice, Id(target), Id(evidence)));
    if (model_[target].retracted || choice == 0) {
      model_[target].retracted ? Restore(Id(target)) : Retract(Id(target));
      model_[target].retracted = !model_[target].retracted;
    } else if (choice < 3) {
      Settle(Id(target), "reopen: true");
      model_[target].evidence.clear();
    } else {
      const bool refutes = choice < 6;
      const bool allowed = Stands(evidence) && !TurnsOn(evidence, target);
      const std::string request =
          fmt::format("belief_id: '{}' {}_by: '{}'", Id(target), refutes ? "refuted" : "confirmed", Id(evidence));
      ASSERT_EQ(Try(&Engine::UpdateBelief, request).ok(), allowed);
      if (allowed) model_[target].evidence[evidence] = refutes;
    }
    for (size_t belief = 0; belief < model_.size(); ++belief) {
      const v1::Belief shown = Get(Id(belief));
      EXPECT_EQ(shown.confidence() > 0, Stands(belief)) << shown.id();
      EXPECT_EQ(shown.standing() == v1::STANDING_REFUTED, Has(belief, true)) << shown.id();
    }
    if (step % 25 == 0) ExpectARestartToChangeNothing();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomEvidenceTest, ::testing::Range(0, 8));

}  // namespace
}  // namespace forge::session
