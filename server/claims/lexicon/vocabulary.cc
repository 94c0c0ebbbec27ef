#include "server/claims/lexicon/vocabulary.h"

#include <fmt/format.h>
#include <libstemmer.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "server/base/strings.h"
#include "server/base/utf8.h"
#include "server/claims/lexicon/tokens.h"

namespace forge::claims {

// The files of vocabulary/, which the build puts into the binary.
std::string_view BuiltInVocabularyText();

namespace {

// In the order of WordClass.
constexpr std::string_view kClassSections =
    "fillers, determiners, indefinites, pronouns, copulas, auxiliaries, obligations, negations, none, every, some, "
    "except, hedges, prepositions, and, or, breaks, asides, conditions, consequences, moments, months, exhaustive, "
    "disjoint, overlapping, sequels, additives, degrees, negating prefixes, contrasts, verbs, light verbs, linking "
    "verbs, moving verbs, reporting verbs, many-valued verbs, read-only verbs, running verbs, setting verbs, changing "
    "verbs, inspections, vague, extents, sorts, numbered, pinning, hearsay, environments, attributes, exact "
    "attributes, outcomes";
static_assert(std::ranges::count(kClassSections, ',') == static_cast<int>(WordClass::kOutcome));

// Text copied from a page or a chat has no-break spaces and others that look like the plain one, or like nothing.
std::string WithPlainSpaces(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size();) {
    const size_t begin = at;
    const int32_t character = NextCodePoint(text, at);
    if (u_isUWhiteSpace(character) != 0) {
      plain += ' ';
    } else if (character != u'\u200B' && character != u'\uFEFF') {
      plain += text.substr(begin, at - begin);
    }
  }
  return plain;
}

std::optional<Operator> FindOperator(std::string_view symbol) {
  for (int i = 0; i <= static_cast<int>(Operator::kAbout); ++i) {
    if (Symbol(static_cast<Operator>(i)) == symbol) return static_cast<Operator>(i);
  }
  return std::nullopt;
}

}  // namespace

// Reads vocabulary files. Each method for a section returns whether it understood the line.
class Vocabulary::Loader {
 public:
  explicit Loader(Vocabulary& vocabulary) : into_(vocabulary) {}

  absl::Status Load(std::string_view text) {
    if (text.find('\0') != std::string_view::npos) return absl::InvalidArgumentError("the file is not UTF-8 text");
    for (size_t number = 1; !text.empty(); ++number) {
      const size_t end = std::min(text.find_first_of("\r\n"), text.size());
      const std::string spaced = WithPlainSpaces(text.substr(0, std::min(end, text.substr(0, end).find('#'))));
      const std::string_view line = Trim(spaced);
      text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
      if (line.empty()) continue;
      if (const auto fault = LoadLine(line))
        return absl::InvalidArgumentError(fmt::format("line {}: {}", number, *fault));
    }
    Inherit();
    return absl::OkStatus();
  }

 private:
  using Items = std::vector<std::string_view>;
  struct Table {
    std::string_view name;
    bool (Loader::*load)(std::string_view head, const Items& items);
    std::string_view example;
  };

  static const Table* FindTable(std::string_view name) {
    static constexpr std::array<Table, 14> kTables = {{
        {"forms", &Loader::Forms, "take: took, taken"},
        {"synonyms", &Loader::Synonyms, "request: req, call"},
        {"opposites", &Loader::Opposites, "enable: disable, turn off"},
        {"values", &Loader::Values, "dtype: fp16 = half, fp32"},
        {"evokes", &Loader::Evokes, "stride: block, record"},
        {"effects", &Loader::Effects, "flush / cache, queue: is empty"},
        {"statistics", &Loader::Statistics, "p100: maximum, peak"},
        {"comparisons", &Loader::Comparisons, "time <: faster"},
        {"bounds", &Loader::Bounds, "<: under, below"},
        {"trailing bounds", &Loader::TrailingBounds, ">=: or more"},
        {"units", &Loader::Units, "0.001 s: ms, millisecond"},
        {"attached units", &Loader::AttachedUnits, "60 s: m"},
        {"numbers", &Loader::Numbers, "12: twelve"},
        {"multipliers", &Loader::Multipliers, "1000: thousand, k"},
    }};
    const auto* const found = std::ranges::find(kTables, name, &Table::name);
    return found == kTables.end() ? nullptr : found;
  }

  std::optional<std::string> LoadLine(std::string_view line) {
    if (line.starts_with('[') && line.ends_with(']')) {
      const std::string name = Fold(Trim(line.substr(1, line.size() - 2)));
      table_ = FindTable(name);
      const Items classes = Split(kClassSections, ",");
      const auto found = std::ranges::find(classes, name);
      class_ = found == classes.end() ? std::nullopt : std::optional(static_cast<WordClass>(found - classes.begin()));
      if (table_ == nullptr && !class_)
        return "no section has this name; the common ones are [synonyms], [opposites], [values] and [units]";
      return std::nullopt;
    }
    if (class_) {
      for (const auto item : Split(line, ",")) {
        (*class_ < WordClass::kVerb ? Spelt(item) : Stemmed(item)).classes |= Mask(*class_);
      }
      return std::nullopt;
    }
    if (table_ == nullptr) return "a section such as [synonyms] must come first";
    const size_t colon = line.find(':');
    if (colon != std::string_view::npos) {
      const std::string_view head = Trim(line.substr(0, colon));
      const Items items = Split(line.substr(colon + 1), ",");
      if (!head.empty() && !items.empty() && (this->*table_->load)(head, items)) return std::nullopt;
    }
    return fmt::format("a line of [{}] looks like \"{}\"", table_->name, table_->example);
  }

  // A phrase is cut as a statement would be, so that "little-endian" finds "little endian" too.
  std::string Key(std::string_view phrase, bool stemmed) {
    std::string key;
    std::string stems;
    for (const Token& token : Tokenize(phrase)) {
      if (!key.empty()) {
        into_.beginnings_[stems] = true;
        into_.beginnings_[key] = true;
        key += ' ';
        stems += ' ';
      }
      const std::string word = Fold(token.text);
      key += word;
      stems += into_.Stem(word);
    }
    return stemmed ? stems : key;
  }

  Entry& Spelt(std::string_view phrase) { return into_.spelt_[Key(phrase, false)]; }
  Entry& Stemmed(std::string_view phrase) { return into_.stemmed_[Key(phrase, true)]; }

  // What a word stands for, so that a user may add to any member of a group of synonyms.
  std::pair<std::string, bool> Meaning(std::string_view phrase) {
    const Entry& entry = Stemmed(phrase);
    return {entry.canonical.empty() ? Key(phrase, true) : entry.canonical, entry.opposite};
  }

  bool Relate(std::string_view head, const Items& items, bool opposed) {
    const auto [canonical, opposite] = Meaning(head);
    for (const auto item : items) {
      Entry& entry = Stemmed(item);
      entry.canonical = canonical;
      entry.opposite = opposite != opposed;
    }
    return true;
  }
  bool Synonyms(std::string_view head, const Items& items) { return Relate(head, items, false); }
  bool Opposites(std::string_view head, const Items& items) { return Relate(head, items, true); }

  bool Forms(std::string_view head, const Items& items) {
    for (const auto item : items) into_.forms_[Fold(item)] = Fold(head);
    return true;
  }

  bool Values(std::string_view head, const Items& items) {
    for (const auto item : items) {
      const Items spellings = Split(item, "=");
      for (const auto spelling : spellings) {
        Entry& entry = Spelt(spelling);
        entry.canonical = Fold(spellings.front());
        entry.family = Fold(head);
      }
    }
    return true;
  }

  bool Evokes(std::string_view head, const Items& items) {
    for (const auto item : items) {
      std::string evoked = Meaning(item).first;
      Stemmed(head).evokes.push_back(std::move(evoked));
    }
    return true;
  }

  bool Effects(std::string_view head, const Items& items) {
    const Items halves = Split(head, "/");
    if (halves.empty()) return false;
    Effect effect{.predicates = {items.begin(), items.end()}};
    if (halves.size() > 1) {
      for (const auto object : Split(halves[1], ",")) effect.objects.push_back(Meaning(object).first);
    }
    for (const auto verb : Split(halves[0], ",")) Stemmed(verb).effects.push_back(effect);
    return true;
  }

  bool Statistics(std::string_view head, const Items& items) {
    const std::string name = Fold(head);
    const auto percentile = name.starts_with('p') ? ToNumber(name.substr(1)) : std::nullopt;
    const auto* const found = std::ranges::find(kStatisticNames, name);
    if (!percentile && found == kStatisticNames.end()) return false;
    for (const auto item : items) {
      Entry& entry = Spelt(item);
      entry.statistic = percentile ? Statistic::kQuantile : static_cast<Statistic>(found - kStatisticNames.begin());
      entry.percentile = static_cast<float>(percentile.value_or(0));
    }
    return true;
  }

  bool Comparisons(std::string_view head, const Items& items) {
    const Items words = Split(head, " ");
    const auto relation = FindOperator(words.back());
    if (!relation) return false;
    for (const auto item : items) Spelt(item).comparative = {words.size() > 1 ? Fold(words[0]) : "", *relation};
    return true;
  }

  bool SetBounds(std::string_view head, const Items& items, std::optional<Operator> Entry::* field) {
    for (const auto item : items) Spelt(item).*field = FindOperator(head);
    return FindOperator(head).has_value();
  }
  bool Bounds(std::string_view head, const Items& items) { return SetBounds(head, items, &Entry::bound); }
  bool TrailingBounds(std::string_view head, const Items& items) {
    return SetBounds(head, items, &Entry::trailing_bound);
  }

  // "FACTOR[|BINARY FACTOR] BASE"
  std::optional<Unit> ParseUnit(std::string_view head) const {
    const Items words = Split(head, " ");
    const Items factors = Split(words[0], "|");
    if (words.size() < 2 || factors.empty()) return std::nullopt;
    const double factor = ToNumber(factors.front()).value_or(0);
    const double binary = ToNumber(factors.back()).value_or(0);
    if (factor <= 0 || binary <= 0) return std::nullopt;
    Unit unit{std::string(words[1]), factor, binary / factor};
    if (const Unit* base = Find(into_.units_, words[1])) {
      unit.base = base->base;
      unit.factor *= base->factor;
    }
    return unit;
  }

  bool Units(std::string_view head, const Items& items) {
    const auto unit = ParseUnit(head);
    if (!unit) return false;
    for (const auto item : items) {
      into_.units_[std::string(item)] = *unit;
      if (item.size() > 1) into_.folded_units_.try_emplace(Fold(item), *unit);
    }
    return true;
  }

  bool AttachedUnits(std::string_view head, const Items& items) {
    const auto unit = ParseUnit(head);
    if (!unit) return false;
    for (const auto item : items) into_.attached_units_[std::string(item)] = *unit;
    return true;
  }

  bool Numbers(std::string_view head, const Items& items) {
    for (const auto item : items) into_.numbers_[Fold(item)] = ToNumber(head).value_or(0);
    return ToNumber(head).has_value();
  }

  bool Multipliers(std::string_view head, const Items& items) {
    for (const auto item : items) into_.multipliers_[std::string(item)] = ToNumber(head).value_or(0);
    return ToNumber(head).value_or(0) > 0;
  }

  // A synonym or an opposite behaves as the word that it stands for.
  void Inherit() {
    for (auto& [key, entry] : into_.stemmed_) {
      const Entry* head = Find(into_.stemmed_, entry.canonical);
      if (head == nullptr || head == &entry) continue;
      entry.classes |= head->classes & (entry.opposite ? Mask(WordClass::kOutcome) : ~uint64_t{0});
      if (entry.effects.empty() && !entry.opposite) entry.effects = head->effects;
    }
  }

  Vocabulary& into_;
  std::optional<WordClass> class_;
  const Table* table_ = nullptr;
};

const Vocabulary& Vocabulary::BuiltIn() {
  static const Vocabulary built_in = Extended("").value();
  return built_in;
}

absl::StatusOr<Vocabulary> Vocabulary::Extended(std::string_view user_text) {
  Vocabulary vocabulary;
  for (const std::string_view text : {BuiltInVocabularyText(), user_text}) {
    if (absl::Status loaded = Loader(vocabulary).Load(text); !loaded.ok()) return loaded;
  }
  return vocabulary;
}

std::string Vocabulary::Stem(std::string_view word) const {
  if (const std::string* base = Find(forms_, word)) word = *base;
  if (word.size() <= 3 || !std::ranges::all_of(word, IsLower)) return std::string(word);
  thread_local const std::unique_ptr<sb_stemmer, decltype(&sb_stemmer_delete)> stemmer(
      sb_stemmer_new("english", "UTF_8"), &sb_stemmer_delete);
  const sb_symbol* stem =
      sb_stemmer_stem(stemmer.get(), reinterpret_cast<const sb_symbol*>(word.data()), static_cast<int>(word.size()));
  return {reinterpret_cast<const char*>(stem), static_cast<size_t>(sb_stemmer_length(stemmer.get()))};
}

const Unit* Vocabulary::FindUnit(std::string_view text, bool attached) const {
  if (const Unit* unit = attached ? Find(attached_units_, text) : nullptr) return unit;
  if (const Unit* unit = Find(units_, text)) return unit;
  const std::string folded = Fold(text);
  if (const Unit* unit = Find(folded_units_, folded)) return unit;
  // "has" is no plural of "ha".
  if (folded.size() <= 3 || !folded.ends_with('s')) return nullptr;
  return Find(folded_units_, std::string_view(folded).substr(0, folded.size() - 1));
}

}  // namespace forge::claims
