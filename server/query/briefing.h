// A session in words: briefly for an agent that takes over, and at length for a post-mortem.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "server/query/progress.h"

namespace forge::session {

// Plain text that fits `max_tokens`. Statements are cut shorter first, and then the least needed lines are left out.
std::string WriteBriefing(const State& state, const Progress& progress, std::string_view author, size_t max_tokens);

// Markdown, in which users' text stays text. report.cc has it.
std::string WriteReport(const State& state, const Progress& progress);

}  // namespace forge::session
