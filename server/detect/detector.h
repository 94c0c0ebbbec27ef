// Finds the beliefs of one session that cannot all hold.
//
// Every conflict belongs to its latest member, and examining that member finds it: an examination looks only at
// beliefs recorded earlier, and depends on nothing but the present graph, readings and settings. So a write and a
// rescan see the same things. The detector keeps no contradictions; the session owns their lifecycle.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/claims/lexicon/vocabulary.h"
#include "server/claims/model/reading.h"
#include "server/detect/model/belief_facts.h"
#include "server/detect/model/commit_budget.h"
#include "server/detect/model/finding.h"
#include "server/graph/graph.h"

namespace forge::detect {

class SessionView;

enum class Detail : uint8_t { kFindingsOnly, kForReply };

// Not thread-safe: the session's lock covers it.
class Detector {
 public:
  // All must outlive the detector.
  Detector(const graph::Graph& graph, const BeliefFacts& facts, const claims::Vocabulary& vocabulary);
  ~Detector();

  const Settings& settings() const;
  void set_settings(const Settings& settings);

  // Takes in the next belief, which the graph must already hold, with its packed reading. It examines nothing, so
  // replay can call it. For a late report, `observed_before` is the first belief recorded after the thing was seen.
  void Admit(Node belief, std::string_view packed, std::optional<Node> observed_before);
  // Undoes the last Admit.
  void RemoveLast();
  // Puts a new reading in the place of a belief's old one.
  void Reread(Node belief, std::string_view packed);
  // A call that compares beliefs first indexes all that have been admitted since the last, which after a load is long.
  // This does a little of that, and returns false once there is none to do.
  bool IndexSome() const;
  // Valid until the next call of the detector.
  const claims::Reading& reading(Node belief) const;

  // Compares an admitted belief with those recorded before it. Findings leave out the sets that already have a
  // contradiction and the patterns that are switched off. The work is bounded, however large the session.
  Examination Examine(Node belief, Detail detail, Budget& budget) const;

  // The later beliefs, ascending, whose examinations can turn on this one. Examine it and them again when it crosses
  // the threshold either way, is retracted or restored, gains or loses an edge, or is reread (ask before and after).
  std::vector<Node> Downstream(Node belief) const;
  // More of those, at any distance: the ones whose written claims may conflict after the change, in no order.
  std::vector<Node> FarDownstream(Node belief) const;

  // Whether the rules would still find that these beliefs conflict, whatever their confidences. False once a claim has
  // been amended away, or a restored action stands between them. Empty if a budget ran out first.
  std::optional<bool> StillConflict(std::span<const Node> members, Budget& budget) const;

  // Whether `observation` shows that a change has since mended this failed expectation. Worth asking for the open
  // mismatches that contain one of Examination::holding.
  bool Mends(Node observation, std::span<const Node> members) const;

  // The finding for beliefs that a caller says conflict. It adds the action behind an expectation.
  Finding Classify(std::vector<Node> members, std::string description) const;

  // Who is likeliest to be wrong as things stand, and what to do about it.
  Diagnosis Diagnose(std::span<const Node> members, Pattern pattern) const;

  // The beliefs likeliest to bear on this one, in that order.
  std::vector<Relation> FindRelated(Node belief, size_t limit, RelatedOptions options) const;
  // The same, from among these.
  std::vector<Relation> Relate(Node belief, std::span<const Node> others) const;

  // The latest change between an expectation and an observation, which may be what the observation shows.
  std::optional<Node> ChangeBefore(Node observation, Node expectation) const;

  // The earlier beliefs, standing or not, that pass the test and that this one says again, closest first.
  std::vector<Node> FindReworded(Node belief, absl::FunctionRef<bool(Node)> wanted) const;

  // The action that an expectation is about: its premise or, when it names none, the change just before it.
  std::optional<Node> ActionBehind(Node expectation) const;
  // Whether it is an action, and not a read-only one.
  bool IsChange(Node belief) const;

  // Whether an action that changes state has been recorded since the belief, and not retracted.
  bool ChangedSince(Node belief) const;

  // The memory that the readings, their indexes and the caches take.
  size_t estimated_bytes() const;

  // For the tool that fits the weights. Valid until the next call of the detector.
  const SessionView& session_view() const { return Open(); }

 private:
  // The view, for a call that consults readings. None is in use between calls, so they are trimmed here.
  SessionView& Open() const;

  std::unique_ptr<SessionView> session_;
};

}  // namespace forge::detect
