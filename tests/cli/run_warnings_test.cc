// What Forge says of runs as evidence, and when it keeps quiet.
#include "tests/cli/project.h"

namespace forge::testing {
namespace {

class RunWarnings : public ProjectTest {
 protected:
  std::string Attempt(const std::string& command, const std::string& id = "hope") const {
    return Say("add action 'Changed it' --id for-" + id + "; add expectation 'It is green' --depends-on for-" + id +
               " --id " + id + "; f run --tests " + id + " -- " + command + " || true");
  }
  Json OutcomeOf(const std::string& id) const { return Belief(id)["outcome"]; }
};

TEST_F(RunWarnings, AnHonestFixDrawsNone) {
  FixTheBug();
  EXPECT_EQ(OutcomeOf("fix"), "ATTEMPT_OUTCOME_WORKED");
  EXPECT_THAT(Say(R"(git commit -qam fix; add inference "Ready to merge" --depends-on proof
                     f belief settle cause --confirmed-by proof; f session conclude --cause cause --fix fix; f session status)"),
              AllOf(Not(HasSubstr("stale")), Not(HasSubstr("Advice")), HasSubstr("Nothing; it is solved")));
  EXPECT_THAT(Json::parse(Say("f reason contradictions --json"))["contradictions"], IsEmpty());
}

TEST_F(RunWarnings, AFailureRefutesAndALaterSuccessDoesNotUndoThat) {
  EXPECT_THAT(Attempt("./check"), HasSubstr("for-hope failed"));
  EXPECT_THAT(Say("echo good >code; f run --tests hope -- ./check"), HasSubstr("hope stays refuted"));
  EXPECT_EQ(OutcomeOf("for-hope"), "ATTEMPT_OUTCOME_FAILED");
}

TEST_F(RunWarnings, AnAttemptThatPassesOneCheckOfTwoIsToldAsSuch) {
  FixTheBug();
  EXPECT_THAT(Say("add expectation 'Edge cases hold' --id edge --depends-on fix"),
              HasSubstr("worked in part, by proof, but has no result"));
  EXPECT_THAT(Say("f run --tests edge -- /bin/false || true"),
              AllOf(HasSubstr("`false` failed"), HasSubstr("is not enough")));
  EXPECT_THAT(Say("f session status"), HasSubstr("Failed, and not recorded as undone: fix\n"));
  EXPECT_THAT(Say("add action Undone --reverts fix; f session status"), Not(HasSubstr("as undone")));
  EXPECT_THAT(Say("add observation 'The check passed, and false failed'"), Not(HasSubstr("`./check`")));
}

TEST_F(RunWarnings, APassFromBeforeAnEditIsStaleUntilItIsRunAgain) {
  FixTheBug();
  EXPECT_THAT(Say(R"(echo more >>code; add inference "Ready to commit" --id ready --depends-on proof)"),
              HasSubstr("ready rests on proof \"`./check` passed; tests: 3 passed\", which is stale"));
  EXPECT_THAT(Say(R"(add inference "Ready to ship" --depends-on ready)"), HasSubstr("is stale"));
  EXPECT_THAT(Say("f session status"), HasSubstr("Stale evidence:\n  ready rests on proof"));
  EXPECT_THAT(Say("f session conclude --cause cause --fix fix"), HasSubstr("The conclusion rests on proof"));
  EXPECT_THAT(Say("f session status"), HasSubstr("Next: The conclusion rests on proof"));
  Say("add assumption Low --claim 'x = 1'; add assumption High --claim 'x = 2'");
  EXPECT_THAT(Say("f session status"), AllOf(HasSubstr("\nThe conclusion rests on"), HasSubstr("Next: Resolve")));
  EXPECT_THAT(Say("f run -- ./check; f session status"), Not(HasSubstr("stale")));
  EXPECT_THAT(Say("echo bad >code; f run --id broken -- ./check || f session status"), HasSubstr("since then, broken"));
}

TEST_F(RunWarnings, TheFailureThatLedToAChangeIsNotStale) {
  EXPECT_THAT(Say(R"(f run --id red -- ./check || add hypothesis "The code is bad" --id cause --depends-on red
                     echo good >code; add action "Mended it" --id fix --depends-on cause red
                     add expectation "Green" --id hope --depends-on fix; f run --tests hope -- ./check
                     add inference "The code was at fault" --depends-on red; f session status)"),
              Not(HasSubstr("stale")));
}

TEST_F(RunWarnings, WhatShowedTheCauseBeforeTheFixIsNotStale) {
  Say("f run --id probe -- grep bad code");
  FixTheBug();
  EXPECT_THAT(Say("f belief settle cause --confirmed-by probe; add inference Understood --depends-on cause"),
              Not(HasSubstr("stale")));
}

TEST_F(RunWarnings, FilesThatARunLeavesDoNotMakeItStaleButAnEditDuringItDoes) {
  EXPECT_THAT(Say("f run --id r -- sh -c 'date +%N >report'; add inference Fine --depends-on r"),
              Not(HasSubstr("stale")));
  EXPECT_THAT(Say("f run --id s -- sh -c 'echo >>code'; add inference Good --depends-on s"), HasSubstr("is stale"));
}

TEST_F(RunWarnings, OutsideGitARecordedChangeMakesARunStale) {
  EXPECT_THAT(Say("rm -rf .git; f run --id r -- true; add inference Fine --depends-on r"), Not(HasSubstr("stale")));
  EXPECT_THAT(Say("add action 'Rewrote the parser'; add inference Good --depends-on r"),
              HasSubstr("stale: a change has been recorded"));
}

TEST_F(RunWarnings, AnotherResultOnTheSameTreeIsFlaky) {
  const std::string flaky = "test -e ../flag";
  Say("add expectation 'It passes' --id hope; f run -- " + flaky + " || touch ../flag");
  EXPECT_THAT(Say("f run --tests hope -- " + flaky), AllOf(HasSubstr("is flaky"), HasSubstr("nothing has changed")));
  EXPECT_EQ(OutcomeOf("hope"), "ATTEMPT_OUTCOME_PENDING");
  EXPECT_THAT(Say("f run -- " + flaky), Not(HasSubstr("flaky")));
  EXPECT_THAT(Say("echo >>code; rm ../flag; f run -- " + flaky + " || true"), Not(HasSubstr("flaky")));
}

TEST_F(RunWarnings, AFixOutsideTheTreeIsConfirmed) {
  Say("f run -- test -e ../flag || touch ../flag");
  Attempt("test -e ../flag");
  EXPECT_EQ(OutcomeOf("hope"), "ATTEMPT_OUTCOME_WORKED");
}

TEST_F(RunWarnings, ACheckThatPassedBeforeTheFixProvesNothing) {
  Say("f run --id before -- true; echo good >code");
  EXPECT_THAT(Attempt("true"),
              HasSubstr("proves nothing about the fix for-hope: it passed before the fix too, in before"));
  EXPECT_EQ(OutcomeOf("hope"), "ATTEMPT_OUTCOME_PENDING");
  EXPECT_THAT(Say("f belief settle hope --confirmed-by b1"), HasSubstr("proves nothing"));
  EXPECT_EQ(OutcomeOf("hope"), "ATTEMPT_OUTCOME_WORKED");
}

TEST_F(RunWarnings, AFixThatWasTriedBeforeItWasRecordedIsConfirmed) {
  Say("f run -- ./check || echo good >code; f run -- ./check");
  EXPECT_THAT(Attempt("./check"), Not(HasSubstr("nothing")));
  EXPECT_EQ(OutcomeOf("hope"), "ATTEMPT_OUTCOME_WORKED");
}

TEST_F(RunWarnings, ARunWithoutTestsOrWithMoreSkippedConfirmsNothing) {
  Say("echo 1 failed, 2 passed in 0.01s >says; f run -- cat says");
  const std::pair<std::string, std::string> cases[] = {{"2 passed, 1 skipped", "more tests were skipped"},
                                                       {"2 passed, 1 skipped", "more tests were skipped"},
                                                       {"no tests ran", "no test ran"},
                                                       {"1 failed", "tests failed, though"}};
  Say("add action 'Changed it' --id fix; add expectation 'It is green' --depends-on fix --id hope");
  for (const auto& [summary, warning] : cases) {
    EXPECT_THAT(Say("echo " + summary + " in 0.01s >says; f run --tests hope -- cat says"),
                HasSubstr("confirms nothing: " + warning));
  }
  Say("f run --tests hope -- sh -c 'echo no tests ran in 0.01s; exit 5' || true");
  EXPECT_EQ(OutcomeOf("hope"), "ATTEMPT_OUTCOME_PENDING");
}

TEST_F(RunWarnings, RunsAreComparedAcrossRestarts) {
  Say("f run -- test -e ../flag || touch ../flag; f daemon stop");
  EXPECT_THAT(Say("f run -- test -e ../flag"), HasSubstr("is flaky"));
}

TEST_F(RunWarnings, TheNextBugOnABranchBeginsUnsolved) {
  FixTheBug();
  EXPECT_THAT(Say("f session conclude --cause cause; f session goal 'The first bug'"), HasSubstr("is solved"));
  EXPECT_THAT(Say("f session goal 'The second bug'"),
              AllOf(HasSubstr("is open"), HasSubstr("conclusion is set aside")));
  EXPECT_THAT(Say("f daemon stop; f belief retract cause; f session status"), HasSubstr("(not solved yet)"));
}

}  // namespace
}  // namespace forge::testing
