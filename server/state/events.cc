#include "server/state/events.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "server/base/text.h"
#include "server/state/names.h"

namespace forge::session {
namespace {

constexpr size_t kSummaryBytes = 320;

v1::Event NewEvent(v1::EventKind kind, std::string_view summary,
                   std::initializer_list<std::string_view> belief_ids = {}, const std::string& reason = {}) {
  v1::Event event;
  event.set_kind(kind);
  event.set_summary(OneLine(summary, kSummaryBytes));
  for (const std::string_view id : belief_ids) event.add_belief_ids(id.data(), id.size());
  if (!reason.empty()) event.set_reason(reason);
  return event;
}

v1::Event Describe(const v1::NewBelief& belief) {
  v1::Event event = NewEvent(v1::EVENT_KIND_BELIEF_ADDED,
                             fmt::format("added {} {}: {}", KindName(static_cast<graph::Kind>(belief.kind())),
                                         belief.id(), belief.statement()),
                             {belief.id()});
  event.set_statement(belief.statement());
  event.set_belief_kind(belief.kind());
  return event;
}

v1::Event Describe(const log::BeliefUpdated& update) {
  std::vector<std::string> parts;
  if (update.has_confidence()) parts.push_back(fmt::format("confidence {:g}", update.confidence()));
  if (update.has_axiom()) parts.emplace_back(update.axiom() ? "an axiom" : "no longer an axiom");
  if (update.has_claims()) {
    const auto& claims = update.claims().claims();
    parts.push_back(claims.empty() ? "no claims" : fmt::format("claims {}", fmt::join(claims, "; ")));
  }
  if (parts.empty()) parts.emplace_back("read anew");
  return NewEvent(v1::EVENT_KIND_BELIEF_UPDATED,
                  fmt::format("updated {}: {}", update.belief_id(), fmt::join(parts, ", ")), {update.belief_id()},
                  update.reason());
}

v1::Event Describe(const log::BeliefRetracted& retraction) {
  const std::string& id = retraction.belief_id();
  const std::string deed = retraction.replaced_by().empty()
                               ? fmt::format("retracted {}", id)
                               : fmt::format("replaced {} by {}", id, retraction.replaced_by());
  v1::Event event = NewEvent(v1::EVENT_KIND_BELIEF_RETRACTED, fmt::format("{}: {}", deed, retraction.excerpt()), {id},
                             retraction.reason());
  if (!retraction.replaced_by().empty()) event.add_belief_ids(retraction.replaced_by());
  return event;
}

v1::Event DescribeEdge(v1::EventKind kind, std::string_view relation, const v1::Edge& edge) {
  const v1::Dependency& premise = edge.depends_on();
  std::string summary = fmt::format("{} {} {}", edge.belief_id(), relation, premise.id());
  if (!premise.label().empty()) summary += fmt::format(" ({})", premise.label());
  return NewEvent(kind, summary, {edge.belief_id(), premise.id()}, premise.reason());
}

v1::Event DescribeContradiction(v1::EventKind kind, std::string_view verb, const log::Heading& heading,
                                const std::string& reason) {
  v1::Event event = NewEvent(kind,
                             fmt::format("{} {} ({}): {}", verb, heading.contradiction_id(),
                                         SeverityName(heading.severity()), heading.description()),
                             {}, reason);
  *event.mutable_belief_ids() = heading.belief_ids();
  event.set_contradiction_id(heading.contradiction_id());
  event.set_severity(heading.severity());
  return event;
}

v1::Event Describe(const log::StatusChanged& change) {
  const auto describe = [&](v1::EventKind kind, std::string_view verb) {
    return DescribeContradiction(kind, verb, change.heading(), change.reason());
  };
  switch (change.status()) {
    case v1::CONTRADICTION_STATUS_INVESTIGATING:
      return describe(v1::EVENT_KIND_CONTRADICTION_INVESTIGATED, "investigating");
    case v1::CONTRADICTION_STATUS_RESOLVED:
      return describe(v1::EVENT_KIND_CONTRADICTION_RESOLVED, "resolved");
    case v1::CONTRADICTION_STATUS_IGNORED:
      return describe(v1::EVENT_KIND_CONTRADICTION_IGNORED, "ignored");
    default:
      return describe(v1::EVENT_KIND_CONTRADICTION_REOPENED, "reopened");
  }
}

v1::Event Describe(const v1::Settings& settings) {
  return NewEvent(v1::EVENT_KIND_SETTINGS_CHANGED,
                  fmt::format("changed the settings: threshold {:g}, max-to-RMS ratio {:g}, patterns off: {}",
                              settings.threshold(), settings.max_to_rms_ratio(), settings.disabled_patterns_size()));
}

v1::Event Describe(const log::EvidenceChanged& change) {
  const std::string& id = change.belief_id();
  if (change.evidence_id().empty()) {
    return NewEvent(v1::EVENT_KIND_EVIDENCE_CHANGED, fmt::format("dropped the evidence on {}", id), {id},
                    change.reason());
  }
  return NewEvent(v1::EVENT_KIND_EVIDENCE_CHANGED,
                  fmt::format("{} {} {}", change.evidence_id(), change.refutes() ? "refutes" : "confirms", id),
                  {id, change.evidence_id()}, change.reason());
}

v1::Event Describe(const log::BeliefSettled& settled) {
  v1::Event event = NewEvent(v1::EVENT_KIND_BELIEF_SETTLED, settled.text(), {settled.belief_id()});
  event.mutable_belief_ids()->MergeFrom(settled.evidence_ids());
  return event;
}

v1::Event Describe(const v1::Conclusion& conclusion) {
  const std::string& cause = conclusion.cause_id();
  if (!conclusion.reopened_because().empty()) {
    return NewEvent(v1::EVENT_KIND_SESSION_REOPENED, "reopened the session: " + conclusion.reopened_because(), {cause});
  }
  v1::Event event =
      NewEvent(v1::EVENT_KIND_SESSION_SOLVED,
               fmt::format("solved the session; the cause is {}: {}", cause, conclusion.cause()), {cause});
  if (!conclusion.fix_id().empty()) event.add_belief_ids(conclusion.fix_id());
  return event;
}

std::optional<v1::Event> Describe(const log::Change& change, bool first_of_commit) {
  switch (change.kind_case()) {
    case log::Change::kBeliefAdded:
      return Describe(change.belief_added().belief());
    case log::Change::kBeliefConfirmed: {
      const std::string& id = change.belief_confirmed().belief_id();
      return NewEvent(v1::EVENT_KIND_BELIEF_CONFIRMED, fmt::format("confirmed {}", id), {id});
    }
    case log::Change::kBeliefUpdated:
      return Describe(change.belief_updated());
    case log::Change::kBeliefRetracted:
      return Describe(change.belief_retracted());
    case log::Change::kBeliefRestored: {
      const log::BeliefRestored& restored = change.belief_restored();
      return NewEvent(v1::EVENT_KIND_BELIEF_RESTORED,
                      fmt::format("restored {}: {}", restored.belief_id(), restored.excerpt()), {restored.belief_id()},
                      restored.reason());
    }
    case log::Change::kBeliefOutdated: {
      const log::BeliefOutdated& mark = change.belief_outdated();
      return NewEvent(v1::EVENT_KIND_BELIEF_OUTDATED,
                      fmt::format("{} is outdated: after {}, {} saw otherwise", mark.belief_id(), mark.action_id(),
                                  mark.observation_id()),
                      {mark.belief_id(), mark.action_id(), mark.observation_id()});
    }
    case log::Change::kExpectationTested: {
      // A rescan may find nothing else, and every commit must have an event.
      if (!first_of_commit) return std::nullopt;
      const log::ExpectationTested& mark = change.expectation_tested();
      return NewEvent(v1::EVENT_KIND_BELIEF_UPDATED,
                      fmt::format("{} was tested by {}", mark.belief_id(), mark.observation_id()), {mark.belief_id()});
    }
    case log::Change::kDependencyAdded:
      return DescribeEdge(v1::EVENT_KIND_DEPENDENCY_ADDED, "now depends on", change.dependency_added());
    case log::Change::kDependencyRemoved:
      return DescribeEdge(v1::EVENT_KIND_DEPENDENCY_REMOVED, "no longer depends on", change.dependency_removed());
    case log::Change::kContradictionOpened: {
      const log::ContradictionOpened& opened = change.contradiction_opened();
      const std::string_view verb = opened.has_report() ? "reported" : "opened";
      return DescribeContradiction(v1::EVENT_KIND_CONTRADICTION_OPENED, opened.refuted_id().empty() ? verb : "recorded",
                                   opened.heading(), {});
    }
    case log::Change::kStatusChanged:
      return Describe(change.status_changed());
    case log::Change::kSettingsChanged:
      return Describe(change.settings_changed());
    case log::Change::kCheckpointCreated:
      return NewEvent(v1::EVENT_KIND_CHECKPOINT_CREATED,
                      fmt::format("created the checkpoint {}", change.checkpoint_created().name()));
    case log::Change::kEvidenceChanged:
      return Describe(change.evidence_changed());
    case log::Change::kBeliefSettled:
      return Describe(change.belief_settled());
    case log::Change::kGoalSet:
      return NewEvent(v1::EVENT_KIND_GOAL_SET, "set the goal: " + change.goal_set());
    case log::Change::kConcluded:
      return Describe(change.concluded());
    case log::Change::kDiagnosis:
    case log::Change::KIND_NOT_SET:
      break;
  }
  return std::nullopt;
}

}  // namespace

const std::string& AuthorOf(const log::Record& record, const log::Change& change) {
  const std::string& own =
      change.has_belief_added() ? change.belief_added().belief().author() : change.belief_confirmed().author();
  return own.empty() ? record.author() : own;
}

std::optional<v1::Event> EventOf(const log::Record& record, const log::Change& change, uint64_t revision) {
  std::optional<v1::Event> event = Describe(change, &change == &record.changes(0));
  if (event) {
    event->set_revision(revision);
    event->set_author(AuthorOf(record, change));
    ViewTime(record.time_micros(), event->mutable_time());
  }
  return event;
}

}  // namespace forge::session
