// What tells one thing from two is where the words that two topics do not share stand, so this counts them by their
// part in the sentence.
#include "server/detect/sameness/alignment.h"

#include <algorithm>
#include <bitset>
#include <string_view>
#include <vector>

#include "server/base/strings.h"

namespace forge::detect {
namespace {

using claims::Qualifier;
using claims::Term;
using claims::Topic;
using Slot = Term::Slot;
using Sort = Term::Sort;

constexpr size_t kMostTerms = 256;

bool Opposed(std::string_view one, std::string_view other) {
  return one.size() == other.size() + 1 && one[0] == '!' && one.substr(1) == other;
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
      const auto earlier = own.terms.begin() + static_cast<ptrdiff_t>(at);
      const bool repeated = std::any_of(own.terms.begin(), earlier, [&](const Term& seen) {
        return seen.sort != Sort::kPart && seen.word == term.word;
      });
      if (!repeated) shared_ += weight;
      if (weight >= 1 && Displaced(term)) ++surplus_.displaced;
    }
    for (const Qualifier& qualifier : own.scope) MatchQualifier(qualifier);
    for (size_t at = 0; at < size_; ++at) {
      if (Unmatched(at)) Count(own.terms[at]);
    }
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

  // Whether a shared word is its subject and the other's object.
  bool Reverses() const {
    return std::ranges::any_of(own_.terms,
                               [&](const Term& term) {
                                 const auto twin = std::ranges::find(other_.terms, term.word, &Term::word);
                                 return term.sort != Sort::kVague && term.sort != Sort::kPart &&
                                        term.slot == Slot::kSubject && twin != other_.terms.end() &&
                                        twin->slot == Slot::kObject;
                               }) &&
           std::ranges::any_of(own_.terms, [&](const Term& term) {
             return term.slot == Slot::kVerb && term.sort != Sort::kVague && OtherSays(term.word, false);
           });
  }

 private:
  bool Unmatched(size_t at) const {
    const Term& term = own_.terms[at];
    return !matched_[at] && term.sort != Sort::kPart && term.sort != Sort::kVague && term.slot != Slot::kExcepted;
  }

  bool Displaced(const Term& term) const {
    const auto part = [](Slot slot) { return slot == Slot::kVerb ? Slot::kObject : slot; };
    return term.slot <= Slot::kObject && !InScope(other_, term.word) &&
           std::ranges::none_of(other_.terms, [&](const Term& twin) {
             return twin.word == term.word && part(twin.slot) == part(term.slot);
           });
  }

  bool InOtherName(const Term& term) const {
    return std::ranges::any_of(other_.terms,
                               [&](const Term& other) { return other.sort == Sort::kPart && other.word == term.word; });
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
    if (OtherSays(term.word, false)) return weight;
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
    for (++at; at < size_ && own_.terms[at].sort == Sort::kPart; ++at) {
      const std::string& part = own_.terms[at].word;
      ++parts;
      const auto whole = std::ranges::find_if(
          other_.terms, [&](const Term& other) { return other.sort != Sort::kPart && other.word == part; });
      const bool named = whole != other_.terms.end() && whole->sort == Sort::kName;
      if (whole != other_.terms.end() ? !named : InScope(other_, part)) ++said;
    }
    if (said == 0 || (name && 5 * said < 3 * parts)) return 0;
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
    }
  }

  void Count(const Term& term) {
    if (term.slot == Slot::kSource && term.sort != Sort::kContrast) return;
    if (term.sort == Sort::kContrast || term.slot == Slot::kCondition) {
      surplus_.contrast = true;
    } else if (term.sort == Sort::kName) {
      ++surplus_.names;
    } else if (term.slot == Slot::kVerb || term.sort == Sort::kOutcome) {
      ++surplus_.verbs;
    } else if (term.slot == Slot::kSetting) {
      ++surplus_.settings;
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
  bool clash_ = false;
  bool pinned_ = false;
  bool identified_ = false;  // They share a qualifier.
};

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
          .rivals = (a.names + a.qualifiers > 0 && b.names + b.qualifiers > 0) || one.Rivals(other),
          .parallel = (place(a) && place(b)) || (thing(a) && thing(b)) || (a.verbs > 0 && b.verbs > 0),
          .pinned = one.pinned() || other.pinned()};
}

bool SameWrittenThing(const Topic& first, const Topic& second) {
  return first.name == second.name && (Covers(first, second) || Covers(second, first));
}

}  // namespace forge::detect
