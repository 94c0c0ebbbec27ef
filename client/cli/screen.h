// Output for people. Text is escaped on its way out, so that no statement can steer the terminal or forge a line.
#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace forge::cli {

enum class Style { kPlain, kStrong, kFaint, kId, kGood, kWarning, kBad };

struct Span {
  Span(const char* words) : text(words) {}
  Span(std::string words) : text(std::move(words)) {}
  Span(Style look, std::string words) : style(look), text(std::move(words)) {}

  Style style = Style::kPlain;
  std::string text;
};

// One line, or one cell of a table.
class Text {
 public:
  Text() = default;
  Text(std::initializer_list<Span> spans) : spans_(spans) {}

  Text& operator+=(const Text& more) {
    spans_.insert(spans_.end(), more.spans_.begin(), more.spans_.end());
    return *this;
  }
  friend Text operator+(Text text, const Text& more) { return std::move(text += more); }

  const std::vector<Span>& spans() const { return spans_; }

 private:
  std::vector<Span> spans_;
};

using Row = std::vector<Text>;

struct TreeNode {
  Text text;
  std::vector<size_t> children;  // Indexes of other nodes.
};

class Screen {
 public:
  Screen(std::FILE* stream, bool color) : stream_(stream), color_(color) {}

  void Line(const Text& text = {});
  // A blank line, and a title.
  void Heading(const std::string& title);
  // Aligns the columns.
  void Table(const std::vector<Row>& rows, size_t indent = 0);
  // The first node is the root.
  void Tree(const std::vector<TreeNode>& nodes);

 private:
  std::FILE* stream_;
  bool color_;
};

// Spells out control characters, overrides of the writing direction and bytes that are not UTF-8, as \n or \x1b.
std::string Escape(std::string_view text);

}  // namespace forge::cli
