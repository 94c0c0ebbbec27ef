#include "server/render/layout.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "server/render/style.h"

namespace forge::render {
namespace {

constexpr double kBoxHeightToWidth = 0.35;

std::vector<Part> Parts(const Picture& picture) {
  std::vector<size_t> leader(picture.boxes.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto oldest = [&](size_t box) {
    while (leader[box] != box) box = leader[box] = leader[leader[box]];
    return box;
  };
  const auto join = [&](size_t a, size_t b) {
    const auto [older, newer] = std::minmax({oldest(a), oldest(b)});
    leader[newer] = older;
  };
  for (const Arrow& arrow : picture.arrows) join(arrow.from, arrow.to);
  for (const auto& [a, b] : ConflictLines(picture)) join(a, b);

  std::map<size_t, std::map<uint32_t, Column>> columns;
  for (size_t box = 0; box < leader.size(); ++box) columns[oldest(box)][picture.boxes[box].depth].push_back(box);
  std::vector<Part> parts;
  for (auto& [box, by_depth] : columns) {
    Part& part = parts.emplace_back();
    for (auto& [depth, column] : by_depth) part.push_back(std::move(column));
  }
  return parts;
}

size_t Height(const Part& part) { return std::ranges::max_element(part, {}, &Column::size)->size(); }

bool Holds(const Part& part, std::optional<size_t> box) {
  return std::ranges::any_of(part, [&](const Column& column) { return std::ranges::count(column, box) > 0; });
}

}  // namespace

// First fit, tallest first.
std::vector<Shelf> Shelve(const Picture& picture, std::optional<size_t> first) {
  std::vector<Part> parts = Parts(picture);
  std::ranges::sort(parts, {},
                    [&](const Part& part) { return std::tuple(!Holds(part, first), ~Height(part), part[0][0]); });

  size_t area = 0;
  size_t width = 0;
  for (const Part& part : parts) {
    area += part.size() * Height(part);
    width = std::max(width, part.size());
  }
  width = std::max<size_t>(width, std::ceil(std::sqrt(kBoxHeightToWidth * area)));

  std::vector<Shelf> shelves;
  std::vector<size_t> room;
  for (Part& part : parts) {
    const auto fits = [&](size_t shelf) {
      return part.size() <= room[shelf] && Height(part) <= Height(shelves[shelf][0]);
    };
    size_t shelf = 0;
    while (shelf < shelves.size() && !fits(shelf)) ++shelf;
    if (shelf == shelves.size()) {
      shelves.emplace_back();
      room.push_back(width);
    }
    room[shelf] -= part.size();
    shelves[shelf].push_back(std::move(part));
  }
  return shelves;
}

}  // namespace forge::render
