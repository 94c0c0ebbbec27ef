// What a State answers. apply.cc has what changes it.
#include "server/state/state.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/graph/traversal.h"
#include "server/state/events.h"
#include "server/state/record.pb.h"
#include "server/state/standings.h"

namespace forge::session {
namespace {

uint64_t HashRequestId(std::string_view request_id) { return std::hash<std::string_view>()(request_id); }

}  // namespace

State::State(std::string name, std::string uid, const claims::Vocabulary& vocabulary)
    : name_(std::move(name)),
      uid_(std::move(uid)),
      vocabulary_(vocabulary),
      detector_(graph_, *this, vocabulary),
      halts_(graph_, beliefs_, contradictions_) {}

absl::StatusOr<Node> State::RequireBelief(std::string_view id, std::string_view field) const {
  if (const std::optional<Node> belief = beliefs_.Find(id)) return *belief;
  if (id.empty()) return InvalidField(field, "is required");
  if (revision_ > 0) return BeliefNotFound(id, field);
  return Error(v1::ERROR_REASON_SESSION_NOT_FOUND,
               fmt::format("there is no belief {}: {}", Quote(id), std::string(SessionNotFound(name_).message())),
               "session");
}

absl::StatusOr<ContradictionNumber> State::RequireContradiction(std::string_view id) const {
  if (const std::optional<ContradictionNumber> number = contradictions_.Find(id)) return *number;
  if (id.empty()) return InvalidField("contradiction_id", "is required");
  if (revision_ == 0) return SessionNotFound(name_);
  return Error(v1::ERROR_REASON_CONTRADICTION_NOT_FOUND,
               fmt::format("there is no contradiction {} in this session; list them for their ids", Quote(id)),
               "contradiction_id");
}

const Checkpoint* State::FindCheckpoint(std::string_view name) const {
  const auto found = checkpoint_places_.find(std::string(name));
  return found == checkpoint_places_.end() ? nullptr : &checkpoints_[found->second];
}

std::optional<uint64_t> State::FindRequest(std::string_view request_id) const {
  const auto found = requests_.find(HashRequestId(request_id));
  return found == requests_.end() ? std::nullopt : std::optional(found->second);
}

const v1::Run* State::run(Node belief) const {
  const v1::Source& source = beliefs_[belief].details().source;
  return source.has_run() ? &source.run() : nullptr;
}

bool State::firm(Node belief) const {
  return graph_.stands(belief) && graph_.kind(belief) != graph::Kind::kHypothesis &&
         graph::AtLeast(graph_.confidence(belief), settings().threshold);
}

std::optional<Node> State::outdated_by(Node observation) const {
  for (const OutdatedMark& mark : beliefs_[observation].details().outdated) {
    if (!graph_.retracted(mark.action) && !graph_.retracted(mark.observation)) return mark.action;
  }
  return std::nullopt;
}

std::optional<Node> State::reverted_by(Node action) const {
  for (const Node undoing : beliefs_[action].details().reverted_by) {
    if (!graph_.retracted(undoing)) return undoing;
  }
  return std::nullopt;
}

State::Fate State::FateOf(Node expectation, Node observation) const {
  const v1::AttemptOutcome outcome = TrialOf(*this, expectation, observation).outcome;
  if (outcome == v1::ATTEMPT_OUTCOME_PENDING) return Fate::kPending;
  return outcome == v1::ATTEMPT_OUTCOME_WORKED ? Fate::kMet : Fate::kFailed;
}

std::string_view State::instrument(Node belief) const {
  const v1::Source& source = beliefs_[belief].details().source;
  return source.has_measurement() ? source.measurement().tool() : source.execution().function();
}

std::string_view State::citation(Node belief) const {
  return beliefs_[belief].details().source.documentation().citation();
}

bool State::ShareContradiction(Node a, Node b) const {
  if (contradictions_.Involving(a).size() > contradictions_.Involving(b).size()) std::swap(a, b);
  return std::ranges::any_of(contradictions_.Involving(a), [&](ContradictionNumber number) {
    return std::ranges::binary_search(contradictions_[number].finding.beliefs, b);
  });
}

void State::Seal(const log::Record& record) {
  ++revision_;
  if (!record.has_receipt()) return;
  requests_[HashRequestId(record.receipt().request_id())] = revision_;
  estimated_bytes_ += 2 * sizeof(decltype(requests_)::value_type);
}

void State::RememberEvents(const log::Record& record) {
  const size_t earlier = recent_events_.size();
  for (int index = record.changes_size(); index-- > 0 && recent_events_.size() - earlier < kRecentEvents;) {
    if (std::optional<v1::Event> event = EventOf(record, record.changes(index), revision_)) {
      recent_events_.push_back(*std::move(event));
    }
  }
  std::reverse(recent_events_.begin() + earlier, recent_events_.end());
  while (recent_events_.size() > kRecentEvents) recent_events_.pop_front();
}

absl::Status State::FinishIndex(const Call& call) const {
  while (detector_.IndexSome() || beliefs_.ListSome()) FORGE_RETURN_IF_ERROR(call.Check());
  return absl::OkStatus();
}

absl::Status State::Suppose(const log::BeliefAdded& addition, const std::function<void(Node)>& look) {
  FORGE_RETURN_IF_ERROR(Admit(addition, {.revision = revision_ + 1}));
  const absl::Cleanup withdraw = [this] {
    detector_.RemoveLast();
    graph_.RemoveLast();
    beliefs_.RemoveLast();
  };
  look(size() - 1);
  return absl::OkStatus();
}

std::string_view State::Intern(std::string_view author) {
  auto found = authors_.find(author);
  if (found == authors_.end()) {
    found = authors_.emplace(author, false).first;
    estimated_bytes_ += sizeof(*found) + author.size();
  }
  return found->first;
}

absl::btree_set<std::string_view> AffectedAuthors(const State& state, Node belief, std::string_view actor) {
  absl::btree_set<std::string_view> authors;
  if (state.author(belief) != actor) authors.insert(state.author(belief));
  graph::Walk walk(state.graph(), belief, graph::Direction::kDependents);
  while (!walk.done() && authors.size() < state.author_count()) {
    walk.Step([&](Node dependent) {
      if (state.graph().retracted(dependent)) return false;
      authors.insert(state.author(dependent));
      return true;
    });
  }
  return authors;
}

}  // namespace forge::session
