#include "client/input/fields.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "server/base/utf8.h"

namespace forge::input {
namespace {

using google::protobuf::EnumDescriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

absl::Status MustBe(const std::string& what, std::string_view text) {
  return absl::InvalidArgumentError("must be " + what + ", not " + Quote(text));
}

// Every enum's names begin as that of its first value, X_UNSPECIFIED, does.
std::string_view WithoutPrefix(const google::protobuf::EnumValueDescriptor& value) {
  return std::string_view(value.name()).substr(value.type()->value(0)->name().rfind('_') + 1);
}

absl::StatusOr<double> ParseNumber(const FieldDescriptor& field, std::string_view text) {
  double number = 0;
  const bool finite = absl::SimpleAtod({text.data(), text.size()}, &number) && std::isfinite(number);
  const std::string_view name = field.name();
  if (name == "strength") {
    if (!finite || number <= 0 || number > 1) return MustBe("a number above 0 and up to 1", text);
  } else if (name == "confidence" || name == "threshold" || name == "score" || name == "noise") {
    if (!finite || number < 0 || number > 1) return MustBe("a number from 0 to 1", text);
  } else if (!finite) {
    return MustBe("a number", text);
  }
  return number;
}

absl::Status CheckAlternatives(const Message& message, const FieldDescriptor& field) {
  if (field.real_containing_oneof() == nullptr) return absl::OkStatus();
  const FieldDescriptor* chosen = message.GetReflection()->GetOneofFieldDescriptor(message, field.containing_oneof());
  if (chosen == nullptr || chosen == &field) return absl::OkStatus();
  return absl::InvalidArgumentError("cannot be combined with the " + std::string(chosen->name()) +
                                    " that is also given");
}

}  // namespace

bool SameName(std::string_view a, std::string_view b) {
  const auto skip_separators = [](std::string_view& name) {
    while (!name.empty() && (name[0] == ' ' || name[0] == '-' || name[0] == '_')) name.remove_prefix(1);
  };
  for (;; a.remove_prefix(1), b.remove_prefix(1)) {
    skip_separators(a);
    skip_separators(b);
    if (a.empty() || b.empty()) return a.empty() && b.empty();
    if (absl::ascii_tolower(a[0]) != absl::ascii_tolower(b[0])) return false;
  }
}

std::string ShortName(const EnumDescriptor& type, int number) {
  const auto* value = type.FindValueByNumber(number);
  if (value == nullptr) return std::to_string(number);  // From a newer daemon.
  std::string name(WithoutPrefix(*value));
  for (char& letter : name) letter = letter == '_' ? '-' : absl::ascii_tolower(letter);
  return name;
}

std::string Choices(const EnumDescriptor& type) {
  std::string choices;
  for (int i = 1; i < type.value_count(); ++i) {
    if (i > 1) choices += i + 1 < type.value_count() ? ", " : " or ";
    choices += ShortName(type, type.value(i)->number());
  }
  return choices;
}

std::string Quote(std::string_view text) {
  size_t end = 0;
  while (end < std::min<size_t>(text.size(), 60)) NextCodePoint(text, end);
  return '"' + std::string(text.substr(0, end)) + (end < text.size() ? "…\"" : "\"");
}

absl::StatusOr<int> ParseEnum(const EnumDescriptor& type, std::string_view text) {
  for (int i = 1; i < type.value_count(); ++i) {
    const auto& value = *type.value(i);
    if (SameName(text, WithoutPrefix(value)) || SameName(text, value.name())) return value.number();
  }
  return MustBe(Choices(type), text);
}

absl::StatusOr<uint64_t> ParseCount(std::string_view text, uint64_t largest) {
  uint64_t count = 0;
  if (!absl::SimpleAtoi({text.data(), text.size()}, &count)) return MustBe("a whole number, 0 or more", text);
  if (count > largest) return MustBe("at most " + std::to_string(largest), text);
  return count;
}

absl::Status SetField(Message& message, const FieldDescriptor& field, std::string_view text) {
  if (absl::Status status = CheckAlternatives(message, field); !status.ok()) return status;
  const auto& reflection = *message.GetReflection();
  const auto store = [&](const auto& parsed, auto set) {
    if (parsed.ok()) (reflection.*set)(&message, &field, *parsed);
    return parsed.status();
  };
  using Reflection = google::protobuf::Reflection;
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
      if (!IsUtf8(text)) return absl::InvalidArgumentError("is not valid UTF-8");
      field.is_repeated() ? reflection.AddString(&message, &field, std::string(text))
                          : reflection.SetString(&message, &field, std::string(text));
      return absl::OkStatus();
    case FieldDescriptor::CPPTYPE_ENUM:
      return store(ParseEnum(*field.enum_type(), text),
                   field.is_repeated() ? &Reflection::AddEnumValue : &Reflection::SetEnumValue);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return store(ParseNumber(field, text), &Reflection::SetDouble);
    case FieldDescriptor::CPPTYPE_INT32:
      return store(ParseCount(text, std::numeric_limits<int32_t>::max()), &Reflection::SetInt32);
    case FieldDescriptor::CPPTYPE_UINT32:
      return store(ParseCount(text, std::numeric_limits<uint32_t>::max()), &Reflection::SetUInt32);
    case FieldDescriptor::CPPTYPE_UINT64:
      return store(ParseCount(text, std::numeric_limits<uint64_t>::max()), &Reflection::SetUInt64);
    case FieldDescriptor::CPPTYPE_BOOL: {
      bool truth = false;
      if (!absl::SimpleAtob({text.data(), text.size()}, &truth)) return MustBe("true or false", text);
      reflection.SetBool(&message, &field, truth);
      return absl::OkStatus();
    }
    default:
      return MustBe("an object", text);
  }
}

absl::StatusOr<Message*> EnterField(Message& message, const FieldDescriptor& field) {
  if (field.message_type() == nullptr) return absl::InvalidArgumentError("cannot be an object");
  if (absl::Status status = CheckAlternatives(message, field); !status.ok()) return status;
  const auto& reflection = *message.GetReflection();
  return field.is_repeated() ? reflection.AddMessage(&message, &field) : reflection.MutableMessage(&message, &field);
}

}  // namespace forge::input
