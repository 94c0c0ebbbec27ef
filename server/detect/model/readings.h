// The readings of a session's beliefs. All are kept packed, and those in recent use unpacked as well.
#pragma once

#include <cstddef>
#include <deque>
#include <list>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "server/claims/model/reading.h"
#include "server/graph/belief.h"

namespace forge::detect {

class Readings {
 public:
  size_t size() const { return packed_.size(); }
  size_t packed_size(graph::Node belief) const { return packed_[belief].size(); }
  // Stays where it is until Trim(), or until that belief's reading is replaced or removed.
  const claims::Reading& operator[](graph::Node belief) const;

  // A copy that is not kept, for a pass over many.
  claims::Reading Unpack(graph::Node belief) const;

  // Nothing is unpacked until it is used. What is malformed then reads as saying nothing.
  void Append(std::string_view packed);
  void Replace(graph::Node belief, std::string_view packed);
  void RemoveLast();

  // Lets go of the unpacked readings that have long been unused.
  void Trim() const;

  size_t estimated_bytes() const { return packed_bytes_ + unpacked_bytes_; }

 private:
  using Unpacked = std::list<std::pair<graph::Node, claims::Reading>>;

  const claims::Reading& Keep(graph::Node belief, claims::Reading reading) const;
  void Forget(graph::Node belief) const;

  std::deque<std::string> packed_;
  size_t packed_bytes_ = 0;
  mutable size_t unpacked_bytes_ = 0;
  mutable Unpacked unpacked_;  // The last used comes first.
  mutable absl::flat_hash_map<graph::Node, Unpacked::iterator> places_;
};

}  // namespace forge::detect
