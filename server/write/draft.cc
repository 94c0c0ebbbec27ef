#include "server/write/draft.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "server/api/errors.h"
#include "server/claims/model/packing.h"
#include "server/claims/understand.h"
#include "server/write/validate.h"

namespace forge::session {
namespace {

claims::Mood MoodOf(graph::Kind kind) {
  if (kind == graph::Kind::kAction) return claims::Mood::kAction;
  return kind == graph::Kind::kExpectation ? claims::Mood::kExpectation : claims::Mood::kStatement;
}

absl::StatusOr<claims::Reading> Read(const claims::Utterance& utterance, const claims::Vocabulary& vocabulary) {
  absl::StatusOr<claims::Reading> reading = claims::Understand(utterance, vocabulary);
  if (reading.ok()) return reading;
  return Error(v1::ERROR_REASON_INVALID_CLAIM, std::string(reading.status().message()), "claims");
}

// A deduction's premises become edges, unless the caller has described them as edges too.
void LinkDeduction(v1::NewBelief& belief) {
  if (belief.source().deduction().from().empty()) return;
  absl::flat_hash_set<std::string_view> linked;
  for (const v1::Dependency& edge : belief.depends_on()) linked.insert(edge.id());
  for (const std::string& id : belief.source().deduction().from()) {
    if (!linked.insert(id).second) continue;
    v1::Dependency* edge = belief.add_depends_on();
    edge->set_id(id);
    edge->set_type(v1::DEPENDENCY_TYPE_DERIVATION);
  }
}

// Of several edges with one target and label, the last counts.
void DropRepeatedEdges(google::protobuf::RepeatedPtrField<v1::Dependency>& edges) {
  if (edges.size() < 2) return;
  absl::flat_hash_set<std::pair<std::string_view, std::string_view>> seen;
  seen.reserve(edges.size());
  for (int index = edges.size(); index-- > 0;) {
    if (!seen.insert({edges[index].id(), edges[index].label()}).second) edges.DeleteSubrange(index, 1);
  }
}

void Normalize(v1::NewBelief& belief) {
  belief.DiscardUnknownFields();
  if (belief.kind() == v1::BELIEF_KIND_INFERENCE && belief.confidence() == 0) belief.clear_confidence();
  if (belief.kind() != v1::BELIEF_KIND_ACTION) belief.clear_read_only();
  if (!belief.reverts().empty()) belief.set_read_only(false);
  if (belief.source().origin_case() == v1::Source::ORIGIN_NOT_SET) belief.clear_source();
  LinkDeduction(belief);
  DropRepeatedEdges(*belief.mutable_depends_on());
  for (v1::Dependency& edge : *belief.mutable_depends_on()) session::Normalize(edge);
}

}  // namespace

absl::StatusOr<Draft> MakeDraft(const v1::NewBelief& belief, const Limits& limits,
                                const claims::Vocabulary& vocabulary) {
  FORGE_RETURN_IF_ERROR(CheckNewBelief(limits, belief));
  Draft draft;
  v1::NewBelief& tidy = *draft.addition.mutable_belief();
  tidy = belief;
  Normalize(tidy);
  FORGE_RETURN_IF_ERROR(CheckLimit(limits, &Limits::edges_per_belief, tidy.depends_on_size(), "depends_on"));

  const auto kind = static_cast<graph::Kind>(tidy.kind());
  const claims::Utterance utterance{.statement = tidy.statement(),
                                    .mood = MoodOf(kind),
                                    .written_claims = {tidy.claims().begin(), tidy.claims().end()},
                                    .read_only = tidy.has_read_only() ? std::optional(tidy.read_only()) : std::nullopt,
                                    .affects = {tidy.affects().begin(), tidy.affects().end()},
                                    .is_prose = !tidy.source().has_run()};
  FORGE_ASSIGN_OR_RETURN(const claims::Reading reading, Read(utterance, vocabulary));
  draft.addition.set_reading(claims::Pack(reading));
  draft.changes_state = kind == graph::Kind::kAction && !reading.read_only;
  return draft;
}

absl::StatusOr<claims::Reading> ReadAgain(const State& state, Node belief, std::vector<std::string> written_claims) {
  const BeliefDetails& details = state.beliefs()[belief].details();
  return Read({.statement = state.statement(belief),
               .mood = MoodOf(state.graph().kind(belief)),
               .written_claims = std::move(written_claims),
               .read_only = details.read_only,
               .affects = details.affects,
               .is_prose = !details.source.has_run()},
              state.vocabulary());
}

void Normalize(v1::Dependency& edge) {
  if (edge.type() == v1::DEPENDENCY_TYPE_UNSPECIFIED) edge.set_type(v1::DEPENDENCY_TYPE_EVIDENTIAL);
  if (edge.strength() == 1) edge.clear_strength();
}

}  // namespace forge::session
