// A record as watch, history and news show it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "forge/v1/commit.pb.h"
#include "server/state/record.pb.h"

namespace forge::session {

// A belief may have an author of its own, as in an imported file.
const std::string& AuthorOf(const log::Record& record, const log::Change& change);

// The event of one of the record's changes. Bookkeeping has none.
std::optional<v1::Event> EventOf(const log::Record& record, const log::Change& change, uint64_t revision);

}  // namespace forge::session
