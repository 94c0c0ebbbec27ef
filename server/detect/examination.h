// Runs every rule on one belief.
#pragma once

#include <span>
#include <vector>

#include "server/detect/casebook.h"
#include "server/detect/detector.h"

namespace forge::detect {

Examination Examine(const Casebook& book, Node belief, Detail detail, Budget& budget);

// Whether the rules find exactly these beliefs in conflict, leaving their confidences aside.
bool InConflict(const Casebook& book, std::span<const Node> members, Budget& budget);

}  // namespace forge::detect
