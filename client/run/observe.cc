#include "client/run/observe.h"

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/run/junit.h"
#include "client/run/summary.h"
#include "client/work_tree.h"
#include "server/base/hash.h"
#include "server/base/utf8.h"

namespace forge::run {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr size_t kHeadBytes = 1024;
constexpr size_t kTailBytes = 3072;
constexpr size_t kCommandBytes = 4096;
constexpr size_t kQuotedCommandBytes = 80;
constexpr size_t kQuotedBytes = 120;
// The system stamps files from a coarser clock than ours.
constexpr auto kClockSlack = 10ms;

// Valid UTF-8 of at most about so many bytes.
std::string Text(std::string_view bytes, size_t most = SIZE_MAX) {
  std::string text;
  for (size_t offset = 0; offset < bytes.size();) {
    if (text.size() >= most) return text + "…";
    const size_t start = offset;
    text += NextCodePoint(bytes, offset) > 0 ? bytes.substr(start, offset - start) : "\uFFFD";
  }
  return text;
}

class Excerpt {
 public:
  void Add(std::string_view bytes) {
    size_ += bytes.size();
    const size_t room = std::min(kHeadBytes - head_.size(), bytes.size());
    head_ += bytes.substr(0, room);
    bytes.remove_prefix(std::max(room, bytes.size() - std::min(bytes.size(), kTailBytes)));
    tail_ += bytes;
    tail_.erase(0, tail_.size() - std::min(tail_.size(), kTailBytes));
  }

  uint64_t size() const { return size_; }

  std::string text() const {
    const uint64_t left_out = size_ - head_.size() - tail_.size();
    return Text(Uncoloured(head_ + (left_out > 0 ? absl::StrCat("\n[", left_out, " bytes left out]\n") : "") + tail_));
  }

 private:
  std::string head_;
  std::string tail_;
  uint64_t size_ = 0;
};

// A longer command ends in a hash of the whole, so that its runs are still told from others'.
void RecordCommand(const std::vector<std::string>& command, v1::Run& run) {
  size_t bytes = 0;
  for (const std::string& word : command) {
    bytes += word.size() + 1;
    if (bytes <= kCommandBytes) run.add_command(Text(word));
  }
  if (bytes > kCommandBytes) run.add_command(absl::StrCat("…", absl::Hex(StableHash(absl::StrJoin(command, "\n")))));
}

std::string Result(const v1::Run& run, const Ending& ending) {
  if (!ending.why_not_started.empty()) return "could not be started: " + ending.why_not_started;
  if (ending.signal != 0) return absl::StrCat("was ended by signal ", ending.signal);
  if (ending.unfinished) return absl::StrCat("did not finish (exit ", ending.exit_status, ")");
  if (ending.exit_status != 0) return absl::StrCat("failed (exit ", ending.exit_status, ")");
  return run.tests().passed() > 0 && run.tests().failed() == 0 ? "passed" : "exited with 0";
}

// A run without tests is best told by its last words.
std::string Detail(const v1::Run& run, const std::string& unit) {
  if (!run.has_tests()) {
    const absl::string_view output = absl::StripTrailingAsciiWhitespace(run.output());
    const std::string last(absl::StripLeadingAsciiWhitespace(output.substr(output.find_last_of("\r\n") + 1)));
    return last.empty() ? "" : "; last line: " + Text(last, kQuotedBytes);
  }
  const v1::Run::Tests& tests = run.tests();
  std::vector<std::string> counts;
  for (const auto& [count, verb] :
       {std::pair(tests.failed(), " failed"), {tests.passed(), " passed"}, {tests.skipped(), " skipped"}}) {
    if (count > 0) counts.push_back(absl::StrCat(count, verb));
  }
  return counts.empty() ? "; no test ran" : absl::StrCat("; ", unit, ": ", absl::StrJoin(counts, ", "));
}

// The command is kept short, so that the result survives where a statement is cut.
std::string Statement(const v1::Run& run, const Ending& ending, const std::string& unit) {
  std::vector<std::string> words(run.command().begin(), run.command().end());
  if (words.front().starts_with('/')) words.front() = fs::path(words.front()).filename();
  const std::string command = absl::StrReplaceAll(client::ShellLine(words), {{"\n", " "}});
  return absl::StrCat("`", Text(command, kQuotedCommandBytes), "` ", Result(run, ending), Detail(run, unit));
}

}  // namespace

Observed Observe(const Plan& plan) {
  Observed observed;
  observed.belief.set_kind(v1::BELIEF_KIND_OBSERVATION);
  v1::Run& run = *observed.belief.mutable_source()->mutable_run();
  RecordCommand(plan.command, run);
  std::error_code removed;
  run.set_folder(Text(fs::current_path(removed).string()));

  const std::optional<std::string> root = client::WorkTreeRoot(".");
  absl::StatusOr<client::Fingerprints> before;
  if (root) before = client::Fingerprint(*root);
  if (root && !before.ok()) {
    observed.notices.push_back(absl::StrCat("the work tree is not recorded (", before.status().message(), ")"));
  }

  Excerpt excerpt;
  SummaryReader reader;
  const auto reports_since = fs::file_time_type::clock::now() - kClockSlack;
  const auto start = std::chrono::steady_clock::now();
  observed.ending = Relay(plan.command, [&](size_t stream, std::string_view bytes) {
    if (!bytes.empty()) observed.ends_inside_a_line = bytes.back() != '\n';
    excerpt.Add(bytes);
    reader.Read(stream, bytes);
  });
  run.set_seconds(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  run.set_exit_status(observed.ending.exit_status);
  run.set_unfinished(observed.ending.unfinished);
  run.set_output_bytes(excerpt.size());
  if (plan.keep_output) run.set_output(excerpt.text());

  std::optional<Summary> summary = reader.Finish();
  if (!plan.junit.empty()) {
    const absl::StatusOr<v1::Run::Tests> tests = ReadJUnit(plan.junit, reports_since);
    if (tests.ok()) summary = Summary{*tests};
    if (!tests.ok()) observed.notices.emplace_back(tests.status().message());
  }
  if (summary) *run.mutable_tests() = summary->tests;

  if (root && before.ok()) {
    run.mutable_work_tree()->set_root(Text(*root));
    run.mutable_work_tree()->set_fingerprint(before->all);
    const absl::StatusOr<client::Fingerprints> after = client::Fingerprint(*root);
    if (after.ok() && after->tracked == before->tracked && after->all != before->all)
      run.set_fingerprint_after(after->all);
  }
  observed.belief.set_statement(Statement(run, observed.ending, summary.value_or(Summary()).unit));
  return observed;
}

}  // namespace forge::run
