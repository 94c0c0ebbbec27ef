#include "client/run/summary.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace forge::run {

std::string_view SummaryPatternsText();

namespace {

// Of a longer line, which is no summary, only so much is kept between two pieces.
constexpr size_t kLongestLine = 2048;

enum Key : uint8_t { kPassed, kFailed, kSkipped, kTotal, kNeeds, kSummary, kPart };
constexpr std::array<absl::string_view, 7> kKeywords = {"passed", "failed",  "skipped", "total",
                                                        "needs",  "summary", "part"};

// Output need not be UTF-8.
struct Pattern {
  Pattern(Key meaning, const std::string& text) : key(meaning), regex(text, RE2::Latin1) {}

  Key key;
  RE2 regex;
};

uint64_t CountIn(re2::StringPiece line, const RE2& regex) {
  uint64_t sum = 0;
  uint32_t number = 1;
  while (regex.NumberOfCapturingGroups() == 0 ? RE2::FindAndConsume(&line, regex)
                                              : RE2::FindAndConsume(&line, regex, &number)) {
    sum += number;
  }
  return sum;
}

struct Runner {
  bool Has(Key key) const { return std::ranges::count(patterns, key, &Pattern::key) > 0; }
  bool Matches(Key key, re2::StringPiece line) const {
    return std::ranges::any_of(patterns,
                               [&](const Pattern& p) { return p.key == key && RE2::FullMatch(line, p.regex); });
  }

  void Read(re2::StringPiece line, uint64_t position) {
    need_met = need_met || Matches(kNeeds, line);
    if (Matches(kSummary, line)) {
      counts = {};
    } else if (!Matches(kPart, line)) {
      return;
    }
    last_position = position;
    for (const Pattern& pattern : patterns) {
      if (pattern.key <= kTotal) counts[pattern.key] += CountIn(line, pattern.regex);
    }
  }

  Summary Sum() const {
    const auto fit = [](uint64_t count) { return static_cast<uint32_t>(std::min<uint64_t>(count, UINT32_MAX)); };
    const uint64_t rest = counts[kTotal] - std::min(counts[kTotal], counts[kFailed] + counts[kSkipped]);
    Summary summary{.unit = unit};
    summary.tests.set_runner(name);
    summary.tests.set_passed(fit(Has(kTotal) ? rest : counts[kPassed]));
    summary.tests.set_failed(fit(counts[kFailed]));
    summary.tests.set_skipped(fit(counts[kSkipped]));
    return summary;
  }

  std::string name;
  std::string unit = "tests";
  std::deque<Pattern> patterns;

  bool need_met = false;
  uint64_t last_position = 0;
  std::array<uint64_t, kTotal + 1> counts{};
};

}  // namespace

class SummaryReader::Impl {
 public:
  Impl() {
    std::string any_line;
    for (const absl::string_view line : absl::StrSplit(std::string(SummaryPatternsText()), '\n', absl::SkipEmpty())) {
      if (line[0] == '#') continue;
      const absl::string_view keyword = line.substr(0, line.find(' '));
      const std::string value(absl::StripLeadingAsciiWhitespace(line.substr(keyword.size())));
      if (keyword == "runner") {
        runners_.emplace_back().name = value;
      } else if (keyword == "counts") {
        runners_.back().unit = value;
      } else {
        const auto key = static_cast<Key>(std::ranges::find(kKeywords, keyword) - kKeywords.begin());
        runners_.back().patterns.emplace_back(key, value);
        if (key >= kNeeds) absl::StrAppend(&any_line, any_line.empty() ? "" : "|", value);
      }
    }
    RE2::Options options(RE2::Latin1);
    options.set_never_nl(true);
    any_line_ = std::make_unique<RE2>("(?m)^(?:" + any_line + ")$", options);
  }

  void Read(size_t stream, std::string_view bytes) {
    std::string& unended = unended_[stream];
    if (const size_t end = bytes.find_last_of("\r\n"); end != std::string_view::npos) {
      ReadLines(std::move(unended.append(bytes.substr(0, end))));
      unended.clear();
      bytes.remove_prefix(end + 1);
    }
    unended.append(bytes.substr(0, kLongestLine - unended.size()));
  }

  std::optional<Summary> Finish() {
    for (std::string& line : unended_) ReadLines(std::move(line));
    const auto rank = [](const Runner& runner) {
      return runner.need_met || !runner.Has(kNeeds) ? runner.last_position : 0;
    };
    const Runner& last = *std::ranges::max_element(runners_, {}, rank);
    return rank(last) > 0 ? std::optional(last.Sum()) : std::nullopt;
  }

 private:
  // One search finds the few lines that are worth trying on each runner.
  void ReadLines(std::string lines) {
    lines = Uncoloured(std::move(lines));
    std::ranges::replace(lines, '\r', '\n');
    re2::StringPiece line;
    for (size_t from = 0; from < lines.size() && any_line_->Match(lines, from, lines.size(), RE2::UNANCHORED, &line, 1);
         from = line.data() + line.size() - lines.data()) {
      ++position_;
      for (Runner& runner : runners_) runner.Read(line, position_);
    }
  }

  std::deque<Runner> runners_;
  std::unique_ptr<RE2> any_line_;
  std::array<std::string, 2> unended_;
  uint64_t position_ = 0;
};

SummaryReader::SummaryReader() : impl_(std::make_unique<Impl>()) {}
SummaryReader::~SummaryReader() = default;
void SummaryReader::Read(size_t stream, std::string_view bytes) { impl_->Read(stream, bytes); }
std::optional<Summary> SummaryReader::Finish() { return impl_->Finish(); }

std::string Uncoloured(std::string text) {
  if (text.find('\x1b') == std::string::npos) return text;
  static const RE2& escape = *new RE2(R"(\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*\x07?|[ -/]*[0-~]))", RE2::Latin1);
  RE2::GlobalReplace(&text, escape, "");
  return text;
}

}  // namespace forge::run
