// The life of contradictions, and the verdict and news that follow from it. tests/detect has what counts as a conflict.
#include "tests/session/fixture.h"

namespace forge::session {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class ContradictionsTest : public EngineTest {
 protected:
  // b1 to b3, and the Critical c1.
  v1::AddBeliefResponse TellTheFoundingStory(const std::string& options = "") {
    Add("ACTION", "normalize_weights() called on all layers", "", options);
    Add("EXPECTATION", "All layer weights have RMS ≈ 1.0", "depends_on { id: 'b1' }", options);
    return Add("OBSERVATION", "Layer 2 weights have RMS=1.62", "", options);
  }
  // b1 and b2, and the Medium c1.
  v1::AddBeliefResponse Disagree() {
    Observe("header size is 24 bytes");
    return Observe("header size is 32 bytes");
  }
  v1::Contradiction Show(const std::string& id) {
    return Do(&Engine::GetContradiction, "contradiction_id: '" + id + "'").contradiction();
  }
  v1::Outcome SetConfidence(const std::string& id, const std::string& confidence) {
    return Do(&Engine::UpdateBelief, "belief_id: '" + id + "' confidence: " + confidence).outcome();
  }
  // Asks through a write that changes nothing.
  v1::Outcome OutcomeFor(const std::string& author, const std::string& more = "") {
    return Do(&Engine::UpdateSettings, "options { author: '" + author + "' " + more + "}").outcome();
  }
  bool RescanChangesAnything() {
    Restart();
    return Do(&Engine::ScanSession).outcome().changed();
  }
};

TEST_F(ContradictionsTest, TheFoundingStoryHaltsItsAuthor) {
  const v1::Outcome outcome = TellTheFoundingStory().outcome();
  EXPECT_EQ(outcome.verdict(), v1::VERDICT_HALT);
  EXPECT_THAT(outcome.verdict_reason(), HasSubstr("c1 (Critical)"));
  ASSERT_THAT(IdsOf(outcome.opened()), ElementsAre("c1"));
  EXPECT_THAT(outcome.opened(0).belief_ids(), ElementsAre("b1", "b2", "b3"));
  EXPECT_EQ(outcome.opened(0).suggestion().verify_action().action_id(), "b1");
  Restart();
  EXPECT_EQ(Show("c1").DebugString(), outcome.opened(0).DebugString());
}

TEST_F(ContradictionsTest, BothSidesAreKeptAndShownAsDisputed) {
  EXPECT_EQ(Disagree().outcome().total_opened(), 1);
  EXPECT_THAT(Get("b1").disputed_in(), ElementsAre("c1"));
  EXPECT_THAT(Get("b2").disputed_in(), ElementsAre("c1"));
  Observe("test_io passes");
  EXPECT_THAT(IdsOf(Observe("test_io fails").outcome().opened()), ElementsAre("c2"));
  EXPECT_THAT(Beliefs(), SizeIs(4));
}

TEST_F(ContradictionsTest, TheVerdictIsTheSameEveryTimeInEitherOrder) {
  const std::string on = "beliefs " + Said("OBSERVATION", "the cache is enabled");
  const std::string off = "beliefs " + Said("OBSERVATION", "the cache is not enabled");
  for (int run = 0; run < 20; ++run) {
    const std::string session = "session: 's" + std::to_string(run) + "' ";
    const v1::Outcome outcome = Do(&Engine::AddBeliefs, session + (run % 2 == 0 ? on + off : off + on)).outcome();
    ASSERT_EQ(outcome.total_opened(), 1);
    EXPECT_THAT(outcome.opened(0).belief_ids(), ElementsAre("b1", "b2"));
    EXPECT_EQ(outcome.opened(0).pattern(), v1::PATTERN_MEASUREMENT_CONFLICT);
  }
}

TEST_F(ContradictionsTest, SimilarWordsOnAnotherSubjectRaiseNothing) {
  Observe("client timeout is 30 s");
  Observe("server timeout is 60 s");
  const v1::Analysis analysis = Observe("client timeout is 30000 ms").analysis();
  EXPECT_THAT(Open(), IsEmpty());
  ASSERT_EQ(analysis.claims_size(), 1);
  EXPECT_THAT(analysis.claims(0).agrees_with(), ElementsAre("b1"));
}

TEST_F(ContradictionsTest, RetractingAMemberResolvesItAndRestoringReopensTheSameId) {
  const v1::Contradiction opened = Disagree().outcome().opened(0);
  const v1::Outcome retracted = Retract("b1");
  ASSERT_THAT(IdsOf(retracted.closed()), ElementsAre("c1"));
  EXPECT_EQ(retracted.closed(0).status_reason(), "b1 was retracted");
  EXPECT_EQ(retracted.closed(0).suspects(0).DebugString(), opened.suspects(0).DebugString());
  Retract("b2");
  EXPECT_FALSE(RescanChangesAnything());
  EXPECT_THAT(Restore("b1").opened(), IsEmpty());
  EXPECT_THAT(IdsOf(Restore("b2").opened()), ElementsAre("c1"));
}

TEST_F(ContradictionsTest, ItIsResolvedWhileAMemberIsCollapsedOrInDoubt) {
  Observe("the probe is calibrated");
  Observe("header size is 24 bytes", "depends_on { id: 'b1' type: DEPENDENCY_TYPE_MEASUREMENT_BASIS }");
  Observe("header size is 32 bytes");
  EXPECT_EQ(Retract("b1").closed(0).status_reason(), "b2 collapsed when b1 was retracted");
  EXPECT_THAT(IdsOf(Restore("b1").opened()), ElementsAre("c1"));
  EXPECT_EQ(SetConfidence("b1", "0.5").closed(0).status_reason(), "b2 is at 0.5, below the threshold of 0.7");
  EXPECT_THAT(IdsOf(SetConfidence("b1", "0.7").opened()), ElementsAre("c1"));
}

TEST_F(ContradictionsTest, ADoubtedBeliefIsCheckedWhenItRises) {
  Observe("header size is 24 bytes", "confidence: 0.5");
  const auto added = Observe("header size is 32 bytes");
  EXPECT_THAT(added.outcome().opened(), IsEmpty());
  EXPECT_THAT(IdsOf(added.analysis().disagrees_with()), ElementsAre("b1"));
  EXPECT_EQ(SetConfidence("b1", "0.9").total_opened(), 1);
}

TEST_F(ContradictionsTest, AmendedClaimsOpenAndResolve) {
  Observe("first reading", "claims: 'retries = 3'");
  Observe("second look");
  EXPECT_EQ(Do(&Engine::UpdateBelief, "belief_id: 'b2' claims { claims: 'retries = 5' }").outcome().total_opened(), 1);
  EXPECT_EQ(Do(&Engine::UpdateBelief, "belief_id: 'b1' claims {}").outcome().total_closed(), 1);
}

TEST_F(ContradictionsTest, ABeliefOpensThreeAndClosingOneRefills) {
  for (int source = 1; source <= 5; ++source) Observe("report " + std::to_string(source), "claims: 'retries = 3'");
  const auto added = Observe("the odd one out", "claims: 'retries = 9'");
  ASSERT_EQ(added.outcome().total_opened(), 3);
  EXPECT_THAT(added.outcome().opened(0).belief_ids(), ElementsAre("b5", "b6"));
  EXPECT_EQ(added.analysis().unopened_conflicts(), 2);
  EXPECT_FALSE(RescanChangesAnything());

  const v1::Outcome ignored = Do(&Engine::IgnoreContradiction, "contradiction_id: 'c1' reason: 'old'").outcome();
  ASSERT_THAT(IdsOf(ignored.opened()), ElementsAre("c4"));
  EXPECT_THAT(ignored.opened(0).belief_ids(), ElementsAre("b2", "b6"));
  EXPECT_THAT(IdsOf(Retract("b4").opened()), ElementsAre("c5"));
  EXPECT_EQ(Retract("b6").total_closed(), 3);
}

TEST_F(ContradictionsTest, NoiseIsRecordedAsResolved) {
  Observe("first run", "claims: 'latency = 100.0 ms'");
  const v1::Outcome outcome = Observe("second run", "claims: 'latency = 100.4 ms'").outcome();
  EXPECT_EQ(outcome.verdict(), v1::VERDICT_PROCEED);
  ASSERT_THAT(outcome.closed(), SizeIs(1));
  EXPECT_EQ(outcome.closed(0).severity(), v1::SEVERITY_LOW);
  Retract("b1");
  EXPECT_THAT(Restore("b1").opened(), IsEmpty());
  EXPECT_EQ(OutcomeFor("ann", "seen_revision: 0").total_news(), 0);
}

TEST_F(ContradictionsTest, AChangeOutdatesUntilItIsRetracted) {
  Observe("header size is 24 bytes");
  Add("ACTION", "rebuilt the file", "read_only: false");
  EXPECT_THAT(Observe("header size is 32 bytes").analysis().outdates(), ElementsAre("b1"));
  EXPECT_EQ(Get("b1").outdated_by(), "b2");
  EXPECT_THAT(IdsOf(Retract("b2").opened()), ElementsAre("c1"));
  EXPECT_EQ(Get("b1").outdated_by(), "");
  EXPECT_THAT(IdsOf(Restore("b2").closed()), ElementsAre("c1"));
  EXPECT_EQ(Get("b1").outdated_by(), "b2");
}

TEST_F(ContradictionsTest, ALaterFixResolvesAFailedExpectationUnlessACallerReopensIt) {
  TellTheFoundingStory();
  Add("ACTION", "fixed the loop bound", "read_only: false");
  const v1::Outcome mended = Observe("Layer 2 weights have RMS=1.0").outcome();
  ASSERT_THAT(IdsOf(mended.closed()), ElementsAre("c1"));
  EXPECT_THAT(mended.closed(0).status_reason(), HasSubstr("b5"));
  EXPECT_EQ(mended.verdict(), v1::VERDICT_PROCEED);
  Do(&Engine::ReopenContradiction, "contradiction_id: 'c1'");
  EXPECT_FALSE(RescanChangesAnything());
}

TEST_F(ContradictionsTest, AMismatchThatOpensLateSeesThatItWasMended) {
  Add("ACTION", "tuned the pool", "read_only: false");
  Add("EXPECTATION", "it settles", "claims: 'errors = 0' depends_on { id: 'b1' }");
  Observe("a doubtful look", "claims: 'errors = 7' confidence: 0.4");
  Add("ACTION", "tuned it again", "read_only: false");
  Observe("a good look", "claims: 'errors = 0'");
  const v1::Outcome outcome = SetConfidence("b3", "0.95");
  EXPECT_THAT(outcome.opened(), IsEmpty());
  EXPECT_THAT(IdsOf(outcome.closed()), ElementsAre("c1"));
}

TEST_F(ContradictionsTest, ResolvingByRetractionIsOneCommit) {
  Add("ASSUMPTION", "the probe is calibrated");
  Observe("header size is 24 bytes", "depends_on { id: 'b1' }");
  Observe("header size is 32 bytes");
  Observe("it is raining");
  const std::string request =
      "contradiction_id: 'c1' reason: 'bad probe' options { author: 'ann' } retract_belief_id: ";
  EXPECT_THAT(Try(&Engine::ResolveContradiction, request + "'b4'"),
              Fails(v1::ERROR_REASON_INVALID_FIELD, "neither a member"));
  const auto resolved = Do(&Engine::ResolveContradiction, request + "'b1'");
  EXPECT_EQ(resolved.revision(), 5);
  EXPECT_EQ(resolved.contradiction().status_author(), "ann");
  EXPECT_EQ(Get("b1").retraction().reason(), "bad probe");
  EXPECT_FALSE(Do(&Engine::ResolveContradiction, request + "'b1'").outcome().changed());
  EXPECT_FALSE(RescanChangesAnything());
  EXPECT_THAT(IdsOf(Restore("b1").opened()), ElementsAre("c1"));
}

TEST_F(ContradictionsTest, OnlyARestoredMemberReopensWhatACallerResolved) {
  Disagree();
  EXPECT_THAT(Try(&Engine::ResolveContradiction, "contradiction_id: 'c1'"),
              Fails(v1::ERROR_REASON_INVALID_FIELD, "reason"));
  Do(&Engine::ResolveContradiction, "contradiction_id: 'c1' reason: 'two formats'");
  SetConfidence("b1", "0.1");
  EXPECT_THAT(SetConfidence("b1", "0.9").opened(), IsEmpty());
  EXPECT_FALSE(RescanChangesAnything());
  Retract("b1");
  EXPECT_THAT(IdsOf(Restore("b1").opened()), ElementsAre("c1"));
}

TEST_F(ContradictionsTest, AnIgnoredOneStaysClosedUntilACallerReopensIt) {
  Disagree();
  Do(&Engine::IgnoreContradiction, "contradiction_id: 'c1' reason: 'harmless'");
  EXPECT_THAT(Try(&Engine::InvestigateContradiction, "contradiction_id: 'c1'"),
              Fails(v1::ERROR_REASON_WRONG_STATE, "closed"));
  Retract("b1");
  EXPECT_THAT(Try(&Engine::ReopenContradiction, "contradiction_id: 'c1'"),
              Fails(v1::ERROR_REASON_WRONG_STATE, "b1 was retracted"));
  EXPECT_THAT(Restore("b1").opened(), IsEmpty());
  EXPECT_THAT(IdsOf(Do(&Engine::ReopenContradiction, "contradiction_id: 'c1'").outcome().opened()), ElementsAre("c1"));
  EXPECT_THAT(Try(&Engine::GetContradiction, "contradiction_id: 'c01'"),
              Fails(v1::ERROR_REASON_CONTRADICTION_NOT_FOUND, "c01"));
}

TEST_F(ContradictionsTest, AReportedOneHasTheSameLifecycle) {
  Add("ASSUMPTION", "the endpoint is idempotent");
  Observe("replaying it billed the card twice");
  const std::string report =
      "belief_ids: ['b2', 'b1'] description: 'a replay had an effect' model: 'nli' score: 0.9 options { author: "
      "'judge' }";
  const v1::Contradiction reported = Do(&Engine::ReportContradiction, report).contradiction();
  EXPECT_EQ(reported.pattern(), v1::PATTERN_ASSUMPTION_VIOLATION);
  EXPECT_EQ(reported.report().author(), "judge");
  EXPECT_EQ(reported.suspects(0).belief_id(), "b1");
  EXPECT_FALSE(RescanChangesAnything());
  EXPECT_EQ(Retract("b1").total_closed(), 1);
  EXPECT_FALSE(Do(&Engine::ReportContradiction, report).outcome().changed());
  EXPECT_EQ(Restore("b1").total_opened(), 1);

  Observe("it may be raining", "confidence: 0.2");
  EXPECT_THAT(Try(&Engine::ReportContradiction, "belief_ids: ['b1', 'b3'] description: 'x'"),
              Fails(v1::ERROR_REASON_WRONG_STATE, "threshold"));
  EXPECT_THAT(Try(&Engine::ReportContradiction, "belief_ids: ['b1', 'b1'] description: 'x'"),
              Fails(v1::ERROR_REASON_INVALID_FIELD, "two"));
}

TEST_F(ContradictionsTest, CheckingABeliefLeavesNoTrace) {
  Observe("header size is 24 bytes");
  const std::string before = Snapshot();
  const auto checked =
      Do(&Engine::CheckBelief, "belief " + Said("OBSERVATION", "header size is 32 bytes", "depends_on { id: 'b1' }"));
  ASSERT_THAT(checked.contradictions(), SizeIs(1));
  EXPECT_THAT(checked.contradictions(0).belief_ids(), ElementsAre("b1", "b2"));
  EXPECT_EQ(Snapshot(), before);
  const auto added = Observe("it is raining");
  EXPECT_EQ(added.belief().id(), "b2");
  EXPECT_THAT(Open(), IsEmpty());
}

TEST_F(ContradictionsTest, SettingsOpenAndResolveWhatFollowsFromThem) {
  Disagree();
  const auto set = [&](const std::string& text) { return Do(&Engine::UpdateSettings, text).outcome(); };
  EXPECT_EQ(set("disable_patterns: PATTERN_MEASUREMENT_CONFLICT").total_closed(), 1);
  EXPECT_THAT(Observe("header size is 48 bytes").outcome().opened(), IsEmpty());
  EXPECT_EQ(set("enable_patterns: PATTERN_MEASUREMENT_CONFLICT").total_opened(), 3);
  EXPECT_EQ(set("threshold: 0.99").total_closed(), 3);
  EXPECT_FALSE(set("threshold: 0.99").changed());
  EXPECT_THAT(Try(&Engine::UpdateSettings, "threshold: 2"), Fails(v1::ERROR_REASON_INVALID_FIELD, "from 0 to 1"));
}

TEST_F(ContradictionsTest, ListsGoMostSevereFirstAndPagesSurviveWrites) {
  TellTheFoundingStory();
  Disagree();
  Observe("test_io passes");
  Observe("test_io fails");
  EXPECT_THAT(Open(), ElementsAre("c1", "c3", "c2"));
  const auto first = Do(&Engine::ListContradictions, "page_size: 2");
  Retract("b3");
  EXPECT_THAT(IdsOf(Do(&Engine::ListContradictions, "page_token: '" + first.next_page_token() + "'").contradictions()),
              ElementsAre("c2"));
  EXPECT_EQ(Do(&Engine::ListContradictions, "include_closed: true min_severity: SEVERITY_HIGH").total(), 1);
  EXPECT_THAT(IdsOf(Do(&Engine::ListContradictions, "belief_id: 'b4'").contradictions()), ElementsAre("c2"));
  EXPECT_THAT(Try(&Engine::ListHistory, "page_token: '" + first.next_page_token() + "'"),
              Fails(v1::ERROR_REASON_INVALID_FIELD, "page_token"));
}

TEST_F(ContradictionsTest, CandidatesAreSortedIntoThoseWorthAJudgementAndTheRest) {
  Disagree();
  Add("ASSUMPTION", "the header is padded for alignment");
  const std::string request = "belief_id: 'b2' candidate_ids: ['b1', 'b2', 'b3'] ";
  const auto undecided = Do(&Engine::FindRelatedBeliefs, request);
  ASSERT_THAT(undecided.related(), SizeIs(1));
  EXPECT_EQ(undecided.related(0).belief().id(), "b3");
  const auto earlier = Do(&Engine::FindRelatedBeliefs, request + "earlier_only: true include_skipped: true");
  ASSERT_THAT(earlier.related(), SizeIs(1));
  EXPECT_EQ(earlier.related(0).comparability(), v1::COMPARABILITY_ALREADY_DECIDED);
}

TEST_F(ContradictionsTest, OnlyThoseWhoRestOnACriticalOneAreHalted) {
  TellTheFoundingStory("author: 'ann'");
  EXPECT_EQ(Add("INFERENCE", "training is safe", "", "author: 'bob'").outcome().verdict(), v1::VERDICT_WARN);
  EXPECT_EQ(Add("INFERENCE", "we can ship", "depends_on { id: 'b4' }", "author: 'cy'").outcome().verdict(),
            v1::VERDICT_WARN);
  Do(&Engine::AddDependencies, "edges { belief_id: 'b4' depends_on { id: 'b2' } }");
  EXPECT_EQ(OutcomeFor("cy").verdict(), v1::VERDICT_HALT);
  Retract("b4");
  EXPECT_EQ(OutcomeFor("cy").verdict(), v1::VERDICT_WARN);
  Restore("b4");
  EXPECT_EQ(OutcomeFor("cy").verdict(), v1::VERDICT_HALT);
  const auto taken = Do(&Engine::InvestigateContradiction, "contradiction_id: 'c1' options { author: 'ann' }");
  EXPECT_EQ(taken.outcome().verdict(), v1::VERDICT_PROCEED);
  EXPECT_THAT(Open(), ElementsAre("c1"));
}

TEST_F(ContradictionsTest, NewsTellsOfContradictionsAndOfOnesOwnLostPremises) {
  Add("ASSUMPTION", "the clock is right", "", "author: 'ann'");
  Add("INFERENCE", "the token has expired", "depends_on { id: 'b1' }", "author: 'bob'");
  Disagree();
  Do(&Engine::RetractBelief, "belief_id: 'b1' options { author: 'cy' }");
  Restart();
  const auto kinds_for = [&](const std::string& author, int seen) {
    std::vector<v1::EventKind> kinds;
    const v1::Outcome outcome = OutcomeFor(author, "seen_revision: " + std::to_string(seen));
    for (const v1::Event& event : outcome.news()) kinds.push_back(event.kind());
    return kinds;
  };
  EXPECT_THAT(kinds_for("bob", 2), ElementsAre(v1::EVENT_KIND_BELIEF_RETRACTED, v1::EVENT_KIND_CONTRADICTION_OPENED));
  EXPECT_THAT(kinds_for("ann", 4), ElementsAre(v1::EVENT_KIND_BELIEF_RETRACTED));
  EXPECT_THAT(kinds_for("cy", 2), ElementsAre(v1::EVENT_KIND_CONTRADICTION_OPENED));
  EXPECT_THAT(kinds_for("bob", 5), IsEmpty());
  EXPECT_THAT(OutcomeFor("bob").news(), IsEmpty());
}

}  // namespace
}  // namespace forge::session
