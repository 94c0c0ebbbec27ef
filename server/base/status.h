// Passing failures on.
#pragma once

#include <utility>

#include "absl/status/status.h"

// Returns a failed absl::Status from the enclosing function.
#define FORGE_RETURN_IF_ERROR(expression) FORGE_PASS_ON(FORGE_JOIN(forge_status_, __COUNTER__), expression)

// Unwraps an absl::StatusOr into `target`, which may be a declaration, or returns its failure.
#define FORGE_ASSIGN_OR_RETURN(target, expression) \
  FORGE_UNWRAP(FORGE_JOIN(forge_result_, __COUNTER__), target, expression)

// Each use has a variable of its own, so that one inside a lambda of another shadows nothing.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared, not evaluated.
#define FORGE_PASS_ON(status, expression)                                \
  do {                                                                   \
    if (absl::Status status = (expression); !status.ok()) return status; \
  } while (false)
#define FORGE_UNWRAP(result, target, expression) \
  auto result = (expression);                    \
  if (!result.ok()) return result.status();      \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define FORGE_JOIN(a, b) FORGE_JOIN_EXPANDED(a, b)
#define FORGE_JOIN_EXPANDED(a, b) a##b
