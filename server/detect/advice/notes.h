// Tells the caller what was understood of a belief, and asks what the rules cannot decide.
#pragma once

#include <span>

#include "server/detect/rules/pairs.h"

namespace forge::detect {

// Fills in the parts of an examination that are only for the reply.
void AddNotes(const SessionView& session, Node belief, std::span<const Node> neighbours,
              std::span<const Encounter> encounters, Examination& examination);

// What the rules make of the pair.
Comparability Compare(const SessionView& session, Node one, Node other);

}  // namespace forge::detect
