// The actions that change state, arranged so that those which can touch a claim are found without passing the rest.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "server/claims/model/reading.h"
#include "server/graph/belief.h"

namespace forge::detect {

class Changes {
 public:
  using List = std::span<const graph::Node>;  // Ascending.

  void Add(graph::Node action, const claims::Reading& reading);
  void Remove(graph::Node action, const claims::Reading& reading);

  bool contains(graph::Node belief) const;
  List all() const { return Find(kAll); }
  // Those that do not say what they affect, and so can have changed anything.
  List unscoped() const { return Find(kUnscoped); }
  // Appends lists that between them hold each change with a word, in its statement, its claims or what it affects, that
  // the reading has too.
  void AppendMentioning(const claims::Reading& reading, std::vector<List>& lists) const;

 private:
  static constexpr uint64_t kAll = 0;
  static constexpr uint64_t kUnscoped = 1;

  static std::vector<uint64_t> Listings(const claims::Reading& reading);
  List Find(uint64_t key) const;

  absl::flat_hash_map<uint64_t, absl::InlinedVector<graph::Node, 4>> lists_;
};

}  // namespace forge::detect
