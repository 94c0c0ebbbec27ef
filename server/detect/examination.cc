#include "server/detect/examination.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "server/detect/advice/notes.h"
#include "server/detect/rules/bounds.h"
#include "server/detect/rules/conservation.h"
#include "server/detect/rules/logic.h"
#include "server/detect/rules/pairs.h"
#include "server/detect/rules/rivals.h"
#include "server/detect/rules/timeline.h"
#include "server/detect/sameness/sameness.h"

namespace forge::detect {
namespace {

using claims::Agreement;
using Ground = Conflict::Ground;

constexpr size_t kMostFindings = 8;

// As of a pasted log.
bool SaysNothing(const claims::Reading& reading) { return reading.claims.empty() && reading.cues == claims::Cues{}; }

Conflict FromEncounter(const Encounter& encounter) {
  Conflict conflict{.said = {encounter.earlier, encounter.later}, .heuristic = encounter.heuristic};
  if (!encounter.law.empty()) {
    conflict.ground = Ground::kBounds;
    conflict.reason = encounter.law;
  } else if (encounter.agreement == Agreement::kNoise) {
    conflict.ground = Ground::kNoise;
    conflict.reason = "the two are too close to tell apart";
  } else {
    conflict.reason =
        encounter.pinned
            ? "they are about the same thing in the same run"
            : "they are about the same thing, and no action recorded between them accounts for the difference";
  }
  return conflict;
}

class Examiner {
 public:
  // With `everyone`, beliefs count whatever their confidence, and none but the neighbours given is looked at.
  Examiner(const SessionView& session, Node belief, std::vector<Node> neighbours, bool everyone)
      : session_(session), belief_(belief), neighbours_(std::move(neighbours)), everyone_(everyone) {}

  void Run(Budget& budget) {
    if (SaysNothing(session_.readings[belief_])) return;
    CheckAlone();
    for (const Node neighbour : neighbours_) Meet(neighbour);
    if (!Counts(belief_) || session_.effort_left == 0) return;
    // What already conflicts with it outright would only be found again.
    const auto eligible = [&](Node other) { return Counts(other) && std::ranges::count(opposed_, other) == 0; };
    std::vector<Node> others;
    std::ranges::copy_if(neighbours_, std::back_inserter(others), eligible);
    Deduction deduction = Deduce(session_, belief_, others, !everyone_, eligible, budget);
    result_.undecided = deduction.undecided;
    if (deduction.conflict) Admit(*std::move(deduction.conflict));
    for (Conflict& conflict : BrokenSums(session_, belief_, others)) {
      if (session_.effort_left > 0) Admit(std::move(conflict));  // Otherwise a change may have gone unseen.
    }
  }

  bool undecided() const { return result_.undecided || session_.cut_short; }

  // Each set of beliefs once, and none that only repeats another in other terms.
  std::vector<std::pair<std::vector<Node>, const Conflict*>> Distinct() const {
    std::vector<std::pair<std::vector<Node>, const Conflict*>> all;
    all.reserve(conflicts_.size());
    for (const Conflict& conflict : conflicts_) all.emplace_back(Members(session_, conflict), &conflict);
    decltype(all) kept;
    for (const auto& [members, conflict] : all) {
      const bool implied = session_.kind(conflict->said[0].belief) == Kind::kAction;
      const auto repeats = [&, &mine = members](const auto& other) {
        return std::ranges::includes(mine, other.first) &&
               (mine == other.first ||
                (mine.size() > 2 && other.first.size() > 1 && other.second->ground != Ground::kNoise));
      };
      const auto expected = [&, &mine = members](const auto& other) {
        return implied && other.first.size() > mine.size() && std::ranges::includes(other.first, mine);
      };
      if (std::ranges::none_of(kept, repeats) && std::ranges::none_of(all, expected))
        kept.emplace_back(members, conflict);
    }
    return kept;
  }

  Examination Finish(Detail detail) && {
    auto distinct = Distinct();
    std::erase_if(distinct, [&](const auto& found) {  // An expectation's mismatch is the same one, whichever action has
                                                      // since been put behind it.
      const Node first = found.second->said[0].belief;
      const bool mismatch = found.second->said.size() == 2 && session_.kind(first) == Kind::kExpectation;
      return session_.facts.HasContradiction(found.first) ||
             (mismatch && session_.facts.ShareContradiction(first, belief_));
    });
    for (const auto& [members, conflict] : distinct) {
      Finding finding = Judge(session_, *conflict);
      if (!session_.settings.disabled[static_cast<size_t>(finding.pattern)])
        result_.findings.push_back(std::move(finding));
    }
    std::ranges::sort(result_.findings, [](const Finding& one, const Finding& other) {
      if (one.severity != other.severity) return one.severity > other.severity;
      return std::lexicographical_compare(other.beliefs.rbegin(), other.beliefs.rend(), one.beliefs.rbegin(),
                                          one.beliefs.rend());
    });
    if (result_.findings.size() > kMostFindings) {
      result_.further_conflicts = result_.findings.size() - kMostFindings;
      result_.findings.resize(kMostFindings);
    }
    result_.undecided = undecided();
    if (detail == Detail::kForReply) AddNotes(session_, belief_, neighbours_, encounters_, result_);
    return std::move(result_);
  }

 private:
  bool Counts(Node belief) const { return everyone_ || session_.firm(belief); }

  bool IsHypothesis(Node belief) const { return session_.kind(belief) == Kind::kHypothesis; }

  bool BothSamples(Node other) const { return session_.facts.sample(other) && session_.facts.sample(belief_); }

  // The reply asks about it, and there is no alarm.
  void Suspect(Node other) {
    if (other != belief_ && session_.kind(other) != Kind::kAction && !(IsHypothesis(other) && IsHypothesis(belief_)))
      result_.suspected.push_back(other);
  }

  // A sum or a chain in prose raises an alarm only between plain sentences. Prose that concludes a number is mostly
  // doing a sum of its own.
  void Admit(Conflict conflict) {
    const bool alone = conflict.said.front().belief == conflict.said.back().belief;
    const bool plain = everyone_ || std::ranges::all_of(conflict.said, [&](const BeliefClaim& said) {
                         if (said.claim != nullptr && said.claim->written()) return true;
                         const bool calculates =
                             conflict.ground == Ground::kSum && session_.kind(said.belief) == Kind::kInference;
                         return !alone && !calculates && IsPlainSentence(session_, said.belief);
                       });
    if (plain) return conflicts_.push_back(std::move(conflict));
    for (const BeliefClaim& said : conflict.said) Suspect(said.belief);
  }

  bool Confirms(Node evidence, Node target) const {
    return std::ranges::count(session_.graph.evidence(target), graph::Evidence{evidence, false}) > 0;
  }

  // Only written claims are exact enough to refute a hypothesis without asking.
  bool Disproves(const Encounter& encounter) const {
    const auto observed = [&](Node belief) { return !session_.general(belief) && Counts(belief); };
    const Node other = encounter.earlier.belief;
    return encounter.agreement == Agreement::kConflict && encounter.later.claim->written() && !encounter.heuristic &&
           ((IsHypothesis(other) && observed(belief_)) || (IsHypothesis(belief_) && observed(other)));
  }

  void CheckAlone() {
    if (!Counts(belief_)) return;
    for (const claims::Claim& claim : session_.readings[belief_].claims) {
      const auto breach = claim.atom() != nullptr ? FindBreach(*claim.atom()) : std::nullopt;
      if (breach) conflicts_.push_back({Ground::kBounds, {{belief_, &claim}}, std::string(breach->law)});
    }
    for (const Encounter& encounter : Encounters(session_, belief_, belief_))
      conflicts_.push_back(FromEncounter(encounter));
  }

  void Meet(Node other) {
    std::vector<Encounter> encounters = Encounters(session_, other, belief_);
    if (encounters.empty() && session_.effort_left == 0) return;
    // The caller's word that one bears out the other outweighs a reading of prose.
    if (Confirms(belief_, other) || Confirms(other, belief_)) {
      std::erase_if(encounters, [](const Encounter& encounter) {
        return !encounter.later.claim->written() && encounter.agreement != Agreement::kAgree;
      });
    }
    const auto doubtful = std::ranges::find(encounters, false, &Encounter::plain);
    if (doubtful == encounters.begin() && doubtful != encounters.end() && doubtful->agreement == Agreement::kConflict &&
        !BothSamples(other) && Together(session_, doubtful->earlier, doubtful->later, doubtful->pinned).together()) {
      Suspect(other);
    }
    encounters.erase(doubtful, encounters.end());
    if (encounters.empty()) return NoteReplacement(other);
    encounters_.insert(encounters_.end(), encounters.begin(), encounters.end());
    if (BothSamples(other)) return;
    const auto timing = [&](const Encounter& encounter) {
      return Together(session_, encounter.earlier, encounter.later, encounter.pinned);
    };
    const auto differs = [](const Encounter& encounter) { return encounter.agreement != Agreement::kAgree; };
    const auto clash = std::ranges::find_if(
        encounters, [&](const Encounter& encounter) { return differs(encounter) && timing(encounter).together(); });
    const Encounter& first = clash != encounters.end() ? *clash : encounters[0];
    const Timing when = timing(first);
    if (session_.effort_left == 0) return;  // A change between the two may have gone unseen.
    if (first.agreement == Agreement::kConflict) opposed_.push_back(other);
    NoteTest(first, when);

    if (!differs(first)) return;
    if (when.together() && ((Counts(other) && Counts(belief_)) || Disproves(first))) {
      conflicts_.push_back(FromEncounter(first));
    } else if (first.agreement == Agreement::kConflict && when.together()) {
      if (!IsHypothesis(other) || !IsHypothesis(belief_)) result_.disagrees_with.push_back(other);
      if (IsHypothesis(other)) Suspect(other);
    } else if (first.agreement == Agreement::kConflict && first.law.empty() && when.change &&
               !session_.general(other) && !session_.general(belief_) &&
               session_.moment(other) < session_.moment(belief_)) {
      result_.outdated.push_back({other, *when.change, !PlainlyExplained(session_, first.earlier, belief_)});
    }
  }

  void NoteTest(const Encounter& encounter, const Timing& when) {
    const Node promise = encounter.earlier.belief;
    const Kind kind = session_.kind(promise);
    const bool afterwards = when.together() || when.comparability == Comparability::kLapsed;
    if (!afterwards || session_.general(belief_) || (kind != Kind::kExpectation && kind != Kind::kAction)) return;
    const bool holds = encounter.agreement != Agreement::kConflict;
    if (holds) result_.holding.push_back(promise);
    if (kind != Kind::kExpectation || !when.together() || !Counts(belief_)) return;
    if (holds && !encounter.pinned && Superseded(session_, encounter.earlier, belief_)) return;
    result_.tested.push_back(promise);
    if (holds) result_.met.push_back(promise);
  }

  // Two observations that differ in one word, with a change between them that names both words, need no reading: "The
  // broker is RabbitMQ", "Replaced RabbitMQ with Kafka", "The broker is Kafka".
  void NoteReplacement(Node other) {
    if (session_.general(belief_) || session_.general(other) || session_.moment(other) > session_.moment(belief_))
      return;
    const std::vector<std::string>& before = session_.readings[other].words;
    const std::vector<std::string>& after = session_.readings[belief_].words;
    if (before.size() != after.size() || before.size() < 2) return;
    std::vector<std::string_view> differing;
    std::ranges::set_symmetric_difference(before, after, std::back_inserter(differing));
    if (differing.size() != 2) return;
    const auto action = std::ranges::find_if(neighbours_, [&](Node between) {
      return between > other && session_.changes().contains(between) &&
             std::ranges::includes(session_.readings[between].words, differing, std::less<>());
    });
    if (action != neighbours_.end()) result_.outdated.push_back({other, *action});
  }

  const SessionView& session_;
  Node belief_;
  std::vector<Node> neighbours_;
  bool everyone_;
  std::vector<Encounter> encounters_;
  std::vector<Node> opposed_;
  std::vector<Conflict> conflicts_;
  Examination result_;
};

}  // namespace

Examination Examine(const SessionView& session, Node belief, Detail detail, Budget& budget) {
  if (detail == Detail::kFindingsOnly && SaysNothing(session.readings[belief])) return {};
  std::vector<Node> neighbours = session.Neighbours(belief, belief);
  // A conclusion is held against its latest premise, however far back that is.
  if (const auto premises = session.graph.premises(belief);
      session.kind(belief) == Kind::kInference && !premises.empty()) {
    const Node latest = std::ranges::max(premises, {}, &graph::Edge::target).target;
    if (latest < belief && session.graph.stands(latest) && std::ranges::count(neighbours, latest) == 0)
      neighbours.push_back(latest);
  }
  if (session.graph.stands(belief)) AddRivals(session, belief, neighbours);
  Examiner examiner(session, belief, std::move(neighbours), false);
  if (session.graph.stands(belief)) examiner.Run(budget);
  return std::move(examiner).Finish(detail);
}

std::optional<bool> InConflict(const SessionView& session, std::span<const Node> members, Budget& budget) {
  Examiner examiner(session, members.back(), {members.rbegin() + 1, members.rend()}, true);
  examiner.Run(budget);
  // The action behind an expectation is a member only while it is firm, so the set found may lack it.
  const bool found_again = std::ranges::any_of(examiner.Distinct(), [&](const auto& found) {
    return std::ranges::all_of(members, [&](Node member) {
      return session.kind(member) == Kind::kAction || std::ranges::binary_search(found.first, member);
    });
  });
  return found_again || !examiner.undecided() ? std::optional(found_again) : std::nullopt;
}

}  // namespace forge::detect
