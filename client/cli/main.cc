#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/str_format.h"
#include "client/cli/context.h"
#include "client/cli/parser.h"

namespace forge::cli {
namespace {

enum ExitCode { kDone = 0, kAlarm = 1, kRefused = 2, kDaemonFailed = 3 };

std::string Explain(const absl::Status& failure, const client::ErrorDetails& details) {
  std::string message(failure.message());
  if (!details.unsettled_request_id.empty()) {
    message += "; the write may have happened, so repeat it with --request-id " + details.unsettled_request_id;
  }
  if (details.reason == v1::ERROR_REASON_BAD_TOKEN) message += " (--token-file FILE, or FORGE_TOKEN)";
  return Escape(message);
}

// One line on standard error, which with --json is an object.
ExitCode Fail(const absl::Status& failure, bool json) {
  const client::ErrorDetails details = client::DetailsOf(failure);
  std::string line = "forge-client: " + Explain(failure, details);
  if (json) {
    line = absl::StrFormat(R"({"error":%s,"code":"%s","reason":"%s"})", JsonString(Explain(failure, details)),
                           absl::StatusCodeToString(failure.code()), v1::ErrorReason_Name(details.reason));
  }
  std::fflush(stdout);
  std::fprintf(stderr, "%s\n", line.c_str());
  const bool daemon_failed = absl::IsUnavailable(failure) || absl::IsDeadlineExceeded(failure) ||
                             absl::IsCancelled(failure) || absl::IsInternal(failure) || absl::IsDataLoss(failure) ||
                             absl::IsUnknown(failure);
  return daemon_failed ? kDaemonFailed : kRefused;
}

// Leaves without tearing down gRPC, which would take longer than most calls do.
[[noreturn]] void Exit(ExitCode code) {
  if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && code <= kAlarm) {
    code = Fail(absl::ErrnoToStatus(errno, "cannot write the output"), /*json=*/false);
  }
  std::_Exit(code);
}

[[noreturn]] void Run(int argc, const char* const* argv) {
  const std::vector<Command> commands = BeliefCommands() + GraphCommands() + PictureCommands() + ReasonCommands() +
                                        ImportCommands() + InvestigationCommands() + SessionCommands() +
                                        TransferCommands() + RunCommands() + AssistantCommands() + HookCommands() +
                                        PageCommands() + DaemonCommands();
  auto invocation = ParseCommandLine(commands, argc, argv);
  if (!invocation.ok()) Exit(Fail(invocation.status(), std::count(argv, argv + argc, std::string_view("--json")) > 0));
  if (invocation->command == nullptr) {
    std::fputs(invocation->text.c_str(), stdout);
    Exit(kDone);
  }
  const bool json = invocation->arguments.contains("--json");
  auto context = Context::Create(std::move(invocation->arguments));
  absl::Status status = context.status();
  if (status.ok() && !invocation->command->stands_alone) status = context->Connect();
  if (status.ok()) status = invocation->command->run(*context);
  if (!status.ok()) Exit(Fail(status, json));
  Exit(context->alarmed() ? kAlarm : kDone);
}

}  // namespace
}  // namespace forge::cli

int main(int argc, char** argv) { forge::cli::Run(argc, argv); }
