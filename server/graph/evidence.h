// Whether a belief's confidence would turn on itself, asked before anything changes.
//
// Confidence turns on the premises that carry support, and on evidence. Together those may not form a loop. The other
// edges do not count, so an observation can refute the very hypothesis that prompted it.
#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/graph/cycles.h"
#include "server/graph/graph.h"

namespace forge::graph {

// Each of `arcs` is to be an edge that carries support, or leads from a belief to its new evidence. Beliefs not yet
// added go by the numbers they will get. Returns a loop as cycles.h has them, or nothing.
std::vector<Node> FindCircularEvidence(const Graph& graph, std::span<const Arc> arcs);

// Visits each belief after all that its confidence turns on. Returns false on meeting a loop.
bool VisitEvidenceFirst(const Graph& graph, absl::FunctionRef<void(Node)> visit);

}  // namespace forge::graph
