#include "client/errors.h"

#include <cstdlib>

#include "absl/strings/cord.h"

namespace forge::client {
namespace {

constexpr char kReason[] = "forge.v1/reason";
constexpr char kItem[] = "forge.v1/item";
constexpr char kField[] = "forge.v1/field";
constexpr char kRequestId[] = "forge.v1/request-id";

}  // namespace

ErrorDetails DetailsOf(const absl::Status& failure) {
  const auto payload = [&](const char* key) { return std::string(failure.GetPayload(key).value_or(absl::Cord())); };
  ErrorDetails details{.item = std::strtoull(payload(kItem).c_str(), nullptr, 10),
                       .field = payload(kField),
                       .unsettled_request_id = payload(kRequestId)};
  std::ignore = v1::ErrorReason_Parse(payload(kReason), &details.reason);
  return details;
}

absl::Status WithDetails(absl::Status failure, const ErrorDetails& details) {
  const auto attach = [&](const char* key, absl::string_view value) { failure.SetPayload(key, absl::Cord(value)); };
  attach(kReason, v1::ErrorReason_Name(details.reason));
  attach(kItem, std::to_string(details.item));
  attach(kField, details.field);
  attach(kRequestId, details.unsettled_request_id);
  return failure;
}

}  // namespace forge::client
