// Pairs each request of the API with its reply and its gRPC method. The proto files give the contracts.
#pragma once

#include "forge/v1/belief_service.pb.h"
#include "forge/v1/contradiction_service.pb.h"
#include "forge/v1/session_service.pb.h"

namespace forge::client {

template <typename Request>
struct Method;

template <typename Request>
using ResponseTo = typename Method<Request>::Response;

#define FORGE_METHOD(service, name)                                  \
  template <>                                                        \
  struct Method<v1::name##Request> {                                 \
    using Response = v1::name##Response;                             \
    static constexpr char kPath[] = "/forge.v1." #service "/" #name; \
  }

FORGE_METHOD(BeliefService, AddBelief);
FORGE_METHOD(BeliefService, AddBeliefs);
FORGE_METHOD(BeliefService, GetBelief);
FORGE_METHOD(BeliefService, ListBeliefs);
FORGE_METHOD(BeliefService, SearchBeliefs);
FORGE_METHOD(BeliefService, UpdateBelief);
FORGE_METHOD(BeliefService, RetractBelief);
FORGE_METHOD(BeliefService, RestoreBelief);
FORGE_METHOD(BeliefService, ReplaceBelief);
FORGE_METHOD(BeliefService, AddDependencies);
FORGE_METHOD(BeliefService, RemoveDependency);
FORGE_METHOD(BeliefService, TraceBelief);
FORGE_METHOD(BeliefService, GetImpact);
FORGE_METHOD(BeliefService, FindPaths);
FORGE_METHOD(BeliefService, PreviewConfidence);
FORGE_METHOD(BeliefService, ListFoundations);
FORGE_METHOD(BeliefService, ListWeakPoints);
FORGE_METHOD(BeliefService, RenderGraph);
FORGE_METHOD(BeliefService, ListClaimNames);

FORGE_METHOD(ContradictionService, CheckBelief);
FORGE_METHOD(ContradictionService, ScanSession);
FORGE_METHOD(ContradictionService, ListContradictions);
FORGE_METHOD(ContradictionService, GetContradiction);
FORGE_METHOD(ContradictionService, FindRelatedBeliefs);
FORGE_METHOD(ContradictionService, ReportContradiction);
FORGE_METHOD(ContradictionService, InvestigateContradiction);
FORGE_METHOD(ContradictionService, ResolveContradiction);
FORGE_METHOD(ContradictionService, IgnoreContradiction);
FORGE_METHOD(ContradictionService, ReopenContradiction);

FORGE_METHOD(SessionService, ListSessions);
FORGE_METHOD(SessionService, GetSessionStatus);
FORGE_METHOD(SessionService, UpdateInvestigation);
FORGE_METHOD(SessionService, UpdateSettings);
FORGE_METHOD(SessionService, DeleteSession);
FORGE_METHOD(SessionService, ListHistory);
FORGE_METHOD(SessionService, CreateCheckpoint);
FORGE_METHOD(SessionService, ListCheckpoints);
FORGE_METHOD(SessionService, ForkSession);
FORGE_METHOD(SessionService, CreateBackup);
FORGE_METHOD(SessionService, OpenPage);

#undef FORGE_METHOD

}  // namespace forge::client
