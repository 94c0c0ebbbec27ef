#include "server/search/keywords.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <string>

#include "server/base/hash.h"
#include "server/base/strings.h"
#include "server/base/utf8.h"

namespace forge::search {
namespace {

using claims::Entry;

constexpr size_t kBeginningBytes = 4;
constexpr size_t kUsualWords = 12;

enum class Sort : uint8_t { kSeparator, kDigit, kUpper, kLower, kIdeograph, kUnderscore };

struct Character {
  Sort sort = Sort::kSeparator;
  size_t end = 0;
};

Sort SortOf(UChar32 point) {
  if (point < 0x80) {
    const auto c = static_cast<char>(point);
    if (IsLetter(c)) return IsUpper(c) ? Sort::kUpper : Sort::kLower;
    if (IsDigit(c)) return Sort::kDigit;
    return c == '_' ? Sort::kUnderscore : Sort::kSeparator;
  }
  if (u_hasBinaryProperty(point, UCHAR_IDEOGRAPHIC) != 0) return Sort::kIdeograph;
  if (u_isUUppercase(point) != 0) return Sort::kUpper;
  return u_hasBinaryProperty(point, UCHAR_XID_CONTINUE) != 0 ? Sort::kLower : Sort::kSeparator;
}

class Collector {
 public:
  Collector(std::string_view text, const claims::Vocabulary& vocabulary) : text_(text), vocabulary_(vocabulary) {}

  Keywords Run() && {
    for (std::vector<Keyword>* list : {&found_.words, &found_.beginnings}) list->reserve(kUsualWords);
    for (size_t at = 0; at < text_.size();) {
      const Character first = At(at);
      if (first.sort == Sort::kIdeograph) found_.words.push_back(HashWord(text_.substr(at, first.end - at)));
      at = first.sort == Sort::kSeparator || first.sort == Sort::kIdeograph ? first.end : TakeToken(at);
    }
    for (std::vector<Keyword>* list : {&found_.words, &found_.numbers, &found_.beginnings}) {
      std::ranges::sort(*list);
      list->erase(std::unique(list->begin(), list->end()), list->end());
    }
    return std::move(found_);
  }

 private:
  Character At(size_t at) const {
    if (at >= text_.size()) return {.end = at};
    const UChar32 point = NextCodePoint(text_, at);
    return {SortOf(point), at};
  }

  // Takes a word, a number or an identifier, part by part, and returns its end.
  size_t TakeToken(size_t begin) {
    size_t parts = 0;
    size_t at = begin;
    for (Character next = At(at); next.sort != Sort::kSeparator && next.sort != Sort::kIdeograph; next = At(at)) {
      if (next.sort == Sort::kUnderscore) {
        at = next.end;
        continue;
      }
      at = next.sort == Sort::kDigit ? TakeNumber(at) : TakeWord(at);
      ++parts;
    }
    const bool number_with_unit = parts == 2 && IsDigit(text_[begin]);
    if (parts > 1 && !number_with_unit) found_.words.push_back(HashWord(Stem(text_.substr(begin, at - begin))));
    return at;
  }

  size_t TakeNumber(size_t at) {
    std::string digits;
    const auto joins = [&] { return (text_[at] == '.' || text_[at] == ',') && At(at + 1).sort == Sort::kDigit; };
    for (; at < text_.size() && (IsDigit(text_[at]) || joins()); ++at) {
      if (text_[at] != ',') digits += text_[at];
    }
    found_.numbers.push_back(HashWord(digits));
    return at;
  }

  // "HTTPServer" is two words, and "URLs" one.
  size_t TakeWord(size_t begin) {
    size_t end = begin;
    for (Character next = At(end); next.sort == Sort::kUpper; next = At(end)) {
      const Character after = At(next.end);
      if (end > begin && after.sort == Sort::kLower && At(after.end).sort == Sort::kLower) return AddWord(begin, end);
      end = next.end;
    }
    for (Character next = At(end); next.sort == Sort::kLower; next = At(end)) end = next.end;
    return AddWord(begin, end);
  }

  size_t AddWord(size_t begin, size_t end) {
    const std::string_view rest = text_.substr(end);
    if (text_[end - 1] == 'n' && (rest.starts_with("'t") || rest.starts_with("’t"))) return text_.find('t', end) + 1;
    const std::string word = Fold(text_.substr(begin, end - begin));
    // "times out" is "timeout" too.
    const Entry* phrase =
        vocabulary_.Continues(last_stem_) ? vocabulary_.FindStemmed(last_stem_ + ' ' + word) : nullptr;
    if (phrase != nullptr && !phrase->canonical.empty()) found_.words.push_back(HashWord(phrase->canonical));
    last_stem_.clear();
    if (const Entry* spelt = vocabulary_.FindSpelt(word); spelt != nullptr && (spelt->classes & claims::kGrammar) != 0)
      return end;
    if (word.size() == 1 && !IsUpper(text_[begin])) return end;
    const std::string& stem = last_stem_ = vocabulary_.Stem(word);
    const Entry* entry = vocabulary_.FindStemmed(stem);
    const bool has_synonym = entry != nullptr && !entry->canonical.empty();
    found_.words.push_back(HashWord(has_synonym ? entry->canonical : stem));
    if (word.size() >= kBeginningBytes) found_.beginnings.push_back(HashWord(word.substr(0, kBeginningBytes)));
    return end;
  }

  std::string Stem(std::string_view word) const { return vocabulary_.Stem(Fold(word)); }

  std::string_view text_;
  const claims::Vocabulary& vocabulary_;
  Keywords found_;
  std::string last_stem_;
};

}  // namespace

Keywords KeywordsOf(std::string_view text, const claims::Vocabulary& vocabulary) {
  return Collector(text, vocabulary).Run();
}

}  // namespace forge::search
