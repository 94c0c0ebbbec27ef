// The `daemon` commands, which concern the private daemon alone.
#include "client/cli/context.h"
#include "client/defaults.h"
#include "client/private_daemon.h"

namespace forge::cli {
namespace {

constexpr char kStartsItself[] = "; the next command that needs it starts it.";

void PrintDataDirs(Screen& screen) {
  const auto found = client::FindDataDirs();
  if (!found.ok()) return;
  screen.Line({"Its data is in ", found->chosen.string()});
  for (const std::filesystem::path& other : found->passed_over) {
    screen.Line({"Other sessions are in ", other.string(), "; serve them with forge-server --data-dir and --listen."});
  }
}

absl::Status CheckPrivate(Context& context) {
  if (context.client().options().address.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError("this command is for your private daemon; drop --server and FORGE_SERVER");
}

void PrintState(bool running, pid_t process, const std::string& address) {
  std::printf("{\"running\":%s,\"pid\":%d,\"address\":%s}\n", running ? "true" : "false", std::max(process, 0),
              JsonString(address).c_str());
}

absl::Status Status(Context& context) {
  if (absl::Status status = CheckPrivate(context); !status.ok()) return status;
  auto process = client::FindPrivateDaemon();
  const bool listening = process.value_or(0) != 0;
  if (process.ok() && !listening) process = client::FindStrandedDaemon();
  if (!process.ok()) return process.status();
  const std::string address = client::DefaultAddress().value_or("");
  if (context.json()) {
    PrintState(*process != 0, *process, address);
    return absl::OkStatus();
  }
  const std::string id = std::to_string(*process);
  if (listening) {
    context.screen().Line({"Running at ", address, *process > 0 ? ", as process " + id : ""});
  } else if (*process != 0) {
    context.screen().Line({"Running as process ", id, ", but not at ", address, "; `daemon stop` stops it."});
  } else {
    context.screen().Line({"Not running", kStartsItself});
  }
  PrintDataDirs(context.screen());
  return absl::OkStatus();
}

absl::Status Stop(Context& context) {
  if (absl::Status status = CheckPrivate(context); !status.ok()) return status;
  const auto process = client::StopPrivateDaemon();
  if (!process.ok()) return process.status();
  if (context.json()) {
    PrintState(false, *process, client::DefaultAddress().value_or(""));
  } else {
    context.screen().Line({*process != 0 ? "Stopped" : "Not running", kStartsItself});
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> DaemonCommands() {
  return {
      {"daemon status", "Say whether it is running, and where", {}, {"daemon status"}, Status},
      {"daemon stop", "Stop it; its data stays", {}, {"daemon stop"}, Stop},
  };
}

}  // namespace forge::cli
