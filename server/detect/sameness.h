// Whether two claims that were read from prose are about the same thing, given who made them and what they say.
#pragma once

#include <optional>

#include "server/claims/alignment.h"
#include "server/detect/bounds.h"
#include "server/graph/belief.h"

namespace forge::detect {

// A claim with a single value, and the kind of the belief that makes it.
struct Stance {
  const claims::Claim& claim;
  graph::Kind kind;

  const claims::Atom& atom() const { return *claim.atom(); }
  const claims::Topic& topic() const { return atom().topic; }
};

// `overlap` is that of their topics. `breach` is the law of bounds that they would break, and `adjacent` says that
// nothing was recorded between them.
bool AboutSameThing(const Stance& earlier, const Stance& later, claims::Overlap overlap,
                    const std::optional<Breach>& breach, bool adjacent);

}  // namespace forge::detect
