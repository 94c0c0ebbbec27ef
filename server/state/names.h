// How kinds, outcomes, severities and times are shown, in events and everywhere else.
#pragma once

#include <cstdint>
#include <string_view>

#include "forge/v1/contradiction.pb.h"
#include "server/graph/belief.h"

namespace forge::session {

std::string_view KindName(graph::Kind kind);
// "failed", "worked", ... Empty for a belief that is no attempt.
std::string_view OutcomeName(v1::AttemptOutcome outcome);
// "Critical", "High", ...
std::string_view SeverityName(v1::Severity severity);

void ViewTime(int64_t micros, google::protobuf::Timestamp* view);

}  // namespace forge::session
