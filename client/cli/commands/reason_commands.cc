// The `reason` commands.
#include "client/cli/context.h"
#include "client/cli/parameters.h"
#include "client/cli/progress.h"
#include "client/cli/views.h"
#include "client/input/fields.h"

namespace forge::cli {
namespace {

void PrintEach(Screen& screen, const Repeated<v1::Contradiction>& contradictions) {
  for (int i = 0; i < contradictions.size(); ++i) {
    if (i > 0) screen.Line();
    PrintContradiction(screen, contradictions[i]);
  }
}

void PrintList(Screen& screen, const v1::ListContradictionsRequest& request,
               const v1::ListContradictionsResponse& reply) {
  if (reply.contradictions().empty()) {
    const bool filtered = !request.belief_id().empty() || request.min_severity() != v1::SEVERITY_UNSPECIFIED;
    screen.Line(
        {request.include_closed() ? "No contradictions" : "No open contradictions", filtered ? " match." : "."});
  }
  PrintEach(screen, reply.contradictions());
  PrintRestOfList(screen, reply.contradictions_size(), reply.total(), reply.next_page_token());
}

template <bool kExplain>
void PrintOne(Screen& screen, const v1::GetContradictionRequest&, const v1::GetContradictionResponse& reply) {
  PrintContradiction(screen, reply.contradiction(), kExplain);
}

void PrintCheck(Screen& screen, const v1::CheckBeliefRequest&, const v1::CheckBeliefResponse& reply) {
  const size_t count = reply.contradictions_size();
  screen.Line(
      {"It would open ", count == 0 ? "no contradiction" : Count(count, "contradiction"), ". Nothing was stored."});
  PrintAnalysis(screen, reply.analysis());
  if (count > 0) screen.Line();
  PrintEach(screen, reply.contradictions());
}

void PrintRelated(Screen& screen, const v1::FindRelatedBeliefsRequest&, const v1::FindRelatedBeliefsResponse& reply) {
  screen.Line(Inline(BeliefRow(reply.belief())));
  screen.Heading(reply.related().empty() ? "No related beliefs" : "Related");
  std::vector<Row> rows;
  for (const auto& related : reply.related()) {
    rows.push_back(BeliefRow(related.belief()));
    rows.back().back() += {Faint("  (similarity " + Number(related.similarity()) + ", " +
                                 input::ShortName(related.comparability()) + ")")};
  }
  screen.Table(rows, 2);
}

template <typename Request>
void PrintChanged(Screen& screen, const Request&, const client::ResponseTo<Request>& reply) {
  if (!reply.outcome().changed()) screen.Line({Faint("Nothing changed.")});
  PrintContradiction(screen, reply.contradiction());
  PrintOutcome(screen, reply.outcome(), reply.contradiction().id());
}

absl::Status ListContradictions(Context& context, const v1::ListContradictionsRequest& request) {
  if (context.Has("--rescan")) {
    const auto scan = [&] {
      const Progress progress("Rescanning");
      return context.client().Call(v1::ScanSessionRequest());
    }();
    if (!scan.ok()) return scan.status();
    if (!context.json()) {
      context.screen().Line({"Rescanned ", Count(scan->total_scanned(), "belief"), ": ",
                             std::to_string(scan->total_reread()), " read differently, ",
                             Count(scan->outcome().total_opened(), "contradiction"), " opened."});
      context.screen().Line();
    }
  }
  return context.Show(request, context.client().List(request, context.Limit(kWholeList)), PrintList);
}

absl::Status ShowContradiction(Context& context, const v1::GetContradictionRequest& request) {
  return context.Show(request, context.client().Call(request),
                      context.Has("--explain") ? PrintOne<true> : PrintOne<false>);
}

std::vector<Command> FindingCommands() {
  return {
      {"reason contradictions",
       "List the open contradictions, most severe first",
       Parameters{{"--all", "include_closed", "List the resolved and the ignored too"},
                  {"--rescan", "", "First read every statement again, with today's vocabulary"},
                  {"--min-severity SEVERITY", "min_severity", "Only those this severe: low, medium, high or critical"},
                  {"--belief ID", "belief_id", "Only those of this belief"}} +
           FailOnParameter() + PageParameters(kWholeList),
       {"reason contradictions", "reason contradictions --all --rescan", "reason contradictions --fail-on high"},
       Takes<v1::ListContradictionsRequest>(ListContradictions)},
      {"reason contradiction",
       "Show one contradiction",
       {{"ID", "contradiction_id", "The contradiction"}, {"--explain", "", "Show the reasoning and every suspect"}},
       {"reason contradiction c1 --explain"},
       Takes<v1::GetContradictionRequest>(ShowContradiction)},
      {"reason check",
       "Say what a belief would conflict with, and store nothing",
       NewBeliefParameters(/*kind_required=*/false) + FailOnParameter(),
       {R"(reason check "Layer 5 has RMS 2.4")", R"(reason check "Layer 2 has RMS 1.0" --kind assumption)"},
       Takes<v1::CheckBeliefRequest>([](Context& context, v1::CheckBeliefRequest request) {
         if (!context.Has("--kind")) request.mutable_belief()->set_kind(v1::BELIEF_KIND_OBSERVATION);
         return context.Show(request, context.client().Call(request), PrintCheck);
       })},
      {"reason related",
       "List the beliefs likeliest to bear on one, and what the rules make of each",
       {{"ID", "belief_id", "The belief"},
        {"--all", "include_skipped", "Also list actions, and retracted and settled beliefs"},
        {"--earlier", "earlier_only", "Only those recorded before it"},
        {"--with ID...", "candidate_ids", "Consider only these; without --all, those that the rules cannot decide"},
        {"--limit N", "limit", "List N, and not 10; at most 100"}},
       {"reason related b3 --all"},
       Calls(PrintRelated)},
  };
}

std::vector<Command> LifecycleCommands() {
  const Parameter id = {"ID", "contradiction_id", "The contradiction"};
  const Parameter reason = {"--reason TEXT", "reason", "Why, for the history"};
  const Parameter required_reason = {reason.syntax, reason.field, reason.help, true};
  return {
      {"reason report",
       "Open a contradiction that you saw and the rules did not",
       Parameters{{"BELIEF...", "belief_ids", "The beliefs that cannot all hold"},
                  {"--reason TEXT", "description", "Why they conflict, in one line", true},
                  {"--model NAME", "model", "The model that judged them, if one did"},
                  {"--score X", "score", "Its score, from 0 to 1"}} +
           WriteParameters(),
       {R"(reason report b1 b3 --reason "normalised weights cannot have that RMS")"},
       Calls(PrintChanged<v1::ReportContradictionRequest>)},
      {"reason investigate",
       "Tell the others that you are looking into a contradiction",
       Parameters{id, reason} + WriteParameters(),
       {"reason investigate c1 --author alpha"},
       Calls(PrintChanged<v1::InvestigateContradictionRequest>)},
      {"reason resolve",
       "Close a contradiction as settled",
       Parameters{id,
                  {"--by-retracting BELIEF", "retract_belief_id", "Retract this belief in the same commit"},
                  required_reason} +
           WriteParameters(),
       {R"(reason resolve c1 --by-retracting b1 --reason "the call was behind a disabled flag")"},
       Calls(PrintChanged<v1::ResolveContradictionRequest>)},
      {"reason ignore",
       "Close a contradiction as not worth settling",
       Parameters{id, required_reason} + WriteParameters(),
       {R"(reason ignore c1 --reason "layer 2 is frozen on purpose")"},
       Calls(PrintChanged<v1::IgnoreContradictionRequest>)},
      {"reason reopen",
       "Make a contradiction active again",
       Parameters{id, reason} + WriteParameters(),
       {"reason reopen c1"},
       Calls(PrintChanged<v1::ReopenContradictionRequest>)},
  };
}

}  // namespace

std::vector<Command> ReasonCommands() { return FindingCommands() + LifecycleCommands(); }

}  // namespace forge::cli
