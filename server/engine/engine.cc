// Takes each call to its operation or query, by way of the read path or the write path. The calls that work on the log
// itself are in watch.cc, history.cc, session_list.cc, transfer.cc and backup.cc.
#include "server/engine/engine.h"

#include <span>
#include <utility>
#include <vector>

#include "server/api/errors.h"
#include "server/engine/sessions.h"
#include "server/query/queries.h"
#include "server/write/draft.h"
#include "server/write/operations.h"
#include "server/write/validate.h"

namespace forge::session {
namespace {

template <typename Request, typename Response, typename Query>
absl::Status Read(Sessions& sessions, const Request& request, const Call& call, Response* response, Query query) {
  const auto read = [&](State& state) {
    response->Clear();
    response->set_revision(state.revision());
    return query(state, request, call, response);
  };
  return request.at_revision() == 0 ? sessions.Read(request.session(), call, read)
                                    : sessions.ReadPast(request.session(), request.at_revision(), call, read);
}

template <typename Request, typename Response, typename Operation>
absl::Status Write(Sessions& sessions, const Request& request, const Call& call, Response* response,
                   Operation operation, size_t growth = 0) {
  WriteCall write(request, call, response);
  write.growth = growth;
  response->Clear();
  return sessions.Write(
      write, [&](Commit& commit) { return operation(commit, request, response); },
      [&](uint64_t revision) {
        response->set_revision(revision);
        return response->mutable_outcome();
      });
}

// The memory that they may take. Each word of a reading becomes an entry of the index.
size_t GrowthFrom(std::span<const Draft> drafts) {
  size_t bytes = 0;
  for (const Draft& draft : drafts) {
    bytes += State::kBytesPerEntry + draft.belief().ByteSizeLong() + 8 * draft.addition.reading().size();
  }
  return bytes;
}

}  // namespace

Engine::Engine(storage::Log& log, const claims::Vocabulary& vocabulary, EngineOptions options)
    : sessions_(std::make_unique<Sessions>(log, vocabulary, std::move(options))) {}

Engine::~Engine() = default;

// Statements are read before the session's lock is taken, so writers to one session do that side by side.
absl::Status Engine::AddBelief(const v1::AddBeliefRequest& request, const Call& call, v1::AddBeliefResponse* response) {
  FORGE_ASSIGN_OR_RETURN(Draft draft, MakeDraft(request.belief(), sessions_->limits(), sessions_->vocabulary()));
  const auto add = [&](Commit& commit, const auto&, auto*) { return operation::AddBelief(commit, draft, response); };
  return Write(*sessions_, request, call, response, add, GrowthFrom({&draft, 1}));
}

absl::Status Engine::AddBeliefs(const v1::AddBeliefsRequest& request, const Call& call,
                                v1::AddBeliefsResponse* response) {
  FORGE_RETURN_IF_ERROR(sessions_->Admit(call, request.session()));
  FORGE_RETURN_IF_ERROR(CheckLimit(sessions_->limits(), &Limits::batch_items, request.beliefs_size(), "beliefs"));
  std::vector<Draft> drafts;
  drafts.reserve(request.beliefs_size());
  for (const v1::NewBelief& belief : request.beliefs()) {
    FORGE_RETURN_IF_ERROR(call.Check());
    absl::StatusOr<Draft> draft = MakeDraft(belief, sessions_->limits(), sessions_->vocabulary());
    FORGE_RETURN_IF_ERROR(InItem(drafts.size(), draft.status()));
    drafts.push_back(*std::move(draft));
  }
  const auto add = [&](Commit& commit, const auto&, auto*) {
    return operation::AddBeliefs(commit, request, drafts, response);
  };
  return Write(*sessions_, request, call, response, add, GrowthFrom(drafts));
}

absl::Status Engine::CheckBelief(const v1::CheckBeliefRequest& request, const Call& call,
                                 v1::CheckBeliefResponse* response) {
  FORGE_ASSIGN_OR_RETURN(const Draft draft, MakeDraft(request.belief(), sessions_->limits(), sessions_->vocabulary()));
  return Read(*sessions_, request, call, response, [&](State& state, const auto&, const Call&, auto*) {
    FORGE_RETURN_IF_ERROR(state.FinishIndex(call));
    return operation::CheckBelief(state, sessions_->limits(), draft, response);
  });
}

absl::Status Engine::ReplaceBelief(const v1::ReplaceBeliefRequest& request, const Call& call,
                                   v1::ReplaceBeliefResponse* response) {
  return Write(*sessions_, request, call, response, operation::ReplaceBelief,
               State::kBytesPerEntry + 2 * request.ByteSizeLong());
}

absl::Status Engine::SearchBeliefs(const v1::SearchBeliefsRequest& request, const Call& call,
                                   v1::SearchBeliefsResponse* response) {
  if (!request.all_sessions()) return Read(*sessions_, request, call, response, query::SearchBeliefs);
  FORGE_RETURN_IF_ERROR(sessions_->Admit(call));
  if (request.at_revision() != 0) return InvalidField("at_revision", "is for one session, not for all");
  FORGE_RETURN_IF_ERROR(sessions_->HearOfOthers());
  return sessions_->directory().Search(request, call, response);
}

// The other sessions are looked at before this one's lock is taken.
absl::Status Engine::UpdateInvestigation(const v1::UpdateInvestigationRequest& request, const Call& call,
                                         v1::UpdateInvestigationResponse* response) {
  FORGE_RETURN_IF_ERROR(sessions_->Admit(call, request.session()));
  FORGE_RETURN_IF_ERROR(CheckText(sessions_->limits(), request.goal(), "goal", Presence::kOptional));
  std::vector<v1::Session> similar;
  if (!request.goal().empty()) {
    FORGE_RETURN_IF_ERROR(sessions_->HearOfOthers());
    FORGE_ASSIGN_OR_RETURN(similar, sessions_->directory().FindSimilar(request.goal(), request.session(), call));
  }
  return Write(*sessions_, request, call, response, [&](Commit& commit, const auto&, auto*) {
    response->mutable_similar()->Add(similar.begin(), similar.end());
    return operation::UpdateInvestigation(commit, request, response);
  });
}

// Defines a method that only names its path and the function that does the work.
#define FORGE_ROUTE(Method, Path, where)                                                                              \
  absl::Status Engine::Method(const v1::Method##Request& request, const Call& call, v1::Method##Response* response) { \
    return Path(*sessions_, request, call, response, where::Method);                                                  \
  }

FORGE_ROUTE(UpdateBelief, Write, operation)
FORGE_ROUTE(RetractBelief, Write, operation)
FORGE_ROUTE(RestoreBelief, Write, operation)
FORGE_ROUTE(AddDependencies, Write, operation)
FORGE_ROUTE(RemoveDependency, Write, operation)
FORGE_ROUTE(ScanSession, Write, operation)
FORGE_ROUTE(ReportContradiction, Write, operation)
FORGE_ROUTE(InvestigateContradiction, Write, operation)
FORGE_ROUTE(ResolveContradiction, Write, operation)
FORGE_ROUTE(IgnoreContradiction, Write, operation)
FORGE_ROUTE(ReopenContradiction, Write, operation)
FORGE_ROUTE(UpdateSettings, Write, operation)
FORGE_ROUTE(CreateCheckpoint, Write, operation)

FORGE_ROUTE(ListContradictions, Read, query)
FORGE_ROUTE(GetContradiction, Read, query)
FORGE_ROUTE(FindRelatedBeliefs, Read, query)
FORGE_ROUTE(ListCheckpoints, Read, query)
FORGE_ROUTE(GetBelief, Read, query)
FORGE_ROUTE(ListBeliefs, Read, query)
FORGE_ROUTE(TraceBelief, Read, query)
FORGE_ROUTE(GetImpact, Read, query)
FORGE_ROUTE(FindPaths, Read, query)
FORGE_ROUTE(PreviewConfidence, Read, query)
FORGE_ROUTE(ListFoundations, Read, query)
FORGE_ROUTE(ListWeakPoints, Read, query)
FORGE_ROUTE(RenderGraph, Read, query)
FORGE_ROUTE(ListClaimNames, Read, query)
FORGE_ROUTE(GetSessionStatus, Read, query)

#undef FORGE_ROUTE

absl::Status Engine::OpenPage(const v1::OpenPageRequest& /*request*/, const Call& call,
                              v1::OpenPageResponse* response) {
  FORGE_RETURN_IF_ERROR(sessions_->Admit(call));
  return sessions_->options().open_page(response);
}

absl::Status Engine::DeleteSession(const v1::DeleteSessionRequest& request, const Call& call,
                                   v1::DeleteSessionResponse* response) {
  return sessions_->Delete(request, call, response);
}

bool Engine::Admits(const Call& call, const std::string& session) const { return sessions_->Admit(call, session).ok(); }

absl::Status Engine::HearOfOthers() { return sessions_->HearOfOthers(); }

void Engine::Shutdown() { sessions_->watchers().Close(); }

size_t Engine::EvictIdle() { return sessions_->EvictIdle(); }

absl::Status Engine::Health() const {
  return sessions_->watchers().closed() ? ShuttingDown() : sessions_->log().Health();
}

EngineStats Engine::stats() const { return sessions_->stats(); }

}  // namespace forge::session
