#include "server/query/briefing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>
#include <tuple>
#include <vector>

#include "server/base/text.h"
#include "server/state/standings.h"
#include "server/view/views.h"

namespace forge::session {
namespace {

constexpr size_t kLatestObservations = 5;
constexpr size_t kLatestAttempts = 8;
constexpr size_t kLeastTokensPerLine = 8;

// What goes first when not all fits.
enum class Need : uint8_t { kBackground, kUseful, kVital, kFrame };

// How much to say of each belief. The first of these at which all lines of its need fit is used. So whole statements
// matter more than the background, and less than naming every dead end.
struct Brevity {
  size_t bytes;  // Of a statement.
  bool quotes_evidence;
  Need need;
};
constexpr auto kBrevities = std::to_array<Brevity>({{480, true, Need::kUseful},
                                                    {300, true, Need::kUseful},
                                                    {200, true, Need::kVital},
                                                    {140, true, Need::kVital},
                                                    {100, true, Need::kVital},
                                                    {140, false, Need::kVital},
                                                    {100, false, Need::kVital},
                                                    {72, false, Need::kVital}});

struct Section {
  std::string_view heading;  // Empty for lines that stand alone.
  std::string_view noun;     // For saying how many were left out.
  Need need = Need::kFrame;
  std::vector<std::string> lines;  // In the order shown.
  size_t total = 0;                // With those that were never written.
  bool latest_matter = true;       // Otherwise the first lines do.
};

class Writer {
 public:
  Writer(const State& state, const Progress& progress, std::string_view author, Brevity brevity, size_t most_lines)
      : state_(state),
        progress_(progress),
        width_(brevity.bytes),
        most_lines_(most_lines),
        narrator_(state, Narrator::Plain(brevity.bytes), brevity.quotes_evidence ? graph::kNoNode : 0) {
    Opening();
    Contradictions(author);
    List("Ruled out", "ruled out", Need::kVital, progress.ruled_out, &Narrator::Sentence);
    List("Fell with those", "fallen", Need::kBackground, progress.fallen, &Narrator::Cite);
    List("Tried", "tried", Need::kVital, progress.attempts, &Narrator::Sentence);
    StillInPlace();
    List("Other changes", "other changes", Need::kBackground, progress.other_changes, &Narrator::Cite);
    List("Confirmed", "confirmed", Need::kUseful, progress.confirmed, &Narrator::Sentence);
    sections_.push_back({"Stale evidence", "stale", Need::kUseful, progress.stale, progress.stale.size()});
    List("Open hypotheses", "hypotheses", Need::kVital, progress.hypotheses, &Narrator::Cite);
    List("Expected, with no result recorded", "expectations", Need::kUseful, progress.expectations, &Narrator::Cite);
    List("Assumed or inferred, and still open", "unchecked", Need::kBackground, progress.guesses, &Narrator::Cite);
    most_lines_ = kLatestObservations;
    List("Latest other observations", "observations", Need::kBackground, progress.observations, &Narrator::Cite);
    Alone(Need::kFrame, {"Next: " + NextStep(state, progress, narrator_)});
  }

  std::vector<Section> sections() && { return std::move(sections_); }

 private:
  // The few lines that matter most are cut last.
  std::string QuoteAtLength(std::string_view text) const { return Narrator::Plain(2 * width_).quote(text); }

  void Opening() {
    const Overview& overview = state_.overview();
    Alone(Need::kFrame,
          {fmt::format("Goal: {} ({})", overview.goal().empty() ? "none set" : QuoteAtLength(overview.goal()),
                       StateName(overview.state()))});
    Alone(Need::kUseful, {fmt::format("Session {}, revision {}: {} belief{}", state_.name(), state_.revision(),
                                      state_.size(), state_.size() == 1 ? "" : "s")});
    std::vector<std::string> lines;
    if (overview.state() == v1::SESSION_STATE_REOPENED) {
      lines.push_back("Reopened: its cause " + narrator_.Sentence(*state_.cause()));
    }
    const auto tell = [&](std::string_view label, Node belief) {
      const bool has_fate = IsSettled(state_, belief) || !state_.graph().stands(belief);
      lines.push_back(fmt::format("{}: {} {}{}", label, state_.id(belief), QuoteAtLength(state_.statement(belief)),
                                  has_fate ? ", which " + narrator_.Fate(belief) : ""));
    };
    if (progress_.cause) tell("Cause", *progress_.cause);
    if (progress_.fix) tell("Fix", *progress_.fix);
    if (progress_.cause && !overview.conclusion().remaining().empty()) {
      lines.push_back("Remaining: " + QuoteAtLength(overview.conclusion().remaining()));
    }
    // Otherwise it is the next step.
    if (!progress_.conclusion_doubt.empty() && !state_.contradictions().active().empty()) {
      lines.push_back(progress_.conclusion_doubt);
    }
    Alone(Need::kFrame, std::move(lines));
  }

  // Whoever takes over a work tree must know what may have been left in it.
  void StillInPlace() {
    if (state_.runs().empty() || progress_.cause) return;
    std::vector<std::string_view> ids;
    for (const Node attempt : progress_.attempts | std::views::reverse | std::views::take(kLatestAttempts)) {
      if (TrialOf(state_, attempt).outcome == v1::ATTEMPT_OUTCOME_FAILED) ids.insert(ids.begin(), state_.id(attempt));
    }
    if (!ids.empty())
      Alone(Need::kUseful, {fmt::format("Failed, and not recorded as undone: {}", fmt::join(ids, ", "))});
  }

  void Contradictions(std::string_view author) {
    if (const std::optional<ContradictionNumber> halt = state_.HaltedBy(author)) {
      Alone(Need::kFrame, {fmt::format("HALT: your beliefs are touched by {}", ContradictionId(*halt))});
    }
    const ContradictionTable& contradictions = state_.contradictions();
    Section section{"Open contradictions", "contradictions", Need::kVital, {}, contradictions.open().size(), false};
    for (const auto& [severity, number] : contradictions.open()) {
      if (section.lines.size() == most_lines_) break;
      const Contradiction& contradiction = contradictions[number];
      const bool active = contradiction.disposition.status == v1::CONTRADICTION_STATUS_ACTIVE;
      section.lines.push_back(fmt::format("{} ({}{}): {}", ContradictionId(number),
                                          SeverityName(static_cast<v1::Severity>(severity)),
                                          active ? "" : fmt::format(", {} is on it", contradiction.disposition.author),
                                          OneLine(contradiction.finding.description, 2 * width_)));
    }
    sections_.push_back(std::move(section));
  }

  void List(std::string_view heading, std::string_view noun, Need need, std::span<const Node> beliefs,
            std::string (Narrator::*tell)(Node) const) {
    Section section{heading, noun, need, {}, beliefs.size()};
    for (const Node belief : beliefs.last(std::min(beliefs.size(), most_lines_))) {
      section.lines.push_back(std::invoke(tell, narrator_, belief));
    }
    sections_.push_back(std::move(section));
  }

  void Alone(Need need, std::vector<std::string> lines) {
    const size_t total = lines.size();
    sections_.push_back({"", "", need, std::move(lines), total, false});
  }

  const State& state_;
  const Progress& progress_;
  size_t width_;
  size_t most_lines_;
  Narrator narrator_;
  std::vector<Section> sections_;
};

std::string HeadingLine(const Section& section) {
  return section.heading.empty() ? "" : fmt::format("{}:\n", section.heading);
}
std::string Line(const Section& section, const std::string& text) {
  return (section.heading.empty() ? "" : "  ") + text + "\n";
}

// How many lines of each section to show.
class Selection {
 public:
  // Takes lines in the order of need, and within one need a line from each section in turn.
  Selection(std::span<const Section> sections, size_t budget) : sections_(sections), shown_(sections.size()) {
    std::vector<std::tuple<int, size_t, size_t>> order;
    for (size_t i = 0; i < sections.size(); ++i) {
      for (size_t nth = 0; nth < sections[i].lines.size(); ++nth)
        order.emplace_back(-static_cast<int>(sections[i].need), nth, i);
    }
    std::ranges::sort(order);
    for (const auto& [need, nth, i] : order) {
      const Section& section = sections[i];
      const std::string& text = section.lines[section.latest_matter ? section.lines.size() - 1 - nth : nth];
      const size_t cost = EstimateTokens((nth == 0 ? HeadingLine(section) : "") + Line(section, text));
      if (shown_[i] < nth || cost > budget) continue;
      budget -= cost;
      ++shown_[i];
    }
  }

  // Whether it has every line of this need and above.
  bool Has(Need need) const {
    for (size_t i = 0; i < sections_.size(); ++i) {
      if (sections_[i].need >= need && shown_[i] < sections_[i].total) return false;
    }
    return true;
  }

  // The note on omissions goes before the last section, which is the next step.
  std::string Text(const std::string& omissions) const {
    std::string text;
    for (size_t i = 0; i < sections_.size(); ++i) {
      if (i + 1 == sections_.size()) text += omissions;
      const std::span<const std::string> lines = sections_[i].lines;
      if (shown_[i] > 0) text += HeadingLine(sections_[i]);
      for (const std::string& line : sections_[i].latest_matter ? lines.last(shown_[i]) : lines.first(shown_[i])) {
        text += Line(sections_[i], line);
      }
    }
    return text;
  }

  // Empty when nothing is left out.
  std::string Omissions(bool in_detail) const {
    std::vector<std::string> parts;
    size_t all = 0;
    for (size_t i = 0; i < sections_.size(); ++i) {
      const size_t missing = sections_[i].total - shown_[i];
      all += missing;
      if (missing > 0 && !sections_[i].heading.empty())
        parts.push_back(fmt::format("{} {}", missing, sections_[i].noun));
    }
    if (all == 0) return "";
    if (!in_detail || parts.empty()) return fmt::format("Left out: {} line{}\n", all, all == 1 ? "" : "s");
    return fmt::format("Left out: {}\n", fmt::join(parts, ", "));
  }

 private:
  std::span<const Section> sections_;
  std::vector<size_t> shown_;
};

}  // namespace

std::string WriteBriefing(const State& state, const Progress& progress, std::string_view author, size_t max_tokens) {
  constexpr size_t kRoomForDetail = 300;
  const bool in_detail = max_tokens >= kRoomForDetail;
  for (size_t attempt = 0;; ++attempt) {
    const Brevity brevity = kBrevities[attempt];
    const std::vector<Section> sections =
        Writer(state, progress, author, brevity, max_tokens / kLeastTokensPerLine).sections();
    // The note is never longer than when everything is left out.
    const size_t reserve = std::min(EstimateTokens(Selection(sections, 0).Omissions(in_detail)), max_tokens);
    const Selection selection(sections, max_tokens - reserve);
    if (selection.Has(brevity.need) || attempt + 1 == kBrevities.size()) {
      return selection.Text(selection.Omissions(in_detail));
    }
  }
}

}  // namespace forge::session
