// Two beliefs, claim against claim, leaving time aside.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "server/claims/model/values.h"
#include "server/detect/model/session_view.h"

namespace forge::detect {

// Two claims that are, or may be, about the same thing.
struct Encounter {
  BeliefClaim earlier;
  BeliefClaim later;
  claims::Agreement agreement = claims::Agreement::kIncomparable;
  std::string_view law;  // When they are different statistics of it, the law of bounds that they break.
  bool heuristic = false;
  bool pinned = false;  // They are of one run or commit, which no action can change.
  bool plain = true;    // Otherwise they are prose that may well be about two things.
};

// Plain ones come first, and then conflicts. `earlier` may be `later` itself, whose written claims can then only break
// a law.
std::vector<Encounter> Encounters(const SessionView& session, Node earlier, Node later);
std::vector<Encounter> PlainEncounters(const SessionView& session, Node earlier, Node later);

}  // namespace forge::detect
