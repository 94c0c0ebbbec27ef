#include "server/detect/rules/logic.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <iterator>
#include <vector>

#include "server/detect/model/budgets.h"
#include "server/detect/rules/problem.h"
#include "server/detect/rules/rivals.h"
#include "server/detect/rules/timeline.h"

namespace forge::detect {
namespace {

using claims::Claim;
using claims::Topic;

// Charges this thread's use of the processor to a budget.
class Meter {
 public:
  explicit Meter(Budget& budget) : budget_(budget) {}
  ~Meter() { budget_.time -= Now() - began_; }
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;

  bool spent() const { return Now() - began_ >= budget_.time; }

  void RunFreeOfCharge(void (*work)()) {
    const std::chrono::nanoseconds before = Now();
    work();
    began_ += Now() - before;
  }

 private:
  static std::chrono::nanoseconds Now() {
    timespec now{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
  }

  Budget& budget_;
  std::chrono::nanoseconds began_ = Now();
};

size_t CountTerms(const claims::Reading& reading) {
  size_t terms = 0;
  for (const Claim& claim : reading.claims) terms += Topics(claim).size();
  return terms;
}

// Each topic in prose is held against each other, to see whether they are one variable.
size_t EffortOfFormulating(const SessionView& session, std::span<const Node> group) {
  size_t topics = 0;
  for (const Node member : group) {
    for (const Claim& claim : session.readings[member].claims)
      topics += claim.written() || !claim.prominent() ? 0 : Topics(claim).size();
  }
  return 1 + kProseEffort * topics * topics;
}

bool Relates(const Claim& claim) { return claim.atom() == nullptr; }

// Whether the two have a topic in common, which at least one of them has in a relation.
bool Linked(const SessionView& session, const claims::Reading& one, const claims::Reading& other) {
  for (const Claim& first : one.claims) {
    for (const Claim& second : other.claims) {
      if ((!Relates(first) && !Relates(second)) || !first.prominent() || !second.prominent() ||
          first.written() != second.written())
        continue;
      const claims::TopicList topics = Topics(second);
      for (const Topic* topic : Topics(first)) {
        if (!first.written() && !session.Afford(2 * kProseEffort * topics.size())) return false;
        if (std::ranges::any_of(topics, [&](const Topic* twin) { return MayShareVariable(*topic, *twin); }))
          return true;
      }
    }
  }
  return false;
}

bool Pinned(const claims::Reading& reading) {
  return std::ranges::any_of(reading.claims, [](const Claim& claim) {
    return std::ranges::any_of(
        Topics(claim), [](const Topic* topic) { return std::ranges::any_of(topic->scope, &claims::Qualifier::pins); });
  });
}

bool IsSum(const Claim& claim) {
  const auto* equation = std::get_if<claims::Equation>(&claim.body);
  return equation != nullptr &&
         (equation->addends.size() > 2 || std::ranges::any_of(equation->addends, &claims::Addend::summed) ||
          (equation->addends.size() == 2 && equation->addends[1].factor > 0));
}

// Whether a member of the group, other than the first, makes the very same claims.
bool Repeats(const SessionView& session, Node candidate, std::span<const Node> group) {
  return std::ranges::any_of(group.subspan(1), [&](Node member) {
    return std::ranges::equal(session.readings[member].claims, session.readings[candidate].claims, {}, &Claim::body,
                              &Claim::body);
  });
}

struct Group {
  std::vector<Node> members;  // The belief, then the others from latest to earliest. Empty if a budget ran out.
  bool cut_short = false;
};

Group Gather(const SessionView& session, Node belief, std::span<const Node> neighbours, bool widen,
             const std::function<bool(Node)>& eligible, const Meter& meter) {
  std::vector<Node> group = {belief};
  size_t terms = CountTerms(session.readings[belief]);
  bool cut_short = false;
  const bool pinned = Pinned(session.readings[belief]);
  for (size_t next = 0; next < group.size() && group.size() <= kLargestGroup; ++next) {
    const claims::Reading& reading = session.readings[group[next]];
    std::vector<Node> candidates = next > 0 && widen ? session.Neighbours(group[next], belief) : std::vector<Node>();
    candidates.insert(candidates.end(), neighbours.begin(), neighbours.end());
    if (widen) std::ranges::copy(JoinedByRelations(session, group[next], belief), std::back_inserter(candidates));
    for (const Node candidate : candidates) {
      if (group.size() > kLargestGroup || std::ranges::count(group, candidate) > 0 || !eligible(candidate)) continue;
      if (meter.spent() || session.effort_left == 0) return {.cut_short = true};
      const size_t its_terms = CountTerms(session.readings[candidate]);
      if (its_terms <= kMostTerms && !Linked(session, reading, session.readings[candidate])) continue;
      // Samples differ by rights, so one of them stands for all.
      const auto is_sample = [&](Node member) { return session.facts.sample(member); };
      if (is_sample(candidate) && std::ranges::any_of(group, is_sample)) continue;
      if (Repeats(session, candidate, group)) continue;
      if (!Together(session, {candidate}, {belief}, pinned && Pinned(session.readings[candidate])).together()) continue;
      cut_short = cut_short || terms + its_terms > kMostTerms;
      if (terms + its_terms > kMostTerms) continue;
      terms += its_terms;
      group.push_back(candidate);
    }
  }
  std::ranges::sort(group, std::greater());
  return {group, cut_short || group.size() > kLargestGroup};
}

}  // namespace

Deduction Deduce(const SessionView& session, Node belief, std::span<const Node> neighbours, bool widen,
                 const std::function<bool(Node)>& eligible, Budget& budget) {
  const auto relates = [&](Node node) { return std::ranges::any_of(session.readings[node].claims, Relates); };
  if (!relates(belief) && std::ranges::none_of(neighbours, relates) &&
      (!widen || JoinedByRelations(session, belief, belief).empty()))
    return {};
  if (CountTerms(session.readings[belief]) > kMostTerms) return {.undecided = true};
  Meter meter(budget);
  const auto [group, cut_short] = Gather(session, belief, neighbours, widen, eligible, meter);
  Deduction deduction{.undecided = cut_short};
  if (group.empty() || (group.size() == 1 && session.readings[belief].claims.size() == 1)) return deduction;
  if (!session.Afford(EffortOfFormulating(session, group))) return deduction;
  const Problem problem = Formulate(session, group);
  const auto asserting = std::ranges::count_if(problem.claims, [](const auto& used) { return !used.empty(); });
  if (problem.claims[0].empty() || (asserting == 1 && problem.claims[0].size() == 1)) return deduction;

  meter.RunFreeOfCharge(PrepareSolver);
  const Verdict verdict = FindCore(problem.premises, problem.laws, budget.checks, [&] { return meter.spent(); });
  deduction.undecided = deduction.undecided || verdict.unknown;
  Conflict conflict{.ground = Conflict::Ground::kLogic,
                    .reason = "no values satisfy all of these, though some do once any one belief is left out"};
  bool related = false;
  for (auto member = verdict.core.rbegin(); member != verdict.core.rend(); ++member) {
    for (const Claim* claim : problem.claims[*member]) {
      conflict.said.push_back({group[*member], claim});
      related = related || Relates(*claim);
      if (IsSum(*claim)) conflict.ground = Conflict::Ground::kSum;
    }
  }
  if (conflict.ground == Conflict::Ground::kSum) conflict.reason = "the parts do not add up";
  if (related) deduction.conflict = std::move(conflict);
  return deduction;
}

}  // namespace forge::detect
