// What a statement asserts, in a form that can be compared. The reader and the notation both produce it.
//
// Claims are stored in the log, and are compared without the vocabulary: all that it knows is folded in when they are
// made. So the enums' numbers are part of the data format.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"

namespace forge::claims {

// One word that says what a claim is about.
struct Term {
  enum class Sort : uint8_t {
    kWord,
    kName,          // An identifier, which its parts follow.
    kPart,          // A piece of the name before it, or a thing that the word before it calls to mind.
    kVague,         // Counts when shared, and is not missed when absent: "takes", "value".
    kContrast,      // Makes it another thing even when the other side is silent: "estimated", "idle".
    kCircumstance,  // Only in format 1.
    kOutcome,       // One of the ways that an item can turn out: "passed", "skipped".
  };
  enum class Slot : uint8_t {
    kSubject,
    kVerb,
    kObject,
    kSetting,    // Where or when: "on the primary".
    kSource,     // Who says so: "`top` shows".
    kCondition,  // Only in format 1.
    kExcepted,   // What the claim leaves out.
  };

  std::string word;  // A stem after synonyms. An opposite starts with '!': "failed" is "!pass".
  Sort sort = Sort::kWord;
  Slot slot = Slot::kSubject;
  uint8_t phrase = 0;  // Neighbours in one noun phrase share it.

  bool operator==(const Term&) const = default;
};

inline constexpr std::string_view kEveryValue = "*";

// Narrows a claim: layer=2.
struct Qualifier {
  std::string key;
  std::string value;
  bool pins = false;  // It names a run, a trace, a commit or a build, about which the facts never change.

  bool every() const { return value == kEveryValue; }
  bool operator==(const Qualifier&) const = default;
};

enum class Statistic : uint8_t {
  kNone,
  kQuantile,  // The minimum, the median and the maximum too.
  kMean,
  kRms,
  kDeviation,
  kVariance,
  kUsed,
  kFree,
  kTotal,
  kSum,
  kLimit,
  kCount,
  kProbability,
  kFraction,  // Between none and all, as a hit rate is.
  kShare,     // A fraction of a whole that has other shares.
  kStart,
  kEnd,
};

// In the order of Statistic. A quantile is named by its percentile.
inline constexpr std::array<std::string_view, 17> kStatisticNames = {
    "",    "",      "mean",  "rms",         "std",      "variance", "used",  "free", "total",
    "sum", "limit", "count", "probability", "fraction", "share",    "start", "end"};

// The percentile that "p99" or "p999" names.
std::optional<float> NamedPercentile(std::string_view name);

enum class Quantifier : uint8_t {
  kPlain,
  kEvery,   // All, always; and, when the claim is false, none and never.
  kSome,    // Some, sometimes, three of them.
  kDenied,  // A plain "not", which reaches further than an opposite does.
};

// Starts the name of a topic whose words deny what its terms assert, as "cache disabled" does for "cache enabled".
inline constexpr char kOppositeName = '!';

// What a claim is about. Written ones are compared by name and scope, and read ones by terms and scope.
struct Topic {
  std::string name;  // Without the statistic. For a topic that was read, it is only for show.
  std::vector<Term> terms;
  std::vector<Qualifier> scope;  // Sorted by key.
  Statistic statistic = Statistic::kNone;
  float percentile = 0;  // With kQuantile.
  Quantifier quantifier = Quantifier::kPlain;
  bool written = false;

  const Qualifier* Find(std::string_view key) const;
  // Keeps the scope sorted. A key that is there already gets both values.
  void Qualify(Qualifier qualifier);
  bool operator==(const Topic&) const = default;
};

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Units that mean something to the rules. A percentage is a fraction of 1, and has no unit.
inline constexpr std::string_view kSeconds = "s";
inline constexpr std::string_view kBytes = "B";
inline constexpr std::string_view kVersion = "version";

inline constexpr std::string_view kDate = "date";  // In days since 1970.
inline constexpr std::string_view kTimeOfDay = "o'clock";
inline constexpr std::string_view kUniversalTime = "utc";  // In seconds, for a time that gives its offset.

// A number, or a range of them, in its base unit.
struct Amount {
  double low = -kInfinity;
  double high = kInfinity;
  double slack = 0;   // How far a single number may be off, given how it was written.
  double binary = 1;  // What it is multiplied by if MB meant MiB.
  std::string unit;
  std::string noun;  // What a plain number counts, if it says.
  bool low_open = false;
  bool high_open = false;
  bool exact = false;  // A count, an offset or a code: any difference matters.
  bool approximate = false;
  bool percent = false;
  bool excluded = false;  // Anything but this.
  // A whole number of more than 53 bits is the nearest double and this much more.
  int64_t low_rest = 0;
  int64_t high_rest = 0;

  bool single() const { return low == high && low_rest == high_rest; }
  bool operator==(const Amount&) const = default;
};

// One of some texts.
struct Choice {
  std::vector<std::string> options;  // Lower case, after synonyms.
  std::string family;                // Such as "dtype". Texts of different families are not compared.
  bool excluded = false;

  bool operator==(const Choice&) const = default;
};

using Value = std::variant<bool, Amount, Choice>;

// A topic has a value.
struct Atom {
  Topic topic;
  Value value;
  std::string said;  // The value in notation, with its operator: "< 180 ms". Empty for true and false.

  bool operator==(const Atom&) const = default;
};

enum class Operator : uint8_t { kEqual, kUnequal, kLess, kAtMost, kGreater, kAtLeast, kAbout };

struct Addend {
  double factor = 1;
  Topic topic;
  bool summed = false;  // Over every value of the topic's `*`.

  bool operator==(const Addend&) const = default;
};

// The sum of the addends stands in `relation` to the constant.
struct Equation {
  std::vector<Addend> addends;
  Operator relation = Operator::kEqual;
  double constant = 0;
  std::string unit;   // Of the constant.
  std::string scale;  // What prose compared by, such as "time"; empty when any measure fits.

  bool operator==(const Equation&) const = default;
};

// Whenever all the conditions hold, so do all the consequences.
struct Implication {
  std::vector<Atom> conditions;
  std::vector<Atom> consequences;

  bool operator==(const Implication&) const = default;
};

// The rule that made a claim.
enum class Rule : uint8_t {
  kWritten,
  kQuantity,
  kRange,  // Only in format 1.
  kExclusiveValue,
  kAssertion,
  kExistence,  // "3 tests failed" says that some did.
  kComparison,
  kCondition,
  kEffect,  // What an action or a state implies.
  kDetail,  // A number in passing, compared only with the same sentence.
};

struct Claim {
  std::variant<Atom, Equation, Implication> body;
  Rule rule = Rule::kWritten;
  uint32_t begin = 0;  // The bytes of the statement that it was read from.
  uint32_t end = 0;
  // A hash of the whole statement but for this claim's value, or 0. Claims that share it are about the same thing,
  // in any language.
  uint64_t frame = 0;

  const Atom* atom() const { return std::get_if<Atom>(&body); }
  bool written() const { return rule == Rule::kWritten; }
  // Whether it is worth showing, as opposed to a by-product of another.
  bool prominent() const { return rule != Rule::kExistence && rule != Rule::kDetail; }
  bool operator==(const Claim&) const = default;
};

std::string_view RuleName(Rule rule);
std::string_view Symbol(Operator relation);
// The operator that holds when this one does not.
Operator Negation(Operator relation);

using TopicList = absl::InlinedVector<const Topic*, 4>;
// Every topic that the claim mentions.
TopicList Topics(const Claim& claim);

}  // namespace forge::claims
