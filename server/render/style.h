// What is said and which colours say it, shared by both formats. Text from here is fitted, but not yet escaped.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/render/picture.h"

namespace forge::render {

inline constexpr std::string_view kInk = "#1f2328";
inline constexpr std::string_view kFaintInk = "#656d76";
inline constexpr std::string_view kPaper = "#ffffff";

// A way of standing out: a solid banner, and a tint for the box under it.
struct Highlight {
  std::string_view meaning;
  std::string_view banner;
  std::string_view banner_ink;
  std::string_view tint;
};

inline constexpr Highlight kDisputed = {"contradiction", "#cf222e", kPaper, "#ffe0e0"};
inline constexpr Highlight kCheckFirst = {"check first", "#ffc400", kInk, "#ffef8a"};
inline constexpr Highlight kWeak = {"weak point", "#ffe58f", kInk, "#fffbe6"};
inline constexpr Highlight kFallen = {"retracted or collapsed", "#57606a", kPaper, "#e4e7ea"};
inline constexpr Highlight kOutdated = {"outdated", "#e4e7ea", kInk, kPaper};
inline constexpr Highlight kFocus = {"focus", "#0969da", kPaper, "#ddf4ff"};

struct Border {
  std::string_view meaning;
  std::string_view colour;
};

// In the order of graph::Stability.
inline constexpr std::array<Border, 4> kBorders = {
    {{"axiom", "black"}, {"stable", "green"}, {"tentative", "orange"}, {"speculative", "red"}}};

inline constexpr std::array<const Highlight*, 4> kLegendHighlights = {&kCheckFirst, &kDisputed, &kWeak, &kFallen};
inline constexpr std::string_view kArrowLegend =
    "Arrows point to premises and show any strength below 1. Dashed is causal, dotted is evidential.";

struct Banner {
  std::string text;
  const Highlight* highlight = nullptr;
};

struct BoxStyle {
  std::vector<Banner> banners;  // Most urgent first.
  std::string id;
  std::string detail;  // Kind and confidence.
  std::vector<std::string> statement;
  std::string_view border;
  std::string_view fill = kPaper;
  bool check_first = false;  // One box at most. It is drawn large.
};

// The first suspect of the worst contradiction; without one, the weakest point. Evidence against a belief outweighs
// mere doubt.
std::optional<size_t> BoxToCheckFirst(const Picture& picture);

// One for each box.
std::vector<BoxStyle> StyleBoxes(const Picture& picture);

// What a reader should see first: the belief to check, the worst contradictions and the weakest point.
struct Headline {
  Banner banner;
  std::string text;
};
std::vector<Headline> Headlines(const Picture& picture);

// "solid", "dashed" or "dotted".
std::string_view LineStyle(graph::EdgeType type);
// Empty for an edge of full strength in the default justification.
std::string ArrowLabel(const Arrow& arrow);

// The pairs of boxes to join in red, each once.
std::vector<std::pair<size_t, size_t>> ConflictLines(const Picture& picture);

}  // namespace forge::render
