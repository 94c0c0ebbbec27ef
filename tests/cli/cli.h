// Drives the real forge-client against the real daemon, and judges by what a user or a script would see.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/support/daemon.h"

namespace forge::testing {

using Json = nlohmann::json;
using Words = std::vector<std::string>;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

inline constexpr int kAlarm = 1;
inline constexpr int kRefused = 2;
inline constexpr int kDaemonFailed = 3;

// One field of each object in a list, which must be a string.
Words Column(const Json& list, const std::string& field);
Words Lines(const std::string& text);

// Expects the exit code, no output and one line of error, which it returns.
std::string ErrorOf(const ProcessResult& result, int exit_code = kRefused);
// Expects success, and returns the output.
std::string OutputOf(const ProcessResult& result);

// A chain of inferences n0, n1, ..., each on the one before, as JSON Lines.
std::string Chain(int length);

class CliTest : public ::testing::Test {
 protected:
  explicit CliTest(DaemonOptions options = {}) : daemon_(std::move(options)) {}

  Words CommandLine(const Words& arguments) const;
  ProcessResult Try(const Words& arguments, const std::string& input = "") const;
  // The same, with a terminal for its output and its errors.
  ProcessResult TryOnTerminal(const Words& arguments) const;
  // These expect success.
  std::string Run(const Words& arguments, const std::string& input = "") const;
  Json Reply(Words arguments, const std::string& input = "") const;

  Json Add(const std::string& kind, const std::string& statement, Words more = {}) const;
  // The action b1, its expectation b2, and the observation b3 that opens the Critical c1.
  void TellStory() const;
  Json Beliefs() const { return Reply({"belief", "list"})["beliefs"]; }
  Json OpenContradictions() const { return Reply({"reason", "contradictions"})["contradictions"]; }
  double Confidence(const std::string& id) const { return Reply({"belief", "show", id})["belief"]["confidence"]; }

  Daemon daemon_;
};

// A user with folders of their own and no daemon yet. Their private daemon is stopped when this object goes.
class NewUser {
 public:
  NewUser();
  ~NewUser();

  const std::filesystem::path& home() const { return home_.path(); }
  pid_t daemon() const { return ListenerOf(home() / "forge/forge.sock"); }
  ProcessOptions& options() { return options_; }
  // Runs a bash script in their home, with the binaries on PATH. It stops at the first failure.
  ProcessResult Type(const std::string& script) const;

 private:
  TempDir home_;
  ProcessOptions options_;
};

}  // namespace forge::testing
