#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/daemon/connection.h"
#include "tests/support/daemon.h"

namespace forge::testing {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

MATCHER(Succeeds, "") { return arg.ok(); }

// The reason is given without its ERROR_REASON_.
MATCHER_P2(FailsWith, code, reason, "") {
  return arg.code == code && arg.reason == std::string("ERROR_REASON_") + reason;
}

// What a forge-server that must not start gives as its reason: the last line of its log.
inline std::string Refusal(const std::vector<std::string>& command) {
  const Process process(command);
  const auto started = [&] { return process.err().find("event=started") != std::string::npos; };
  if (!Eventually([&] { return !process.running() || started(); }) || started()) return "it started";
  const ProcessResult result = process.Wait();
  EXPECT_THAT(result.exit_code, ::testing::AnyOf(1, 2)) << result.err;
  const std::string line = result.err.substr(result.err.rfind('\n', result.err.size() - 2) + 1);
  EXPECT_THAT(line, ::testing::StartsWith("forge-server: "));
  return line;
}

inline std::string RefusalOf(const std::vector<std::string>& flags, bool tcp = false) {
  return Refusal(Daemon({.flags = flags, .tcp = tcp, .start = false}).command());
}

inline bool Logs(const Daemon& daemon, const std::string& text) {
  return Eventually([&] { return daemon.log().find(text) != std::string::npos; });
}

}  // namespace forge::testing
