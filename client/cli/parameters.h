// Parameters that several commands share.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "client/cli/command.h"

namespace forge::cli {

using Parameters = std::vector<Parameter>;

// The length of a list that is read for its first entries.
inline constexpr size_t kShortList = 50;
inline constexpr size_t kWholeList = 0;

inline Parameters WriteParameters() {
  return {
      {"--request-id ID", "options.request_id", "Makes the command safe to repeat: it then gets its first reply"},
      {"--expect-revision N", "options.expected_revision", "Refuse unless the session is at this revision"},
      {"--seen-revision N", "options.seen_revision", "Also tell the news since this revision"},
  };
}

inline Parameters PageParameters(size_t limit) {
  return {
      {"--limit N", "",
       limit == kWholeList ? "List only the first N" : "List N, and not " + std::to_string(limit) + "; 0 means all"},
      {"--page-token TOKEN", "page_token", "Go on from the next_page_token of an earlier --json reply"},
  };
}

inline Parameters FailOnParameter() {
  return {{"--fail-on SEVERITY", "", "Exit 1 on an open contradiction this severe: low, medium, high or critical"}};
}

// The fields of a request's `belief`.
inline Parameters NewBeliefParameters(bool kind_required) {
  return {
      {"STATEMENT", "belief.statement", "One proposition, in plain words"},
      {"--kind KIND", "belief.kind", "observation, inference, assumption, hypothesis, action or expectation",
       kind_required},
      {"--id ID", "belief.id", "Its id; the default is b1, b2, ..."},
      {"--confidence X", "belief.confidence", "From 0 to 1; the default depends on the kind"},
      {"--depends-on ID...", "belief.depends_on.id", "The beliefs on which it rests"},
      {"--refutes ID...", "belief.refutes", "The beliefs that it disproves"},
      {"--confirms ID...", "belief.confirms", "The beliefs that it bears out"},
      {"--reverts ID...", "belief.reverts", "For an action: the earlier actions that it undoes"},
      {"--sample", "belief.sample", "An observation of one run of something that varies"},
      {"--claim CLAIM...", "belief.claims", "Its exact form, such as 'latency.p99[run=14] < 180 ms'"},
      {"--axiom", "belief.axiom", "Pin it as an axiom"},
      {"--read-only", "belief.read_only", "An action that changed nothing, whatever its verb"},
      {"--changes-state", "belief.read_only=false", "An action that changed something, whatever its verb"},
      {"--affects NAME...", "belief.affects", "All that an action can have changed"},
      {"--observed-at REVISION", "belief.observed_at_revision", "For a late report: the revision when it was seen"},
      {"--tool NAME", "belief.source.measurement.tool", "Source: the tool that measured it"},
      {"--raw-value TEXT", "belief.source.measurement.raw_value", "Source: what the tool printed"},
      {"--function NAME", "belief.source.execution.function", "Source: the function that was run"},
      {"--result TEXT", "belief.source.execution.result", "Source: what the function returned"},
      {"--deduced-from ID...", "belief.source.deduction.from", "Source: the beliefs from which it follows"},
      {"--rule TEXT", "belief.source.deduction.rule", "Source: the rule by which it follows"},
      {"--citation TEXT", "belief.source.documentation.citation", "Source: the document that says so"},
      {"--assumed-because TEXT", "belief.source.assumed.reason", "Source: why it is taken for granted"},
  };
}

}  // namespace forge::cli
