#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <ranges>

#include "server/render/layout.h"
#include "server/render/picture.h"
#include "server/render/style.h"
#include "server/render/text.h"

namespace forge::render {
namespace {

constexpr int kBoxPoints = 224;  // Boxes of one width line up, and this is enough for most lines.

// For HTML-like labels. Graphviz expands \N and its kin even there.
std::string Escape(std::string_view text) {
  static const std::map<char, std::string_view> kEscapes = {{'&', "&amp;"},  {'<', "&lt;"},  {'>', "&gt;"},
                                                            {'"', "&quot;"}, {']', "&#93;"}, {'\\', "\\\\"}};
  std::string escaped;
  for (const char c : text) {
    const auto found = kEscapes.find(c);
    escaped += found == kEscapes.end() ? std::string_view(&c, 1) : found->second;
  }
  return escaped;
}

// Graphviz rejects an empty font element, hence the space.
std::string Text(std::string_view text, int size, std::string_view ink = kInk, bool bold = false) {
  return fmt::format(R"(<font point-size="{}" color="{}">{}{}{}</font>)", size, ink, bold ? "<b>" : "",
                     text.empty() ? " " : Escape(text), bold ? "</b>" : "");
}

std::string BannerCell(const Banner& banner, int size, int columns = 1) {
  return fmt::format(R"(<td colspan="{}" bgcolor="{}">{}</td>)", columns, banner.highlight->banner,
                     Text(banner.text, size, banner.highlight->banner_ink, true));
}

std::string BoxLabel(const BoxStyle& style, bool struck) {
  const int size = style.check_first ? 22 : 13;
  std::string rows;
  for (const Banner& banner : style.banners) rows += fmt::format("<tr>{}</tr>", BannerCell(banner, size - 1, 2));
  rows += fmt::format(R"(<tr><td align="left">{}</td><td align="right">{}</td></tr>)", Text(style.id, size, kInk, true),
                      Text(style.detail, size - 2, kFaintInk));
  std::string lines;
  for (const std::string& line : style.statement) {
    lines += fmt::format(R"({}<br align="left"/>)", struck ? "<s>" + Text(line, size) + "</s>" : Text(line, size));
  }
  rows += fmt::format(R"(<tr><td colspan="2" align="left" width="{}">{}</td></tr>)", kBoxPoints, lines);
  return fmt::format(R"(<table border="0" cellspacing="0" cellpadding="2">{}</table>)", rows);
}

std::string Legend() {
  std::string cells;
  for (const Border& border : kBorders) {
    cells += fmt::format(R"(<td border="1" color="{}">{}</td>)", border.colour, Text(border.meaning, 12));
  }
  for (const Highlight* highlight : kLegendHighlights) {
    cells += BannerCell({std::string(highlight->meaning), highlight}, 12);
  }
  return fmt::format(R"(<table border="0" cellspacing="4" cellpadding="3"><tr><td>{}</td>{}<td>{}</td></tr></table>)",
                     Text("Legend", 12, kInk, true), cells, Text(kArrowLegend, 12));
}

std::string Heading(const Picture& picture) {
  const auto wide_row = [](const std::string& content) {
    return fmt::format(R"(<tr><td colspan="2" align="left">{}</td></tr>)", content);
  };
  std::string rows = wide_row(Text(Shorten(picture.title, 80), 22, kInk, true));
  if (!picture.note.empty()) rows += wide_row(Text(Shorten(picture.note, 200), 15));
  for (const Headline& headline : Headlines(picture)) {
    rows +=
        fmt::format(R"(<tr>{}<td align="left">{}</td></tr>)", BannerCell(headline.banner, 14), Text(headline.text, 15));
  }
  return fmt::format(R"(<table border="0" cellspacing="3" cellpadding="3">{}{}</table>)", rows, wide_row(Legend()));
}

// Graphviz fills the page from the bottom up, so the last shelf comes first. Unseen edges keep a shelf's parts in a
// row.
std::string Arrangement(const std::vector<Shelf>& shelves) {
  const auto middle = [](const Column& column) { return column[column.size() / 2]; };
  std::string dot;
  for (const Shelf& shelf : std::views::reverse(shelves)) {
    for (size_t i = 0; i < shelf.size(); ++i) {
      for (const Column& column : shelf[i]) {
        dot += fmt::format("  {{rank=same; n{}}}\n", fmt::join(column, "; n"));
      }
      if (i > 0)
        dot += fmt::format("  n{} -> n{} [style=invis];\n", middle(shelf[i - 1].back()), middle(shelf[i].front()));
    }
  }
  return dot;
}

}  // namespace

std::string ToDot(const Picture& picture) {
  std::string dot = fmt::format(
      "digraph beliefs {{\n"
      "  graph [rankdir=LR, nodesep=0.16, ranksep=0.45, pad=0.2, fontname=Helvetica];\n"
      "  graph [labelloc=t, labeljust=l, label=<{}>];\n"
      "  node [shape=box, style=\"rounded,filled\", margin=\"0.06,0.03\", fontname=Helvetica];\n"
      "  edge [dir=back, color=\"{}\", penwidth=1.4, arrowsize=0.7, fontname=Helvetica];\n",
      Heading(picture), kFaintInk);

  dot += Arrangement(Shelve(picture, BoxToCheckFirst(picture)));

  const std::vector<BoxStyle> styles = StyleBoxes(picture);
  for (size_t i = 0; i < styles.size(); ++i) {
    const BoxStyle& style = styles[i];
    dot += fmt::format("  n{} [color={}, penwidth={}, fillcolor=\"{}\", label=<{}>];\n", i, style.border,
                       style.check_first ? 5 : 1.5, style.fill, BoxLabel(style, picture.boxes[i].retracted));
  }
  // Written from the premise and drawn backwards, which puts foundations on the left.
  for (const Arrow& arrow : picture.arrows) {
    const std::string label = ArrowLabel(arrow);
    dot += fmt::format("  n{} -> n{} [style={}{}];\n", arrow.to, arrow.from, LineStyle(arrow.type),
                       label.empty() ? "" : fmt::format(", label=<{}>", Text(label, 11)));
  }
  for (const auto& [a, b] : ConflictLines(picture)) {
    dot +=
        fmt::format("  n{} -> n{} [dir=none, constraint=false, penwidth=4, color=\"{}\"];\n", a, b, kDisputed.banner);
  }
  return dot + "}\n";
}

}  // namespace forge::render
