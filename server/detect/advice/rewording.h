// Whether a belief says again what an earlier one said. It serves a warning, and never an alarm.
#pragma once

#include "server/detect/model/session_view.h"

namespace forge::detect {

// True for the same claims, and for the same words or nearly. A different value, or a denial, makes it a new belief.
bool Rewords(const SessionView& session, Node earlier, Node later);

}  // namespace forge::detect
