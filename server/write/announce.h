// Records what a commit's changes have led to: beliefs settled, attempts decided, the session solved or reopened.
//
// All of that can be derived from the state. It is written down all the same, because watchers, the history and the
// search of all sessions read the log alone.
#pragma once

#include "server/write/commit.h"

namespace forge::session {

// Looks at the beliefs that the commit can bear on. Call it after the last change, with confidences propagated.
void Announce(Commit& commit);

// Looks at every belief, which brings a log from before format 2 up to date.
void AnnounceAll(Commit& commit);

}  // namespace forge::session
