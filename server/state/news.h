// The events that a write's reply passes on to an author who has been away.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "forge/v1/commit.pb.h"

namespace forge::session {

// Each list in an Outcome holds at most this many entries.
inline constexpr size_t kOutcomeListSize = 20;

class News {
 public:
  // Events arrive in the order of their revisions.
  void AddForAll(v1::Event event);
  void AddFor(std::span<const std::string_view> authors, v1::Event event);

  // Fills in the news of the revisions after `seen` and up to `last`, in time that does not depend on their number.
  void Tell(std::string_view author, uint64_t seen, uint64_t last, v1::Outcome* outcome) const;

 private:
  using Feed = std::vector<const v1::Event*>;

  std::deque<v1::Event> events_;
  Feed for_all_;
  absl::flat_hash_map<std::string_view, Feed> by_author_;
};

}  // namespace forge::session
