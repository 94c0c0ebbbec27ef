#include "server/claims/assertions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "server/claims/notation.h"
#include "server/claims/text.h"
#include "server/claims/topics.h"

namespace forge::claims {
namespace {

using enum WordClass;
using Form = Quantity::Form;
using Slot = Term::Slot;

template <typename Predicate>
bool AnyPiece(const Clause& clause, Predicate predicate) {
  return std::ranges::any_of(clause.pieces, [&](const Piece& piece) { return predicate(*piece.word); });
}

bool VerbIs(const Clause& clause, WordClass sort) { return clause.verb != nullptr && clause.verb->Is(sort); }
// What a thing can do is not what it does.
bool Potential(const Clause& clause) {
  return clause.negation == nullptr && std::ranges::count(clause.words, "can", &Word::text) > 0 &&
         std::ranges::none_of(clause.words, [](const Word& word) { return word.Is(kExhaustive); });
}
bool ManyValued(const Clause& clause) {
  return VerbIs(clause, kManyValuedVerb) &&
         std::ranges::none_of(clause.words, [](const Word& word) { return word.Is(kExhaustive); });
}
bool Under(const Figure& figure, std::string_view preposition) {
  return figure.preposition != nullptr && figure.preposition->text == preposition;
}
bool Marks(const Word& word, Statistic statistic) { return word.spelt->statistic == statistic; }

// The count in "all 14 jobs passed" and "one request took 47 s" only says how many are spoken of.
bool Incidental(const Figure& figure, const Clause& clause) {
  const bool count = figure.word->quantity->amount.unit.empty() && figure.counted != nullptr && figure.key == nullptr &&
                     !figure.after_verb;
  return (figure.of_all && figure.counted != nullptr && figure.preposition != nullptr) ||
         (count && (clause.quantifier == Quantifier::kEvery ||
                    (figure.word->text == "1" && figure.preposition == nullptr && clause.figures.size() > 1)));
}

// "Has 4 or 8 cores" gives neither number.
bool OffersAChoice(const Clause& clause) {
  return std::ranges::adjacent_find(clause.figures, [](const Figure& one, const Figure& next) {
           return next.word == one.word + 2 && one.word[1].Is(kOr);
         }) != clause.figures.end();
}

// "Falls within [-1, 1]" gives the range, whatever the verb.
bool Confines(const Figure& figure, const Clause& clause) {
  return figure.word->quantity->form == Form::kRange &&
         (Under(figure, "within") || Under(figure, "inside") || Under(figure, "in")) &&
         figure.preposition - 1 == clause.verb;
}

// How likely the figure is to be what the clause is about, as opposed to its circumstances. 0 rules it out.
int Prominence(const Figure& figure, const Clause& clause) {
  const Quantity& quantity = *figure.word->quantity;
  if (quantity.form == Form::kMultiple && figure.word != &clause.words.back()) return 0;
  if (quantity.form == Form::kTime) {
    const bool when = AnyPiece(
        clause, [](const Word& word) { return Marks(word, Statistic::kStart) || Marks(word, Statistic::kEnd); });
    const bool stated =
        figure.after_verb && (when ? !Under(figure, "from") : figure.preposition == nullptr && VerbIs(clause, kCopula));
    return stated && !quantity.amount.unit.empty() ? (quantity.amount.unit == kTimeOfDay ? 2 : 1) : 0;
  }
  if ((figure.key != nullptr && ManyValued(clause)) || Incidental(figure, clause) || OffersAChoice(clause)) return 0;
  if (!figure.after_verb && clause.verb != nullptr && figure.counted == nullptr &&
      clause.Before(*figure.word).Is(kDeterminer) && !figure.of_all)
    return 0;
  if (figure.bracketed && figure.key != nullptr && clause.verb != nullptr) return 0;
  if (quantity.amount.unit == kVersion && figure.after_verb && !VerbIs(clause, kOutcome)) return 3;
  if (figure.word < &clause.words.back() && figure.word[1].text == "ago") return 1;
  if (figure.describes && (!figure.after_verb || figure.preposition != nullptr) &&
      (figure.counted == nullptr || !figure.counted->Is(kAttribute)))
    return 0;
  if (figure.preposition == nullptr)
    return figure.after_verb || clause.verb == nullptr ? (figure.describes ? 4 : 6) : 3;
  if (!figure.after_verb && clause.verb != nullptr) return 0;
  if (Under(figure, "from")) return quantity.form == Form::kRange ? 5 : 0;
  const bool follows_verb = clause.verb == nullptr || figure.preposition - 1 == clause.verb;
  if (Under(figure, "to") || Under(figure, "as") || Confines(figure, clause)) return 5;
  if (figure.key != nullptr && figure.key->Is(kExactAttribute)) return follows_verb || Under(figure, "with") ? 2 : 1;
  if (figure.key != nullptr && (figure.key->Is(kAttribute) || !Marks(*figure.key, Statistic::kNone)) &&
      clause.Before(*figure.word).text == "of" && !VerbIs(clause, kOutcome))
    return 2;
  // "Crashes with 8 threads" says nothing against crashing with 16.
  const bool light = clause.verb == nullptr ||
                     clause.verb->Is(kCopula, kAuxiliary, kLightVerb, kSettingVerb, kReportingVerb) ||
                     clause.verb->spelt->statistic != Statistic::kNone;
  const bool duration = quantity.amount.unit == kSeconds && (Under(figure, "in") || Under(figure, "for") ||
                                                             Under(figure, "after") || Under(figure, "every"));
  if (duration || Under(figure, "by") || (Under(figure, "at") && !VerbIs(clause, kOutcome)))
    return follows_verb ? 4 : 2;
  if (Under(figure, "with") && quantity.bare && figure.counted == nullptr) return 2;
  const bool measured = !quantity.amount.unit.empty() || quantity.amount.percent;
  if (!light && measured &&
      (Under(figure, "for") || Under(figure, "in") || (figure.key != nullptr && figure.key->meaning == "rate")))
    return 1;
  return light && follows_verb ? 4 : light && !Under(figure, "on") ? 1 : 0;
}

bool MeansVersion(const Figure& figure, const Clause& clause) {
  const Quantity& quantity = *figure.word->quantity;
  const bool product = quantity.bound_follows && figure.key != nullptr && figure.key->capital;  // "Hugo 0.125 or newer"
  if (!quantity.bare || (quantity.spelt.starts_with("0.") && !product)) return false;
  if (AnyPiece(clause, [](const Word& word) {
        return word.meaning == "version" || (!word.parts.empty() && word.parts.back() == "version");
      }))
    return true;
  const Word* key = figure.key;
  return key != nullptr && key + 1 == figure.word &&
         (!quantity.amount.exact ||
          ((quantity.bound_follows ||
            (key->capital && key > clause.words.data() && (key[-1].meaning == "run" || key[-1].meaning == "use"))) &&
           figure.counted == nullptr)) &&
         !key->Is(kAttribute, kExactAttribute) && Marks(*key, Statistic::kNone) && !key->Is(kVague) &&
         (key->ending == Word::Ending::kNone || key->capital || quantity.bound_follows) && key->unit == nullptr &&
         (key->capital || key->parts.empty() || quantity.bound_follows);
}

Draft MakeDraft(Atom atom, Rule rule, const Word* value) { return {{.body = std::move(atom), .rule = rule}, value}; }

// Turns the opposites in the predicate into the claim's own falsehood: "is disabled" is "is not enabled".
bool FoldOpposites(Clause& clause) {
  bool flipped = false;
  for (size_t at = 0; at < clause.pieces.size(); ++at) {
    Piece& piece = clause.pieces[at];
    const bool modifies = at + 1 < clause.pieces.size() && clause.pieces[at + 1].phrase == piece.phrase &&
                          clause.pieces[at + 1].word == piece.word + 1;
    const bool classifies = piece.slot == Slot::kObject && VerbIs(clause, kCopula) && piece.word - 2 == clause.verb &&
                            piece.word[-1].Is(kIndefinite);  // "is an invalid token"
    const bool predicate =
        piece.slot == Slot::kVerb || classifies ||
        (piece.preposition != nullptr && piece.preposition->text == "as" && !modifies) ||
        ((piece.slot == Slot::kObject || (piece.slot == Slot::kSubject && clause.verb == nullptr)) && !modifies);
    if (!piece.word->opposite || !predicate) continue;
    piece.negated = true;
    flipped = !flipped;
  }
  return flipped;
}

// That there is some of what a figure or a value speaks of, or that there is none.
Draft Existence(Clause clause, bool any) {
  clause.figures.clear();
  clause.quantifier = any ? Quantifier::kSome : Quantifier::kEvery;
  Atom atom = Truth(std::move(clause));
  atom.value = std::get<bool>(atom.value) == any;
  return MakeDraft(std::move(atom), Rule::kExistence, nullptr);
}

std::vector<Draft> Extremes(const Topic& topic, const Quantity& range, const Word* word) {
  std::vector<Draft> drafts;
  const auto ends = Split(range.spelt, "[],");
  for (const bool top : {false, true}) {
    Amount amount = range.amount;
    amount.low = amount.high = top ? range.amount.high : range.amount.low;
    amount.slack = amount.exact ? 0 : std::abs(amount.low) * 0.01;
    Atom atom{topic, amount, fmt::format("= {}", top ? ends.back() : ends.front())};
    atom.topic.statistic = Statistic::kQuantile;
    atom.topic.percentile = top ? 100 : 0;

    drafts.push_back(MakeDraft(std::move(atom), Rule::kRange, word));
  }
  // The RMS of any numbers is at most the largest of their magnitudes.
  const double magnitude = std::max(std::abs(range.amount.low), std::abs(range.amount.high));
  Atom bound{drafts[0].claim.atom()->topic, Amount{.high = magnitude * 1.01, .unit = range.amount.unit},
             fmt::format("<= {}", magnitude)};
  bound.topic.statistic = Statistic::kRms;
  drafts.push_back(MakeDraft(std::move(bound), Rule::kExistence, nullptr));
  return drafts;
}

// Some statistics make sense only of some numbers: "finished in 2 s" is no time of ending.
void FitStatistic(const Amount& amount, bool after_at, Topic& topic) {
  const bool place = after_at || amount.unit == kTimeOfDay || amount.unit == kDate ||
                     (amount.exact && amount.unit.empty() && amount.noun.empty());
  const bool timing = topic.statistic == Statistic::kStart || topic.statistic == Statistic::kEnd;
  const bool fraction = amount.unit.empty() && (amount.percent || !amount.exact);
  if ((timing && !place) || (topic.statistic == Statistic::kFraction && !fraction) ||
      (amount.unit == kVersion && topic.statistic == Statistic::kUsed))
    topic.statistic = Statistic::kNone;
}

// "55% of the requests" shares a whole with others. "55% of its memory" has a whole of its own.
bool IsShare(const Figure& figure, const Clause& clause) {
  const Word* const end = clause.words.data() + clause.words.size();
  return figure.word->quantity->amount.percent && figure.word >= clause.words.data() && figure.word + 2 < end &&
         figure.word[1].text == "of" &&
         (!figure.word[2].Is(kPronoun) || (figure.word + 3 < end && figure.word[3].meaning == "time")) &&
         !AnyPiece(clause, [](const Word& word) {
           return word.spelt->statistic != Statistic::kNone && !Marks(word, Statistic::kTotal);
         });
}

// "30 ms longer", "3 rows more than" and "rose 5%" say how far two amounts are apart, and give neither.
bool IsDifference(const Figure& figure, const Clause& clause) {
  const Word* const end = clause.words.data() + clause.words.size();
  const auto compares = [&](const Word* word) {
    return word < end && word->spelt->comparative && !word->Is(kPreposition) && !word->verbal();
  };
  const bool moved = figure.word > clause.words.data() && figure.word[-1].spelt->family == "trend" &&
                     &figure.word[-1] == clause.verb && figure.word->quantity->relation == Operator::kEqual &&
                     figure.counted == nullptr;
  const bool offset = figure.word + 1 < end &&
                      ((figure.word[1].text == "off" && !VerbIs(clause, kCopula)) || figure.word[1].text == "behind");
  return moved || offset || compares(figure.word + 1) ||
         (figure.word + 3 < end && compares(figure.word + 2) && figure.word[3].text == "than");
}

// "Job 212 took 48 minutes" is of all of it, so nothing within it took longer.
bool IsWholeDuration(const Quantity& quantity, const Clause& clause, const Topic& topic) {
  const bool took = clause.verb != nullptr && (clause.verb->meaning == "take" || clause.verb->meaning == "last");
  const auto described = std::ranges::count_if(
      topic.terms, [](const Term& term) { return term.slot == Slot::kSubject && term.sort == Term::Sort::kWord; });
  return quantity.amount.unit == kSeconds && quantity.relation == Operator::kEqual && took && described <= 1 &&
         clause.scope.size() > clause.setting_keys.size() + (topic.Find("when") != nullptr ? 1 : 0) &&
         std::ranges::none_of(clause.scope, &Qualifier::every);
}

void ApplyUnit(const Unit& unit, Quantity& quantity) {
  quantity.amount.low *= unit.factor;
  quantity.amount.high *= unit.factor;
  quantity.amount.unit = unit.base;
  quantity.amount.binary = unit.binary;
  quantity.spelt = fmt::format("{} {}", quantity.amount.low, unit.base);
}

// A 16-bit field holds nothing above 65535.
std::optional<Draft> WidthLimit(const Quantity& width, Topic topic) {
  const double bits = width.amount.low * 8;
  if (!width.spelt.ends_with(" bit") || width.relation != Operator::kEqual || bits < 2 || bits > 32)
    return std::nullopt;
  std::erase_if(topic.terms,
                [](const Term& term) { return term.slot == Slot::kObject && term.sort == Term::Sort::kWord; });
  topic.statistic = Statistic::kLimit;
  const double most = std::exp2(bits) - 1;
  return MakeDraft({std::move(topic), Amount{.high = most, .exact = true}, fmt::format("<= {}", most)}, Rule::kEffect,
                   nullptr);
}

std::vector<Draft> Measurement(Clause clause, const Figure& figure, const Vocabulary& vocabulary) {
  Quantity quantity = *figure.word->quantity;
  if (const auto version = MeansVersion(figure, clause) ? ReadVersion(quantity.spelt) : std::nullopt)
    quantity.amount = *version;
  const bool spans = AnyPiece(clause, [](const Word& word) { return word.meaning == "rang"; });
  const bool moves = AnyPiece(
      clause, [](const Word& word) { return word.spelt->family == "trend" || word.Is(kSettingVerb, kMovingVerb); });
  if (figure.key != nullptr && figure.key->unit != nullptr && quantity.amount.unit.empty())
    ApplyUnit(*figure.key->unit, quantity);
  if (quantity.form == Form::kRange && Under(figure, "from") &&
      (moves || clause.verb == nullptr || clause.verb->Is(kCopula)) && !spans) {  // "rose from 5 to 30"
    quantity.form = Form::kNumber;
    quantity.amount.low = quantity.amount.high;
    quantity.spelt = Split(quantity.spelt, "[],").back();
  }
  const bool counts = quantity.form == Form::kNumber && quantity.amount.unit.empty() && figure.counted != nullptr;
  if (clause.negation != nullptr && clause.negation > figure.word && !figure.after_verb) {  // "3 tests did not pass"
    for (Piece& piece : clause.pieces) piece.negated = piece.word > clause.negation && piece.slot != Slot::kSetting;
    clause.negation = nullptr;
    clause.quantifier = Quantifier::kPlain;
  }
  if (VerbIs(clause, kMovingVerb) &&
      (Under(figure, "to") || Confines(figure, clause) ||
       (figure.word == clause.verb + 1 && figure.counted == nullptr && quantity.relation != Operator::kEqual))) {
    std::erase_if(clause.pieces, [&](const Piece& piece) { return piece.word == clause.verb; });
  }
  Topic topic = TopicOf(clause, Predication::kAmount);

  if (counts && !quantity.amount.percent && !figure.counted->Is(kVague) &&
      figure.counted->ending != Word::Ending::kPast)
    quantity.amount.noun = figure.counted->meaning;
  FitStatistic(quantity.amount, Under(figure, "at"), topic);
  if (topic.statistic == Statistic::kNone && IsWholeDuration(quantity, clause, topic))
    topic.statistic = Statistic::kTotal;
  if (IsShare(figure, clause)) topic.statistic = Statistic::kShare;
  if (!quantity.counts.empty())
    topic.terms.push_back({vocabulary.Stem(quantity.counts), Term::Sort::kVague, Slot::kObject});
  if (clause.Before(*figure.word).text == "every") topic.terms.push_back({"interv", Term::Sort::kWord, Slot::kVerb});
  // What a thing is made of is not the thing.
  if (figure.describes && VerbIs(clause, kExhaustive))
    topic.terms.push_back({"part", Term::Sort::kContrast, Slot::kObject});
  if ((Under(figure, "by") && moves) || IsDifference(figure, clause))
    topic.terms.push_back({"by", Term::Sort::kContrast, Slot::kVerb});
  if (Potential(clause) && figure.key == nullptr && quantity.relation == Operator::kEqual &&
      topic.statistic == Statistic::kNone)
    topic.terms.push_back({"can", Term::Sort::kContrast, Slot::kVerb});
  if (quantity.form == Form::kTuple) {
    const Choice shape{{quantity.spelt}, "shape", clause.negation != nullptr};
    return {MakeDraft({std::move(topic), shape, Say(shape)}, Rule::kExclusiveValue, figure.word)};
  }
  if (quantity.form == Form::kRange && spans && clause.negation == nullptr && !clause.obligation &&
      topic.statistic == Statistic::kNone) {
    std::erase_if(clause.pieces, [](const Piece& piece) { return piece.word->meaning == "rang"; });
    return Extremes(TopicOf(clause, Predication::kAmount), quantity, figure.word);
  }
  const Operator relation = clause.negation != nullptr ? Negation(quantity.relation) : quantity.relation;
  const Amount amount = Bounded(quantity.amount, relation);
  const std::string said = quantity.form != Form::kRange
                               ? fmt::format("{} {}", Symbol(relation), quantity.spelt)
                               : fmt::format("{}in {}", amount.excluded ? "not " : "", quantity.spelt);
  // In "one request took 47 s", the "one" says that others may differ.
  if (clause.figures.size() > 1 && clause.figures[0].word == clause.words.data() && clause.figures[0].word->text == "1")
    topic.quantifier = Quantifier::kSome;
  std::vector<Draft> drafts = {MakeDraft({topic, amount, said}, Rule::kQuantity, figure.word)};
  if (auto limit = WidthLimit(quantity, std::move(topic))) drafts.push_back(*std::move(limit));
  const bool none = amount.high == 0 && amount.low == 0;
  if (clause.negation == nullptr && (counts || figure.key != nullptr || figure.describes) &&
      (none ? counts : amount.low > 0))
    drafts.push_back(Existence(std::move(clause), !none));
  return drafts;
}

// Some values are known by their looks.
std::string FamilyByShape(std::string_view text) {
  if (std::ranges::count(text, '.') == 3 && text.find_first_not_of("0123456789.") == std::string_view::npos)
    return "address";
  const bool hex = text.find_first_not_of("0123456789abcdefx") == std::string_view::npos;
  if (text.starts_with("america/") || text.starts_with("europe/") || text.starts_with("asia/") ||
      text.starts_with("australia/") || text.starts_with("africa/"))
    return "timezone";
  if (text.size() >= 6 && hex && std::ranges::any_of(text, IsDigit)) return "hash";
  // One of a numbered series: us-east-2a, EPSG:3857.
  const size_t digit = text.find_first_of("0123456789");
  return digit != std::string_view::npos && digit >= 4 && (text[digit - 1] == '-' || text[digit - 1] == ':')
             ? std::string(text.substr(0, digit))
             : "";
}

// "`db-2` is the leader of the group" gives the value first, and "the" says that there is only one.
bool FillsRole(const Word& value, const Clause& clause) {
  const Words rest = clause.words.subspan(&value - clause.words.data() + 1);
  if (rest.size() < 3 || !(rest[0].Is(kCopula) || rest[0].text == "as") || rest[1].text != "the") return false;
  const auto end = std::ranges::find_if_not(rest.subspan(2), &Word::content);
  return end[-1].ending == Word::Ending::kNone &&
         (end[-1].Is(kAttribute) || (end[-1].content() && end != rest.end() && end->text == "of"));
}

// "The JVM's collector" and "the collector of the JVM" have one value each, whatever the noun.
bool NamesARole(Words subject) {
  const auto of = std::ranges::find(subject, "of", &Word::text);
  const bool owned = of != subject.end() || std::ranges::any_of(subject, &Word::possessive);
  return owned && of != subject.begin() && subject[0].text == "the" && of[-1].kind == Word::Kind::kPlain &&
         of[-1].ending == Word::Ending::kNone && !of[-1].Is(kSort);
}

bool Proper(const Word& word, const Clause& clause) {
  return word.kind == Word::Kind::kName || (word.capital && word.content() && &word != clause.words.data());
}

// The name that "X is set to `y`" gives as X's value. Two names around "is" may as well be a thing and its type.
const Word* AssignedName(const Clause& clause) {
  const auto attribute = [](const Word& word) { return word.Is(kAttribute, kExactAttribute); };
  const bool light =
      clause.verb == nullptr || clause.verb->Is(kCopula, kAuxiliary, kLightVerb, kSettingVerb, kReportingVerb);
  for (const Word& name : clause.words) {
    if (Proper(name, clause) && FillsRole(name, clause)) return &name;
    if (&name == clause.words.data()) continue;
    if (Proper(name, clause) && &name == &clause.words.back() && &name - 1 == clause.verb && clause.verb->Is(kCopula) &&
        NamesARole({clause.words.data(), clause.verb}))
      return &name;
    const Word& before = clause.Before(name);
    const bool last = &name == &clause.words.back() || (&name)[1].Is(kPreposition, kFiller) || (&name)[1].IsMark(",");
    const bool simple = name.text.size() <= 40 && name.text.find_first_of(" ([{'") == std::string::npos;
    if (name.kind != Word::Kind::kName || !simple || (clause.verb != nullptr && &name < clause.verb)) continue;
    const bool own_phrase = std::ranges::any_of(
        clause.pieces, [&](const Piece& piece) { return piece.word == &name && piece.slot == Slot::kObject; });
    if (attribute(before) && !FamilyByShape(name.text).empty() && own_phrase && clause.verb != nullptr &&
        !clause.verb->Is(kOutcome, kManyValuedVerb))
      return &name;
    if (FamilyByShape(name.text) == "timezone" && clause.verb != nullptr && !clause.verb->Is(kOutcome, kManyValuedVerb))
      return &name;
    if (!last) continue;
    if (before.IsMark("=") || before.IsMark(":")) return &name;
    if (attribute(before) && !FamilyByShape(name.text).empty() && before.meaning != "commit" &&
        (clause.verb == nullptr || !clause.verb->Is(kOutcome, kManyValuedVerb)))
      return &name;
    if (before.text == "as" &&
        std::ranges::any_of(clause.words, [](const Word& word) { return word.spelt->comparative.has_value(); }))
      continue;
    if (before.text == "as" && name.parts.empty() && std::ranges::all_of(name.text, IsLower)) return &name;
    if (clause.verb == nullptr || !light) continue;
    const bool serial = FamilyByShape(name.text).ends_with("-") || FamilyByShape(name.text).ends_with(":");
    if (!FamilyByShape(name.text).empty() && (!serial || clause.verb->Is(kCopula)) &&
        (own_phrase || before.text == "to" || before.text == "as"))
      return &name;
    if (before.text == "to" && clause.verb->Is(kSettingVerb)) return &name;
    if (own_phrase && (attribute(before) || (before.text == "of" && attribute(clause.Before(before))))) return &name;
    const bool equated =
        (&before == clause.verb && clause.verb->Is(kCopula)) || before.Is(kFiller) || before.text == "as";
    if (equated && std::any_of(clause.words.data(), &before, attribute)) return &name;
  }
  return nullptr;
}

// A value counts where it is said of the subject. Elsewhere it is a circumstance: "with fp16, the loss is NaN".
bool SaidOfSubject(const Piece& piece, const Clause& clause) {
  const bool own = piece.word >= clause.words.data() && piece.word <= &clause.words.back();
  if (piece.word->spelt->family.empty() || piece.fronted || piece.negated || !own) return false;
  if (piece.slot == Slot::kVerb || piece.slot == Slot::kObject || FillsRole(*piece.word, clause)) return true;
  const bool ends_phrase = piece.word == &clause.words.back() || !piece.word[1].content();
  const Word& before = clause.Before(*piece.word);
  if (clause.verb == nullptr)
    return piece.word != clause.pieces.front().word &&
           (piece.slot == Slot::kSubject ? ends_phrase || before.Is(kIndefinite)
                                         : before.text != "with" && before.text != "for");
  return piece.slot == Slot::kSetting && piece.word > clause.verb && !clause.verb->Is(kOutcome);
}

std::vector<Draft> Choices(const Clause& clause) {
  std::vector<Draft> drafts;
  const bool absent = clause.negation != nullptr && clause.negation->text == "no" && clause.verb != nullptr &&
                      clause.negation > clause.verb;
  if (absent || Potential(clause) ||
      std::ranges::any_of(clause.words, [](const Word& word) { return word.Is(kAdditive); }))
    return drafts;
  if (ManyValued(clause) && std::ranges::count(clause.words, "as", &Word::text) == 0) return drafts;
  const auto add = [&](const Word& word, const std::string& family) {
    Clause rest = clause;
    Choice choice{.family = family, .excluded = clause.negation != nullptr};
    std::erase_if(rest.pieces, [&](const Piece& piece) {
      const bool option = piece.word == &word ||
                          (!family.empty() && piece.word->spelt->family == family && SaidOfSubject(piece, clause));
      if (option && clause.Before(*piece.word).text != "from") choice.options.push_back(piece.word->meaning);
      return option;
    });
    if (std::ranges::all_of(rest.pieces, &Piece::fronted) || choice.options.empty() ||
        (choice.options.size() > 1 && !clause.alternatives))
      return;
    Topic topic = TopicOf(rest, Predication::kChoice);
    if (!family.empty()) topic.terms.push_back({family, Term::Sort::kVague, Slot::kObject});
    drafts.push_back(MakeDraft({std::move(topic), choice, Say(choice)}, Rule::kExclusiveValue, nullptr));
  };
  const Word* name = clause.alternatives ? nullptr : AssignedName(clause);
  if (name != nullptr && name->spelt->family.empty() &&
      (FillsRole(*name, clause) || FamilyByShape(name->text) == "hash")) {
    add(*name, FamilyByShape(name->text));
    return drafts;
  }
  std::vector<std::string_view> families;
  for (const Piece& piece : clause.pieces) {
    const std::string& family = piece.word->spelt->family;
    if (!SaidOfSubject(piece, clause) || std::ranges::find(families, family) != families.end()) continue;
    families.push_back(family);
    add(*piece.word, family);
  }
  if (name != nullptr && drafts.empty()) add(*name, FamilyByShape(name->text));
  return drafts;
}

// "Went from 5 to 30" says that it rose.
std::optional<Draft> Trend(const Clause& whole, const Clause& clause, const Figure& last) {
  const Quantity& end = *last.word->quantity;
  const auto first = std::ranges::find_if(whole.figures, [](const Figure& figure) { return Under(figure, "from"); });
  if (first == whole.figures.end() || first->word->quantity->form == Form::kTime || clause.verb == nullptr ||
      clause.verb->meaning != "go")
    return std::nullopt;
  const Choice trend{{end.form == Form::kRange ? "rising" : "falling"}, "trend"};
  return MakeDraft({TopicOf(clause, Predication::kChoice), trend, Say(trend)}, Rule::kExistence, nullptr);
}

// A thing that happened at 09:45 may have at 08:45 too, so the time counts only against what should have been.
std::optional<Draft> Moment(Clause clause) {
  if (clause.figures.size() != 1 || clause.negation != nullptr) return std::nullopt;
  const Figure figure = clause.figures[0];
  const Quantity& time = *figure.word->quantity;
  if (time.amount.unit != kTimeOfDay || !figure.after_verb || !Under(figure, "at") ||
      figure.preposition - 1 != clause.verb)
    return std::nullopt;
  clause.quantifier = clause.obligation ? Quantifier::kPlain : Quantifier::kSome;
  return MakeDraft({TopicOf(clause, Predication::kChoice), time.amount, "= " + time.spelt}, Rule::kExistence, nullptr);
}

// What goes to chute 6 may go to chute 9 too, so the place counts only against what should have been.
std::optional<Draft> Destination(Clause clause) {
  const Word& place = clause.words.back();
  if (clause.verb == nullptr || clause.verb >= &place || clause.negation != nullptr || !clause.figures.empty() ||
      clause.alternatives || clause.verb->Is(kOutcome, kManyValuedVerb))
    return std::nullopt;
  const Words tail(clause.verb + 1, &place);
  if (tail.empty() || tail.size() > 2 || !tail[0].Is(kPreposition) || (tail.size() == 2 && !tail[1].content()))
    return std::nullopt;
  Choice choice{{place.meaning}};
  if (place.quantity && tail.size() == 2) {
    choice.family = tail[1].meaning;
    std::erase_if(clause.scope, [&](const Qualifier& qualifier) { return qualifier.key == choice.family; });
  } else if (place.kind == Word::Kind::kName) {
    choice.family = place.text.substr(0, place.text.find_first_of("0123456789"));
    std::erase_if(clause.pieces, [&](const Piece& piece) { return piece.word == &place; });
  }
  if (choice.family.empty() || choice.family == place.text) return std::nullopt;
  if (!clause.obligation && clause.quantifier == Quantifier::kPlain) clause.quantifier = Quantifier::kSome;
  return MakeDraft({TopicOf(clause, Predication::kChoice), choice, Say(choice)}, Rule::kExistence, nullptr);
}

// A number in passing can still differ between two statements that are otherwise the same, unless it sets the scene.
void AddDetail(const Figure& figure, std::vector<Draft>& drafts) {
  const Quantity& quantity = *figure.word->quantity;
  const bool scene = !figure.after_verb && (figure.preposition != nullptr || figure.describes);
  if (scene || figure.key != nullptr || quantity.form == Form::kTime || quantity.form == Form::kTuple) return;
  const std::string said = fmt::format("{} {}", Symbol(quantity.relation), quantity.spelt);
  drafts.push_back(MakeDraft({{}, Bounded(quantity.amount, quantity.relation), said}, Rule::kDetail, figure.word));
}

}  // namespace

Atom Truth(Clause clause) {
  for (const Figure& figure : clause.figures) {
    if (!Incidental(figure, clause)) Demote(figure, clause);
  }
  const bool flipped = FoldOpposites(clause);
  Topic topic = TopicOf(clause, Predication::kTruth);
  // "The test failed" tells of one run among many, unless it says which test or which run.
  const bool event = VerbIs(clause, kOutcome) && clause.verb->ending == Word::Ending::kPast &&
                     std::ranges::none_of(clause.words, [](const Word& word) { return word.Is(kCopula); });
  if (event && topic.quantifier == Quantifier::kPlain && topic.scope.empty() &&
      std::ranges::count(topic.terms, Term::Sort::kName, &Term::sort) == 0)
    topic.quantifier = Quantifier::kSome;
  // The name shows the words as they were typed, so it takes the opposite back in.
  if (flipped) topic.name.insert(0, 1, kOppositeName);
  return {std::move(topic), (clause.negation == nullptr) != flipped};
}

std::vector<Draft> Assertions(Clause clause, const Vocabulary& vocabulary) {
  const auto main =
      std::ranges::max_element(clause.figures, {}, [&](const Figure& figure) { return Prominence(figure, clause); });
  const Figure* measured = main != clause.figures.end() && Prominence(*main, clause) > 0 ? &*main : nullptr;
  const bool circumstantial = measured == nullptr || Prominence(*measured, clause) <= 3;
  const Clause whole = clause;
  const bool anonymous = clause.pronoun && std::ranges::count(clause.pieces, Slot::kSubject, &Piece::slot) == 0;
  std::vector<Draft> details;
  for (const Figure& figure : clause.figures) {
    if (&figure == measured) continue;
    if (!(VerbIs(clause, kOutcome) && figure.preposition != nullptr)) AddDetail(figure, details);
    const bool says_nothing = Under(figure, "from") && figure.word->quantity->form != Form::kTime;
    if (!says_nothing && !Incidental(figure, clause)) Demote(figure, clause);
    // "From a minimum of 2 to a maximum of 9" does not make 9 the minimum.
    if (says_nothing && figure.key != nullptr && !Marks(*figure.key, Statistic::kNone))
      std::erase_if(clause.pieces, [&](const Piece& piece) { return piece.word == figure.key; });
  }
  std::vector<Draft> drafts;
  if (measured != nullptr) drafts = Measurement(clause, *measured, vocabulary);
  for (Draft& choice : Choices(clause)) {
    if (circumstantial || std::get<Choice>(choice.claim.atom()->value).family == "trend")
      drafts.push_back(std::move(choice));
  }
  if (auto trend = measured != nullptr ? Trend(whole, clause, *measured) : std::nullopt)
    drafts.push_back(*std::move(trend));
  const bool role =
      !drafts.empty() && std::ranges::any_of(clause.words, [&](const Word& word) { return FillsRole(word, clause); });
  if (measured == nullptr && !clause.alternatives && !anonymous && !role &&
      (clause.pieces.size() + clause.scope.size() > 1 || (clause.verb != nullptr && !clause.pieces.empty()))) {
    drafts.push_back(MakeDraft(Truth(whole), drafts.empty() ? Rule::kAssertion : Rule::kExistence, nullptr));
  }
  if (auto moment = measured == nullptr ? Moment(whole) : std::nullopt) drafts.push_back(*std::move(moment));
  if (auto place = measured == nullptr ? Destination(whole) : std::nullopt) drafts.push_back(*std::move(place));
  std::ranges::move(details, std::back_inserter(drafts));
  return drafts;
}

}  // namespace forge::claims
