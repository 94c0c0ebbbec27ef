// The calls that read one session. The proto files give their contracts.
//
// Each runs under the session's lock and fills in all of a response but its revision. Those that can take long give up
// when the call does.
#pragma once

#include "absl/status/status.h"
#include "forge/v1/belief_service.pb.h"
#include "forge/v1/contradiction_service.pb.h"
#include "forge/v1/session_service.pb.h"
#include "server/api/call.h"

namespace forge::session {
class State;
}

namespace forge::session::query {

// lists.cc
absl::Status GetBelief(const State&, const v1::GetBeliefRequest&, const Call&, v1::GetBeliefResponse*);
absl::Status ListBeliefs(const State&, const v1::ListBeliefsRequest&, const Call&, v1::ListBeliefsResponse*);
absl::Status SearchBeliefs(const State&, const v1::SearchBeliefsRequest&, const Call&, v1::SearchBeliefsResponse*);
absl::Status TraceBelief(const State&, const v1::TraceBeliefRequest&, const Call&, v1::TraceBeliefResponse*);
absl::Status ListFoundations(const State&, const v1::ListFoundationsRequest&, const Call&,
                             v1::ListFoundationsResponse*);
absl::Status ListClaimNames(const State&, const v1::ListClaimNamesRequest&, const Call&, v1::ListClaimNamesResponse*);
absl::Status ListCheckpoints(const State&, const v1::ListCheckpointsRequest&, const Call&,
                             v1::ListCheckpointsResponse*);

// contradictions.cc
absl::Status ListContradictions(const State&, const v1::ListContradictionsRequest&, const Call&,
                                v1::ListContradictionsResponse*);
absl::Status GetContradiction(const State&, const v1::GetContradictionRequest&, const Call&,
                              v1::GetContradictionResponse*);
absl::Status FindRelatedBeliefs(const State&, const v1::FindRelatedBeliefsRequest&, const Call&,
                                v1::FindRelatedBeliefsResponse*);

// impact.cc
absl::Status GetImpact(const State&, const v1::GetImpactRequest&, const Call&, v1::GetImpactResponse*);
absl::Status FindPaths(const State&, const v1::FindPathsRequest&, const Call&, v1::FindPathsResponse*);
// The state ends as it began.
absl::Status PreviewConfidence(State&, const v1::PreviewConfidenceRequest&, const Call&,
                               v1::PreviewConfidenceResponse*);

// status.cc
absl::Status ListWeakPoints(const State&, const v1::ListWeakPointsRequest&, const Call&, v1::ListWeakPointsResponse*);
absl::Status GetSessionStatus(const State&, const v1::GetSessionStatusRequest&, const Call&,
                              v1::GetSessionStatusResponse*);

// picture.cc
absl::Status RenderGraph(const State&, const v1::RenderGraphRequest&, const Call&, v1::RenderGraphResponse*);

}  // namespace forge::session::query
