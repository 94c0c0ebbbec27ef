// The help, the manual and the story are run as written.
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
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

std::vector<std::string> CodeBlocks(const std::string& page, const std::string& language) {
  std::vector<std::string> blocks;
  bool inside = false;
  for (const std::string& line : Lines(ReadFile(FORGE_SOURCE_DIR "/" + page))) {
    if (inside && line != "```") blocks.back() += line + "\n";
    if (line.starts_with("```")) inside = line == "```" + language;
    if (line == "```" + language) blocks.emplace_back();
  }
  return blocks;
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

// Types all of a page's sh blocks into one shell, and returns the output.
std::string RunPage(const std::string& page) {
  return OutputOf(NewUser().Type(absl::StrJoin(CodeBlocks(page, "sh"), "")));
}

TEST(Manual, TheCommandLinePageRuns) {
  EXPECT_THAT(RunPage("docs/command-line.md"), AllOf(HasSubstr("CRITICAL"), HasSubstr("is solved")));
}

TEST(Manual, TheInvestigationsPageRuns) { EXPECT_THAT(RunPage("docs/investigations.md"), HasSubstr("is solved")); }

TEST(Manual, TheReadmesSessionRuns) {
  EXPECT_THAT(OutputOf(NewUser().Type(CodeBlocks("README.md", "sh").at(1))), HasSubstr("assumption violation"));
}

TEST(Manual, TheConceptsPageRuns) {
  const std::vector<std::string> blocks = CodeBlocks("docs/concepts.md", "sh");
  EXPECT_THAT(OutputOf(NewUser().Type(blocks.at(0) + blocks.at(1))), AllOf(HasSubstr("0.31"), HasSubstr("graph")));
}

TEST(Manual, TheSessionsPageRuns) {
  const std::vector<std::string> blocks = CodeBlocks("docs/sessions.md", "sh");
  const std::string script = CodeBlocks("docs/command-line.md", "sh").at(0) + blocks.at(1) + blocks.at(2);
  EXPECT_THAT(OutputOf(NewUser().Type(script + "forge-client session list")),
              AllOf(HasSubstr("\nwhat-if "), HasSubstr("\ncopy ")));
}

TEST(Manual, TheOperatingPageSharesBacksUpAndRepairs) {
  const std::vector<std::string> blocks = CodeBlocks("docs/operating.md", "sh");
  const auto trimmed = [&](size_t i) { return blocks.at(i).substr(0, blocks.at(i).size() - 1); };
  const std::string share = trimmed(1) + " & trap 'kill $!; wait' EXIT\n" + trimmed(2) + " --wait 30";
  OutputOf(NewUser().Type(absl::StrReplaceAll(share, {{"7411", std::to_string(FreePort())}})));

  const std::string recover =
      "forge-client belief add s --kind action\n" + blocks.at(4) + "forge-client daemon stop\n" + blocks.at(5);
  const NewUser user;
  OutputOf(user.Type(absl::StrReplaceAll(recover, {{"/srv/forge", "data/forge"}})));
  EXPECT_TRUE(std::filesystem::exists(user.home() / "data/forge-restored/FORMAT"));
}

TEST(Manual, TheStoryRunsAndLeavesOnlyItsPicture) {
  const NewUser user;
  EXPECT_THAT(OutputOf(user.Type(FORGE_SOURCE_DIR "/deploy/story.sh")),
              AllOf(HasSubstr(CodeBlocks("README.md", "text").at(0)), HasSubstr("would collapse"),
                    HasSubstr("belief settle ID"), HasSubstr("is solved"), HasSubstr("No open contradictions.")));
  EXPECT_TRUE(ReadFile(user.home() / "story.png").starts_with("\x89PNG"));
  EXPECT_FALSE(std::filesystem::exists(user.home() / "forge"));
  EXPECT_FALSE(std::filesystem::exists(user.home() / "data/forge"));
}

}  // namespace
}  // namespace forge::testing
