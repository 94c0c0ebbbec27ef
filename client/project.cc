#include "client/project.h"

#include <algorithm>
#include <fstream>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/work_tree.h"
#include "server/base/utf8.h"

namespace forge::client {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostBytesRead = 4096;
constexpr char kBranch[] = "{branch}";

// A bisection, a rebase or a look at an old commit belongs to the branch on which it began.
std::string BranchBeforeDetaching(const fs::path& folder) {
  const std::vector<std::string> branches =
      absl::StrSplit(Git(folder, {"branch", "--format=%(refname:short)"}).value_or(""), '\n', absl::SkipEmpty());
  // In any language, git lists the detached head first, and ends with the branch that is being rebased or bisected.
  std::string latest_first = branches.empty() ? "" : std::string(absl::StripSuffix(branches.front(), ")"));
  const std::string moves = Git(folder, {"reflog", "--max-count=1000", "--format=%gs"}).value_or("");
  for (const absl::string_view move : absl::StrSplit(moves, '\n')) {
    const std::vector<std::string> words = absl::StrSplit(move, ' ');
    if (absl::StartsWith(move, "checkout: moving from ") && words.size() == 6) {
      latest_first += "\n" + words[5] + "\n" + words[3];
    }
  }
  for (const absl::string_view line : absl::StrSplit(latest_first, '\n')) {
    std::string name(line.substr(line.rfind(' ') + 1));
    if (std::ranges::count(branches, name) > 0) return name;
  }
  return "detached";
}

std::string Branch(const fs::path& folder) {
  const std::string current = Git(folder, {"branch", "--show-current"}).value_or("no-branch");
  return current.empty() ? BranchBeforeDetaching(folder) : current;
}

}  // namespace

std::optional<fs::path> FindSessionFile(const fs::path& folder) {
  std::error_code absent;
  for (fs::path above = fs::weakly_canonical(folder, absent); !above.empty(); above = above.parent_path()) {
    if (fs::is_regular_file(above / kSessionFile, absent)) return above / kSessionFile;
    if (above == above.root_path() || fs::is_directory(above / ".git", absent)) break;
  }
  return std::nullopt;
}

absl::StatusOr<std::string> ProjectSession(const fs::path& folder) {
  const std::optional<fs::path> file = FindSessionFile(folder);
  if (!file) return "default";
  std::string text(kMostBytesRead, '\0');
  text.resize(std::ifstream(*file).read(text.data(), std::ssize(text)).gcount());
  if (!IsUtf8(text)) return absl::InvalidArgumentError(file->string() + " is not UTF-8; save it as that");
  for (const absl::string_view line : absl::StrSplit(absl::StripPrefix(text, "\uFEFF"), absl::ByAnyChar("\r\n"))) {
    const std::string name(absl::StripAsciiWhitespace(line));
    if (name.empty() || name.starts_with('#')) continue;
    return absl::StrContains(name, kBranch) ? absl::StrReplaceAll(name, {{kBranch, Branch(file->parent_path())}})
                                            : name;
  }
  return absl::InvalidArgumentError(file->string() + " names no session, or cannot be read; mend or delete it");
}

}  // namespace forge::client
