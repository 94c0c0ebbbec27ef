// Parts against their total, and shares against 100%.
#pragma once

#include <span>
#include <vector>

#include "server/detect/rules/conflict.h"

namespace forge::detect {

// The sums that `belief` takes part in, among firm neighbours of the same moment.
std::vector<Conflict> BrokenSums(const SessionView& session, Node belief, std::span<const Node> neighbours);

}  // namespace forge::detect
