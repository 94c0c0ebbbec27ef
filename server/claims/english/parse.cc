#include "server/claims/english/parse.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "server/claims/english/clauses.h"

namespace forge::claims {
namespace {

using enum WordClass;
using Slot = Term::Slot;
using Ending = Word::Ending;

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
    if (passive_ && std::ranges::count(words_, "by", &Word::text) > 0) SwapSubjectAndObject();
    return std::move(clause_);
  }

 private:
  static constexpr size_t kNowhere = ~size_t{0};

  const Word* Peek(int offset) const { return at_ + offset < words_.size() ? &words_[at_ + offset] : nullptr; }
  Slot slot() const { return aside_.value_or(main_); }

  // In "`top` shows the heap growing", the claim is what follows the reporting verb.
  void PlaceVerbs() {
    verb_ = FindVerb(words_).value_or(kNowhere);
    if (verb_ == kNowhere || !words_[verb_].Is(kReportingVerb)) return;
    const Words rest = words_.subspan(verb_ + 1);
    const auto stop =
        std::ranges::find_if(rest, [](const Word& word) { return word.content() || word.Is(kPreposition); });
    if (stop == rest.end() || !stop->content()) return;
    source_verb_ = verb_;
    const auto inner = FindVerb(rest);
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
                 (word.Is(kEvery, kSome) && !word.Is(kDeterminer))) {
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

  bool CompletesVerb(const Word& word, bool copula) const {
    if (word.kind != Word::Kind::kPlain || !word.content()) return false;
    const bool needs_participle = copula || (clause_.verb != nullptr && clause_.verb->meaning == "have");
    return !needs_participle || word.ending == Ending::kPast || word.ending == Ending::kIng;
  }

  // The "on" of "logging is on" and "with logging on".
  bool IsParticle(const Word& word) const {
    const Word* next = Peek(1);
    const bool switched = preposition_ != nullptr && preposition_->text == "with" && Peek(-1)->content();
    return word.Is(kPreposition) && !word.stemmed->canonical.empty() && (!aside_ || switched) &&
           (next == nullptr || next->Is(kPreposition) || next->IsMark(",") || next->IsMark(")"));
  }

  void TakeContent(const Word& word) {
    const Word* next = Peek(1);
    if (every_ && word.Is(kNumbered, kSort) && (next == nullptr || !next->content() || !next->Is(kNumbered, kSort))) {
      clause_.scope.push_back({word.meaning, std::string(kEveryValue)});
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
      const Word* key = clause_.pieces.empty() ? nullptr : clause_.pieces.back().word;
      if (key != nullptr) clause_.pieces.pop_back();
      const std::string name = key != nullptr ? key->meaning : "number";
      if (aside_ == Slot::kExcepted) {
        clause_.pieces.push_back({&word, Slot::kExcepted, phrase_});
      } else {
        clause_.scope.push_back(
            {name, fmt::format("{}", word.quantity->amount.low), key != nullptr && key->Is(kPinning)});
        if (aside_) clause_.setting_keys.push_back(name);
      }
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
    const Word* next = Peek(1);
    figure.of_all = Peek(-1) != nullptr && Peek(-1)->Is(kEvery) && word.quantity->amount.unit.empty();
    figure.describes = !figure.of_all && Peek(-1) != nullptr && Peek(-1)->Is(kDeterminer, kIndefinite) &&
                       next != nullptr && (next->content() || next->IsMark("-"));
    clause_.figures.push_back(figure);
    if (main_ == Slot::kObject) seen_object_ = true;
    if (!figure.describes && !figure.of_all && figure.key == nullptr) EndPhrase();
    counting_ = true;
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
    // "Is out of sync" denies "is in sync".
    if (word.Is(kNegation, kNone) || (word.text == "out of" && Peek(-1) != nullptr && Peek(-1)->Is(kCopula)))
      Negate(word);
    // Neither "55% of all requests" nor "every 5 minutes" is a claim about each.
    const bool measures = (at_ >= 2 && Peek(-1)->text == "of" && Peek(-2)->quantity) ||
                          (Peek(1) != nullptr && Peek(1)->quantity && !Peek(1)->quantity->amount.unit.empty());
    if (word.Is(kEvery) && !measures) {
      clause_.quantifier = clause_.quantifier == Quantifier::kDenied ? Quantifier::kSome : Quantifier::kEvery;
      every_ = word.Is(kDeterminer);
    }
    if (word.Is(kSome) && !(word.Is(kDeterminer) && aside_)) clause_.quantifier = Quantifier::kSome;
    if (word.Is(kDegree) && clause_.negation != nullptr && clause_.quantifier == Quantifier::kDenied)
      clause_.pieces.push_back({&word, Slot::kSetting, phrase_});
    if (word.Is(kOr)) clause_.alternatives = true;
    const bool stands_in = word.Is(kDeterminer) && at_ == 0 && verb_ == 1;  // "Both are lists", "this is a list".
    if ((word.Is(kPronoun) || stands_in) && !seen_verb_ && !aside_) clause_.pronoun = true;

    if (word.Is(kMoment)) clause_.scope.push_back({"when", word.text});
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
               (Peek(-1)->content() || Peek(-1)->quantity)) {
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
      return piece.slot == slot && !Measures(piece) && !piece.word->Is(kVague, kOutcome);
    });
  };
  const bool has_verb = clause.verb != nullptr;
  const bool starts_with_figure = !clause.figures.empty() && clause.figures[0].key == nullptr;
  const bool same_subject = clause.pronoun || !own(Slot::kSubject) || (!has_verb && starts_with_figure);
  const bool measures_own = has_verb || std::ranges::any_of(clause.pieces, Measures);
  std::vector<Piece> borrowed;
  for (Piece piece : earlier.pieces) {
    const bool measure = (Measures(piece) && measures_own) || piece.word->Is(kOutcome);
    const bool labels_figure =
        earlier.verb == nullptr && !earlier.figures.empty() && piece.word > earlier.figures[0].word;
    const bool subject =
        piece.slot == Slot::kSubject && !labels_figure && (same_subject || (!measures_own && Measures(piece)));
    const bool verb = piece.slot == Slot::kVerb && !has_verb && own(Slot::kSubject);
    const bool counted = !has_verb && !earlier.figures.empty() && piece.word == earlier.figures[0].counted &&
                         !clause.figures.empty() && clause.figures[0].counted == nullptr;
    piece.phrase += kBorrowedPhrases;
    if (counted || piece.slot == Slot::kSource || piece.fronted || (!setting_only && !measure && (subject || verb)))
      borrowed.push_back(piece);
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
  clause.pronoun = setting_only || (clause.pronoun && earlier.pronoun);
}

void Demote(const Figure& figure, Clause& clause) {
  const Quantity& quantity = *figure.word->quantity;
  if (quantity.form == Quantity::Form::kTime) {
    clause.scope.push_back({"when", quantity.spelt});
    return;
  }
  const Word* key = figure.key != nullptr || !quantity.amount.unit.empty() ? figure.key : figure.counted;
  if (key != nullptr && key->spelt->statistic != Statistic::kNone) key = nullptr;  // It belongs to the measurement.
  std::erase_if(clause.pieces, [&](const Piece& piece) { return piece.word == key; });
  const bool plain = quantity.form == Quantity::Form::kNumber && quantity.amount.single();
  const std::string_view relation = quantity.relation == Operator::kEqual ? "" : Symbol(quantity.relation);
  clause.scope.push_back(
      {key != nullptr                     ? key->meaning
       : quantity.amount.unit == kSeconds ? "after"
                                          : "at",
       plain ? fmt::format("{}{}{}", relation, quantity.amount.low, quantity.amount.unit) : quantity.spelt});
}

}  // namespace forge::claims
