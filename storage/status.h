#pragma once

#include "absl/status/status.h"

// Returns from the calling function unless `expression`, an absl::Status, is OK.
#define STORAGE_RETURN_IF_ERROR(expression)                                 \
  do {                                                                      \
    if (absl::Status status_ = (expression); !status_.ok()) return status_; \
  } while (false)
