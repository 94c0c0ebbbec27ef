#include "server/detect/rules/problem.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string>

#include "server/claims/model/values.h"
#include "server/detect/model/budgets.h"
#include "server/detect/sameness/alignment.h"

namespace forge::detect {
namespace {

using claims::Amount;
using claims::Atom;
using claims::Claim;
using claims::Operator;
using claims::Qualifier;
using claims::Statistic;
using claims::Topic;
using Scope = std::vector<Qualifier>;

constexpr double kApproximation = 0.1;

// How many words part two read topics, if one only describes the other more fully: "Triton", "the Triton kernel".
std::optional<int> Distance(const Topic& one, const Topic& other) {
  // A scope is no evidence by itself, unless it is all that one of them has.
  const auto worded = [&](const claims::Term& term) {
    return term.sort != claims::Term::Sort::kPart &&
           std::ranges::count(other.terms, term.word, &claims::Term::word) > 0;
  };
  if (!one.terms.empty() && !other.terms.empty() && std::ranges::none_of(one.terms, worded)) return std::nullopt;
  const Overlap overlap = Measure(one, other);
  const Surplus& a = overlap.first;
  const Surplus& b = overlap.second;
  const bool elsewhere = a.settings + a.qualifiers > 0 && b.settings + b.qualifiers > 0;
  const bool fuller =
      (a.core() == 0 || b.core() == 0) && a.names + b.names == 0 &&
      (a.core() + b.core() - a.narrowing - b.narrowing < overlap.shared || one.terms.empty() || other.terms.empty());
  if (overlap.clash || overlap.rivals || a.contrast || b.contrast || elsewhere || overlap.shared < 1 || !fuller)
    return std::nullopt;
  return a.core() + b.core();
}

// Rules speak of things in general. So the name of what a fact is about counts as its scope, in which they apply.
Topic AsCase(Topic topic, const std::vector<const Topic*>& literals) {
  const auto name = std::ranges::find_if(topic.terms, [&](const claims::Term& term) {
    return term.sort == claims::Term::Sort::kName && term.slot <= claims::Term::Slot::kObject &&
           std::ranges::none_of(literals, [&](const Topic* literal) {
             return std::ranges::count(literal->terms, term.word, &claims::Term::word) > 0;
           });
  });
  if (name != topic.terms.end()) {
    topic.scope = {{"it", name->word}};
    std::erase_if(topic.terms, [&, phrase = name->phrase](const claims::Term& term) {
      return term.phrase == phrase && term.sort != claims::Term::Sort::kVague;
    });
  }
  if (topic.scope.size() > 1)
    std::erase_if(topic.scope, [](const Qualifier& qualifier) { return qualifier.key == "when"; });
  return topic;
}

// A `*` takes the scope's value. A rule with no such key holds in any scope, and so takes those of its keys too.
Topic Instantiate(Topic topic, const Scope& scope, bool any_scope) {
  for (const Qualifier& qualifier : scope) {
    const Qualifier* own = topic.Find(qualifier.key);
    if (own != nullptr ? own->every() : any_scope) topic.Qualify(qualifier);
  }
  return topic;
}

// "Faster" is less of a time and more of a rate, so a scale takes only the units that it was meant for.
bool Fits(std::string_view unit, std::string_view scale) {
  if (scale == "time") return unit == claims::kSeconds;
  return scale == "order" && (unit == claims::kTimeOfDay || unit == claims::kDate || unit == claims::kVersion);
}

Inequality Relation(Operator relation, double constant) {
  const bool upper = relation != Operator::kGreater && relation != Operator::kAtLeast;
  const bool lower = relation != Operator::kLess && relation != Operator::kAtMost;
  return {.low = lower ? constant : -claims::kInfinity,
          .high = upper ? constant : claims::kInfinity,
          .low_open = relation == Operator::kGreater,
          .high_open = relation == Operator::kLess,
          .outside = relation == Operator::kUnequal};
}

class Formulator {
 public:
  Formulator(const SessionView& session, std::span<const Node> group) : session_(session), group_(group) {
    problem_.premises.resize(group.size());
    problem_.claims.resize(group.size());
    ForEachClaim([&](size_t /*member*/, const Claim& claim) {
      if (std::holds_alternative<claims::Implication>(claim.body))
        std::ranges::copy(Topics(claim), std::back_inserter(literals_));
    });
  }

  Problem Formulate() && {
    ForEachClaim([&](size_t member, const Claim& claim) {
      if (claim.atom() != nullptr) return;
      for (const Scope& scope : Scopes(claim)) AddRelation(member, claim, scope);
    });
    ForEachClaim([&](size_t member, const Claim& claim) {
      if (claim.atom() != nullptr && claim.prominent()) AddFact(member, claim);
    });
    AddLaws();
    return std::move(problem_);
  }

 private:
  struct Variable {
    Topic topic;
    std::string scale;
    size_t type = 0;  // The index in claims::Value of what it holds; an equation's variables hold amounts.
    std::optional<std::string> unit;
  };
  static constexpr size_t kAmountType = 1;
  static constexpr size_t kNoVariable = ~size_t{0};

  template <typename Visit>
  void ForEachClaim(Visit visit) const {
    for (size_t member = 0; member < group_.size(); ++member) {
      for (const Claim& claim : session_.readings[group_[member]].claims) visit(member, claim);
    }
  }

  Topic Subject(const Atom& fact) const {
    return fact.topic.written || !std::holds_alternative<bool>(fact.value) ? fact.topic : AsCase(fact.topic, literals_);
  }

  // The scopes in which the group knows something of a relation's topics.
  std::vector<Scope> Scopes(const Claim& relation) const {
    std::vector<Scope> scopes = {{}};
    const bool rule = std::holds_alternative<claims::Implication>(relation.body);
    for (const Topic* topic : Topics(relation)) {
      if (!rule && std::ranges::none_of(topic->scope, &Qualifier::every)) continue;
      ForEachClaim([&](size_t /*member*/, const Claim& fact) {
        if (fact.atom() == nullptr || !MayShareVariable(*topic, fact.atom()->topic) || scopes.size() > kMostInstances)
          return;
        Scope scope = Subject(*fact.atom()).scope;
        std::erase_if(scope, [&](const Qualifier& qualifier) {
          const Qualifier* own = topic->Find(qualifier.key);
          return qualifier.every() || (own != nullptr ? !own->every() : !rule);
        });
        if (std::ranges::find(scopes, scope) == scopes.end()) scopes.push_back(std::move(scope));
      });
    }
    return scopes;
  }

  // The variable that a topic stands for. When several fit equally well, it is none of them.
  std::optional<size_t> Find(const Topic& topic, std::string_view scale, size_t type,
                             size_t taken = kNoVariable) const {
    std::optional<size_t> best;
    int least = 3;
    for (size_t at = 0; at < variables_.size(); ++at) {
      const Variable& variable = variables_[at];
      const Topic& known = variable.topic;
      const bool scaled = scale.empty() || variable.scale.empty() || scale == variable.scale;
      if (at == taken || known.written != topic.written || known.statistic != topic.statistic ||
          known.percentile != topic.percentile || !scaled)
        continue;
      if (topic.written && known.name == topic.name && known.scope == topic.scope) return at;
      const bool scoped =
          type == kAmountType || std::ranges::equal(known.scope, topic.scope, {}, &Qualifier::value, &Qualifier::value);
      const auto distance = topic.written || variable.type != type || !scoped ? std::nullopt : Distance(known, topic);
      if (distance && *distance <= least)
        std::tie(best, least) =
            std::pair(*distance < least || *distance == 0 ? std::optional(at) : std::nullopt, *distance);
    }
    return best;
  }

  size_t Declare(Topic topic, const std::string& scale, size_t type, size_t taken = kNoVariable) {
    if (const auto known = Find(topic, scale, type, taken)) {
      if (variables_[*known].scale.empty()) variables_[*known].scale = scale;
      return *known;
    }
    variables_.push_back({std::move(topic), scale, type});
    return variables_.size() - 1;
  }

  // True is any positive number, and each text has a number of its own.
  std::optional<Inequality> Holds(size_t variable, const claims::Value& value) {
    Inequality holds;
    if (const std::optional<double> infinity = AsBeyondAll(value)) {
      holds = Relation(Operator::kEqual, *infinity);
    } else if (const auto* amount = std::get_if<Amount>(&value)) {
      std::optional<std::string>& unit = variables_[variable].unit;
      if (unit && *unit != amount->unit) return std::nullopt;
      unit = amount->unit;
      holds = {{}, Least(*amount), Most(*amount), amount->low_open, amount->high_open, amount->excluded};
    } else if (const auto* choice = std::get_if<claims::Choice>(&value)) {
      if (choice->options.size() != 1) return std::nullopt;
      if (std::ranges::find(texts_, choice->options[0]) == texts_.end()) texts_.push_back(choice->options[0]);
      holds = Relation(choice->excluded ? Operator::kUnequal : Operator::kEqual,
                       static_cast<double>(std::ranges::find(texts_, choice->options[0]) - texts_.begin()));
    } else {
      holds = Relation(std::get<bool>(value) ? Operator::kGreater : Operator::kAtMost, 0);
    }
    holds.sum = {{variable, 1}};
    return holds;
  }

  void Assert(size_t member, const Claim& claim, Disjunction disjunction) {
    problem_.premises[member].push_back(std::move(disjunction));
    if (std::ranges::count(problem_.claims[member], &claim) == 0) problem_.claims[member].push_back(&claim);
  }

  void AddRelation(size_t member, const Claim& claim, const Scope& scope) {
    if (const auto* equation = std::get_if<claims::Equation>(&claim.body)) {
      AddEquation(member, claim, *equation, scope);
      return;
    }
    const auto& implication = std::get<claims::Implication>(claim.body);
    const auto literal = [&](const Atom& atom) {
      return Holds(Declare(Instantiate(atom.topic, scope, true), "", atom.value.index()), atom.value);
    };
    Disjunction unmet;
    for (const Atom& condition : implication.conditions) {
      const auto holds = literal(condition);
      if (!holds) return;
      unmet.push_back(*holds);
      unmet.back().outside = !holds->outside;
    }
    for (const Atom& consequence : implication.consequences) {
      const auto holds = literal(consequence);
      if (!holds) continue;
      Disjunction either = unmet;
      either.push_back(*holds);
      Assert(member, claim, std::move(either));
    }
  }

  // The known parts of sum(x[k=*]), and one more for all that are not known, which cannot be negative.
  std::vector<size_t> Parts(const Topic& summed) {
    std::vector<size_t> parts;
    ForEachClaim([&](size_t /*member*/, const Claim& fact) {
      const Topic* topic = fact.atom() != nullptr && fact.written() ? &fact.atom()->topic : nullptr;
      if (topic == nullptr || topic->statistic != summed.statistic || topic->scope.size() != summed.scope.size() ||
          !SameWrittenThing(summed, *topic) || std::ranges::any_of(topic->scope, &Qualifier::every))
        return;
      if (const size_t part = Declare(*topic, "", kAmountType); std::ranges::count(parts, part) == 0)
        parts.push_back(part);
    });
    parts.push_back(Declare(
        {.name = "rest of " + summed.name, .scope = summed.scope, .statistic = summed.statistic, .written = true}, "",
        kAmountType));
    problem_.laws.push_back({{.sum = {{parts.back(), 1}}, .low = 0}});
    return parts;
  }

  void AddEquation(size_t member, const Claim& claim, const claims::Equation& equation, const Scope& scope) {
    std::vector<std::pair<size_t, double>> sum;
    for (const claims::Addend& addend : equation.addends) {
      const size_t taken = sum.empty() || claim.written() ? kNoVariable : sum[0].first;
      for (const size_t variable : addend.summed ? Parts(addend.topic)
                                                 : std::vector{Declare(Instantiate(addend.topic, scope, false),
                                                                       equation.scale, kAmountType, taken)}) {
        sum.emplace_back(variable, addend.factor);
      }
    }
    if (equation.relation != Operator::kAbout) {
      Inequality relation = Relation(equation.relation, equation.constant);
      relation.sum = std::move(sum);
      Assert(member, claim, {std::move(relation)});
      return;
    }
    // The left lies between 90% and 110% of the right, whichever of those is the greater.
    const auto against = [&](double stretch, Operator relation) {
      Inequality bound = Relation(relation, equation.constant * stretch);
      for (const auto& [variable, factor] : sum)
        bound.sum.emplace_back(variable, factor < 0 ? factor * stretch : factor);
      return bound;
    };
    for (const Operator relation : {Operator::kAtMost, Operator::kAtLeast}) {
      Assert(member, claim, {against(1 - kApproximation, relation), against(1 + kApproximation, relation)});
    }
  }

  void AddFact(size_t member, const Claim& claim) {
    const Atom& atom = *claim.atom();
    if (atom.topic.quantifier == claims::Quantifier::kSome) return;
    const auto* amount = std::get_if<Amount>(&atom.value);
    const auto read = claim.written() ? kNoVariable : Find(Subject(atom), "", atom.value.index()).value_or(kNoVariable);
    for (size_t at = 0; at < variables_.size(); ++at) {
      const Topic& topic = variables_[at].topic;
      const std::string& scale = variables_[at].scale;
      const bool covered =
          claim.written() && topic.written && topic.statistic == atom.topic.statistic &&
          topic.percentile == atom.topic.percentile && SameWrittenThing(atom.topic, topic) &&
          (topic.scope == atom.topic.scope || std::ranges::any_of(atom.topic.scope, &Qualifier::every));
      const bool measured = scale.empty() || (amount != nullptr && Fits(amount->unit, scale));
      if (!covered && !(at == read && measured)) continue;
      if (const auto holds = Holds(at, atom.value)) Assert(member, claim, {*holds});
    }
  }

  // A thing happens between its start and its end, and a value lies between the extremes.
  void AddLaws() {
    const auto rank = [](const Topic& topic) {
      if (topic.statistic == Statistic::kQuantile) return topic.percentile == 0 ? 0 : topic.percentile == 100 ? 2 : -1;
      return topic.statistic == Statistic::kStart  ? 0
             : topic.statistic == Statistic::kNone ? 1
             : topic.statistic == Statistic::kEnd  ? 2
                                                   : -1;
    };
    for (size_t low = 0; low < variables_.size(); ++low) {
      for (size_t high = 0; high < variables_.size(); ++high) {
        const Topic& first = variables_[low].topic;
        const Topic& last = variables_[high].topic;
        if (rank(first) < 0 || rank(first) >= rank(last) || first.written != last.written) continue;
        if (first.written ? first.name == last.name && first.scope == last.scope
                          : Distance(first, last).value_or(2) <= 1)
          problem_.laws.push_back({{.sum = {{low, 1}, {high, -1}}, .high = 0}});
      }
    }
  }

  const SessionView& session_;
  std::span<const Node> group_;
  Problem problem_;
  std::vector<const Topic*> literals_;  // Of all the implications.
  std::vector<Variable> variables_;
  std::vector<std::string> texts_;
};

}  // namespace

Problem Formulate(const SessionView& session, std::span<const Node> group) {
  return Formulator(session, group).Formulate();
}

bool MayShareVariable(const Topic& one, const Topic& other) {
  if (one.written != other.written) return false;
  if (!one.written)
    return Distance(one, other) || Distance(one, AsCase(other, {&one})) || Distance(AsCase(one, {&other}), other);
  return one.name == other.name && std::ranges::all_of(one.scope, [&](const Qualifier& qualifier) {
           const Qualifier* twin = other.Find(qualifier.key);
           return twin == nullptr || twin->every() || qualifier.every() || twin->value == qualifier.value;
         });
}

}  // namespace forge::detect
