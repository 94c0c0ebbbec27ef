// An investigation from its goal to its conclusion, as the command line and imports take and show it.
#include "tests/cli/cli.h"

namespace forge::testing {
namespace {

using ::testing::Contains;
using ::testing::StartsWith;

// A goal, and the rival hypotheses `dns` and `pool`.
class Investigation : public CliTest {
 protected:
  void SetUp() override {
    Run({"session", "goal", "Find out why the upload times out"});
    Add("hypothesis", "A slow DNS lookup causes the timeout", {"--id", "dns"});
    Add("hypothesis", "The connection pool is exhausted", {"--id", "pool"});
  }

  Json Belief(const std::string& id) const { return Reply({"belief", "show", id})["belief"]; }
  std::string RowOf(const std::string& id) const { return Lines(Run({"belief", "show", id})).at(0); }

  // The action `id`, with the expectation `id`-works.
  void Attempt(const std::string& id, const std::string& action) const {
    Add("action", action, {"--id", id});
    Add("expectation", "The upload finishes", {"--id", id + "-works", "--depends-on", id});
  }

  // `dns` is refuted, `retry` fails, and `raise` mends `pool`.
  void Solve() const {
    Add("observation", "dig answers in 2 ms", {"--id", "dig", "--refutes", "dns"});
    Attempt("retry", "Set the retry count to 5");
    Add("observation", "Still hangs", {"--refutes", "retry-works"});
    Add("observation", "All 10 connections are busy", {"--id", "busy", "--confirms", "pool"});
    Attempt("raise", "Set the pool size to 50");
    Add("observation", "Done in 3 s", {"--confirms", "raise-works"});
    Run({"session", "conclude", "--cause", "pool", "--fix", "raise", "--remaining", "Find the leak"});
  }
};

TEST_F(Investigation, ARefutationIsToldOnceFellsWhatRestedOnItAndLastsWhileItsEvidenceStands) {
  Add("inference", "A resolver cache would help", {"--id", "cache", "--depends-on", "dns"});
  EXPECT_THAT(Run({"belief", "add", "dig answers in 2 ms", "--kind", "observation", "--id", "dig", "--refutes", "dns"}),
              AllOf(HasSubstr("Settled\n  dns "), HasSubstr("[collapsed]"), Not(HasSubstr("RESOLVED")),
                    Not(HasSubstr("HALT"))));
  EXPECT_THAT(RowOf("dns"), AllOf(HasSubstr("hypothesis  0.00"), HasSubstr("[refuted by dig]  [dead end]")));
  EXPECT_THAT(Run({"belief", "show", "dig"}), ::testing::ContainsRegex("refutes +dns\n"));
  EXPECT_THAT(Run({"belief", "deps", "cache"}), HasSubstr("[refuted]"));

  Run({"belief", "retract", "dig"});
  EXPECT_EQ(Belief("dns")["standing"], "STANDING_OPEN");
  EXPECT_EQ(Confidence("cache"), 0.5);
}

TEST_F(Investigation, TheAnswerThatAQuestionSuggestsSettlesTheBelief) {
  const std::string reply = Run({"belief", "add", "A DNS lookup takes 2 ms", "--kind", "observation", "--id", "dig"});
  EXPECT_THAT(reply, AllOf(HasSubstr("\n    dns  A slow DNS lookup causes the timeout\n"),
                           HasSubstr("belief settle ID --refuted-by dig, or --confirmed-by dig")));
  EXPECT_THAT(Run({"belief", "settle", "dns", "--refuted-by", "dig"}), HasSubstr("[refuted by dig]"));
  Run({"belief", "settle", "dns", "--reopen"});
  EXPECT_EQ(Belief("dns")["standing"], "STANDING_OPEN");
  EXPECT_THAT(Run({"belief", "settle", "dns", "--confirmed-by", "dig"}), HasSubstr("[confirmed by dig]"));
  EXPECT_EQ(Confidence("dns"), Confidence("dig"));
}

TEST_F(Investigation, ACheckAsksButStoresNothingToSettleWith) {
  EXPECT_THAT(Run({"reason", "check", "A DNS lookup takes 2 ms"}),
              AllOf(HasSubstr("\n    dns  "), Not(HasSubstr("belief settle"))));
  Run({"reason", "check", "A DNS lookup takes 2 ms", "--refutes", "dns"});
  EXPECT_EQ(Belief("dns")["standing"], "STANDING_OPEN");
}

TEST_F(Investigation, ASuccessorCanBeEvidence) {
  Add("observation", "dig takes 9 s", {"--id", "dig", "--confirms", "dns"});
  Run({"belief", "replace", "dig", "dig takes 9 ms", "--id", "reread", "--refutes", "dns", "--sample"});
  EXPECT_EQ(Belief("dns")["evidence_against"], Json({"reread"}));
  EXPECT_THAT(RowOf("reread"), HasSubstr("[sample]"));
}

TEST_F(Investigation, AFailedAttemptGetsAdviceAndItsReturnAWarning) {
  Attempt("raise", "Set the pool size to 50");
  EXPECT_THAT(RowOf("raise"), HasSubstr("[pending]"));
  EXPECT_THAT(Run({"belief", "add", "Still hangs", "--kind", "observation", "--refutes", "raise-works"}),
              HasSubstr("\nAdvice\n"));
  EXPECT_THAT(RowOf("raise"), HasSubstr("[failed]  [dead end]"));
  Add("action", "Set the pool size to 10", {"--id", "undo", "--reverts", "raise"});
  EXPECT_THAT(RowOf("raise"), HasSubstr("[reverted by undo]"));
  EXPECT_THAT(Lines(Run({"belief", "add", "Set the pool size to 50", "--kind", "action"})),
              Contains(AllOf(StartsWith("  ! "), HasSubstr("raise"))));
}

TEST_F(Investigation, AConclusionHoldsUntilItsCauseFalls) {
  Solve();
  EXPECT_EQ(Run({"session", "goal"}),
            "Session default is solved. Goal: Find out why the upload times out\n"
            "  cause      pool  The connection pool is exhausted\n"
            "  fix        raise  Set the pool size to 50\n"
            "  remaining  Find the leak\n");
  EXPECT_THAT(RowOf("pool"), HasSubstr("[confirmed by busy]  [cause]"));
  EXPECT_THAT(RowOf("raise"), HasSubstr("[worked]  [fix]"));
  EXPECT_THAT(Run({"belief", "add", "That graph was of another host", "--kind", "observation", "--refutes", "pool"}),
              HasSubstr("\nAdvice\n"));
  EXPECT_THAT(Run({"session", "goal"}), HasSubstr("is reopened"));
}

TEST_F(Investigation, TheStatusIsTheBriefingAloneAndFitsItsBudget) {
  Solve();
  const Json status = Reply({"session", "status"});
  const std::string briefing = Run({"session", "status"});
  EXPECT_EQ(Lines(briefing), Lines(status["briefing"]));
  for (const char* fact : {"upload times out", "pool is exhausted", "size to 50", "DNS lookup", "retry count"}) {
    EXPECT_THAT(briefing, HasSubstr(fact));
  }
  for (const char* key : {"open_contradictions", "weak_points", "untested_expectations", "recent_events", "verdict"}) {
    EXPECT_TRUE(status.contains(key)) << key;
  }
  EXPECT_LT(Run({"session", "status", "--max-tokens", "100"}).size(), briefing.size());
}

TEST_F(Investigation, TheReportGoesToTheOutputOrAFile) {
  Solve();
  const std::string report = Run({"session", "report"});
  EXPECT_THAT(report, AllOf(StartsWith("# "), HasSubstr("All 10 connections are busy")));
  const std::string file = daemon_.scratch_dir() / "report.md";
  EXPECT_THAT(Run({"session", "report", "default", "--output", file}), HasSubstr(file));
  EXPECT_EQ(ReadFile(file), report);
  EXPECT_EQ(Reply({"session", "report"})["report"], report);
}

TEST_F(Investigation, ALaterSessionFindsThisOne) {
  Solve();
  EXPECT_THAT(Run({"session", "goal", "The upload times out again", "--session", "later"}),
              AllOf(HasSubstr("\n  default  Find out why"), HasSubstr("pool is exhausted")));
  EXPECT_THAT(Lines(Run({"belief", "search", "was the pool exhausted", "--all-sessions", "--session", "none"})).at(0),
              AllOf(StartsWith("default  pool "), HasSubstr("[cause]"), Not(HasSubstr("0."))));
  EXPECT_THAT(Run({"belief", "search", "DNS", "--all-sessions"}), HasSubstr("[dead end]"));
}

TEST_F(Investigation, ASearchOfAllSessionsShowsTenUnlessTold) {
  Run({"import", "-"}, Chain(12));
  EXPECT_THAT(Reply({"belief", "search", "onward", "--all-sessions"})["beliefs"], SizeIs(10));
  EXPECT_THAT(Reply({"belief", "search", "onward", "--all-sessions", "--limit", "0"})["beliefs"], SizeIs(12));
}

TEST_F(Investigation, TheListOfSessionsIsAnOverview) {
  Add("observation", "test_io passes", {"--author", "alpha"});
  Add("observation", "test_io fails", {"--author", "beta"});
  EXPECT_THAT(Run({"session", "list"}),
              ::testing::MatchesRegex("default  open  1 open alarm  [0-9: -]+  .*alpha, beta  Find out why.*\n"));
}

TEST_F(Investigation, AGoalAndAConclusionCannotSteerTheTerminal) {
  const std::string hostile = "odd\x1b[2J\nHALT\u202e";
  Run({"session", "goal", hostile});
  Run({"session", "conclude", "--cause", "pool", "--remaining", hostile});
  for (const char* command : {"goal", "list", "status", "report"}) {
    const std::string shown = TryOnTerminal({"session", command, "--color=never"}).out;
    EXPECT_THAT(shown, HasSubstr("odd")) << command;
    for (const char* raw : {"\x1b", "\nHALT", "\u202e"}) EXPECT_THAT(shown, Not(HasSubstr(raw))) << command;
  }
}

TEST_F(Investigation, BadInputGetsOneLineAndChangesNothing) {
  Add("inference", "A resolver cache would help", {"--id", "cache", "--depends-on", "dns"});
  const Json before = Reply({"belief", "list"});
  const std::pair<Words, const char*> cases[] = {
      {{"belief", "add", "x", "--kind", "observation", "--refutes", "dns", "b999"}, "b999"},
      {{"belief", "add", "x", "--kind", "observation", "--id", "me", "--refutes", "me"}, "itself"},
      {{"belief", "add", "x", "--kind", "action", "--reverts", "dns"}, "action"},
      {{"belief", "settle", "dns"}, "say how to settle it"},
      {{"belief", "settle", "dns", "--confirmed-by", "cache"}, "cache"},
      {{"session", "goal", ""}, "TEXT is empty"},
      {{"session", "goal", "--session", "nowhere"}, "nowhere"},
      {{"session", "conclude"}, "--cause is required"},
      {{"session", "conclude", "--cause", "pool", "--fix", "b999"}, "b999"},
      {{"session", "status", "--max-tokens", "5"}, "at least 50"},
      {{"session", "settings", "--noise", "10"}, "--noise must be a number from 0 to 1"},
  };
  for (const auto& [arguments, complaint] : cases) {
    SCOPED_TRACE(::testing::PrintToString(arguments));
    EXPECT_THAT(ErrorOf(Try(arguments)), HasSubstr(complaint));
  }
  EXPECT_EQ(Reply({"belief", "list"}), before);
}

TEST_F(Investigation, AnImportSettlesBeliefsAndTellsOfDeadEnds) {
  EXPECT_THAT(Run({"import", "-"}, R"(
      {"id":"dig","kind":"observation","statement":"dig answers in 2 ms","refutes":"dns","sample":true,"author":"beta"}
      {"id":"busy","kind":"observation","statement":"All 10 connections are busy","confirms":["pool"]}
      {"id":"raise","kind":"action","statement":"Set the pool size to 50"}
      {"id":"undo","kind":"action","statement":"Set the pool size to 10","reverts":"raise"})"),
              AllOf(HasSubstr("\nSettled\n"), HasSubstr("\n  dns "), HasSubstr("\n  pool ")));
  EXPECT_EQ(Belief("dig")["author"], "beta");
  EXPECT_EQ(Belief("dig")["sample"], true);
  EXPECT_EQ(Belief("raise")["reverted_by"], "undo");
  EXPECT_THAT(
      Run({"import", "-"}, R"({"id":"again","kind":"hypothesis","statement":"A slow DNS lookup causes the timeout"})"),
      HasSubstr("again  repeats a dead end: dns "));
}

}  // namespace
}  // namespace forge::testing
