#include "client/work_tree.h"

#include <sys/stat.h>

#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "server/base/hash.h"

namespace forge::client {
namespace {

namespace fs = std::filesystem;

// Past these, a changed file goes by its size and time.
constexpr size_t kMostFilesRead = 2000;
constexpr off_t kLargestFileRead = 1 << 20;

// Tools leave these all the time, and not every project ignores them. Tracked ones count.
constexpr const char* kLitter[] = {"__pycache__/", "*.pyc",    "node_modules/", "*.log",   ".coverage",
                                   "nohup.out",    ".claude/", ".codex/",       ".gemini/"};

absl::StatusOr<std::string> Ask(const fs::path& folder, std::vector<std::string> arguments, const std::string& input,
                                Deadline deadline) {
  arguments.insert(arguments.begin(), {"git", "-C", folder.string(), "-c", "core.fsmonitor=false"});
  auto answer = Capture(std::move(arguments), input, deadline);
  if (!answer.ok()) return absl::Status(answer.status().code(), absl::StrCat("git: ", answer.status().message()));
  if (answer->succeeded) return std::move(answer->output);
  return absl::UnavailableError("git: " + answer->errors.substr(0, answer->errors.find('\n')));
}

// Sums a hash for each file, so that the order in which git lists them does not count.
class Survey {
 public:
  explicit Survey(fs::path root) : root_(std::move(root)) {}

  absl::StatusOr<Fingerprints> Run() && {
    while (!folders_.empty()) {
      const std::string folder = std::move(folders_.back());
      folders_.pop_back();
      if (absl::Status status = Read(folder); !status.ok()) return status;
    }
    return Fingerprints{absl::StrCat(absl::Hex(all_, absl::kZeroPad16)), absl::StrCat(absl::Hex(tracked_))};
  }

 private:
  using Changed = std::map<std::string, bool>;  // With whether the file is tracked.

  void Add(const std::string& mode_and_content, const std::string& path, bool tracked) {
    const uint64_t hash = StableHash(path, HashWord(mode_and_content));
    all_ += hash;
    tracked_ += tracked ? hash : 0;
  }

  // An entry is "? PATH", or "TAG MODE HASH STAGE<tab>PATH". A modified file has one with H and one with C.
  absl::Status Read(const std::string& folder) {
    std::vector<std::string> arguments = {"ls-files",          "-z", "-t", "--stage", "--modified", "--others",
                                          "--exclude-standard"};
    for (const char* pattern : kLitter) arguments.push_back(absl::StrCat("--exclude=", pattern));
    const auto listing = Ask(root_ / folder, std::move(arguments), "", deadline_);
    if (!listing.ok()) return listing.status();
    const std::vector<absl::string_view> entries = absl::StrSplit(*listing, '\0', absl::SkipEmpty());
    const auto path_of = [](absl::string_view entry) {
      return std::string(entry.substr(entry[0] == '?' ? 2 : entry.find('\t') + 1));
    };
    Changed changed;
    for (const absl::string_view entry : entries) {
      if (entry[0] != 'H' && entry[0] != 'S') changed[path_of(entry)] = entry[0] != '?';
    }
    for (const absl::string_view entry : entries) {
      if (entry[0] != 'H') continue;
      const std::string path = path_of(entry);
      std::error_code absent;
      if (absl::StartsWith(entry, "H 160000") && fs::exists(root_ / folder / path / ".git", absent)) {
        folders_.push_back(absl::StrCat(folder, path, "/"));
      } else if (!changed.contains(path)) {
        Add(std::string(entry.substr(2, entry.find('\t') - 4)), folder + path, /*tracked=*/true);
      }
    }
    return ReadChanged(folder, changed);
  }

  absl::Status ReadChanged(const std::string& folder, const Changed& changed) {
    std::vector<std::pair<const Changed::value_type*, const char*>> to_hash;
    std::string paths;
    for (const auto& file : changed) {
      const std::string& path = file.first;
      const fs::path whole = root_ / folder / path;
      struct stat info{};
      if (lstat(whole.c_str(), &info) != 0 || S_ISDIR(info.st_mode)) continue;
      const bool plain_name = path.find_first_of("\"\r\n") == std::string::npos;
      if (S_ISREG(info.st_mode) && plain_name && info.st_size <= kLargestFileRead && to_hash.size() < kMostFilesRead &&
          access(whole.c_str(), R_OK) == 0) {
        to_hash.emplace_back(&file, (info.st_mode & S_IXUSR) != 0 ? "100755 " : "100644 ");
        absl::StrAppend(&paths, path, "\n");
      } else {
        std::error_code dangling;
        const auto time = fs::last_write_time(whole, dangling).time_since_epoch();
        Add(absl::StrCat(info.st_size, " ", time.count()), folder + path, file.second);
      }
    }
    if (to_hash.empty()) return absl::OkStatus();
    const auto output = Ask(root_ / folder, {"hash-object", "--stdin-paths"}, paths, deadline_);
    if (!output.ok()) return output.status();
    const std::vector<std::string> hashes = absl::StrSplit(*output, '\n');
    for (size_t i = 0; i < std::min(hashes.size(), to_hash.size()); ++i) {
      Add(to_hash[i].second + hashes[i], folder + to_hash[i].first->first, to_hash[i].first->second);
    }
    return absl::OkStatus();
  }

  const fs::path root_;
  const Deadline deadline_ = std::chrono::steady_clock::now() + kLongestLook;
  std::vector<std::string> folders_ = {""};  // The top, and then each submodule.
  uint64_t all_ = 0;
  uint64_t tracked_ = 0;
};

}  // namespace

std::optional<std::string> Git(const fs::path& folder, std::vector<std::string> arguments) {
  const auto output = Ask(folder, std::move(arguments), "", std::chrono::steady_clock::now() + kLongestLook);
  return output.ok() ? std::optional(std::string(absl::StripSuffix(*output, "\n"))) : std::nullopt;
}

std::optional<std::string> WorkTreeRoot(const fs::path& folder) {
  return Git(folder, {"rev-parse", "--show-toplevel"});
}

absl::StatusOr<Fingerprints> Fingerprint(const fs::path& root) { return Survey(root).Run(); }

}  // namespace forge::client
