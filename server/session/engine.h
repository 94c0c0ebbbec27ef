// Everything that the daemon does, without the transport.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "forge/v1/belief_service.pb.h"
#include "forge/v1/contradiction_service.pb.h"
#include "forge/v1/session_service.pb.h"
#include "server/session/call.h"
#include "server/session/limits.h"

namespace forge::claims {
class Vocabulary;
}
namespace forge::storage {
class Log;
}

namespace forge::session {

class Sessions;

struct EngineOptions {
  Limits limits;
  // How long a session stays in memory after its last use.
  std::chrono::seconds idle_time = std::chrono::minutes(15);
  // Where CreateBackup makes its folders. It is created when first needed. Without one, backups are refused.
  std::string backup_directory;
  // Stamps commits and measures idleness. It is called from any thread.
  std::function<std::chrono::system_clock::time_point()> clock = [] { return std::chrono::system_clock::now(); };
};

struct EngineStats {
  // Since the engine was made.
  uint64_t commits = 0;
  uint64_t beliefs_added = 0;
  uint64_t contradictions_opened = 0;
  uint64_t retries_answered = 0;
  uint64_t session_loads = 0;
  uint64_t session_evictions = 0;
  // Now.
  size_t sessions_in_memory = 0;
  size_t memory_bytes = 0;  // An estimate.
  size_t watchers = 0;
};

// One method for each call of the API, whose proto files give the contracts. All are thread-safe, and block until what
// they return is on disk. Failures are those of errors.h; after one, the response holds nothing of use.
class Engine {
 public:
  // Returns false once the caller has gone. It may block; no lock is held meanwhile.
  template <typename Message>
  using Sink = absl::FunctionRef<bool(const Message&)>;
  // Overwrites its argument with the next message, or returns false at the end.
  template <typename Message>
  using Source = absl::FunctionRef<bool(Message*)>;

  // The log and the vocabulary must outlive the engine, and the engine its calls. It starts no thread.
  Engine(storage::Log& log, const claims::Vocabulary& vocabulary, EngineOptions options = {});
  ~Engine();

  // BeliefService
  absl::Status AddBelief(const v1::AddBeliefRequest&, const Call&, v1::AddBeliefResponse*);
  absl::Status AddBeliefs(const v1::AddBeliefsRequest&, const Call&, v1::AddBeliefsResponse*);
  absl::Status GetBelief(const v1::GetBeliefRequest&, const Call&, v1::GetBeliefResponse*);
  absl::Status ListBeliefs(const v1::ListBeliefsRequest&, const Call&, v1::ListBeliefsResponse*);
  absl::Status SearchBeliefs(const v1::SearchBeliefsRequest&, const Call&, v1::SearchBeliefsResponse*);
  absl::Status UpdateBelief(const v1::UpdateBeliefRequest&, const Call&, v1::UpdateBeliefResponse*);
  absl::Status RetractBelief(const v1::RetractBeliefRequest&, const Call&, v1::RetractBeliefResponse*);
  absl::Status RestoreBelief(const v1::RestoreBeliefRequest&, const Call&, v1::RestoreBeliefResponse*);
  absl::Status ReplaceBelief(const v1::ReplaceBeliefRequest&, const Call&, v1::ReplaceBeliefResponse*);
  absl::Status AddDependencies(const v1::AddDependenciesRequest&, const Call&, v1::AddDependenciesResponse*);
  absl::Status RemoveDependency(const v1::RemoveDependencyRequest&, const Call&, v1::RemoveDependencyResponse*);
  absl::Status TraceBelief(const v1::TraceBeliefRequest&, const Call&, v1::TraceBeliefResponse*);
  absl::Status GetImpact(const v1::GetImpactRequest&, const Call&, v1::GetImpactResponse*);
  absl::Status FindPaths(const v1::FindPathsRequest&, const Call&, v1::FindPathsResponse*);
  absl::Status PreviewConfidence(const v1::PreviewConfidenceRequest&, const Call&, v1::PreviewConfidenceResponse*);
  absl::Status ListFoundations(const v1::ListFoundationsRequest&, const Call&, v1::ListFoundationsResponse*);
  absl::Status ListWeakPoints(const v1::ListWeakPointsRequest&, const Call&, v1::ListWeakPointsResponse*);
  absl::Status RenderGraph(const v1::RenderGraphRequest&, const Call&, v1::RenderGraphResponse*);
  absl::Status ListClaimNames(const v1::ListClaimNamesRequest&, const Call&, v1::ListClaimNamesResponse*);

  // ContradictionService
  absl::Status CheckBelief(const v1::CheckBeliefRequest&, const Call&, v1::CheckBeliefResponse*);
  absl::Status ScanSession(const v1::ScanSessionRequest&, const Call&, v1::ScanSessionResponse*);
  absl::Status ListContradictions(const v1::ListContradictionsRequest&, const Call&, v1::ListContradictionsResponse*);
  absl::Status GetContradiction(const v1::GetContradictionRequest&, const Call&, v1::GetContradictionResponse*);
  absl::Status FindRelatedBeliefs(const v1::FindRelatedBeliefsRequest&, const Call&, v1::FindRelatedBeliefsResponse*);
  absl::Status ReportContradiction(const v1::ReportContradictionRequest&, const Call&,
                                   v1::ReportContradictionResponse*);
  absl::Status InvestigateContradiction(const v1::InvestigateContradictionRequest&, const Call&,
                                        v1::InvestigateContradictionResponse*);
  absl::Status ResolveContradiction(const v1::ResolveContradictionRequest&, const Call&,
                                    v1::ResolveContradictionResponse*);
  absl::Status IgnoreContradiction(const v1::IgnoreContradictionRequest&, const Call&,
                                   v1::IgnoreContradictionResponse*);
  absl::Status ReopenContradiction(const v1::ReopenContradictionRequest&, const Call&,
                                   v1::ReopenContradictionResponse*);

  // SessionService
  absl::Status ListSessions(const v1::ListSessionsRequest&, const Call&, v1::ListSessionsResponse*);
  absl::Status GetSessionStatus(const v1::GetSessionStatusRequest&, const Call&, v1::GetSessionStatusResponse*);
  absl::Status UpdateInvestigation(const v1::UpdateInvestigationRequest&, const Call&,
                                   v1::UpdateInvestigationResponse*);
  absl::Status UpdateSettings(const v1::UpdateSettingsRequest&, const Call&, v1::UpdateSettingsResponse*);
  absl::Status DeleteSession(const v1::DeleteSessionRequest&, const Call&, v1::DeleteSessionResponse*);
  absl::Status ListHistory(const v1::ListHistoryRequest&, const Call&, v1::ListHistoryResponse*);
  absl::Status CreateCheckpoint(const v1::CreateCheckpointRequest&, const Call&, v1::CreateCheckpointResponse*);
  absl::Status ListCheckpoints(const v1::ListCheckpointsRequest&, const Call&, v1::ListCheckpointsResponse*);
  absl::Status ForkSession(const v1::ForkSessionRequest&, const Call&, v1::ForkSessionResponse*);
  absl::Status CreateBackup(const v1::CreateBackupRequest&, const Call&, v1::CreateBackupResponse*);
  absl::Status ExportSession(const v1::ExportSessionRequest&, const Call&, Sink<v1::ExportSessionResponse>);
  absl::Status ImportSession(Source<v1::ImportSessionRequest>, const Call&, v1::ImportSessionResponse*);
  // Runs until the caller goes or the engine shuts down, and so never returns OK.
  absl::Status Watch(const v1::WatchRequest&, const Call&, Sink<v1::WatchResponse>);

  // Ends the open watches and refuses new calls, both with ERROR_REASON_SHUTTING_DOWN. Other calls run to their end.
  void Shutdown();

  // Drops from memory the sessions that have been idle too long, and returns how many. Call it every so often.
  size_t EvictIdle();

  // OK, or why writes are being refused.
  absl::Status Health() const;
  EngineStats stats() const;

 private:
  std::unique_ptr<Sessions> sessions_;
};

}  // namespace forge::session
