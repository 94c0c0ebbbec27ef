// What actions do: whether they change anything, and what they imply about the world afterwards.
#pragma once

#include <vector>

#include "server/claims/english/assertions.h"

namespace forge::claims {

// Whether every verb of the action only looks. An unknown one counts as changing.
bool IsReadOnly(Words words, const Vocabulary& vocabulary);

// What one clause of an action makes true: "set X to 5" that X is 5, "deleted X" that it is gone.
std::vector<Draft> ActionEffects(Words clause, const Vocabulary& vocabulary);

// What follows from a state: normalised weights have an RMS near 1.
std::vector<Draft> StateEffects(const Clause& clause, const Vocabulary& vocabulary);

}  // namespace forge::claims
