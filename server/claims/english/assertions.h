// The reader's sixth stage, for a clause about one thing: its number, its value, or its truth.
#pragma once

#include <vector>

#include "server/claims/english/parse.h"
#include "server/claims/model/claim.h"

namespace forge::claims {

// A claim in the making. Its frame comes later, from the word that gave its value.
struct Draft {
  Claim claim;
  const Word* value = nullptr;
};

// The claims of a clause, the main one first.
std::vector<Draft> Assertions(Clause clause);

}  // namespace forge::claims
