#include "server/claims/parse.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "server/claims/clauses.h"

namespace forge::claims {
namespace {

using enum WordClass;
using Slot = Term::Slot;
using Ending = Word::Ending;

bool Nominal(const Word& word) { return word.content() || word.kind == Word::Kind::kQuantity; }

// The verb of "the tag resolving to a digest".
std::optional<size_t> FindParticiple(Words words) {
  for (size_t at = 1; at + 1 < words.size(); ++at) {
    if (words[at - 1].content() && words[at].ending == Ending::kIng && words[at].verbal() && !words[at + 1].content())
      return at;
  }
  return std::nullopt;
}

// Walks a clause once, from left to right, keeping track of which part of it each word is in.
class Parser {
 public:
  explicit Parser(Words words) : words_(words) { clause_.words = words; }

  Clause Parse() && {
    PlaceVerbs();
    for (at_ = 0; at_ < words_.size(); ++at_) {
      const Word& word = words_[at_];
      if (at_ == source_verb_) {
        TakeSource();
      } else if (at_ == verb_) {
        TakeVerb();
      } else if (word.kind == Word::Kind::kQuantity) {
        TakeQuantity(word);
      } else if (word.content() || IsParticle(word)) {
        TakeContent(word);
      } else {
        TakeGrammar(word);
      }
    }
    clause_.passive = passive_ && std::ranges::count(words_, "by", &Word::text) == 0;
    if (passive_ && !clause_.passive) SwapSubjectAndObject();
    QualifyRoute();
    return std::move(clause_);
  }

 private:
  static constexpr size_t kNowhere = ~size_t{0};

  const Word* Peek(int offset) const { return at_ + offset < words_.size() ? &words_[at_ + offset] : nullptr; }
  Slot slot() const { return aside_.value_or(main_); }

  // In "`top` shows the heap growing", the claim is what follows the reporting verb.
  void PlaceVerbs() {
    verb_ = FindVerb(words_).value_or(kNowhere);
    if (verb_ == 1 && words_[0].text == "there") {  // "There is no cat chasing a dog"
      const auto action = std::ranges::adjacent_find(words_, [](const Word& noun, const Word& next) {
        return noun.content() && next.content() && next.ending == Ending::kIng;
      });
      if (action != words_.end()) verb_ = action - words_.begin() + 1;
    }
    if (verb_ == kNowhere || !words_[verb_].Is(kReportingVerb)) return;
    const Words rest = words_.subspan(verb_ + 1);
    const auto stop =
        std::ranges::find_if(rest, [](const Word& word) { return word.content() || word.Is(kPreposition); });
    if (stop == rest.end() || !stop->content()) return;
    source_verb_ = verb_;
    auto inner = FindVerb(rest);
    if (!inner) inner = FindParticiple(rest);
    verb_ = inner ? source_verb_ + 1 + *inner : kNowhere;
  }

  void TakeSource() {
    for (Piece& piece : clause_.pieces) {
      if (piece.slot == Slot::kSubject) piece.slot = Slot::kSource;
    }
    if (words_[at_].Is(kContrast)) clause_.pieces.push_back({&words_[at_], Slot::kSource, phrase_});
    EndPhrase();
    aside_.reset();
    preposition_ = nullptr;
    seen_verb_ = true;
  }

  // Runs through "should not have been dropped" to its last word.
  void TakeVerb() {
    aside_.reset();
    preposition_ = nullptr;
    EndPhrase();
    bool copula = false;
    for (; at_ < words_.size(); ++at_) {
      const Word& word = words_[at_];
      if (word.Is(kCopula, kAuxiliary, kObligation)) {
        clause_.verb = &word;
        copula = copula || word.Is(kCopula);
        TakeGrammar(word);
      } else if (word.Is(kFiller, kNegation) || word.text == "never" ||
                 (word.Is(kEvery, kSome) && (!word.Is(kDeterminer) || Floats(copula)))) {
        TakeGrammar(word);
      } else {
        if (CompletesVerb(word, copula)) {
          clause_.verb = &word;
          passive_ = copula && word.ending == Ending::kPast;
          clause_.pieces.push_back({&word, Slot::kVerb, phrase_});
          ++at_;
        }
        break;
      }
    }
    --at_;
    EndPhrase();
    main_ = Slot::kObject;
    seen_verb_ = true;
  }

  // The "all" of "should all pass".
  bool Floats(bool copula) const {
    return !copula && clause_.verb != nullptr && clause_.verb->meaning != "have" && clause_.verb->meaning != "do" &&
           Peek(1) != nullptr && Peek(1)->content();
  }

  bool CompletesVerb(const Word& word, bool copula) const {
    if (word.kind != Word::Kind::kPlain || !word.content()) return false;
    if (clause_.verb == nullptr) return true;
    const bool participle = word.ending == Ending::kPast || word.ending == Ending::kIng;
    const bool has = clause_.verb->meaning == "have";
    if (!copula && !has) return true;
    const Word* next = Peek(1);
    return participle && (!has || word.verbal() || next == nullptr || !next->content());
  }

  // The "on" of "logging is on" and "with logging on".
  bool IsParticle(const Word& word) const {
    const Word* next = Peek(1);
    const bool switched = preposition_ != nullptr && preposition_->text == "with" && Peek(-1)->content();
    const bool after_figure = !clause_.figures.empty() &&
                              (clause_.figures.back().word == Peek(-1) || clause_.figures.back().counted == Peek(-1));
    return word.Is(kPreposition) && (!word.stemmed->canonical.empty() || (after_figure && word.text == "up")) &&
           (!aside_ || switched) &&
           (next == nullptr || next->Is(kPreposition) || next->IsMark(",") || next->IsMark(")"));
  }

  void TakeContent(const Word& word) {
    const Word* next = Peek(1);
    if (word.Is(kPinning) && word.ending == Ending::kNone && next != nullptr && next->kind == Word::Kind::kName &&
        aside_) {
      clause_.scope.push_back({word.meaning, next->meaning, true});
      ++at_;
      return;
    }
    if (every_ && word.Is(kNumbered, kSort) && (next == nullptr || !next->content() || !next->Is(kNumbered, kSort))) {
      clause_.scope.push_back({word.meaning, std::string(kEveryValue)});
    }
    const bool adverb = word.kind == Word::Kind::kPlain && word.text.size() > 6 && word.text.ends_with("ly") &&
                        !word.verbal() && word.stemmed->canonical.empty() && word.spelt->family.empty();
    if (adverb) {
      clause_.pieces.push_back({&word, Slot::kSetting, ++phrase_});
      ++phrase_;
      return;
    }
    clause_.pieces.push_back({&word, slot(), phrase_, aside_ && !seen_subject_, denying_, preposition_});
    if (!aside_) (main_ == Slot::kSubject ? seen_subject_ : seen_object_) = true;
    if (counting_ && word.spelt->statistic == Statistic::kNone) {
      clause_.figures.back().counted = &word;
      counting_ = word.ending != Ending::kS;
    }
  }

  void TakeQuantity(const Word& word) {
    const Word* before = Peek(-1);
    if (IsLabel(words_, at_)) {
      const bool keyed = !clause_.pieces.empty() && clause_.pieces.back().word + 2 >= &word;
      const Word* key = keyed ? clause_.pieces.back().word : nullptr;
      if (keyed) clause_.pieces.pop_back();
      const std::string name = keyed ? key->meaning : clause_.scope.empty() ? "number" : clause_.scope.back().key;
      if (aside_ == Slot::kExcepted) {
        clause_.pieces.push_back({&word, Slot::kExcepted, phrase_});
      } else {
        clause_.scope.push_back({name, fmt::format("{}", word.quantity->amount.low), keyed && key->Is(kPinning)});
        if (aside_) clause_.setting_keys.push_back(name);
      }
      EndFrontedSetting();
      return;
    }
    if ((word.quantity->amount.unit == kVersion || word.quoted) && !seen_verb_ &&
        verb_ != kNowhere) {  // It says which is meant.
      TakeContent(word);
      return;
    }
    Figure figure{.word = &word, .preposition = preposition_, .after_verb = seen_verb_};
    if (before != nullptr && (before->text == "of" || before->IsMark("=") || before->IsMark(":"))) before = Peek(-2);
    if (before != nullptr && before->content() && before != clause_.verb && !before->possessive) figure.key = before;
    // In "cold start on the phone under 2 s", the number is no part of where.
    if (figure.key != nullptr && !figure.key->Is(kAttribute, kExactAttribute) && Peek(-1) == figure.key &&
        word.quantity->relation != Operator::kEqual && !word.quantity->bound_follows) {
      figure.key = figure.preposition = nullptr;
    }
    const Word* next = Peek(1);
    figure.bracketed = aside_.has_value() && preposition_ == nullptr && seen_verb_;
    figure.of_all = Peek(-1) != nullptr && Peek(-1)->Is(kEvery) && word.quantity->amount.unit.empty();
    figure.describes = !figure.of_all && Peek(-1) != nullptr && Peek(-1)->Is(kDeterminer, kIndefinite) &&
                       next != nullptr && (next->content() || next->IsMark("-"));
    // "The mean 2 m temperature" is a mean of temperatures.
    if (figure.key != nullptr && figure.key == Peek(-1) && figure.key->spelt->statistic != Statistic::kNone &&
        !seen_verb_ && Peek(-2) != nullptr && Peek(-2)->Is(kDeterminer) && !word.quantity->amount.unit.empty() &&
        next != nullptr && next->content()) {
      figure.key = nullptr;
      figure.describes = true;
    }
    clause_.figures.push_back(figure);
    if (main_ == Slot::kObject) seen_object_ = true;
    if (!figure.describes && !figure.of_all && figure.key == nullptr) EndPhrase();
    counting_ = true;
    if (word.quantity->form == Quantity::Form::kTime) EndFrontedSetting();
  }

  // "At 11:30 the queue is empty" has no comma to end its setting.
  void EndFrontedSetting() {
    if (aside_ != Slot::kSetting || seen_subject_ || seen_verb_ || Peek(1) == nullptr || !Peek(1)->content()) return;
    const Words rest = words_.subspan(at_);
    if (std::ranges::any_of(rest, [](const Word& word) { return word.IsMark(","); })) return;
    aside_.reset();
    preposition_ = nullptr;
    EndPhrase();
  }

  void TakeGrammar(const Word& word) {
    // The verb of "never exceeds 5 ms" is inside its quantity.
    const bool before_bound =
        verb_ == kNowhere && Peek(1) != nullptr && Peek(1)->quantity && Peek(1)->quantity->relation != Operator::kEqual;
    if (word.Is(kNegation, kNone) && (at_ + 1 == verb_ || before_bound)) aside_.reset();
    // "With no divider" and "without a key" deny only what follows them.
    const bool all_it_says =
        !seen_object_ && (clause_.verb == nullptr ? seen_verb_ : clause_.verb->Is(kCopula, kLinkingVerb));
    if (word.Is(kNegation, kNone) && (aside_ || ((word.text == "without" || word.text == "non") && !all_it_says))) {
      if (word.text == "without") aside_ = Slot::kSetting;
      denying_ = true;
      return;
    }
    // "Is out of stock" denies "is in stock".
    const bool outside = word.text == "out of" && clause_.verb != nullptr && clause_.verb->Is(kCopula) && !seen_object_;
    if (word.Is(kNegation, kNone) || outside) Negate(word);
    // Neither "55% of all requests" nor "every 5 minutes" is a claim about each.
    const bool measures = (at_ >= 2 && Peek(-1)->text == "of" && Peek(-2)->quantity) ||
                          (Peek(1) != nullptr && Peek(1)->quantity && !Peek(1)->quantity->amount.unit.empty());
    if (word.Is(kEvery) && !measures) {
      const bool not_all = clause_.negation != nullptr && clause_.quantifier == Quantifier::kDenied;
      if (clause_.quantifier != Quantifier::kSome && (slot() != Slot::kSetting || clause_.negation == nullptr))
        clause_.quantifier = not_all ? Quantifier::kSome : Quantifier::kEvery;
      every_ = word.Is(kDeterminer);
    }
    if (word.Is(kSome) && !(word.Is(kDeterminer) && (aside_ || (at_ == 0 && Fronted()))))
      clause_.quantifier = Quantifier::kSome;
    if (word.Is(kDegree) && clause_.negation != nullptr && clause_.quantifier == Quantifier::kDenied)
      clause_.pieces.push_back({&word, Slot::kSetting, phrase_});
    if (word.Is(kObligation)) clause_.obligation = true;
    if (word.Is(kOr)) clause_.alternatives = true;
    const bool stands_in = word.Is(kDeterminer) && at_ == 0 && verb_ == 1;  // "Both are lists", "this is a list".
    if ((word.Is(kPronoun) || stands_in) && !seen_verb_ && !aside_) clause_.pronoun = true;

    // The bookings for Friday can change, unlike what happened on it.
    if (word.Is(kMoment)) clause_.scope.push_back({"when", word.text, at_ == 0 || Peek(-1)->text != "for"});
    if (word.Is(kExcept)) aside_ = Slot::kExcepted;

    if (word.Is(kPreposition)) {
      TakePreposition(word);
    } else if (word.IsMark("(")) {
      aside_ = Slot::kSetting;
    } else if (word.IsMark(",") || word.IsMark(")") || word.IsMark(":") || word.IsMark("=")) {
      if (word.IsMark(":") || word.IsMark("=")) seen_verb_ = seen_verb_ || !aside_ || seen_subject_;
      if (!word.IsMark("=")) aside_.reset();
      if (!word.IsMark("=") || seen_subject_) preposition_ = nullptr;
    } else if (word.Is(kDeterminer, kIndefinite) && aside_ == Slot::kSetting && !seen_subject_ && Peek(-1) != nullptr &&
               Nominal(*Peek(-1))) {
      aside_.reset();  // "At step 2000 the scheduler"
      preposition_ = nullptr;
    }
    if (!word.Is(kFiller, kDeterminer, kEvery) && !(denying_ && word.Is(kIndefinite, kCopula)) && !word.IsMark("-") &&
        word.text != "of")
      EndPhrase();
    if (word.text == "of" && Peek(-1) != nullptr && Peek(-1)->content()) {
      ++phrase_;
      counting_ = false;
    }
  }

  // Whether the clause opens with a phrase that a comma parts from its subject.
  bool Fronted() const {
    return verb_ != kNowhere &&
           std::ranges::any_of(words_.first(verb_), [](const Word& word) { return word.IsMark(","); });
  }

  void Negate(const Word& word) {
    clause_.negation = clause_.negation == nullptr ? &word : nullptr;
    if (clause_.quantifier == Quantifier::kPlain)
      clause_.quantifier = word.Is(kNone) ? Quantifier::kEvery : Quantifier::kDenied;
  }

  void TakePreposition(const Word& word) {
    if (word.text == "of") return;
    preposition_ = &word;
    if (word.Is(kContrast)) clause_.pieces.push_back({&word, Slot::kSetting, phrase_});
    if (aside_ == Slot::kExcepted) return;
    // What a verb needs is its object, even behind a preposition: "depends on X", "is read by Y".
    const bool needed =
        main_ == Slot::kObject &&
        (passive_ ? word.text == "by"
                  : !seen_object_ && clause_.verb != nullptr && clause_.verb->Is(kLightVerb, kManyValuedVerb, kCopula));
    aside_ = needed ? std::nullopt : std::optional(word.text == "according to" ? Slot::kSource : Slot::kSetting);
  }

  void EndPhrase() {
    ++phrase_;
    counting_ = false;
    every_ = false;
    denying_ = false;
  }

  // From A to B is not from B to A.
  void QualifyRoute() {
    const auto after = [&](std::string_view preposition) {
      return std::ranges::find_if(clause_.pieces, [&](const Piece& piece) {
        return piece.preposition != nullptr && piece.preposition->text == preposition &&
               piece.word->spelt->family.empty() && piece.word->spelt->statistic == Statistic::kNone &&
               !piece.word->Is(kContrast);
      });
    };
    const auto from = after("from");
    if (from < after("to") && after("to") != clause_.pieces.end())
      clause_.scope.push_back({"from", from->word->meaning});
    for (size_t at = 1; from == clause_.pieces.end() && at + 2 < words_.size(); ++at) {  // "German to English"
      if (words_[at].capital && words_[at + 1].text == "to" && words_[at + 2].capital &&
          words_[at - 1].Is(kPreposition))
        clause_.scope.push_back({"from", words_[at].meaning});
    }
  }

  void SwapSubjectAndObject() {
    for (Piece& piece : clause_.pieces) {
      if (piece.slot == Slot::kSubject || piece.slot == Slot::kObject) {
        piece.slot = piece.slot == Slot::kSubject ? Slot::kObject : Slot::kSubject;
      }
    }
  }

  Words words_;
  Clause clause_;
  size_t at_ = 0;
  size_t verb_ = kNowhere;
  size_t source_verb_ = kNowhere;
  Slot main_ = Slot::kSubject;
  std::optional<Slot> aside_;
  const Word* preposition_ = nullptr;
  uint8_t phrase_ = 0;
  bool seen_subject_ = false;
  bool seen_verb_ = false;
  bool seen_object_ = false;
  bool passive_ = false;
  bool counting_ = false;  // The phrase began with a figure.
  bool denying_ = false;   // The phrase is denied, and not the clause.
  bool every_ = false;     // The phrase began with "every".
};

bool Measures(const Piece& piece) {
  return piece.word->Is(kAttribute, kExactAttribute) || piece.word->spelt->statistic != Statistic::kNone;
}

}  // namespace

Clause Parse(Words words) { return Parser(words).Parse(); }

void Inherit(const Clause& earlier, bool setting_only, Clause& clause) {
  const auto own = [&](Slot slot) {
    return std::ranges::any_of(clause.pieces, [&](const Piece& piece) {
      const bool predicate =
          piece.word->ending == Ending::kPast || piece.word->Is(kOutcome) ||
          (piece.word == clause.words.data() && piece.word->verbal() && piece.word->ending == Ending::kS);
      return piece.slot == slot && !Measures(piece) && !predicate && !piece.word->Is(kVague);
    });
  };
  const bool has_verb = clause.verb != nullptr;
  const bool starts_with_figure =
      !clause.figures.empty() && clause.figures[0].key == nullptr && !clause.figures[0].after_verb;
  const bool same_subject =
      clause.pronoun || !own(Slot::kSubject) ||
      (!has_verb && starts_with_figure && (earlier.figures.empty() || earlier.figures[0].after_verb)) ||
      (!has_verb && clause.negation != nullptr);
  std::vector<Piece> borrowed;
  const bool measures_own = has_verb || std::ranges::any_of(clause.pieces, Measures);
  // All of "with the cache left off" is a setting, its participle too.
  const bool only_sets = earlier.words[0].text == "with" && earlier.verb != nullptr &&
                         earlier.verb->ending == Ending::kPast &&
                         std::ranges::count(earlier.pieces, Slot::kSubject, &Piece::slot) == 0;
  for (Piece piece : earlier.pieces) {
    if (only_sets && !piece.fronted)
      piece = {piece.word, Slot::kSetting, piece.phrase, true, false, earlier.words.data()};
    const bool measure =
        (Measures(piece) && measures_own && piece.word->ending != Ending::kS) || piece.word->Is(kOutcome);
    const bool labels_figure = earlier.verb == nullptr && !earlier.figures.empty() &&
                               piece.word > earlier.figures[0].word && !clause.pieces.empty() &&
                               earlier.figures[0].after_verb;
    const bool subject = piece.slot == Slot::kSubject && !labels_figure &&
                         (same_subject || (!has_verb && Measures(piece) && !measures_own));
    const bool verb = piece.slot == Slot::kVerb && !has_verb && own(Slot::kSubject);
    const bool counted = !has_verb && !earlier.figures.empty() && piece.word == earlier.figures[0].counted &&
                         piece.word->ending == Ending::kS && !clause.figures.empty() &&
                         clause.figures[0].counted == nullptr && clause.figures[0].word->quantity->amount.unit.empty();
    const bool describes_subject =
        same_subject && measures_own && !setting_only && piece.slot == Slot::kSetting && piece.word < earlier.verb;
    const bool wanted = counted || describes_subject || piece.slot == Slot::kSource || piece.fronted ||
                        (!setting_only && !measure && (subject || verb));
    piece.phrase += kBorrowedPhrases;
    if (wanted) borrowed.push_back(piece);
  }
  clause.pieces.insert(clause.pieces.begin(), borrowed.begin(), borrowed.end());
  for (const Qualifier& qualifier : earlier.scope) {
    if (std::ranges::find(clause.scope, qualifier.key, &Qualifier::key) == clause.scope.end())
      clause.scope.push_back(qualifier);
  }
  for (const Figure& figure : earlier.figures) {
    const bool own_time = std::ranges::any_of(clause.figures, IsTime);
    if (IsTime(figure) && !figure.after_verb && !own_time) Demote(figure, clause);
  }
  clause.setting_keys.insert(clause.setting_keys.end(), earlier.setting_keys.begin(), earlier.setting_keys.end());
  if (!has_verb) clause.obligation = earlier.obligation;
  clause.pronoun = setting_only || (clause.pronoun && earlier.pronoun);
}

void Demote(const Figure& figure, Clause& clause) {
  const Quantity& quantity = *figure.word->quantity;
  if (quantity.form == Quantity::Form::kTime) {
    clause.scope.push_back({"when", quantity.spelt, true});
    return;
  }
  const Word* key = figure.key != nullptr || !quantity.amount.unit.empty() ? figure.key : figure.counted;
  std::erase_if(clause.pieces, [&](const Piece& piece) { return piece.word == key; });
  const bool plain = quantity.form == Quantity::Form::kNumber && quantity.amount.single();
  const std::string_view relation = quantity.relation == Operator::kEqual ? "" : Symbol(quantity.relation);
  // "The three layers" are not layer 3.
  const bool how_many = key != nullptr && key == figure.counted && !figure.after_verb &&
                        figure.preposition == nullptr && key->ending == Ending::kS && key->Is(kNumbered);
  clause.scope.push_back(
      {how_many                           ? key->text
       : key != nullptr                   ? key->meaning
       : quantity.amount.unit == kSeconds ? "after"
                                          : "at",
       plain ? fmt::format("{}{}{}", relation, quantity.amount.low, quantity.amount.unit) : quantity.spelt});
}

}  // namespace forge::claims
