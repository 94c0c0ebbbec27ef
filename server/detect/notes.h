// Tells the caller what was understood of a belief, and what the rules left undecided.
#pragma once

#include <span>

#include "server/detect/pairs.h"

namespace forge::detect {

// Fills in the parts of an examination that are only for the reply.
void AddNotes(const Casebook& book, Node belief, std::span<const Node> neighbours,
              std::span<const Encounter> encounters, Examination& examination);

// The share of their words that two beliefs have in common, from 0 to 1.
double Similarity(const Casebook& book, Node one, Node other);

// Why the two should not be put to a judge, or kUndecided.
Comparability Compare(const Casebook& book, Node one, Node other);

}  // namespace forge::detect
