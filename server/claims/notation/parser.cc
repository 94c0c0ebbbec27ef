// claim    = literals "->" literals | literal | sum OPERATOR sum
// literals = literal { "and" literal }
// literal  = [ "not" ] topic [ OPERATOR value | [ "not" ] "in" ( range | choice ) ]
// sum      = [ "-" ] product { ( "+" | "-" ) product }
// product  = factor { ( "*" | "/" ) factor }, with at most one topic, which no "/" precedes
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "server/base/strings.h"
#include "server/claims/lexicon/quantities.h"
#include "server/claims/lexicon/words.h"
#include "server/claims/model/values.h"
#include "server/claims/notation/notation.h"

namespace forge::claims {
namespace {

constexpr size_t kMostAddends = 32;
constexpr size_t kMostQualifiers = 16;
constexpr size_t kLongestTime = 48;

using Spelling = std::pair<std::string_view, Operator>;
constexpr std::array<Spelling, 12> kOperators = {{{"<=", Operator::kAtMost},
                                                  {">=", Operator::kAtLeast},
                                                  {"!=", Operator::kUnequal},
                                                  {"~=", Operator::kAbout},
                                                  {"==", Operator::kEqual},
                                                  {"≤", Operator::kAtMost},
                                                  {"≥", Operator::kAtLeast},
                                                  {"≠", Operator::kUnequal},
                                                  {"≈", Operator::kAbout},
                                                  {"=", Operator::kEqual},
                                                  {"<", Operator::kLess},
                                                  {">", Operator::kGreater}}};

// Each method returns nothing when the text does not fit, and the failure that got furthest is the one reported.
class Parser {
 public:
  Parser(std::string_view text, const Vocabulary& vocabulary) : text_(text), vocabulary_(vocabulary) {}

  std::optional<Claim> WholeClaim() {
    if (auto conditions = Literals()) {
      if (Take("->") || Take("=>") || Take("→")) {
        auto consequences = Literals();
        if (!consequences || !AtEnd()) return std::nullopt;
        return Claim{Implication{*std::move(conditions), *std::move(consequences)}};
      }
      if (conditions->size() > 1) return Fail("-> and what follows; give separate facts as separate claims");
      if (AtEnd()) return Claim{std::move(conditions->front())};
    }
    at_ = 0;
    Equation equation;
    if (!Sum(1, equation)) return std::nullopt;
    const auto relation = TakeOperator();
    if (!relation || !Sum(-1, equation) || !AtEnd()) return std::nullopt;
    if (equation.addends.empty()) return Fail("a name on one side");
    equation.relation = *relation;
    std::ranges::stable_partition(equation.addends, [](const Addend& addend) { return addend.factor > 0; });
    return Claim{std::move(equation)};
  }

  std::optional<Topic> WholeTopic() {
    auto topic = TakeTopic();
    return topic && AtEnd() ? topic : std::nullopt;
  }

  std::string Fault() const {
    const auto column = std::ranges::count_if(text_.substr(0, fault_at_), [](char c) { return (c & 0xC0) != 0x80; });
    return fmt::format("at column {}, expected {}", column + 1, expected_);
  }

 private:
  std::nullopt_t Fail(std::string_view expected) {
    SkipBlanks();
    if (expected_.empty() || at_ > fault_at_) std::tie(fault_at_, expected_) = std::pair(at_, expected);
    return std::nullopt;
  }

  char Byte(size_t at) const { return at < text_.size() ? text_[at] : '\0'; }
  void SkipBlanks() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }
  bool AtEnd() {
    SkipBlanks();
    if (at_ < text_.size()) Fail("an operator such as =, or the end of the claim");
    return at_ == text_.size();
  }

  bool Take(std::string_view symbol) {
    SkipBlanks();
    if (!text_.substr(at_).starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
  }

  bool InName(size_t at) const {
    const char c = Byte(at);
    return IsLetter(c) || IsDigit(c) || c == '_' ||
           (static_cast<unsigned char>(c) >= 0x80 && !text_.substr(at).starts_with("\xE2\x89") &&
            !text_.substr(at).starts_with("→"));
  }

  // A hyphen inside a name is part of it, so a minus sign needs a space.
  std::string_view PeekWord() {
    SkipBlanks();
    size_t end = at_;
    while (InName(end) || (end > at_ && (Byte(end) == '.' || Byte(end) == '-') && InName(end + 1))) ++end;
    return text_.substr(at_, end - at_);
  }

  bool TakeKeyword(std::string_view keyword) {
    if (Fold(PeekWord()) != keyword) return false;
    at_ += keyword.size();
    return true;
  }

  std::optional<Operator> TakeOperator() {
    SkipBlanks();
    for (const auto& [symbol, relation] : kOperators) {
      if (!text_.substr(at_).starts_with("=>") && Take(symbol)) return relation;
    }
    return Fail("one of = != < <= > >= ~=");
  }

  bool AtQuote() {
    SkipBlanks();
    return Byte(at_) == '"' || Byte(at_) == '\'';
  }

  // Quoted text, or whatever stands before one of the stops.
  std::optional<std::string> TakeText(std::string_view stops) {
    const bool quoted = AtQuote();
    const size_t begin = at_ + (quoted ? 1 : 0);
    const size_t end =
        quoted ? text_.find(Byte(at_), begin) : std::min(text_.find_first_of(stops, begin), text_.size());
    if (end == std::string_view::npos) return Fail("a closing quote");
    if (!quoted && end == begin) return Fail("a value");
    at_ = end + (quoted ? 1 : 0);
    return Fold(Trim(text_.substr(begin, end - begin)));
  }

  std::optional<Topic> TakeTopic() {
    const std::string_view name = PeekWord();
    const std::string folded = Fold(name);
    if (name.empty() || IsDigit(name[0]) || folded == "not" || folded == "and" || folded == "in")
      return Fail("a name, such as checkout.latency");
    at_ += name.size();
    std::vector<Qualifier> scope;
    if (Take("[")) {
      do {
        const std::string key = Fold(PeekWord());
        if (key.empty() || std::ranges::find(scope, key, &Qualifier::key) != scope.end() ||
            scope.size() == kMostQualifiers) {
          return Fail("a new key for the scope, as in [layer=2], and at most 16");
        }
        at_ += PeekWord().size();
        if (!Take("=")) return Fail("= and a value, as in [layer=2]");
        auto value = TakeText(",]\"'");
        if (!value) return std::nullopt;
        scope.push_back({key, *std::move(value)});
      } while (Take(","));
      if (!Take("]")) return Fail("] or a comma");
    }
    return WrittenTopic(name, std::move(scope), vocabulary_);
  }

  // A number with its unit runs to the next operator, bracket, list comma or "and".
  std::string_view PeekNumberText() {
    SkipBlanks();
    size_t end = at_;
    for (; end < text_.size(); ++end) {
      const char c = Byte(end);
      const bool inner = end > at_ && Byte(end - 1) != ' ' && Byte(end + 1) != ' ';
      const bool exponent = inner && (Byte(end - 1) == 'e' || Byte(end - 1) == 'E') && IsDigit(Byte(end + 1));
      if ((c == '+' || c == '-') && end > at_ && !exponent) break;
      const bool per = end > at_ && IsLetter(Byte(end + 1)) &&
                       (inner || vocabulary_.FindUnit(text_.substr(end + 1, text_.find_first_of(" ,]", end) - end - 1),
                                                      false) != nullptr);
      if ((c == '/' && !per) || (c == ',' && !(inner && IsDigit(Byte(end + 3))))) break;
      if (std::string_view("*<>=!~[]{}()\"'").find(c) != std::string_view::npos || (c & 0xFF) == 0xE2) break;
      if (c == ' ' && Fold(text_.substr(end, 5)) == " and ") break;
    }
    return Trim(text_.substr(at_, end - at_));
  }

  std::optional<Quantity> TakeNumber(bool version) {
    SkipBlanks();
    // The signs within a date or a time are no operators.
    const std::string_view ahead = text_.substr(at_, kLongestTime);
    std::vector<Token> run = Tokenize(ahead);
    // Prose would read 03:00-02:00 as a range.
    if (const std::string_view whole = ahead.substr(0, ahead.find_first_not_of("0123456789:+-"));
        whole.size() == 11 && whole[2] == ':')
      run = {{Token::Kind::kNumeric, whole, 0, 11}};
    if (auto time = ReadNumber(run, vocabulary_);
        time && time->form == Quantity::Form::kTime && !time->amount.unit.empty()) {
      at_ += run[time->length - 1].end;
      return time;
    }
    const std::string_view text = PeekNumberText();
    const std::vector<Token> tokens = Tokenize(text);
    std::optional<Quantity> number = ReadNumber(tokens, vocabulary_);
    if (const auto release = version ? ReadVersion(text) : std::nullopt)
      number = {.amount = *release, .length = tokens.size()};
    if (!number || number->form == Quantity::Form::kTuple || !std::isfinite(number->amount.low))
      return Fail("a number");
    if (number->length + 1 == tokens.size() && number->amount.unit.empty() &&
        tokens.back().kind != Token::Kind::kNumeric && tokens.back().kind != Token::Kind::kMark) {
      number->amount.unit = vocabulary_.Stem(Fold(tokens.back().text));  // Unknown, and so compared only with itself.
    } else if (number->length != tokens.size()) {
      return Fail("a number and at most one unit");
    }
    number->spelt = text;
    at_ += text.size();
    return number;
  }

  std::string Canonical(const std::string& text) const {
    const Entry* entry = vocabulary_.FindSpelt(text);
    return entry != nullptr && !entry->family.empty() ? entry->canonical : text;
  }

  std::optional<Atom> Membership(Topic topic, bool excluded) {
    if (Take("{")) {
      Choice choice{.excluded = excluded};
      do {
        const auto option = TakeText(",}\"'");
        if (!option) return std::nullopt;
        choice.options.push_back(Canonical(*option));
      } while (Take(","));
      if (!Take("}")) return Fail("} or a comma");
      return Atom{std::move(topic), choice, Say(choice)};
    }
    if (!Take("[")) return Fail("a range such as [1, 5] or a choice such as {zstd, lz4}");
    const auto low = TakeNumber(topic.name.ends_with("version"));
    if (low && !Take(",")) return Fail("a comma");
    const auto high = low ? TakeNumber(topic.name.ends_with("version")) : std::nullopt;
    if (!high) return std::nullopt;
    auto range = Between(low->amount, high->amount);
    if (!range || range->low > range->high || (low->amount.unit != range->unit && range->low != 0))
      return Fail("the lower end first, and a like unit on both");
    if (!Take("]")) return Fail("]");
    range->excluded = excluded;
    return Atom{std::move(topic), *range,
                fmt::format("{}in [{}, {}]", excluded ? "not " : "", low->spelt, high->spelt)};
  }

  // An infinity is a text, as NaN is. To be short of it is not to be it.
  std::optional<Atom> AgainstInfinity(const Topic& topic, Operator relation) {
    const size_t start = at_;
    const bool negative = !Take("+") && Take("-");
    if (!Take("∞") && !TakeKeyword("inf") && !TakeKeyword("infinity")) {
      at_ = start;
      return std::nullopt;
    }
    if (const std::string_view unit = PeekWord(); vocabulary_.FindUnit(unit, false) != nullptr) at_ += unit.size();
    const Operator towards = negative ? Operator::kAtMost : Operator::kAtLeast;
    const bool is = relation == Operator::kEqual || relation == Operator::kAbout || relation == towards;
    if (relation == (negative ? Operator::kAtLeast : Operator::kAtMost))
      return Atom{topic, Amount(), negative ? ">= -inf" : "<= inf"};
    const Choice choice{.options = {negative ? "-infinity" : "infinity"}, .excluded = !is};
    return Atom{topic, choice, fmt::format("{} {}inf", is ? "=" : "!=", negative ? "-" : "")};
  }

  std::optional<Atom> Compared(Topic topic, Operator relation) {
    const bool equality = relation == Operator::kEqual || relation == Operator::kUnequal;
    const bool version = topic.name.ends_with("version");
    if (auto infinite = AgainstInfinity(topic, relation)) return infinite;
    if (!AtQuote()) {
      if (const auto number = TakeNumber(version)) {
        return Atom{std::move(topic), Bounded(number->amount, relation),
                    fmt::format("{} {}", Symbol(relation), number->spelt)};
      }
    }
    const std::string_view word = PeekWord();
    const bool name = !word.empty() && !IsDigit(word[0]) &&
                      (word.find('.') != std::string_view::npos || Byte(at_ + word.size()) == '[');
    if (!equality || name || (word.empty() && !AtQuote())) return Fail("a number, a word or quoted text");
    if (const std::string truth = Fold(word); truth == "true" || truth == "false") {
      at_ += word.size();
      return Atom{std::move(topic), (truth == "true") == (relation == Operator::kEqual)};
    }
    const auto text = word.empty() ? TakeText("") : Fold(word);
    if (!text) return std::nullopt;
    at_ += word.size();
    if (const auto release = version ? ReadVersion(*text) : std::nullopt) {
      return Atom{std::move(topic), Bounded(*release, relation), fmt::format("{} {}", Symbol(relation), *text)};
    }
    const Choice choice{.options = {Canonical(*text)}, .excluded = relation == Operator::kUnequal};
    return Atom{std::move(topic), choice, Say(choice)};
  }

  std::optional<Atom> Literal() {
    const bool denied = TakeKeyword("not");
    auto topic = TakeTopic();
    if (!topic) return std::nullopt;
    const size_t after_topic = at_;
    const bool not_in = TakeKeyword("not");
    if (TakeKeyword("in")) return Membership(*std::move(topic), denied != not_in);
    at_ = after_topic;
    if (const auto relation = TakeOperator())
      return Compared(*std::move(topic), denied ? Negation(*relation) : *relation);
    return Atom{*std::move(topic), !denied};
  }

  std::optional<std::vector<Atom>> Literals() {
    std::vector<Atom> atoms;
    do {
      auto atom = Literal();
      if (!atom) return std::nullopt;
      atoms.push_back(*std::move(atom));
    } while (atoms.size() < kMostAddends && TakeKeyword("and"));
    return atoms;
  }

  std::optional<Addend> TakeAddend() {
    const size_t start = at_;
    const bool summed = TakeKeyword("sum") && Take("(");
    if (!summed) at_ = start;
    auto topic = TakeTopic();
    if (!topic) return std::nullopt;
    if (summed && (std::ranges::none_of(topic->scope, &Qualifier::every) || !Take(")")))
      return Fail("a * in the scope and then ), as in sum(rows[partition=*])");
    return Addend{1, *std::move(topic), summed};
  }

  bool Product(double factor, Equation& equation) {
    std::optional<Addend> addend;
    std::string unit;
    for (bool dividing = false;;) {
      SkipBlanks();
      if (IsDigit(Byte(at_)) || Byte(at_) == '.' || Byte(at_) == '-' || addend || dividing) {
        const auto number = IsLetter(Byte(at_)) ? Fail("a number here: claims are linear") : TakeNumber(false);
        if (!number) return false;
        factor = dividing ? factor / number->amount.low : factor * number->amount.low;
        unit = number->amount.unit;
      } else if (addend = TakeAddend(); !addend) {
        return false;
      }
      dividing = Take("/");
      if (!dividing && !Take("*")) break;
    }
    const double size = std::abs(addend ? factor : equation.constant - factor);
    if (!std::isfinite(size) || size > 1e100 ||
        (addend && (size < 1e-100 || equation.addends.size() == kMostAddends))) {
      Fail("no zero factor or divisor, no number past 1e100, and at most 32 names");
      return false;
    }
    if (addend) {
      addend->factor = factor;
      equation.addends.push_back(*std::move(addend));
    } else {
      equation.constant -= factor;
      if (!unit.empty()) equation.unit = unit;
    }
    return true;
  }

  bool Sum(double side, Equation& equation) {
    for (double sign = !Take("+") && Take("-") ? -1 : 1;;) {
      if (!Product(sign * side, equation)) return false;
      sign = Take("+") ? 1 : Take("-") ? -1 : 0;
      if (sign == 0) return true;
    }
  }

  std::string_view text_;
  const Vocabulary& vocabulary_;
  size_t at_ = 0;
  size_t fault_at_ = 0;
  std::string_view expected_;
};

}  // namespace

Topic WrittenTopic(std::string_view name, std::vector<Qualifier> scope, const Vocabulary& vocabulary) {
  Topic topic{.name = Fold(name), .written = true};
  const size_t dot = topic.name.rfind('.');
  const std::string last = topic.name.substr(dot + 1);
  const auto* const named = std::ranges::find(kStatisticNames, last == "avg" ? "mean" : last);
  const auto percentile = last == "min" ? 0 : last == "median" ? 50 : last == "max" ? 100 : NamedPercentile(last);
  if (percentile || (named != kStatisticNames.end() && !last.empty())) {
    topic.statistic = percentile ? Statistic::kQuantile : static_cast<Statistic>(named - kStatisticNames.begin());
    topic.percentile = percentile.value_or(0);
    topic.name.resize(dot == std::string::npos ? 0 : dot);
  }
  for (std::string& part : NameParts(topic.name, vocabulary)) {
    const Entry* entry = vocabulary.FindStemmed(part.starts_with('!') ? std::string_view(part).substr(1) : part);
    const auto is = [&](WordClass sort) { return entry != nullptr && (entry->classes & Mask(sort)) != 0; };
    const Term::Sort plain = is(WordClass::kVague) ? Term::Sort::kVague : Term::Sort::kWord;
    topic.terms.push_back({std::move(part), is(WordClass::kOutcome) ? Term::Sort::kOutcome : plain});
  }
  for (Qualifier& qualifier : scope) {
    const Entry* entry = vocabulary.FindStemmed(vocabulary.Stem(qualifier.key));
    qualifier.pins = entry != nullptr && (entry->classes & Mask(WordClass::kPinning)) != 0 &&
                     std::ranges::any_of(qualifier.value, IsDigit);  // Not build=release.
    topic.Qualify(std::move(qualifier));
  }
  return topic;
}

absl::StatusOr<Claim> ParseClaim(std::string_view text, const Vocabulary& vocabulary) {
  Parser parser(text, vocabulary);
  if (auto claim = parser.WholeClaim()) return *std::move(claim);
  return absl::InvalidArgumentError(
      fmt::format("the claim \"{}\" does not parse: {}. A claim looks like checkout.latency.p99[run=14] < 180 ms", text,
                  parser.Fault()));
}

std::optional<Topic> ParseTopic(std::string_view text, const Vocabulary& vocabulary) {
  return Parser(text, vocabulary).WholeTopic();
}

}  // namespace forge::claims
