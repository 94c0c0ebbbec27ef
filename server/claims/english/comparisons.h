// The reader's sixth stage, for a clause that sets one thing against another.
#pragma once

#include <vector>

#include "server/claims/english/assertions.h"

namespace forge::claims {

// "A is faster than B", "A ran before B", "A matches B", "A is 6.7x B". Empty when the clause compares nothing.
std::vector<Draft> Comparisons(const Clause& clause);

}  // namespace forge::claims
