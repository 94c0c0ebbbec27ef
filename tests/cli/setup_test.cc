// `setup`, `doctor`, and the session that a project's branch gets.
#include "tests/cli/project.h"

namespace forge::testing {
namespace {

class Setups : public ProjectTest {
 protected:
  // The Python tests run the real forge-mcp.
  Setups() {
    user_.options().environment["PATH"] += ":" + (user_.home() / "bin").string();
    Say("mkdir ../bin; ln -s /bin/true ../bin/forge-mcp");
  }
  Json Settings(const std::string& path) const { return Json::parse(ReadFile(Path(path))); }
  std::string Changes() const { return Say("git status --porcelain --untracked-files=all"); }
  std::string Session(const std::string& script = "true") const {
    return Json::parse(Try(script + " >&2; f where --json").out)["session"];
  }
};

TEST_F(Setups, EachHostIsSetUpOnceAndLeavesNoTrace) {
  for (const std::string host : {"claude-code", "codex", "gemini"}) {
    SCOPED_TRACE(host);
    EXPECT_THAT(Say("f setup --dry-run " + host), HasSubstr("forge-client hook " + host));
    EXPECT_EQ(Changes(), "");
    EXPECT_THAT(Say("f setup " + host), AllOf(HasSubstr("Create .forge-session"), HasSubstr("--judge")));
    EXPECT_THAT(Say("mkdir -p deep; cd deep; f setup " + host), HasSubstr("nothing to change"));
    EXPECT_THAT(Say("f doctor"), HasSubstr(host + " has the MCP server"));
    EXPECT_THAT(Say("f setup --judge " + host + "; f setup " + host),
                AllOf(HasSubstr("\"--judge\""), HasSubstr("nothing to change")));
    EXPECT_THAT(Say("f setup --no-judge " + host + " >/dev/null; grep -r -e --judge . || true"), IsEmpty());
    Say("f setup --remove " + host);
    EXPECT_EQ(Say("ls -A"), ".git\ncheck\ncode\ndeep\n");
  }
}

TEST_F(Setups, TheUsersOwnSettingsComeThroughUntouched) {
  Say(R"(mkdir .claude .codex .gemini
    printf '{\r\n\t"z": "é",\r\n\t"mcpServers": {\r\n\t\t"db": {}\r\n\t}\r\n}\r\n' | tee .mcp.json >.gemini/settings.json
    echo '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"lint"}]}]},"a":1}' | python3 -m json.tool >.claude/settings.json
    printf '# Mine\r\nmodel = "o"\r\n[mcp_servers.db]\r\ncommand = "db"\r\n' >.codex/config.toml
    printf '\357\273\277# Rules\n' >AGENTS.md; ln -s AGENTS.md GEMINI.md
    git add .; git commit -qm settings
    for host in claude-code codex gemini; do f setup $host; done; f doctor)");
  EXPECT_THAT(Settings(".claude/settings.json")["hooks"]["Stop"], SizeIs(2));
  EXPECT_THAT(Settings(".mcp.json")["mcpServers"], SizeIs(2));
  Say("f setup claude-code --remove; test -e .forge-session; f setup codex --remove; f setup gemini --remove");
  EXPECT_EQ(Changes(), "");
}

TEST_F(Setups, WhatTheUserAddedToForgesEntriesStays) {
  Say(R"(f setup claude-code; sed -i 's/"args": \[\]/"args": ["--author", "me"], "env": {"A": "b"}/' .mcp.json
         sed -i 's/"forge-client hook/"A=b forge-client hook/' .claude/settings.json; f doctor; f setup claude-code --judge)");
  EXPECT_EQ(Settings(".mcp.json")["mcpServers"]["forge"],
            Json::parse(R"({"command":"forge-mcp","args":["--author","me","--judge","claude-code"],"env":{"A":"b"}})"));
  EXPECT_THAT(ReadFile(Path(".claude/settings.json")), HasSubstr("A=b forge-client hook"));
}

TEST_F(Setups, AFileThatCannotBeUnderstoodIsNamedAndNothingChanges) {
  const std::tuple<std::string, std::string, std::string, std::string> cases[] = {
      {"claude-code", ".claude/settings.json", R"({"a": 1,})", "is not JSON: parse error at line 1"},
      {"claude-code", ".claude/settings.json", R"({"hooks": []})", "\"hooks\" as array"},
      {"claude-code", ".claude/settings.json", R"({"hooks": {"Stop": 3}})", "\"Stop\" as number"},
      {"claude-code", ".mcp.json", "[]", "is not a JSON object"},
      {"claude-code", ".mcp.json", R"({"mcpServers": {"forge": {"command": "foundry"}}})", "another MCP server"},
      {"claude-code", ".mcp.json", R"(\377\376{\0}\0)", "is not UTF-8"},
      {"gemini", ".gemini/settings.json", "{} // mine", "has comments"},
      {"codex", ".codex/config.toml", "model =", "is not TOML: in line 1"},
      {"codex", ".codex/config.toml", "mcp_servers = {}", "not inline"},
      {"codex", "AGENTS.md", "<!-- forge: written by forge-client setup -->", "mend or delete that block"}};
  for (const auto& [host, path, text, cause] : cases) {
    Say("git clean -fdq; mkdir -p .claude .codex .gemini; printf '" + text + "' >" + path);
    EXPECT_THAT(ErrorOf(Try("f setup " + host)), AllOf(HasSubstr(path), HasSubstr(cause)));
    EXPECT_EQ(Changes(), "?? " + path + "\n");
  }
  EXPECT_THAT(ErrorOf(Try("git clean -fdq; ln -s ../.gitconfig AGENTS.md; f setup codex")), HasSubstr("leads out"));
}

TEST_F(Setups, AByteOrderMarkOrABlankFileIsAsGoodAsACleanOne) {
  const std::string clean = Say("f setup gemini >/dev/null; cat .gemini/settings.json");
  for (const std::string text : {R"(\357\273\277{})", R"(\n\n)", R"(\n{\n}\n)"}) {
    EXPECT_EQ(Say("printf '" + text + "' >.gemini/settings.json; f setup GEMINI >/dev/null; cat .gemini/settings.json"),
              clean);
  }
}

TEST_F(Setups, TheDoctorNamesEachFault) {
  const auto diagnosis = [&](const std::string& harm) {
    const ProcessResult result = Try("git clean -fdq; f setup claude-code >/dev/null; " + harm + "; f doctor");
    EXPECT_EQ(result.exit_code, kAlarm) << harm;
    return result.out;
  };
  EXPECT_THAT(diagnosis("git clean -fdq"), HasSubstr("no assistant is set up"));
  EXPECT_THAT(diagnosis("rm .claude/settings.json"), HasSubstr(".claude/settings.json is missing"));
  EXPECT_THAT(diagnosis("echo , >>.mcp.json"), HasSubstr(".mcp.json is not JSON"));
  EXPECT_THAT(diagnosis("sed -i s,forge-mcp,/gone/forge-mcp, .mcp.json"), HasSubstr("/gone/forge-mcp cannot be found"));
  EXPECT_THAT(diagnosis(R"(echo '{"disableAllHooks":true}' >.claude/settings.local.json)"),
              HasSubstr("switches off hooks"));
  EXPECT_THAT(diagnosis("export FORGE_SERVER=unix:/absent"), HasSubstr("cannot reach a daemon"));
  EXPECT_THAT(diagnosis("export FORGE_SESSION=other"), HasSubstr("FORGE_SESSION is set"));
  EXPECT_THAT(diagnosis("ln -sf /bin/false ../bin/forge-mcp"), HasSubstr("forge-mcp does not start"));
}

TEST_F(Setups, EachRepositoryAndBranchHasItsOwnSession) {
  EXPECT_EQ(Session(), "default");
  const std::string main = Session("f setup codex");
  EXPECT_THAT(main, ::testing::MatchesRegex("app-[0-9a-f]{6}/main"));
  EXPECT_NE(Session("git init -q -b main ../other/app; cd ../other/app; f setup codex"), main);
  EXPECT_EQ(Session("git init -q nested; cd nested"), "default");
  EXPECT_EQ(Session("export FORGE_SESSION=mine"), "mine");

  EXPECT_EQ(Session("echo 2 >code; git commit -qam second; git rebase --root --exec false || true"), main);
  const std::string topic = Session("git rebase --abort; git switch -c fix/é; mkdir deep; cd deep");
  EXPECT_THAT(topic, ::testing::EndsWith("/fix/é"));
  EXPECT_EQ(Session("git checkout HEAD~1"), topic);
  EXPECT_THAT(Say("add observation Seen >/dev/null; f session list"), HasSubstr(topic));
  EXPECT_EQ(Session(R"(printf '\357\273\277\r\n# Ours\r\n team \r\n' >.forge-session; true)"), "team");
}

}  // namespace
}  // namespace forge::testing
