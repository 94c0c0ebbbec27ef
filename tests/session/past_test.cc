// Reads as of an earlier revision, and lists that begin with the latest.
#include "tests/session/fixture.h"

namespace forge::session {
namespace {

using ::testing::ElementsAre;

class Past : public EngineTest {
 protected:
  Past() {
    Step(&Engine::AddBeliefs, R"(beliefs { kind: 3 statement: "Low" claims: "x = 1" }
                                 beliefs { kind: 2 statement: "So" depends_on { id: "b1" } })");
    Step(&Engine::AddBelief, R"(belief { kind: 1 statement: "High" claims: "x = 2" })");
    Step(&Engine::RetractBelief, "belief_id: 'b1'");
    Step(&Engine::UpdateInvestigation, "goal: 'Why' cause_id: 'b3'");
    Step(&Engine::RestoreBelief, "belief_id: 'b1'");
  }

  template <typename Request, typename Response>
  void Step(Method<Request, Response> method, const std::string& request) {
    Do(method, request);
    seen_.push_back(Reads(""));
  }

  std::string Reads(const std::string& when) {
    return Do(&Engine::GetSessionStatus, when).DebugString() + Do(&Engine::ListBeliefs, when).DebugString() +
           Do(&Engine::ListContradictions, when + " include_closed: true").DebugString() +
           Do(&Engine::GetImpact, when + " belief_id: 'b1'").DebugString() +
           Do(&Engine::ListHistory, when).DebugString() +
           Do(&Engine::RenderGraph, when + " format: GRAPH_FORMAT_BELIEFS").DebugString();
  }

  std::vector<std::string> seen_;  // After each revision.
};

TEST_F(Past, AReadGivesWhatItGaveThen) {
  for (const size_t revision : {2, 5, 1, 1, 4, 3}) {
    EXPECT_EQ(Reads("at_revision: " + std::to_string(revision)), seen_[revision - 1]) << revision;
  }
  EXPECT_EQ(Reads(""), seen_.back());
  EXPECT_THAT(Try(&Engine::ListBeliefs, "at_revision: 6"), Fails(v1::ERROR_REASON_INVALID_FIELD, "is at revision 5"));
}

TEST_F(Past, ADeletedSessionsPastGoesWithIt) {
  Do(&Engine::ListBeliefs, "at_revision: 1");
  Do(&Engine::DeleteSession);
  EXPECT_THAT(Try(&Engine::ListBeliefs, "at_revision: 1"), Fails(v1::ERROR_REASON_SESSION_NOT_FOUND, ""));
  Do(&Engine::AddBelief, "belief { id: 'new' kind: 1 statement: 'Anew' }");
  EXPECT_THAT(IdsOf(Do(&Engine::ListBeliefs, "at_revision: 1").beliefs()), ElementsAre("new"));
}

TEST_F(Past, TheHistoryCanBePagedBackwards) {
  for (const std::string filter : {"", "belief_id: 'b1'", "from_revision: 2 at_revision: 4"}) {
    std::vector<std::string> forwards;
    for (const auto all = Do(&Engine::ListHistory, filter); const v1::Event& event : all.events())
      forwards.push_back(event.summary());
    std::vector<std::string> backwards;
    std::string token;
    do {
      const auto page =
          Do(&Engine::ListHistory, filter + " latest_first: true page_size: 2 page_token: '" + token + "'");
      for (const v1::Event& event : page.events()) backwards.insert(backwards.begin(), event.summary());
      token = page.next_page_token();
    } while (!token.empty());
    EXPECT_GT(forwards.size(), 2);
    EXPECT_EQ(backwards, forwards) << filter;
  }
}

TEST_F(Past, TheBeliefsOfAPictureNameOnlyEachOther) {
  const auto whole = Do(&Engine::RenderGraph, "format: GRAPH_FORMAT_BELIEFS");
  EXPECT_THAT(IdsOf(whole.beliefs(1).depends_on()), ElementsAre("b1"));
  const auto cut = Do(&Engine::RenderGraph, "format: GRAPH_FORMAT_BELIEFS focus_id: 'b2' max_beliefs: 1");
  EXPECT_THAT(IdsOf(cut.beliefs()), ElementsAre("b2"));
  EXPECT_TRUE(cut.beliefs(0).depends_on().empty());
  EXPECT_THAT(cut.note(), ::testing::HasSubstr("Showing 1 of 3"));
}

}  // namespace
}  // namespace forge::session
