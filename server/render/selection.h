// Which beliefs to draw.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/graph/graph.h"

namespace forge::render {

struct Selection {
  std::vector<graph::Node> nodes;  // Oldest first.
  bool cut = false;                // Whether the limit left out some that were asked for.
};

// The `centre`, then the beliefs within `radius` edges of it in either direction, nearest first.
Selection Neighbourhood(const graph::Graph& graph, std::span<const graph::Node> centre, uint32_t radius, size_t limit);

// Everything, if it fits. Otherwise the `important` beliefs in the order given, then a few neighbours of each, then
// the latest.
Selection Overview(const graph::Graph& graph, std::span<const graph::Node> important, size_t limit);

}  // namespace forge::render
