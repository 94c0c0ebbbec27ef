// Every stated limit. They are far above real use, and are there so that one caller cannot exhaust the daemon.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "absl/status/status.h"

namespace forge {

struct Limits {
  size_t name_bytes = 256;
  size_t statement_bytes = 16 << 10;
  size_t field_bytes = 16 << 10;
  size_t belief_bytes = 512 << 10;
  size_t claims_per_belief = 64;
  size_t edges_per_belief = 4'096;
  size_t evidence_per_belief = 1'024;
  size_t batch_items = 10'000;
  size_t reported_beliefs = 32;
  size_t beliefs_per_session = 10'000'000;
  size_t export_line_bytes = 512 << 20;
  size_t watchers = 256;
  size_t memory_bytes = size_t{8} << 30;
};

using Limit = size_t Limits::*;

struct LimitInfo {
  Limit limit;
  std::string_view name;  // As refusals and operators spell it.
  std::string_view meaning;
  std::string_view remedy;
};

inline constexpr auto kLimitTable = std::to_array<LimitInfo>({
    {&Limits::name_bytes, "name-bytes", "bytes in a name, id, author or label", "choose a shorter one"},
    {&Limits::statement_bytes, "statement-bytes", "bytes in a statement", "state one fact per belief"},
    {&Limits::field_bytes, "field-bytes", "bytes in a claim, a reason or a field of a source", "shorten it"},
    {&Limits::belief_bytes, "belief-bytes", "bytes in one belief with its claims and edges", "split the belief"},
    {&Limits::claims_per_belief, "claims-per-belief", "written claims, or affected names, on one belief",
     "split the belief"},
    {&Limits::edges_per_belief, "edges-per-belief", "dependencies of one belief",
     "gather them under intermediate inferences"},
    {&Limits::evidence_per_belief, "evidence-per-belief",
     "beliefs that settle one belief, or that it settles or reverts", "name only the most telling"},
    {&Limits::batch_items, "batch-items", "beliefs or edges in one call", "send several batches"},
    {&Limits::reported_beliefs, "reported-beliefs", "beliefs in a reported contradiction",
     "report the smallest set that conflicts"},
    {&Limits::beliefs_per_session, "beliefs-per-session", "beliefs in one session", "go on in a new session"},
    {&Limits::export_line_bytes, "export-line-bytes", "bytes in one line of an imported export",
     "check that the file is an export"},
    {&Limits::watchers, "watchers", "open watches", "close one, or watch all sessions in one stream"},
    {&Limits::memory_bytes, "memory-bytes", "estimated bytes of the sessions in memory",
     "delete a session, or give the daemon more"},
});

// OK if `amount` is within the limit; otherwise RESOURCE_EXHAUSTED, naming the limit and any field.
absl::Status CheckLimit(const Limits& limits, Limit limit, size_t amount, std::string_view field = {});

}  // namespace forge
