// Any bytes give an error that names a line, or beliefs that the daemon can parse, in batches that it can apply.
#include <cstdint>
#include <cstdlib>
#include <set>

#include "client/input/import_plan.h"

namespace forge::input {
namespace {

void Require(bool condition) {
  if (!condition) std::abort();
}

void CheckError(const absl::Status& status) {
  Require(absl::IsInvalidArgument(status) && status.message().substr(0, 5) == "line ");
}

void CheckPlan(const std::vector<Entry>& entries, const std::vector<Batch>& batches) {
  std::set<std::string> to_come;
  for (const Entry& entry : entries) to_come.insert(entry.belief.id());
  std::set<size_t> placed;
  for (const Batch& batch : batches) {
    for (const size_t i : batch.entries) {
      Require(placed.insert(i).second);
      to_come.erase(entries[i].belief.id());
    }
    for (const size_t i : batch.entries) {
      const v1::NewBelief& belief = entries[i].belief;
      for (const v1::Dependency& edge : belief.depends_on()) Require(!to_come.contains(edge.id()));
      for (const auto* ids : {&belief.refutes(), &belief.confirms(), &belief.reverts()}) {
        for (const std::string& id : *ids) Require(id.empty() || !to_come.contains(id));
      }
    }
  }
  Require(placed.size() == entries.size());
}

void Check(std::string_view bytes) {
  const auto entries = ParseBeliefFile(bytes);
  if (!entries.ok()) return CheckError(entries.status());
  for (const auto& [belief, line] : *entries) {
    Require(line > 0 && !belief.statement().empty() && belief.kind() != v1::BELIEF_KIND_UNSPECIFIED);
    Require(belief.confidence() >= 0 && belief.confidence() <= 1);
    Require(v1::NewBelief().ParseFromString(belief.SerializeAsString()));
  }
  const auto batches = PlanImport(*entries, {.beliefs_and_edges = 3});
  batches.ok() ? CheckPlan(*entries, *batches) : CheckError(batches.status());
}

}  // namespace
}  // namespace forge::input

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  forge::input::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
