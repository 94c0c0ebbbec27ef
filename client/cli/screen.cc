#include "client/cli/screen.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "server/base/utf8.h"

namespace forge::cli {
namespace {

// A longer cell pushes its own row out of line, and not all the others.
constexpr size_t kWidestColumn = 40;
// Deeper nodes are not indented further, which keeps the output linear in size.
constexpr size_t kDeepestIndent = 24;

const char* Code(Style style) {
  switch (style) {
    case Style::kPlain:
      return "";
    case Style::kStrong:
      return "\x1b[1m";
    case Style::kFaint:
      return "\x1b[2m";
    case Style::kId:
      return "\x1b[36m";
    case Style::kGood:
      return "\x1b[32m";
    case Style::kWarning:
      return "\x1b[33m";
    case Style::kBad:
      return "\x1b[1;31m";
  }
  return "";
}

bool ReordersOrBreaks(int32_t c) { return (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069); }

size_t Width(const Text& text) {
  size_t width = 0;
  for (const Span& span : text.spans()) {
    for (const char byte : Escape(span.text)) width += U8_IS_TRAIL(byte) ? 0 : 1;
  }
  return width;
}

}  // namespace

std::string Escape(std::string_view text) {
  std::string safe;
  for (size_t offset = 0; offset < text.size();) {
    const size_t start = offset;
    const int32_t c = NextCodePoint(text, offset);
    if (c == '\n' || c == '\r' || c == '\t') {
      safe += c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t";
    } else if (c < 0x20 || c == 0x7f) {
      for (const unsigned char byte : text.substr(start, offset - start)) absl::StrAppendFormat(&safe, "\\x%02x", byte);
    } else if ((c >= 0x80 && c < 0xa0) || ReordersOrBreaks(c)) {
      absl::StrAppendFormat(&safe, "\\u%04x", c);
    } else {
      safe += text.substr(start, offset - start);
    }
  }
  return safe;
}

void Screen::Line(const Text& text) {
  std::string line;
  for (const Span& span : text.spans()) {
    const bool styled = color_ && span.style != Style::kPlain && !span.text.empty();
    line.append(styled ? Code(span.style) : "").append(Escape(span.text)).append(styled ? "\x1b[0m" : "");
  }
  line.erase(line.find_last_not_of(' ') + 1);
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stream_);
}

void Screen::Heading(const std::string& title) {
  Line();
  Line({{Style::kStrong, title}});
}

void Screen::Table(const std::vector<Row>& rows, size_t indent) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::clamp(Width(row[i]), widths[i], kWidestColumn);
  }
  for (const Row& row : rows) {
    Text line = {std::string(indent, ' ')};
    for (size_t i = 0; i < row.size(); ++i) {
      line += row[i];
      if (widths[i] > 0) line += {std::string(widths[i] - std::min(Width(row[i]), widths[i]) + 2, ' ')};
    }
    Line(line);
  }
}

void Screen::Tree(const std::vector<TreeNode>& nodes) {
  struct Visit {
    size_t node;
    size_t depth;
    std::string branch;  // Before the node.
    std::string stem;    // Before all that is under it.
  };
  for (std::vector<Visit> pending = {{0, 0, "", ""}}; !pending.empty();) {
    const Visit visit = std::move(pending.back());
    pending.pop_back();
    const TreeNode& node = nodes[visit.node];
    const std::string level = visit.depth > kDeepestIndent ? absl::StrFormat("(level %d) ", visit.depth) : "";
    Line(Text{{Style::kFaint, visit.branch + level}} + node.text);
    for (auto child = node.children.rbegin(); child != node.children.rend(); ++child) {
      const bool last = child == node.children.rbegin();
      const char* stem = visit.depth >= kDeepestIndent ? "" : last ? "   " : "│  ";
      pending.push_back({*child, visit.depth + 1, visit.stem + (last ? "└─ " : "├─ "), visit.stem + stem});
    }
  }
}

}  // namespace forge::cli
