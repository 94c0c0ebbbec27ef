// Fitting users' text into a box.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace forge::render {

// Breaks text into at most `max_lines` lines of `width` columns, at spaces where it can, and ends with "…" when it
// had to cut. The lines are valid UTF-8 without control characters, and none is empty.
std::vector<std::string> Wrap(std::string_view text, size_t width, size_t max_lines);

// The same as one line, which is empty for blank text.
std::string Shorten(std::string_view text, size_t width);

}  // namespace forge::render
