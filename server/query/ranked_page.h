// What the search of one session and the search of all have in common.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "forge/v1/belief_service.pb.h"
#include "server/api/errors.h"
#include "server/base/text.h"
#include "server/query/paging.h"
#include "server/search/text_index.h"

namespace forge::session {

// A search, and the page of it that is wanted.
class RankedPage {
 public:
  static absl::StatusOr<RankedPage> For(const v1::SearchBeliefsRequest& request, const claims::Vocabulary& vocabulary) {
    if (!IsUtf8(request.query())) return InvalidField("query", "is not valid UTF-8");
    RankedPage page;
    if (request.query().size() <= kMostQueryBytes) page.query_ = search::KeywordsOf(request.query(), vocabulary);
    if (request.query().size() > kMostQueryBytes || page.query_.size() > kMostKeywords) {
      return InvalidField("query", "has more than 64 words; keep the rarest");
    }
    if (page.query_.size() == 0) {
      return InvalidField("query", "has no word to search for; give a name or a term, such as \"cache\"");
    }
    FORGE_ASSIGN_OR_RETURN(page.cursor_, DecodePageToken(kList, request.page_token()));
    page.size_ = ClampCount(request.page_size(), request.all_sessions() ? 10 : 50, 1000);
    return page;
  }

  const search::Keywords& query() const { return query_; }

  // How many of the index's texts to search. Later pages leave out what has been added since the first, because that
  // would change the rarity of words, and with it the order.
  uint32_t End(size_t texts) const { return cursor_ ? std::min<uint64_t>(cursor_->second, texts) : texts; }

  // The matches of this page, best first, and of equals those that `lateness` puts highest.
  template <typename Lateness>
  std::span<const search::Match> Select(std::vector<search::Match>& matches, Lateness lateness) const {
    const size_t first = std::min<uint64_t>(offset(), matches.size());
    const size_t last = std::min(first + size_, matches.size());
    std::ranges::partial_sort(matches, matches.begin() + last, [&](const search::Match& a, const search::Match& b) {
      return a.score != b.score ? a.score > b.score : lateness(a.text) > lateness(b.text);
    });
    return std::span(matches).subspan(first, last - first);
  }

  // Call it once the response has its beliefs, which may be fewer than were selected.
  void Finish(size_t matches, uint32_t end, v1::SearchBeliefsResponse* response) const {
    response->set_total(matches);
    const uint64_t next = std::min<uint64_t>(offset(), matches) + response->beliefs_size();
    if (next < matches) response->set_next_page_token(EncodePageToken(kList, {next, end}));
  }

 private:
  static constexpr std::string_view kList = "ranked search";
  static constexpr size_t kMostKeywords = 64;
  static constexpr size_t kMostQueryBytes = 16 << 10;

  uint64_t offset() const { return cursor_ ? cursor_->first : 0; }

  search::Keywords query_;
  std::optional<Cursor> cursor_;
  size_t size_ = 0;
};

}  // namespace forge::session
