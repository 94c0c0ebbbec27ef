// Changing a file of the user's, and keeping the rest of it. An error's message goes after the file's name.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace forge::assistant {

using Json = nlohmann::ordered_json;

inline constexpr std::string_view kByteOrderMark = "\uFEFF";

// An object. Comments are passed over, and a blank text is an empty object.
absl::StatusOr<Json> ParseJson(std::string_view text);
bool HasComments(std::string_view json_text);
// With the indentation and the line endings of `like`. An empty object gives an empty text.
std::string PrintJson(const Json& json, std::string_view like);

absl::StatusOr<Json> ParseToml(std::string_view text);

// The lines that begin and end our part of a text.
struct Markers {
  std::string_view begin;
  std::string_view end;
};

// Puts `body` between the markers, which are added at the end if need be. An empty body takes them away.
absl::StatusOr<std::string> WithBlock(std::string text, Markers markers, const std::string& body);

}  // namespace forge::assistant
