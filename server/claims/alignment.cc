// Two statements rarely use the same words for one thing, and often nearly the same words for two things. What tells
// the cases apart is where the words that they do not share stand. When each has its own word in the same place, they
// are about different things. When only one says more, it may be a fuller description, and the doubt grows with how
// much more it says and shrinks with how much they have in common.
#include "server/claims/alignment.h"

#include <algorithm>
#include <bitset>
#include <string_view>
#include <vector>

#include "server/claims/text.h"

namespace forge::claims {
namespace {

using Slot = Term::Slot;
using Sort = Term::Sort;

constexpr size_t kMostTerms = 256;

// What an unshared word counts for, where a verb or a narrowing word is 1. These were fitted on tests/corpus.
constexpr double kNameWeight = 0.8;
constexpr double kNounWeight = 0.7;
constexpr double kSettingWeight = 0.4;
constexpr double kSourceWeight = 0.1;
constexpr double kInstanceWeight = 0.35;  // Scales the details of an instance, against a general claim.
// How much of that each shared word makes up for.
constexpr double kNarrowAllowance = 0.55;
constexpr double kCoveringAllowance = 0.8;
constexpr double kParallelAllowance = 0.8;
constexpr double kWideHeadStart = 1;

bool Opposed(std::string_view one, std::string_view other) {
  return one.size() == other.size() + 1 && one[0] == '!' && one.substr(1) == other;
}

bool IsCommand(const Term& name) {
  return name.word.find(' ') != std::string::npos && name.word.find_first_of("(=<>") == std::string::npos;
}

bool InScope(const Topic& topic, std::string_view word) {
  return std::ranges::any_of(
      topic.scope, [&](const Qualifier& qualifier) { return qualifier.key == word || qualifier.value == word; });
}

// One topic's terms, marked with whether the other topic has them.
class Side {
 public:
  Side(const Topic& own, const Topic& other) : own_(own), other_(other), size_(std::min(own.terms.size(), kMostTerms)) {
    for (size_t at = 0; at < size_; ++at) {
      const Term& term = own.terms[at];
      if (term.sort == Sort::kPart) continue;
      const double weight = Match(at);
      matched_[at] = weight > 0;
      if (term.slot == Slot::kExcepted && term.sort != Sort::kVague && OtherSays(term.word, true)) clash_ = true;
      if (weight > 0 && term.sort != Sort::kVague) shared_phrases_[term.phrase] = true;
      subject_shared_ = subject_shared_ || (weight > 0 && term.slot == Slot::kSubject);
      const auto earlier = own.terms.begin() + static_cast<ptrdiff_t>(at);
      const bool repeated = std::any_of(own.terms.begin(), earlier, [&](const Term& seen) {
        return seen.sort != Sort::kPart && seen.word == term.word;
      });
      if (!repeated) shared_ += weight;
      if (weight >= 1 && Displaced(term)) ++surplus_.displaced;
    }
    for (const Qualifier& qualifier : own.scope) MatchQualifier(qualifier);
    for (size_t at = 0; at < size_; ++at) {
      if (Unmatched(at) && !OnlySorts(at)) Count(own.terms[at]);
    }
    surplus_.foreign = surplus_.subjects > 0 && !subject_shared_;
  }

  const Surplus& surplus() const { return surplus_; }
  double shared() const { return shared_; }
  bool clash() const { return clash_; }
  bool pinned() const { return pinned_; }
  bool identified() const { return identified_; }

  // Whether each side has its own modifier for a word that they share.
  bool Rivals(const Side& other) const {
    for (size_t at = 0; at < size_; ++at) {
      const Term& term = own_.terms[at];
      if (term.sort != Sort::kPart && matched_[at] && Modified(term.phrase) && other.Modifies(term.word)) return true;
    }
    return false;
  }

  // Whether a word that is vague alone stands where the other has a telling one: "data timeout", "connect timeout".
  bool Displaces(const Side& other) const {
    const auto modifier = [](const Side& side, size_t at) {
      return !side.matched_[at] && side.matched_[at + 1] &&
             side.own_.terms[at].phrase == side.own_.terms[at + 1].phrase;
    };
    for (size_t at = 0; at + 1 < size_; ++at) {
      if (own_.terms[at].sort != Sort::kVague || !modifier(*this, at)) continue;
      for (size_t there = 0; there + 1 < other.size_; ++there) {
        if (other.own_.terms[there].sort == Sort::kWord && modifier(other, there) &&
            other.own_.terms[there + 1].word == own_.terms[at + 1].word && own_.terms[at + 1].sort != Sort::kVague)
          return true;
      }
    }
    return false;
  }

  // Whether a shared word is its subject and the other's object.
  bool Reverses() const {
    const auto only_in = [](const Topic& topic, const Term& term, Slot slot) {
      const auto same = [&](const Term& other) { return other.sort != Sort::kPart && other.word == term.word; };
      const auto found = std::ranges::find_if(topic.terms, same);
      return found != topic.terms.end() && found->slot == slot && std::ranges::count_if(topic.terms, same) == 1;
    };
    const auto verb = std::ranges::find(own_.terms, Slot::kVerb, &Term::slot);
    return verb != own_.terms.end() && only_in(other_, *verb, Slot::kVerb) &&
           std::ranges::any_of(own_.terms, [&](const Term& term) {
             return term.sort != Sort::kVague && only_in(own_, term, Slot::kSubject) &&
                    only_in(other_, term, Slot::kObject);
           });
  }

 private:
  bool Unmatched(size_t at) const {
    const Term& term = own_.terms[at];
    return !matched_[at] && term.sort != Sort::kPart && term.sort != Sort::kVague && term.slot != Slot::kExcepted;
  }

  // Whether it is the noun of "the `billing` contract", where the other says just "`billing`".
  bool OnlySorts(size_t at) const {
    const Term& noun = own_.terms[at];
    const auto words_with = [](const Topic& topic, const Term& term) {
      return std::ranges::count_if(
          topic.terms, [&](const Term& other) { return other.phrase == term.phrase && other.sort != Sort::kPart; });
    };
    const Term& name = own_.terms[0];
    const auto twin = std::ranges::find(other_.terms, name.word, &Term::word);
    return at > 0 && noun.sort == Sort::kWord && noun.slot == Slot::kSubject && name.sort == Sort::kName &&
           name.phrase == noun.phrase && words_with(own_, name) == 2 && twin != other_.terms.end() &&
           twin->slot == Slot::kSubject && words_with(other_, *twin) == 1;
  }

  // Between two conditional claims, a word of one's condition says nothing of the other's consequence.
  bool OnlyAcrossCondition(const Term& term) const {
    const auto conditional = [](const Term& other) { return other.slot == Slot::kCondition; };
    if (InScope(other_, term.word)) return false;
    if (conditional(term) && std::ranges::none_of(other_.terms, conditional)) {
      return std::ranges::count(own_.terms, term.word, &Term::word) > 1;
    }
    return std::ranges::none_of(
               other_.terms,
               [&](const Term& twin) { return twin.word == term.word && conditional(twin) == conditional(term); }) &&
           (conditional(term) || std::ranges::any_of(own_.terms, conditional));
  }

  bool Displaced(const Term& term) const {
    const bool has_verb = std::ranges::count(own_.terms, Slot::kSubject, &Term::slot) > 0 &&
                          std::ranges::count(other_.terms, Slot::kSubject, &Term::slot) > 0;
    const auto part = [&](Slot slot) {
      return slot == Slot::kVerb || (slot == Slot::kSubject && !has_verb) ? Slot::kObject : slot;
    };
    return term.slot <= Slot::kObject && !InScope(other_, term.word) &&
           std::ranges::none_of(other_.terms, [&](const Term& twin) {
             return twin.word == term.word && part(twin.slot) == part(term.slot);
           });
  }

  // Whether the other has a name of which this word is a piece. Only a command has other names for pieces.
  bool InOtherName(const Term& term) const {
    const Term* name = nullptr;
    for (const Term& other : other_.terms) {
      if (other.sort != Sort::kPart) name = &other;
      if (other.sort == Sort::kPart && other.word == term.word &&
          (term.sort != Sort::kName || name == nullptr || IsCommand(*name) || std::ranges::all_of(term.word, IsLower)))
        return true;
    }
    return false;
  }

  bool Modified(uint8_t phrase) const {
    for (size_t at = 0; at < size_; ++at) {
      if (own_.terms[at].phrase == phrase && Unmatched(at)) return true;
    }
    return false;
  }

  bool Modifies(std::string_view word) const {
    return std::ranges::any_of(own_.terms, [&](const Term& term) {
      return term.sort != Sort::kPart && term.word == word && Modified(term.phrase);
    });
  }

  bool OtherSays(std::string_view word, bool in_parts) const {
    return InScope(other_, word) || std::ranges::any_of(other_.terms, [&](const Term& term) {
             return term.word == word && (in_parts || term.sort != Sort::kPart);
           });
  }

  // How much the term adds to what the two share; 0 when the other lacks it.
  double Match(size_t at) {
    const Term& term = own_.terms[at];
    const bool name = term.sort == Sort::kName;
    const double weight = name ? 1.5 : term.sort == Sort::kVague ? 0.3 : 1;
    if (OtherSays(term.word, false) && !OnlyAcrossCondition(term)) return weight;
    for (const Term& other : other_.terms) {
      if (other.sort != Sort::kPart && (Opposed(term.word, other.word) || Opposed(other.word, term.word)))
        clash_ = true;
    }
    if (InOtherName(term)) {
      surplus_.loose += term.sort == Sort::kVague ? 0 : 1;
      return std::min(weight, 1.0);
    }
    // Parts answer only to whole words, or `user_events` would be `user_events_daily`.
    int parts = 0;
    int said = 0;
    bool command = false;
    for (++at; at < size_ && own_.terms[at].sort == Sort::kPart; ++at) {
      const std::string& part = own_.terms[at].word;
      ++parts;
      const auto whole = std::ranges::find_if(
          other_.terms, [&](const Term& other) { return other.sort != Sort::kPart && other.word == part; });
      const bool named = whole != other_.terms.end() && whole->sort == Sort::kName;
      command = command || (named && IsCommand(term));
      if (whole != other_.terms.end() ? !named : InScope(other_, part)) ++said;
    }
    if (!command && (said == 0 || (name && 5 * said < 3 * parts))) return 0;
    ++surplus_.loose;
    return std::clamp(said, 1, 2);
  }

  void MatchQualifier(const Qualifier& qualifier) {
    const Qualifier* other = other_.Find(qualifier.key);
    const bool same =
        other != nullptr ? other->value == qualifier.value : !qualifier.every() && OtherSays(qualifier.value, true);
    if (same) {
      shared_ += 1;
      identified_ = true;
      pinned_ = pinned_ || qualifier.pins;
    } else if (other != nullptr) {
      shared_ += 0.5;
      clash_ = clash_ || (!other->every() && !qualifier.every());
    } else if (!qualifier.every()) {
      ++surplus_.qualifiers;
      if (qualifier.key == "when") ++surplus_.circumstances;
    }
  }

  void Count(const Term& term) {
    const bool conditional = term.slot == Slot::kCondition;
    const auto met = [&](const Term& other) {
      return other.slot == Slot::kCondition && other_.Find(other.word) == nullptr &&
             matched_[std::min<size_t>(&other - own_.terms.data(), kMostTerms - 1)];
    };
    if (term.slot == Slot::kSource && term.sort != Sort::kContrast) {
      ++surplus_.sources;
    } else if (term.sort == Sort::kContrast || (conditional && std::ranges::none_of(own_.terms, met))) {
      surplus_.contrast = true;
    } else if (term.sort == Sort::kName) {
      ++surplus_.names;
    } else if (term.slot == Slot::kVerb || term.sort == Sort::kOutcome) {
      ++surplus_.verbs;
    } else if (term.slot == Slot::kSetting || conditional) {
      ++surplus_.settings;
      if (term.sort == Sort::kCircumstance) ++surplus_.circumstances;
    } else {
      ++(shared_phrases_[term.phrase] ? surplus_.narrowing : surplus_.nouns);
      if (term.slot == Slot::kSubject) ++surplus_.subjects;
    }
  }

  const Topic& own_;
  const Topic& other_;
  size_t size_;
  std::bitset<kMostTerms> matched_;
  std::bitset<256> shared_phrases_;
  Surplus surplus_;
  double shared_ = 0;
  bool subject_shared_ = false;
  bool clash_ = false;
  bool pinned_ = false;
  bool identified_ = false;  // They share a qualifier.
};

double Weight(const Surplus& surplus) {
  return surplus.narrowing + surplus.verbs + kNameWeight * (surplus.names + surplus.qualifiers) +
         kNounWeight * surplus.nouns + kSettingWeight * surplus.settings + kSourceWeight * surplus.sources;
}

bool Covers(const Topic& general, const Topic& specific) {
  const bool starred = std::ranges::any_of(general.scope, &Qualifier::every);
  return (starred || general.scope.size() == specific.scope.size()) &&
         std::ranges::all_of(general.scope, [&](const Qualifier& qualifier) {
           const Qualifier* other = specific.Find(qualifier.key);
           return other != nullptr && (qualifier.every() || other->every() || other->value == qualifier.value);
         });
}

}  // namespace

Overlap Measure(const Topic& first, const Topic& second) {
  const Side one(first, second);
  const Side other(second, first);
  const Surplus& a = one.surplus();
  const Surplus& b = other.surplus();
  // A name may say where, as "on `db-1`" does. Once the two share an identifier, it only describes the same thing.
  const bool identified = one.identified() || other.identified();
  const auto place = [&](const Surplus& surplus) {
    return (identified ? 0 : surplus.names) + surplus.settings + surplus.qualifiers > 0;
  };
  const auto thing = [](const Surplus& surplus) { return surplus.names + surplus.narrowing + surplus.nouns > 0; };
  return {.shared = std::min(one.shared(), other.shared()),
          .first = a,
          .second = b,
          .clash = one.clash() || other.clash() || (one.Reverses() && other.Reverses()),
          .rivals = (a.names + a.qualifiers > 0 && b.names + b.qualifiers > 0) || one.Rivals(other) ||
                    one.Displaces(other) || other.Displaces(one),
          .parallel = (place(a) && place(b)) || (thing(a) && thing(b)) || (a.verbs > 0 && b.verbs > 0),
          .pinned = one.pinned() || other.pinned()};
}

double Doubt(const Overlap& overlap, Latitude latitude) {
  if (overlap.clash || overlap.first.contrast || overlap.second.contrast) return kInfinity;
  const double first = Weight(overlap.first);
  const double second = Weight(overlap.second);
  if (first + second == 0) return 0;
  if (overlap.rivals || overlap.shared == 0) return kInfinity;
  if (latitude == Latitude::kWide)
    return (first + second) /
           (overlap.parallel ? kParallelAllowance * overlap.shared : kWideHeadStart + overlap.shared);
  if (overlap.parallel || std::min(first, second) >= kNameWeight) return kInfinity;
  if (latitude == Latitude::kCovering)
    return (first + kInstanceWeight * second) / (kCoveringAllowance * overlap.shared);
  const bool apart = overlap.first.circumstances + overlap.second.circumstances > 0 ||
                     (overlap.first.foreign && second >= kSettingWeight) ||
                     (overlap.second.foreign && first >= kSettingWeight);
  return apart ? kInfinity : (first + second) / (kNarrowAllowance * overlap.shared);
}

bool SameWrittenThing(const Topic& first, const Topic& second) {
  return first.name == second.name && (Covers(first, second) || Covers(second, first));
}

}  // namespace forge::claims
