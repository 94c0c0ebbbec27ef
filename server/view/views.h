// A session's state as the API shows it. Each function fills in a message that starts empty.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "forge/v1/session_service.pb.h"
#include "server/detect/model/finding.h"
#include "server/state/names.h"
#include "server/state/state.h"

namespace forge::log {
class Diagnosis;
}

namespace forge::session {

v1::BeliefState StateOf(const graph::Graph& graph, Node belief);

void ViewBelief(const State& state, Node belief, v1::Belief* view);
void ViewSummary(const State& state, Node belief, v1::BeliefSummary* view);
// `text` is its sentence.
void ViewTested(const State& state, Node belief, std::string text, v1::TestedBelief* view);
void ViewDependency(const State& state, Node belief, const graph::Edge& edge, v1::Dependency* view);
void ViewConfidenceChange(const State& state, const graph::Change& change, v1::ConfidenceChange* view);

// Who is suspected as things stand, in the form that the log keeps.
void ViewDiagnosis(const State& state, const detect::Finding& finding, log::Diagnosis* view);

// An open contradiction is diagnosed afresh, and a closed one shows its last diagnosis.
void ViewContradiction(const State& state, ContradictionNumber number, v1::Contradiction* view);
// A finding that is not stored, as it would open.
void ViewFinding(const State& state, const detect::Finding& finding, v1::Contradiction* view);

// What an examination made of a belief, which leaves `unopened` conflicts for later.
void ViewAnalysis(const State& state, Node belief, const detect::Examination& examination, uint32_t unopened,
                  v1::Analysis* view);

void ViewSettings(const detect::Settings& settings, v1::Settings* view);
void ViewSession(const State& state, v1::Session* view);
void ViewCheckpoint(const Checkpoint& checkpoint, v1::Checkpoint* view);

struct Verdict {
  v1::Verdict verdict = v1::VERDICT_PROCEED;
  std::string reason;
};
Verdict VerdictFor(const State& state, std::string_view author);

}  // namespace forge::session
