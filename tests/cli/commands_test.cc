// What each command does, what it prints, and how it refuses.
#include "tests/cli/cli.h"

namespace forge::testing {
namespace {

using Story = CliTest;

TEST_F(Story, TheThirdBeliefRaisesTheAlarmAndRetractingTheActionSettlesIt) {
  Add("action", "normalize_weights() called on all layers");
  Add("expectation", "All layer weights have RMS ≈ 1.0", {"--depends-on", "b1"});
  EXPECT_THAT(Run({"belief", "add", "Layer 2 weights have RMS=1.62", "--kind", "observation"}),
              AllOf(HasSubstr("Added b3"), HasSubstr("CRITICAL  c1  action-expectation mismatch"),
                    HasSubstr("Suspect: b1"), HasSubstr("HALT")));

  const Json alarm = OpenContradictions().at(0);
  EXPECT_EQ(alarm["belief_ids"], Json({"b1", "b2", "b3"}));
  EXPECT_EQ(alarm["pattern"], "PATTERN_ACTION_EXPECTATION_MISMATCH");
  EXPECT_EQ(alarm["severity"], "SEVERITY_CRITICAL");
  EXPECT_EQ(alarm["suspects"][0]["belief_id"], "b1");
  EXPECT_THAT(Run({"reason", "contradiction", "c1", "--explain"}),
              HasSubstr(alarm["explanation"][0].get<std::string>()));

  EXPECT_THAT(Run({"reason", "resolve", "c1", "--by-retracting", "b1", "--reason", "it never ran"}),
              AllOf(HasSubstr("RESOLVED  c1"), HasSubstr("it never ran"), HasSubstr("[collapsed]")));
  EXPECT_EQ(Run({"reason", "contradictions"}), "No open contradictions.\n");
  EXPECT_THAT(Column(Reply({"reason", "contradictions", "--all", "--rescan"})["contradictions"], "status"),
              ElementsAre("CONTRADICTION_STATUS_RESOLVED"));
  Run({"belief", "restore", "b1"});
  EXPECT_THAT(Column(OpenContradictions(), "id"), ElementsAre("c1"));
}

TEST_F(Story, OnlyFailOnTurnsAnOpenContradictionIntoAnExitCode) {
  Add("observation", "header size is 24 bytes");
  const Words second = {"belief", "add", "header size is 32 bytes", "--kind", "observation", "--fail-on", "medium"};
  EXPECT_EQ(Try({"reason", "check", second[2], "--fail-on", "medium"}).exit_code, kAlarm);
  EXPECT_THAT(Beliefs(), SizeIs(1));
  EXPECT_EQ(Try(second).exit_code, kAlarm);
  EXPECT_EQ(Try({"reason", "contradictions"}).exit_code, 0);
  EXPECT_EQ(Try({"reason", "contradictions", "--fail-on", "high"}).exit_code, 0);
  EXPECT_EQ(Try({"reason", "contradictions", "--fail-on", "MEDIUM", "--json"}).exit_code, kAlarm);
  Run({"reason", "ignore", "c1", "--reason", "two formats"});
  EXPECT_EQ(Try({"reason", "contradictions", "--all", "--fail-on", "low"}).exit_code, 0);
}

TEST_F(Story, AReportedContradictionGoesThroughEveryStatus) {
  Add("assumption", "The endpoint is idempotent");
  Add("observation", "Replaying billed the card twice");
  const auto status = [&](const Words& command) { return Reply(command)["contradiction"]["status"]; };
  EXPECT_EQ(status({"reason", "report", "b1", "b2", "--reason", "a replay had an effect"}),
            "CONTRADICTION_STATUS_ACTIVE");
  EXPECT_THAT(Run({"reason", "investigate", "c1", "--author", "beta"}), HasSubstr("under investigation by beta"));
  EXPECT_EQ(status({"reason", "ignore", "c1", "--reason", "a test card"}), "CONTRADICTION_STATUS_IGNORED");
  EXPECT_EQ(status({"reason", "reopen", "c1"}), "CONTRADICTION_STATUS_ACTIVE");
}

// top rests on left and right, and both on root.
class Diamond : public CliTest {
 protected:
  void SetUp() override {
    Run({"import", "-"}, R"(
        {"id":"root","kind":"observation","statement":"Roots","confidence":0.9,"source":{"measurement":{"tool":"spade"}}}
        {"id":"left","kind":"inference","statement":"Leftward","depends_on":[{"id":"root","strength":0.5}]}
        {"id":"right","kind":"inference","statement":"Rightward","depends_on":[{"id":"root","type":"causal"}]}
        {"id":"top","kind":"inference","statement":"Summit","depends_on":["left",{"id":"right","strength":0.8}]})");
  }
};

TEST_F(Diamond, TraceIsATreeThatUnfoldsEachBeliefOnce) {
  EXPECT_EQ(Run({"belief", "trace", "top"}),
            "top  inference  0.90  Summit\n"
            "├─ left  inference  0.90  Leftward\n"
            "│  └─ root  observation  0.90  Roots  (measured: spade)  (evidential 0.50)\n"
            "└─ right  inference  0.90  Rightward  (evidential 0.80)\n"
            "   └─ root  shown elsewhere  (causal)\n");
}

TEST_F(Diamond, ImpactFollowsTheStrongerPath) {
  EXPECT_EQ(Run({"belief", "impact", "root"}),
            "root  observation  0.90  Roots\n"
            "├─ right  strength 1.00  Rightward  [would collapse]\n"
            "│  └─ top  strength 0.80  Summit  [would collapse]\n"
            "└─ left  strength 0.50  Leftward  [would collapse]\n"
            "\n3 beliefs rest on it, up to 2 steps away; 3 would collapse without it.\n");
  const Json page = Reply({"belief", "impact", "root", "--limit", "2"});
  EXPECT_THAT(Column(page["affected"], "belief_id"), ElementsAre("right", "top"));
  EXPECT_EQ(page["affected"][1]["strength"], 0.8);
  EXPECT_EQ(page["total_impact"], 3);
  EXPECT_EQ(page["max_depth"], 2);
  const Json rest = Reply({"belief", "impact", "root", "--page-token", page["next_page_token"]});
  EXPECT_THAT(Column(rest["affected"], "belief_id"), ElementsAre("left"));
}

TEST_F(Diamond, PathsComeStrongestFirstAndTheWrongWayRoundIsSaid) {
  EXPECT_THAT(Run({"belief", "path", "top", "root"}),
              HasSubstr("strength 0.80  top → right → root\nstrength 0.50  top → left → root\n"));
  EXPECT_THAT(Run({"belief", "path", "root", "top"}), HasSubstr("but top rests on root"));
}

TEST_F(Diamond, ListsFilter) {
  const auto ids = [&](const Words& command) { return Column(Reply(command)["beliefs"], "id"); };
  EXPECT_THAT(ids({"belief", "list", "--depth", "0"}), ElementsAre("root"));
  EXPECT_THAT(ids({"belief", "list", "--kind", "inference", "--order", "latest-first", "--limit", "2"}),
              ElementsAre("top", "right"));
  EXPECT_THAT(ids({"belief", "search", "SUMMIT"}), ElementsAre("top"));
  EXPECT_THAT(ids({"belief", "foundations", "top"}), ElementsAre("root"));
  EXPECT_EQ(Beliefs()[0]["depth"], 0) << "JSON includes defaults";
}

TEST_F(Diamond, PicturesComeInFourFormats) {
  const auto draw = [&](const char* format) { return Run({"belief", "visualize", "--format", format}); };
  EXPECT_THAT(draw("dot"), AllOf(HasSubstr("digraph"), HasSubstr("Summit")));
  EXPECT_THAT(draw("mermaid"), AllOf(HasSubstr("flowchart"), HasSubstr("Summit")));
  EXPECT_THAT(draw("svg"), AllOf(HasSubstr("<svg"), HasSubstr("Summit")));
  const std::string file = daemon_.scratch_dir() / "picture.png";
  Run({"belief", "visualize", "--output", file});
  EXPECT_TRUE(ReadFile(file).starts_with("\x89PNG"));

  const ProcessOptions no_graphviz = {.environment = {{"PATH", daemon_.scratch_dir()}}};
  EXPECT_THAT(ErrorOf(RunProcess(CommandLine({"belief", "visualize", "--output", file}), no_graphviz)),
              HasSubstr("graphviz"));
  EXPECT_TRUE(ReadFile(file).starts_with("\x89PNG"));
  EXPECT_THAT(TryOnTerminal({"belief", "visualize", "--format", "png"}).out, HasSubstr("add --output FILE"));
}

TEST_F(Diamond, BadInputGetsOneLineAndChangesNothing) {
  const Json before = Reply({"belief", "list"});
  const std::pair<Words, const char*> cases[] = {
      {{"belief", "show", "b999"}, "b999"},
      {{"belief", "link", "root", "top"}, "cycle"},
      {{"belief", "link", "top", "root", "--strength", "0"}, "--strength must be a number above 0 and up to 1"},
      {{"belief", "link", "top", "root", "--type", "magic"}, "--type must be implication, causal,"},
      {{"belief", "unlink", "top", "root"}, "root"},
      {{"belief", "add", "x", "--kind", "action", "--confidence", "NaN"}, "--confidence must be a number from 0 to 1"},
      {{"belief", "add", "x", "--kind", "action", "--confidence", "1.5"}, "--confidence must be a number from 0 to 1"},
      {{"belief", "add", "x", "--kind", "hunch"}, "--kind must be observation,"},
      {{"belief", "add", "x"}, "--kind is required"},
      {{"belief", "add", "x", "--kind"}, "--kind takes exactly one value"},
      {{"belief", "add", "", "--kind", "action"}, "STATEMENT is empty"},
      {{"belief", "add", "two", "words", "--kind", "action"}, "quote text"},
      {{"belief", "add", "caf\xe9", "--kind", "action"}, "STATEMENT is not valid UTF-8"},
      {{"belief", "add", "x", "--kind", "action", "--author", "\xff"}, "author is not valid UTF-8"},
      {{"belief", "add", "x", "--kind", "action", "--id", "top"}, "top"},
      {{"belief", "add", "x", "--kind", "observation", "--claim", "x = = 1"}, "claim"},
      {{"belief", "add", "x", "--kind", "observation", "--tool", "a", "--citation", "b"}, "cannot be combined"},
      {{"belief", "add", "x", "--kind", "action", "--expect-revision", "7"}, "revision"},
      {{"belief", "add", "x", "--kind", "action", "--fail-on", "dire"}, "--fail-on must be low,"},
      {{"belief", "update", "top"}, "say what to change"},
      {{"belief", "list", "--limit", "-1"}, "--limit must be a whole number"},
      {{"belief", "list", "--session", "nowhere"}, "session list"},
      {{"belief", "list", "--session", ""}, "--session is empty"},
      {{"belief", "list", "--server", "nowhere"}, "write unix:PATH or HOST:PORT"},
      {{"belief", "visualize", "--format", "gif"}, "--format must be"},
      {{"belief", "visualize", "--output", "/dev/full"}, "No space left"},
      {{"belief", "lisp"}, "no command \"lisp\""},
      {{"belief"}, "a command is missing"},
      {{"reason", "contradiction", "c9"}, "c9"},
      {{"reason", "ignore", "c1"}, "--reason is required"},
      {{"session", "delete"}, "name the session"},
      {{"session", "delete", "def"}, "no session \"def\""},
      {{"import", daemon_.scratch_dir()}, "Is a directory"},
  };
  for (const auto& [arguments, complaint] : cases) {
    SCOPED_TRACE(::testing::PrintToString(arguments));
    EXPECT_THAT(ErrorOf(Try(arguments)), HasSubstr(complaint));
  }
  EXPECT_EQ(Reply({"belief", "list"}), before);
}

using Cli = CliTest;

TEST_F(Cli, ConfidenceFollowsItsPremisesAndADryRunOnlyShowsIt) {
  Add("observation", "The reference decoder yields X", {"--confidence", "0.99"});
  Add("observation", "Ours yields X too", {"--confidence", "0.95"});
  Add("inference", "Our decoder is right");
  for (const char* premise : {"b1", "b2"}) Run({"belief", "link", "b3", premise, "--strength", "0.9"});
  EXPECT_THAT(Run({"belief", "propagate", "b2", "--confidence", "0.1", "--dry-run"}), HasSubstr("0.9698 → 0.3146"));
  EXPECT_NEAR(Confidence("b3"), 0.9698, 1e-4);
  Run({"belief", "propagate", "b2", "--confidence", "0.1"});
  EXPECT_NEAR(Confidence("b3"), 0.3146, 1e-4);
  Run({"belief", "unlink", "b3", "b2"});
  EXPECT_NEAR(Confidence("b3"), 0.99, 1e-9);
  Run({"belief", "update", "b1", "--confidence", "0"});
  EXPECT_EQ(Confidence("b3"), 0);
}

TEST_F(Cli, ArgumentsArriveAsTyped) {
  for (const char* statement : {"watch", "[a, b]", "{}", "1,5", "日本語 🙂"}) {
    EXPECT_EQ(Add("action", statement)["belief"]["statement"], statement);
  }
  EXPECT_THAT(Run({"belief", "add", "--kind", "action", "--", "-O2 was set"}), HasSubstr("-O2 was set"));
  const Json belief = Reply({"belief", "add", "--depends-on", "b1", "--depends-on", "b2", "--claim", "w in [1, 2]",
                             "Weights are small", "--kind=Observation", "--tool", "probe"})["belief"];
  EXPECT_THAT(Column(belief["depends_on"], "id"), ElementsAre("b1", "b2"));
  EXPECT_EQ(belief["claims"], Json({"w in [1, 2]"}));
  EXPECT_EQ(belief["source"]["measurement"]["tool"], "probe");
  EXPECT_THAT(Reply({"belief", "update", belief["id"], "--no-claims"})["belief"]["claims"], IsEmpty());
}

TEST_F(Cli, AnOptionThatRepeatsTakesSeveralValuesAndLeavesTheArgumentsTheirs) {
  Run({"import", "-"}, Chain(3));
  for (Words words :
       std::vector<Words>{{"So", "--depends-on", "n0", "n1", "n2"},
                          {"--depends-on", "n0", "n1", "n2", "So"},
                          {"--depends-on=n0", "n1", "n2", "--session", "default", "So"},
                          {"--depends-on", "n0", "n1", "--depends-on", "n2", "--", "So"},
                          {"--depends-on", "n0", "So", "--depends-on", "n1", "--depends-on", "n2"},
                          {"--affects", "x", "y", "--read-only", "So", "--depends-on", "n0", "n1", "n2"}}) {
    SCOPED_TRACE(::testing::PrintToString(words));
    words.insert(words.begin(), {"--json", "belief", "add", "--kind", "action"});
    const Json belief = Json::parse(Run(words))["belief"];
    EXPECT_EQ(belief["statement"], "So");
    EXPECT_THAT(Column(belief["depends_on"], "id"), ElementsAre("n0", "n1", "n2"));
  }
  EXPECT_EQ(Reply({"belief", "replace", "--claim", "w in [1, 2]", "v = 3", "n2", "Small"})["belief"]["claims"],
            Json({"w in [1, 2]", "v = 3"}));
  EXPECT_THAT(
      Reply({"belief", "list", "--kind", "action", "inference", "--state", "retracted", "collapsed"})["beliefs"],
      Not(IsEmpty()));
  EXPECT_THAT(ErrorOf(Try({"belief", "add", "--kind", "action", "--affects", "x", "So", "--depends-on", "n0", "n1"})),
              HasSubstr("put the arguments before the options"));
}

TEST_F(Cli, TheAuthorIsNeverBlank) {
  const auto author = [&](Words command) {
    const Words add = CommandLine({"belief", "add", "x", "--kind", "action", "--json"});
    command.insert(command.end(), add.begin(), add.end());
    return Json::parse(OutputOf(RunProcess(command)))["belief"]["author"];
  };
  EXPECT_EQ(author({"env", "USER=alpha", "LOGNAME=beta"}), "alpha");
  EXPECT_EQ(author({"env", "USER=", "LOGNAME=beta"}), "beta");
  const ProcessResult account = RunProcess({"id", "--user", "--name"});
  EXPECT_EQ(author({"env", "--unset=USER", "--unset=LOGNAME"}),
            (account.exit_code == 0 ? "" : "uid-") + Lines(account.out).at(0));
}

TEST_F(Cli, GlobalOptionsGoAnywhereAndBeatTheEnvironment) {
  const ProcessOptions environment = {
      .environment = {{"FORGE_SERVER", daemon_.address()}, {"FORGE_SESSION", "one"}, {"FORGE_AUTHOR", "alpha"}}};
  const auto author = [&](Words words) {
    words.insert(words.begin(), kClientBinary);
    return Json::parse(OutputOf(RunProcess(words, environment)))["belief"]["author"];
  };
  EXPECT_EQ(author({"--json", "belief", "add", "x", "--kind", "action"}), "alpha");
  EXPECT_EQ(author({"--session", "two", "belief", "--json", "add", "x", "--author", "beta", "--kind", "action"}),
            "beta");
  EXPECT_THAT(Column(Reply({"session", "list"})["sessions"], "name"), ElementsAre("one", "two"));
}

TEST_F(Cli, WithJsonAnErrorIsAnObjectWithItsReason) {
  const Json error = Json::parse(ErrorOf(Try({"belief", "list", "--json"})));
  EXPECT_EQ(error["code"], "NOT_FOUND");
  EXPECT_EQ(error["reason"], "ERROR_REASON_SESSION_NOT_FOUND");
}

TEST_F(Cli, ControlCharactersNeverComeOutRaw) {
  const std::string hostile = "size is 3\x1b]0;title\a\r\nHALT\u009b2J\u202e\x7f";
  Add("assumption", hostile, {"--citation", hostile});
  Add("observation", "calm", {"--depends-on", "b1"});
  Run({"reason", "report", "b1", "b2", "--reason", "they differ"});
  Run({"belief", "retract", "b1", "--reason", hostile});
  EXPECT_THAT(Run({"belief", "list"}), HasSubstr(R"(size is 3\x1b]0;title\x07\r\nHALT\u009b2J\u202e\x7f)"));
  EXPECT_EQ(Beliefs()[0]["statement"], hostile);
  for (Words command : std::vector<Words>{{"belief", "show", "b1"},
                                          {"belief", "show", hostile},
                                          {"belief", "trace", "b2"},
                                          {"belief", "impact", "b1"},
                                          {"belief", "list", "--json"},
                                          {"belief", "visualize"},
                                          {"reason", "contradiction", "c1", "--explain"},
                                          {"session", "status"},
                                          {"session", "history"},
                                          {"session", "export"},
                                          {"watch", "--from", "1", "--limit", "4"},
                                          {hostile}}) {
    command.push_back("--color=never");
    const std::string shown = TryOnTerminal(command).out;
    EXPECT_THAT(shown, HasSubstr("size is 3")) << command[0];
    for (const char* raw : {"\x1b", "\a", "\nHALT", "\u009b", "\u202e", "\x7f"})
      EXPECT_THAT(shown, Not(HasSubstr(raw)));
  }
}

TEST_F(Cli, ColourIsForTerminals) {
  TellStory();
  EXPECT_THAT(TryOnTerminal({"reason", "contradictions"}).out, HasSubstr("\x1b[1;31mCRITICAL"));
  EXPECT_THAT(Run({"reason", "contradictions"}), Not(HasSubstr("\x1b")));
}

TEST_F(Cli, ASessionCanBeForkedExportedDeletedAndImported) {
  TellStory();
  Run({"session", "checkpoint", "alarmed"});
  Run({"reason", "resolve", "c1", "--by-retracting", "b1", "--reason", "it never ran"});
  Run({"session", "fork", "earlier", "--checkpoint", "alarmed"});
  EXPECT_EQ(Reply({"session", "status", "earlier"})["total_open_contradictions"], 1);

  const Json beliefs = Beliefs();
  const Json contradictions = Reply({"reason", "contradictions", "--all"});
  const std::string whole = Run({"session", "export"});
  Run({"session", "delete", "default"});
  EXPECT_THAT(ErrorOf(Try({"import", "-"}, whole)), HasSubstr("session import"));
  EXPECT_THAT(ErrorOf(Try({"session", "import", "-"}, Chain(2))), HasSubstr("`forge-client import`"));
  Run({"session", "import", "-"}, whole);
  EXPECT_EQ(Beliefs(), beliefs);
  EXPECT_EQ(Reply({"reason", "contradictions", "--all"}), contradictions);
}

TEST_F(Cli, AFailedExportLeavesTheOldFile) {
  const TempDir folder;
  const std::string file = folder.Write("export.jsonl", "precious");
  ErrorOf(Try({"session", "export", "nowhere", "--output", file}));
  EXPECT_EQ(ReadFile(file), "precious");
}

TEST_F(Cli, SettingsChangeAndLookingAtThemWritesNothing) {
  ErrorOf(Try({"session", "settings"}));
  Run({"session", "settings", "--threshold", "0.5", "--disable", "measurement-conflict"});
  const Json reply = Reply({"session", "settings"});
  EXPECT_EQ(reply["revision"], "1");
  EXPECT_EQ(reply["settings"]["threshold"], 0.5);
  EXPECT_EQ(reply["settings"]["disabled_patterns"], Json({"PATTERN_MEASUREMENT_CONFLICT"}));
  Run({"session", "settings", "--noise", "0.25"});
  EXPECT_THAT(Run({"session", "settings"}), ::testing::ContainsRegex("noise +0.25\n"));
}

// Faults that users of other agent-memory tools report.
using FieldFault = CliTest;

TEST_F(FieldFault, ConflictStoredUnflagged) {
  Add("observation", "header size is 24 bytes");
  EXPECT_THAT(Add("observation", "header size is 32 bytes")["outcome"]["opened"], SizeIs(1));
  EXPECT_THAT(Lines(Run({"belief", "list"})),
              ElementsAre(HasSubstr("[disputed in c1]"), HasSubstr("[disputed in c1]")));
}

TEST_F(FieldFault, VerdictVariesBetweenRuns) {
  const std::string sides[] = {R"({"kind":"observation","statement":"the cache is enabled"})",
                               R"({"kind":"observation","statement":"the cache is not enabled"})"};
  for (int run = 0; run < 20; ++run) {
    const Json reply = Reply({"import", "-", "--session", std::to_string(run)}, sides[run % 2] + sides[1 - run % 2]);
    EXPECT_THAT(Column(reply["outcome"]["opened"], "pattern"), ElementsAre("PATTERN_MEASUREMENT_CONFLICT"));
  }
}

TEST_F(FieldFault, SimilarWordsOtherSubject) {
  Add("observation", "client timeout is 30 s");
  Add("observation", "server timeout is 60 s");
  EXPECT_EQ(Add("observation", "client timeout is 30000 ms")["analysis"]["claims"][0]["agrees_with"], Json({"b1"}));
  EXPECT_THAT(OpenContradictions(), IsEmpty());
}

TEST_F(FieldFault, BothSidesLost) {
  Add("observation", "test_io passes");
  Add("observation", "test_io fails");
  EXPECT_THAT(Column(Beliefs(), "state"), ElementsAre("BELIEF_STATE_LIVE", "BELIEF_STATE_LIVE"));
  EXPECT_THAT(OpenContradictions(), SizeIs(1));
}

TEST_F(FieldFault, EchoInflatesConfidence) {
  Add("assumption", "the lock is held", {"--confidence", "0.5"});
  for (int echo = 0; echo < 20; ++echo) Add("assumption", "the lock is held");
  EXPECT_THAT(Beliefs(), SizeIs(1));
  EXPECT_EQ(Confidence("b1"), 0.5);
}

TEST_F(FieldFault, NoWayToCorrect) {
  Add("observation", "the port is 80");
  Add("inference", "traffic is unencrypted", {"--depends-on", "b1"});
  Run({"belief", "replace", "b1", "the port is 443", "--reason", "misread", "--author", "alpha"});
  EXPECT_EQ(Confidence("b2"), 0);
  Run({"belief", "retract", "b3"});
  Run({"belief", "restore", "b1", "--reason", "it was right", "--author", "beta"});
  EXPECT_NEAR(Confidence("b2"), 0.95, 1e-9);
  const Words history = Lines(Run({"session", "history", "--belief", "b1"}));
  EXPECT_THAT(history, ::testing::Contains(AllOf(HasSubstr("alpha"), HasSubstr("misread"))));
  EXPECT_THAT(history.back(), AllOf(HasSubstr("beta"), HasSubstr("it was right")));
}

TEST_F(FieldFault, DanglingLink) {
  Add("observation", "the port is 80");
  const Json before = Reply({"belief", "list"});
  EXPECT_THAT(
      ErrorOf(Try({"belief", "add", "so", "--kind", "inference", "--depends-on", "b1", "--depends-on", "b999"})),
      HasSubstr("b999"));
  EXPECT_THAT(ErrorOf(Try({"belief", "retract", "b999", "--json"})), AllOf(HasSubstr("b999"), HasSubstr("NOT_FOUND")));
  EXPECT_EQ(Reply({"belief", "list"}), before);
}

TEST_F(FieldFault, ReplyFloodsTheContext) {
  std::string lines = R"({"id":"root","kind":"assumption","statement":"the root"})";
  for (int i = 0; i < 5000; ++i) {
    lines += R"({"kind":"inference","statement":"leaf","depends_on":"root","id":"n)" + std::to_string(i) + "\"}\n";
  }
  Run({"import", "-"}, lines);
  const auto is_short = SizeIs(::testing::Lt(6000));  // 2,000 tokens, at three bytes each.
  EXPECT_THAT(Run({"belief", "list"}), AllOf(HasSubstr("50 of 5001 shown"), is_short));
  EXPECT_THAT(Run({"belief", "impact", "root"}), AllOf(HasSubstr("50 of 5000 shown"), is_short));
  const Json list_cursor = Reply({"belief", "list", "--limit", "50"})["next_page_token"];
  EXPECT_THAT(Run({"belief", "list", "--page-token", list_cursor}), ::testing::StartsWith("n49 "));
  const Json impact_cursor = Reply({"belief", "impact", "root"})["next_page_token"];
  EXPECT_EQ(Reply({"belief", "impact", "root", "--page-token", impact_cursor})["affected"][0]["belief_id"], "n50");
  EXPECT_THAT(Run({"belief", "retract", "root"}), AllOf(HasSubstr(" more"), is_short));
  EXPECT_THAT(Beliefs(), SizeIs(5001)) << "with --json, `belief list` reads every page";
}

}  // namespace
}  // namespace forge::testing
