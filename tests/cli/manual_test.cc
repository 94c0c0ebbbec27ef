// The help, the manual and the story are run as written.
#include "tests/cli/cli.h"

namespace forge::testing {
namespace {

Words CommandsUnder(const std::string& help) {
  Words names;
  const size_t start = help.find("\nCommands:\n");
  if (start == std::string::npos) return names;
  for (const std::string& line : Lines(help.substr(start + 11, help.find("\n\n", start) - start - 11))) {
    names.push_back(line.substr(2, line.find(' ', 2) - 2));
  }
  return names;
}

std::string ExamplesIn(const std::string& help) {
  std::string script;
  for (const std::string& line : Lines(help)) {
    if (line.starts_with("  forge-client ")) script += line + " || test $? = 1\n";
  }
  return script;
}

TEST(Manual, EveryCommandHasExamplesThatRun) {
  NewUser user;
  const auto help = [&](const std::string& command) {
    return OutputOf(user.Type("forge-client " + command + " --help"));
  };
  const std::string introduction = ExamplesIn(help(""));
  EXPECT_THAT(OutputOf(user.Type(introduction)), HasSubstr("CRITICAL"));
  OutputOf(user.Type(R"(forge-client session fork story; echo '{"kind":"action","statement":"s"}' >beliefs.jsonl)"));

  Words commands = CommandsUnder(help(""));
  for (size_t i = 0; i < commands.size(); ++i) {
    const std::string command = commands[i];
    SCOPED_TRACE(command);
    const std::string text = help(command);
    for (const std::string& name : CommandsUnder(text)) commands.push_back(command + " " + name);
    if (!CommandsUnder(text).empty()) continue;
    ASSERT_THAT(ExamplesIn(text), HasSubstr("forge-client " + command));
    const std::string session = "s" + std::to_string(i);
    OutputOf(user.Type("forge-client --session story session fork " + session + "; export FORGE_SESSION=" + session +
                       "\n" + ExamplesIn(text)));
  }
  EXPECT_THAT(commands, ::testing::IsSupersetOf({"belief add", "reason reopen", "session backup", "watch"}));
}

TEST(Manual, TheCommandLinePageRuns) {
  std::string script;
  bool inside = false;
  for (const std::string& line : Lines(ReadFile(FORGE_SOURCE_DIR "/docs/command-line.md"))) {
    if (inside && line != "```") script += line + "\n";
    if (line.starts_with("```")) inside = line == "```sh";
  }
  EXPECT_THAT(OutputOf(NewUser().Type(script)), HasSubstr("CRITICAL"));
}

TEST(Manual, TheStoryRunsAndLeavesOnlyItsPicture) {
  const NewUser user;
  EXPECT_THAT(OutputOf(user.Type(FORGE_SOURCE_DIR "/deploy/story.sh")),
              AllOf(HasSubstr("CRITICAL  c1"), HasSubstr("would collapse"), HasSubstr("No open contradictions.")));
  EXPECT_TRUE(ReadFile(user.home() / "story.png").starts_with("\x89PNG"));
  EXPECT_FALSE(std::filesystem::exists(user.home() / "forge"));
  EXPECT_FALSE(std::filesystem::exists(user.home() / "data/forge"));
}

}  // namespace
}  // namespace forge::testing
