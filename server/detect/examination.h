// Runs every rule on one belief.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "server/detect/detector.h"
#include "server/detect/model/session_view.h"

namespace forge::detect {

Examination Examine(const SessionView& session, Node belief, Detail detail, Budget& budget);

// Whether the rules find exactly these beliefs in conflict, leaving their confidences aside.
std::optional<bool> InConflict(const SessionView& session, std::span<const Node> members, Budget& budget);

}  // namespace forge::detect
