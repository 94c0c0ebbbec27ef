#pragma once

#include <string_view>

#include "server/claims/model/claim.h"

namespace forge::detect {

// A law of bounds that some values would break, such as that a mean is at most the maximum.
struct Breach {
  std::string_view law;
  bool heuristic = false;
  const claims::Atom* whole = nullptr;  // The total or the limit, which also bounds narrower things.
};

}  // namespace forge::detect
