#include "server/state/news.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

namespace forge::session {

void News::AddForAll(v1::Event event) { for_all_.push_back(&events_.emplace_back(std::move(event))); }

void News::AddFor(std::span<const std::string_view> authors, v1::Event event) {
  if (authors.empty()) return;
  const v1::Event* kept = &events_.emplace_back(std::move(event));
  for (const std::string_view author : authors) by_author_[author].push_back(kept);
}

void News::Tell(std::string_view author, uint64_t seen, uint64_t last, v1::Outcome* outcome) const {
  if (seen >= last) return;
  Feed latest;
  const auto gather = [&](const Feed& feed) {
    const auto begin = std::ranges::upper_bound(feed, seen, {}, &v1::Event::revision);
    auto end = std::ranges::upper_bound(feed, last, {}, &v1::Event::revision);
    outcome->set_total_news(outcome->total_news() + (end - begin));
    for (size_t taken = 0; taken < kOutcomeListSize && end != begin; ++taken) latest.push_back(*--end);
  };
  gather(for_all_);
  if (const auto own = by_author_.find(author); own != by_author_.end()) gather(own->second);

  // Losing a premise matters to its author as much as a High contradiction does.
  const auto importance = [](const v1::Event* event) {
    const v1::Severity severity = event->contradiction_id().empty() ? v1::SEVERITY_HIGH : event->severity();
    return std::tuple(severity, event->revision(), std::string_view(event->summary()));
  };
  std::ranges::sort(latest, std::greater(), importance);
  latest.resize(std::min(latest.size(), kOutcomeListSize));
  for (const v1::Event* event : latest) *outcome->add_news() = *event;
}

}  // namespace forge::session
