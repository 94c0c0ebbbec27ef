#include "client/assistant/setup.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/assistant/entries.h"
#include "client/process.h"
#include "client/project.h"
#include "client/work_tree.h"
#include "server/base/hash.h"
#include "server/base/utf8.h"

namespace forge::assistant {

std::string_view InstructionsText();

namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kLargestFile = 1 << 20;
constexpr size_t kLongestName = 40;
constexpr Markers kMarkdownMarkers = {"<!-- forge: written by forge-client setup -->", "<!-- forge: end -->"};
constexpr char kSessionComment[] = "# This project's Forge session. {branch} stands for the git branch.\n";

absl::Status About(std::string_view path, const absl::Status& problem) {
  return {problem.code(), absl::StrCat(std::string(path), " ", problem.message())};
}

// Empty if there is no such file.
absl::StatusOr<std::string> Read(const fs::path& root, std::string_view path) {
  std::error_code error;
  const fs::path file = fs::weakly_canonical(root / path, error);
  if (file.lexically_relative(root).string().starts_with("..") || fs::is_symlink(file, error)) {
    return absl::FailedPreconditionError("is a link that leads out of the project, or nowhere");
  }
  if (!fs::exists(file, error)) return "";
  const uintmax_t size = fs::file_size(file, error);
  if (!error && size > kLargestFile) return absl::FailedPreconditionError("is over 1 MiB");
  std::string text(error ? 0 : size, '\0');
  if (error || !std::ifstream(file).read(text.data(), std::ssize(text)))
    return absl::FailedPreconditionError("cannot be read");
  if (!IsUtf8(text) || absl::StrContains(text, '\0'))
    return absl::FailedPreconditionError("is not UTF-8; save it as that");
  return text;
}

// Empty if they cannot be understood.
Json Settings(const fs::path& root, std::string_view path) {
  const std::string text = Read(root, path).value_or("");
  return (path.ends_with(".toml") ? ParseToml(text) : ParseJson(text)).value_or(Json::object());
}

Wiring PresentWiring(const Host& host, const fs::path& root) {
  Wiring present;
  ReadServer(Settings(root, host.servers_file), present);
  ReadHooks(Settings(root, host.hooks_file), present);
  return present;
}

// Empty if it would not start.
fs::path Resolve(const std::string& program, const fs::path& root) {
  const char* path = std::getenv("PATH");
  std::vector<std::string> folders = absl::StrSplit(path == nullptr ? "" : path, ':', absl::SkipEmpty());
  if (absl::StrContains(program, '/')) folders = {root};
  for (const fs::path folder : folders) {
    std::error_code absent;
    if (fs::is_regular_file(folder / program, absent) && access((folder / program).c_str(), X_OK) == 0)
      return folder / program;
  }
  return {};
}

// What is there stays if it works. A bare name is preferred, since the files may be shared with other machines.
std::string HowToCall(const std::string& program, const std::string& present, const fs::path& root) {
  if (absl::StrContains(present, '$') || !Resolve(present, root).empty()) return present;
  const std::string sibling = client::SiblingProgram(program);
  std::error_code absent;
  return fs::equivalent(Resolve(program, root), sibling, absent) ? program : sibling;
}

std::string SessionFileText(const fs::path& root) {
  std::string name = root.filename().string().substr(0, kLongestName);
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c) && c != '.' && c != '_'; }, '-');
  return absl::StrCat(kSessionComment, name, "-", absl::Hex(StableHash(root.string()) >> 40, absl::kZeroPad6),
                      "/{branch}\n");
}

class Planner {
 public:
  using Change = std::function<absl::StatusOr<std::string>(const std::string&)>;

  Planner(const Host& host, const fs::path& root) : host_(host), root_(root) {}

  absl::StatusOr<Setup> Plan(const Wiring& wiring) && {
    const bool removing = wiring.client.empty();
    if (host_.servers_file.ends_with(".toml")) {
      Rewrite(host_.servers_file, [&](const std::string& text) { return WithTomlServer(host_, wiring, text); });
    } else {
      RewriteJson(host_.servers_file, removing, [&](Json& json) { return WriteServer(host_, wiring, json); });
    }
    RewriteJson(host_.hooks_file, removing, [&](Json& json) { return WriteHooks(host_, wiring, json); });
    const std::string instructions = absl::StrReplaceAll(absl::StripSuffix(std::string(InstructionsText()), "\n"),
                                                         {{"{client}", client::ShellLine({wiring.client})}});
    Rewrite(host_.instructions_file,
            [&](const std::string& text) { return WithBlock(text, kMarkdownMarkers, removing ? "" : instructions); });
    const bool shared = std::ranges::any_of(
        kHosts, [&](const Host& other) { return other.name != host_.name && IsSetUp(other, root_); });
    Rewrite(client::kSessionFile, [&](const std::string& text) -> std::string {
      if (removing) return !shared && text.starts_with(kSessionComment) ? "" : text;
      return text.empty() ? SessionFileText(root_) : text;
    });
    if (!status_.ok()) return status_;
    std::erase_if(edits_, [](const Edit& edit) { return edit.before == edit.after; });
    return Setup{std::move(edits_), wiring.judge, wiring.server};
  }

 private:
  // Two changes in a row may be to one file.
  void Rewrite(std::string_view path, const Change& change) {
    if (edits_.empty() || edits_.back().path != path) {
      const absl::StatusOr<std::string> text = Read(root_, path);
      if (!text.ok()) status_.Update(About(path, text.status()));
      edits_.push_back({std::string(path), text.value_or(""), text.value_or("")});
    }
    absl::StatusOr<std::string> after = change(edits_.back().after);
    if (!after.ok()) return status_.Update(About(path, after.status()));
    edits_.back().after = *std::move(after);
  }

  void RewriteJson(std::string_view path, bool removing, const std::function<absl::Status(Json&)>& change) {
    Rewrite(path, [&](const std::string& text) -> absl::StatusOr<std::string> {
      const absl::StatusOr<Json> before = ParseJson(text);
      if (!before.ok()) return before.status();
      Json after = *before;
      if (absl::Status status = change(after); !status.ok()) return status;
      const bool marked = text.starts_with(kByteOrderMark);
      const bool unreadable = (marked && !host_.takes_byte_order_mark) || (HasComments(text) && !host_.takes_comments);
      if (after == *before && (removing || !unreadable)) return text;
      if (!HasComments(text)) return PrintJson(after, text);
      return absl::FailedPreconditionError(host_.takes_comments
                                               ? "has comments, which rewriting it would lose; take them out for now"
                                               : "has comments, for which the assistant ignores it; take them out");
    });
  }

  const Host& host_;
  const fs::path& root_;
  std::vector<Edit> edits_;
  absl::Status status_;
};

}  // namespace

fs::path ProjectRoot() {
  std::error_code removed;
  const std::optional<fs::path> file = client::FindSessionFile(".");
  return client::WorkTreeRoot(".").value_or(file ? file->parent_path() : fs::current_path(removed));
}

absl::StatusOr<Setup> PlanSetup(const Host& host, const fs::path& root, std::optional<bool> judge) {
  const Wiring present = PresentWiring(host, root);
  // The user may start the server through another program, such as uvx.
  const bool wrapped = !present.server.empty() && !present.server.ends_with("forge-mcp");
  const Wiring wiring{HowToCall("forge-client", present.client, root),
                      wrapped ? present.server : HowToCall("forge-mcp", present.server, root),
                      judge.value_or(present.judge)};
  if (!IsUtf8(wiring.client + wiring.server)) return absl::FailedPreconditionError("Forge's own path is not UTF-8");
  return Planner(host, root).Plan(wiring);
}

absl::StatusOr<Setup> PlanRemoval(const Host& host, const fs::path& root) { return Planner(host, root).Plan({}); }

bool IsSetUp(const Host& host, const fs::path& root) {
  return absl::StrContains(Read(root, host.servers_file).value_or(""), "forge-mcp") ||
         absl::StrContains(Read(root, host.hooks_file).value_or(""), "forge-client");
}

std::vector<std::string> Obstacles(const Host& host, const fs::path& root) {
  std::vector<std::string> found;
  const Wiring present = PresentWiring(host, root);
  for (const std::string& program : {present.server, present.client}) {
    if (program.empty() || absl::StrContains(program, '$') || !Resolve(program, root).empty()) continue;
    found.push_back(program + " cannot be found; install Forge's wheel with pipx or uv, or mend PATH");
  }
  for (const fs::path& file : {fs::path(host.hooks_file), fs::path(host.hooks_file).replace_extension("local.json")}) {
    const Json settings = Settings(root, file.string()).flatten();
    for (const auto& [key, value] : settings.items()) {
      const bool hooks_off =
          (key == "/disableAllHooks" && value == true) || (key == "/hooksConfig/enabled" && value == false);
      const bool server_off =
          value == "forge" && (key.starts_with("/disabledMcpjsonServers/") || key.starts_with("/mcp/excluded/"));
      if (hooks_off || server_off) {
        found.push_back(
            absl::StrCat(file.string(), " switches off ", hooks_off ? "hooks" : "the server", ", at ", key));
      }
    }
  }
  return found;
}

}  // namespace forge::assistant
