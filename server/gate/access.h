// The one check of who may call what.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "server/api/methods.h"
#include "server/gate/tokens.h"

namespace forge::gate {

// What the caller may do, if that includes `access`. `authorization` is the header of that name, or empty. Without
// `tokens`, everyone may do everything.
absl::StatusOr<Grant> Authorize(const Tokens* tokens, std::string_view authorization, Access access);

}  // namespace forge::gate
