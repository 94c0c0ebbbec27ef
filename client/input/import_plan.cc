#include "client/input/import_plan.h"

#include <algorithm>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "client/input/fields.h"

namespace forge::input {
namespace {

// For each entry, the entries on which it depends.
using Premises = std::vector<std::vector<size_t>>;

absl::StatusOr<Premises> FindPremises(const std::vector<Entry>& entries) {
  absl::flat_hash_map<std::string_view, size_t> positions;
  positions.reserve(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    const v1::NewBelief& belief = entries[i].belief;
    if (belief.id().empty()) continue;
    const auto [found, fresh] = positions.try_emplace(belief.id(), i);
    if (const Entry& first = entries[found->second];
        !fresh && first.belief.SerializeAsString() != belief.SerializeAsString()) {
      return ErrorAtLine(entries[i].line, "id " + Quote(belief.id()) + " is taken by another belief, on line " +
                                              std::to_string(first.line));
    }
  }
  Premises premises(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto add = [&](std::string_view id) {
      if (const auto found = positions.find(id); found != positions.end()) premises[i].push_back(found->second);
    };
    for (const v1::Dependency& dependency : entries[i].belief.depends_on()) add(dependency.id());
    for (const std::string& id : entries[i].belief.source().deduction().from()) add(id);
  }
  return premises;
}

struct Step {
  size_t entry = 0;
  size_t next_premise = 0;
};

absl::Status CycleError(const std::vector<Entry>& entries, const std::vector<Step>& path, size_t start) {
  constexpr int kMostShown = 12;
  const auto first = std::find_if(path.begin(), path.end(), [&](const Step& step) { return step.entry == start; });
  const Entry& last = entries[path.back().entry];
  std::string loop = last.belief.id();
  for (auto step = first; step != path.end(); ++step) {
    if (step - first == kMostShown && step + 1 != path.end()) loop += " -> ...";
    if (step - first < kMostShown || step + 1 == path.end()) loop += " -> " + entries[step->entry].belief.id();
  }
  return ErrorAtLine(last.line, "depends_on closes a cycle: " + loop);
}

// The file's order, with each belief's premises moved before it.
absl::StatusOr<std::vector<size_t>> PremisesFirst(const std::vector<Entry>& entries, const Premises& premises) {
  enum class Mark : char { kNew, kOnPath, kPlaced };
  std::vector<Mark> marks(entries.size(), Mark::kNew);
  std::vector<size_t> order;
  std::vector<Step> path;
  const auto enter = [&](size_t entry) {
    if (marks[entry] != Mark::kNew) return;
    marks[entry] = Mark::kOnPath;
    path.push_back({.entry = entry});
  };
  for (size_t root = 0; root < entries.size(); ++root) {
    for (enter(root); !path.empty();) {
      Step& step = path.back();
      if (step.next_premise == premises[step.entry].size()) {
        marks[step.entry] = Mark::kPlaced;
        order.push_back(step.entry);
        path.pop_back();
        continue;
      }
      const size_t premise = premises[step.entry][step.next_premise++];
      if (marks[premise] == Mark::kOnPath) return CycleError(entries, path, premise);
      enter(premise);
    }
  }
  return order;
}

// The daemon numbers beliefs without knowing what later batches hold, and so could take one of their ids.
absl::Status CheckChosenIds(const std::vector<Entry>& entries, const std::vector<Batch>& batches) {
  const Entry* unnamed = nullptr;
  for (const Batch& batch : batches) {
    for (const size_t i : batch.entries) {
      const std::string& id = entries[i].belief.id();
      if (unnamed != nullptr && id.size() > 1 && id[0] == 'b' &&
          std::all_of(id.begin() + 1, id.end(), absl::ascii_isdigit)) {
        return ErrorAtLine(unnamed->line, "id is missing, and in a file this large the daemon might choose " + id +
                                              ", which line " + std::to_string(entries[i].line) + " uses; give it one");
      }
    }
    for (const size_t i : batch.entries) {
      if (unnamed == nullptr && entries[i].belief.id().empty()) unnamed = &entries[i];
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Batch>> PlanImport(const std::vector<Entry>& entries, BatchSize size) {
  const auto premises = FindPremises(entries);
  if (!premises.ok()) return premises.status();
  const auto order = PremisesFirst(entries, *premises);
  if (!order.ok()) return order.status();

  std::vector<Batch> batches;
  std::vector<size_t> batch_of(entries.size());
  size_t items = 0;
  size_t bytes = 0;
  for (const size_t i : *order) {
    const size_t own_items = 1 + (*premises)[i].size();
    const size_t own_bytes = entries[i].belief.ByteSizeLong();
    if (batches.empty() || items + own_items > size.beliefs_and_edges || bytes + own_bytes > size.bytes) {
      batches.emplace_back();
      items = bytes = 0;
    }
    items += own_items;
    bytes += own_bytes;
    batch_of[i] = batches.size();
    batches.back().entries.push_back(i);
    for (const size_t premise : (*premises)[i]) {
      if (batch_of[premise] != batch_of[i]) batches.back().earlier_premises.push_back(premise);
    }
  }
  for (auto& [members, earlier] : batches) {
    std::sort(members.begin(), members.end());
    std::sort(earlier.begin(), earlier.end());
    earlier.erase(std::unique(earlier.begin(), earlier.end()), earlier.end());
  }
  if (absl::Status status = CheckChosenIds(entries, batches); !status.ok()) return status;
  return batches;
}

}  // namespace forge::input
