#include "server/write/commit.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <utility>

#include "server/view/views.h"

namespace forge::session {
namespace {

constexpr double kReportedMove = 0.05;

double Distance(const graph::Change& move) { return std::abs(move.new_confidence - move.old_confidence); }

// Keeps as many items as an outcome lists, those with the greatest `weight` and in that order.
template <typename Item, typename Weight>
void KeepWeightiest(std::vector<Item>& items, Weight weight) {
  const size_t kept = std::min(items.size(), kOutcomeListSize);
  std::ranges::partial_sort(items, items.begin() + kept, std::greater(), weight);
  items.resize(kept);
}

}  // namespace

Commit::Commit(State& state, const Limits& limits, const Call& call, std::string_view author, int64_t time_micros)
    : state_(state),
      limits_(limits),
      call_(call),
      worth_abandoning_(std::chrono::steady_clock::now() + state.estimated_load_time()),
      first_new_belief_(state.size()),
      first_new_contradiction_(state.contradictions().size()) {
  record_.set_author(author.data(), author.size());
  record_.set_time_micros(time_micros);
}

bool Commit::Abandoned() {
  call_.GiveWay();
  if (abandonment_.ok() && std::chrono::steady_clock::now() > worth_abandoning_) abandonment_ = call_.Check();
  return !abandonment_.ok();
}

void Commit::Apply(log::Change change) {
  if (change.has_status_changed()) {
    const ContradictionTable& contradictions = state_.contradictions();
    const ContradictionNumber number =
        contradictions.Find(change.status_changed().heading().contradiction_id()).value();
    if (number < first_new_contradiction_) was_open_.try_emplace(number, contradictions[number].open());
  }
  log::Change& recorded = *record_.add_changes();
  recorded = std::move(change);
  const absl::Status applied = state_.Apply(record_, recorded);
  if (!applied.ok()) throw std::logic_error("a write made an unsound record: " + std::string(applied.message()));
  state_.detector().IndexSome();  // One at a time, so that a large batch can give way between them.
}

std::vector<graph::Change> Commit::Propagate() {
  std::vector<graph::Change> moves = state_.mutable_graph().Propagate();
  const size_t earlier = moves_.size();
  for (const graph::Change& move : moves) {
    if (move.node < first_new_belief_) moves_.push_back(move);
    if (move.overturned || move.collapsed != move.was_collapsed) shaken_.push_back(move.node);
  }
  propagations_ += moves_.size() > earlier ? 1 : 0;
  return moves;
}

void Commit::Advise(std::string sentence) {
  if (advice_.size() < kOutcomeListSize && std::ranges::count(advice_, sentence) == 0) {
    advice_.push_back(std::move(sentence));
  }
}

void Commit::Check(v1::TreeCheck check) {
  if (check.root().empty()) {
    if (check.change_recorded()) Advise(check.warning());
  } else if (tree_checks_.size() < kOutcomeListSize &&
             std::ranges::count(tree_checks_, check.warning(), &v1::TreeCheck::warning) == 0) {
    tree_checks_.push_back(std::move(check));
  }
}

void Commit::Conclude(const v1::WriteOptions& options, v1::Outcome* outcome) {
  outcome->set_changed(!empty());
  Verdict verdict = VerdictFor(state_, author());
  outcome->set_verdict(verdict.verdict);
  outcome->set_verdict_reason(std::move(verdict.reason));
  ListContradictions(outcome);
  ListMoves(outcome);
  ListSettled(outcome);
  for (std::string& sentence : advice_) outcome->add_advice(std::move(sentence));
  for (v1::TreeCheck& check : tree_checks_) *outcome->add_tree_checks() = std::move(check);
  if (options.has_seen_revision()) state_.news().Tell(author(), options.seen_revision(), state_.revision(), outcome);
}

// A belief may have moved several times, and is listed from where it began to where it is.
void Commit::ListMoves(v1::Outcome* outcome) {
  if (propagations_ > 1) {
    std::ranges::stable_sort(moves_, {}, &graph::Change::node);
    moves_.erase(std::ranges::unique(moves_, {}, &graph::Change::node).begin(), moves_.end());
    for (graph::Change& move : moves_) {
      move.new_confidence = state_.graph().confidence(move.node);
      move.collapsed = state_.graph().collapsed(move.node);
    }
  }
  std::erase_if(moves_, [](const graph::Change& move) { return !graph::Above(Distance(move), kReportedMove); });
  outcome->set_total_confidence_changes(moves_.size());
  KeepWeightiest(
      moves_, [](const graph::Change& move) { return std::pair(graph::Rounded(Distance(move)), -int64_t{move.node}); });
  for (const graph::Change& move : moves_) ViewConfidenceChange(state_, move, outcome->add_confidence_changes());
}

void Commit::ListSettled(v1::Outcome* outcome) const {
  for (const log::Change& change : record_.changes()) {
    if (!change.has_belief_settled()) continue;
    outcome->set_total_settled(outcome->total_settled() + 1);
    if (outcome->total_settled() > kOutcomeListSize) continue;
    const log::BeliefSettled& settled = change.belief_settled();
    ViewTested(state_, *state_.beliefs().Find(settled.belief_id()), settled.text(), outcome->add_settled());
  }
}

// Only the net effect counts: one that closed and opened again within the commit is in neither list.
void Commit::ListContradictions(v1::Outcome* outcome) const {
  const ContradictionTable& contradictions = state_.contradictions();
  std::vector<ContradictionNumber> opened;
  std::vector<ContradictionNumber> closed;
  const auto list = [&](ContradictionNumber number) {
    (contradictions[number].open() ? opened : closed).push_back(number);
  };
  for (ContradictionNumber number = first_new_contradiction_; number < contradictions.size(); ++number) list(number);
  for (const auto& [number, was_open] : was_open_) {
    if (contradictions[number].open() != was_open) list(number);
  }
  outcome->set_total_opened(opened.size());
  outcome->set_total_closed(closed.size());

  // Of equals the earlier comes first, which is the order in which an examination ranked them.
  const auto weight = [&](ContradictionNumber number) {
    return std::pair(contradictions[number].finding.severity, -int64_t{number});
  };
  KeepWeightiest(opened, weight);
  KeepWeightiest(closed, weight);
  for (const ContradictionNumber number : opened) ViewContradiction(state_, number, outcome->add_opened());
  for (const ContradictionNumber number : closed) ViewContradiction(state_, number, outcome->add_closed());
}

}  // namespace forge::session
