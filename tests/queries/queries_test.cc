// Lists, pages, bounds and refusals. tests/scenarios checks that the answers agree with one another.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "server/api/errors.h"
#include "tests/queries/investigation.h"

namespace forge::session {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Queries : public Investigation {
 protected:
  // n0 to n<length>, each resting on the one before.
  void AddChain(int length) {
    std::vector<std::string> lines = {"n0 assumption"};
    for (int i = 1; i <= length; ++i) lines.push_back(fmt::format("n{} inference <- n{}", i, i - 1));
    AddAll(lines);
  }

  void Claim(const std::string& id, const std::string& claim) {
    Do(&Engine::AddBelief,
       fmt::format("belief {{ id: '{}' kind: BELIEF_KIND_OBSERVATION statement: 'See?' claims: '{}' }}", id, claim));
  }

  std::string List(const std::string& request) { return Listed(AllPages(&Engine::ListBeliefs, request).beliefs()); }

  // Records one more belief each time that it is called.
  std::function<void()> Writer(const std::string& rest_of_line) {
    return [this, rest_of_line] { AddAll({fmt::format("w{} {}", ++written_, rest_of_line)}); };
  }

 private:
  int written_ = 0;
};

MATCHER_P2(Refuses, reason, field, "") {
  return !arg.ok() && DetailsOf(arg.status()).reason == reason && DetailsOf(arg.status()).field == field;
}
auto RefusesField(const std::string& field) { return Refuses(v1::ERROR_REASON_INVALID_FIELD, field); }

TEST_F(Queries, ABeliefComesWithItsPremisesAndItsFirstDependents) {
  std::vector<std::string> lines = {"a observation", "b observation", "hub inference <- b#other a"};
  for (int i = 0; i < 60; ++i) lines.push_back(fmt::format("d{} inference <- hub", i));
  AddAll(lines);
  const auto reply = Do(&Engine::GetBelief, "belief_id: 'hub'");
  EXPECT_EQ(reply.revision(), 1);
  EXPECT_EQ(Listed(reply.premises()), "a b");
  EXPECT_EQ(Listed(reply.belief().depends_on()), "a b");
  EXPECT_EQ(reply.dependents_size(), 50);
  EXPECT_EQ(reply.belief().dependent_count(), 60);
}

TEST_F(Queries, BeliefsAreListedInThreeOrdersAndFiltered) {
  AddAll({"top inference <- mid", "mid inference <- base", "base assumption"}, "ana");
  AddAll({"seen observation", "gone observation", "fallen inference <- gone"}, "ben");
  Do(&Engine::RetractBelief, "belief_id: 'gone'");
  EXPECT_EQ(List("page_size: 4"), "top mid base seen gone fallen");
  EXPECT_EQ(List("page_size: 4 order: BELIEF_ORDER_LATEST_FIRST"), "fallen gone seen base mid top");
  EXPECT_EQ(List("page_size: 4 order: BELIEF_ORDER_TOPOLOGICAL"), "base seen gone mid fallen top");
  EXPECT_EQ(List("page_size: 1 kinds: [BELIEF_KIND_ASSUMPTION, BELIEF_KIND_OBSERVATION]"), "base seen gone");
  EXPECT_EQ(List("states: [BELIEF_STATE_RETRACTED, BELIEF_STATE_COLLAPSED]"), "gone fallen");
  EXPECT_EQ(List("depth: 0 author: 'ben' order: BELIEF_ORDER_LATEST_FIRST"), "gone seen");
  EXPECT_EQ(List("depth: 7"), "");
  EXPECT_EQ(Do(&Engine::ListBeliefs, "page_size: 1 kinds: BELIEF_KIND_INFERENCE").total(), 3);
}

TEST_F(Queries, PagesNeitherRepeatNorSkipWhileOthersWrite) {
  AddAll({"root assumption", "a inference <- root*0.9", "b inference <- root*0.8", "c inference <- root*0.7"});
  const std::string latest = "page_size: 2 order: BELIEF_ORDER_LATEST_FIRST";
  EXPECT_EQ(Listed(AllPages(&Engine::ListBeliefs, latest, Writer("observation")).beliefs()), "c b a root");
  // Each newcomer ranks ahead of the cursor, and would push an entry into the next page if tokens were offsets.
  EXPECT_EQ(
      Listed(AllPages(&Engine::GetImpact, "belief_id: 'root' page_size: 1", Writer("inference <- root")).affected()),
      "a b c");
  const auto retract_first = [&] { Do(&Engine::RetractBelief, "belief_id: 'a'"); };
  const std::string live = "page_size: 2 kinds: BELIEF_KIND_INFERENCE states: BELIEF_STATE_LIVE";
  EXPECT_EQ(Listed(AllPages(&Engine::ListBeliefs, live, retract_first).beliefs()), "a b c w2 w3");
}

TEST_F(Queries, APageTokenOutlivesARestart) {
  AddChain(5);
  EXPECT_EQ(Listed(AllPages(&Engine::TraceBelief, "belief_id: 'n4' page_size: 3", [&] { Restart(); }).beliefs()),
            "n4 n3 n2 n1 n0");
}

TEST_F(Queries, ATokenFromAnotherListIsRefused) {
  AddChain(5);
  const std::string token =
      fmt::format(" page_token: '{}'", Do(&Engine::GetImpact, "belief_id: 'n0' page_size: 1").next_page_token());
  EXPECT_TRUE(Try(&Engine::GetImpact, "belief_id: 'n0'" + token).ok());
  EXPECT_THAT(Try(&Engine::GetImpact, "belief_id: 'n1'" + token), RefusesField("page_token"));
  EXPECT_THAT(Try(&Engine::ListBeliefs, token), RefusesField("page_token"));
  EXPECT_THAT(Try(&Engine::ListWeakPoints, "page_token: 'nonsense'"), RefusesField("page_token"));
}

TEST_F(Queries, BadRequestsNameTheFieldAtFault) {
  AddChain(1);
  const auto unknown = [](const char* field) { return Refuses(v1::ERROR_REASON_BELIEF_NOT_FOUND, field); };
  EXPECT_THAT(Try(&Engine::GetBelief, "belief_id: 'b999'"), unknown("belief_id"));
  EXPECT_THAT(Try(&Engine::ListFoundations, "belief_id: 'b999'"), unknown("belief_id"));
  EXPECT_THAT(Try(&Engine::FindPaths, "from_id: 'n1' to_id: 'b999'"), unknown("to_id"));
  EXPECT_THAT(Try(&Engine::RenderGraph, "focus_id: 'b999'"), unknown("focus_id"));
  EXPECT_THAT(Try(&Engine::RenderGraph, "format: 9"), RefusesField("format"));
  EXPECT_THAT(Try(&Engine::ListBeliefs, "order: 9"), RefusesField("order"));
  EXPECT_THAT(Try(&Engine::ListBeliefs, "kinds: 99"), RefusesField("kinds"));
  EXPECT_THAT(Try(&Engine::ListBeliefs, "states: -1"), RefusesField("states"));
  EXPECT_THAT(Try(&Engine::SearchBeliefs, "query: ' ? '"), RefusesField("query"));
  for (const std::string number : {"nan", "1.5", "-0.1"}) {
    EXPECT_THAT(Try(&Engine::PreviewConfidence, "belief_id: 'n0' confidence: " + number), RefusesField("confidence"));
  }
}

TEST_F(Queries, SearchRanksByTheWordsSharedInAnyOrderCaseOrInflection) {
  AddAll({"a observation: The worker dropped two connections", "b observation: The proxy keeps its connection",
          "c inference: Connection pooling makes the proxy drop requests"});
  const auto search = [&](const std::string& query) {
    return Listed(AllPages(&Engine::SearchBeliefs, "page_size: 1 query: '" + query + "'").beliefs());
  };
  EXPECT_EQ(search("CONNECTIONS"), "c b a");
  EXPECT_EQ(search("connection dropping"), "c a b");
  EXPECT_EQ(search("proxy worker"), "a c b");
  EXPECT_EQ(search("kernel"), "");
}

TEST_F(Queries, NamesComeAlphabeticallyWithTheLatestLiveClaim) {
  Claim("a", "queue.depth < 9");
  Claim("b", "Queue.Depth = 4");
  Claim("c", "queue.depth = 4");
  Claim("d", "cache.enabled");
  AddAll({"e observation: The header size is 24 bytes"});
  Do(&Engine::RetractBelief, "belief_id: 'c'");

  const auto written = AllPages(&Engine::ListClaimNames, "page_size: 1");
  ASSERT_EQ(Listed(written.names()), "d b");
  EXPECT_EQ(written.names(1).belief_count(), 2);
  EXPECT_THAT(written.names(1).claim(), HasSubstr("= 4"));
  EXPECT_TRUE(written.names(1).written());
  EXPECT_EQ(Listed(Do(&Engine::ListClaimNames, "contains: 'CACHE'").names()), "d");
  const auto read = Do(&Engine::ListClaimNames, "contains: 'header' include_read: true");
  ASSERT_EQ(Listed(read.names()), "e");
  EXPECT_FALSE(read.names(0).written());
}

TEST_F(Queries, LongPathsKeepTheirEndsAndTheirTrueLength) {
  AddChain(300);
  const auto impact = Do(&Engine::GetImpact, "belief_id: 'n0' page_size: 5000");
  ASSERT_EQ(impact.affected_size(), 300);
  EXPECT_THAT(impact.affected(1).path(), ElementsAre("n2", "n1", "n0"));
  const auto& far = impact.affected(299);
  ASSERT_EQ(far.path_size(), 32);
  EXPECT_EQ(far.path(30) + " " + far.path(31), "n270 n0");
  EXPECT_EQ(far.path_length(), 300);

  const auto path = Do(&Engine::FindPaths, "from_id: 'n300' to_id: 'n0'").paths(0);
  ASSERT_EQ(path.belief_ids_size(), 200);
  EXPECT_EQ(path.belief_ids(198) + " " + path.belief_ids(199), "n102 n0");
  EXPECT_EQ(path.length(), 300);
}

TEST_F(Queries, ALadderOfCountlessPathsAnswersUpToTheLimit) {
  std::vector<std::string> lines = {"l0 assumption", "r0 assumption"};
  for (int i = 1; i <= 61; ++i) {
    for (const char side : {'l', 'r'})
      lines.push_back(fmt::format("{0}{1} inference <- l{2} r{2}*0.9", side, i, i - 1));
  }
  AddAll(lines);
  const auto reply = Do(&Engine::FindPaths, "from_id: 'l61' to_id: 'l0' limit: 5000");
  EXPECT_EQ(reply.paths_size(), 100);
  EXPECT_TRUE(reply.more());
  EXPECT_EQ(Do(&Engine::TraceBelief, "belief_id: 'l61'").total(), 123);
}

TEST_F(Queries, LongStatementsShortenAPageAndNotTheList) {
  std::vector<std::string> lines;
  for (int i = 0; i < 100; ++i) lines.push_back(fmt::format("n{} observation: {}?", i, std::string(16'000, 'x')));
  AddAll(lines);
  const auto page = Do(&Engine::ListBeliefs, "page_size: 1000");
  EXPECT_LT(page.beliefs_size(), 100);
  EXPECT_EQ(AllPages(&Engine::ListBeliefs, "page_size: 1000").beliefs_size(), 100);
  EXPECT_LT(Do(&Engine::GetSessionStatus).ByteSizeLong(), 8'000);
}

TEST_F(Queries, ALongQueryStopsWhenItsCallerLeavesPartWay) {
  AddChain(9'000);
  // Counts how often the same call asks on a session too small to be interrupted, and leaves at the next asking.
  Do(&Engine::AddBelief, "session: 'small' belief { id: 'n0' kind: BELIEF_KIND_ASSUMPTION statement: 'So?' }");
  int asked = 0;
  ASSERT_TRUE(
      Try(&Engine::GetImpact, "session: 'small' belief_id: 'n0'", {.cancelled = [&] { return ++asked < 0; }}).ok());
  const auto interrupted = [&](auto method, const std::string& request) {
    int patience = asked;
    return absl::IsCancelled(Try(method, request, {.cancelled = [&] { return patience-- <= 0; }}).status());
  };
  EXPECT_TRUE(interrupted(&Engine::GetImpact, "belief_id: 'n0'"));
  EXPECT_TRUE(interrupted(&Engine::TraceBelief, "belief_id: 'n9000'"));
  EXPECT_TRUE(interrupted(&Engine::FindPaths, "from_id: 'n9000' to_id: 'n0'"));
  EXPECT_TRUE(interrupted(&Engine::PreviewConfidence, "belief_id: 'n0' confidence: 0.1"));
  EXPECT_TRUE(interrupted(&Engine::ListFoundations, "belief_id: 'n9000'"));
  EXPECT_TRUE(interrupted(&Engine::ListBeliefs, "depth: 3"));
  EXPECT_TRUE(interrupted(&Engine::ListClaimNames, ""));
  EXPECT_TRUE(interrupted(&Engine::ListWeakPoints, ""));
  EXPECT_TRUE(interrupted(&Engine::GetSessionStatus, ""));
  EXPECT_TRUE(interrupted(&Engine::RenderGraph, ""));
  EXPECT_TRUE(absl::IsDeadlineExceeded(Try(&Engine::GetImpact, "belief_id: 'n0'", {.deadline = {}}).status()));
  EXPECT_EQ(Do(&Engine::GetBelief, "belief_id: 'n9000'").belief().confidence(), 0.75);
}

TEST_F(Queries, WeakPointsSayWhyTheyAreListed) {
  AddAll({"guess assumption 0.5", "on_guess inference <- guess", "lone inference",
          "before observation 1: The pool size is 4", "verdict inference <- before",
          "fix action: Changed the pool configuration", "after observation: The pool size is 16",
          "hope expectation <- fix: The error rate should be 0%"});
  const auto points = AllPages(&Engine::ListWeakPoints, "page_size: 1").weak_points();
  ASSERT_EQ(Listed(points), "guess lone verdict hope");
  EXPECT_EQ(points[0].score(), 0.5);
  EXPECT_THAT(points[0].reasons(), ElementsAre(v1::WeakPoint::REASON_LOAD_BEARING));
  EXPECT_THAT(points[1].reasons(), ElementsAre(v1::WeakPoint::REASON_LONE_INFERENCE));
  EXPECT_THAT(points[2].reasons(), ElementsAre(v1::WeakPoint::REASON_OUTDATED_PREMISE));
  EXPECT_EQ(points[2].description(), "It rests on before, which has been outdated since fix.");
  EXPECT_THAT(points[3].reasons(), ElementsAre(v1::WeakPoint::REASON_UNTESTED_EXPECTATION));

  AddAll({"rate observation: The error rate is 0%"});
  Do(&Engine::RetractBelief, "belief_id: 'lone'");
  EXPECT_EQ(Listed(Do(&Engine::ListWeakPoints).weak_points()), "guess verdict");
}

TEST_F(Queries, TheStatusIsABoundedBriefingWithTotals) {
  for (int i = 0; i < 7; ++i) {
    Claim(fmt::format("x{}", i), fmt::format("size[file={}] = 24", i));
    Claim(fmt::format("y{}", i), fmt::format("size[file={}] = 32", i));
    AddAll({fmt::format("e{} expectation", i)});
  }
  Do(&Engine::RetractBelief, "belief_id: 'x6'");
  const auto status = Do(&Engine::GetSessionStatus);
  EXPECT_EQ(status.session().name(), "s");
  EXPECT_EQ(status.verdict(), v1::VERDICT_WARN);
  EXPECT_EQ(status.total_beliefs(), 21);
  EXPECT_EQ(status.total_retracted(), 1);
  EXPECT_EQ(Listed(status.open_contradictions()), "c6 c5 c4 c3 c2");
  EXPECT_EQ(status.total_open_contradictions(), 6);
  EXPECT_EQ(Listed(status.untested_expectations()), "e6 e5 e4 e3 e2");
  EXPECT_EQ(status.total_untested_expectations(), 7);
  EXPECT_EQ(status.weak_points_size(), 5);
  EXPECT_EQ(status.total_weak_points(), 7);
  ASSERT_EQ(status.recent_events_size(), 10);
  EXPECT_EQ(status.recent_events(9).revision(), status.revision());
}

TEST_F(Queries, APictureThatIsCutKeepsTheContradictionAndSaysSo) {
  AddAll({"guess assumption: The header size is 24 bytes", "seen observation: The header size is 32 bytes"});
  AddChain(200);
  const auto picture = Do(&Engine::RenderGraph, "max_beliefs: 10");
  EXPECT_EQ(picture.shown(), 10);
  EXPECT_EQ(picture.total(), 203);
  EXPECT_THAT(picture.text(),
              AllOf(StartsWith("digraph"), HasSubstr("Showing 10 of 203"), HasSubstr("CONTRADICTION c1"),
                    HasSubstr("guess at 0.75"), HasSubstr("n0 at 0.75"), HasSubstr(">n200<")));

  const auto focused = Do(&Engine::RenderGraph, "focus_id: 'n50' radius: 1 format: GRAPH_FORMAT_MERMAID");
  EXPECT_EQ(focused.shown(), 3);
  EXPECT_THAT(focused.text(), AllOf(StartsWith("flowchart"), HasSubstr("FOCUS"), HasSubstr("<b>n51</b>"),
                                    Not(HasSubstr("CONTRADICTION")), HasSubstr("Open contradictions not shown")));
}

TEST_F(Queries, APictureInMermaidKeepsWithinThatProgramsLimits) {
  std::vector<std::string> lines = {"n0 assumption", "n1 assumption", "n2 assumption", "n3 assumption"};
  for (int i = 4; i < 400; ++i)
    lines.push_back(fmt::format("n{} inference <- n{} n{} n{} n{}", i, i - 1, i - 2, i - 3, i - 4));
  AddAll(lines);
  const auto picture = Do(&Engine::RenderGraph, "format: GRAPH_FORMAT_MERMAID max_beliefs: 1000");
  size_t edges = 0;
  for (size_t at = 0; (at = picture.text().find("-> n", at + 1)) != std::string::npos;) ++edges;
  EXPECT_THAT(edges, AllOf(::testing::Gt(300U), ::testing::Le(500U)));
  EXPECT_LE(picture.text().size(), 50'000U);
  EXPECT_THAT(picture.text(), HasSubstr(fmt::format("Showing {} of 400", picture.shown())));
}

TEST_F(Queries, ADensePictureDropsItsWeakestEdgesAndSaysSo) {
  std::vector<std::string> lines = {"n0 assumption"};
  std::string premises;
  for (int i = 1; i < 12; ++i) {
    premises += fmt::format(" n{}{}", i - 1, i == 1 ? "*0.123" : "");
    lines.push_back(fmt::format("n{} inference <-{}", i, premises));
  }
  AddAll(lines);
  EXPECT_THAT(Do(&Engine::RenderGraph, "max_beliefs: 12").text(),
              AllOf(HasSubstr("strongest 48 of their 66 edges"), Not(HasSubstr("0.123"))));
  EXPECT_THAT(Do(&Engine::RenderGraph).text(), HasSubstr("0.123"));
}

}  // namespace
}  // namespace forge::session
