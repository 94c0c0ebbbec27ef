// Engine::ListSessions: the overviews of the sessions that a caller may read.
#include <algorithm>
#include <tuple>
#include <vector>

#include "server/api/errors.h"
#include "server/engine/sessions.h"
#include "server/query/paging.h"

namespace forge::session {
namespace {

// By name, every rank is 0.
struct Place {
  uint64_t rank = 0;
  const storage::SessionEntry* entry = nullptr;

  auto key() const { return std::tie(rank, entry->name); }
};

uint64_t RankByActivity(const v1::Session& session) {
  return ~static_cast<uint64_t>(session.last_activity().seconds() * 1'000'000 + session.last_activity().nanos() / 1000);
}

}  // namespace

absl::Status Engine::ListSessions(const v1::ListSessionsRequest& request, const Call& call,
                                  v1::ListSessionsResponse* response) {
  FORGE_RETURN_IF_ERROR(sessions_->Admit(call));
  const std::string_view list = request.latest_first() ? "sessions by activity" : "sessions";
  FORGE_ASSIGN_OR_RETURN(const std::optional<Cursor> cursor, DecodePageToken(list, request.page_token()));
  FORGE_ASSIGN_OR_RETURN(const std::vector<storage::SessionEntry> entries,
                         FromStorageRead(sessions_->log().ListAll(request.prefix())));
  std::vector<Place> places;
  for (const storage::SessionEntry& entry : entries) {
    if (!entry.name.starts_with(call.session_prefix)) continue;
    places.push_back({.entry = &entry});
    if (!request.latest_first()) continue;
    v1::Session overview;
    FORGE_RETURN_IF_ERROR(sessions_->directory().ViewOverview(entry, call, &overview));
    places.back().rank = RankByActivity(overview);
  }
  if (request.latest_first()) std::ranges::sort(places, {}, &Place::key);
  response->set_total(places.size());
  response->set_author(call.author);
  response->set_read_only(call.read_only);

  auto next = cursor ? std::ranges::lower_bound(places, std::tie(cursor->first, cursor->text), {}, &Place::key)
                     : places.begin();
  for (Page page(request.page_size()); next != places.end() && !page.full(); ++next) {
    v1::Session* session = response->add_sessions();
    FORGE_RETURN_IF_ERROR(sessions_->directory().ViewOverview(*next->entry, call, session));
    page.Count(*session);
  }
  if (next != places.end()) {
    response->set_next_page_token(EncodePageToken(list, {.first = next->rank, .text = next->entry->name}));
  }
  return absl::OkStatus();
}

}  // namespace forge::session
