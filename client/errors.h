// What a failed call says besides its code and message. Branch on the reason, and show the message.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "forge/v1/error.pb.h"

namespace forge::client {

struct ErrorDetails {
  // Unspecified when there was no answer from a daemon.
  v1::ErrorReason reason = v1::ERROR_REASON_UNSPECIFIED;
  // In a batch, the position of the item at fault, counted from 1. Otherwise 0.
  size_t item = 0;
  // The field at fault, if there is one.
  std::string field;
  // Set only when a write may or may not have happened. Sending it again with this request id settles that.
  std::string unsettled_request_id;
};

ErrorDetails DetailsOf(const absl::Status& failure);

// The same failure, carrying these details.
absl::Status WithDetails(absl::Status failure, const ErrorDetails& details);

}  // namespace forge::client
