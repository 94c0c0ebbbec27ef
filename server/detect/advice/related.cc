// Whether two beliefs conflict takes a reader of English, and the agent is one. Which pairs are worth its glance does
// not: rare shared words, the kinds of the two and what lies between them are enough. So nothing here consults what
// the rules made of a statement, and their mistakes hide nothing.
#include "server/detect/advice/related.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <optional>
#include <tuple>

#include "server/detect/model/budgets.h"

namespace forge::detect {
namespace {

using search::Keyword;

constexpr size_t kMostQuestions = 4;
constexpr size_t kMostSuspected = 2;
// Below this, a question is more likely to teach an agent to skip them all than to settle anything.
constexpr double kWorthAsking = 0.01;
// A hypothesis is recorded in order to be settled. The cases that the weights were fitted on have none.
constexpr double kHypothesisHeadStart = 1;

// For each candidate, the rarity of the keywords of one sort that it shares with the belief, added up. A keyword that
// no other candidate has counts 1.
class SharedKeywords {
 public:
  SharedKeywords(std::span<const Keyword> own, size_t candidates) : own_(own), holders_(own.size()), sums_(candidates) {
    for (const Keyword keyword : own) maybe_own_[keyword % maybe_own_.size()] = true;
    shared_.reserve(2 * candidates);
  }

  void Add(size_t candidate, std::span<const Keyword> keywords) {
    for (const Keyword keyword : keywords) {
      if (!maybe_own_[keyword % maybe_own_.size()]) continue;
      const auto place = std::ranges::lower_bound(own_, keyword);
      if (place == own_.end() || *place != keyword) continue;
      ++holders_[place - own_.begin()];
      shared_.emplace_back(candidate, place - own_.begin());
    }
  }

  std::vector<float> Sums() && {
    const auto rarity = [&](float holders) { return std::log1p(static_cast<float>(sums_.size() + 1) / holders); };
    const float rarest = rarity(1);
    for (float& holders : holders_) holders = holders > 0 ? rarity(holders) / rarest : 0;
    for (const auto& [candidate, place] : shared_) sums_[candidate] += holders_[place];
    return std::move(sums_);
  }

 private:
  std::span<const Keyword> own_;
  std::bitset<512> maybe_own_;
  std::vector<float> holders_;
  std::vector<std::pair<size_t, size_t>> shared_;
  std::vector<float> sums_;
};

struct Wording {
  float words = 0;
  float beginnings = 0;
  float numbers = 0;
  float length = 0;  // Of the candidate, in keywords.
};

std::vector<Wording> CompareWordings(const SessionView& session, Node belief, std::span<const Node> candidates) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the calls below may end its life.
  const search::Keywords own = session.keywords(belief);
  SharedKeywords words(own.words, candidates.size());
  SharedKeywords beginnings(own.beginnings, candidates.size());
  SharedKeywords numbers(own.numbers, candidates.size());
  std::vector<Wording> wordings(candidates.size());
  for (size_t i = 0; i < candidates.size(); ++i) {
    const search::Keywords& other = session.keywords(candidates[i]);
    words.Add(i, other.words);
    beginnings.Add(i, other.beginnings);
    numbers.Add(i, other.numbers);
    wordings[i].length = static_cast<float>(other.size());
  }
  const auto store = [&](SharedKeywords& shared, float Wording::* sum) {
    const std::vector<float> sums = std::move(shared).Sums();
    for (size_t i = 0; i < sums.size(); ++i) wordings[i].*sum = sums[i];
  };
  store(words, &Wording::words);
  store(beginnings, &Wording::beginnings);
  store(numbers, &Wording::numbers);
  return wordings;
}

// Whether the later rests on the earlier, or the two on one premise, as an expectation and its test do on an action.
bool Linked(const graph::Graph& graph, Node earlier, Node later) {
  const std::span<const graph::Edge> edges = graph.premises(later);
  return std::ranges::any_of(edges.first(std::min(edges.size(), kRecentBeliefs)), [&](const graph::Edge& edge) {
    return edge.target == earlier || graph.FindEdge(earlier, edge.target, 0) != nullptr;
  });
}

// How many of an ascending list lie strictly between two beliefs.
size_t CountBetween(std::span<const Node> list, Node from, Node to) {
  return std::ranges::lower_bound(list, to) - std::ranges::upper_bound(list, from);
}

struct NearestChanges {
  std::optional<Node> before;
  Node after = graph::kNoNode;
};

NearestChanges ChangesAround(const SessionView& session, Node belief) {
  const Changes::List all = session.changes().all();
  const auto [from, past] = std::ranges::equal_range(all, belief);
  return {from == all.begin() ? std::nullopt : std::optional(from[-1]), past == all.end() ? graph::kNoNode : *past};
}

float LogOfCount(size_t count) {
  static const auto small = [] {
    std::array<float, 64> logs{};
    for (size_t i = 1; i < logs.size(); ++i) logs[i] = std::log(static_cast<float>(i));
    return logs;
  }();
  return count < small.size() ? small[count] : std::log(static_cast<float>(count));
}

// In the order of kRelatedWeights.
Candidate Describe(const SessionView& session, Node belief, Node other, const Wording& wording, NearestChanges changes,
                   bool latest_expectation) {
  const auto [earlier, later] = std::minmax(belief, other);
  const auto flag = [](bool holds) { return holds ? 1.0F : 0.0F; };
  const Kind kind = session.kind(earlier);
  const float expected = flag(kind == Kind::kExpectation);
  const float observed = flag(kind == Kind::kObservation);
  const float changed = flag(other < belief ? changes.before > other : changes.after < other);
  const size_t observations =
      kind == Kind::kExpectation ? later - earlier - 1 - CountBetween(session.guesses, earlier, later) : 0;
  return {other,
          {1, std::sqrt(wording.words), wording.words / (1 + wording.length), wording.beginnings / (1 + wording.length),
           std::sqrt(wording.numbers), LogOfCount(1 + static_cast<size_t>(wording.length)), expected,
           flag(kind == Kind::kAssumption || kind == Kind::kHypothesis), flag(kind == Kind::kInference),
           LogOfCount(std::min<size_t>(later - earlier, kRecentCandidates)), flag(latest_expectation),
           LogOfCount(1 + std::min(observations, kRecentCandidates)), expected * changed, observed * changed,
           observed * flag(session.general(later)), flag(Linked(session.graph, earlier, later))}};
}

bool AwaitsEvidence(const SessionView& session, Node other, Node belief) {
  return session.kind(other) != Kind::kAction && session.graph.stands(other) &&
         session.graph.standing(other) == graph::Standing::kOpen &&
         (session.kind(other) != Kind::kExpectation ||
          session.facts.FateOf(other, belief) != BeliefFacts::Fate::kFailed);
}

// A conclusion can be no evidence for or against what it rests on.
bool RestsOnGuess(const SessionView& session, Node belief, Node other) {
  return session.kind(belief) == Kind::kInference && session.general(other) &&
         session.graph.FindEdge(belief, other, 0) != nullptr;
}

}  // namespace

std::vector<Node> GatherCandidates(const SessionView& session, Node belief, std::span<const Node> neighbours,
                                   RelatedOptions options) {
  const Node first = belief - std::min<Node>(belief, kRecentCandidates);
  const Node end =
      options.earlier_only ? belief : std::min<size_t>(belief + kRecentCandidates, session.readings.size());
  std::vector<Node> candidates;
  candidates.reserve(end - first + kEarlierGuesses + kDistantCandidates);
  const auto consider = [&](Node other) {
    const bool wanted = other != belief && (options.include_settled || AwaitsEvidence(session, other, belief));
    if (wanted) candidates.push_back(other);
    return wanted;
  };
  for (Node other = first; other < end; ++other) consider(other);

  const std::span<const Node> guesses(session.guesses.begin(), std::ranges::lower_bound(session.guesses, first));
  const std::span<const Node> latest = guesses.last(std::min(guesses.size(), kEarlierGuesses));
  for (const Node guess : latest) consider(guess);

  size_t distant = 0;
  for (const Node other : neighbours) {
    const bool considered = (other >= first && other < end) || std::ranges::binary_search(latest, other);
    if (!considered && consider(other) && ++distant == kDistantCandidates) break;
  }
  return candidates;
}

std::vector<Candidate> RankCandidates(const SessionView& session, Node belief, std::span<const Node> candidates,
                                      double least_likelihood) {
  std::optional<Node> latest_expectation;
  std::optional<Node> latest_pending;
  for (const Node other : candidates) {
    if (other > belief || session.kind(other) != Kind::kExpectation) continue;
    latest_expectation = std::max(latest_expectation, std::optional(other));
    if (other > latest_pending && session.facts.FateOf(other, belief) == BeliefFacts::Fate::kPending)
      latest_pending = other;
  }
  const std::vector<Wording> wordings = CompareWordings(session, belief, candidates);
  const NearestChanges changes = ChangesAround(session, belief);
  std::vector<Candidate> ranked;
  ranked.reserve(candidates.size());
  for (size_t i = 0; i < candidates.size(); ++i) {
    Candidate& candidate = ranked.emplace_back(
        Describe(session, belief, candidates[i], wordings[i], changes, candidates[i] == latest_expectation));
    const bool hypothesis = session.kind(std::min(belief, candidate.belief)) == Kind::kHypothesis;
    candidate.likelihood = Likelihood(kRelatedWeights, candidate.features, hypothesis ? kHypothesisHeadStart : 0);
    candidate.pending = candidate.belief == latest_pending;
    if (candidate.likelihood < least_likelihood && !candidate.pending) ranked.pop_back();
  }
  std::ranges::sort(ranked, std::greater(), [](const Candidate& candidate) {
    return std::tuple(candidate.pending, candidate.likelihood, candidate.belief);
  });
  return ranked;
}

std::vector<Node> Questions(const SessionView& session, Node belief, std::span<const Node> neighbours,
                            std::span<const Node> suspected) {
  std::vector<Node> questions;
  const auto ask = [&](Node other) {
    if (questions.size() < kMostQuestions && std::ranges::count(questions, other) == 0) questions.push_back(other);
  };
  std::vector<Candidate> ranked;
  if (session.kind(belief) == Kind::kObservation || session.kind(belief) == Kind::kInference) {
    ranked = RankCandidates(session, belief, GatherCandidates(session, belief, neighbours, {}), kWorthAsking);
  }
  if (!ranked.empty() && ranked.front().pending) ask(ranked.front().belief);
  for (const Node other : suspected.first(std::min(suspected.size(), kMostSuspected))) {
    if (session.graph.standing(other) == graph::Standing::kOpen) ask(other);
  }
  // Whoever has said what a belief settles has thought about it, and needs only reminding of other guesses.
  const bool answered = !session.graph.targets(belief).empty();
  for (const Candidate& candidate : ranked) {
    const bool idle =
        RestsOnGuess(session, belief, candidate.belief) || (answered && !session.general(candidate.belief));
    if (!idle) ask(candidate.belief);
  }
  return questions;
}

}  // namespace forge::detect
