// Engine::ListHistory: the log as pages of events.
#include <algorithm>
#include <utility>

#include "server/api/errors.h"
#include "server/engine/records.h"
#include "server/engine/sessions.h"
#include "server/query/paging.h"
#include "server/state/events.h"

namespace forge::session {
namespace {

constexpr std::string_view kHistoryList = "history";

}  // namespace

// A cursor holds the revision and the change to go on from.
absl::Status Engine::ListHistory(const v1::ListHistoryRequest& request, const Call& call,
                                 v1::ListHistoryResponse* response) {
  const std::string& id = request.belief_id();
  uint64_t first = request.from_revision();
  if (!id.empty()) {
    FORGE_RETURN_IF_ERROR(sessions_->Read(request.session(), call, [&](const State& state) -> absl::Status {
      FORGE_ASSIGN_OR_RETURN(const Node belief, state.RequireBelief(id));
      first = std::max(request.from_revision(), state.beliefs()[belief].stamp.revision);
      return absl::OkStatus();
    }));
  }
  FORGE_ASSIGN_OR_RETURN(const storage::SessionEntry entry, sessions_->Find(request.session(), call));
  FORGE_ASSIGN_OR_RETURN(const std::optional<Cursor> cursor, DecodePageToken(kHistoryList, request.page_token()));
  const Cursor start = cursor.value_or(Cursor{first});
  response->set_revision(entry.last_revision);

  Page page(request.page_size());
  const auto list = [&](uint64_t revision, const log::Record& record) {
    for (uint64_t index = revision == start.first ? start.second : 0; std::cmp_less(index, record.changes_size());
         ++index) {
      std::optional<v1::Event> event = EventOf(record, record.changes(index), revision);
      if (!event || (!id.empty() && std::ranges::count(event->belief_ids(), id) == 0)) continue;
      if (page.full()) {
        response->set_next_page_token(EncodePageToken(kHistoryList, {revision, index}));
        return absl::OutOfRangeError("the page is full");
      }
      page.Count(*event);
      *response->add_events() = *std::move(event);
    }
    return call.Check();
  };
  absl::Status status = ReadRecords(sessions_->log(), entry.uid, start.first, entry.last_revision, list, id);
  return response->next_page_token().empty() ? status : absl::OkStatus();
}

}  // namespace forge::session
