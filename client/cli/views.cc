#include "client/cli/views.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "client/input/fields.h"

namespace forge::cli {
namespace {

using input::ShortName;

// In a mark. `belief show` has them all.
constexpr int kMostEvidenceNamed = 3;

Text Mark(Style style, const std::string& mark) { return {"  ", {style, "[" + mark + "]"}}; }

template <typename Belief>
bool HasFallen(const Belief& belief) {
  return belief.state() == v1::BELIEF_STATE_RETRACTED || belief.state() == v1::BELIEF_STATE_COLLAPSED;
}

template <typename Belief>
Text Statement(const Belief& belief) {
  const bool stands = !HasFallen(belief) && belief.standing() != v1::STANDING_REFUTED;
  return {{stands ? Style::kPlain : Style::kFaint, belief.statement()}};
}

template <typename Belief>
Row RowOf(const Belief& belief, const Text& statement) {
  return {{Id(belief.id())}, {Faint(ShortName(belief.kind()))}, {Number(belief.confidence())}, statement};
}

Text StandingMark(v1::Standing standing, const Repeated<std::string>& evidence = {}) {
  if (standing != v1::STANDING_CONFIRMED && standing != v1::STANDING_REFUTED) return {};
  const int named = std::min(evidence.size(), kMostEvidenceNamed);
  std::string ids = absl::StrJoin(evidence.begin(), evidence.begin() + named, ", ");
  if (named < evidence.size()) ids += ", …";
  return Mark(standing == v1::STANDING_CONFIRMED ? Style::kGood : Style::kWarning, ShortName(standing) + By(ids));
}

Text OutcomeMark(v1::AttemptOutcome outcome) {
  if (outcome == v1::ATTEMPT_OUTCOME_UNSPECIFIED) return {};
  if (outcome == v1::ATTEMPT_OUTCOME_PENDING) return Mark(Style::kFaint, ShortName(outcome));
  return Mark(outcome == v1::ATTEMPT_OUTCOME_WORKED ? Style::kGood : Style::kWarning, ShortName(outcome));
}

Text RoleMark(v1::BeliefRole role) {
  if (role == v1::BELIEF_ROLE_UNSPECIFIED) return {};
  return role == v1::BELIEF_ROLE_DEAD_END ? Mark(Style::kWarning, "dead end") : Mark(Style::kGood, ShortName(role));
}

Style StyleOf(v1::Severity severity) {
  if (severity >= v1::SEVERITY_HIGH) return Style::kBad;
  return severity == v1::SEVERITY_MEDIUM ? Style::kWarning : Style::kFaint;
}

std::string PatternName(v1::Pattern pattern) {
  if (pattern == v1::PATTERN_ACTION_EXPECTATION_MISMATCH) return "action-expectation mismatch";
  std::string name = ShortName(pattern);
  std::replace(name.begin(), name.end(), '-', ' ');
  return name;
}

std::string Pair(const std::string& first, const std::string& joint, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : joint) + second;
}

void PrintReasoning(Screen& screen, const v1::Contradiction& contradiction) {
  if (!contradiction.explanation().empty()) screen.Heading("Why");
  for (const std::string& step : contradiction.explanation()) screen.Line({"  ", step});
  if (!contradiction.suspects().empty()) screen.Heading("Suspects, likeliest first");
  std::vector<Row> rows;
  for (const v1::Suspect& suspect : contradiction.suspects()) {
    rows.push_back(
        {{Id(suspect.belief_id())}, {absl::StrFormat("%3.0f%%", 100 * suspect.score())}, {suspect.statement()}});
    if (!suspect.reasons().empty()) rows.push_back({{}, {}, {Faint(absl::StrJoin(suspect.reasons(), "; "))}});
  }
  screen.Table(rows, 2);
  screen.Heading("Next");
  screen.Line({"  ", contradiction.suggestion().text()});
  const auto& possibilities = contradiction.suggestion().ambiguous().possibilities();
  for (const std::string& possibility : possibilities) screen.Line({"  - ", possibility});
}

// A model reads this after most writes, so it is kept to few words.
void PrintQuestion(Screen& screen, const v1::Analysis& analysis, const std::string& belief_id) {
  if (analysis.related().empty()) return;
  screen.Line({"  ", analysis.question()});
  for (const v1::BeliefSummary& belief : analysis.related())
    screen.Line({"    ", Id(belief.id()), "  ", belief.statement()});
  if (belief_id.empty()) return;
  screen.Line({"  ", Faint(absl::StrFormat("belief settle ID --refuted-by %1$s, or --confirmed-by %1$s", belief_id))});
}

void PrintClosed(Screen& screen, const v1::Outcome& outcome, const std::string& shown_id) {
  bool headed = false;
  for (const v1::Contradiction& contradiction : outcome.closed()) {
    // A refutation is told among what was settled.
    if (contradiction.id() == shown_id || !contradiction.refuted_id().empty()) continue;
    if (!std::exchange(headed, true)) screen.Heading("Closed");
    screen.Line(Text{"  "} + Headline(contradiction));
  }
  if (headed) PrintRest(screen, outcome.closed_size(), outcome.total_closed());
}

void PrintVerdict(Screen& screen, v1::Verdict verdict, const std::string& reason) {
  if (verdict != v1::VERDICT_HALT && verdict != v1::VERDICT_WARN) return;
  screen.Line();
  screen.Line({verdict == v1::VERDICT_HALT ? Span(Style::kBad, "HALT") : Span(Style::kWarning, "WARN"), "  ", reason});
}

}  // namespace

std::string Number(double value) {
  std::string text = absl::StrFormat("%.4f", value);
  for (int spare = 2; spare > 0 && text.back() == '0'; --spare) text.pop_back();
  return text;
}

std::string Count(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string List(const Repeated<std::string>& words) { return absl::StrJoin(words, ", "); }

std::string When(const google::protobuf::Timestamp& time) {
  static const absl::TimeZone zone = absl::LocalTimeZone();
  return absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::FromUnixSeconds(time.seconds()), zone);
}

std::string By(const std::string& author) { return author.empty() ? "" : " by " + author; }
std::string Because(const std::string& reason) { return reason.empty() ? "" : ": " + reason; }

Span StateOf(const v1::Session& session) {
  if (session.state() == v1::SESSION_STATE_SOLVED) return {Style::kGood, "solved"};
  return session.state() == v1::SESSION_STATE_REOPENED ? Span(Style::kWarning, "reopened") : "open";
}

Text MarkedStatement(const v1::Belief& belief) {
  Text text = Statement(belief);
  if (belief.sample()) text += Mark(Style::kFaint, "sample");
  if (!belief.retraction().replaced_by().empty()) {
    text += Mark(Style::kWarning, "replaced by " + belief.retraction().replaced_by());
  } else if (HasFallen(belief)) {
    text += Mark(Style::kWarning, ShortName(belief.state()) + By(belief.collapsed_by()));
  }
  const bool refuted = belief.standing() == v1::STANDING_REFUTED;
  text += StandingMark(belief.standing(), refuted ? belief.evidence_against() : belief.evidence_for());
  const bool reverted = !belief.reverted_by().empty();
  if (!reverted || belief.outcome() != v1::ATTEMPT_OUTCOME_REVERTED) text += OutcomeMark(belief.outcome());
  if (reverted) text += Mark(Style::kWarning, "reverted by " + belief.reverted_by());
  text += RoleMark(belief.role());
  if (!belief.outdated_by().empty()) text += Mark(Style::kWarning, "outdated by " + belief.outdated_by());
  if (!belief.disputed_in().empty()) text += Mark(Style::kBad, "disputed in " + List(belief.disputed_in()));
  return text;
}

Row BeliefRow(const v1::Belief& belief) { return RowOf(belief, MarkedStatement(belief)); }

Row BeliefRow(const v1::BeliefSummary& belief) {
  Text text = Statement(belief);
  if (HasFallen(belief)) text += Mark(Style::kWarning, ShortName(belief.state()));
  return RowOf(belief, text + StandingMark(belief.standing()) + OutcomeMark(belief.outcome()));
}

Text Inline(const Row& row) {
  Text line;
  for (const Text& cell : row) line += &cell == &row.front() ? cell : Text{"  "} + cell;
  return line;
}

std::string Describe(const v1::Source& source) {
  switch (source.origin_case()) {
    case v1::Source::kMeasurement:
      return "measured" + Because(Pair(source.measurement().tool(), " gave ", source.measurement().raw_value()));
    case v1::Source::kExecution:
      return "executed" + Because(Pair(source.execution().function(), " gave ", source.execution().result()));
    case v1::Source::kDeduction:
      return "deduced" + Because(Pair(List(source.deduction().from()), " by ", source.deduction().rule()));
    case v1::Source::kDocumentation:
      return "documented" + Because(source.documentation().citation());
    case v1::Source::kAssumed:
      return "assumed" + Because(source.assumed().reason());
    case v1::Source::kRun:
      return absl::StrFormat("ran for %.1f s in %s", source.run().seconds(), source.run().folder());
    case v1::Source::ORIGIN_NOT_SET:
      break;
  }
  return "";
}

std::string Describe(const v1::Dependency& edge) {
  std::string text =
      ShortName(edge.type() == v1::DEPENDENCY_TYPE_UNSPECIFIED ? v1::DEPENDENCY_TYPE_EVIDENTIAL : edge.type());
  if (edge.has_strength() && edge.strength() < 1) text += " " + Number(edge.strength());
  if (!edge.label().empty()) text += ", justification " + edge.label();
  return text + Because(edge.reason());
}

Text Headline(const v1::Contradiction& contradiction) {
  const std::string severity = ShortName(contradiction.severity());
  Text line = {IsClosed(contradiction) ? Span(Style::kGood, absl::AsciiStrToUpper(ShortName(contradiction.status())))
                                       : Span(StyleOf(contradiction.severity()), absl::AsciiStrToUpper(severity)),
               "  "};
  if (!contradiction.id().empty()) line += {Id(contradiction.id()), "  "};
  line += {{Style::kStrong, PatternName(contradiction.pattern())}};
  if (contradiction.heuristic()) line += Mark(Style::kFaint, "by a rule of thumb");
  if (const v1::Report& report = contradiction.report(); contradiction.has_report()) {
    const std::string score = report.has_score() ? ", score " + Number(report.score()) : "";
    line += Mark(Style::kFaint, "reported" + By(Pair(report.author(), " with ", report.model())) + score);
  }
  const std::string who_and_why = By(contradiction.status_author()) + Because(contradiction.status_reason());
  if (IsClosed(contradiction)) line += Mark(Style::kFaint, severity + "; closed" + who_and_why);
  if (contradiction.status() == v1::CONTRADICTION_STATUS_INVESTIGATING) {
    line += Mark(Style::kWarning, "under investigation" + who_and_why);
  }
  return line;
}

Row EventRow(const v1::Event& event) {
  const bool alarm =
      event.kind() == v1::EVENT_KIND_CONTRADICTION_OPENED || event.kind() == v1::EVENT_KIND_CONTRADICTION_REOPENED;
  Text summary = {{alarm ? StyleOf(event.severity()) : Style::kPlain, event.summary()}};
  if (event.summary().find(event.reason()) == std::string::npos) summary += {Faint("  (" + event.reason() + ")")};
  return {{Faint("r" + std::to_string(event.revision()))}, {Faint(When(event.time()))}, {event.author()}, summary};
}

void PrintRest(Screen& screen, size_t shown, size_t total) {
  if (total > shown) screen.Line({Faint(absl::StrFormat("  … and %d more", total - shown))});
}

void PrintRestOfList(Screen& screen, size_t shown, size_t total, const std::string& next_page_token) {
  if (next_page_token.empty()) return;
  const std::string of_total = total > 0 ? " of " + std::to_string(total) : "";
  screen.Line({Faint(absl::StrFormat("… %d%s shown; --limit 0 shows all", shown, of_total))});
}

void PrintAnalysis(Screen& screen, const v1::Analysis& analysis, const std::string& belief_id) {
  for (const std::string& note : analysis.notes()) {
    const bool hint = std::ranges::count(analysis.hints(), note) > 0;
    screen.Line({"  ", hint ? Span(Style::kWarning, "! " + note) : Faint(note)});
  }
  screen.Table(BeliefRows(analysis.disagrees_with()), 4);
  PrintQuestion(screen, analysis, belief_id);
}

void PrintContradiction(Screen& screen, const v1::Contradiction& contradiction, bool explain) {
  screen.Line(Headline(contradiction));
  screen.Line({"  ", contradiction.description()});
  // That an attempt failed is what the alarm itself says.
  Repeated<v1::BeliefSummary> members = contradiction.beliefs();
  for (v1::BeliefSummary& member : members) member.clear_outcome();
  screen.Table(BeliefRows(members), 4);
  if (explain) {
    PrintReasoning(screen, contradiction);
    return;
  }
  if (IsClosed(contradiction)) return;
  if (!contradiction.suspects().empty()) {
    const v1::Suspect& first = contradiction.suspects(0);
    screen.Line({"  ", {Style::kStrong, "Suspect: "}, Id(first.belief_id()), "  ", first.statement()});
  }
  screen.Line({"  ", {Style::kStrong, "Next: "}, contradiction.suggestion().text()});
}

void PrintConfidenceChanges(Screen& screen, const Repeated<v1::ConfidenceChange>& changes) {
  std::vector<Row> rows;
  for (const v1::ConfidenceChange& change : changes) {
    Text confidence = {Number(change.before())};
    if (change.after() != change.before()) {
      confidence +=
          {" → ", {change.after() < change.before() ? Style::kWarning : Style::kGood, Number(change.after())}};
    }
    rows.push_back({{Id(change.belief_id())}, confidence, {change.statement()}});
    if (change.collapsed()) rows.back().back() += Mark(Style::kWarning, "collapsed");
  }
  screen.Table(rows, 2);
}

void PrintWeakPoints(Screen& screen, const Repeated<v1::WeakPoint>& weak_points, size_t indent) {
  std::vector<Row> rows;
  for (const v1::WeakPoint& point : weak_points) {
    rows.push_back(BeliefRow(point.belief()));
    rows.push_back({{}, {}, {}, {{Style::kWarning, point.description()}}});
  }
  screen.Table(rows, indent);
}

void PrintOutcome(Screen& screen, const v1::Outcome& outcome, const std::string& shown_id) {
  absl::string_view verdict_reason = outcome.verdict_reason();
  for (const v1::Contradiction& contradiction : outcome.opened()) {
    // The verdict need not repeat what stands just above it.
    absl::ConsumeSuffix(&verdict_reason, Because(contradiction.description()));
    if (contradiction.id() == shown_id) continue;
    screen.Line();
    PrintContradiction(screen, contradiction);
  }
  PrintRest(screen, outcome.opened_size(), outcome.total_opened());

  if (!outcome.settled().empty()) screen.Heading("Settled");
  for (const v1::TestedBelief& tested : outcome.settled()) screen.Line({"  ", tested.text()});
  PrintRest(screen, outcome.settled_size(), outcome.total_settled());

  PrintClosed(screen, outcome, shown_id);

  if (outcome.total_confidence_changes() > 0) screen.Heading("Confidence");
  PrintConfidenceChanges(screen, outcome.confidence_changes());
  PrintRest(screen, outcome.confidence_changes_size(), outcome.total_confidence_changes());

  if (outcome.total_news() > 0) screen.Heading("News");
  for (const v1::Event& event : outcome.news()) screen.Line(Text{"  "} + Inline(EventRow(event)));
  PrintRest(screen, outcome.news_size(), outcome.total_news());

  if (!outcome.advice().empty()) screen.Heading("Advice");
  for (const std::string& advice : outcome.advice()) screen.Line({"  ", advice});

  PrintVerdict(screen, outcome.verdict(), std::string(verdict_reason));
}

}  // namespace forge::cli
