// What the reader knows of words. It is all data: the files in vocabulary/, and a user's own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/status/statusor.h"
#include "server/claims/model/claim.h"

namespace forge::claims {

// Each is a section of the vocabulary files, which describe them.
enum class WordClass : uint8_t {
  // Grammar, matched as spelt.
  kFiller,
  kDeterminer,
  kIndefinite,
  kPronoun,
  kCopula,
  kAuxiliary,
  kObligation,
  kNegation,
  kNone,
  kEvery,
  kSome,
  kExcept,
  kHedge,
  kPreposition,
  kAnd,
  kOr,
  kBreak,
  kAside,
  kCondition,
  kConsequence,
  kMoment,
  kMonth,
  kExhaustive,
  kDisjoint,
  kOverlapping,
  kSequel,
  kAdditive,
  kDegree,
  kNegatingPrefix,
  kContrast,
  // Content, matched by stem.
  kVerb,
  kLightVerb,
  kLinkingVerb,
  kMovingVerb,
  kReportingVerb,
  kManyValuedVerb,
  kReadOnlyVerb,
  kRunningVerb,
  kSettingVerb,
  kChangingVerb,
  kInspection,
  kVague,
  kExtent,
  kSort,
  kNumbered,
  kPinning,
  kHearsay,
  kEnvironment,
  kAttribute,
  kExactAttribute,
  kOutcome,
};

template <typename... Classes>
constexpr uint64_t Mask(Classes... classes) {
  return ((uint64_t{1} << static_cast<int>(classes)) | ...);
}

// The classes of the words that hold a sentence together, and say nothing of the world.
inline constexpr uint64_t kGrammar = Mask(WordClass::kMonth) - 1;

struct Comparative {
  std::string scale;
  Operator relation = Operator::kEqual;
};

// What follows when a verb is done to a thing.
struct Effect {
  std::vector<std::string> objects;     // It holds only for these things; for any, when empty.
  std::vector<std::string> predicates;  // Prose that completes a sentence about the thing.
};

// What is known of one word or phrase.
struct Entry {
  uint64_t classes = 0;
  std::string canonical;  // The word that stands for it.
  bool opposite = false;  // It means the opposite of `canonical`.
  std::string family;     // It is one of some values that exclude each other.
  Statistic statistic = Statistic::kNone;
  float percentile = 0;
  std::optional<Comparative> comparative;
  std::optional<Operator> bound;           // Before a number.
  std::optional<Operator> trailing_bound;  // After one.
  std::vector<std::string> evokes;
  std::vector<Effect> effects;
};

struct Unit {
  std::string base;
  double factor = 1;
  double binary = 1;
};

// Immutable once made, and so safe on any thread.
class Vocabulary {
 public:
  static constexpr size_t kLongestPhrase = 5;

  static const Vocabulary& BuiltIn();
  // The built-in vocabulary plus the text of a user's file. An error names the line.
  static absl::StatusOr<Vocabulary> Extended(std::string_view user_text);

  // The stem of a lower-case word, irregular forms included.
  std::string Stem(std::string_view word) const;
  bool IsIrregularPast(std::string_view word) const { return forms_.contains(word); }

  // A phrase is lower-case words, or their stems, with one space between them. Null when it is unknown.
  const Entry* FindSpelt(std::string_view phrase) const { return Find(spelt_, phrase); }
  const Entry* FindStemmed(std::string_view phrase) const { return Find(stemmed_, phrase); }
  // Whether a longer phrase starts with these words, or these stems.
  bool Continues(std::string_view phrase) const { return beginnings_.contains(phrase); }

  // `attached` says that no space parts it from its number, as in 5m. Case matters only between units: Mb and MB.
  const Unit* FindUnit(std::string_view text, bool attached) const;
  const double* FindNumber(std::string_view word) const { return Find(numbers_, word); }
  const double* FindMultiplier(std::string_view text) const { return Find(multipliers_, text); }

 private:
  class Loader;

  struct Hash {
    using is_transparent = void;
    size_t operator()(std::string_view text) const { return absl::HashOf(text); }
  };
  template <typename T>
  using Table = absl::node_hash_map<std::string, T, Hash, std::equal_to<>>;

  template <typename T>
  static const T* Find(const Table<T>& table, std::string_view key) {
    const auto found = table.find(key);
    return found == table.end() ? nullptr : &found->second;
  }

  Table<Entry> spelt_;
  Table<Entry> stemmed_;
  Table<bool> beginnings_;
  Table<std::string> forms_;
  Table<Unit> units_;
  Table<Unit> folded_units_;
  Table<Unit> attached_units_;
  Table<double> numbers_;
  Table<double> multipliers_;
};

}  // namespace forge::claims
