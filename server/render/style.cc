#include "server/render/style.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>

#include "server/render/text.h"

namespace forge::render {
namespace {

constexpr size_t kBoxColumns = 30;
constexpr size_t kBoxLines = 3;
constexpr size_t kConflictsPerBox = 2;
constexpr size_t kConflictHeadlines = 4;
constexpr size_t kHeadlineColumns = 120;

// In the order of graph::Kind.
constexpr std::array<std::string_view, 6> kKinds = {"observation", "inference",   "assumption",
                                                    "action",      "expectation", "hypothesis"};

Banner ConflictBanner(const Conflict& conflict) {
  return {Shorten(fmt::format("CONTRADICTION {}, {}", conflict.id, conflict.severity), 2 * kBoxColumns), &kDisputed};
}

Banner CheckFirstBanner() { return {"CHECK FIRST", &kCheckFirst}; }
Banner WeakBanner(uint32_t rank) { return {rank == 1 ? "WEAKEST POINT" : fmt::format("weak point {}", rank), &kWeak}; }

std::optional<size_t> WeakestBox(const Picture& picture) {
  const auto found = std::ranges::find(picture.boxes, 1U, &Box::weak_rank);
  return found == picture.boxes.end() ? std::nullopt : std::optional<size_t>(found - picture.boxes.begin());
}

std::string Describe(const Box& box) {
  return Shorten(fmt::format("{} at {:.2f}: {}", box.id, box.confidence, box.statement), kHeadlineColumns);
}

}  // namespace

std::optional<size_t> BoxToCheckFirst(const Picture& picture) {
  for (const Conflict& conflict : picture.conflicts) {
    if (conflict.suspect) return conflict.suspect;
  }
  return WeakestBox(picture);
}

std::vector<BoxStyle> StyleBoxes(const Picture& picture) {
  std::vector<BoxStyle> styles(picture.boxes.size());
  for (const Conflict& conflict : picture.conflicts) {
    for (const size_t member : conflict.members) {
      if (styles[member].banners.size() < kConflictsPerBox) styles[member].banners.push_back(ConflictBanner(conflict));
    }
  }
  const std::optional<size_t> check_first = BoxToCheckFirst(picture);
  for (size_t i = 0; i < styles.size(); ++i) {
    const Box& box = picture.boxes[i];
    BoxStyle& style = styles[i];
    style.check_first = check_first == i;
    if (style.check_first) style.banners.insert(style.banners.begin(), CheckFirstBanner());
    if (box.standing == graph::Standing::kRefuted) style.banners.push_back({"REFUTED", &kFallen});
    if (box.retracted || box.collapsed) style.banners.push_back({box.retracted ? "RETRACTED" : "COLLAPSED", &kFallen});
    if (box.focus) style.banners.push_back({"FOCUS", &kFocus});
    if (box.weak_rank > 0) style.banners.push_back(WeakBanner(box.weak_rank));
    if (box.outdated) style.banners.push_back({"outdated", &kOutdated});
    if (!style.banners.empty()) style.fill = style.banners.front().highlight->tint;
    style.id = Shorten(box.id, kBoxColumns);
    style.detail = fmt::format("{} {:.2f}", kKinds[static_cast<size_t>(box.kind) - 1], box.confidence);
    if (box.standing == graph::Standing::kConfirmed) style.detail += ", confirmed";
    if (!box.outcome.empty()) style.detail += fmt::format(", {}", box.outcome);
    style.statement = Wrap(box.statement, kBoxColumns, kBoxLines);
    style.border = kBorders[static_cast<size_t>(box.stability) - 1].colour;
  }
  return styles;
}

std::vector<Headline> Headlines(const Picture& picture) {
  std::vector<Headline> headlines;
  const std::optional<size_t> check_first = BoxToCheckFirst(picture);
  if (check_first) headlines.push_back({CheckFirstBanner(), Describe(picture.boxes[*check_first])});
  const size_t named = std::min(picture.conflicts.size(), kConflictHeadlines);
  for (const Conflict& conflict : std::span(picture.conflicts).first(named)) {
    headlines.push_back({ConflictBanner(conflict), Shorten(conflict.description, kHeadlineColumns)});
  }
  if (named < picture.conflicts.size()) {
    headlines.push_back({{fmt::format("and {} more", picture.conflicts.size() - named), &kDisputed}, "marked below"});
  }
  if (const std::optional<size_t> weakest = WeakestBox(picture); weakest && weakest != check_first) {
    headlines.push_back({WeakBanner(1), Describe(picture.boxes[*weakest])});
  }
  return headlines;
}

std::string_view LineStyle(graph::EdgeType type) {
  if (type == graph::EdgeType::kCausal) return "dashed";
  return type == graph::EdgeType::kEvidential ? "dotted" : "solid";
}

std::string ArrowLabel(const Arrow& arrow) {
  if (arrow.strength == 1) return Shorten(arrow.label, kBoxColumns);
  return Shorten(fmt::format("{:.3g} {}", arrow.strength, arrow.label), kBoxColumns);
}

std::vector<std::pair<size_t, size_t>> ConflictLines(const Picture& picture) {
  std::vector<std::pair<size_t, size_t>> lines;
  for (const Conflict& conflict : picture.conflicts) {
    for (size_t i = 1; i < conflict.members.size(); ++i) {
      lines.emplace_back(std::minmax(conflict.members[i - 1], conflict.members[i]));
    }
  }
  std::sort(lines.begin(), lines.end());
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  return lines;
}

}  // namespace forge::render
