#include "server/state/names.h"

#include <array>

namespace forge::session {

std::string_view KindName(graph::Kind kind) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"belief", "observation", "inference", "assumption", "action", "expectation", "hypothesis"});
  const auto number = static_cast<size_t>(kind);
  return kNames[number < kNames.size() ? number : 0];
}

std::string_view OutcomeName(v1::AttemptOutcome outcome) {
  constexpr auto kNames = std::to_array<std::string_view>({"", "pending", "worked", "failed", "reverted"});
  return kNames[outcome];
}

std::string_view SeverityName(v1::Severity severity) {
  constexpr auto kNames = std::to_array<std::string_view>({"Unrated", "Low", "Medium", "High", "Critical"});
  return kNames[v1::Severity_IsValid(severity) ? severity : 0];
}

void ViewTime(int64_t micros, google::protobuf::Timestamp* view) {
  view->set_seconds(micros / 1'000'000);
  view->set_nanos(static_cast<int32_t>(micros % 1'000'000 * 1000));
}

}  // namespace forge::session
