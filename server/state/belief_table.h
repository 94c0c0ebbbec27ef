// All that a session knows of its beliefs apart from the graph: their words, who said them, and what befell them.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "forge/v1/belief.pb.h"
#include "server/graph/belief.h"

namespace forge::session {

using graph::Node;

// Who made a commit, and when.
struct Stamp {
  uint64_t revision = 0;
  int64_t time_micros = 0;
  std::string_view author;  // The State keeps one copy of each name.
};

struct Retraction {
  Stamp stamp;
  std::string reason;
  std::string replaced_by;
};

// A later observation saw a different value, and this action explains the difference.
struct OutdatedMark {
  Node action = 0;
  Node observation = 0;
};

// The rules compared an observation with an expectation.
struct TestMark {
  Node observation = 0;
  std::optional<bool> met;  // Format 1 did not say.
};

// What the log last said had become of a belief. See announce.h.
struct Announcement {
  v1::Standing standing = v1::STANDING_OPEN;
  v1::AttemptOutcome outcome = v1::ATTEMPT_OUTCOME_UNSPECIFIED;

  bool operator==(const Announcement&) const = default;
};

// What most beliefs lack.
struct BeliefDetails {
  v1::Source source;
  std::vector<std::string> claims;
  std::vector<std::string> affects;
  std::optional<bool> read_only;  // As the caller gave it. The reading holds what was decided.
  std::optional<uint64_t> observed_at_revision;
  std::vector<Node> reverts;

  std::vector<std::string> labels;  // The name of label n is at n - 1.
  absl::flat_hash_map<std::pair<Node, uint16_t>, std::string> edge_reasons;

  std::unique_ptr<Retraction> retraction;
  uint32_t confirmations = 0;
  std::vector<std::string_view> confirmed_by;  // Each author once.
  std::vector<OutdatedMark> outdated;
  std::vector<TestMark> tested_by;  // Ascending.
  std::vector<Node> tests;          // The expectations that have a mark of this observation.
  std::vector<Node> reverted_by;
  Announcement announced;
};

class BeliefEntry {
 public:
  std::string id;
  std::string statement;
  Stamp stamp;
  uint64_t first_content = 0;  // HashContent() of the belief as it was added.
  bool sample = false;

  const BeliefDetails& details() const;
  BeliefDetails& mutable_details();

  // The name of a justification label, and the number of a name that is in use.
  std::string_view LabelName(uint16_t label) const;
  std::optional<uint16_t> FindLabel(std::string_view name) const;
  // The number for a name, which may be one that none of the belief's `edges` uses any longer.
  uint16_t AssignLabel(std::string_view name, std::span<const graph::Edge> edges);

  std::string_view EdgeReason(const graph::Edge& edge) const;
  void SetEdgeReason(const graph::Edge& edge, std::string_view reason);

 private:
  std::unique_ptr<BeliefDetails> details_;
};

// A statement's words, without the differences of letter case, spacing and a final full stop.
std::string PlainWords(std::string_view statement);

// Stands for all that a caller said of a belief but its id and author. Each edge adds its HashEdge(), so their order
// does not count. Neither is stable across runs.
uint64_t HashContent(const v1::NewBelief& belief);
uint64_t HashEdge(const v1::Dependency& edge);

// The edge's strength, which is 1 unless given.
inline double StrengthOf(const v1::Dependency& edge) { return edge.has_strength() ? edge.strength() : 1; }

// The ids that the daemon chooses: b1, b2, ...
inline std::string NumberedId(uint64_t number) { return "b" + std::to_string(number); }

class BeliefTable {
 public:
  size_t size() const { return entries_.size(); }
  const BeliefEntry& operator[](Node node) const { return entries_[node]; }
  BeliefEntry& operator[](Node node) { return entries_[node]; }

  std::optional<Node> Find(std::string_view id) const;
  // The latest belief that may have the same PlainWords(). NamesakeBefore() leads on to the earlier ones.
  Node LatestNamesake(std::string_view statement) const;
  Node NamesakeBefore(Node belief) const;
  // Lists one more belief by its words, and returns false if there was none. A load leaves this for the first write.
  bool ListSome() const;
  // The first belief recorded after this revision, or size().
  Node FirstAfter(uint64_t revision) const;
  // The lowest n for which NumberedId(n) is free.
  uint64_t LowestFreeNumber() const;

  // The id must be free.
  BeliefEntry& Add(std::string id, std::string statement, const Stamp& stamp);
  void RemoveLast();

 private:
  std::deque<BeliefEntry> entries_;  // A deque, so that the index can view the ids in place.
  std::vector<Node> by_number_;      // Most ids are a NumberedId(), and an array finds those far faster.
  absl::flat_hash_map<std::string_view, Node> by_id_;  // The others, and those whose number is far ahead.
  mutable absl::flat_hash_map<uint64_t, Node> by_words_;
  mutable std::vector<Node> namesakes_;      // Of the beliefs listed so far.
  mutable uint64_t lowest_free_number_ = 1;  // Or lower.
};

}  // namespace forge::session
