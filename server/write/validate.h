// Checks of a request's fields that need no session. Each failure blames `field`, or the field within the message.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "forge/v1/commit.pb.h"
#include "server/api/limits.h"

namespace forge::session {

enum class Presence : uint8_t { kOptional, kRequired };

// One line: the name of a session, an author, a label or a checkpoint.
absl::Status CheckName(const Limits& limits, std::string_view name, std::string_view field, Presence presence);
// Free text, such as a reason.
absl::Status CheckText(const Limits& limits, std::string_view text, std::string_view field, Presence presence);
// From 0 to 1.
absl::Status CheckFraction(double value, std::string_view field);

absl::Status CheckOptions(const Limits& limits, const v1::WriteOptions& options);
absl::Status CheckDependency(const Limits& limits, const v1::Dependency& edge);
// The beliefs that one settles or reverts, or that settle it.
absl::Status CheckIds(const Limits& limits, const google::protobuf::RepeatedPtrField<std::string>& ids,
                      std::string_view field);
// Written claims, or affected names.
absl::Status CheckTexts(const Limits& limits, const google::protobuf::RepeatedPtrField<std::string>& texts,
                        std::string_view field);
absl::Status CheckNewBelief(const Limits& limits, const v1::NewBelief& belief);

}  // namespace forge::session
