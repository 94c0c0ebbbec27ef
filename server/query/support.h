// What the queries share: paging through a sorted list, and giving up when the caller does.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "server/api/call.h"
#include "server/api/errors.h"
#include "server/graph/traversal.h"
#include "server/query/paging.h"

namespace forge::session::query {

// Runs a long computation, which takes a graph::Cancelled and returns nothing once that has said true.
template <typename Work, typename Result = typename std::invoke_result_t<Work, graph::Cancelled>::value_type>
absl::StatusOr<Result> WhileWanted(const Call& call, Work work) {
  absl::Status status;
  std::optional<Result> result = work([&] {
    status = call.Check();
    return !status.ok();
  });
  if (!result) return status;
  return *std::move(result);
}

// Serves the page that `request` asks for, of a list of `size` entries. `place(i)` is the Cursor of entry i, and rises
// with i. `view(i)` adds entry i to the response and returns it.
//
// A token holds a place and not an index, so entries that come and go between pages make no others repeat or vanish.
template <typename Request, typename Response, typename Place, typename View>
absl::Status ServePage(std::string_view list, const Request& request, size_t size, Place place, View view,
                       Response* response) {
  FORGE_ASSIGN_OR_RETURN(const std::optional<Cursor> start, DecodePageToken(list, request.page_token()));
  size_t next = 0;
  for (size_t end = start ? size : 0; next < end;) {
    const size_t middle = next + (end - next) / 2;
    const Cursor at = place(middle);
    if (std::tie(at.first, at.second, at.text) < std::tie(start->first, start->second, start->text)) {
      next = middle + 1;
    } else {
      end = middle;
    }
  }
  for (Page page(request.page_size()); next < size && !page.full(); ++next) page.Count(*view(next));
  if (next < size) response->set_next_page_token(EncodePageToken(list, place(next)));
  response->set_total(size);
  return absl::OkStatus();
}

}  // namespace forge::session::query
