// Adding and editing beliefs: ids, repeats, batches, edges, and what is refused.
#include <fmt/format.h>

#include "tests/session/fixture.h"
#include "tests/support/text_format.h"

namespace forge::session {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class BeliefsTest : public EngineTest {
 protected:
  static std::string Item(const std::string& statement, const std::string& more = "") {
    return "beliefs " + Said("INFERENCE", statement, more);
  }
  static std::string Edge(const std::string& from, const std::string& to, const std::string& more = "") {
    return "edges { belief_id: '" + from + "' depends_on { id: '" + to + "' " + more + " } } ";
  }
};

TEST_F(BeliefsTest, TheFirstWriteCreatesTheSession) {
  EXPECT_THAT(Try(&Engine::ListBeliefs), Fails(v1::ERROR_REASON_SESSION_NOT_FOUND, "session list"));
  const v1::AddBeliefResponse added = Add("OBSERVATION", "the disk is full", "", "author: 'ann'");
  EXPECT_EQ(added.revision(), 1);
  EXPECT_EQ(added.belief().id(), "b1");
  EXPECT_EQ(added.belief().author(), "ann");
  EXPECT_EQ(added.belief().time().seconds(), seconds_);
  EXPECT_EQ(added.outcome().verdict(), v1::VERDICT_PROCEED);
}

TEST_F(BeliefsTest, AFailedFirstWriteCreatesNothing) {
  EXPECT_THAT(Try(&Engine::AddBelief, "belief " + Said("INFERENCE", "x", "depends_on { id: 'b999' }")),
              Fails(v1::ERROR_REASON_BELIEF_NOT_FOUND, "b999"));
  EXPECT_THAT(Try(&Engine::RetractBelief, "belief_id: 'b999'"), Fails(v1::ERROR_REASON_SESSION_NOT_FOUND, "b999"));
  EXPECT_EQ(Do(&Engine::ListSessions).total(), 0);
  EXPECT_EQ(engine_->stats().sessions_in_memory, 0);
}

TEST_F(BeliefsTest, IdsThatLookNumberedAreDistinct) {
  const std::vector<std::string> ids = {"b9", "b01", "b1", "b0", "b00", "b", "b-1", "b1x", "b99999999999999999999",
                                        "b10"};
  for (const std::string& id : ids) Add("ACTION", "Did " + id, "id: '" + id + "'");
  for (const int number : {2, 3, 4, 5, 6, 7, 8, 11}) {
    EXPECT_EQ(Add("ACTION", fmt::format("Step {}", number)).belief().id(), fmt::format("b{}", number));
  }
  Reload();
  for (const std::string& id : ids) {
    EXPECT_EQ(Do(&Engine::GetBelief, "belief_id: '" + id + "'").belief().statement(), "Did " + id);
  }
}

TEST_F(BeliefsTest, EveryFieldSurvivesARestart) {
  Observe("the pool is empty",
          "source { measurement { tool: 'ss' raw_value: '0' } } claims: 'pool.free = 0' axiom: true");
  Add("ACTION", "poked the pool", "read_only: false affects: 'pool'");
  Observe("the queue is long", "observed_at_revision: 1");
  Add("INFERENCE", "the pool leaks",
      "confidence: 0.6 source { deduction { from: 'b1' rule: 'exhaustion' } }"
      "depends_on { id: 'b3' type: DEPENDENCY_TYPE_CAUSAL strength: 0.5 reason: 'backlog' label: 'load' }");
  const v1::Belief inference = Get("b4");
  ASSERT_THAT(IdsOf(inference.depends_on()), ElementsAre("b1", "b3"));
  EXPECT_EQ(inference.depends_on(0).type(), v1::DEPENDENCY_TYPE_DERIVATION);
  EXPECT_EQ(inference.depends_on(1).label(), "load");
  EXPECT_EQ(inference.depends_on(1).reason(), "backlog");
  EXPECT_EQ(Get("b1").stability(), v1::STABILITY_AXIOM);
  EXPECT_THAT(Get("b2").affects(), ElementsAre("pool"));

  const std::string before = Snapshot();
  Restart();
  EXPECT_EQ(Snapshot(), before);
}

TEST_F(BeliefsTest, ALoweredPremiseLowersWhatRestsOnIt) {
  Observe("the reference decoder works", "confidence: 0.99");
  Observe("ours gives the same output", "confidence: 0.95");
  const std::string premises = "depends_on { id: 'b1' strength: 0.9 } depends_on { id: 'b2' strength: 0.9 }";
  EXPECT_NEAR(Add("INFERENCE", "our decoder is right", premises).belief().confidence(), 0.9698, 5e-5);

  const v1::Outcome outcome = Do(&Engine::UpdateBelief, "belief_id: 'b2' confidence: 0.1").outcome();
  ASSERT_EQ(outcome.total_confidence_changes(), 2);
  EXPECT_EQ(outcome.confidence_changes(0).belief_id(), "b2");
  EXPECT_NEAR(outcome.confidence_changes(1).after(), 0.3146, 5e-5);
  EXPECT_FALSE(Do(&Engine::UpdateBelief, "belief_id: 'b2' confidence: 0.1").outcome().changed());
  EXPECT_THAT(Do(&Engine::UpdateBelief, "belief_id: 'b2' confidence: 0.11").outcome().confidence_changes(), IsEmpty());
}

TEST_F(BeliefsTest, ChosenIdsPassOverThoseOfCallers) {
  Observe("one thing", "id: 'b2'");
  const auto batch =
      Do(&Engine::AddBeliefs, Item("alpha") + Item("beta", "depends_on { id: 'b1' }") + Item("gamma", "id: 'b3'"));
  EXPECT_THAT(batch.belief_ids(), ElementsAre("b1", "b4", "b3"));
}

TEST_F(BeliefsTest, TheSameIdAndContentChangeNothingEvenAfterEdits) {
  Observe("a premise", "id: 'p'");
  Add("INFERENCE", "a conclusion", "id: 'c' confidence: 0.9 depends_on { id: 'p' }");
  Do(&Engine::UpdateBelief, "belief_id: 'c' confidence: 0.2");
  Do(&Engine::RemoveDependency, "belief_id: 'c' depends_on_id: 'p'");
  Restart();
  const auto again = Add("INFERENCE", "a conclusion", "id: 'c' confidence: 0.9 depends_on { id: 'p' strength: 1 }");
  EXPECT_TRUE(again.repeated());
  EXPECT_EQ(again.revision(), 4);
  EXPECT_EQ(again.belief().confidence(), 0.2);
  for (const char* other : {"confidence: 0.9", "confidence: 0.8 depends_on { id: 'p' }"}) {
    EXPECT_THAT(Try(&Engine::AddBelief, "belief " + Said("INFERENCE", "a conclusion", std::string("id: 'c' ") + other)),
                Fails(v1::ERROR_REASON_ALREADY_EXISTS, "\"c\""));
  }
}

TEST_F(BeliefsTest, AnEchoDoesNotInflateConfidence) {
  Add("ASSUMPTION", "the lock is held", "confidence: 0.5");
  for (int time = 0; time < 20; ++time)
    EXPECT_TRUE(Add("ASSUMPTION", "The lock  is held.", "confidence: 0.9").repeated());
  EXPECT_THAT(Beliefs(), ElementsAre("b1"));
  EXPECT_EQ(Get("b1").confidence(), 0.5);
  EXPECT_EQ(Revision(), 1);
}

TEST_F(BeliefsTest, ARepeatedObservationIsAConfirmation) {
  Observe("the port is open");
  const auto again = Add("OBSERVATION", "the port is open", "", "author: 'bob'");
  EXPECT_EQ(again.revision(), 2);
  EXPECT_EQ(again.belief().id(), "b1");
  EXPECT_THAT(again.belief().confirmed_by(), ElementsAre("bob"));
}

TEST_F(BeliefsTest, TheSameWordsAreNewAfterAChangeOrWithOtherTerms) {
  Observe("the port is open");
  Add("ACTION", "looked around", "read_only: true");
  EXPECT_TRUE(Observe("the port is open").repeated());
  EXPECT_FALSE(Add("ACTION", "looked around", "read_only: true").repeated());
  EXPECT_FALSE(Add("ASSUMPTION", "the port is open").repeated());
  EXPECT_FALSE(Observe("the port is open", "claims: 'port.open'").repeated());
  EXPECT_FALSE(Observe("the port is open", "depends_on { id: 'b2' }").repeated());
  Add("ACTION", "restarted the host", "read_only: false");
  const auto later = Observe("the port is open");
  EXPECT_FALSE(later.repeated());
  Retract(later.belief().id());
  EXPECT_FALSE(Observe("the port is open").repeated());
}

TEST_F(BeliefsTest, ABatchMergesItsOwnRepeatsUntilAChange) {
  const std::string action = "beliefs " + Said("ACTION", "restarted it", "read_only: false");
  const auto batch = Do(&Engine::AddBeliefs, Item("it leaks") + Item("It leaks") + action + Item("it leaks") +
                                                 Item("named", "id: 'n'") + Item("named", "id: 'n'"));
  EXPECT_THAT(batch.belief_ids(), ElementsAre("b1", "b1", "b2", "b3", "n", "n"));
  EXPECT_EQ(batch.total_added(), 4);
  EXPECT_TRUE(batch.results(1).repeated());
}

TEST_F(BeliefsTest, ABatchWithOneBadItemStoresNothing) {
  Observe("a start");
  for (const char* fault : {"confidence: 1.5", "depends_on { id: 'b999' }", "claims: '= ='", "id: 'b1'"}) {
    std::string batch;
    for (int item = 1; item <= 200; ++item) batch += Item("fact " + std::to_string(item), item == 150 ? fault : "");
    const absl::Status status = Try(&Engine::AddBeliefs, batch).status();
    EXPECT_EQ(DetailsOf(status).item, 150) << status;
    EXPECT_TRUE(std::string(status.message()).starts_with("item 150: ")) << status;
    EXPECT_THAT(Beliefs(), ElementsAre("b1"));
  }
  EXPECT_EQ(engine_->stats().session_loads, 0) << "a refusal must not cost a reload";
}

TEST_F(BeliefsTest, ReferencesMayPointForward) {
  const std::string batch = Item("top", "id: 't' depends_on { id: 'm' label: 'x' }") +
                            Item("middle", "id: 'm' depends_on { id: 'f' }") + Item("foot", "id: 'f' confidence: 0.3");
  const auto added = Do(&Engine::AddBeliefs, batch);
  EXPECT_EQ(added.results(0).belief().confidence(), 0.3);
  EXPECT_EQ(added.results(0).belief().depth(), 2);
  EXPECT_TRUE(added.results(0).analysis().below_threshold());
  Restart();
  EXPECT_FALSE(Do(&Engine::AddBeliefs, batch).outcome().changed());
}

TEST_F(BeliefsTest, ValidatingABatchStoresNothing) {
  EXPECT_THAT(Do(&Engine::AddBeliefs, Item("one") + Item("two") + "validate_only: true").belief_ids(),
              ElementsAre("b1", "b2"));
  EXPECT_EQ(Do(&Engine::ListSessions).total(), 0);
}

TEST_F(BeliefsTest, ACycleIsRefusedAndSpeltOut) {
  EXPECT_THAT(Try(&Engine::AddBeliefs,
                  Item("x", "id: 'x' depends_on { id: 'y' }") + Item("y", "id: 'y' depends_on { id: 'x' }")),
              Fails(v1::ERROR_REASON_CYCLE, "x -> y -> x"));
  EXPECT_THAT(Try(&Engine::AddBelief, "belief " + Said("INFERENCE", "x", "id: 'x' depends_on { id: 'x' }")),
              Fails(v1::ERROR_REASON_CYCLE, "x -> x"));
  Do(&Engine::AddBeliefs, Item("one") + Item("two", "depends_on { id: 'b1' }") + Item("three"));
  const auto refused = Try(&Engine::AddDependencies, Edge("b3", "b2") + Edge("b1", "b3"));
  EXPECT_THAT(refused, Fails(v1::ERROR_REASON_CYCLE, "b1 -> b3 -> b2 -> b1"));
  EXPECT_EQ(DetailsOf(refused.status()).item, 2);
  EXPECT_THAT(Get("b3").depends_on(), IsEmpty());
}

TEST_F(BeliefsTest, ALongCycleFitsInAnError) {
  std::string batch;
  for (int item = 0; item < 500; ++item) {
    batch += Item("link",
                  "id: 'n" + std::to_string(item) + "' depends_on { id: 'n" + std::to_string((item + 1) % 500) + "' }");
  }
  EXPECT_THAT(Try(&Engine::AddBeliefs, batch), Fails(v1::ERROR_REASON_CYCLE, "(480 more) -> n0"));
}

TEST_F(BeliefsTest, ADanglingLinkLeavesNoHalfEdge) {
  Do(&Engine::AddBeliefs, Item("one") + Item("two"));
  EXPECT_THAT(Try(&Engine::AddDependencies, Edge("b2", "b1") + Edge("b2", "b999")),
              Fails(v1::ERROR_REASON_BELIEF_NOT_FOUND, "b999"));
  EXPECT_THAT(Try(&Engine::RetractBelief, "belief_id: 'b999'"), Fails(v1::ERROR_REASON_BELIEF_NOT_FOUND, "b999"));
  EXPECT_THAT(Get("b2").depends_on(), IsEmpty());
}

TEST_F(BeliefsTest, AnEdgeIsKnownByItsEndsAndLabel) {
  Do(&Engine::AddBeliefs, Item("one") + Item("two"));
  Do(&Engine::AddDependencies, Edge("b2", "b1") + Edge("b2", "b1", "label: 'alt'"));
  EXPECT_FALSE(Do(&Engine::AddDependencies, Edge("b2", "b1")).outcome().changed());
  Do(&Engine::AddDependencies, Edge("b2", "b1", "label: 'alt' strength: 0.4"));
  Do(&Engine::RemoveDependency, "belief_id: 'b2' depends_on_id: 'b1'");
  ASSERT_EQ(Get("b2").depends_on_size(), 1);
  EXPECT_EQ(Get("b2").depends_on(0).strength(), 0.4);
  EXPECT_THAT(Try(&Engine::RemoveDependency, "belief_id: 'b2' depends_on_id: 'b1'"),
              Fails(v1::ERROR_REASON_DEPENDENCY_NOT_FOUND, "without a label"));
}

TEST_F(BeliefsTest, AReplacementCanBeUndoneAndHistoryShowsBoth) {
  Add("ASSUMPTION", "the cache is cold");
  Add("INFERENCE", "reads are slow", "depends_on { id: 'b1' }");
  const auto replaced =
      Do(&Engine::ReplaceBelief,
         "belief_id: 'b1' successor { statement: 'the index is missing' } reason: 'misread' options { author: 'ann' }");
  EXPECT_EQ(replaced.belief().kind(), v1::BELIEF_KIND_ASSUMPTION);
  EXPECT_EQ(replaced.replaced().retraction().replaced_by(), "b3");
  EXPECT_EQ(Get("b2").collapsed_by(), "b1");

  Do(&Engine::RestoreBelief, "belief_id: 'b1' reason: 'it was right' options { author: 'bob' }");
  EXPECT_EQ(Get("b2").confidence(), 0.75);
  Ids story;
  for (const auto history = Do(&Engine::ListHistory, "belief_id: 'b1'"); const v1::Event& event : history.events()) {
    story.push_back(event.author() + "|" + event.summary() + "|" + event.reason());
  }
  EXPECT_THAT(
      story, ElementsAre("|added assumption b1: the cache is cold|", "ann|replaced b1 by b3: the cache is cold|misread",
                         "bob|restored b1: the cache is cold|it was right"));
}

TEST_F(BeliefsTest, AReplacementTakesOverDependentsWhenAsked) {
  Add("ASSUMPTION", "the cache is cold");
  Add("INFERENCE", "reads are slow", "depends_on { id: 'b1' strength: 0.5 label: 'why' reason: 'misses' }");
  const std::string request =
      "belief_id: 'b1' move_dependents: true successor { id: 'new' statement: 'the index is missing' ";
  EXPECT_THAT(Try(&Engine::ReplaceBelief, request + "depends_on { id: 'b2' } }"),
              Fails(v1::ERROR_REASON_CYCLE, "b2 -> new -> b2"));
  EXPECT_EQ(Do(&Engine::ReplaceBelief, request + "}").revision(), 3);
  const v1::Belief dependent = Get("b2");
  EXPECT_EQ(dependent.state(), v1::BELIEF_STATE_LIVE);
  ASSERT_EQ(dependent.depends_on_size(), 1);
  EXPECT_EQ(testing::TextOf(dependent.depends_on(0)),
            R"(id: "new" type: DEPENDENCY_TYPE_EVIDENTIAL strength: 0.5 reason: "misses" label: "why")");
  EXPECT_FALSE(Do(&Engine::ReplaceBelief, request + "}").outcome().changed());
  EXPECT_THAT(Try(&Engine::ReplaceBelief, "belief_id: 'b1' successor { statement: 'a third idea' }"),
              Fails(v1::ERROR_REASON_WRONG_STATE, "retracted already"));
}

TEST_F(BeliefsTest, RetractingAHubGivesAShortReplyWithTotals) {
  Add("ASSUMPTION", "the root holds");
  std::string batch;
  for (int item = 0; item < 5000; ++item)
    batch += Item("leaf", "id: 'n" + std::to_string(item) + "' depends_on { id: 'b1' }");
  EXPECT_EQ(Do(&Engine::AddBeliefs, batch).results_size(), 100);
  const v1::Outcome outcome = Retract("b1");
  EXPECT_EQ(outcome.total_confidence_changes(), 5001);
  EXPECT_EQ(outcome.confidence_changes_size(), 20);
  EXPECT_LT(outcome.ByteSizeLong(), 2000);
}

TEST_F(BeliefsTest, BadFieldsAreNamed) {
  const auto field_of = [&](const std::string& kind, const std::string& statement, const std::string& more) {
    const absl::Status status = Try(&Engine::AddBelief, "belief " + Said(kind, statement, more)).status();
    EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument) << more;
    return DetailsOf(status).field;
  };
  EXPECT_EQ(field_of("UNSPECIFIED", "x", ""), "kind");
  EXPECT_EQ(field_of("INFERENCE", " \\t", ""), "statement");
  EXPECT_EQ(field_of("INFERENCE", "caf\\351", ""), "statement");
  EXPECT_EQ(field_of("INFERENCE", "x", "confidence: nan"), "confidence");
  EXPECT_EQ(field_of("INFERENCE", "x", "id: 'a b'"), "id");
  EXPECT_EQ(field_of("INFERENCE", "x", "id: 'a\\033[2J'"), "id");
  EXPECT_EQ(field_of("INFERENCE", "x", "depends_on { id: 'p' strength: 0 }"), "depends_on.strength");
  EXPECT_EQ(field_of("INFERENCE", "x", "depends_on { id: 'p' type: 99 }"), "depends_on.type");
  EXPECT_EQ(field_of("INFERENCE", "x", "affects: 'pool'"), "affects");
  EXPECT_EQ(field_of("INFERENCE", "x", "claims: 'a = = 1'"), "claims");
  EXPECT_EQ(field_of("OBSERVATION", "x", "observed_at_revision: 7"), "observed_at_revision");
  EXPECT_THAT(Try(&Engine::ListBeliefs, "session: ''"), Fails(v1::ERROR_REASON_INVALID_FIELD, "session is required"));
}

TEST_F(BeliefsTest, PastALimitTheRefusalNamesIt) {
  options_.limits = {.statement_bytes = 10, .edges_per_belief = 1, .batch_items = 3, .beliefs_per_session = 3};
  Reload();
  const auto past = [](const char* name) { return Fails(v1::ERROR_REASON_LIMIT_EXCEEDED, name); };
  EXPECT_THAT(Try(&Engine::AddBeliefs, Item("eleven byte")), past("statement-bytes"));
  EXPECT_THAT(Try(&Engine::AddBeliefs, Item("a") + Item("b") + Item("c") + Item("d")), past("batch-items"));
  Do(&Engine::AddBeliefs, Item("a") + Item("b") + Item("c", "depends_on { id: 'b1' }"));
  EXPECT_THAT(Try(&Engine::AddBeliefs, Item("d")), past("beliefs-per-session"));
  EXPECT_THAT(Try(&Engine::AddDependencies, Edge("b3", "b2")), past("edges-per-belief"));
  EXPECT_TRUE(Do(&Engine::AddDependencies, Edge("b3", "b1", "strength: 0.5")).outcome().changed());
}

}  // namespace
}  // namespace forge::session
