// What the record of a run says against taking it as evidence. All of it reaches the caller as advice.
#pragma once

#include "server/write/commit.h"
#include "server/write/evidence.h"

namespace forge::session {

// Whether to let a new belief's own `refutes` or `confirms` take effect. If not, the outcome says why.
bool Admissible(Commit& commit, const Bearing& bearing);

// Looks at the runs that the commit adds or leans on. Call it after the last change.
void CheckRuns(Commit& commit);

// Looks at the runs under one belief.
void CheckRunsUnder(Commit& commit, Node belief);

// Looks at the runs under the session's conclusion.
void CheckConclusionRuns(Commit& commit);

}  // namespace forge::session
