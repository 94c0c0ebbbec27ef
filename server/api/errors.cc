// Every way in which a call fails: errors.h, and the refusals of limits.h and call.h.
#include "server/api/errors.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/strings/cord.h"
#include "server/api/call.h"
#include "server/api/limits.h"
#include "server/base/text.h"

namespace forge {
namespace {

// gRPC may triple a message by escaping it, and all of a reply's metadata must fit in 8 KiB.
constexpr size_t kMessageBytes = 2000;

constexpr char kReasonKey[] = "forge/reason";
constexpr char kItemKey[] = "forge/item";
constexpr char kFieldKey[] = "forge/field";

absl::StatusCode CodeOf(v1::ErrorReason reason) {
  switch (reason) {
    case v1::ERROR_REASON_INVALID_FIELD:
    case v1::ERROR_REASON_INVALID_CLAIM:
    case v1::ERROR_REASON_REQUEST_ID_REUSED:
      return absl::StatusCode::kInvalidArgument;
    case v1::ERROR_REASON_SESSION_NOT_FOUND:
    case v1::ERROR_REASON_BELIEF_NOT_FOUND:
    case v1::ERROR_REASON_DEPENDENCY_NOT_FOUND:
    case v1::ERROR_REASON_CONTRADICTION_NOT_FOUND:
    case v1::ERROR_REASON_CHECKPOINT_NOT_FOUND:
      return absl::StatusCode::kNotFound;
    case v1::ERROR_REASON_ALREADY_EXISTS:
      return absl::StatusCode::kAlreadyExists;
    case v1::ERROR_REASON_CYCLE:
    case v1::ERROR_REASON_WRONG_STATE:
      return absl::StatusCode::kFailedPrecondition;
    case v1::ERROR_REASON_STALE_REVISION:
      return absl::StatusCode::kAborted;
    case v1::ERROR_REASON_LIMIT_EXCEEDED:
      return absl::StatusCode::kResourceExhausted;
    case v1::ERROR_REASON_OUTCOME_UNKNOWN:
    case v1::ERROR_REASON_SHUTTING_DOWN:
    case v1::ERROR_REASON_STORE_AWAY:
    case v1::ERROR_REASON_SESSION_MOVING:
      return absl::StatusCode::kUnavailable;
    case v1::ERROR_REASON_DAMAGED_DATA:
      return absl::StatusCode::kDataLoss;
    case v1::ERROR_REASON_BAD_TOKEN:
      return absl::StatusCode::kUnauthenticated;
    case v1::ERROR_REASON_ACCESS_DENIED:
      return absl::StatusCode::kPermissionDenied;
    case v1::ERROR_REASON_CANCELLED:
      return absl::StatusCode::kCancelled;
    default:
      return absl::StatusCode::kInternal;
  }
}

// The Cord is made from a view: Debian's Abseil has no symbol for its constructor from a string that clang can link.
void SetPayload(absl::Status& status, const char* key, std::string_view value) {
  status.SetPayload(key, absl::Cord(absl::string_view(value.data(), value.size())));
}

absl::Status WithReason(absl::StatusCode code, v1::ErrorReason reason, std::string_view message) {
  absl::Status status(code, Shorten(message, kMessageBytes));
  SetPayload(status, kReasonKey, std::to_string(reason));
  return status;
}

}  // namespace

absl::Status Error(v1::ErrorReason reason, std::string_view message, std::string_view field) {
  absl::Status status = WithReason(CodeOf(reason), reason, message);
  if (!field.empty()) SetPayload(status, kFieldKey, field);
  return status;
}

absl::Status InvalidField(std::string_view field, std::string_view problem) {
  return Error(v1::ERROR_REASON_INVALID_FIELD, fmt::format("{} {}", field, problem), field);
}

absl::Status InItem(size_t index, const absl::Status& status) {
  if (status.ok()) return status;
  const ErrorDetails details = DetailsOf(status);
  absl::Status blamed =
      Error(details.reason, fmt::format("item {}: {}", index + 1, std::string(status.message())), details.field);
  SetPayload(blamed, kItemKey, std::to_string(index + 1));
  return blamed;
}

absl::Status FromStorage(const absl::Status& status) {
  if (status.ok() || status.GetPayload(kReasonKey)) return status;
  const std::string message(status.message());
  switch (status.code()) {
    case absl::StatusCode::kUnavailable:
    case absl::StatusCode::kAborted:
      return Error(v1::ERROR_REASON_OUTCOME_UNKNOWN,
                   message + "; the outcome is unknown, so retry with the same request id");
    case absl::StatusCode::kNotFound:
      return Error(v1::ERROR_REASON_SESSION_NOT_FOUND, message);
    case absl::StatusCode::kAlreadyExists:
      return Error(v1::ERROR_REASON_ALREADY_EXISTS, message);
    case absl::StatusCode::kDataLoss:
      return Error(v1::ERROR_REASON_DAMAGED_DATA, message);
    default:
      return Error(v1::ERROR_REASON_INTERNAL, message);
  }
}

absl::Status FromStorageRead(const absl::Status& status) {
  if (!absl::IsUnavailable(status) || status.GetPayload(kReasonKey)) return FromStorage(status);
  return Error(v1::ERROR_REASON_STORE_AWAY, std::string(status.message()) + "; retry");
}

absl::Status SessionMoving() {
  return Error(v1::ERROR_REASON_SESSION_MOVING, "the session is passing to another daemon; retry");
}

absl::Status SessionNotFound(std::string_view name) {
  return Error(v1::ERROR_REASON_SESSION_NOT_FOUND,
               fmt::format("there is no session {}; `forge-client session list` shows those there are", Quote(name)),
               "session");
}

absl::Status BeliefNotFound(std::string_view id, std::string_view field) {
  return Error(v1::ERROR_REASON_BELIEF_NOT_FOUND,
               fmt::format("there is no belief {} in this session; list or search the beliefs for its id", Quote(id)),
               field);
}

absl::Status ShuttingDown() { return Error(v1::ERROR_REASON_SHUTTING_DOWN, "the daemon is stopping; retry"); }

absl::Status CatchingFaults(absl::FunctionRef<absl::Status()> handler) {
  try {
    return handler();
  } catch (const std::exception& error) {
    return Error(v1::ERROR_REASON_INTERNAL, fmt::format("a fault in Forge; please report it: {}", error.what()));
  }
}

ErrorDetails DetailsOf(const absl::Status& failure) {
  ErrorDetails details;
  if (const auto reason = failure.GetPayload(kReasonKey)) {
    details.reason = static_cast<v1::ErrorReason>(std::stoi(std::string(*reason)));
  }
  if (const auto item = failure.GetPayload(kItemKey)) details.item = std::stoul(std::string(*item));
  if (const auto field = failure.GetPayload(kFieldKey)) details.field = std::string(*field);
  return details;
}

absl::Status FailureFrom(absl::StatusCode code, std::string_view message, const ErrorDetails& details) {
  absl::Status status = WithReason(code, details.reason, message);
  if (details.item) SetPayload(status, kItemKey, std::to_string(*details.item));
  if (!details.field.empty()) SetPayload(status, kFieldKey, details.field);
  return status;
}

absl::Status CheckLimit(const Limits& limits, Limit limit, size_t amount, std::string_view field) {
  if (amount <= limits.*limit) return absl::OkStatus();
  const LimitInfo& info = *std::ranges::find(kLimitTable, limit, &LimitInfo::limit);
  return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
               fmt::format("{}{}{} is past the limit of {} {} ({}); {}", field, field.empty() ? "" : ": ", amount,
                           limits.*limit, info.meaning, info.name, info.remedy),
               field);
}

absl::Status DeadlinePassed() {
  return WithReason(absl::StatusCode::kDeadlineExceeded, v1::ERROR_REASON_CANCELLED,
                    "the deadline passed; allow more time, or ask for less");
}

std::vector<std::pair<std::string, std::string>> MetadataOf(const absl::Status& failure) {
  const ErrorDetails details = DetailsOf(failure);
  std::vector<std::pair<std::string, std::string>> metadata = {
      {"forge-error-reason", v1::ErrorReason_Name(details.reason)}};
  if (details.item) metadata.emplace_back("forge-error-item", std::to_string(*details.item));
  if (!details.field.empty()) metadata.emplace_back("forge-error-field", details.field);
  return metadata;
}

}  // namespace forge
