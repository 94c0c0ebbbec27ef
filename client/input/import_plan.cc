#include "client/input/import_plan.h"

#include <algorithm>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "client/input/fields.h"

namespace forge::input {
namespace {

// For each entry, some of the entries that it names.
using Links = std::vector<std::vector<size_t>>;

struct References {
  Links premises;
  // The premises, and what it refutes, confirms or reverts.
  Links all;
};

absl::StatusOr<References> FindReferences(const std::vector<Entry>& entries) {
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
  References references{.premises = Links(entries.size()), .all = Links(entries.size())};
  for (size_t i = 0; i < entries.size(); ++i) {
    const v1::NewBelief& belief = entries[i].belief;
    const auto add = [&](std::string_view id) {
      if (const auto found = positions.find(id); found != positions.end()) references.all[i].push_back(found->second);
    };
    for (const v1::Dependency& dependency : belief.depends_on()) add(dependency.id());
    std::ranges::for_each(belief.source().deduction().from(), add);
    references.premises[i] = references.all[i];
    for (const auto* ids : {&belief.refutes(), &belief.confirms(), &belief.reverts()}) std::ranges::for_each(*ids, add);
  }
  return references;
}

struct Step {
  size_t entry = 0;
  size_t next_link = 0;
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

enum class Cycles { kRefuse, kAllow };

// The file's order, with what each belief links to moved before it, as far as cycles let it be.
absl::StatusOr<std::vector<size_t>> LinkedFirst(const std::vector<Entry>& entries, const Links& links, Cycles cycles) {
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
      if (step.next_link == links[step.entry].size()) {
        marks[step.entry] = Mark::kPlaced;
        order.push_back(step.entry);
        path.pop_back();
        continue;
      }
      const size_t linked = links[step.entry][step.next_link++];
      if (marks[linked] == Mark::kOnPath && cycles == Cycles::kRefuse) return CycleError(entries, path, linked);
      enter(linked);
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

// Cuts `order` into batches, but never between a belief and a later one that it links to.
std::vector<Batch> Divide(const std::vector<Entry>& entries, const Links& links, const std::vector<size_t>& order,
                          BatchSize size) {
  std::vector<size_t> rank(entries.size());
  for (size_t i = 0; i < order.size(); ++i) rank[order[i]] = i;

  std::vector<Batch> batches;
  size_t batch_begin = 0;  // These two are ranks.
  size_t needed_end = 0;
  size_t items = 0;
  size_t bytes = 0;
  for (const size_t i : order) {
    const size_t own_items = 1 + links[i].size();
    const size_t own_bytes = entries[i].belief.ByteSizeLong();
    const bool full = items + own_items > size.beliefs_and_edges || bytes + own_bytes > size.bytes;
    if (batches.empty() || (full && rank[i] >= needed_end)) {
      batches.emplace_back();
      batch_begin = rank[i];
      items = bytes = 0;
    }
    items += own_items;
    bytes += own_bytes;
    batches.back().entries.push_back(i);
    for (const size_t linked : links[i]) {
      needed_end = std::max(needed_end, rank[linked] + 1);
      if (rank[linked] < batch_begin) batches.back().named_earlier.push_back(linked);
    }
  }
  for (auto& [members, earlier] : batches) {
    std::sort(members.begin(), members.end());
    std::sort(earlier.begin(), earlier.end());
    earlier.erase(std::unique(earlier.begin(), earlier.end()), earlier.end());
  }
  return batches;
}

}  // namespace

absl::StatusOr<std::vector<Batch>> PlanImport(const std::vector<Entry>& entries, BatchSize size) {
  const auto references = FindReferences(entries);
  if (!references.ok()) return references.status();
  auto order = LinkedFirst(entries, references->premises, Cycles::kRefuse);
  // Other cycles can be sound: a hypothesis may rest on the observation that confirms it.
  if (order.ok()) order = LinkedFirst(entries, references->all, Cycles::kAllow);
  if (!order.ok()) return order.status();

  std::vector<Batch> batches = Divide(entries, references->all, *order, size);
  if (absl::Status status = CheckChosenIds(entries, batches); !status.ok()) return status;
  return batches;
}

}  // namespace forge::input
