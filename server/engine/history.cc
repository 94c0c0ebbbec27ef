// Engine::ListHistory: the log as pages of events.
#include <algorithm>
#include <utility>
#include <vector>

#include "server/api/errors.h"
#include "server/engine/records.h"
#include "server/engine/sessions.h"
#include "server/query/paging.h"
#include "server/state/events.h"

namespace forge::session {
namespace {

using Visit = absl::FunctionRef<absl::Status(uint64_t revision, log::Record& record)>;

constexpr uint64_t kMostInBlock = 256;
constexpr size_t kBlockBytes = 1 << 20;

// A log reads forwards, and a read may be a query. So this takes blocks, which grow for as long as they are light.
absl::Status ReadBackwards(const storage::Log& log, std::string_view uid, uint64_t first, uint64_t last,
                           const Call& call, Visit visit, std::string_view mention) {
  for (uint64_t size = 1; last >= std::max<uint64_t>(first, 1);) {
    FORGE_RETURN_IF_ERROR(call.Check());
    const uint64_t start = std::max(first, last - std::min(last, size) + 1);
    std::vector<std::pair<uint64_t, log::Record>> block;
    size_t bytes = 0;
    const auto keep = [&](uint64_t revision, const log::Record& record) {
      bytes += block.emplace_back(revision, record).second.ByteSizeLong();
      return size > 1 && bytes > kBlockBytes ? absl::OutOfRangeError("the block is heavy") : absl::OkStatus();
    };
    const absl::Status read = ReadRecords(log, uid, start, last, keep, mention);
    if (size > 1 && !read.ok()) {  // Or damaged, which should fail only the page that comes to it.
      size = 1;
      continue;
    }
    FORGE_RETURN_IF_ERROR(read);
    for (; !block.empty(); block.pop_back()) FORGE_RETURN_IF_ERROR(visit(block.back().first, block.back().second));
    last = start - 1;
    size = std::min(2 * size, kMostInBlock);
  }
  return absl::OkStatus();
}

}  // namespace

// A cursor holds the revision to go on from, and how many of its changes have been passed.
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
  FORGE_ASSIGN_OR_RETURN(const storage::SessionEntry entry,
                         sessions_->FindAt(request.session(), request.at_revision(), call));
  const bool backwards = request.latest_first();
  const std::string_view order = backwards ? "history backwards" : "history";
  FORGE_ASSIGN_OR_RETURN(const std::optional<Cursor> cursor, DecodePageToken(order, request.page_token()));
  const Cursor start = cursor.value_or(Cursor{backwards ? entry.last_revision : first});
  response->set_revision(entry.last_revision);

  Page page(request.page_size());
  const auto list = [&](uint64_t revision, const log::Record& record) {
    const uint64_t changes = record.changes_size();
    for (uint64_t index = revision == start.first ? start.second : 0; index < changes; ++index) {
      std::optional<v1::Event> event =
          EventOf(record, record.changes(backwards ? changes - 1 - index : index), revision);
      if (!event || (!id.empty() && std::ranges::count(event->belief_ids(), id) == 0)) continue;
      if (page.full()) {
        response->set_next_page_token(EncodePageToken(order, {revision, index}));
        return absl::OutOfRangeError("the page is full");
      }
      page.Count(*event);
      *response->add_events() = *std::move(event);
    }
    return call.Check();
  };
  const storage::Log& log = sessions_->log();
  absl::Status status =
      backwards ? ReadBackwards(log, entry.uid, first, std::min(start.first, entry.last_revision), call, list, id)
                : ReadRecords(log, entry.uid, start.first, entry.last_revision, list, id);
  return response->next_page_token().empty() ? status : absl::OkStatus();
}

}  // namespace forge::session
