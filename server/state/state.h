// One session in memory: what its log says, arranged for use.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "forge/v1/commit.pb.h"
#include "server/api/call.h"
#include "server/detect/detector.h"
#include "server/graph/graph.h"
#include "server/search/text_index.h"
#include "server/state/belief_table.h"
#include "server/state/contradiction_table.h"
#include "server/state/halts.h"
#include "server/state/news.h"
#include "server/state/overview.h"
#include "server/state/runs.h"

namespace forge::claims {
class Vocabulary;
}
namespace forge::log {
class BeliefAdded;
class Change;
class Record;
}  // namespace forge::log

namespace forge::session {

struct Checkpoint {
  std::string name;
  Stamp stamp;
};

// Not thread-safe, even for const calls: the session's lock covers it. Only Apply() changes what it holds, so memory
// is always what a replay of the log would give.
class State final : public detect::BeliefFacts {
 public:
  static constexpr size_t kRecentEvents = 10;
  // What a belief or a contradiction is reckoned to take in memory, beside its text.
  static constexpr size_t kBytesPerEntry = 1024;
  // The part of that which does not depend on what a belief says. The detector reckons the rest.
  static constexpr size_t kBytesPerBelief = 400;

  State(std::string name, std::string uid, const claims::Vocabulary& vocabulary);
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  const std::string& name() const { return name_; }
  const std::string& uid() const { return uid_; }
  uint64_t revision() const { return revision_; }
  const claims::Vocabulary& vocabulary() const { return vocabulary_; }
  const detect::Settings& settings() const { return detector_.settings(); }

  const graph::Graph& graph() const { return graph_; }
  // For Propagate() and PreviewConfidence(). Edits go through Apply().
  graph::Graph& mutable_graph() { return graph_; }
  const detect::Detector& detector() const { return detector_; }
  const BeliefTable& beliefs() const { return beliefs_; }
  const ContradictionTable& contradictions() const { return contradictions_; }
  const News& news() const { return news_; }
  const Overview& overview() const { return overview_; }
  const RunTable& runs() const { return runs_; }
  // Null unless the belief is the record of a run.
  const v1::Run* run(Node belief) const;
  // That of the last conclusion, whether or not it still stands.
  std::optional<Node> cause() const { return cause_; }
  // It holds the first so many beliefs. A search adds the rest, so a session that is never searched pays nothing.
  search::TextIndex& search_index() const { return search_index_; }
  std::span<const Checkpoint> checkpoints() const { return checkpoints_; }       // Oldest first.
  const std::deque<v1::Event>& recent_events() const { return recent_events_; }  // Oldest first.

  size_t size() const { return beliefs_.size(); }
  size_t retracted_count() const { return retracted_count_; }
  size_t author_count() const { return belief_authors_; }  // Of beliefs.
  size_t estimated_bytes() const {
    return estimated_bytes_ + detector_.estimated_bytes() + search_index_.estimated_bytes();
  }
  // About how long it takes to build this state from the log.
  std::chrono::microseconds estimated_load_time() const { return std::chrono::microseconds(estimated_bytes() / 128); }

  // These fail with an error for the caller, which blames `field`.
  absl::StatusOr<Node> RequireBelief(std::string_view id, std::string_view field = "belief_id") const;
  absl::StatusOr<ContradictionNumber> RequireContradiction(std::string_view id) const;
  const Checkpoint* FindCheckpoint(std::string_view name) const;
  // The revision of the commit that was made with this request id.
  std::optional<uint64_t> FindRequest(std::string_view request_id) const;

  // Standing, at the threshold and no hypothesis, as every member of an open contradiction is.
  bool firm(Node belief) const;
  // The action after which a different value was seen, unless it or that sighting is retracted.
  std::optional<Node> outdated_by(Node observation) const;
  // An active Critical contradiction that touches the author's beliefs, or what those rest on.
  std::optional<ContradictionNumber> HaltedBy(std::string_view author) const { return halts_.HaltedBy(author); }

  std::string_view id(Node belief) const override { return beliefs_[belief].id; }
  std::string_view statement(Node belief) const override { return beliefs_[belief].statement; }
  std::string_view author(Node belief) const override { return beliefs_[belief].stamp.author; }
  bool sample(Node belief) const override { return beliefs_[belief].sample; }
  std::string_view instrument(Node belief) const override;
  std::string_view citation(Node belief) const override;
  uint32_t confirmations(Node belief) const override { return beliefs_[belief].details().confirmations; }
  uint32_t open_contradictions(Node belief) const override { return contradictions_.OpenInvolving(belief).size(); }
  bool HasContradiction(std::span<const Node> members) const override {
    return contradictions_.Find(members).has_value();
  }
  bool ShareContradiction(Node a, Node b) const override;
  std::optional<Node> reverted_by(Node action) const override;
  Fate FateOf(Node expectation, Node observation) const override;

  // Applies one change of `record`, which is to be the next commit. It runs neither reader nor solver, and leaves
  // confidences to the graph's Propagate() or FinishLoad(). It refuses whatever would leave the state unsound, but for
  // a cycle: a writer checks for one first, and FinishLoad() finds one in a log. After a failure, discard the state.
  absl::Status Apply(const log::Record& record, const log::Change& change);
  // Ends the commit whose changes have been applied, and moves the revision on.
  void Seal(const log::Record& record);
  // Keeps the last events of the commit just sealed.
  void RememberEvents(const log::Record& record);

  // Builds what comparing beliefs needs and a load leaves out, for as long as the call lasts. Otherwise the first
  // comparison would, without a pause.
  absl::Status FinishIndex(const Call& call) const;

  // Runs `look` on the state as it would be with one more belief, which `addition` adds.
  absl::Status Suppose(const log::BeliefAdded& addition, const std::function<void(Node)>& look);

 private:
  class Applier;

  // Adds a belief to the table, the graph and the detector, and to nothing else.
  absl::Status Admit(const log::BeliefAdded& addition, const Stamp& stamp);

  // The lasting copy of an author's name.
  std::string_view Intern(std::string_view author);

  std::string name_;
  std::string uid_;
  const claims::Vocabulary& vocabulary_;
  uint64_t revision_ = 0;

  std::map<std::string, bool, std::less<>> authors_;  // With whether they have added a belief.
  graph::Graph graph_;
  BeliefTable beliefs_;
  ContradictionTable contradictions_;
  detect::Detector detector_;
  mutable Halts halts_;
  News news_;
  Overview overview_;
  std::optional<Node> cause_;
  RunTable runs_;
  mutable search::TextIndex search_index_;
  std::vector<Checkpoint> checkpoints_;
  absl::flat_hash_map<std::string, size_t> checkpoint_places_;
  std::deque<v1::Event> recent_events_;
  absl::flat_hash_map<uint64_t, uint64_t> requests_;  // From the hash of a request id to a revision.

  size_t retracted_count_ = 0;
  size_t belief_authors_ = 0;
  size_t estimated_bytes_ = 8 * kBytesPerEntry;
};

// The authors who should hear that `actor` has retracted or refuted the belief.
absl::btree_set<std::string_view> AffectedAuthors(const State& state, Node belief, std::string_view actor);

}  // namespace forge::session
