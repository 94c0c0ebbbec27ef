// The `belief` commands that write.
#include "client/cli/context.h"
#include "client/cli/parameters.h"
#include "client/cli/views.h"

namespace forge::cli {
namespace {

void PrintBeliefWritten(Screen& screen, const char* verb, const v1::Belief& belief, const v1::Outcome& outcome) {
  screen.Line(Text{{Style::kStrong, outcome.changed() ? verb : "Unchanged"}, " "} + Inline(BeliefRow(belief)));
}

void PrintAdded(Screen& screen, const v1::AddBeliefRequest&, const v1::AddBeliefResponse& reply) {
  PrintBeliefWritten(screen, reply.repeated() ? "Repeated" : "Added", reply.belief(), reply.outcome());
  PrintAnalysis(screen, reply.analysis(), reply.belief().id());
  PrintOutcome(screen, reply.outcome());
}

void PrintUpdated(Screen& screen, const v1::UpdateBeliefRequest&, const v1::UpdateBeliefResponse& reply) {
  PrintBeliefWritten(screen, "Updated", reply.belief(), reply.outcome());
  PrintAnalysis(screen, reply.analysis(), reply.belief().id());
  PrintOutcome(screen, reply.outcome());
}

void PrintSettled(Screen& screen, const v1::UpdateBeliefRequest&, const v1::UpdateBeliefResponse& reply) {
  PrintBeliefWritten(screen, "Updated", reply.belief(), reply.outcome());
  PrintOutcome(screen, reply.outcome());
}

void PrintRetracted(Screen& screen, const v1::RetractBeliefRequest&, const v1::RetractBeliefResponse& reply) {
  PrintBeliefWritten(screen, "Retracted", reply.belief(), reply.outcome());
  PrintOutcome(screen, reply.outcome());
}

void PrintRestored(Screen& screen, const v1::RestoreBeliefRequest&, const v1::RestoreBeliefResponse& reply) {
  PrintBeliefWritten(screen, "Restored", reply.belief(), reply.outcome());
  PrintOutcome(screen, reply.outcome());
}

void PrintReplaced(Screen& screen, const v1::ReplaceBeliefRequest&, const v1::ReplaceBeliefResponse& reply) {
  PrintBeliefWritten(screen, "Retracted", reply.replaced(), reply.outcome());
  PrintBeliefWritten(screen, "Added", reply.belief(), reply.outcome());
  PrintAnalysis(screen, reply.analysis(), reply.belief().id());
  PrintOutcome(screen, reply.outcome());
}

void PrintLinked(Screen& screen, const v1::AddDependenciesRequest& request, const v1::AddDependenciesResponse& reply) {
  const v1::Edge& edge = request.edges(0);
  screen.Line({Id(edge.belief_id()), reply.outcome().changed() ? " now depends on " : " already depends on ",
               Id(edge.depends_on().id()), Faint("  (" + Describe(edge.depends_on()) + ")")});
  PrintOutcome(screen, reply.outcome());
}

void PrintUnlinked(Screen& screen, const v1::RemoveDependencyRequest& request,
                   const v1::RemoveDependencyResponse& reply) {
  screen.Line({"Removed the edge from ", Id(request.belief_id()), " to ", Id(request.depends_on_id())});
  PrintOutcome(screen, reply.outcome());
}

void PrintPreview(Screen& screen, const v1::PreviewConfidenceRequest& request,
                  const v1::PreviewConfidenceResponse& reply) {
  if (request.has_confidence()) {
    screen.Line({"With ", Id(request.belief_id()), " at ", Number(request.confidence()), ", ",
                 Count(reply.total(), "confidence"), " would move. Nothing was changed."});
  } else {
    screen.Line({"The confidence of ", Id(request.belief_id()), " and of all that rests on it"});
  }
  PrintConfidenceChanges(screen, reply.confidences());
  PrintRestOfList(screen, reply.confidences_size(), reply.total(), reply.next_page_token());
}

absl::Status Update(Context& context, v1::UpdateBeliefRequest request) {
  if (context.Has("--no-claims")) request.mutable_claims();
  if (!request.has_confidence() && !request.has_claims() && !request.has_axiom()) {
    return absl::InvalidArgumentError("say what to change: --confidence, --claim, --no-claims, --axiom or --no-axiom");
  }
  return context.Show(request, context.client().Call(request), PrintUpdated);
}

absl::Status Settle(Context& context, const v1::UpdateBeliefRequest& request) {
  if (request.refuted_by().empty() && request.confirmed_by().empty() && !request.reopen()) {
    return absl::InvalidArgumentError("say how to settle it: --refuted-by ID, --confirmed-by ID or --reopen");
  }
  return context.Show(request, context.client().Call(request), PrintSettled);
}

absl::Status Replace(Context& context) {
  // The successor's parameters are those of `belief add`, and so is the request that they fill.
  v1::AddBeliefRequest addition;
  if (absl::Status status = context.Fill(addition); !status.ok()) return status;
  v1::ReplaceBeliefRequest request;
  *request.mutable_options() = addition.options();
  *request.mutable_successor() = addition.belief();
  request.set_belief_id(context.Value("ID"));
  request.set_reason(context.Value("--reason"));
  request.set_move_dependents(context.Has("--move-dependents"));
  return context.Show(request, context.client().Call(request), PrintReplaced);
}

absl::Status Link(Context& context, v1::AddDependenciesRequest request) {
  // Each argument began an edge of its own.
  v1::Edge edge;
  for (const v1::Edge& part : request.edges()) edge.MergeFrom(part);
  request.clear_edges();
  *request.add_edges() = edge;
  return context.Show(request, context.client().Call(request), PrintLinked);
}

absl::Status Propagate(Context& context, const v1::UpdateBeliefRequest& update) {
  if (update.has_confidence() && !context.Has("--dry-run")) return Update(context, update);
  v1::PreviewConfidenceRequest request;
  request.set_belief_id(update.belief_id());
  if (update.has_confidence()) request.set_confidence(update.confidence());
  return context.Show(request, context.client().List(request, context.Limit(kWholeList)), PrintPreview);
}

std::vector<Command> StatementCommands() {
  const Parameter id = {"ID", "belief_id", "The belief"};
  const Parameter reason = {"--reason TEXT", "reason", "Why, for the history"};
  return {
      {"belief add",
       "Record a belief, and hear at once what it conflicts with",
       NewBeliefParameters(/*kind_required=*/true) + FailOnParameter() + WriteParameters(),
       {R"(belief add "Raised the pool size to 50" --kind action --id raise)",
        R"(belief add "Checkout p99 is under 180 ms" --kind expectation --depends-on raise)",
        R"(belief add "wrk reports a p99 of 840 ms" --kind observation --claim 'checkout.p99 = 840 ms')",
        R"(belief add "A slow DNS lookup delays checkout" --kind hypothesis --id dns)",
        R"(belief add "dig answers in 2 ms" --kind observation --refutes dns)"},
       Calls(PrintAdded)},
      {"belief settle",
       "Name the evidence that refutes or confirms a belief, or reopen it",
       Parameters{id,
                  {"--refuted-by ID...", "refuted_by", "The beliefs that disprove it"},
                  {"--confirmed-by ID...", "confirmed_by", "The beliefs that bear it out"},
                  {"--reopen", "reopen", "Forget all its earlier evidence, for and against"},
                  reason} +
           WriteParameters(),
       {"belief settle b2 --refuted-by b3", R"(belief settle b2 --reopen --reason "that was another model")"},
       Takes<v1::UpdateBeliefRequest>(Settle)},
      {"belief update",
       "Change a belief's confidence, written claims or axiom mark",
       Parameters{id,
                  {"--confidence X", "confidence", "From 0 to 1"},
                  {"--claim CLAIM...", "claims.claims", "Takes the place of all its written claims"},
                  {"--no-claims", "", "Drop its written claims"},
                  {"--axiom", "axiom", "Pin it as an axiom"},
                  {"--no-axiom", "axiom=false", "Unpin it"},
                  reason} +
           WriteParameters(),
       {"belief update b2 --confidence 0.8", "belief update b3 --claim 'rms[layer=2] = 1.62'"},
       Takes<v1::UpdateBeliefRequest>(Update)},
      {"belief replace",
       "Retract a belief and add its successor, of the same kind unless told",
       Parameters{{"ID", "", "The belief to retract"}} + NewBeliefParameters(/*kind_required=*/false) +
           Parameters{{"--reason TEXT", "", reason.help},
                      {"--move-dependents", "", "Make what rested on it rest on the successor"}} +
           WriteParameters(),
       {R"(belief replace b3 "Layer 2 has RMS 1.02" --reason "read the wrong file" --move-dependents)"},
       Replace},
      {"belief retract",
       "Withdraw a belief; what rested on it alone collapses",
       Parameters{id, reason} + WriteParameters(),
       {R"(belief retract b1 --reason "the call was skipped")"},
       Calls(PrintRetracted)},
      {"belief restore",
       "Undo a retraction",
       Parameters{id, reason, {"--withdraw-successor", "", "If it was replaced, undo that too"}} + WriteParameters(),
       {"belief restore b1"},
       Calls(PrintRestored)},
      {"belief propagate",
       "Show the confidences that follow from a belief, or set its own",
       Parameters{id,
                  {"--confidence X", "confidence", "Set this confidence, from 0 to 1"},
                  {"--dry-run", "", "Only show what would move"},
                  {"--limit N", "", "List only the first N"},
                  reason} +
           WriteParameters(),
       {"belief propagate b1", "belief propagate b1 --confidence 0.1 --dry-run"},
       Takes<v1::UpdateBeliefRequest>(Propagate)},
  };
}

std::vector<Command> EdgeCommands() {
  return {
      {"belief link",
       "Make one belief depend on another, or change that edge",
       Parameters{{"FROM", "edges.belief_id", "The belief that depends"},
                  {"TO", "edges.depends_on.id", "Its premise"},
                  {"--type TYPE", "edges.depends_on.type",
                   "evidential (the default), implication, causal, derivation, assumption or measurement-basis"},
                  {"--strength X", "edges.depends_on.strength", "Above 0 and up to 1, which is the default"},
                  {"--label NAME", "edges.depends_on.label", "Its justification; a belief stands on its best one"},
                  {"--reason TEXT", "edges.depends_on.reason", "Why it depends on that"}} +
           WriteParameters(),
       {"belief link b2 b1 --type causal --strength 0.9"},
       Takes<v1::AddDependenciesRequest>(Link)},
      {"belief unlink",
       "Remove an edge",
       Parameters{{"FROM", "belief_id", "The belief that depends"},
                  {"TO", "depends_on_id", "Its premise"},
                  {"--label NAME", "label", "The edge's justification, if it has one"}} +
           WriteParameters(),
       {"belief unlink b2 b1"},
       Calls(PrintUnlinked)},
  };
}

}  // namespace

std::vector<Command> BeliefCommands() { return StatementCommands() + EdgeCommands(); }

}  // namespace forge::cli
