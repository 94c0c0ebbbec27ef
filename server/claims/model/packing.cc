#include "server/claims/model/packing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "google/protobuf/arena.h"
#include "server/claims/model/reading.pb.h"

namespace forge::claims {
namespace {

using Stored = log::Reading;

void Encode(const Topic& topic, Stored::Topic* stored) {
  stored->set_name(topic.name);
  for (const Term& term : topic.terms) {
    Stored::Term* out = stored->add_terms();
    out->set_word(term.word);
    out->set_sort(static_cast<uint32_t>(term.sort));
    out->set_slot(static_cast<uint32_t>(term.slot));
    out->set_phrase(term.phrase);
  }
  for (const Qualifier& qualifier : topic.scope) {
    Stored::Qualifier* out = stored->add_scope();
    out->set_key(qualifier.key);
    out->set_value(qualifier.value);
    out->set_pins(qualifier.pins);
  }
  stored->set_statistic(static_cast<uint32_t>(topic.statistic));
  stored->set_percentile(topic.percentile);
  stored->set_quantifier(static_cast<uint32_t>(topic.quantifier));
  stored->set_written(topic.written);
}

void Encode(const Amount& amount, Stored::Amount* stored) {
  if (amount.low != -kInfinity) stored->set_low(amount.low);
  if (amount.high != kInfinity) stored->set_high(amount.high);
  if (amount.binary != 1) stored->set_binary(amount.binary);
  stored->set_slack(amount.slack);
  stored->set_unit(amount.unit);
  stored->set_noun(amount.noun);
  stored->set_low_open(amount.low_open);
  stored->set_high_open(amount.high_open);
  stored->set_exact(amount.exact);
  stored->set_approximate(amount.approximate);
  stored->set_percent(amount.percent);
  stored->set_excluded(amount.excluded);
  stored->set_low_rest(amount.low_rest);
  stored->set_high_rest(amount.high_rest);
}

void Encode(const Atom& atom, Stored::Atom* stored) {
  Encode(atom.topic, stored->mutable_topic());
  stored->set_said(atom.said);
  if (const auto* amount = std::get_if<Amount>(&atom.value)) {
    Encode(*amount, stored->mutable_amount());
  } else if (const auto* choice = std::get_if<Choice>(&atom.value)) {
    stored->mutable_choice()->mutable_options()->Add(choice->options.begin(), choice->options.end());
    stored->mutable_choice()->set_family(choice->family);
    stored->mutable_choice()->set_excluded(choice->excluded);
  } else {
    stored->set_truth(std::get<bool>(atom.value));
  }
}

void Encode(const Equation& equation, Stored::Equation* stored) {
  for (const Addend& addend : equation.addends) {
    Stored::Addend* out = stored->add_addends();
    out->set_factor(addend.factor);
    out->set_summed(addend.summed);
    Encode(addend.topic, out->mutable_topic());
  }
  stored->set_relation(static_cast<uint32_t>(equation.relation));
  stored->set_constant(equation.constant);
  stored->set_unit(equation.unit);
  stored->set_scale(equation.scale);
}

void Encode(const Claim& claim, Stored::Claim* stored) {
  if (const Atom* atom = claim.atom()) {
    Encode(*atom, stored->mutable_atom());
  } else if (const auto* equation = std::get_if<Equation>(&claim.body)) {
    Encode(*equation, stored->mutable_equation());
  } else {
    const auto& implication = std::get<Implication>(claim.body);
    for (const Atom& condition : implication.conditions)
      Encode(condition, stored->mutable_implication()->add_conditions());
    for (const Atom& consequence : implication.consequences)
      Encode(consequence, stored->mutable_implication()->add_consequences());
  }
  stored->set_rule(static_cast<uint32_t>(claim.rule));
  stored->set_begin(claim.begin);
  stored->set_end(claim.end);
  stored->set_frame(claim.frame);
}

// Decodes everything, and notes whether all of it was well formed.
class Decoder {
 public:
  bool sound() const { return sound_; }

  template <typename Decoded, typename Messages>
  std::vector<Decoded> Each(const Messages& messages) {
    std::vector<Decoded> decoded;
    decoded.reserve(messages.size());
    for (const auto& message : messages) decoded.push_back(Decode(message));
    return decoded;
  }

  Term Decode(const Stored::Term& term) {
    return {term.word(), UpTo(term.sort(), Term::Sort::kOutcome), UpTo(term.slot(), Term::Slot::kExcepted),
            static_cast<uint8_t>(term.phrase())};
  }

  static Qualifier Decode(const Stored::Qualifier& qualifier) {
    return {qualifier.key(), qualifier.value(), qualifier.pins()};
  }

  Topic Decode(const Stored::Topic& topic) {
    return {topic.name(),
            Each<Term>(topic.terms()),
            Each<Qualifier>(topic.scope()),
            UpTo(topic.statistic(), Statistic::kEnd),
            static_cast<float>(Finite(topic.percentile())),
            UpTo(topic.quantifier(), Quantifier::kDenied),
            topic.written()};
  }

  Amount Decode(const Stored::Amount& amount) {
    return {amount.has_low() ? Finite(amount.low()) : -kInfinity,
            amount.has_high() ? Finite(amount.high()) : kInfinity,
            Finite(amount.slack()),
            amount.has_binary() ? Finite(amount.binary()) : 1,
            amount.unit(),
            amount.noun(),
            amount.low_open(),
            amount.high_open(),
            amount.exact(),
            amount.approximate(),
            amount.percent(),
            amount.excluded(),
            amount.low_rest(),
            amount.high_rest()};
  }

  Atom Decode(const Stored::Atom& stored) {
    Atom atom{Decode(stored.topic()), stored.truth(), stored.said()};
    if (stored.has_amount()) atom.value = Decode(stored.amount());
    if (const Stored::Choice& choice = stored.choice(); stored.has_choice()) {
      atom.value = Choice{{choice.options().begin(), choice.options().end()}, choice.family(), choice.excluded()};
      sound_ = sound_ && !choice.options().empty();
    }
    return atom;
  }

  Addend Decode(const Stored::Addend& addend) {
    return {Finite(addend.factor()), Decode(addend.topic()), addend.summed()};
  }

  Claim Decode(const Stored::Claim& stored) {
    Claim claim{.rule = UpTo(stored.rule(), Rule::kDetail),
                .begin = stored.begin(),
                .end = stored.end(),
                .frame = stored.frame()};
    if (const Stored::Equation& equation = stored.equation(); stored.has_equation()) {
      claim.body = Equation{Each<Addend>(equation.addends()), UpTo(equation.relation(), Operator::kAbout),
                            Finite(equation.constant()), equation.unit(), equation.scale()};
    } else if (stored.has_implication()) {
      claim.body =
          Implication{Each<Atom>(stored.implication().conditions()), Each<Atom>(stored.implication().consequences())};
    } else {
      claim.body = Decode(stored.atom());
      sound_ = sound_ && stored.has_atom();
    }
    return claim;
  }

 private:
  template <typename Enum>
  Enum UpTo(uint32_t number, Enum last) {
    sound_ = sound_ && number <= static_cast<uint32_t>(last);
    return sound_ ? static_cast<Enum>(number) : last;
  }

  double Finite(double number) {
    sound_ = sound_ && std::isfinite(number);
    return number;
  }

  bool sound_ = true;
};

// A message that for most readings needs no allocator.
class Scratch {
 public:
  Stored* get() { return stored_; }

 private:
  alignas(8) std::array<char, 8 << 10> block_;
  google::protobuf::Arena arena_{block_.data(), block_.size()};
  Stored* stored_ = Stored::default_instance().New(&arena_);
};

}  // namespace

std::string Pack(const Reading& reading) {
  Scratch scratch;
  Stored* stored = scratch.get();
  for (const Claim& claim : reading.claims) Encode(claim, stored->add_claims());
  for (const Topic& topic : reading.affects) Encode(topic, stored->add_affects());
  stored->mutable_words()->Add(reading.words.begin(), reading.words.end());
  stored->set_exhaustive(reading.cues.exhaustive);
  stored->set_disjoint(reading.cues.disjoint);
  stored->set_overlapping(reading.cues.overlapping);
  stored->set_listed(reading.cues.listed);
  stored->set_noncommittal(reading.noncommittal);
  stored->set_sequel(reading.sequel);
  stored->set_read_only(reading.read_only);
  return stored->SerializeAsString();
}

std::optional<Reading> Unpack(std::string_view packed) {
  Scratch scratch;
  Stored& stored = *scratch.get();
  if (!stored.ParseFromArray(packed.data(), static_cast<int>(packed.size()))) return std::nullopt;
  Decoder decoder;
  Reading reading{
      .claims = decoder.Each<Claim>(stored.claims()),
      .words = {stored.words().begin(), stored.words().end()},
      .cues = {stored.exhaustive(), stored.disjoint(), stored.overlapping(), static_cast<uint8_t>(stored.listed())},
      .noncommittal = stored.noncommittal(),
      .sequel = stored.sequel(),
      .read_only = stored.read_only(),
      .affects = decoder.Each<Topic>(stored.affects())};
  return decoder.sound() ? std::optional(std::move(reading)) : std::nullopt;
}

}  // namespace forge::claims
