// Who is likeliest to be wrong, and what to do about it.
#pragma once

#include <span>

#include "server/detect/model/session_view.h"

namespace forge::detect {

Diagnosis Diagnose(const SessionView& session, std::span<const Node> members, Pattern pattern);

}  // namespace forge::detect
