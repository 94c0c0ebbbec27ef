// The `session` commands that list, set up and copy sessions and tell their history, and `watch`.
#include "absl/strings/str_format.h"
#include "client/cli/context.h"
#include "client/cli/parameters.h"
#include "client/cli/views.h"
#include "client/input/fields.h"

namespace forge::cli {
namespace {

std::string Revision(uint64_t revision) { return "revision " + std::to_string(revision); }

void PrintSessions(Screen& screen, const v1::ListSessionsRequest& request, const v1::ListSessionsResponse& reply) {
  if (reply.sessions().empty()) {
    screen.Line({request.prefix().empty() ? "No sessions yet; `belief add` begins one." : "No sessions match."});
  }
  std::vector<Row> rows;
  for (const v1::Session& session : reply.sessions()) {
    const size_t alarms = session.open_contradictions();
    rows.push_back({{Id(session.name())},
                    {StateOf(session)},
                    {{alarms > 0 ? Style::kWarning : Style::kFaint, Count(alarms, "open alarm")}},
                    {Faint(session.has_last_activity() ? When(session.last_activity()) : "")},
                    {List(session.authors())},
                    {session.goal()}});
  }
  screen.Table(rows);
  PrintRestOfList(screen, reply.sessions_size(), reply.total(), reply.next_page_token());
}

void PrintSettings(Screen& screen, const v1::UpdateSettingsRequest&, const v1::UpdateSettingsResponse& reply) {
  const v1::Settings& settings = reply.settings();
  std::vector<Row> rows = {{{"threshold"}, {Number(settings.threshold())}},
                           {{"max-to-rms-ratio"}, {absl::StrFormat("%g", settings.max_to_rms_ratio())}},
                           {{"noise"}, {Number(settings.noise())}}};
  const auto& disabled = settings.disabled_patterns();
  for (int pattern = 1; pattern <= v1::Pattern_MAX; ++pattern) {
    const bool off = std::find(disabled.begin(), disabled.end(), pattern) != disabled.end();
    rows.push_back(
        {{input::ShortName(static_cast<v1::Pattern>(pattern))}, {off ? Span(Style::kWarning, "off") : "on"}});
  }
  screen.Table(rows);
  PrintOutcome(screen, reply.outcome());
}

void PrintHistory(Screen& screen, const v1::ListHistoryRequest&, const v1::ListHistoryResponse& reply) {
  if (reply.events().empty()) screen.Line({"No events match."});
  std::vector<Row> rows;
  for (const v1::Event& event : reply.events()) rows.push_back(EventRow(event));
  screen.Table(rows);
  PrintRestOfList(screen, reply.events_size(), 0, reply.next_page_token());
}

void PrintCheckpoint(Screen& screen, const v1::CreateCheckpointRequest&, const v1::CreateCheckpointResponse& reply) {
  screen.Line({"Checkpoint ", Id(reply.checkpoint().name()), " is at ", Revision(reply.checkpoint().revision())});
  PrintOutcome(screen, reply.outcome());
}

void PrintCheckpoints(Screen& screen, const v1::ListCheckpointsRequest&, const v1::ListCheckpointsResponse& reply) {
  if (reply.checkpoints().empty()) screen.Line({"No checkpoints yet; `session checkpoint NAME` makes one."});
  std::vector<Row> rows;
  for (const v1::Checkpoint& checkpoint : reply.checkpoints()) {
    rows.push_back({{Id(checkpoint.name())},
                    {Revision(checkpoint.revision())},
                    {Faint(When(checkpoint.time()) + By(checkpoint.author()))}});
  }
  screen.Table(rows);
  PrintRestOfList(screen, reply.checkpoints_size(), 0, reply.next_page_token());
}

void PrintFork(Screen& screen, const v1::ForkSessionRequest& request, const v1::ForkSessionResponse& reply) {
  screen.Line({"Forked ", Id(request.session()), " into ", Id(reply.session().name()), ", which is at ",
               Revision(reply.session().revision())});
}

void PrintDeleted(Screen& screen, const v1::DeleteSessionRequest& request, const v1::DeleteSessionResponse&) {
  screen.Line({"Deleted session ", Id(request.session())});
}

absl::Status Settings(Context& context, const v1::UpdateSettingsRequest& request) {
  if (request.has_threshold() || request.has_max_to_rms_ratio() || request.has_noise() || context.Has("--enable") ||
      context.Has("--disable")) {
    return context.Show(request, context.client().Call(request), PrintSettings);
  }
  // Only looking, which must neither need write access nor create the session.
  const auto status = context.client().Call(v1::GetSessionStatusRequest());
  if (!status.ok()) return status.status();
  v1::UpdateSettingsResponse reply;
  reply.set_revision(status->revision());
  *reply.mutable_settings() = status->settings();
  return context.Show(request, reply, PrintSettings);
}

// A session that is not there is a mistyped name, unless a request id says that this deletion is being repeated.
absl::Status Delete(Context& context, v1::DeleteSessionRequest request) {
  if (!context.Has("NAME") && !context.Has("--session")) {
    return absl::InvalidArgumentError("name the session to erase: session delete NAME");
  }
  if (context.Has("--request-id")) return context.Show(request, context.client().Call(request), PrintDeleted);
  v1::ListSessionsRequest search;
  search.set_prefix(request.session());
  const auto found = context.client().List(search, 1);
  if (!found.ok()) return found.status();
  if (found->sessions().empty() || found->sessions(0).name() != request.session()) {
    return client::WithDetails(absl::NotFoundError("there is no session " + input::Quote(request.session()) +
                                                   "; `forge-client session list` shows those there are"),
                               {.reason = v1::ERROR_REASON_SESSION_NOT_FOUND});
  }
  request.set_uid(found->sessions(0).uid());
  return context.Show(request, context.client().Call(request), PrintDeleted);
}

absl::Status Watch(Context& context, v1::WatchRequest request) {
  if (request.all_sessions()) request.clear_session();
  const std::string subject = request.all_sessions() ? "all sessions" : "session " + request.session();
  Screen notices(stderr, /*color=*/false);
  bool resumed = false;
  const size_t limit = context.Limit(kWholeList);
  size_t commits = 0;
  return context.client().Watch(request, [&](const v1::WatchResponse& commit) {
    if (commit.started()) {
      notices.Line({std::exchange(resumed, true) ? "Reconnected; still watching " : "Watching ", subject});
    }
    if (commit.events().empty()) return true;
    if (context.json()) {
      PrintJson(commit);
    } else {
      const Text session = request.all_sessions() ? Text{Id(commit.session().name()), "  "} : Text();
      for (const v1::Event& event : commit.events()) context.screen().Line(session + Inline(EventRow(event)));
    }
    return std::fflush(stdout) == 0 && ++commits != limit;
  });
}

std::vector<Command> StateCommands() {
  return {
      {"session list",
       "List the sessions: state, open alarms, last activity, authors and goal",
       Parameters{{"[PREFIX]", "prefix", "Only names that start with this"},
                  {"--latest-first", "latest_first", "By last activity, and not by name"}} +
           PageParameters(kWholeList),
       {"session list"},
       Lists(PrintSessions, kWholeList)},
      {"session settings",
       "Show or change the session's settings",
       Parameters{{"--threshold X", "threshold", "Only beliefs this confident open contradictions"},
                  {"--disable PATTERN...", "disable_patterns", "Switch patterns off; `session settings` lists them"},
                  {"--enable PATTERN...", "enable_patterns", "Switch them on again"},
                  {"--max-to-rms-ratio X", "max_to_rms_ratio", "With an RMS near 1, suspect a maximum above X × RMS"},
                  {"--noise X", "noise", "Durations or rates within this share of each other agree; 0.1 is 10%"}} +
           WriteParameters(),
       {"session settings", "session settings --threshold 0.6 --disable measurement-conflict"},
       Takes<v1::UpdateSettingsRequest>(Settings)},
      {"session delete",
       "Erase a session and its history for good",
       Parameters{{"[NAME]", "session", "The session, in place of --session"}} + WriteParameters(),
       {"session delete default"},
       Takes<v1::DeleteSessionRequest>(Delete)},
  };
}

std::vector<Command> HistoryCommands() {
  return {
      {"session history",
       "List what happened, oldest first",
       Parameters{{"--belief ID", "belief_id", "Only what happened to this belief"},
                  {"--from REVISION", "from_revision", "Begin at this revision"},
                  {"--latest-first", "latest_first", "Begin with the latest event, and go back"}} +
           PageParameters(kWholeList),
       {"session history", "session history --belief b2"},
       Lists(PrintHistory, kWholeList)},
      {"session checkpoint",
       "Name the present state, so that it can be forked later",
       Parameters{{"NAME", "name", "The checkpoint's name"}} + WriteParameters(),
       {"session checkpoint before-the-fix"},
       Calls(PrintCheckpoint)},
      {"session checkpoints",
       "List the checkpoints",
       PageParameters(kWholeList),
       {"session checkpoints"},
       Lists(PrintCheckpoints, kWholeList)},
      {"session fork",
       "Copy the session, as it is or as it was, into a new one",
       Parameters{{"NAME", "new_session", "The new session"},
                  {"--checkpoint NAME", "checkpoint", "Copy up to this checkpoint"},
                  {"--revision N", "at_revision", "Copy up to this revision"}} +
           WriteParameters(),
       {"session fork what-if", "session fork second-try --revision 2"},
       Calls(PrintFork)},
      {"watch",
       "Follow a session as it changes, across restarts of the daemon",
       {{"--from REVISION", "from_revision", "Begin at this revision, and not now; 1 is the beginning"},
        {"--all-sessions", "all_sessions", "Follow every session, present and future"},
        {"--kind KIND...", "kinds", "Only such events, as belief-added or contradiction-opened"},
        {"--min-severity SEVERITY", "min_severity", "Only contradictions this severe: low, medium, high or critical"},
        {"--limit N", "", "Stop after N commits"}},
       {"watch --from 1 --limit 3", "watch --all-sessions --from 1 --min-severity critical --limit 1 --json"},
       Takes<v1::WatchRequest>(Watch)},
  };
}

}  // namespace

std::vector<Command> SessionCommands() { return StateCommands() + HistoryCommands(); }

}  // namespace forge::cli
