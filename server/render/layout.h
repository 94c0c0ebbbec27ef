// Where the boxes of a DOT picture go.
//
// An investigation is mostly small separate arguments and lone observations, which one ranking would stack in a very
// long column. So each connected part has its own column for each depth, and parts stand side by side on shelves that
// make the page about square. (Graphviz can pack parts itself, but then loses the labels of their edges.)
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "server/render/picture.h"

namespace forge::render {

using Column = std::vector<size_t>;  // The boxes of one depth.
using Part = std::vector<Column>;    // Foundations first.
using Shelf = std::vector<Part>;

// From the top of the page down. The part that holds the box `first` leads.
std::vector<Shelf> Shelve(const Picture& picture, std::optional<size_t> first);

}  // namespace forge::render
