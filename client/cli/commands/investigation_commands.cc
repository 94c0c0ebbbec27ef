// The `session` commands that frame an investigation: its goal, its conclusion, and the accounts of it.
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/cli/context.h"
#include "client/cli/files.h"
#include "client/cli/parameters.h"
#include "client/cli/views.h"

namespace forge::cli {
namespace {

void PrintConclusion(Screen& screen, const v1::Conclusion& conclusion, size_t indent) {
  std::vector<Row> rows;
  const auto add = [&](const char* name, const std::string& id, const std::string& text) {
    if (!text.empty()) rows.push_back({{Faint(name)}, {Id(id), id.empty() ? "" : "  ", text}});
  };
  add("cause", conclusion.cause_id(), conclusion.cause());
  add("fix", conclusion.fix_id(), conclusion.fix());
  add("remaining", "", conclusion.remaining());
  add("reopened", "", conclusion.reopened_because());
  screen.Table(rows, indent);
}

void PrintInvestigation(Screen& screen, const v1::UpdateInvestigationRequest&,
                        const v1::UpdateInvestigationResponse& reply) {
  const v1::Session& session = reply.session();
  screen.Line({"Session ", Id(session.name()), " is ", StateOf(session),
               session.goal().empty() ? ", with no goal; `session goal TEXT` sets one." : ". Goal: " + session.goal()});
  PrintConclusion(screen, session.conclusion(), 2);
  if (!reply.similar().empty()) screen.Heading("Solved sessions that resemble it");
  for (const v1::Session& similar : reply.similar()) {
    screen.Line({"  ", Id(similar.name()), "  ", similar.goal()});
    PrintConclusion(screen, similar.conclusion(), 4);
  }
  PrintOutcome(screen, reply.outcome());
}

void PrintBriefing(Screen& screen, const v1::GetSessionStatusRequest&, const v1::GetSessionStatusResponse& reply) {
  for (const absl::string_view line : absl::StrSplit(absl::StripSuffix(reply.briefing(), "\n"), '\n')) {
    screen.Line({std::string(line)});
  }
}

absl::StatusOr<v1::GetSessionStatusResponse> GetStatus(const Context& context, v1::GetSessionStatusRequest request) {
  request.set_author(context.client().options().author);
  auto reply = context.client().Call(request);
  // A private daemon keeps running when Forge is upgraded.
  if (reply.ok() && reply->briefing().empty() && (request.report() || !context.json())) {
    return absl::FailedPreconditionError(
        "the daemon is older than this client, and writes no briefing; upgrade and restart it (`forge-client daemon "
        "stop` for a private one)");
  }
  return reply;
}

absl::Status Goal(Context& context, const v1::UpdateInvestigationRequest& request) {
  if (context.Has("TEXT")) return context.Show(request, context.client().Call(request), PrintInvestigation);
  // Only looking, which must neither need write access nor create the session.
  const auto status = GetStatus(context, {});
  if (!status.ok()) return status.status();
  v1::UpdateInvestigationResponse reply;
  reply.set_revision(status->revision());
  *reply.mutable_session() = status->session();
  return context.Show(request, reply, PrintInvestigation);
}

absl::Status Status(Context& context, const v1::GetSessionStatusRequest& request) {
  return context.Show(request, GetStatus(context, request), PrintBriefing);
}

absl::Status Report(Context& context, v1::GetSessionStatusRequest request) {
  request.set_report(true);
  const auto reply = GetStatus(context, request);
  if (!reply.ok()) return reply.status();
  const std::string path = context.Value("--output", "-");
  OutputFile output(path);
  if (!context.json() || !output.IsStandardOutput()) {
    if (absl::Status status = output.Write(reply->report()); !status.ok()) return status;
    if (absl::Status status = output.Finish(); !status.ok()) return status;
  }
  if (context.json()) {
    PrintJson(*reply);
  } else if (!output.IsStandardOutput()) {
    context.screen().Line({"Wrote the report on ", Id(request.session()), " to ", path});
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> InvestigationCommands() {
  const Parameter name = {"[NAME]", "session", "The session, in place of --session"};
  return {
      {"session goal",
       "Say what is being debugged, and hear of solved sessions like it",
       Parameters{{"[TEXT]", "goal", "The symptom to explain; without it, the goal is shown"}} + WriteParameters(),
       {R"(session goal "Find out why the model's output is garbled")", "session goal"},
       Takes<v1::UpdateInvestigationRequest>(Goal)},
      {"session conclude",
       "Mark the session solved; it reopens if the cause falls",
       Parameters{{"--cause ID", "cause_id", "The belief that names the root cause", true},
                  {"--fix ID", "fix_id", "The belief that tells of the fix"},
                  {"--remaining TEXT", "remaining", "What is still wrong, or still to do"}} +
           WriteParameters(),
       {R"(session conclude --cause b3 --remaining "The other layers are unchecked")"},
       Calls(PrintInvestigation)},
      {"session status",
       "Get a briefing from which to resume work",
       {name, {"--max-tokens N", "max_tokens", "Fit it into N tokens, at least 50; the default is 1500"}},
       {"session status", "session status --max-tokens 300"},
       Takes<v1::GetSessionStatusRequest>(Status)},
      {"session report",
       "Write a post-mortem in Markdown",
       {name, {"--output FILE", "", "Where to write it; the default is standard output"}},
       {"session report --output post-mortem.md"},
       Takes<v1::GetSessionStatusRequest>(Report)},
  };
}

}  // namespace forge::cli
