// `run` stands aside: output, exit status and signals are the command's own.
#include <csignal>
#include <set>

#include "tests/cli/project.h"

namespace forge::testing {
namespace {

using Running = ProjectTest;

TEST_F(Running, OutputInputAndExitStatusPassThrough) {
  const ProcessResult result = Try(R"(printf 'in\0\377' | f run -- sh -c 'cat; printf err >&2; exit 7')");
  EXPECT_EQ(result.exit_code, 7);
  EXPECT_EQ(result.out, std::string("in\0\377", 4));
  EXPECT_THAT(result.err, AllOf(::testing::StartsWith("err\nForge recorded b1"), HasSubstr("(exit 7)")));
  const Json run = Belief("b1")["source"]["run"];
  EXPECT_EQ(run["exit_status"], 7);
  EXPECT_EQ(run["output_bytes"], "7");
  EXPECT_EQ(run["work_tree"]["root"], Path("").parent_path().string());
}

TEST_F(Running, TheCommandsWordsAndEnvironmentAreItsOwn) {
  EXPECT_EQ(Try("f run -- printf '%s|' '' --help '[a,b]' -- --json").out, "|--help|[a,b]|--|--json|");
  EXPECT_EQ(Try("unset GRPC_VERBOSITY; f run -- env | grep -c GRPC_VERBOSITY || true").out, "0\n");
  EXPECT_THAT(ErrorOf(Try("f run ./check")), HasSubstr("after --"));
  EXPECT_THAT(ErrorOf(Try("f run pytest -- -q")), HasSubstr("after --"));
  EXPECT_EQ(Try("f run -- no-such-program").exit_code, 127);
  EXPECT_EQ(Try("f run -- ./code").exit_code, 126);
}

TEST_F(Running, AHugeCommandAndHugeOutputAreRecordedInBoundedMemory) {
  Say(R"(f run -- sh -c 'echo first; head -c 300000000 /dev/zero | tr "\0" x; echo; echo last; grep VmHWM /proc/$PPID/status >peak
         ' $(seq 20000) >/dev/null)");
  const Json run = Belief("b1")["source"]["run"];
  EXPECT_EQ(run["output_bytes"], "300000012");
  EXPECT_THAT(run["output"].get<std::string>(), AllOf(::testing::StartsWith("first\n"), ::testing::EndsWith("last\n"),
                                                      HasSubstr("bytes left out"), SizeIs(::testing::Lt(5000))));
#ifndef __SANITIZE_ADDRESS__  // It holds on to freed memory.
  EXPECT_LT(std::stoi(Say("tr -cd 0-9 <peak")), 60'000);
#endif
}

TEST_F(Running, NoOutputKeepsNone) {
  Say("echo hunter2 >secret; f run --no-output -- cat secret");
  EXPECT_THAT(Say("f session export"), AllOf(HasSubstr("cat secret"), Not(HasSubstr("hunter2"))));
}

TEST_F(Running, ASignalGoesOnToTheCommandAndSettlesNothing) {
  Say(R"(add expectation "It ends" --id hope)");
  const std::string script = "trap 'echo caught; exit 9' TERM; echo ready; while :; do sleep 0.01; done";
  Process trapping({kClientBinary, "run", "--tests", "hope", "--", "sh", "-c", script}, user_.options());
  ASSERT_TRUE(Eventually([&] { return trapping.out() == "ready\n"; }));
  trapping.Signal(SIGTERM);
  const ProcessResult result = trapping.Wait();
  EXPECT_EQ(result.exit_code, 9);
  EXPECT_EQ(result.out, "ready\ncaught\n");
  EXPECT_EQ(Belief("hope")["outcome"], "ATTEMPT_OUTCOME_PENDING");

  EXPECT_EQ(Try("f run --tests hope -- sh -c 'kill -SEGV $$'").exit_code, 128 + SIGSEGV);
  EXPECT_EQ(Belief("hope")["outcome"], "ATTEMPT_OUTCOME_FAILED");
}

TEST_F(Running, AReaderThatLeavesEndsTheCommand) {
  EXPECT_EQ(Try("f run -- yes | head -1").out, "y\n");
  EXPECT_TRUE(Belief("b1")["source"]["run"]["unfinished"]);
}

TEST_F(Running, WhatTheCommandLeavesRunningIsNotAwaitedAndCanStillPrint) {
  EXPECT_EQ(Try("mkfifo go; { f run -- sh -c '(cat go; echo late) & echo early'; echo between >go; } | cat").out,
            "early\nbetween\nlate\n");
}

TEST_F(Running, TheCommandRunsWhateverBecomesOfItsRecord) {
  for (const std::string flags : {"--server unix:/nonexistent/socket", "--server nonsense", "--token-file absent"}) {
    const ProcessResult result = Try("f run " + flags + " -- sh -c 'echo ran; exit 5'");
    EXPECT_EQ(result.exit_code, 5);
    EXPECT_EQ(result.out, "ran\n");
    EXPECT_THAT(result.err, HasSubstr("the run was not recorded"));
  }
  Say("f run --id taken -- true");
  EXPECT_THAT(Say("f run --id taken --tests typo -- true"),
              AllOf(HasSubstr("--id is set aside"), HasSubstr("--tests is set aside"), HasSubstr("Forge recorded b1")));
}

TEST_F(Running, ASavedRunCanBeImportedLater) {
  Say("f run --save ../run.jsonl --id saved -- ./check || true");
  EXPECT_EQ(user_.daemon(), 0);
  Say("f import ../run.jsonl");
  EXPECT_EQ(Belief("saved")["source"]["run"]["tests"]["failed"], 1);
}

TEST_F(Running, AJUnitFileCountsOnlyIfTheCommandWroteIt) {
  const std::string report = FORGE_SOURCE_DIR "/tests/run/output/junit/pytest.xml";
  EXPECT_THAT(Say("f run --junit out.xml -- cp " + report + " out.xml"), HasSubstr("1 failed, 3 passed, 2 skipped"));
  EXPECT_THAT(Say("touch -d yesterday out.xml; f run --junit out.xml -- true"),
              HasSubstr("wrote no report at out.xml"));
}

TEST_F(Running, TheFingerprintFollowsTheFilesAlone) {
  const auto after = [&](const std::string& script) {
    return Json::parse(Try(script + " >/dev/null; f where --fingerprint --json").out)["work_tree"]["fingerprint"];
  };
  const Json first = after("true");
  EXPECT_EQ(after("touch code; mkdir __pycache__; touch __pycache__/x debug.log"), first);
  std::set<Json> seen = {first};
  for (const std::string change :
       {"echo x >>code; true", "echo >'new file'; true", "chmod -x check", "rm code", "mv check test"}) {
    const Json changed = after(change);
    EXPECT_TRUE(seen.insert(changed).second) << change;
    EXPECT_EQ(after("git add --all -- . ':!*.log' ':!*pycache*'; git commit -m next"), changed) << change;
  }
  EXPECT_EQ(after("git checkout --quiet HEAD~5"), first);

  const Json with_module = after("git -c protocol.file.allow=always submodule --quiet add ./ inner");
  EXPECT_NE(after("echo x >>inner/code; true"), with_module);
}

}  // namespace
}  // namespace forge::testing
