// Ranked search over numbered texts. It holds their keywords, and not the texts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "server/base/memory.h"
#include "server/search/keywords.h"

namespace forge::search {

struct Match {
  uint32_t text = 0;
  float score = 0;
};

// Not thread-safe.
class TextIndex {
 public:
  size_t size() const { return lengths_.size(); }
  size_t estimated_bytes() const { return TableBytes(texts_) + listings_ * sizeof(uint32_t); }

  // The text gets the number size().
  void Add(const Keywords& keywords);

  // The texts before `end` that have any keyword of the query, in ascending order. A text scores the rarity of each
  // that it has. Only those that `admits` accepts count, even for rarity, and `admitted` says how many there are.
  std::vector<Match> Find(const Keywords& query, uint32_t end, absl::FunctionRef<bool(uint32_t)> admits,
                          size_t admitted) const;

 private:
  absl::flat_hash_map<Keyword, absl::InlinedVector<uint32_t, 4>> texts_;
  std::vector<uint16_t> lengths_;
  size_t listings_ = 0;
};

}  // namespace forge::search
