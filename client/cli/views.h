// How the API's nouns look on a screen, wherever they appear.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "client/cli/screen.h"
#include "forge/v1/commit.pb.h"
#include "forge/v1/session_service.pb.h"

namespace forge::cli {

template <typename T>
using Repeated = google::protobuf::RepeatedPtrField<T>;

// Two decimals, or up to four where they matter: 0.90, 0.9698.
std::string Number(double value);
// "1 belief", "2 beliefs".
std::string Count(size_t count, const std::string& noun);
std::string List(const Repeated<std::string>& words);
// In local time.
std::string When(const google::protobuf::Timestamp& time);
// " by NAME", or nothing for no name; and ": REASON" likewise.
std::string By(const std::string& author);
std::string Because(const std::string& reason);

inline bool IsClosed(const v1::Contradiction& contradiction) {
  return contradiction.status() == v1::CONTRADICTION_STATUS_RESOLVED ||
         contradiction.status() == v1::CONTRADICTION_STATUS_IGNORED;
}

inline Span Id(const std::string& id) { return {Style::kId, id}; }
inline Span Faint(std::string text) { return {Style::kFaint, std::move(text)}; }

// "open", "solved" or "reopened".
Span StateOf(const v1::Session& session);

// With a mark for all that has become of the belief, such as [refuted by b9], [failed], [cause] or [disputed in c1].
Text MarkedStatement(const v1::Belief& belief);
// Id, kind, confidence and marked statement.
Row BeliefRow(const v1::Belief& belief);
Row BeliefRow(const v1::BeliefSummary& belief);
// The cells, two spaces apart.
Text Inline(const Row& row);

template <typename Belief>
std::vector<Row> BeliefRows(const Repeated<Belief>& beliefs) {
  std::vector<Row> rows;
  for (const Belief& belief : beliefs) rows.push_back(BeliefRow(belief));
  return rows;
}

// Empty for a belief without a source.
std::string Describe(const v1::Source& source);
std::string Describe(const v1::Dependency& edge);
Text Headline(const v1::Contradiction& contradiction);
Row EventRow(const v1::Event& event);

// "… and 12 more", if there are.
void PrintRest(Screen& screen, size_t shown, size_t total);
// The same under a list that takes --limit.
void PrintRestOfList(Screen& screen, size_t shown, size_t total, const std::string& next_page_token);

// `belief_id` is that of the belief analysed, or empty if it was not stored.
void PrintAnalysis(Screen& screen, const v1::Analysis& analysis, const std::string& belief_id = "");
void PrintContradiction(Screen& screen, const v1::Contradiction& contradiction, bool explain = false);
void PrintConfidenceChanges(Screen& screen, const Repeated<v1::ConfidenceChange>& changes);
void PrintWeakPoints(Screen& screen, const Repeated<v1::WeakPoint>& weak_points, size_t indent);
// Leaves out the contradiction `shown_id`, which the caller has shown.
void PrintOutcome(Screen& screen, const v1::Outcome& outcome, const std::string& shown_id = "");

}  // namespace forge::cli
