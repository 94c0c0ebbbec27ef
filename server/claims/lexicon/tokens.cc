#include "server/claims/lexicon/tokens.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <utility>

#include "server/base/strings.h"
#include "server/base/utf8.h"

namespace forge::claims {
namespace {

using Kind = Token::Kind;
constexpr size_t kNowhere = std::string_view::npos;
// A quote that does not close within this many bytes is a stray mark. The cap keeps reading linear.
constexpr size_t kLongestQuote = 200;

using Spelling = std::pair<std::string_view, std::string_view>;
constexpr std::array<Spelling, 17> kMarks = {{{"->", "->"},
                                              {"=>", "->"},
                                              {"→", "->"},
                                              {"<=", "<="},
                                              {"≤", "<="},
                                              {">=", ">="},
                                              {"≥", ">="},
                                              {"!=", "!="},
                                              {"≠", "!="},
                                              {"==", "="},
                                              {"~=", "~="},
                                              {"≈", "~="},
                                              {"~", "~="},
                                              {"–", "-"},
                                              {"—", ";"},
                                              {"。", "."},
                                              {"？", "?"}}};
constexpr std::array<Spelling, 4> kQuotes = {{{"`", "`"}, {"\"", "\""}, {"“", "”"}, {"'", "'"}}};
// What is left of a verb whose "n't" took a letter with it.
constexpr std::array<Spelling, 3> kClipped = {{{"ca", "can"}, {"wo", "will"}, {"sha", "shall"}}};

bool LooksLikeName(std::string_view run) {
  for (size_t i = 0; i < run.size(); ++i) {
    const char c = run[i];
    if (c == '-' ? i == 0 : !IsLetter(c) && static_cast<unsigned char>(c) < 0x80) return true;
    const bool hump = i >= 2 && i + 1 < run.size() && IsUpper(c) && IsLower(run[i - 1]) && IsLower(run[i + 1]);
    if (hump) return true;
  }
  return false;
}

// Whether quoted text is a number or gives a setting its value, and so says more when read as prose.
bool HoldsValue(std::string_view text) {
  if (text.empty() || text.find_first_of("()[]{}") != kNowhere || text.starts_with("--")) return false;
  if (IsDigit(text[0])) {
    const std::string_view unit = text.substr(std::min(text.find_first_not_of("0123456789., "), text.size()));
    return text.starts_with("0x") || (unit.size() <= 3 && std::ranges::none_of(unit, IsDigit));
  }
  const size_t sign = std::min(text.find('='), text.find(": "));
  return sign != kNowhere && sign > 0 && Split(text.substr(0, sign), " ").size() == 1 &&
         Split(text.substr(sign + 1), " ").size() == 1;
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) { tokens_.reserve(16); }

  std::vector<Token> Scan() && {
    while (at_ < text_.size()) {
      if (at_ == open_until_) {
        at_ += closer_size_;
      } else if (text_[at_] != '\n' && (u_isUWhiteSpace(CodePoint(at_)) || u_iscntrl(CodePoint(at_)))) {
        at_ = After(at_);
      } else if (!ScanQuote() && !ScanRun()) {
        ScanMark();
      }
    }
    return std::move(tokens_);
  }

 private:
  std::pair<UChar32, size_t> Decode(size_t at) const {
    if (at >= text_.size()) return {' ', at};
    const UChar32 code = NextCodePoint(text_, at);
    return {code < 0 ? 0xFFFD : code, at};
  }
  UChar32 CodePoint(size_t at) const { return Decode(at).first; }
  size_t After(size_t at) const { return Decode(at).second; }
  char Byte(size_t at) const { return at < text_.size() ? text_[at] : ' '; }
  bool Has(size_t at, std::string_view prefix) const {
    return at <= text_.size() && text_.substr(at).starts_with(prefix);
  }

  bool InWord(size_t at) const {
    const char c = Byte(at);
    if (static_cast<unsigned char>(c) < 0x80) return IsLetter(c) || IsDigit(c) || c == '_';
    const auto point = CodePoint(at);
    const bool in_unit = point == u'°' || point == u'²' || point == u'³';
    return in_unit || (U_GET_GC_MASK(point) & (U_GC_L_MASK | U_GC_M_MASK)) != 0;
  }
  // Scripts without spaces have a token for each character.
  bool StandsAlone(size_t at) const { return CodePoint(at) >= 0x2E80 && CodePoint(at) < 0xA000; }

  void Emit(Kind kind, std::string_view text, size_t begin, size_t end) {
    tokens_.push_back({kind, text, static_cast<uint32_t>(begin), static_cast<uint32_t>(end)});
  }

  bool ScanQuote() {
    for (const auto& [opener, closer] : kQuotes) {
      if (!Has(at_, opener) || (opener == "'" && !InWord(at_ + 1))) continue;
      const size_t inside = at_ + opener.size();
      const size_t size = text_.substr(inside, kLongestQuote).find(closer);
      if (size == kNowhere || (opener == "'" && InWord(inside + size + 1))) return false;
      const std::string_view quoted = Trim(text_.substr(inside, size));
      if (HoldsValue(quoted) && (open_until_ == kNowhere || open_until_ < at_)) {
        open_until_ = inside + size;
        closer_size_ = closer.size();
        at_ = inside;
        return true;
      }
      const size_t end = inside + size + closer.size();
      if (!quoted.empty()) Emit(Kind::kQuoted, quoted, at_, end);
      at_ = end;
      if (!quoted.empty()) ScanApostrophe();
      return true;
    }
    return false;
  }

  // The bytes of a sign, a slash or a dot that belong to the run which follows them.
  size_t Prefix() const {
    if (!tokens_.empty() && tokens_.back().end == at_ && tokens_.back().kind != Kind::kMark) return 0;
    if (Has(at_, "−") && IsDigit(Byte(at_ + 3))) return 3;
    if ((Has(at_, "--") || Has(at_, "./") || Has(at_, "~/")) && InWord(at_ + 2)) return 2;
    const char c = Byte(at_);
    return (c == '-' || c == '/' || c == '.' || (c == '+' && IsDigit(Byte(at_ + 1)))) && InWord(at_ + 1) ? 1 : 0;
  }

  // Whether a sign starts the offset of the time before it. In 09:00-10:00 it makes a range.
  bool IsOffset(size_t at) const {
    const std::string_view time = text_.substr(at_, at - at_);
    const auto colons = std::ranges::count(time, ':');
    const bool ranges = Byte(at) == '-' && time.find('T') == kNowhere && (colons == 1 || Byte(at + 6) == ':');
    return colons > 0 && !ranges && IsDigit(Byte(at + 1));
  }

  // The bytes at `at` that join two parts of one run.
  size_t Joint(size_t at, bool numeric) const {
    const char c = Byte(at);
    if (Has(at, "::") && InWord(at + 2)) return 2;
    if (Has(at, "://")) return 3;
    if (!InWord(at + 1) || StandsAlone(at + 1)) return 0;
    if (c == ',') {
      const bool three =
          IsDigit(Byte(at + 1)) && IsDigit(Byte(at + 2)) && IsDigit(Byte(at + 3)) && !IsDigit(Byte(at + 4));
      return numeric && IsDigit(Byte(at - 1)) && three ? 1 : 0;
    }
    if ((c == '+' || c == '-') && numeric && IsOffset(at)) return 1;
    if (c == '+') return numeric && Byte(at - 1) == 'e' ? 1 : 0;
    if (c == '-' && numeric) {  // 16-bit and 5-40 come apart; 1e-6 and 2026-01-31 do not.
      const bool date = at - at_ == 4 ? Byte(at + 3) == '-' : at - at_ == 7 && Byte(at - 3) == '-';
      return IsDigit(Byte(at + 1)) && (date || Byte(at - 1) == 'e' || Byte(at - 1) == 'E') ? 1 : 0;
    }
    if (c == '=') return Has(at_, "--") ? 1 : 0;
    return c == '.' || c == '-' || c == '/' || c == ':' || c == '@' ? 1 : 0;
  }

  bool ScanRun() {
    const size_t prefix = Prefix();
    size_t end = at_ + prefix;
    if (!InWord(end)) return false;
    const bool numeric = IsDigit(Byte(end)) && Byte(at_) != '/' && prefix != 2;
    if (StandsAlone(end)) {
      end = After(end);
    } else {
      for (size_t joint = 1; joint > 0; end += joint) {
        while (InWord(end) && !StandsAlone(end)) end = After(end);
        joint = Joint(end, numeric);
      }
    }
    if (Has(end, "()")) end += 2;
    const std::string_view run = text_.substr(at_, end - at_);
    if (numeric || LooksLikeName(run)) {
      Emit(numeric ? Kind::kNumeric : Kind::kName, run, at_, end);
    } else {
      for (const std::string_view word : Split(run, "-")) {
        const size_t begin = word.data() - text_.data();
        Emit(Kind::kWord, word, begin, begin + word.size());
      }
    }
    at_ = end + (numeric && Byte(end) == '-' && IsLetter(Byte(end + 1)) ? 1 : 0);  // 16-bit
    ScanApostrophe();
    return true;
  }

  void ScanApostrophe() {
    if (!Has(at_, "'") && !Has(at_, "’")) return;
    const size_t begin = After(at_);
    size_t end = begin;
    while (IsLetter(Byte(end))) ++end;
    const std::string ending = Fold(text_.substr(begin, end - begin));
    Token& word = tokens_.back();
    if (ending == "t" && word.text.size() > 1 && (word.text.ends_with('n') || word.text.ends_with('N'))) {
      word.text.remove_suffix(1);
      const auto* const clipped = std::ranges::find(kClipped, Fold(word.text), &Spelling::first);
      if (clipped != kClipped.end()) word.text = clipped->second;
      Emit(Kind::kWord, "not", at_, end);
    } else if (ending == "re" || ending == "m" ||
               (ending == "s" && (Fold(word.text) == "it" || Fold(word.text) == "there"))) {
      Emit(Kind::kWord, "is", at_, end);
    } else if (ending == "ll") {
      Emit(Kind::kWord, "will", at_, end);
    } else {
      word.possessive = ending == "s" || ending.empty();
    }
    at_ = end;
  }

  void ScanMark() {
    const auto* const known = std::ranges::find_if(kMarks, [&](const Spelling& mark) { return Has(at_, mark.first); });
    const size_t end = known == kMarks.end() ? After(at_) : at_ + known->first.size();
    Emit(Kind::kMark, known == kMarks.end() ? text_.substr(at_, end - at_) : known->second, at_, end);
    at_ = end;
  }

  std::string_view text_;
  size_t at_ = 0;
  size_t open_until_ = kNowhere;  // Where the quote closes whose inside is being read as prose.
  size_t closer_size_ = 0;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> Tokenize(std::string_view text) { return Scanner(text).Scan(); }

}  // namespace forge::claims
