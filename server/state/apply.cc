// How each change of the log alters a State. Writes, replay and imports all come through here, and since an import can
// be forged, nothing in a change is taken on trust. Only readings are left unopened: a malformed one says nothing.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/state/events.h"
#include "server/state/record.pb.h"
#include "server/state/state.h"

namespace forge::session {
namespace {

constexpr size_t kBytesPerEdge = 32;
constexpr size_t kMostEdges = UINT16_MAX - 1;             // So that each may have a label of its own.
constexpr int64_t kLastMicros = 253'402'300'799'999'999;  // The end of the year 9999, and of a Timestamp.

absl::Status Require(bool sound, std::string_view otherwise) {
  return sound ? absl::OkStatus() : Error(v1::ERROR_REASON_DAMAGED_DATA, otherwise);
}

bool IsFraction(double value) { return value >= 0 && value <= 1; }

absl::StatusOr<Node> Resolve(const BeliefTable& beliefs, std::string_view id) {
  if (const std::optional<Node> belief = beliefs.Find(id)) return *belief;
  return Require(false, fmt::format("it names the unknown belief {}", Quote(id)));
}

// The edge without its label, which only its owner can number.
absl::StatusOr<graph::Edge> Resolve(const BeliefTable& beliefs, const v1::Dependency& edge) {
  FORGE_ASSIGN_OR_RETURN(const Node target, Resolve(beliefs, edge.id()));
  FORGE_RETURN_IF_ERROR(Require(edge.type() != 0 && v1::DependencyType_IsValid(edge.type()), "an edge has no type"));
  const double strength = StrengthOf(edge);
  FORGE_RETURN_IF_ERROR(Require(strength > 0 && strength <= 1, "an edge's strength is out of range"));
  return graph::Edge{.target = target, .type = static_cast<graph::EdgeType>(edge.type()), .strength = strength};
}

void KeepDetails(const v1::NewBelief& belief, BeliefEntry& entry) {
  entry.sample = belief.sample();
  if (belief.has_source()) entry.mutable_details().source = belief.source();
  if (!belief.claims().empty()) entry.mutable_details().claims.assign(belief.claims().begin(), belief.claims().end());
  for (const std::string& name : belief.affects()) entry.mutable_details().affects.push_back(name);
  if (belief.has_read_only()) entry.mutable_details().read_only = belief.read_only();
  if (belief.has_observed_at_revision()) entry.mutable_details().observed_at_revision = belief.observed_at_revision();
}

}  // namespace

// All the checks come first, so that a failure leaves nothing behind.
absl::Status State::Admit(const log::BeliefAdded& addition, const Stamp& stamp) {
  const v1::NewBelief& belief = addition.belief();
  FORGE_RETURN_IF_ERROR(Require(!belief.id().empty() && !beliefs_.Find(belief.id()), "an id is empty or taken"));
  FORGE_RETURN_IF_ERROR(Require(belief.kind() != 0 && v1::BeliefKind_IsValid(belief.kind()), "a belief has no kind"));
  FORGE_RETURN_IF_ERROR(Require(IsFraction(belief.confidence()), "a confidence is out of range"));
  FORGE_RETURN_IF_ERROR(Require(std::cmp_less(belief.depends_on_size(), kMostEdges), "a belief has too many edges"));
  std::vector<graph::Edge> edges;
  edges.reserve(belief.depends_on_size());
  for (const v1::Dependency& edge : belief.depends_on()) {
    FORGE_ASSIGN_OR_RETURN(edges.emplace_back(), Resolve(beliefs_, edge));
  }

  std::optional<Node> observed_before;
  if (belief.has_observed_at_revision()) {
    const Node first_later = beliefs_.FirstAfter(belief.observed_at_revision());
    if (first_later < size()) observed_before = first_later;
  }
  BeliefEntry& entry = beliefs_.Add(belief.id(), belief.statement(), stamp);
  entry.first_content = HashContent(belief);
  KeepDetails(belief, entry);
  for (size_t index = 0; index < edges.size(); ++index) {
    edges[index].label = entry.AssignLabel(belief.depends_on(index).label(), edges);
    entry.SetEdgeReason(edges[index], belief.depends_on(index).reason());
  }
  const Node node = graph_.Add(static_cast<graph::Kind>(belief.kind()),
                               belief.has_confidence() ? std::optional(belief.confidence()) : std::nullopt, edges);
  graph_.SetAxiom(node, belief.axiom());
  detector_.Admit(node, addition.reading(), observed_before);
  return absl::OkStatus();
}

class State::Applier {
 public:
  Applier(State& state, const log::Record& record, const log::Change& change)
      : state_(state),
        record_(record),
        change_(change),
        stamp_{state.revision_ + 1, record.time_micros(), state.Intern(AuthorOf(record, change))} {}

  absl::Status Run() {
    FORGE_RETURN_IF_ERROR(Require(stamp_.time_micros >= 0 && stamp_.time_micros <= kLastMicros, "its time is invalid"));
    switch (change_.kind_case()) {
      case log::Change::kBeliefAdded:
        return Add(change_.belief_added());
      case log::Change::kBeliefConfirmed:
        return Confirm(change_.belief_confirmed());
      case log::Change::kBeliefUpdated:
        return Update(change_.belief_updated());
      case log::Change::kBeliefRetracted:
        return Retract(change_.belief_retracted());
      case log::Change::kBeliefRestored:
        return Restore(change_.belief_restored());
      case log::Change::kBeliefOutdated:
        return MarkOutdated(change_.belief_outdated());
      case log::Change::kExpectationTested:
        return MarkTested(change_.expectation_tested());
      case log::Change::kDependencyAdded:
        return Link(change_.dependency_added());
      case log::Change::kDependencyRemoved:
        return Unlink(change_.dependency_removed());
      case log::Change::kContradictionOpened:
        return Open(change_.contradiction_opened());
      case log::Change::kStatusChanged:
        return SetStatus(change_.status_changed());
      case log::Change::kDiagnosis:
        return SetDiagnosis(change_.diagnosis());
      case log::Change::kSettingsChanged:
        return SetSettings(change_.settings_changed());
      case log::Change::kCheckpointCreated:
        return AddCheckpoint(change_.checkpoint_created());
      case log::Change::kEvidenceChanged:
        return ChangeEvidence(change_.evidence_changed());
      case log::Change::kBeliefSettled:
        return NoteSettled(change_.belief_settled());
      case log::Change::kGoalSet:
        if (state_.overview_.state() == v1::SESSION_STATE_OPEN) state_.cause_.reset();
        return absl::OkStatus();  // The overview keeps it.
      case log::Change::kConcluded:
        return Conclude(change_.concluded());
      case log::Change::KIND_NOT_SET:
        break;
    }
    return Require(false, "it holds a kind of change that this version of Forge does not know");
  }

 private:
  absl::StatusOr<Node> Belief(std::string_view id) const { return Resolve(state_.beliefs_, id); }
  BeliefDetails& Details(Node belief) { return state_.beliefs_[belief].mutable_details(); }
  v1::Event Event() const { return *EventOf(record_, change_, stamp_.revision); }

  absl::StatusOr<ContradictionNumber> Numbered(std::string_view id) const {
    if (const std::optional<ContradictionNumber> number = state_.contradictions_.Find(id)) return *number;
    return Require(false, fmt::format("it names the unknown contradiction {}", Quote(id)));
  }

  void TellAuthors(const google::protobuf::RepeatedPtrField<std::string>& authors) {
    std::vector<std::string_view> affected;
    for (const std::string& author : authors) affected.push_back(state_.Intern(author));
    if (!affected.empty()) state_.news_.AddFor(affected, Event());
  }

  absl::Status Add(const log::BeliefAdded& addition) {
    FORGE_RETURN_IF_ERROR(state_.Admit(addition, stamp_));
    if (!std::exchange(state_.authors_.find(stamp_.author)->second, true)) ++state_.belief_authors_;
    const Node added = state_.size() - 1;
    for (const std::string& id : addition.belief().reverts()) {
      FORGE_ASSIGN_OR_RETURN(const Node undone, Belief(id));
      FORGE_RETURN_IF_ERROR(
          Require(undone < added && state_.graph_.kind(undone) == graph::Kind::kAction, "it reverts no action"));
      Details(added).reverts.push_back(undone);
      Details(undone).reverted_by.push_back(added);
    }
    if (const v1::Run* run = state_.run(added)) {
      state_.runs_.Add(added, *run);
      state_.estimated_bytes_ += kBytesPerEntry + run->command_size() * sizeof(std::string);
    }
    state_.halts_.MayRestOnMore(added);
    state_.estimated_bytes_ += kBytesPerBelief + addition.belief().ByteSizeLong();
    return absl::OkStatus();
  }

  absl::Status Confirm(const log::BeliefConfirmed& confirmation) {
    FORGE_ASSIGN_OR_RETURN(const Node belief, Belief(confirmation.belief_id()));
    BeliefDetails& details = Details(belief);
    ++details.confirmations;
    if (std::ranges::count(details.confirmed_by, stamp_.author) == 0) details.confirmed_by.push_back(stamp_.author);
    return absl::OkStatus();
  }

  absl::Status Update(const log::BeliefUpdated& update) {
    FORGE_ASSIGN_OR_RETURN(const Node belief, Belief(update.belief_id()));
    FORGE_RETURN_IF_ERROR(Require(IsFraction(update.confidence()), "a confidence is out of range"));
    if (update.has_confidence()) state_.graph_.SetConfidence(belief, update.confidence());
    if (update.has_axiom()) state_.graph_.SetAxiom(belief, update.axiom());
    if (update.has_claims()) {
      Details(belief).claims.assign(update.claims().claims().begin(), update.claims().claims().end());
      state_.estimated_bytes_ += update.claims().ByteSizeLong();
    }
    if (update.has_reading()) state_.detector_.Reread(belief, update.reading());
    return absl::OkStatus();
  }

  absl::Status Retract(const log::BeliefRetracted& retraction) {
    FORGE_ASSIGN_OR_RETURN(const Node belief, Belief(retraction.belief_id()));
    FORGE_RETURN_IF_ERROR(Require(!state_.graph_.retracted(belief), "it retracts a retracted belief"));
    state_.graph_.Retract(belief);
    ++state_.retracted_count_;
    Details(belief).retraction =
        std::make_unique<Retraction>(Retraction{stamp_, retraction.reason(), retraction.replaced_by()});
    state_.halts_.MayRestOnLess(belief);
    TellAuthors(retraction.affected_authors());
    state_.estimated_bytes_ += kBytesPerEntry + 2 * retraction.reason().size();
    return absl::OkStatus();
  }

  absl::Status Restore(const log::BeliefRestored& restoration) {
    FORGE_ASSIGN_OR_RETURN(const Node belief, Belief(restoration.belief_id()));
    FORGE_RETURN_IF_ERROR(Require(state_.graph_.retracted(belief), "it restores a belief that is not retracted"));
    state_.graph_.Restore(belief);
    --state_.retracted_count_;
    Details(belief).retraction.reset();
    state_.halts_.MayRestOnMore(belief);
    return absl::OkStatus();
  }

  absl::Status MarkOutdated(const log::BeliefOutdated& mark) {
    FORGE_ASSIGN_OR_RETURN(const Node belief, Belief(mark.belief_id()));
    FORGE_ASSIGN_OR_RETURN(const Node action, Belief(mark.action_id()));
    FORGE_ASSIGN_OR_RETURN(const Node observation, Belief(mark.observation_id()));
    Details(belief).outdated.push_back({action, observation});
    return absl::OkStatus();
  }

  absl::Status MarkTested(const log::ExpectationTested& mark) {
    FORGE_ASSIGN_OR_RETURN(const Node belief, Belief(mark.belief_id()));
    FORGE_ASSIGN_OR_RETURN(const Node observation, Belief(mark.observation_id()));
    std::vector<TestMark>& marks = Details(belief).tested_by;
    auto place = std::ranges::lower_bound(marks, observation, {}, &TestMark::observation);
    if (place == marks.end() || place->observation != observation) {
      place = marks.insert(place, {observation});
      Details(observation).tests.push_back(belief);
    }
    if (mark.has_met()) place->met = mark.met();
    return absl::OkStatus();
  }

  absl::Status ChangeEvidence(const log::EvidenceChanged& change) {
    FORGE_ASSIGN_OR_RETURN(const Node target, Belief(change.belief_id()));
    if (change.evidence_id().empty()) {
      state_.graph_.ClearEvidence(target);
      return absl::OkStatus();
    }
    FORGE_ASSIGN_OR_RETURN(const Node evidence, Belief(change.evidence_id()));
    FORGE_RETURN_IF_ERROR(
        Require(state_.graph_.evidence(target).size() < kMostEdges, "a belief has too much evidence"));
    state_.graph_.AddEvidence(target, {evidence, change.refutes()});
    state_.estimated_bytes_ += 4 * kBytesPerEdge;
    return absl::OkStatus();
  }

  absl::Status NoteSettled(const log::BeliefSettled& settled) {
    FORGE_ASSIGN_OR_RETURN(const Node belief, Belief(settled.belief_id()));
    FORGE_RETURN_IF_ERROR(
        Require(v1::Standing_IsValid(settled.standing()) && v1::AttemptOutcome_IsValid(settled.outcome()),
                "a standing or an outcome is unknown"));
    Details(belief).announced = {settled.standing(), settled.outcome()};
    TellAuthors(settled.affected_authors());
    if (!settled.affected_authors().empty()) state_.estimated_bytes_ += kBytesPerEntry;
    return absl::OkStatus();
  }

  absl::Status Conclude(const v1::Conclusion& conclusion) {
    FORGE_ASSIGN_OR_RETURN(state_.cause_, Belief(conclusion.cause_id()));
    if (!conclusion.fix_id().empty()) FORGE_RETURN_IF_ERROR(Belief(conclusion.fix_id()).status());
    state_.news_.AddForAll(Event());
    state_.estimated_bytes_ += kBytesPerEntry;
    return absl::OkStatus();
  }

  absl::Status Link(const v1::Edge& link) {
    FORGE_ASSIGN_OR_RETURN(const Node belief, Belief(link.belief_id()));
    FORGE_ASSIGN_OR_RETURN(graph::Edge edge, Resolve(state_.beliefs_, link.depends_on()));
    FORGE_RETURN_IF_ERROR(Require(state_.graph_.premises(belief).size() < kMostEdges, "a belief has too many edges"));
    BeliefEntry& entry = state_.beliefs_[belief];
    edge.label = entry.AssignLabel(link.depends_on().label(), state_.graph_.premises(belief));
    entry.SetEdgeReason(edge, link.depends_on().reason());
    // An edge that pointed forward in a batch is part of the belief as it was stated.
    if (entry.stamp.revision == stamp_.revision) entry.first_content += HashEdge(link.depends_on());
    state_.graph_.Link(belief, edge);
    state_.halts_.MayRestOnMore(belief);
    state_.estimated_bytes_ += kBytesPerEdge + link.depends_on().reason().size();
    return absl::OkStatus();
  }

  absl::Status Unlink(const v1::Edge& link) {
    FORGE_ASSIGN_OR_RETURN(const Node belief, Belief(link.belief_id()));
    FORGE_ASSIGN_OR_RETURN(const Node premise, Belief(link.depends_on().id()));
    BeliefEntry& entry = state_.beliefs_[belief];
    const std::optional<uint16_t> label = entry.FindLabel(link.depends_on().label());
    FORGE_RETURN_IF_ERROR(Require(label && state_.graph_.Unlink(belief, premise, *label), "it removes no edge"));
    entry.SetEdgeReason({.target = premise, .label = *label}, "");
    state_.halts_.MayRestOnLess(belief);
    return absl::OkStatus();
  }

  absl::Status Open(const log::ContradictionOpened& opened) {
    const log::Heading& heading = opened.heading();
    ContradictionTable& contradictions = state_.contradictions_;
    FORGE_RETURN_IF_ERROR(Require(heading.contradiction_id() == ContradictionId(contradictions.size()),
                                  "a contradiction's id is out of turn"));
    FORGE_RETURN_IF_ERROR(Require(opened.pattern() != 0 && v1::Pattern_IsValid(opened.pattern()) &&
                                      heading.severity() != 0 && v1::Severity_IsValid(heading.severity()),
                                  "a contradiction lacks its pattern or its severity"));
    detect::Finding finding{.pattern = static_cast<detect::Pattern>(opened.pattern()),
                            .severity = static_cast<detect::Severity>(heading.severity()),
                            .description = heading.description(),
                            .explanation = {opened.explanation().begin(), opened.explanation().end()},
                            .heuristic = opened.heuristic()};
    std::vector<Node>& members = finding.beliefs;
    for (const std::string& id : heading.belief_ids()) {
      FORGE_ASSIGN_OR_RETURN(members.emplace_back(), Belief(id));
    }
    const bool ascending = std::ranges::adjacent_find(members, std::greater_equal()) == members.end();
    FORGE_RETURN_IF_ERROR(Require(!members.empty() && ascending && !contradictions.Find(members),
                                  "a contradiction's beliefs are missing, out of order or those of another"));

    std::optional<Node> refuted;
    if (!opened.refuted_id().empty()) {
      FORGE_ASSIGN_OR_RETURN(refuted, Belief(opened.refuted_id()));
    }
    const ContradictionNumber number = contradictions.Add(
        std::move(finding), stamp_, opened.has_report() ? std::optional(opened.report()) : std::nullopt, refuted);
    state_.halts_.StatusChanged(number);
    if (heading.severity() != v1::SEVERITY_LOW && !refuted) state_.news_.AddForAll(Event());
    state_.estimated_bytes_ += 2 * kBytesPerEntry + opened.ByteSizeLong();
    return absl::OkStatus();
  }

  absl::Status SetStatus(const log::StatusChanged& change) {
    FORGE_ASSIGN_OR_RETURN(const ContradictionNumber number, Numbered(change.heading().contradiction_id()));
    FORGE_RETURN_IF_ERROR(
        Require(change.status() != 0 && v1::ContradictionStatus_IsValid(change.status()), "a status is missing"));
    Disposition disposition{.status = change.status(),
                            .by_author = change.by_author(),
                            .author = change.by_author() ? stamp_.author : std::string_view(),
                            .reason = change.reason(),
                            .dormant = change.dormant(),
                            .unfounded = change.unfounded()};
    if (!change.retracted_id().empty()) {
      FORGE_ASSIGN_OR_RETURN(disposition.retracted, Belief(change.retracted_id()));
    }
    ContradictionTable& contradictions = state_.contradictions_;
    if (IsOpen(change.status()) && !contradictions[number].open()) {
      if (change.by_author()) contradictions.SetMendableFrom(number, state_.size());
      state_.news_.AddForAll(Event());
      state_.estimated_bytes_ += kBytesPerEntry + change.reason().size();
    }
    contradictions.SetDisposition(number, std::move(disposition));
    state_.halts_.StatusChanged(number);
    return absl::OkStatus();
  }

  absl::Status SetDiagnosis(const log::Diagnosis& diagnosis) {
    FORGE_ASSIGN_OR_RETURN(const ContradictionNumber number, Numbered(diagnosis.contradiction_id()));
    for (const v1::Suspect& suspect : diagnosis.suspects()) FORGE_RETURN_IF_ERROR(Belief(suspect.belief_id()).status());
    state_.contradictions_.SetDiagnosis(number, diagnosis.SerializeAsString());
    return absl::OkStatus();
  }

  absl::Status SetSettings(const v1::Settings& stored) {
    detect::Settings settings{.threshold = stored.threshold(), .max_to_rms_ratio = stored.max_to_rms_ratio()};
    if (stored.has_noise()) settings.noise = stored.noise();
    FORGE_RETURN_IF_ERROR(Require(IsFraction(settings.threshold) && IsFraction(settings.noise) &&
                                      settings.max_to_rms_ratio >= 1 && std::isfinite(settings.max_to_rms_ratio),
                                  "a setting is out of range"));
    for (const int pattern : stored.disabled_patterns()) {
      FORGE_RETURN_IF_ERROR(Require(pattern != 0 && v1::Pattern_IsValid(pattern), "a pattern is unknown"));
      settings.disabled.set(pattern);
    }
    state_.detector_.set_settings(settings);
    return absl::OkStatus();
  }

  absl::Status AddCheckpoint(const log::CheckpointCreated& checkpoint) {
    const bool added = state_.checkpoint_places_.try_emplace(checkpoint.name(), state_.checkpoints_.size()).second;
    FORGE_RETURN_IF_ERROR(Require(added, "a checkpoint's name is taken"));
    state_.checkpoints_.push_back({checkpoint.name(), stamp_});
    state_.estimated_bytes_ += 2 * (sizeof(Checkpoint) + checkpoint.name().size());
    return absl::OkStatus();
  }

  State& state_;
  const log::Record& record_;
  const log::Change& change_;
  const Stamp stamp_;
};

absl::Status State::Apply(const log::Record& record, const log::Change& change) {
  overview_.Follow(record, change);
  return Applier(*this, record, change).Run();
}

}  // namespace forge::session
