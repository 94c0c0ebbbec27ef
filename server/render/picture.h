// A picture of a session as plain data, and its two spellings. Every string in it may be a user's, and stays text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/graph/belief.h"

namespace forge::render {

struct Box {
  std::string id;
  std::string statement;  // Shortened when drawn.
  graph::Kind kind = graph::Kind::kObservation;
  graph::Stability stability = graph::Stability::kSpeculative;
  double confidence = 0;
  uint32_t depth = 0;
  uint32_t weak_rank = 0;  // 1 for the weakest point, 2 for the next; 0 for a belief that is not marked.
  bool retracted = false;
  bool collapsed = false;
  bool outdated = false;
  bool focus = false;
  graph::Standing standing = graph::Standing::kOpen;
  std::string_view outcome;  // Of an attempt or an expectation that has one: "failed".
};

// "`from` depends on `to`". Both index the boxes.
struct Arrow {
  size_t from = 0;
  size_t to = 0;
  graph::EdgeType type = graph::EdgeType::kEvidential;
  double strength = 1;
  std::string label;  // Of its justification.
};

// An open contradiction.
struct Conflict {
  std::string id;
  std::string severity;
  std::string description;
  std::vector<size_t> members;    // Indexes of the boxes that are drawn.
  std::optional<size_t> suspect;  // The box likeliest to be wrong, which need not be a member.
};

struct Picture {
  std::string title;
  std::string note;  // What was left out, if anything.
  std::vector<Box> boxes;
  std::vector<Arrow> arrows;
  std::vector<Conflict> conflicts;  // Most severe first.
};

std::string ToDot(const Picture& picture);
std::string ToMermaid(const Picture& picture);
// Whether Mermaid will draw it. Only the page that shows a picture can raise its limits.
bool FitsMermaid(const Picture& picture);

}  // namespace forge::render
