// Every method of the API, with the access that it needs. The engine's declarations and each transport's handlers are
// made from this table.
#pragma once

#include <cstdint>
#include <string_view>

// ROW(name, access, shape). A method is UNARY, or SENDS a stream, or RECEIVES one.
#define FORGE_BELIEF_METHODS(ROW)      \
  ROW(AddBelief, kWrite, UNARY)        \
  ROW(AddBeliefs, kWrite, UNARY)       \
  ROW(GetBelief, kRead, UNARY)         \
  ROW(ListBeliefs, kRead, UNARY)       \
  ROW(SearchBeliefs, kRead, UNARY)     \
  ROW(UpdateBelief, kWrite, UNARY)     \
  ROW(RetractBelief, kWrite, UNARY)    \
  ROW(RestoreBelief, kWrite, UNARY)    \
  ROW(ReplaceBelief, kWrite, UNARY)    \
  ROW(AddDependencies, kWrite, UNARY)  \
  ROW(RemoveDependency, kWrite, UNARY) \
  ROW(TraceBelief, kRead, UNARY)       \
  ROW(GetImpact, kRead, UNARY)         \
  ROW(FindPaths, kRead, UNARY)         \
  ROW(PreviewConfidence, kRead, UNARY) \
  ROW(ListFoundations, kRead, UNARY)   \
  ROW(ListWeakPoints, kRead, UNARY)    \
  ROW(RenderGraph, kRead, UNARY)       \
  ROW(ListClaimNames, kRead, UNARY)

#define FORGE_CONTRADICTION_METHODS(ROW)       \
  ROW(CheckBelief, kRead, UNARY)               \
  ROW(ScanSession, kWrite, UNARY)              \
  ROW(ListContradictions, kRead, UNARY)        \
  ROW(GetContradiction, kRead, UNARY)          \
  ROW(FindRelatedBeliefs, kRead, UNARY)        \
  ROW(ReportContradiction, kWrite, UNARY)      \
  ROW(InvestigateContradiction, kWrite, UNARY) \
  ROW(ResolveContradiction, kWrite, UNARY)     \
  ROW(IgnoreContradiction, kWrite, UNARY)      \
  ROW(ReopenContradiction, kWrite, UNARY)

#define FORGE_SESSION_METHODS(ROW)        \
  ROW(ListSessions, kRead, UNARY)         \
  ROW(GetSessionStatus, kRead, UNARY)     \
  ROW(UpdateInvestigation, kWrite, UNARY) \
  ROW(UpdateSettings, kWrite, UNARY)      \
  ROW(DeleteSession, kWrite, UNARY)       \
  ROW(ListHistory, kRead, UNARY)          \
  ROW(CreateCheckpoint, kWrite, UNARY)    \
  ROW(ListCheckpoints, kRead, UNARY)      \
  ROW(ForkSession, kWrite, UNARY)         \
  ROW(CreateBackup, kWholeStore, UNARY)   \
  ROW(OpenPage, kRead, UNARY)             \
  ROW(Watch, kWatch, SENDS)               \
  ROW(ExportSession, kRead, SENDS)        \
  ROW(ImportSession, kWrite, RECEIVES)

#define FORGE_METHODS(ROW) FORGE_BELIEF_METHODS(ROW) FORGE_CONTRADICTION_METHODS(ROW) FORGE_SESSION_METHODS(ROW)

namespace forge {

// What a call's token must allow. The engine holds it to the token's session prefix.
enum class Access : uint8_t {
  kRead,
  kWatch,  // Reading. It does not count as a concurrent call, since the engine limits watches.
  kWrite,
  kWholeStore,  // Writing, with no prefix.
};

struct Method {
  std::string_view name;
  Access access;
};

namespace methods {
#define FORGE_DESCRIBE(Name, access, shape) inline constexpr Method k##Name{#Name, Access::access};
FORGE_METHODS(FORGE_DESCRIBE)
#undef FORGE_DESCRIBE
}  // namespace methods

}  // namespace forge
