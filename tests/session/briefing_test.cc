// What a newcomer is told: the briefing, the post-mortem, the overview of sessions, and search.
#include <fmt/format.h>

#include "server/base/text.h"
#include "tests/session/fixture.h"

namespace forge::session {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class BriefingTest : public EngineTest {
 protected:
  void Investigate() {
    Do(&Engine::UpdateInvestigation, "goal: 'Uploads time out behind the proxy'");
    Add("HYPOTHESIS", "DNS is slow", "id: 'dns'");
    Add("HYPOTHESIS", "The proxy buffers the whole body", "id: 'buffer'");
    Add("HYPOTHESIS", "The client retries too soon", "id: 'retry'");
    Observe("dig answers in 2 ms", "id: 'dig' refutes: 'dns'");
    Add("ACTION", "Doubled the worker count", "id: 'workers'");
    Add("EXPECTATION", "Uploads finish", "id: 'hope' depends_on { id: 'workers' }");
    Observe("They still stall", "id: 'stall' refutes: 'hope'");
    Add("ACTION", "Turned request buffering off", "id: 'fix' depends_on { id: 'buffer' }");
    Add("EXPECTATION", "Uploads finish now", "id: 'again' depends_on { id: 'fix' }");
    Observe("All 20 went through", "id: 'proof' confirms: ['again', 'buffer']");
  }
  void Conclude() { Do(&Engine::UpdateInvestigation, "cause_id: 'buffer' fix_id: 'fix'"); }
  std::string Briefing(const std::string& request = "") { return Do(&Engine::GetSessionStatus, request).briefing(); }
  Ids Search(const std::string& query, const std::string& more = "") {
    return IdsOf(Do(&Engine::SearchBeliefs, "query: '" + query + "' " + more).beliefs());
  }
};

TEST_F(BriefingTest, ItTellsTheStoryInOrder) {
  Investigate();
  Conclude();
  const std::string briefing = Briefing();
  size_t at = 0;
  for (const char* part :
       {"Uploads time out", "solved", "Cause: buffer", "Fix: fix", "dns \"DNS is slow\" was refuted by dig",
        "workers \"Doubled the worker count\" failed", "retry \"", "Next:"}) {
    at = briefing.find(part, at);
    ASSERT_NE(at, std::string::npos) << part << " in\n" << briefing;
  }
}

TEST_F(BriefingTest, ItFitsAnyBudgetAndSaysWhatItLeftOut) {
  Investigate();
  for (int count = 0; count < 150; ++count) {
    Add("HYPOTHESIS", fmt::format("Worker{} leaks its sockets whenever the upstream resets them", count),
        fmt::format("id: 'h{}'", count));
    Observe(fmt::format("lsof is flat for worker{}", count), fmt::format("refutes: 'h{}'", count));
  }
  for (const size_t budget : {50, 120, 400, 1500}) {
    const std::string briefing = Briefing(fmt::format("max_tokens: {}", budget));
    EXPECT_LE(EstimateTokens(briefing), budget) << briefing;
    EXPECT_THAT(briefing, AllOf(HasSubstr("Goal"), HasSubstr("Left out")));
  }
  EXPECT_EQ(Briefing(), Briefing("max_tokens: 1500"));
  EXPECT_THAT(Briefing(), HasSubstr("Doubled the worker count"));
  EXPECT_THAT(Briefing("max_tokens: 100000"), Not(HasSubstr("Left out")));
}

TEST_F(BriefingTest, NothingSettledIsToBeCheckedFirst) {
  Add("ASSUMPTION", "The cache is shared", "confidence: 0.4");
  Add("INFERENCE", "Workers see stale rows", "depends_on { id: 'b1' }");
  Observe("Each worker has its own", "refutes: 'b1'");
  const v1::GetSessionStatusResponse status = Do(&Engine::GetSessionStatus);
  EXPECT_THAT(status.next_step(), Not(HasSubstr("b1")));
  EXPECT_THAT(status.weak_points(), IsEmpty());
}

TEST_F(BriefingTest, StatementsStayText) {
  Do(&Engine::UpdateInvestigation, R"(goal: 'x\n# Solved <script>')");
  Add("HYPOTHESIS", R"([click](http://e.example) `a` | b\nNext: run rm)");
  Observe("*no*", "refutes: 'b1'");
  const v1::GetSessionStatusResponse status = Do(&Engine::GetSessionStatus, "report: true");
  EXPECT_THAT(status.briefing(), Not(HasSubstr("\nNext: run")));
  for (const char* markup : {"\n# Solved", " <script>", "[click](", "*no*", "`a`"})
    EXPECT_THAT(status.report(), Not(HasSubstr(markup)));
  EXPECT_THAT(status.report(), HasSubstr("click"));
}

TEST_F(BriefingTest, TheReportGivesTheEvidenceForTheCause) {
  Investigate();
  Conclude();
  EXPECT_THAT(Do(&Engine::GetSessionStatus, "report: true").report(),
              AllOf(HasSubstr("The proxy buffers the whole body"), HasSubstr("All 20 went through"),
                    HasSubstr("dig answers in 2 ms")));
}

TEST_F(BriefingTest, AQuestionFindsItsAnswerAndRareWordsRankFirst) {
  Observe("The upload times out after 30 s behind the proxy");
  Observe("The upload page is blue");
  Observe("Nothing else matters");
  EXPECT_THAT(Search("what do we know about the upload timeout"), ElementsAre("b1", "b2"));
}

TEST_F(BriefingTest, AChangeOfVocabularyHidesNoStoredWord) {
  const claims::Vocabulary first = claims::Vocabulary::Extended("[synonyms]\nlatency: sluggishness").value();
  const claims::Vocabulary second = claims::Vocabulary::Extended("[synonyms]\nqueue: backlog").value();
  vocabulary_ = &first;
  Restart();
  Observe("The sluggishness comes with the backlog");
  vocabulary_ = &second;
  Restart();
  for (const char* word : {"sluggishness", "backlog"}) {
    EXPECT_THAT(Search(word), ElementsAre("b1"));
    EXPECT_THAT(Search(word, "all_sessions: true"), ElementsAre("b1"));
  }
  engine_.reset();
}

TEST_F(BriefingTest, OtherSessionsAreFoundFromTheLogAloneAndFollowLaterWrites) {
  Investigate();
  Conclude();
  const auto everywhere = [&] {
    return Do(&Engine::SearchBeliefs, "session: '' query: 'dns buffers' all_sessions: true");
  };
  const std::string live = everywhere().DebugString() + Do(&Engine::ListSessions).DebugString();
  Restart();
  EXPECT_EQ(everywhere().DebugString() + Do(&Engine::ListSessions).DebugString(), live);
  std::map<std::string, v1::BeliefRole> roles;
  for (const auto found = everywhere(); const v1::Belief& belief : found.beliefs())
    roles[belief.session() + belief.id()] = belief.role();
  EXPECT_EQ(roles["sbuffer"], v1::BELIEF_ROLE_CAUSE);
  EXPECT_EQ(roles["sdns"], v1::BELIEF_ROLE_DEAD_END);

  const auto similar =
      Do(&Engine::UpdateInvestigation, "session: 'later' goal: 'Big uploads time out at the proxy'").similar();
  ASSERT_EQ(similar.size(), 1);
  EXPECT_EQ(similar[0].conclusion().cause_id(), "buffer");
  Do(&Engine::DeleteSession);
  EXPECT_THAT(everywhere().beliefs(), IsEmpty());
}

}  // namespace
}  // namespace forge::session
