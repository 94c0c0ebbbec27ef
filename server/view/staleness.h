// Whether a run still speaks for the code as it is. Writes and the briefing judge that the same way.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "forge/v1/commit.pb.h"
#include "server/state/state.h"

namespace forge::session {

// What bore out a hypothesis before a recorded change cannot be had again, and need not be.
bool ShowsThePast(const State& state, Node evidence, Node target);

// The runs on which a belief leans, through its premises and the evidence for it, nearest first. A failure is there to
// be changed, so it counts only as a direct premise, and only until the next run. The walk is bounded.
std::vector<Node> RunsUnder(const State& state, Node belief);

// The passing runs that bear out a solved session's conclusion. Those from before its fix are stale by design.
std::vector<Node> RunsUnderConclusion(const State& state);

// When to warn that `subject` leans on `run`. The latest run of the same command speaks for it. With an empty root
// there is no tree to look at, and `change_recorded` decides.
v1::TreeCheck CheckFor(const State& state, Node run, const std::string& subject);

// Whether the warning applies, by the tree as it is if that is among `trees`.
bool Applies(const v1::TreeCheck& check, const google::protobuf::RepeatedPtrField<v1::WorkTree>& trees);

}  // namespace forge::session
