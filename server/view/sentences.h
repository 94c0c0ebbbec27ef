// What became of a belief, in words. Replies, events, the briefing and the report all say it the same way.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/state/names.h"
#include "server/state/state.h"

namespace forge::session {

class Narrator {
 public:
  // Users' text goes through these, which make it safe for where it will stand.
  struct Style {
    std::function<std::string(std::string_view)> name;   // An id or an author.
    std::function<std::string(std::string_view)> quote;  // A statement or a reason.
  };
  // Plain text on one line, with each statement cut to `bytes`.
  static Style Plain(size_t bytes);

  // Beliefs from `first_unquoted` on are cited as evidence by id alone: a reply need not read back what it was sent.
  Narrator(const State& state, Style style, Node first_unquoted = graph::kNoNode)
      : state_(state), style_(std::move(style)), first_unquoted_(first_unquoted) {}

  std::string Id(Node belief) const { return style_.name(state_.id(belief)); }
  std::string Quote(std::string_view text) const { return style_.quote(text); }
  // b3 "DNS causes the timeout"
  std::string Cite(Node belief) const { return Id(belief) + " " + Quote(state_.statement(belief)); }
  // was refuted by b9 "dig answers in 2 ms"
  std::string Fate(Node belief) const;
  std::string Sentence(Node belief) const { return Cite(belief) + " " + Fate(belief); }

 private:
  std::string CiteEvidence(Node belief) const { return belief < first_unquoted_ ? Cite(belief) : Id(belief); }
  std::string CiteEvidence(const std::vector<Node>& beliefs) const;
  std::optional<std::string> FateOfTrial(Node belief) const;

  const State& state_;
  Style style_;
  Node first_unquoted_;
};

}  // namespace forge::session
