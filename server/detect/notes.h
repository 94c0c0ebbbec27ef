// Tells the caller what was understood of a belief, and asks what the rules cannot decide.
#pragma once

#include <span>

#include "server/detect/pairs.h"

namespace forge::detect {

// Fills in the parts of an examination that are only for the reply.
void AddNotes(const Casebook& book, Node belief, std::span<const Node> neighbours,
              std::span<const Encounter> encounters, Examination& examination);

// What the rules make of the pair.
Comparability Compare(const Casebook& book, Node one, Node other);

}  // namespace forge::detect
