// Pages of a list. A cursor names a place in the list's own order, so it stays valid while others write.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/message_lite.h"

namespace forge::session {

// Each list gives the parts its own meaning. A token can be forged, so check a part before using it as an index.
struct Cursor {
  uint64_t first = 0;
  uint64_t second = 0;
  std::string text;
};

// `list` names the list and its order, so that a token from another is refused.
std::string EncodePageToken(std::string_view list, const Cursor& cursor);
// No cursor for the empty token, which asks for the first page.
absl::StatusOr<std::optional<Cursor>> DecodePageToken(std::string_view list, std::string_view token);

// A requested count, where 0 means `usual` and nothing exceeds `most`.
constexpr uint32_t ClampCount(uint32_t requested, uint32_t usual, uint32_t most) {
  if (requested == 0) return usual;
  return requested < most ? requested : most;
}

// Says when a reply holds enough: the entries asked for, or as many bytes as safely fit in a gRPC message.
class Page {
 public:
  explicit Page(uint32_t page_size) : room_(ClampCount(page_size, 50, 1000)) {}

  bool full() const { return room_ == 0 || bytes_ >= kEnoughBytes; }
  // How many more entries it takes at most.
  uint32_t room() const { return room_; }

  // Counts an entry once it is filled in. Requires !full().
  void Count(const google::protobuf::MessageLite& entry) {
    --room_;
    bytes_ += entry.ByteSizeLong();
  }

 private:
  static constexpr size_t kEnoughBytes = 1 << 20;

  uint32_t room_;
  size_t bytes_ = 0;
};

}  // namespace forge::session
