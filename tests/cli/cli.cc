#include "tests/cli/cli.h"

#include <cstdlib>
#include <sstream>

namespace forge::testing {

Words Column(const Json& list, const std::string& field) {
  Words column;
  for (const Json& item : list) column.push_back(item.at(field));
  return column;
}

Words Lines(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string ErrorOf(const ProcessResult& result, int exit_code) {
  EXPECT_EQ(result.exit_code, exit_code) << result.err;
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(Lines(result.err), SizeIs(1));
  return result.err;
}

std::string OutputOf(const ProcessResult& result) {
  EXPECT_EQ(result.exit_code, 0) << result.err;
  return result.out;
}

std::string Chain(int length) {
  std::string lines;
  for (int i = 0; i < length; ++i) {
    lines += R"({"id":"n)" + std::to_string(i) + R"(","kind":"inference","statement":"onward")";
    lines += i == 0 ? "}\n" : R"(,"depends_on":["n)" + std::to_string(i - 1) + "\"]}\n";
  }
  return lines;
}

Words CliTest::CommandLine(const Words& arguments) const {
  Words words = {kClientBinary, "--server", daemon_.address()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

ProcessResult CliTest::Try(const Words& arguments, const std::string& input) const {
  return RunProcess(CommandLine(arguments), {.input = input});
}

ProcessResult CliTest::TryOnTerminal(const Words& arguments) const {
  std::string line;
  for (const std::string& word : CommandLine(arguments)) line += "'" + word + "' ";
  return RunProcess({"script", "--quiet", "--return", "--command", line, "/dev/null"},
                    {.environment = {{"TERM", "xterm"}, {"SHELL", "/bin/sh"}}});
}

std::string CliTest::Run(const Words& arguments, const std::string& input) const {
  return OutputOf(Try(arguments, input));
}

Json CliTest::Reply(Words arguments, const std::string& input) const {
  arguments.push_back("--json");
  return Json::parse(Run(arguments, input));
}

Json CliTest::Add(const std::string& kind, const std::string& statement, Words more) const {
  more.insert(more.begin(), {"belief", "add", statement, "--kind", kind});
  return Reply(more);
}

void CliTest::TellStory() const {
  Add("action", "normalize_weights() called on all layers");
  Add("expectation", "All layer weights have RMS ≈ 1.0", {"--depends-on", "b1"});
  Add("observation", "Layer 2 weights have RMS=1.62");
}

NewUser::NewUser()
    : options_{.environment = {{"HOME", home()},
                               {"XDG_RUNTIME_DIR", home()},
                               {"XDG_DATA_HOME", home() / "data"},
                               {"PATH", FORGE_BIN_DIR ":" + std::string(std::getenv("PATH"))}}} {}

NewUser::~NewUser() { RunProcess({kClientBinary, "daemon", "stop"}, options_); }

ProcessResult NewUser::Type(const std::string& script) const {
  return RunProcess({"bash", "-e", "-o", "pipefail", "-c", "cd; " + script}, options_);
}

}  // namespace forge::testing
