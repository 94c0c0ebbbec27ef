// Which of a clause's numbers it is about, and which are circumstances.
#pragma once

#include <cstdint>

#include "server/claims/english/parse.h"

namespace forge::claims {

// How likely a figure is to be what its clause is about, in rising order.
enum class Prominence : uint8_t { kNone, kAside, kCounted, kAfterPreposition, kTarget, kStated };

Prominence ProminenceOf(const Figure& figure, const Clause& clause);

// The count in "all 14 jobs passed" and "one request took 47 s" only says how many are spoken of.
bool Incidental(const Figure& figure, const Clause& clause);

}  // namespace forge::claims
