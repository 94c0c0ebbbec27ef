#include <fmt/format.h>

#include <cctype>

#include "server/render/picture.h"
#include "server/render/style.h"
#include "server/render/text.h"

namespace forge::render {
namespace {

// Mermaid reads HTML, Markdown, mathematics and its own directives inside a label, so only harmless characters pass
// and the rest become entity codes. It takes any line that holds "direction LR" or the like for a directive.
std::string Escape(std::string_view text) {
  constexpr std::string_view kHarmless = " .,-+=/()?!'";
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool harmless = byte >= 0x80 || std::isalnum(byte) != 0 || kHarmless.find(c) != std::string_view::npos;
    if (harmless && (c != ' ' || !escaped.ends_with("direction"))) {
      escaped += c;
    } else {
      escaped += fmt::format("#{};", byte);
    }
  }
  return escaped;
}

std::string BoxLabel(const BoxStyle& style) {
  std::string label;
  for (const Banner& banner : style.banners) label += fmt::format("<b>{}</b><br/>", Escape(banner.text));
  label += fmt::format("<b>{}</b> {}", Escape(style.id), Escape(style.detail));
  for (const std::string& line : style.statement) label += "<br/>" + Escape(line);
  return label;
}

std::string Heading(const Picture& picture) {
  std::string label = fmt::format("<b>{}</b>", Escape(Shorten(picture.title, 80)));
  if (!picture.note.empty()) label += "<br/>" + Escape(Shorten(picture.note, 200));
  for (const Headline& headline : Headlines(picture)) {
    label += fmt::format("<br/><b>{}</b> {}", Escape(headline.banner.text), Escape(headline.text));
  }
  return fmt::format("  heading[\"{}\"]\n  style heading fill:{},stroke:none,color:{}\n", label, kPaper, kInk);
}

std::string Node(std::string_view name, std::string_view label, std::string_view fill, std::string_view border,
                 int border_width = 2) {
  return fmt::format("  {0}(\"{1}\")\n  style {0} fill:{2},stroke:{3},stroke-width:{4}px,color:{5}\n", name, label,
                     fill, border, border_width, kInk);
}

std::string Legend() {
  std::string legend = "  subgraph Legend\n  direction TB\n";
  int key = 0;
  for (const Border& border : kBorders)
    legend += Node(fmt::format("key{}", key++), border.meaning, kPaper, border.colour);
  for (const Highlight* highlight : kLegendHighlights) {
    legend += Node(fmt::format("key{}", key++), highlight->meaning, highlight->tint, "none");
  }
  return legend + Node("arrows", kArrowLegend, kPaper, "none") + "  end\n";
}

}  // namespace

std::string ToMermaid(const Picture& picture) {
  std::string text = "flowchart RL\n" + Heading(picture);
  const std::vector<BoxStyle> styles = StyleBoxes(picture);
  for (size_t i = 0; i < styles.size(); ++i) {
    text += Node(fmt::format("n{}", i), BoxLabel(styles[i]), styles[i].fill, styles[i].border,
                 styles[i].check_first ? 6 : 2);
  }
  size_t link = 0;
  for (const Arrow& arrow : picture.arrows) {
    const std::string_view line = LineStyle(arrow.type);
    const std::string label = ArrowLabel(arrow);
    text += fmt::format("  n{} {}{} n{}\n", arrow.from, line == "solid" ? "-->" : "-.->",
                        label.empty() ? "" : fmt::format("|\"{}\"|", Escape(label)), arrow.to);
    if (line == "dashed") text += fmt::format("  linkStyle {} stroke-dasharray:9 5\n", link);
    ++link;
  }
  for (const auto& [a, b] : ConflictLines(picture)) {
    text += fmt::format("  n{} === n{}\n  linkStyle {} stroke:{},stroke-width:4px\n", b, a, link++, kDisputed.banner);
  }
  return text + Legend();
}

bool FitsMermaid(const Picture& picture) {
  constexpr size_t kMaxEdges = 500;
  constexpr size_t kMaxTextSize = 50'000;
  return picture.arrows.size() + ConflictLines(picture).size() <= kMaxEdges &&
         ToMermaid(picture).size() <= kMaxTextSize;
}

}  // namespace forge::render
