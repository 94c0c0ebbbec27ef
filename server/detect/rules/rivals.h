// The beliefs whose written claims bear on a belief's own, however much lies between them. When a budget ends a search
// early, it says so in the session_view.
#pragma once

#include <vector>

#include "server/detect/model/session_view.h"

namespace forge::detect {

// Appends to `found` the earlier standing beliefs, not yet in it, with a written claim that cannot hold beside one of
// this belief's at its time.
void AddRivals(const SessionView& session, Node belief, std::vector<Node>& found);

// The standing beliefs before `end` that a written equation or implication may join to this one, latest first. Of
// those that make the same claim, only the latest.
std::vector<Node> JoinedByRelations(const SessionView& session, Node belief, Node end);

// The later beliefs with a different written claim on something that this one has a written claim on.
void AddLaterRivals(const SessionView& session, Node belief, std::vector<Node>& found);

}  // namespace forge::detect
