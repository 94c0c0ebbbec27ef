// Two beliefs, claim against claim, leaving time aside.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "server/claims/values.h"
#include "server/detect/casebook.h"

namespace forge::detect {

// Two claims that are about the same thing.
struct Encounter {
  Testimony earlier;
  Testimony later;
  claims::Agreement agreement = claims::Agreement::kIncomparable;
  std::string_view law;  // When they are different statistics of it, the law of bounds that they break.
  bool heuristic = false;
  bool pinned = false;  // They are of one run, commit or time, which no action can change.
};

// An observation that tells of a change, or takes a step in an argument, is no second measurement.
bool Narrated(const Casebook& book, Node earlier, Node later);

// Conflicts come first. `earlier` may be `later` itself, whose claims can then only break a law.
std::vector<Encounter> Encounters(const Casebook& book, Node earlier, Node later);

}  // namespace forge::detect
