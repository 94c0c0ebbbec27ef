// The calls that change a session. The proto files give their contracts.
//
// Each runs under the session's lock, and fills in all of a response but its revision and its outcome.
#pragma once

#include <span>

#include "absl/status/status.h"
#include "forge/v1/belief_service.pb.h"
#include "forge/v1/contradiction_service.pb.h"
#include "forge/v1/session_service.pb.h"
#include "server/api/limits.h"

namespace forge::session {
class Commit;
class State;
struct Draft;
}  // namespace forge::session

namespace forge::session::operation {

// belief_operations.cc. The drafts are those of the request's beliefs, and are used up.
absl::Status AddBelief(Commit&, Draft&, v1::AddBeliefResponse*);
absl::Status AddBeliefs(Commit&, const v1::AddBeliefsRequest&, std::span<Draft>, v1::AddBeliefsResponse*);
absl::Status UpdateBelief(Commit&, const v1::UpdateBeliefRequest&, v1::UpdateBeliefResponse*);
absl::Status RetractBelief(Commit&, const v1::RetractBeliefRequest&, v1::RetractBeliefResponse*);
absl::Status RestoreBelief(Commit&, const v1::RestoreBeliefRequest&, v1::RestoreBeliefResponse*);
absl::Status ReplaceBelief(Commit&, const v1::ReplaceBeliefRequest&, v1::ReplaceBeliefResponse*);
absl::Status AddDependencies(Commit&, const v1::AddDependenciesRequest&, v1::AddDependenciesResponse*);
absl::Status RemoveDependency(Commit&, const v1::RemoveDependencyRequest&, v1::RemoveDependencyResponse*);
// The state ends as it began.
absl::Status CheckBelief(State&, const Limits&, const Draft&, v1::CheckBeliefResponse*);

// contradiction_operations.cc
absl::Status ReportContradiction(Commit&, const v1::ReportContradictionRequest&, v1::ReportContradictionResponse*);
absl::Status InvestigateContradiction(Commit&, const v1::InvestigateContradictionRequest&,
                                      v1::InvestigateContradictionResponse*);
absl::Status ResolveContradiction(Commit&, const v1::ResolveContradictionRequest&, v1::ResolveContradictionResponse*);
absl::Status IgnoreContradiction(Commit&, const v1::IgnoreContradictionRequest&, v1::IgnoreContradictionResponse*);
absl::Status ReopenContradiction(Commit&, const v1::ReopenContradictionRequest&, v1::ReopenContradictionResponse*);

// session_operations.cc
absl::Status ScanSession(Commit&, const v1::ScanSessionRequest&, v1::ScanSessionResponse*);
absl::Status UpdateInvestigation(Commit&, const v1::UpdateInvestigationRequest&, v1::UpdateInvestigationResponse*);
absl::Status UpdateSettings(Commit&, const v1::UpdateSettingsRequest&, v1::UpdateSettingsResponse*);
absl::Status CreateCheckpoint(Commit&, const v1::CreateCheckpointRequest&, v1::CreateCheckpointResponse*);

}  // namespace forge::session::operation
