// The contradictions of one session, open and closed, and the ways to look them up.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "forge/v1/contradiction.pb.h"
#include "server/detect/model/finding.h"
#include "server/state/belief_table.h"

namespace forge::session {

// A contradiction's place in its session: 0 for c1, 1 for c2, ...
using ContradictionNumber = uint32_t;

std::string ContradictionId(ContradictionNumber number);

constexpr bool IsOpen(v1::ContradictionStatus status) {
  return status == v1::CONTRADICTION_STATUS_ACTIVE || status == v1::CONTRADICTION_STATUS_INVESTIGATING;
}

// Where a contradiction stands, and why.
struct Disposition {
  v1::ContradictionStatus status = v1::CONTRADICTION_STATUS_ACTIVE;
  bool by_author = false;   // Otherwise the daemon set it.
  std::string_view author;  // Empty when the daemon set it.
  std::string reason;
  // Resolved only for as long as its members do not stand, or do not conflict. It reopens when they do.
  bool dormant = false;
  // The belief whose fall resolved it: one that a caller retracted to that end, or its first suspect.
  std::optional<Node> retracted;
  bool unfounded = false;  // Resolved because the rules no longer find a conflict.
};

struct Contradiction {
  detect::Finding finding;
  Stamp stamp;
  std::optional<v1::Report> report;
  std::optional<Node> refuted;  // The member whose refutation it records.
  Disposition disposition;
  std::vector<Node> culprits;  // Every belief whose fall has at some time resolved it.
  std::string diagnosis;       // The last log::Diagnosis, serialised.
  // A caller who reopens it has seen the beliefs before this one, so those cannot show it to be mended.
  Node mendable_from = 0;

  bool open() const { return IsOpen(disposition.status); }
  // The latest member. Examining it finds the contradiction, which counts against its cap.
  Node owner() const { return finding.beliefs.back(); }
};

class ContradictionTable {
 public:
  // Most severe first, then latest.
  using Rank = std::pair<detect::Severity, ContradictionNumber>;
  using Ranking = absl::btree_set<Rank, std::greater<>>;

  size_t size() const { return contradictions_.size(); }
  const Contradiction& operator[](ContradictionNumber number) const { return contradictions_[number]; }
  Rank rank(ContradictionNumber number) const { return {contradictions_[number].finding.severity, number}; }

  std::optional<ContradictionNumber> Find(std::string_view id) const;
  // The contradiction of exactly these beliefs, which are in ascending order.
  std::optional<ContradictionNumber> Find(std::span<const Node> beliefs) const;

  const Ranking& all() const { return all_; }
  const Ranking& open() const { return open_; }
  const Ranking& active() const { return active_; }

  // Each of these is in ascending order, and good until the next change.
  std::span<const ContradictionNumber> Involving(Node belief) const;
  std::span<const ContradictionNumber> OpenInvolving(Node belief) const;
  std::span<const ContradictionNumber> OwnedBy(Node belief) const;
  // Those that were at some time resolved by the fall of this belief, which need not be a member.
  std::span<const ContradictionNumber> ResolvedWith(Node belief) const;

  // It starts active. Its beliefs must have no contradiction yet.
  ContradictionNumber Add(detect::Finding finding, const Stamp& stamp, std::optional<v1::Report> report,
                          std::optional<Node> refuted);
  void SetDisposition(ContradictionNumber number, Disposition disposition);
  void SetDiagnosis(ContradictionNumber number, std::string diagnosis) {
    contradictions_[number].diagnosis = std::move(diagnosis);
  }
  void SetMendableFrom(ContradictionNumber number, Node belief) { contradictions_[number].mendable_from = belief; }

 private:
  struct Involvement {
    std::vector<ContradictionNumber> all;
    std::vector<ContradictionNumber> open;
    std::vector<ContradictionNumber> owned;
    std::vector<ContradictionNumber> resolved_with;
  };

  const Involvement& InvolvementOf(Node belief) const;

  std::deque<Contradiction> contradictions_;
  absl::flat_hash_map<Node, Involvement> by_belief_;
  Ranking all_;
  Ranking open_;
  Ranking active_;
};

}  // namespace forge::session
