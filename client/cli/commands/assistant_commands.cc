// `setup` and `doctor`, which put Forge into a project's coding assistant and check that it works there.
#include <unistd.h>

#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/assistant/setup.h"
#include "client/cli/context.h"
#include "client/cli/files.h"
#include "client/cli/views.h"
#include "client/process.h"
#include "client/project.h"
#include "client/work_tree.h"

namespace forge::cli {
namespace {

namespace fs = std::filesystem;
using assistant::Edit;
using assistant::Host;

constexpr std::chrono::seconds kLongestCheck{20};
constexpr char kJudgeOffer[] =
    "The judge has your assistant's model read the session for conflicts that rules miss. It spends your tokens.";

std::string JsonList(const std::vector<std::string>& texts) {
  const auto quote = [](std::string* out, const std::string& text) { *out += JsonString(Escape(text)); };
  return "[" + absl::StrJoin(texts, ",", quote) + "]";
}

void PrintEdit(Screen& screen, const fs::path& root, const Edit& edit) {
  screen.Heading((edit.before.empty() ? "Create " : edit.after.empty() ? "Delete " : "Change ") + edit.path);
  const std::string old = edit.before.empty() ? "/dev/null" : (root / edit.path).string();
  const auto difference = client::Capture({"diff", "-U2", old, "-"}, edit.after);
  const std::vector<std::string> lines =
      absl::StrSplit(difference.ok() ? difference->output : "", absl::ByAnyChar("\r\n"), absl::SkipEmpty());
  for (size_t i = 2; i < lines.size(); ++i) {
    const char sign = lines[i][0];
    if (sign == '@' && i == 2) continue;
    screen.Line({"  ",
                 {sign == '+'   ? Style::kGood
                  : sign == '-' ? Style::kWarning
                                : Style::kFaint,
                  absl::StrReplaceAll(lines[i], {{"\t", "  "}})}});
  }
}

absl::Status Apply(const fs::path& root, const Edit& edit) {
  const fs::path path = root / edit.path;
  std::error_code kept;
  if (edit.after.empty() && !fs::is_symlink(path, kept)) {
    if (!fs::remove(path, kept)) return absl::FailedPreconditionError("cannot delete " + path.string());
    for (fs::path folder = path.parent_path(); folder != root && rmdir(folder.c_str()) == 0;)
      folder = folder.parent_path();
    return absl::OkStatus();
  }
  fs::create_directories(path.parent_path(), kept);
  OutputFile file(fs::weakly_canonical(path, kept));
  const absl::Status written = file.Write(edit.after);
  return written.ok() ? file.Finish() : written;
}

std::optional<bool> WantsJudge(Context& context, const Host& host, const fs::path& root) {
  if (context.Has("--judge") || context.Has("--no-judge")) return context.Has("--judge");
  if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) || context.json() || assistant::IsSetUp(host, root))
    return std::nullopt;
  std::printf("%s\nTurn it on? [y/N] ", kJudgeOffer);
  std::fflush(stdout);
  std::string answer;
  std::getline(std::cin, answer);
  return answer.starts_with('y') || answer.starts_with('Y');
}

void PrintNextSteps(Screen& screen, const Host& host, const fs::path& root, const assistant::Setup& setup) {
  screen.Line({"This branch's session is ", Id(client::ProjectSession(root).value_or("unknown")), "."});
  for (const std::string& obstacle : assistant::Obstacles(host, root))
    screen.Line({{Style::kWarning, "But " + obstacle + "."}});
  screen.Line({std::string(host.next_steps)});
  if (!setup.judge) screen.Line({kJudgeOffer, " To turn it on, repeat this with --judge."});
}

absl::Status Setup(Context& context) {
  const absl::StatusOr<const Host*> host = assistant::FindHost(context.Value("HOST"));
  if (!host.ok()) return host.status();
  if (context.Has("--judge") + context.Has("--no-judge") + context.Has("--remove") > 1) {
    return absl::InvalidArgumentError("give only one of --judge, --no-judge and --remove");
  }
  const fs::path root = assistant::ProjectRoot();
  const bool removing = context.Has("--remove");
  const auto setup = removing ? assistant::PlanRemoval(**host, root)
                              : assistant::PlanSetup(**host, root, WantsJudge(context, **host, root));
  if (!setup.ok())
    return absl::FailedPreconditionError(absl::StrCat(setup.status().message(), ". Nothing was changed"));

  Screen& screen = context.screen();
  std::vector<std::string> paths;
  if (!context.json())
    screen.Line({"In ", root.string(), setup->edits.empty() ? ", there is nothing to change." : ":"});
  for (const Edit& edit : setup->edits) {
    if (!context.json()) PrintEdit(screen, root, edit);
    if (absl::Status status = context.Has("--dry-run") ? absl::OkStatus() : Apply(root, edit); !status.ok())
      return status;
    paths.push_back(edit.path);
  }
  if (context.json()) {
    std::printf("{\"root\":%s,\"changed\":%s}\n", JsonString(Escape(root.string())).c_str(), JsonList(paths).c_str());
    return absl::OkStatus();
  }
  screen.Line();
  if (context.Has("--dry-run")) {
    screen.Line({"Nothing was changed, because of --dry-run."});
  } else if (removing) {
    screen.Line({"The sessions are kept; `session list` shows them."});
  } else {
    PrintNextSteps(screen, **host, root, *setup);
  }
  return absl::OkStatus();
}

struct Findings {
  std::vector<std::string> sound;
  std::vector<std::string> problems;
};

// With no input, a server that can start ends at once.
void CheckServer(const std::string& server, Findings& findings) {
  if (!server.ends_with("forge-mcp")) return;
  const auto ran = client::Capture({server}, "", std::chrono::steady_clock::now() + kLongestCheck);
  if (absl::IsNotFound(ran.status()) || (ran.ok() && ran->succeeded)) return;
  const std::string said(ran.ok() ? absl::StripTrailingAsciiWhitespace(ran->errors) : ran.status().message());
  findings.problems.push_back(server + " does not start: " + said.substr(said.rfind('\n') + 1));
}

void CheckHost(const Host& host, const fs::path& root, Findings& findings) {
  const std::string name(host.name);
  const size_t earlier = findings.problems.size();
  for (std::string& obstacle : assistant::Obstacles(host, root)) findings.problems.push_back(std::move(obstacle));
  const absl::StatusOr<assistant::Setup> setup = assistant::PlanSetup(host, root, std::nullopt);
  if (!setup.ok()) {
    findings.problems.emplace_back(setup.status().message());
    return;
  }
  for (const Edit& edit : setup->edits) {
    findings.problems.push_back(absl::StrCat(edit.path, edit.before.empty() ? " is missing" : " is not as it should be",
                                             "; `forge-client setup ", name, "` mends that"));
  }
  CheckServer(setup->server, findings);
  if (findings.problems.size() == earlier)
    findings.sound.push_back(name + " has the MCP server, the hooks and the instructions");
}

void CheckDaemon(Context& context, Findings& findings) {
  absl::Status status = context.Connect(kLongestCheck);
  if (status.ok()) status = context.client().Call(v1::GetSessionStatusRequest()).status();
  if (status.ok() || absl::IsNotFound(status)) {
    findings.sound.push_back(absl::StrCat("the daemon answers, and the session ", context.session(),
                                          status.ok() ? " has a record" : " is still empty"));
  } else {
    findings.problems.emplace_back(status.message());
  }
  if (client::FindSessionFile(".") && !context.NamedSession().empty() && !context.Has("--session")) {
    findings.problems.emplace_back("FORGE_SESSION is set, so the branch's own session is not used; unset it");
  }
}

absl::Status Doctor(Context& context) {
  const absl::StatusOr<const Host*> named = context.Has("HOST") ? assistant::FindHost(context.Value("HOST")) : nullptr;
  if (!named.ok()) return named.status();
  const fs::path root = assistant::ProjectRoot();
  Findings findings;
  for (const Host& host : assistant::kHosts) {
    if (*named == nullptr ? assistant::IsSetUp(host, root) : *named == &host) CheckHost(host, root, findings);
  }
  if (findings.sound.empty() && findings.problems.empty()) {
    findings.problems.push_back("no assistant is set up in " + root.string() + "; run `forge-client setup HOST`");
  }
  CheckDaemon(context, findings);
  if (const auto tree = client::WorkTreeRoot("."); !tree) {
    findings.sound.emplace_back("there is no git work tree, so only a recorded change makes a run stale");
  } else if (const auto fingerprint = client::Fingerprint(*tree); !fingerprint.ok()) {
    findings.problems.push_back(absl::StrCat("the work tree cannot be read (", fingerprint.status().message(), ")"));
  }

  if (!findings.problems.empty()) context.Alarm();
  if (context.json()) {
    std::printf("{\"ok\":%s,\"problems\":%s}\n", JsonList(findings.sound).c_str(), JsonList(findings.problems).c_str());
    return absl::OkStatus();
  }
  for (const std::string& line : findings.sound) context.screen().Line({{Style::kGood, "ok       "}, line});
  for (const std::string& line : findings.problems) context.screen().Line({{Style::kBad, "PROBLEM  "}, line});
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> AssistantCommands() {
  return {
      {"setup",
       "Give this project's coding assistant Forge's tools, hooks and instructions",
       {{"HOST", "", "claude-code, codex or gemini"},
        {"--dry-run", "", "Only show the change"},
        {"--judge", "", "Have the assistant's model look for conflicts too, which spends its tokens"},
        {"--no-judge", "", "Turn that off"},
        {"--remove", "", "Take out all that setup wrote"}},
       {"setup claude-code --dry-run", "setup codex --remove"},
       Setup,
       /*stands_alone=*/true},
      {"doctor",
       "Say what is wrong with this project's set-up; exits 1 if anything is",
       {{"[HOST]", "", "The assistant; the default is each that has been set up"}},
       {"doctor"},
       Doctor,
       /*stands_alone=*/true},
  };
}

}  // namespace forge::cli
