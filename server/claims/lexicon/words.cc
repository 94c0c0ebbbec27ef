#include "server/claims/lexicon/words.h"

#include <algorithm>
#include <utility>

#include "server/base/strings.h"
#include "server/claims/lexicon/tokens.h"

namespace forge::claims {
namespace {

using enum WordClass;

constexpr size_t kMostParts = 10;
constexpr uint64_t kCues = Mask(kExhaustive, kDisjoint, kOverlapping);

Word::Ending EndingOf(std::string_view word, const Vocabulary& vocabulary) {
  word = word.substr(0, word.find(' '));
  if (word.size() > 2 && word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("us") &&
      !word.ends_with("is")) {
    return Word::Ending::kS;
  }
  if (word.size() > 4 && word.ends_with("ing") && vocabulary.Stem(word) != word) return Word::Ending::kIng;
  const bool past =
      (word.size() > 3 && word.ends_with("ed") && !word.ends_with("eed")) || vocabulary.IsIrregularPast(word);
  return past ? Word::Ending::kPast : Word::Ending::kNone;
}

bool Fuses(const Entry& entry) {
  return (entry.classes & ~kCues) != 0 || entry.comparative || entry.statistic != Statistic::kNone ||
         !entry.family.empty();
}

class Lexicon {
 public:
  Lexicon(std::string_view text, const Vocabulary& vocabulary)
      : text_(text), vocabulary_(vocabulary), tokens_(Tokenize(text)) {
    folded_.reserve(tokens_.size());
    stems_.reserve(tokens_.size());
    for (const Token& token : tokens_) {
      folded_.push_back(Fold(token.text));
      const bool plural_acronym = token.text.size() == 3 && IsUpper(token.text[1]) && token.text[2] == 's';  // "VMs"
      stems_.push_back(
          vocabulary.Stem(std::string_view(folded_.back()).substr(0, plural_acronym ? 2 : std::string::npos)));
    }
  }

  std::vector<Word> Words() const {
    std::vector<Word> words;
    words.reserve(tokens_.size());
    for (size_t at = 0; at < tokens_.size();) {
      Word& word = words.emplace_back();
      size_t length = FindPhrase(at, word);
      auto quantity = ReadQuantity(std::span(tokens_).subspan(at), vocabulary_);
      if (const auto date = DayOfMonth(at)) {
        word = {.kind = Word::Kind::kPlain, .text = *date, .meaning = *date, .classes = Mask(kMoment)};
        length = 2;
      } else if (quantity && quantity->length >= length && !CountsNothing(at, *quantity)) {
        length = quantity->length;
        word = {.kind = Word::Kind::kQuantity, .text = quantity->spelt, .meaning = quantity->spelt};
        word.quantity = std::move(quantity);
        word.quoted = tokens_[at].begin > 0 && text_[tokens_[at].begin - 1] == '`';
      } else {
        Complete(at, length, word);
      }
      word.begin = tokens_[at].begin;
      at += length;
      word.end = tokens_[at - 1].end;
      word.possessive = tokens_[at - 1].possessive;
    }
    return words;
  }

 private:
  // Takes the longest phrase that the vocabulary knows, and returns its length in tokens.
  size_t FindPhrase(size_t at, Word& word) const {
    std::string spelling = folded_[at];
    std::string stems = stems_[at];
    size_t found = 1;
    for (size_t length = 1;; ++length) {
      const Entry* spelt = vocabulary_.FindSpelt(spelling);
      const Entry* stemmed = vocabulary_.FindStemmed(stems);
      // A phrase that is only a cue or a bound keeps its words apart.
      if (spelt != nullptr) word.classes |= spelt->classes & kCues;
      if (length == 1 || stemmed != nullptr || (spelt != nullptr && Fuses(*spelt))) {
        found = length;
        word.text = spelling;
        word.meaning = stems;
        word.spelt = spelt != nullptr ? spelt : &Word::kUnknown;
        word.stemmed = stemmed != nullptr ? stemmed : &Word::kUnknown;
      }
      const size_t next = at + length;
      if (next == tokens_.size() || length == Vocabulary::kLongestPhrase || !vocabulary_.Continues(stems)) return found;
      if (tokens_[at].kind == Token::Kind::kQuoted || tokens_[next].kind == Token::Kind::kQuoted) return found;
      spelling += ' ' + folded_[next];
      stems += ' ' + stems_[next];
    }
  }

  // "June 3" or "3 June", as "jun 3".
  std::optional<std::string> DayOfMonth(size_t at) const {
    if (at + 1 >= tokens_.size()) return std::nullopt;
    const auto [month, day] = tokens_[at].kind == Token::Kind::kNumeric ? std::pair(at + 1, at) : std::pair(at, at + 1);
    const std::string digits = folded_[day].substr(0, folded_[day].find_first_of("snrt"));
    if (tokens_[day].kind != Token::Kind::kNumeric || !IsUpper(tokens_[month].text[0]) || digits.size() > 2)
      return std::nullopt;
    const Entry* entry = vocabulary_.FindSpelt(folded_[month]);
    return entry != nullptr && (entry->classes & Mask(kMonth)) != 0
               ? std::optional(folded_[month].substr(0, 3) + " " + digits)
               : std::nullopt;
  }

  // Neither "the vendored one" nor "two-tower" counts anything.
  bool CountsNothing(size_t at, const Quantity& quantity) const {
    if (quantity.length > 1 || tokens_[at].kind != Token::Kind::kWord) return false;
    const auto the = [&](size_t back) { return at >= back && folded_[at - back] == "the"; };
    return text_.substr(tokens_[at].end).starts_with('-') || (folded_[at] == "one" && (the(1) || the(2)));
  }

  void Complete(size_t at, size_t length, Word& word) const {
    const Token& token = tokens_[at];
    const bool known = word.spelt != &Word::kUnknown || word.stemmed != &Word::kUnknown;
    const bool letter = token.text.size() == 1 && IsUpper(token.text[0]) && at > 0 && token.text != "I" &&
                        tokens_[at - 1].kind != Token::Kind::kMark;
    word.capital = IsUpper(token.text[0]);
    if (token.kind == Token::Kind::kMark && length == 1) {
      word.classes |= word.spelt->classes;
    } else if (word.text == "no" && at + 1 < tokens_.size() && tokens_[at + 1].kind == Token::Kind::kMark) {
      word.classes = Mask(kFiller);  // "No, it is empty" denies nothing.
    } else if (length == 1 && (letter || (token.text == "None" && at > 0 && folded_[at - 1] != ".") ||
                               token.kind == Token::Kind::kQuoted || (token.kind != Token::Kind::kWord && !known))) {
      CompleteName(token, word);
    } else {
      word.kind = Word::Kind::kPlain;
      word.ending = EndingOf(word.text, vocabulary_);
      // CAN and IT are no grammar, though NOT and ALL may be shouted.
      const bool capitals = length == 1 && token.text.size() > 1 && std::ranges::all_of(token.text, IsUpper);
      const bool acronym = capitals && (word.text == "can" || word.text == "it" || word.text == "am");
      if (!acronym) word.classes |= word.spelt->classes;
      if (word.capital && word.Is(kMonth) && at > 0) word.classes = Mask(kMoment);
      // The "out" of "an out-degree" says which degree.
      if (word.Is(kPreposition) && text_.substr(token.end).starts_with('-') && at > 0 && text_[token.begin - 1] == ' ')
        word.classes = 0;
      if (word.content()) word.classes |= word.stemmed->classes;

      word.opposite = word.stemmed->opposite;
      if (!word.stemmed->canonical.empty()) word.meaning = word.stemmed->canonical;
      if (!known) Unprefix(word);
    }
    if (!word.spelt->family.empty()) {
      word.meaning = word.spelt->canonical;
      word.opposite = false;
    }
  }

  // "Unsealed" is the opposite of "sealed", and "unavailable" of "available", with no entry for either.
  void Unprefix(Word& word) const {
    const std::string_view text = word.text;
    if (!text.starts_with("un") || text.starts_with("under") || text.starts_with("uni") || text.size() < 6) return;
    word.meaning = vocabulary_.Stem(text.substr(2));
    const Entry* entry = vocabulary_.FindStemmed(word.meaning);
    if (entry != nullptr && !entry->canonical.empty()) word.meaning = entry->canonical;
    word.opposite = entry == nullptr || !entry->opposite;
  }

  void CompleteName(const Token& token, Word& word) const {
    word.kind = Word::Kind::kName;
    if (word.text.ends_with("()"))
      word.meaning = vocabulary_.Stem(std::string_view(word.text).substr(0, word.text.size() - 2));
    word.parts = NameParts(token.text, vocabulary_);
    std::erase(word.parts, word.meaning);
    const std::string_view bare =
        std::string_view(word.text).substr(std::min(word.text.find_first_not_of('-'), word.text.size()));
    const Entry* prefix = vocabulary_.FindSpelt(bare.substr(0, bare.find_first_of("_-")));
    if (prefix != nullptr && (prefix->classes & Mask(kNegatingPrefix)) != 0) word.parts.clear();
    // A value keeps its meaning in a namespace: torch.float16.
    const Entry* last = vocabulary_.FindSpelt(std::string_view(word.text).substr(word.text.rfind('.') + 1));
    const bool typed = last != nullptr && last->family == "dtype";
    if (word.spelt->family.empty()) word.spelt = typed ? last : &Word::kUnknown;
    word.stemmed = &Word::kUnknown;
  }

  std::string_view text_;
  const Vocabulary& vocabulary_;
  std::vector<Token> tokens_;
  std::vector<std::string> folded_;
  std::vector<std::string> stems_;
};

}  // namespace

const Entry Word::kUnknown;

bool Word::content() const { return kind == Kind::kName || (kind == Kind::kPlain && (classes & kGrammar) == 0); }

bool Word::verbal() const {
  return Is(kVerb, kLightVerb, kMovingVerb, kReportingVerb, kManyValuedVerb, kSettingVerb, kChangingVerb);
}

std::vector<Word> LookUp(std::string_view text, const Vocabulary& vocabulary) {
  return Lexicon(text, vocabulary).Words();
}

std::vector<std::string> NameParts(std::string_view name, const Vocabulary& vocabulary) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view part) {
    if (part.empty() || parts.size() >= kMostParts) return;
    std::string stem = vocabulary.Stem(Fold(part));
    const Entry* entry = vocabulary.FindStemmed(stem);
    if (entry != nullptr && !entry->canonical.empty()) stem = (entry->opposite ? "!" : "") + entry->canonical;
    if (std::ranges::find(parts, stem) == parts.end()) parts.push_back(std::move(stem));
  };
  // The words of a command are parts as they stand, so that `SHOW work_mem` mentions `work_mem`.
  if (name.find(' ') != std::string_view::npos) std::ranges::for_each(Split(name, " "), add);
  for (const std::string_view piece : Split(name, " _.-/:()[]{}<>=,@*&\"'")) {
    size_t begin = 0;
    for (size_t i = 1; i < piece.size(); ++i) {
      if (!IsUpper(piece[i]) || !IsLower(piece[i - 1])) continue;
      add(piece.substr(begin, i - begin));
      begin = i;
    }
    add(piece.substr(begin));
  }
  return parts;
}

}  // namespace forge::claims
