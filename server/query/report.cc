// The post-mortem: the briefing's sections at length, in Markdown.
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include "absl/strings/ascii.h"
#include "server/base/text.h"
#include "server/query/briefing.h"
#include "server/state/standings.h"

namespace forge::session {
namespace {

// With these, a report stays well within a reply.
constexpr size_t kStatementBytes = 2000;
constexpr size_t kSectionBytes = 128 << 10;
constexpr size_t kMostGrounds = 50;

// A backslash makes any punctuation literal. It goes before what could begin markup, a tag, an entity or a link, and
// not before the rest, so that the source stays readable. No escaped text starts a line.
std::string Escape(std::string_view text) {
  const std::string line = OneLine(text, kStatementBytes);
  std::string escaped;
  for (size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    const auto alphanumeric = [&](size_t place) { return place < line.size() && absl::ascii_isalnum(line[place]); };
    const bool within_word = at > 0 && alphanumeric(at - 1) && alphanumeric(at + 1);
    const bool begins_link = (c == ':' && line.compare(at, 3, "://") == 0) || (c == '.' && escaped.ends_with("www"));
    if (std::string_view("\\`*[]<>&~|#$@").find(c) != std::string_view::npos || (c == '_' && !within_word) ||
        begins_link) {
      escaped += '\\';
    }
    escaped += c;
  }
  return escaped;
}

class Report {
 public:
  Report(const State& state, const Progress& progress)
      : state_(state),
        progress_(progress),
        narrator_(state, {[](std::string_view name) { return "**" + Escape(name) + "**"; },
                          [](std::string_view text) { return "“" + Escape(text) + "”"; }}) {}

  std::string Write() && {
    Opening();
    Conclusion();
    Contradictions();
    List("Ruled out", progress_.ruled_out, &Narrator::Sentence);
    List("What fell with it", progress_.fallen, &Narrator::Sentence);
    List("What was tried", progress_.attempts, &Narrator::Sentence);
    List("Other changes", progress_.other_changes, &Narrator::Cite);
    List("Confirmed", progress_.confirmed, &Narrator::Sentence);
    List("Open hypotheses", progress_.hypotheses, &Narrator::Cite);
    List("Expected, with no result recorded", progress_.expectations, &Narrator::Cite);
    List("Assumed or inferred, and still open", progress_.guesses, &Narrator::Cite);
    List("Other observations", progress_.observations, &Narrator::Cite);
    Section("Next step", NextStep(state_, progress_, narrator_) + "\n");
    return std::move(text_);
  }

 private:
  void Section(std::string_view heading, std::string_view body) {
    text_ += fmt::format("\n## {}\n\n{}", heading, body);
  }

  void Opening() {
    const Overview& overview = state_.overview();
    v1::Session session;
    overview.View(&session);
    text_ = fmt::format("# Post-mortem: {}\n\n", Escape(overview.goal().empty() ? state_.name() : overview.goal()));
    text_ += fmt::format("- State: {}\n- Session: {}, at revision {}, with {} beliefs\n", StateName(overview.state()),
                         Escape(state_.name()), state_.revision(), state_.size());
    std::vector<std::string> authors;
    std::ranges::transform(overview.authors(), std::back_inserter(authors), Escape);
    if (!authors.empty()) text_ += fmt::format("- Authors: {}\n", fmt::join(authors, ", "));
    text_ += fmt::format("- Last activity: {:%Y-%m-%d %H:%M} UTC\n", fmt::gmtime(session.last_activity().seconds()));
  }

  void Conclusion() {
    if (state_.overview().state() == v1::SESSION_STATE_REOPENED) {
      Section("Reopened", fmt::format("The cause {}.\n", narrator_.Sentence(*state_.cause())));
    }
    if (!progress_.cause) return;
    const std::string grounds = Grounds(*progress_.cause);
    Section("Cause",
            fmt::format("{}\n\n{}", narrator_.Cite(*progress_.cause),
                        grounds.empty() ? "No evidence for it was recorded.\n" : "The evidence:\n\n" + grounds));
    if (const std::optional<Node> fix = progress_.fix) {
      Section("Fix", (IsSettled(state_, *fix) || !state_.graph().stands(*fix) ? narrator_.Sentence(*fix)
                                                                              : narrator_.Cite(*fix)) +
                         "\n");
    }
    const std::string& remaining = state_.overview().conclusion().remaining();
    if (!remaining.empty()) Section("Remaining", narrator_.Quote(remaining) + "\n");
  }

  // What confirms a belief and what it rests on, then the same for those, each once.
  std::string Grounds(Node root) const {
    std::string list;
    std::vector<Node> reached = {root};
    for (size_t next = 0; next < reached.size(); ++next) {
      const Node belief = reached[next];
      const auto tell = [&](Node ground, std::string_view relation) {
        if (reached.size() > kMostGrounds || !state_.graph().stands(ground) || std::ranges::count(reached, ground) > 0)
          return;
        reached.push_back(ground);
        list += fmt::format("- {} ({}) {} {}\n", narrator_.Cite(ground), KindName(state_.graph().kind(ground)),
                            relation, narrator_.Id(belief));
      };
      for (const Node evidence : EvidenceFor(state_, belief)) tell(evidence, "confirms");
      for (const graph::Edge& edge : state_.graph().premises(belief)) {
        if (CarriesSupport(state_.graph().kind(belief), edge.type)) tell(edge.target, "supports");
      }
    }
    return reached.size() > kMostGrounds ? list + "- Any further evidence is left out.\n" : list;
  }

  void Contradictions() {
    const ContradictionTable& contradictions = state_.contradictions();
    Items("Open contradictions", contradictions.open(), [&](const ContradictionTable::Rank& rank) {
      return fmt::format("**{}** ({}): {}", ContradictionId(rank.second),
                         SeverityName(static_cast<v1::Severity>(rank.first)),
                         Escape(contradictions[rank.second].finding.description));
    });
  }

  void List(std::string_view heading, const std::vector<Node>& beliefs, std::string (Narrator::*tell)(Node) const) {
    Items(heading, beliefs, [&](Node belief) { return std::invoke(tell, narrator_, belief); });
  }

  template <typename Range, typename Tell>
  void Items(std::string_view heading, const Range& items, Tell tell) {
    std::string list;
    size_t told = 0;
    for (auto item = items.begin(); item != items.end() && list.size() < kSectionBytes; ++item, ++told) {
      list += fmt::format("- {}\n", tell(*item));
    }
    if (told < items.size()) list += fmt::format("- {} more are left out.\n", items.size() - told);
    if (told > 0) Section(heading, list);
  }

  const State& state_;
  const Progress& progress_;
  Narrator narrator_;
  std::string text_;
};

}  // namespace

std::string WriteReport(const State& state, const Progress& progress) { return Report(state, progress).Write(); }

}  // namespace forge::session
