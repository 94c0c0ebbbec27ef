// Every written claim of a session, by what it is about. Unlike the index of words it has no window: a lookup reaches
// each earlier claim on the same thing, and few others.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "server/base/memory.h"
#include "server/claims/model/reading.h"
#include "server/graph/belief.h"

namespace forge::detect {

class WrittenIndex {
 public:
  // Each has lists of its own, so that none buries another.
  enum class Source : uint8_t { kObserved, kGeneral, kRelation };

  struct Entry {
    graph::Node belief = 0;
    uint64_t claim = 0;  // Equal for claims that say the same.
  };
  using List = std::span<const Entry>;  // Ascending.

  // A `general` belief is no observation.
  void Add(graph::Node belief, const claims::Reading& reading, bool general);
  void Remove(graph::Node belief, const claims::Reading& reading, bool general);

  // Between them, these hold each claim from that source whose scope is the topic's, covers it or is covered by it. For
  // a topic with a `*` they may hold others on its name too.
  absl::InlinedVector<List, 2> About(const claims::Topic& topic, Source source) const;
  // Those on the topic's name, in any scope.
  List Named(const claims::Topic& topic, Source source) const;
  // The beliefs that have a written claim. Ascending.
  std::span<const graph::Node> beliefs() const { return beliefs_; }

  size_t estimated_bytes() const { return TableBytes(lists_) + TableBytes(shapes_) + listed_bytes_; }

 private:
  // The keys of a scope, each with whether its value is `*`.
  using Shape = std::vector<std::pair<std::string, bool>>;

  template <typename Visit>
  static void ForEachListing(const claims::Reading& reading, bool general, Visit visit);
  List Find(uint64_t key) const;

  absl::flat_hash_map<uint64_t, absl::InlinedVector<Entry, 1>> lists_;
  absl::flat_hash_map<uint64_t, std::vector<Shape>> shapes_;  // For each name and source, those ever used.
  std::vector<graph::Node> beliefs_;
  size_t listed_bytes_ = 0;
};

}  // namespace forge::detect
