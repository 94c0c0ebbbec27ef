// Who is likeliest to be wrong, and what to do about it.
#pragma once

#include <span>

#include "server/detect/casebook.h"

namespace forge::detect {

Diagnosis Diagnose(const Casebook& book, std::span<const Node> members, Pattern pattern);

}  // namespace forge::detect
