// The laws of bounds. They hold of any data at all, so breaking one needs no second measurement to be wrong.
#pragma once

#include <optional>

#include "server/claims/model/claim.h"
#include "server/detect/model/breach.h"
#include "server/detect/model/finding.h"

namespace forge::detect {

// Whether prose says how much of something a thing has, which is not how much of it is in use.
bool IsCapacity(const claims::Topic& topic);

// The law that a value breaks by itself.
std::optional<Breach> FindBreach(const claims::Atom& atom);

// The law that two statistics break, if they are of the same thing.
std::optional<Breach> FindBreach(const claims::Atom& one, const claims::Atom& other, const Settings& settings);

}  // namespace forge::detect
