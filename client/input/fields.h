// Sets the fields of the API's messages from text, by the same rules for flags and for files.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"

namespace forge::input {

// Whether two names are the same but for letter case, spaces, hyphens and underscores.
bool SameName(std::string_view a, std::string_view b);

// "measurement-basis" for DEPENDENCY_TYPE_MEASUREMENT_BASIS.
std::string ShortName(const google::protobuf::EnumDescriptor& type, int number);

template <typename Enum>
std::string ShortName(Enum value) {
  return ShortName(*google::protobuf::GetEnumDescriptor<Enum>(), value);
}

// "low, medium, high or critical".
std::string Choices(const google::protobuf::EnumDescriptor& type);

// Text in quotation marks, shortened to suit an error.
std::string Quote(std::string_view text);

// The errors below lack a subject, which the caller puts before them: "must be a number from 0 to 1, not "high"".

// Takes a short name or a full one.
absl::StatusOr<int> ParseEnum(const google::protobuf::EnumDescriptor& type, std::string_view text);
absl::StatusOr<uint64_t> ParseCount(std::string_view text, uint64_t largest);

// Sets a field that is not a message, or appends to it if it is repeated. Numbers must be finite and in their range.
absl::Status SetField(google::protobuf::Message& message, const google::protobuf::FieldDescriptor& field,
                      std::string_view text);

// The message in a field, or a new one at the end of a repeated field.
absl::StatusOr<google::protobuf::Message*> EnterField(google::protobuf::Message& message,
                                                      const google::protobuf::FieldDescriptor& field);

}  // namespace forge::input
