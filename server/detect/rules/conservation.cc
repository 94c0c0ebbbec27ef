// Parts may add up to more than their whole whenever they overlap, as concurrent calls do, and to less whenever some
// are unlisted. So a sum is held against its total only on evidence that the parts are disjoint, and falling short
// counts only when the list is said to be complete.
#include "server/detect/rules/conservation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "server/claims/model/values.h"
#include "server/claims/notation/notation.h"
#include "server/detect/model/budgets.h"
#include "server/detect/rules/timeline.h"
#include "server/detect/sameness/alignment.h"

namespace forge::detect {
namespace {

using claims::Amount;
using claims::Term;
using claims::Topic;
using enum claims::Statistic;

constexpr size_t kMostItems = 32;
constexpr double kLoosestRounding = 0.03;

struct Item {
  BeliefClaim said;
  const Topic* topic = nullptr;
  const Amount* amount = nullptr;

  Node belief() const { return said.belief; }
};
using Items = std::vector<const Item*>;

// "2 TB" as a total is seldom a rounding of 2.4.
Amount Tight(Amount amount) {
  if (!amount.approximate) amount.slack = std::min(amount.slack, kLoosestRounding * amount.low);
  return amount;
}

// The last, since "the failed requests timed out" is of those that timed out.
std::string_view Outcome(const Item& item) {
  const auto& terms = item.topic->terms;
  const auto found =
      std::find_if(terms.rbegin(), terms.rend(), [](const Term& term) { return term.sort == Term::Sort::kOutcome; });
  return found == terms.rend() ? std::string_view() : found->word;
}
bool HasOutcome(const Item& item) { return !Outcome(item).empty(); }
bool UsedOrFree(const Item& item) { return item.topic->statistic == kUsed || item.topic->statistic == kFree; }
bool Whole(const Item& item) {
  return item.topic->statistic == kTotal || item.topic->statistic == kSum || item.topic->statistic == kLimit;
}

// The same words but for a name or the value of one qualifier: two partitions, two backends.
bool Siblings(const Item& one, const Item& other) {
  const Overlap overlap = Measure(*one.topic, *other.topic);
  const auto rest = [](const Surplus& surplus) { return surplus.verbs + surplus.qualifiers + surplus.settings; };
  if (one.topic->statistic != other.topic->statistic || rest(overlap.first) + rest(overlap.second) > 0) return false;
  if (overlap.clash) {
    if (one.topic->statistic == kShare && !one.topic->written) return false;  // Each lane has its own 100%.
    return overlap.first.all() + overlap.second.all() == 0 &&
           std::ranges::none_of(one.topic->scope,
                                [&](const claims::Qualifier& qualifier) {
                                  const claims::Qualifier* twin = other.topic->Find(qualifier.key);
                                  return qualifier.pins && twin != nullptr && twin->value != qualifier.value;
                                }) &&
           std::ranges::count_if(one.topic->scope, [&](const claims::Qualifier& qualifier) {
             return std::ranges::count(other.topic->scope, qualifier) == 0;
           }) == 1;
  }
  // Users may be in both one segment and another, so shares and verbs of their own need names to go with them.
  const bool labelled = std::ranges::any_of(one.topic->terms, [](const Term& term) {
    return term.sort == Term::Sort::kName && term.slot == Term::Slot::kObject;
  });
  const bool acts = std::ranges::any_of(one.topic->terms, [](const Term& term) {
    return term.slot == Term::Slot::kVerb && term.sort == Term::Sort::kWord;
  });
  return !one.topic->written && ((!acts && one.topic->statistic != kShare) || (overlap.first.names > 0 && !labelled)) &&
         overlap.first.core() > 0 && overlap.second.core() > 0 && overlap.first.core() + overlap.second.core() <= 4 &&
         (overlap.first.names > 0) == (overlap.second.names > 0);
}

class Ledger {
 public:
  Ledger(const SessionView& session, Node belief, std::span<const Node> neighbours)
      : session_(session), belief_(belief) {
    Enter(belief);
    const claims::Cues& cues = session.readings[belief].cues;
    if (items_.empty() && !cues.exhaustive && !cues.disjoint) return;
    for (const Node neighbour : neighbours) Enter(neighbour);
    std::ranges::stable_sort(items_, std::greater(), &Item::belief);
  }

  std::vector<Conflict> Audit() const {
    std::vector<Conflict> conflicts;
    for (const Item& item : items_) {
      if (auto conflict = item.amount->percent ? std::nullopt : Check(&item, PartsOf(item)))
        conflicts.push_back(*std::move(conflict));
    }
    const auto share = std::ranges::find_if(items_, [&](const Item& item) {
      return item.topic->statistic == kShare || item.topic->statistic == kProbability ||
             (item.amount->percent && item.topic->statistic == kNone && Cues(item.belief()).disjoint);
    });
    if (auto conflict = share == items_.end() ? std::nullopt : Check(nullptr, SharesBeside(*share)))
      conflicts.push_back(*std::move(conflict));
    return conflicts;
  }

 private:
  void Enter(Node belief) {
    if (session_.kind(belief) == Kind::kAction || session_.kind(belief) == Kind::kExpectation) return;
    const size_t before = items_.size();
    for (const claims::Claim& claim : session_.readings[belief].claims) {
      const Amount* amount =
          claim.atom() != nullptr && claim.prominent() ? std::get_if<Amount>(&claim.atom()->value) : nullptr;
      if (amount == nullptr || !(amount->single() || (claim.written() && amount->high == claims::kInfinity)) ||
          amount->excluded || amount->low < 0 || amount->unit == claims::kTimeOfDay || amount->unit == claims::kDate ||
          amount->unit == claims::kVersion || claim.atom()->topic.quantifier == claims::Quantifier::kSome ||
          items_.size() == kMostItems)
        continue;
      const bool pinned = std::ranges::any_of(claim.atom()->topic.scope, &claims::Qualifier::pins);
      if (Together(session_, {belief, &claim}, {belief_}, pinned).together())
        items_.push_back({{belief, &claim}, &claim.atom()->topic, amount});
    }
    const claims::Cues& cues = session_.readings[belief].cues;
    if (items_.size() == before && (cues.exhaustive || cues.disjoint || cues.overlapping)) remarks_.push_back(belief);
  }

  // Of several reports of one part, the latest counts.
  static void AddDistinct(const Item& item, Items& parts) {
    const bool repeat = std::ranges::any_of(parts, [&](const Item* part) {
      const Overlap overlap = Measure(*part->topic, *item.topic);
      return !overlap.clash && !overlap.parallel && !overlap.rivals &&
             (part->belief() != item.belief() || overlap.first.all() + overlap.second.all() == 0) &&
             (part->topic->statistic == item.topic->statistic || !(UsedOrFree(*part) || UsedOrFree(item))) &&
             (overlap.first.all() == 0 || overlap.second.all() == 0);
    });
    if (!repeat) parts.push_back(&item);
  }

  bool Belongs(const Item& part, const Item& total) const {
    const Overlap overlap = Measure(*total.topic, *part.topic);
    if (overlap.clash || (overlap.second.all() == 0 && !UsedOrFree(part))) return false;
    if (!total.amount->noun.empty() && !part.amount->noun.empty() && total.amount->noun != part.amount->noun &&
        std::ranges::count(part.topic->terms, total.amount->noun, &Term::word) == 0)
      return false;
    if (total.topic->written) return overlap.first.all() == 0 && part.topic->name.starts_with(total.topic->name);
    if (overlap.first.verbs > 0 && overlap.second.verbs == 0 && !UsedOrFree(part)) return false;
    const bool listed = std::ranges::count(items_, part.belief(), &Item::belief) > 2 ||
                        (Whole(total) && std::ranges::count(items_, part.belief(), &Item::belief) > 1);
    const bool near =
        std::max(part.belief(), total.belief()) - std::min(part.belief(), total.belief()) < kRecentBeliefs;
    if (overlap.first.names > 0 && overlap.second.names > 0 && !(listed && near)) return false;
    return overlap.shared >= 1 || ((listed || Cues(part.belief()).disjoint) && near);
  }

  Items PartsOf(const Item& total) const {
    Items parts;
    const auto plain = [](const Item& item) {
      return item.topic->statistic == kNone || item.topic->statistic == kCount;
    };
    if (!Whole(total) && !plain(total)) return parts;
    const auto fits = [&](const Item& item) {
      return &item != &total && item.topic->written == total.topic->written &&
             item.amount->unit == total.amount->unit && !item.amount->percent &&
             item.amount->low <= total.amount->low && (plain(item) || UsedOrFree(item));
    };
    if (std::ranges::count_if(items_, fits) < 2) return parts;
    if (!Whole(total) && remarks_.empty() && std::ranges::none_of(items_, [&](const Item& item) {
          return Cues(item.belief()).exhaustive || Cues(item.belief()).disjoint ||
                 (fits(item) && (HasOutcome(item) || UsedOrFree(item)));
        }))
      return parts;
    for (const Item& item : items_) {
      if (fits(item) && Belongs(item, total)) AddDistinct(item, parts);
    }
    return parts;
  }

  // In "58% of it here and 34% there", the second is a share too.
  bool BesideShare(const Item& item) const {
    return item.amount->percent && std::ranges::any_of(items_, [&](const Item& other) {
             return other.belief() == item.belief() && other.topic->statistic == kShare;
           });
  }

  Items SharesBeside(const Item& share) const {
    Items parts;
    for (const Item& item : items_) {
      const bool listed = item.belief() == share.belief() && item.amount->percent == share.amount->percent &&
                          item.amount->unit.empty() && item.amount->low <= 1;
      const bool alike = item.topic->statistic == share.topic->statistic &&
                         Measure(*item.topic, *share.topic).shared >= 1 && (item.topic->statistic == kShare || listed);
      if (item.topic->written == share.topic->written &&
          (alike || ((listed || BesideShare(item)) && item.topic->statistic == kNone && !item.topic->written)))
        AddDistinct(item, parts);
    }
    return parts;
  }

  const claims::Cues& Cues(Node belief) const { return session_.readings[belief].cues; }

  // A statement with no numbers that speaks of these parts, and has the cue.
  std::optional<Node> Remark(const Items& parts, bool claims::Cues::* cue) const {
    const auto found = std::ranges::find_if(remarks_, [&](Node remark) {
      const std::vector<std::string>& words = session_.readings[remark].words;
      return Cues(remark).*cue && std::ranges::count_if(parts, [&](const Item* part) {
                                    return std::ranges::any_of(part->topic->terms, [&](const Term& term) {
                                      return term.sort != Term::Sort::kVague &&
                                             std::ranges::binary_search(words, term.word);
                                    });
                                  }) >= 2;
    });
    return found == remarks_.end() ? std::nullopt : std::optional(*found);
  }

  bool Said(const Item* total, const Items& parts, bool claims::Cues::* cue) const {
    return (total != nullptr && Cues(total->belief()).*cue) ||
           std::ranges::any_of(parts, [&](const Item* part) { return Cues(part->belief()).*cue; });
  }

  // The largest group of the parts that are known not to overlap.
  Items Disjoint(const Item* total, const Items& parts) const {
    if (Said(total, parts, &claims::Cues::overlapping) || Remark(parts, &claims::Cues::overlapping)) return {};
    for (const auto cue : {&claims::Cues::disjoint, &claims::Cues::exhaustive}) {
      if (Said(total, parts, cue) || Remark(parts, cue)) return parts;
    }
    const Item& first = *parts[0];
    const bool stated = (total == nullptr || Whole(*total)) && first.amount->unit != claims::kSeconds;
    Items best;
    const auto consider = [&](auto member) {
      Items group;
      std::ranges::copy_if(parts, std::back_inserter(group), [&](const Item* part) { return member(*part); });
      if (group.size() > best.size()) best = std::move(group);
    };
    consider([&](const Item& item) {
      return UsedOrFree(item) && (&item == &first || item.topic->statistic != first.topic->statistic);
    });
    consider([&](const Item& item) {
      const auto same_outcome = [&](const Item* other) { return Outcome(*other) == Outcome(item); };
      return HasOutcome(item) && item.amount->unit.empty() &&
             Measure(*item.topic, *first.topic).first.qualifiers == 0 &&
             *std::ranges::find_if(parts, same_outcome) == &item;
    });
    consider([&](const Item& item) { return stated && !item.topic->written && item.belief() == first.belief(); });
    consider(
        [&](const Item& item) { return stated && !HasOutcome(item) && (&item == &first || Siblings(item, first)); });
    // One item may be counted under several heads, but a gram or a dollar goes to one thing.
    consider([&](const Item& item) {
      const Overlap whole = total != nullptr && stated ? Measure(*total->topic, *item.topic) : Overlap();
      return !item.topic->written && !item.amount->unit.empty() && item.topic->statistic == kNone &&
             whole.shared >= 1 && whole.second.nouns > 0 && whole.second.narrowing == 0;
    });
    return best;
  }

  // Whether no part is still to come: they arrived in one statement, the last says so, or their number was given.
  bool Complete(const Item* total, const Items& parts) const {
    const bool said = Said(total, parts, &claims::Cues::exhaustive) || Remark(parts, &claims::Cues::exhaustive);
    const auto left_out = [&](const Item& item) {
      return &item != total && item.topic->written == parts[0]->topic->written &&
             item.amount->unit == parts[0]->amount->unit && std::ranges::count(parts, &item) == 0 &&
             std::ranges::count(parts, item.belief(), &Item::belief) > 0;
    };
    if (std::ranges::any_of(items_, left_out) ||
        (total != nullptr && !Whole(*total) && total->belief() >= parts.back()->belief()))
      return false;
    // What begins with "the rest" is not the whole list.
    const auto rest = [](const Term& term) { return term.word == "rest" || term.word.starts_with("remain"); };
    if (parts.front()->belief() == parts.back()->belief() && std::ranges::any_of(parts[0]->topic->terms, rest))
      return false;
    const auto remark = Remark(parts, &claims::Cues::exhaustive);
    const size_t listed = remark ? Cues(*remark).listed : total != nullptr ? Cues(total->belief()).listed : 0;
    if (listed > 0) return said && !parts[0]->topic->written && parts.size() == listed;
    const bool announced = total != nullptr && std::ranges::count(total->topic->scope, std::to_string(parts.size()),
                                                                  &claims::Qualifier::value) > 0;
    return said && !parts[0]->topic->written &&
           (parts.front()->belief() == parts.back()->belief() || Cues(parts[0]->belief()).exhaustive || announced);
  }

  std::optional<Conflict> Check(const Item* total, const Items& candidates) const {
    const Items parts = candidates.size() < 2 ? Items() : Disjoint(total, candidates);
    if (parts.size() < 2) return std::nullopt;
    Amount sum{.low = 0, .high = 0};
    double stated = 0;
    for (const Item* part : parts) {
      sum.low += Least(Tight(*part->amount));
      sum.high += Most(Tight(*part->amount));
      stated += part->amount->low;
    }
    const Amount whole = total != nullptr ? Tight(*total->amount) : Amount{.low = 1, .high = 1, .slack = 1e-9};
    const bool open = std::ranges::any_of(parts, [](const Item* part) { return part->amount->low_open; });
    const bool over = open ? sum.low >= Most(whole) : sum.low > Most(whole);
    const bool limit = total != nullptr && total->topic->statistic == kLimit;
    if (!over && (limit || sum.high >= Least(whole) || !Complete(total, parts))) return std::nullopt;

    Conflict conflict{.ground = Conflict::Ground::kSum};
    for (const Item* part : parts) conflict.said.push_back(part->said);
    if (total != nullptr) conflict.said.push_back(total->said);
    const auto remark = over ? Remark(parts, &claims::Cues::disjoint) : Remark(parts, &claims::Cues::exhaustive);
    if (remark) conflict.said.push_back({*remark});
    std::ranges::stable_sort(conflict.said, {}, &BeliefClaim::belief);
    if (conflict.said.back().belief != belief_) return std::nullopt;
    const std::string_view space = whole.unit.empty() ? "" : " ";
    conflict.reason = total == nullptr ? fmt::format("the shares add up to {:.4g}%", 100 * stated)
                                       : fmt::format("the parts of {} add up to {}{:.12g}{}{}, not {:.12g}{}{}",
                                                     Print(*total->topic), open ? "more than " : "", stated, space,
                                                     whole.unit, whole.low, space, whole.unit);
    return conflict;
  }

  const SessionView& session_;
  Node belief_;
  std::vector<Item> items_;  // Latest first.
  std::vector<Node> remarks_;
};

}  // namespace

std::vector<Conflict> BrokenSums(const SessionView& session, Node belief, std::span<const Node> neighbours) {
  return Ledger(session, belief, neighbours).Audit();
}

}  // namespace forge::detect
