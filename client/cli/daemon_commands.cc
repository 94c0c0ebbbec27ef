// The `daemon` commands, which concern the private daemon alone.
#include "client/cli/context.h"
#include "client/defaults.h"
#include "client/private_daemon.h"

namespace forge::cli {
namespace {

void PrintDataDirs(Screen& screen) {
  const auto found = client::FindDataDirs();
  if (!found.ok()) return;
  screen.Line({"Its data is in ", found->chosen.string()});
  for (const std::filesystem::path& other : found->passed_over) {
    screen.Line({"Other sessions are in ", other.string(), "; serve them with forge-server --data-dir and --listen."});
  }
}

// Runs `act`, which gives the daemon's process id or 0, and reports on it.
absl::Status Report(Context& context, absl::StatusOr<pid_t> (*act)(), bool stops) {
  if (!context.client().options().address.empty()) {
    return absl::InvalidArgumentError("this command is for your private daemon; drop --server and FORGE_SERVER");
  }
  const auto process = act();
  if (!process.ok()) return process.status();
  const std::string address = client::DefaultAddress().value_or("");
  const bool running = *process != 0 && !stops;
  if (context.json()) {
    std::printf("{\"running\":%s,\"pid\":%d,\"address\":%s}\n", running ? "true" : "false", std::max(*process, 0),
                JsonString(address).c_str());
  } else if (running) {
    context.screen().Line({"Running at ", address, *process > 0 ? ", as process " + std::to_string(*process) : ""});
  } else {
    context.screen().Line({*process != 0 ? "Stopped" : "Not running", "; the next command that needs it starts it."});
  }
  if (!stops && !context.json()) PrintDataDirs(context.screen());
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> DaemonCommands() {
  return {
      {"daemon status",
       "Say whether it is running, and where",
       {},
       {"daemon status"},
       [](Context& context) { return Report(context, client::FindPrivateDaemon, /*stops=*/false); }},
      {"daemon stop",
       "Stop it; its data stays",
       {},
       {"daemon stop"},
       [](Context& context) { return Report(context, client::StopPrivateDaemon, /*stops=*/true); }},
  };
}

}  // namespace forge::cli
