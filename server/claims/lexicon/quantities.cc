#include "server/claims/lexicon/quantities.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "absl/numeric/int128.h"
#include "absl/time/time.h"
#include "server/base/strings.h"
#include "server/claims/model/values.h"

namespace forge::claims {
namespace {

using Form = Quantity::Form;
using Tokens = std::span<const Token>;

constexpr double kApproximation = 0.1;
constexpr size_t kLongestTuple = 8;

std::string Word(Tokens tokens, size_t at) {
  return at < tokens.size() && tokens[at].kind != Token::Kind::kQuoted ? Fold(tokens[at].text) : "";
}

struct Numeral {
  double value = 0;
  double step = 1;  // Of its last digit.
  bool whole = true;
  std::string digits;
  std::string_view suffix;
  int64_t rest = 0;  // As in Amount.
};

// Sets the value of a whole number of up to 100 bits exactly, and returns whether the digits are one.
bool TakeWhole(std::string_view digits, int base, Numeral& numeral) {
  absl::int128 whole = 0;
  for (const char& digit : digits) {
    int value = 0;
    if (digit == '_') continue;
    if (std::from_chars(&digit, &digit + 1, value, base).ec != std::errc() || whole >> 100 != 0) return false;
    whole = whole * base + value;
  }
  if (numeral.digits.starts_with('-')) whole = -whole;
  numeral.value = static_cast<double>(static_cast<long double>(whole));
  numeral.rest = static_cast<int64_t>(whole - absl::int128(numeral.value));
  return true;
}

std::optional<Numeral> ParseNumeral(std::string_view text) {
  Numeral numeral;
  for (const std::string_view sign : {"-", "−", "+"}) {
    if (!text.starts_with(sign)) continue;
    text.remove_prefix(sign.size());
    if (sign != "+") numeral.digits = "-";
  }
  for (const auto& [prefix, base] : {std::pair("0x", 16), {"0o", 8}, {"0b", 2}}) {
    if (text.size() <= 2 || Fold(text.substr(0, 2)) != prefix) continue;
    numeral.digits += text;
    return TakeWhole(text.substr(2), base, numeral) ? std::optional(numeral) : std::nullopt;
  }
  size_t at = 0;
  const auto digit = [&](size_t i) { return i < text.size() && IsDigit(text[i]); };
  for (; digit(at) || (at > 0 && digit(at + 1) && (text[at] == ',' || text[at] == '_')); ++at) {
    if (digit(at)) numeral.digits += text[at];
  }
  if (digit(at + 1) && text[at] == '.') {
    numeral.whole = false;
    for (numeral.digits += text[at++]; digit(at); numeral.step /= 10) numeral.digits += text[at++];
  }
  const size_t power =
      at + (text.substr(at).starts_with("e-") || text.substr(at).starts_with("e+") || text.substr(at).starts_with("E-")
                ? 2
                : 1);
  if (digit(power) && (text[at] == 'e' || text[at] == 'E')) {
    const size_t end = std::min(text.find_first_not_of("0123456789", power), text.size());
    numeral.digits += text.substr(at, end - at);
    numeral.step *= ToNumber("1" + std::string(text.substr(at, end - at))).value_or(1);
    numeral.whole = false;
    at = end;
  }
  const auto value = ToNumber(numeral.digits);
  if (!value || std::abs(*value) > 1e100) return std::nullopt;
  numeral.value = *value;
  if (numeral.whole &&
      !TakeWhole(std::string_view(numeral.digits).substr(numeral.digits[0] == '-' ? 1 : 0), 10, numeral))
    return std::nullopt;
  numeral.suffix = text.substr(at);
  return numeral;
}

// "twenty five", "a dozen", "half". Returns the number and its length in tokens.
std::optional<std::pair<Numeral, size_t>> ParseNumberWords(Tokens tokens, const Vocabulary& vocabulary) {
  const std::string first = Word(tokens, 0);
  const std::string second = Word(tokens, 1);
  const double* number = vocabulary.FindNumber(first);
  const double* next = vocabulary.FindNumber(second);
  double value = number != nullptr ? *number : 1;
  size_t length = 1;
  const Unit* unit = first == "a" || first == "an" ? vocabulary.FindUnit(second, false) : nullptr;
  const bool ordinal = second == "second" && tokens.size() > 2 && tokens[2].kind != Token::Kind::kMark;
  if (unit != nullptr && unit->base == kSeconds && !ordinal && second.size() > 3 && Word(tokens, 2) != "and")
    return std::pair(Numeral{.value = 1, .digits = "1"}, size_t{1});
  if (value < 1 && second == "a" && vocabulary.FindMultiplier(Word(tokens, 2)) != nullptr) {  // "half a dozen"
    length = 2;
  } else if (first == "a") {
    if (next != nullptr && *next < 1 && *next > 0 && Word(tokens, 2) == "of") {
      value = *next;
      length = 2;
    } else if (second == "single") {
      length = 2;
    } else if (second.size() < 3 || vocabulary.FindMultiplier(second) == nullptr) {
      return std::nullopt;
    }
  } else if (number == nullptr || (value > 0 && value < 1 && second != "of" && second != "the")) {
    return std::nullopt;
  } else if (next != nullptr && *next > 0 && *next < 10 && (*next < 1 || value >= 20)) {
    value = *next < 1 ? value * *next : value + *next;
    length = 2;
  }
  const bool whole = value == std::floor(value);
  return std::pair(Numeral{value, whole ? 1 : 0.1, whole, fmt::format("{}", value)}, length);
}

// A date, a time of day or both, in the forms of RFC 3339, with or without seconds and an offset.
std::optional<Quantity> ParseTime(Tokens tokens) {
  std::string text(tokens[0].text);
  const bool dated = text.size() >= 10 && text[4] == '-' && text[7] == '-';
  if (!dated && text.find(':') > 2) return std::nullopt;
  Quantity time{.form = Form::kTime, .length = 1};
  const auto join = [&](std::string_view joint) { text.append(joint).append(tokens[time.length++].text); };
  if (text.size() == 10 && Word(tokens, 1).find(':') == 2) join("T");
  if (const std::string next = Word(tokens, time.length); next.size() == 6 && next[3] == ':' && !IsDigit(next[0]))
    join("");
  time.spelt = text;
  const std::string after = Word(tokens, time.length);
  if (after == "utc" || after == "am" || after == "pm") ++time.length;
  for (const std::string_view clock : {"%H:%M:%E*S", "%H:%M", ""}) {
    for (const std::string_view offset : {"", "%Ez"}) {
      const std::string format =
          fmt::format("{}{}{}{}", dated ? "%Y-%m-%d" : "", dated && !clock.empty() ? "%ET" : "", clock, offset);
      absl::Time parsed;
      if (!absl::ParseTime(format, text, &parsed, nullptr)) continue;
      double value = absl::ToDoubleSeconds(parsed - absl::UnixEpoch());
      if (after == "pm" && value < 12 * 3600) value += 12 * 3600;
      if (clock.empty()) value /= 24 * 3600;
      const std::string_view unit = clock.empty() ? kDate : offset.empty() ? kTimeOfDay : kUniversalTime;
      time.amount = {
          .low = value, .high = value, .slack = clock == "%H:%M" ? 59.0 : 0, .unit = std::string(unit), .exact = true};
      return time;
    }
  }
  return dated ? std::optional(time) : std::nullopt;
}

// Builds one number from its numeral and the tokens that follow: multiplier, unit, and what it is per.
class NumberBuilder {
 public:
  NumberBuilder(const Numeral& numeral, Tokens tokens, size_t length, const Vocabulary& vocabulary)
      : tokens_(tokens), vocabulary_(vocabulary), value_(numeral.value), step_(numeral.step), whole_(numeral.whole) {
    amount().low_rest = amount().high_rest = numeral.rest;
    quantity_.spelt = numeral.digits;
    quantity_.length = length;
  }

  std::optional<Quantity> Build(std::string_view suffix) && {
    if (!suffix.empty() && !TakeSuffix(suffix)) return std::nullopt;
    if (Next().size() > 2 && amount().unit.empty() && TakeMultiplier(Fold(Next()))) Advance();
    if (amount().unit.empty() && quantity_.form == Form::kNumber) TakeSpacedUnit();
    if (amount().unit == kSeconds) TakeSmallerUnits();
    TakePer();

    if (amount().unit == "%") {
      amount().unit.clear();
      amount().percent = true;
    }
    amount().low = amount().high = value_;
    amount().exact = whole_ && step_ == 1 && (amount().unit.empty() || amount().unit == kBytes);
    amount().slack = amount().exact || value_ == 0 ? 0 : step_ / 2;
    return std::move(quantity_);
  }

 private:
  Amount& amount() { return quantity_.amount; }
  std::string_view Next(size_t ahead = 0) const {
    const size_t at = quantity_.length + ahead;
    return at < tokens_.size() && tokens_[at].kind != Token::Kind::kQuoted ? tokens_[at].text : "";
  }
  void Advance() {
    quantity_.spelt += Next() == "%" ? "" : " ";
    quantity_.spelt += Next();
    ++quantity_.length;
  }
  void Scale(double factor) {
    value_ *= factor;
    step_ *= factor;
  }

  bool TakeMultiplier(std::string_view text) {
    const double* multiplier = vocabulary_.FindMultiplier(text);
    if (multiplier == nullptr) return false;
    value_ *= *multiplier;
    if (*multiplier >= 1000) step_ *= *multiplier;
    return true;
  }

  // "ms", "MB/s" or "tok/s".
  bool TakeUnit(std::string_view text, bool attached) {
    const size_t slash = text.find('/');
    const std::string_view top = text.substr(0, slash);
    const Unit* unit = vocabulary_.FindUnit(top, attached);
    if (slash == std::string_view::npos ? unit == nullptr : !Divide(text.substr(slash + 1), unit != nullptr))
      return false;
    if (unit != nullptr) {
      Scale(unit->factor);
      amount().unit.insert(0, unit->base);
      amount().binary = unit->binary;
    } else {
      TakeMultiplier(top);
    }
    return true;
  }

  bool Divide(std::string_view text, bool by_anything) {
    const Unit* unit = vocabulary_.FindUnit(text, false);
    if (unit == nullptr && (!by_anything || text.empty())) return false;
    if (unit != nullptr) Scale(1 / unit->factor);
    amount().unit += "/" + (unit != nullptr ? unit->base : vocabulary_.Stem(Fold(text)));
    return true;
  }

  bool TakeSuffix(std::string_view suffix) {
    quantity_.spelt += suffix;
    if (suffix == "x") {
      quantity_.form = Form::kMultiple;
      return true;
    }
    const size_t digit = suffix.find_first_of("0123456789");
    if (digit == std::string_view::npos) return TakeMultiplier(suffix) || TakeUnit(suffix, true);
    return TakeUnit(suffix.substr(0, digit), true) && amount().unit == kSeconds && AddSmaller(suffix.substr(digit), "");
  }

  void TakeSpacedUnit() {
    if (Next() == "×" || (Next() == "times" && (Next(1) == "as" || Next(1) == "the" || Next(2) == "than"))) {
      quantity_.form = Form::kMultiple;
      ++quantity_.length;
      return;
    }
    const size_t hyphen = Next() == "-" ? 1 : 0;
    if (Next(hyphen).empty() || !TakeUnit(Next(hyphen), false)) return;
    quantity_.length += hyphen;
    Advance();
  }

  // The 10s of 6m 10s.
  bool AddSmaller(std::string_view number, std::string_view spaced_unit) {
    const auto numeral = ParseNumeral(number);
    if (!numeral || numeral->suffix.empty() == spaced_unit.empty()) return false;
    const Unit* unit = vocabulary_.FindUnit(spaced_unit.empty() ? numeral->suffix : spaced_unit, spaced_unit.empty());
    if (unit == nullptr || unit->base != kSeconds || step_ < 60 || unit->factor >= step_) return false;
    value_ += numeral->value * unit->factor;
    step_ = numeral->step * unit->factor;
    return true;
  }

  void TakeSmallerUnits() {
    while (true) {
      if (!AddSmaller(Next(), "")) {
        if (!AddSmaller(Next(), Next(1))) return;
        Advance();
      }
      Advance();
    }
  }

  // "per second", also after what is counted: "200 requests per second".
  void TakePer() {
    const size_t noun = amount().unit.empty() && Next() != "per" ? 1 : 0;
    const std::string_view link = Next(noun);
    const Unit* unit = vocabulary_.FindUnit(Next(noun + 1), false);
    const bool per = link == "per" || ((link == "a" || link == "an") && Next(noun + 1).size() > 2);
    if (!per || unit == nullptr || (unit->base != kSeconds && link != "per")) return;
    if (noun == 1 && tokens_[quantity_.length].kind != Token::Kind::kWord) return;
    quantity_.spelt += fmt::format("{}{}/{}", noun == 1 ? " " : "", noun == 1 ? Next() : "", Next(noun + 1));
    Divide(Next(noun + 1), false);
    quantity_.length += noun + 2;
  }

  Tokens tokens_;
  const Vocabulary& vocabulary_;
  double value_;
  double step_;
  bool whole_;
  Quantity quantity_;
};

// The longest phrase at the start that bounds a number, and its length.
std::pair<std::optional<Operator>, size_t> FindBound(Tokens tokens, std::optional<Operator> Entry::* field,
                                                     const Vocabulary& vocabulary) {
  std::pair<std::optional<Operator>, size_t> found;
  std::string phrase;
  for (size_t i = 0; i < std::min(tokens.size(), size_t{4}) && tokens[i].kind != Token::Kind::kNumeric; ++i) {
    phrase += (i > 0 ? " " : "") + Word(tokens, i);
    const Entry* entry = vocabulary.FindSpelt(phrase);
    if (entry != nullptr && entry->*field) found = {entry->*field, i + 1};
    if (!vocabulary.Continues(phrase)) break;
  }
  return found;
}

// The first number of "5-40 ms" takes the second's unit.
std::optional<Quantity> Range(Quantity low, const Quantity& high, Tokens high_tokens, size_t length) {
  if (low.form != Form::kNumber || high.form != Form::kNumber) return std::nullopt;
  if (const auto written = ParseNumeral(high_tokens[0].text); low.amount.unit.empty() && !low.amount.percent &&
                                                              written && written->value != 0 &&
                                                              (!high.amount.unit.empty() || high.amount.percent)) {
    low.amount.low *= high.amount.low / written->value;
    low.spelt += high.spelt.substr(std::min(written->digits.size(), high.spelt.size()));
  }
  const auto amount = Between(low.amount, high.amount);
  if (!amount) return std::nullopt;
  return Quantity{.form = Form::kRange,
                  .amount = *amount,
                  .spelt = fmt::format("[{}, {}]", low.spelt, high.spelt),
                  .length = length};
}

std::optional<Quantity> ReadBracketed(Tokens tokens, const Vocabulary& vocabulary) {
  std::vector<std::pair<Quantity, size_t>> items;
  size_t at = 1;
  for (; items.size() < kLongestTuple; ++at) {
    auto item = ReadNumber(tokens.subspan(std::min(at, tokens.size())), vocabulary);
    if (!item) return std::nullopt;
    items.emplace_back(*item, at);
    at += item->length;
    if (Word(tokens, at) != ",") break;
  }
  if (items.size() < 2 || (Word(tokens, at) != "]" && Word(tokens, at) != ")")) return std::nullopt;
  if (items.size() == 2 && tokens[0].text == "[") {
    return Range(items[0].first, items[1].first, tokens.subspan(items[1].second), at + 1);
  }
  Quantity tuple{.form = Form::kTuple, .length = at + 1};
  for (const auto& item : items) tuple.spelt += (tuple.spelt.empty() ? "" : "x") + item.first.spelt;
  return tuple;
}

// "between A and B", "A to B" or "A-B".
std::optional<Quantity> ReadSpan(Tokens tokens, const Vocabulary& vocabulary) {
  const size_t start = Word(tokens, 0) == "between" ? 1 : 0;
  const auto low = ReadNumber(tokens.subspan(start), vocabulary);
  if (!low) return std::nullopt;
  const size_t link = start + low->length;
  const std::string word = Word(tokens, link);
  if (start == 1 ? word != "and" : word != "-" && word != "to") return std::nullopt;
  const auto high = ReadNumber(tokens.subspan(link + 1), vocabulary);
  auto range = high ? Range(*low, *high, tokens.subspan(link + 1), link + 1 + high->length) : std::nullopt;
  return range && range->amount.low < range->amount.high ? range : std::nullopt;
}

}  // namespace

std::optional<Quantity> ReadNumber(Tokens tokens, const Vocabulary& vocabulary) {
  if (tokens.empty()) return std::nullopt;
  if (tokens[0].kind == Token::Kind::kWord) {
    const auto words = ParseNumberWords(tokens, vocabulary);
    if (!words) return std::nullopt;
    auto number = NumberBuilder(words->first, tokens, words->second, vocabulary).Build("");
    if (number && !words->first.whole) number->amount.percent = number->amount.unit.empty();
    return number;
  }
  const std::string_view text = tokens[0].text;
  if (tokens[0].kind == Token::Kind::kNumeric) {
    if (auto time = ParseTime(tokens)) return time;
    if ((Word(tokens, 1) == "x" || Word(tokens, 1) == "×") && ToNumber(text) && ToNumber(Word(tokens, 2))) {
      return Quantity{.form = Form::kTuple, .spelt = fmt::format("{}x{}", text, tokens[2].text), .length = 3};
    }
    if (const auto numeral = ParseNumeral(text)) {
      if (numeral->suffix.size() > 1 && numeral->suffix[0] == 'x' &&
          text.find_first_not_of("0123456789x") == std::string_view::npos) {
        return Quantity{.form = Form::kTuple, .spelt = std::string(text), .length = 1};
      }
      auto number = NumberBuilder(*numeral, tokens, 1, vocabulary).Build(numeral->suffix);
      if (number)
        number->bare = number->length == 1 && numeral->suffix.empty() && text.find(',') == std::string_view::npos;
      if (number) return number;
    }
  }
  const bool prefixed = tokens[0].kind != Token::Kind::kMark && text.starts_with('v');
  const auto version = prefixed || std::ranges::count(text, '.') == 2 ? ReadVersion(text) : std::nullopt;
  if (!version) return std::nullopt;
  return Quantity{.amount = *version, .spelt = std::string(text.substr(prefixed ? 1 : 0)), .length = 1};
}

std::optional<Quantity> ReadQuantity(Tokens tokens, const Vocabulary& vocabulary) {
  if (tokens.empty()) return std::nullopt;
  if (tokens[0].text == "[" || tokens[0].text == "(") return ReadBracketed(tokens, vocabulary);
  size_t at = 0;
  std::string_view currency;
  std::optional<Operator> relation;
  // Words may bound a number twice ("under about 5 ms"), on either side of a currency sign.
  for (int step = 0; step < 3 && at < tokens.size(); ++step) {
    if (const std::string_view text = tokens[at].text; text == "$" || text == "€" || text == "£") {
      currency = text;
      ++at;
    } else if (const auto [bound, length] = FindBound(tokens.subspan(at), &Entry::bound, vocabulary); bound) {
      if (!relation || *bound != Operator::kAbout) relation = bound;
      at += length;
    } else {
      break;
    }
  }
  auto quantity = ReadSpan(tokens.subspan(at), vocabulary);
  if (!quantity) quantity = ReadNumber(tokens.subspan(at), vocabulary);
  if (!quantity) return std::nullopt;
  quantity->length += at;
  if (const Unit* unit = currency.empty() ? nullptr : vocabulary.FindUnit(currency, false)) {
    quantity->amount.unit.insert(0, unit->base);
    quantity->spelt += " " + unit->base;
    quantity->bare = false;
  }
  const Tokens rest = tokens.subspan(quantity->length);
  const auto [trailing, length] = FindBound(rest, &Entry::trailing_bound, vocabulary);
  quantity->length += length;
  quantity->bound_follows = trailing && !relation;
  if (quantity->form != Form::kRange) quantity->relation = relation.value_or(trailing.value_or(Operator::kEqual));
  return quantity;
}

Amount Bounded(Amount amount, Operator relation) {
  switch (relation) {
    case Operator::kEqual:
      return amount;
    case Operator::kUnequal:
      amount.excluded = true;
      return amount;
    case Operator::kAbout:
      if (amount.unit == kVersion || amount.unit == kTimeOfDay || amount.unit == kUniversalTime) return amount;
      amount.slack = std::max(amount.slack, amount.low == 0 ? kApproximation : std::abs(amount.low) * kApproximation);
      amount.exact = false;
      amount.approximate = true;
      return amount;
    case Operator::kLess:
    case Operator::kAtMost:
      amount.high_open = relation == Operator::kLess;
      if (amount.high_open) amount.high = amount.low;
      amount.low = -kInfinity;
      break;
    case Operator::kGreater:
    case Operator::kAtLeast:
      amount.low_open = relation == Operator::kGreater;
      amount.high = kInfinity;
      break;
  }
  amount.slack = 0;
  return amount;
}

std::optional<Amount> Between(const Amount& low, const Amount& high) {
  if (!low.unit.empty() && low.unit != high.unit) return std::nullopt;
  Amount range = high;
  range.low = low.low;
  range.low_rest = low.low_rest;
  range.slack = 0;
  return range;
}

}  // namespace forge::claims
