// `run`, which records what a command really did, and `where`, which tells the SDKs what only git knows.
#include <csignal>

#include "absl/strings/str_format.h"
#include "client/cli/context.h"
#include "client/cli/files.h"
#include "client/cli/views.h"
#include "client/project.h"
#include "client/run/observe.h"
#include "client/work_tree.h"

namespace forge::cli {
namespace {

constexpr std::chrono::seconds kTimeToRecord{10};

void Notify(Screen& screen, const std::string& notice) { screen.Line({"forge-client: ", notice}); }

// A run may have taken long, so a mistyped id does not cost its record.
absl::StatusOr<v1::AddBeliefResponse> Record(const client::Client& client, v1::NewBelief belief, Screen& screen) {
  v1::AddBeliefRequest request;
  v1::NewBelief& sent = *request.mutable_belief() = std::move(belief);
  while (true) {
    auto reply = client.Call(request);
    const std::string field = client::DetailsOf(reply.status()).field;
    const std::string problem(reply.status().message());
    if (field == "id" && !sent.id().empty()) {
      Notify(screen, "--id is set aside: " + problem);
      sent.clear_id();
    } else if ((field == "confirms" || field == "refutes") && sent.confirms_size() + sent.refutes_size() > 0) {
      Notify(screen, "--tests is set aside: " + problem);
      sent.clear_confirms();
      sent.clear_refutes();
    } else {
      return reply;
    }
  }
}

absl::Status Deliver(Context& context, const v1::NewBelief& belief, Screen& screen) {
  if (context.Has("--save")) {
    OutputFile file(context.Value("--save"));
    const absl::Status written = file.Write(Json(belief) + "\n");
    return written.ok() ? file.Finish() : written;
  }
  if (absl::Status status = context.Connect(kTimeToRecord); !status.ok()) return status;
  const auto reply = Record(context.client(), belief, screen);
  if (!reply.ok()) return reply.status();
  if (context.json()) {
    PrintJson(*reply, stderr);
    return absl::OkStatus();
  }
  screen.Line({{Style::kStrong, "Forge recorded "}, Id(reply->belief().id()), "  ", reply->belief().statement()});
  v1::Analysis question = reply->analysis();
  question.clear_notes();  // They tell how prose was read.
  if (!context.Has("--tests")) PrintAnalysis(screen, question, reply->belief().id());
  PrintOutcome(screen, reply->outcome());
  return absl::OkStatus();
}

absl::Status Run(Context& context) {
  run::Observed observed =
      run::Observe({context.Values("COMMAND"), context.Values("--junit"), !context.Has("--no-output")});
  std::signal(SIGPIPE, SIG_IGN);  // The record is made even if nobody reads the reply.
  Screen screen = context.ErrorScreen();
  if (observed.ends_inside_a_line && !context.Has("--save")) screen.Line();
  if (!observed.ending.why_not_started.empty()) {
    Notify(screen, context.Values("COMMAND").front() + ": " + observed.ending.why_not_started);
  }
  for (const std::string& notice : observed.notices) Notify(screen, notice);
  observed.belief.set_id(context.Value("--id"));
  for (const std::string& id : context.Values("--tests")) {
    observed.ending.exit_status == 0 ? observed.belief.add_confirms(id) : observed.belief.add_refutes(id);
  }
  if (const absl::Status status = Deliver(context, observed.belief, screen); !status.ok()) {
    const bool unknown = !client::DetailsOf(status).unsettled_request_id.empty();
    Notify(screen,
           absl::StrFormat("the run %s recorded: %s", unknown ? "may not have been" : "was not", status.message()));
  }
  run::EndLikewise(observed.ending);
}

absl::Status Where(Context& context) {
  const absl::StatusOr<std::string> session =
      context.NamedSession().empty() ? client::ProjectSession(".") : context.NamedSession();
  if (!session.ok()) return session.status();
  v1::WorkTree tree;
  if (context.Has("--fingerprint")) {
    tree.set_root(client::WorkTreeRoot(".").value_or(""));
    if (tree.root().empty()) return absl::FailedPreconditionError("this folder is in no git work tree");
    const auto fingerprints = client::Fingerprint(tree.root());
    if (!fingerprints.ok()) return fingerprints.status();
    tree.set_fingerprint(fingerprints->all);
  }
  if (context.json()) {
    std::printf("{\"session\":%s,\"work_tree\":%s}\n", JsonString(*session).c_str(), Json(tree).c_str());
    return absl::OkStatus();
  }
  context.screen().Line({"Session ", Id(*session)});
  if (!tree.root().empty()) context.screen().Line({"Work tree ", tree.root(), ", at ", tree.fingerprint()});
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> RunCommands() {
  return {
      {"run",
       "Run a command, and record its real result as an observation",
       {{kOtherCommand, "", "After --. Its output and exit status pass through; Forge replies on standard error"},
        {"--tests ID...", "", "The expectation that success confirms and failure refutes; repeat it for several"},
        {"--id ID", "", "The observation's id; the default is b1, b2, ..."},
        {"--junit PATH...", "", "Count tests in the JUnit file, or folder of them, that the command writes"},
        {"--no-output", "", "Keep none of the output, which may hold secrets"},
        {"--save FILE", "", "Write the observation there as JSON, and send nothing"}},
       {"run -- ls", "run --tests b2 --no-output -- test -d ."},
       Run,
       /*stands_alone=*/true},
      {"where",
       "Name the session that commands in this folder use",
       {{"--fingerprint", "", "Also give the git work tree, and the fingerprint of its files"}},
       {"where"},
       Where,
       /*stands_alone=*/true},
  };
}

}  // namespace forge::cli
