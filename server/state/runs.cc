#include "server/state/runs.h"

#include <algorithm>

#include "server/base/hash.h"

namespace forge::session {
namespace {

using graph::Node;

uint64_t HashCommand(const v1::Run& run) {
  uint64_t hash = HashWord(run.folder());
  for (const std::string& word : run.command()) hash = HashWord(word, hash);
  return hash;
}

std::span<const Node> Recent(std::span<const Node> runs) {
  return runs.last(std::min(runs.size(), RunTable::kLookBack));
}

}  // namespace

void RunTable::Add(Node belief, const v1::Run& run) {
  all_.push_back(belief);
  by_command_[HashCommand(run)].push_back(belief);
}

std::span<const Node> RunTable::latest() const { return Recent(all_); }

std::span<const Node> RunTable::Like(const v1::Run& run, Node end) const {
  const auto found = by_command_.find(HashCommand(run));
  if (found == by_command_.end()) return {};
  return Recent({found->second.begin(), std::ranges::lower_bound(found->second, end)});
}

bool Saw(const v1::Run& run, const std::string& fingerprint) {
  return !fingerprint.empty() &&
         (fingerprint == run.work_tree().fingerprint() || fingerprint == run.fingerprint_after());
}

std::optional<bool> OnSameTree(const v1::Run& earlier, const v1::Run& later) {
  if (!earlier.has_work_tree() || earlier.work_tree().root() != later.work_tree().root()) return std::nullopt;
  return Saw(earlier, later.work_tree().fingerprint());
}

}  // namespace forge::session
