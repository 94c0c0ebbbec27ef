// `hook`, driven by events in the shapes that the assistants' makers document.
#include <csignal>

#include "tests/cli/project.h"

namespace forge::testing {
namespace {

class Hook : public ProjectTest {
 protected:
  // The hook is started elsewhere, so that only the event leads to the project.
  std::string Send(const std::string& host, const std::string& input) {
    ProcessOptions options = user_.options();
    options.input = input;
    return OutputOf(RunProcess({kClientBinary, "hook", host}, options));
  }
  Json Fire(const std::string& host, const std::string& name, Json event = Json::object()) {
    event.emplace("session_id", host + std::to_string(++conversations_));
    event.update({{"hook_event_name", name}, {"cwd", Path("")}, {"transcript_path", nullptr}});
    const std::string reply = Send(host, event.dump());
    return reply.empty() ? Json() : Json::parse(reply);
  }
  std::string StopReason() { return Fire("codex", "Stop").value("reason", ""); }

  int conversations_ = 0;
};

TEST_F(Hook, AStartOrACompactionBringsTheBranchesBriefing) {
  Say(R"(f setup claude-code; add hypothesis "DNS is slow" --id dns; add observation "dig takes 2 ms" --refutes dns)");
  for (const std::string host : {"claude-code", "codex", "gemini"}) {
    const Json reply = Fire(host, "SessionStart", {{"source", "compact"}});
    EXPECT_THAT(reply, SizeIs(1));
    EXPECT_EQ(reply["hookSpecificOutput"]["hookEventName"], "SessionStart");
    EXPECT_THAT(reply["hookSpecificOutput"]["additionalContext"].get<std::string>(), HasSubstr("Ruled out:\n  dns"));
  }
  Say("f daemon stop");
  EXPECT_EQ(Fire("gemini", "BeforeAgent")["hookSpecificOutput"]["hookEventName"], "BeforeAgent");
  Say("git switch --create other");
  EXPECT_EQ(Fire("claude-code", "SessionStart", {{"source", "startup"}}), Json());
}

TEST_F(Hook, AStopIsRefusedOnceForAPendingExpectation) {
  Say(R"(add action "Raised the pool" --id fix; add expectation "No timeouts" --depends-on fix)");
  const Json event = {{"session_id", "one"}, {"stop_hook_active", false}, {"last_assistant_message", "Done."}};
  const Json reply = Fire("claude-code", "Stop", event);
  EXPECT_THAT(reply, SizeIs(2));
  EXPECT_EQ(reply["decision"], "block");
  EXPECT_THAT(reply["reason"].get<std::string>(), HasSubstr(R"(b1 "No timeouts" has no result)"));
  EXPECT_EQ(Fire("claude-code", "Stop", event), Json());
  EXPECT_EQ(Fire("claude-code", "Stop", {{"stop_hook_active", true}}), Json());
  EXPECT_EQ(Fire("gemini", "AfterAgent")["decision"], "deny");
}

TEST_F(Hook, AStopIsRefusedForAnActiveCriticalOnly) {
  Say(R"(add hypothesis "Anything"; add assumption Low --claim 'x = 1'; add assumption High --claim 'x = 2')");
  EXPECT_EQ(Fire("codex", "Stop"), Json());
  Say(R"(add action "Normalized" --id fix; add expectation Unit --claim 'rms = 1' --depends-on fix; add observation Off --claim 'rms = 2')");
  EXPECT_THAT(StopReason(), HasSubstr("Critical contradiction c2"));
  Say("f reason investigate c2");
  EXPECT_EQ(Fire("codex", "Stop"), Json());
}

TEST_F(Hook, AStopIsRefusedForAConclusionOnStaleEvidence) {
  FixTheBug();
  Say("f session conclude --cause cause --fix fix");
  EXPECT_EQ(Fire("codex", "Stop"), Json());
  Say("echo more >>code");
  EXPECT_THAT(StopReason(), HasSubstr("The conclusion rests on proof"));
}

TEST_F(Hook, AnyInputEndsInSilenceAndSuccess) {
  for (const std::string& input :
       {std::string(), std::string("{"), std::string("[1]"), std::string("\xff\0", 2), std::string(200'000, '['),
        std::string(R"({"hook_event_name":7,"cwd":[]})"), std::string(R"({"hook_event_name":"Stop","cwd":"/absent"})"),
        std::string(R"({"hook_event_name":"SessionStart"})"), std::string(20 << 20, ' ')}) {
    EXPECT_EQ(Send("claude-code", input), "");
  }
  EXPECT_EQ(Send("unknown", "{}"), "");
  EXPECT_EQ(user_.daemon(), 0) << "nothing was ever recorded, so no daemon is needed";
}

TEST_F(Hook, ADaemonThatIsAbsentOrStuckDoesNotHoldUpTheHost) {
  Say(R"(add expectation "No timeouts")");
  const pid_t daemon = user_.daemon();
  kill(daemon, SIGSTOP);
  EXPECT_EQ(Fire("codex", "Stop"), Json());
  kill(daemon, SIGCONT);
  EXPECT_EQ(Say(R"(echo '{"hook_event_name":"Stop"}' | f hook codex --server unix:/absent 2>/dev/null)"), "");
}

}  // namespace
}  // namespace forge::testing
