// The commands that were run in a session, and what one run's record says beside another's.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "forge/v1/belief.pb.h"
#include "server/graph/belief.h"

namespace forge::session {

class RunTable {
 public:
  // A search among runs looks at no more than the latest so many.
  static constexpr size_t kLookBack = 64;

  // Beliefs must come in their order.
  void Add(graph::Node belief, const v1::Run& run);

  bool empty() const { return all_.empty(); }
  // Oldest first.
  std::span<const graph::Node> latest() const;
  // The latest runs of the same command in the same folder that were recorded before `end`, oldest first.
  std::span<const graph::Node> Like(const v1::Run& run, graph::Node end = graph::kNoNode) const;

 private:
  std::vector<graph::Node> all_;
  absl::flat_hash_map<uint64_t, std::vector<graph::Node>> by_command_;
};

inline bool Passed(const v1::Run& run) {
  return !run.unfinished() && run.exit_status() == 0 && run.tests().failed() == 0;
}
inline bool RanNoTest(const v1::Run& run) {
  return run.has_tests() && run.tests().passed() == 0 && run.tests().failed() == 0;
}

// Whether the tree that the run saw had this fingerprint.
bool Saw(const v1::Run& run, const std::string& fingerprint);
// Empty unless both have a fingerprint of one work tree.
std::optional<bool> OnSameTree(const v1::Run& earlier, const v1::Run& later);

}  // namespace forge::session
