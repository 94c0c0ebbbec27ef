// Failures as the API reports them: a canonical code, a stable reason, and the item and field at fault.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "forge/v1/error.pb.h"
#include "server/base/status.h"

namespace forge {

// The reason sets the code. The message should say what to do next; a very long one is cut to fit gRPC's metadata.
absl::Status Error(v1::ErrorReason reason, std::string_view message, std::string_view field = {});

// INVALID_ARGUMENT, with the message "`field` `problem`".
absl::Status InvalidField(std::string_view field, std::string_view problem);

// Blames the item of a batch at `index`, counted from 0. Callers see it counted from 1. OK stays OK.
absl::Status InItem(size_t index, const absl::Status& status);

// Gives a failure of the log its reason. One that has a reason already, and OK, stay as they are.
absl::Status FromStorage(const absl::Status& status);
// The same for a read of the log, which leaves no outcome open.
absl::Status FromStorageRead(const absl::Status& status);
template <typename T>
absl::StatusOr<T> FromStorageRead(absl::StatusOr<T> read) {
  return read.ok() ? std::move(read) : FromStorageRead(read.status());
}

absl::Status SessionNotFound(std::string_view name);
absl::Status BeliefNotFound(std::string_view id, std::string_view field);
absl::Status SessionMoving();
absl::Status ShuttingDown();
absl::Status DeadlinePassed();

// Runs a handler, and turns an exception into a failure.
absl::Status CatchingFaults(absl::FunctionRef<absl::Status()> handler);

struct ErrorDetails {
  v1::ErrorReason reason = v1::ERROR_REASON_INTERNAL;  // Also for a status that Error() did not make.
  std::optional<size_t> item;                          // Counted from 1.
  std::string field;                                   // Printable ASCII.
};
ErrorDetails DetailsOf(const absl::Status& failure);
// Puts a failure together again from its parts.
absl::Status FailureFrom(absl::StatusCode code, std::string_view message, const ErrorDetails& details);
// The details as the names and values of a transport's metadata.
std::vector<std::pair<std::string, std::string>> MetadataOf(const absl::Status& failure);

}  // namespace forge
