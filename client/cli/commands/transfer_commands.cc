// The `session` commands that copy whole sessions out and in.
#include "client/cli/context.h"
#include "client/cli/files.h"
#include "client/cli/progress.h"
#include "client/cli/views.h"
#include "client/input/belief_file.h"

namespace forge::cli {
namespace {

absl::Status Export(Context& context, const v1::ExportSessionRequest& request) {
  const std::string path = context.Value("--output", "-");
  OutputFile output(path);
  v1::ExportSessionResponse summary;
  std::string line;  // A piece may end inside a character, which a terminal must get whole.
  absl::Status status = context.client().Export(request, [&](const v1::ExportSessionResponse& piece) {
    summary.set_revision(piece.revision());
    if (!output.IsTerminal()) return output.Write(piece.data());
    line += piece.data();
    return line.ends_with('\n') ? output.Write(std::exchange(line, "")) : absl::OkStatus();
  });
  if (status.ok()) status = output.Write(line);
  if (status.ok()) status = output.Finish();
  if (!status.ok() || output.IsStandardOutput()) return status;
  if (context.json()) {
    PrintJson(summary);
  } else {
    context.screen().Line(
        {"Exported ", Id(request.session()), ", up to revision ", std::to_string(summary.revision()), ", to ", path});
  }
  return status;
}

absl::Status Import(Context& context, const v1::ImportSessionRequest& request) {
  const auto data = ReadFile(context.Value("FILE"));
  if (!data.ok()) return data.status();
  if (const auto beliefs = input::ParseBeliefFile(*data); beliefs.ok() && !beliefs->empty()) {
    return absl::InvalidArgumentError(
        "this is a file of beliefs, and not an export; load it with `forge-client import`");
  }
  const auto reply = [&] {
    const Progress progress("Importing");
    return context.client().Import(request, *data);
  }();
  if (!reply.ok()) return reply.status();
  if (context.json()) {
    PrintJson(*reply);
  } else {
    context.screen().Line({"Created session ", Id(reply->session().name()), ", with ",
                           Count(reply->total_beliefs(), "belief"), ", at revision ",
                           std::to_string(reply->revision())});
  }
  return absl::OkStatus();
}

void PrintBackup(Screen& screen, const v1::CreateBackupRequest&, const v1::CreateBackupResponse& reply) {
  screen.Line(
      {"Backed up ", Count(reply.total_sessions(), "session"), " to ", reply.path(), " on the daemon's machine"});
}

}  // namespace

std::vector<Command> TransferCommands() {
  return {
      {"session export",
       "Write a whole session, with its history, as JSON Lines",
       {{"[NAME]", "session", "The session, in place of --session"},
        {"--output FILE", "", "Where to write it; the default is standard output"}},
       {"session export --output investigation.jsonl"},
       Takes<v1::ExportSessionRequest>(Export)},
      {"session import",
       "Create a session from an export",
       {{"FILE", "", "What `session export` wrote; - is standard input"},
        {"--request-id ID", "options.request_id", "Makes the command safe to repeat"}},
       {"session import investigation.jsonl --session copy"},
       Takes<v1::ImportSessionRequest>(Import)},
      {"session backup",
       "Copy all sessions into the daemon's backup folder, while writes go on",
       {{"[NAME]", "name", "The backup's name; the default is the time"}},
       {"session backup nightly"},
       Calls(PrintBackup)},
  };
}

}  // namespace forge::cli
