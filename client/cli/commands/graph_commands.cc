// The `belief` commands that read.
#include <map>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "client/cli/context.h"
#include "client/cli/parameters.h"
#include "client/cli/views.h"
#include "client/input/fields.h"
#include "client/process.h"

namespace forge::cli {
namespace {

using input::ShortName;

constexpr size_t kTraceLength = 200;
constexpr size_t kMatchesInAllSessions = 10;

void PrintNeighbours(Screen& screen, const v1::GetBeliefResponse& reply) {
  std::vector<Row> premises = BeliefRows(reply.premises());
  for (int i = 0; i < std::min(reply.premises_size(), reply.belief().depends_on_size()); ++i) {
    premises[i].back() += {Faint("  (" + Describe(reply.belief().depends_on(i)) + ")")};
  }
  screen.Heading(premises.empty() ? "Depends on nothing" : "Depends on");
  screen.Table(premises, 2);
  screen.Heading(reply.dependents().empty() ? "Nothing depends on it" : "Supports");
  screen.Table(BeliefRows(reply.dependents()), 2);
  PrintRest(screen, reply.dependents_size(), reply.belief().dependent_count());
}

void PrintDeps(Screen& screen, const v1::GetBeliefRequest&, const v1::GetBeliefResponse& reply) {
  screen.Line(Inline(BeliefRow(reply.belief())));
  PrintNeighbours(screen, reply);
}

void PrintBelief(Screen& screen, const v1::GetBeliefRequest&, const v1::GetBeliefResponse& reply) {
  const v1::Belief& belief = reply.belief();
  std::vector<Row> facts;
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) facts.push_back({{Faint(name)}, {value}});
  };
  add("recorded", absl::StrFormat("%s%s, in revision %d", When(belief.time()), By(belief.author()), belief.revision()));
  if (belief.has_observed_at_revision())
    add("observed", absl::StrFormat("at revision %d", belief.observed_at_revision()));
  if (const auto& retraction = belief.retraction(); belief.has_retraction()) {
    add("retracted", When(retraction.time()) + By(retraction.author()) + Because(retraction.reason()));
  }
  if (belief.has_stated_confidence()) add("stated confidence", Number(belief.stated_confidence()));
  add("stability", ShortName(belief.stability()));
  add("depth", std::to_string(belief.depth()));
  add("source", Describe(belief.source()));
  const v1::Run& run = belief.source().run();
  add("command", client::ShellLine({run.command().begin(), run.command().end()}));
  for (const std::string& claim : belief.claims()) add("claim", claim);
  for (const std::string& claim : belief.read_as()) add("read as", claim);
  if (belief.kind() == v1::BELIEF_KIND_ACTION) add("effect", belief.read_only() ? "read-only" : "changes state");
  add("affects", List(belief.affects()));
  add("also seen by", List(belief.confirmed_by()));
  add("evidence against", List(belief.evidence_against()));
  add("evidence for", List(belief.evidence_for()));
  add("refutes", List(belief.refutes()));
  add("confirms", List(belief.confirms()));
  add("reverts", List(belief.reverts()));
  screen.Line(Inline(BeliefRow(belief)));
  screen.Table(facts, 2);
  if (const std::string& output = belief.source().run().output(); !output.empty()) {
    screen.Heading("Output");
    for (const absl::string_view line : absl::StrSplit(output, absl::ByAnyChar("\r\n"), absl::SkipEmpty())) {
      screen.Line({"  ", std::string(line)});
    }
  }
  PrintNeighbours(screen, reply);
}

template <typename Request>
void PrintBeliefs(Screen& screen, const Request&, const client::ResponseTo<Request>& reply) {
  if (reply.beliefs().empty()) screen.Line({"No beliefs match."});
  screen.Table(BeliefRows(reply.beliefs()));
  PrintRestOfList(screen, reply.beliefs_size(), reply.total(), reply.next_page_token());
}

// No session was loaded for these, so they have no confidence.
void PrintMatchesInAllSessions(Screen& screen, const v1::SearchBeliefsRequest&,
                               const v1::SearchBeliefsResponse& reply) {
  if (reply.beliefs().empty()) screen.Line({"No beliefs match."});
  std::vector<Row> rows;
  for (const v1::Belief& belief : reply.beliefs()) {
    rows.push_back(
        {{Id(belief.session())}, {Id(belief.id())}, {Faint(ShortName(belief.kind()))}, MarkedStatement(belief)});
  }
  screen.Table(rows);
  PrintRestOfList(screen, reply.beliefs_size(), reply.total(), reply.next_page_token());
}

// Each belief is unfolded once, where it is nearest to the root.
void PrintTrace(Screen& screen, const v1::TraceBeliefRequest&, const v1::TraceBeliefResponse& reply) {
  if (reply.beliefs().empty()) return;
  std::map<std::string_view, size_t> index;
  std::vector<TreeNode> nodes;
  for (const v1::Belief& belief : reply.beliefs()) {
    index.emplace(belief.id(), nodes.size());
    nodes.push_back({Inline(BeliefRow(belief))});
    if (belief.has_source()) nodes.back().text += {Faint("  (" + Describe(belief.source()) + ")")};
  }
  std::set<size_t> placed = {0};
  for (int i = 0; i < reply.beliefs_size(); ++i) {
    for (const v1::Dependency& edge : reply.beliefs(i).depends_on()) {
      const auto premise = index.find(edge.id());
      const bool listed = premise != index.end();
      const size_t child = listed && placed.insert(premise->second).second ? premise->second : nodes.size();
      if (child == nodes.size()) nodes.push_back({{Id(edge.id()), Faint(listed ? "  shown elsewhere" : "  …")}});
      if (const std::string how = Describe(edge); how != Describe(v1::Dependency())) {
        nodes[child].text += {Faint("  (" + how + ")")};
      }
      nodes[i].children.push_back(child);
    }
  }
  screen.Tree(nodes);
  PrintRestOfList(screen, reply.beliefs_size(), reply.total(), reply.next_page_token());
}

// Each belief hangs from the next on its strongest path, or from the root if that one is not in the list.
void PrintImpact(Screen& screen, const v1::GetImpactRequest&, const v1::GetImpactResponse& reply) {
  std::vector<TreeNode> nodes = {{Inline(BeliefRow(reply.belief()))}};
  std::map<std::string_view, size_t> index = {{reply.belief().id(), 0}};
  for (const auto& affected : reply.affected()) {
    index.emplace(affected.belief_id(), nodes.size());
    nodes.push_back({{Id(affected.belief_id()), "  ", Faint("strength " + Number(affected.strength())), "  ",
                      affected.statement()}});
    if (affected.would_collapse()) nodes.back().text += {"  ", {Style::kWarning, "[would collapse]"}};
  }
  for (size_t node = 1; const auto& affected : reply.affected()) {
    const auto parent = index.find(affected.path(1));
    if (parent == index.end()) nodes[node].text += {Faint("  (through " + affected.path(1) + ")")};
    nodes[parent == index.end() ? 0 : parent->second].children.push_back(node++);
  }
  screen.Tree(nodes);
  PrintRestOfList(screen, reply.affected_size(), reply.total_impact(), reply.next_page_token());
  screen.Line();
  if (reply.total_impact() == 0) {
    screen.Line({"Nothing rests on it."});
    return;
  }
  screen.Line({Count(reply.total_impact(), "belief"), reply.total_impact() == 1 ? " rests" : " rest", " on it, up to ",
               Count(reply.max_depth(), "step"), " away; ", std::to_string(reply.total_would_collapse()),
               " would collapse without it."});
}

void PrintPaths(Screen& screen, const v1::FindPathsRequest& request, const v1::FindPathsResponse& reply) {
  if (reply.paths().empty()) {
    const std::string reverse = ", but " + request.to_id() + " rests on " + request.from_id() + "; swap them";
    screen.Line(
        {Id(request.from_id()), " does not rest on ", Id(request.to_id()), reply.reverse_exists() ? reverse : "", "."});
    return;
  }
  std::vector<Row> rows;
  for (const auto& path : reply.paths()) {
    Text steps;
    for (int i = 0; i < path.belief_ids_size(); ++i) {
      const bool after_gap = i + 1 == path.belief_ids_size() && static_cast<uint32_t>(i) < path.length();
      steps += {i == 0 ? "" : after_gap ? " → … → " : " → ", Id(path.belief_ids(i))};
    }
    rows.push_back({{Faint("strength " + Number(path.strength()))}, steps});
  }
  screen.Table(rows);
  if (reply.more()) screen.Line({Faint("… and more; --limit shows up to 100")});
  screen.Line();
  screen.Table(BeliefRows(reply.beliefs()));
}

void PrintWeakest(Screen& screen, const v1::ListWeakPointsRequest&, const v1::ListWeakPointsResponse& reply) {
  if (reply.weak_points().empty()) screen.Line({"No weak points."});
  PrintWeakPoints(screen, reply.weak_points(), 0);
  PrintRestOfList(screen, reply.weak_points_size(), reply.total(), reply.next_page_token());
}

void PrintNames(Screen& screen, const v1::ListClaimNamesRequest& request, const v1::ListClaimNamesResponse& reply) {
  if (reply.names().empty()) {
    screen.Line(
        {request.include_read() ? "No names match." : "No written names match; --read adds those read from prose."});
  }
  std::vector<Row> rows;
  for (const auto& name : reply.names()) {
    rows.push_back({{{Style::kStrong, name.name()}},
                    {Faint(Count(name.belief_count(), "belief"))},
                    {Id(name.belief_id())},
                    {name.claim(), Faint(name.written() ? "" : "  (read)")}});
  }
  screen.Table(rows);
  PrintRestOfList(screen, reply.names_size(), reply.total(), reply.next_page_token());
}

// A script wants them all. A reader, and above all a model, should not be flooded.
absl::Status ListBeliefs(Context& context, const v1::ListBeliefsRequest& request) {
  const size_t limit = context.Limit(context.json() ? kWholeList : kShortList);
  return context.Show(request, context.client().List(request, limit), PrintBeliefs<v1::ListBeliefsRequest>);
}

absl::Status Search(Context& context, v1::SearchBeliefsRequest request) {
  const bool everywhere = request.all_sessions();
  if (everywhere) request.clear_session();
  const size_t limit = context.Limit(everywhere ? kMatchesInAllSessions : kShortList);
  return context.Show(request, context.client().List(request, limit),
                      everywhere ? PrintMatchesInAllSessions : PrintBeliefs<v1::SearchBeliefsRequest>);
}

std::vector<Command> ListCommands() {
  return {
      {"belief list",
       "List beliefs, in the order of recording; --json lists them all",
       Parameters{{"--kind KIND...", "kinds", "Only these kinds"},
                  {"--state STATE...", "states", "Only live, retracted or collapsed ones"},
                  {"--depth N", "depth", "Only those at this depth; foundations are at 0"},
                  {"--by AUTHOR", "author", "Only this author's"},
                  {"--order ORDER", "order", "latest-first, or topological for premises first"}} +
           PageParameters(kShortList),
       {"belief list", "belief list --kind assumption --state live", "belief list --order latest-first --limit 10"},
       Takes<v1::ListBeliefsRequest>(ListBeliefs)},
      {"belief search",
       "Find the beliefs that best match some words",
       Parameters{
           {"WORDS", "query", "A question or some words, as one argument; a belief need not hold them all"},
           {"--all-sessions", "all_sessions", "Search every session that you may read, and list 10 unless told"}} +
           PageParameters(kShortList),
       {R"(belief search "layer rms")", R"(belief search "why were the weights not normalised" --all-sessions)"},
       Takes<v1::SearchBeliefsRequest>(Search)},
      {"belief names",
       "List the names that claims use, with their latest values",
       Parameters{{"[TEXT]", "contains", "Only names that hold this"},
                  {"--read", "include_read", "Also list the names that were read from prose"}} +
           PageParameters(kWholeList),
       {"belief names", "belief names rms --read"},
       Lists(PrintNames, kWholeList)},
      {"belief foundations",
       "List the beliefs that depend on nothing",
       Parameters{{"[ID]", "belief_id", "Only those under this belief"}} + PageParameters(kWholeList),
       {"belief foundations", "belief foundations b2"},
       Lists(PrintBeliefs<v1::ListFoundationsRequest>, kWholeList)},
      {"belief weak-points",
       "List the beliefs that most deserve a second look",
       PageParameters(kShortList),
       {"belief weak-points --limit 5"},
       Lists(PrintWeakest, kShortList)},
  };
}

std::vector<Command> WalkCommands() {
  const Parameter id = {"ID", "belief_id", "The belief"};
  return {
      {"belief show", "Show all about one belief", {id}, {"belief show b2"}, Calls(PrintBelief)},
      {"belief deps", "Show a belief's direct premises and dependents", {id}, {"belief deps b2"}, Calls(PrintDeps)},
      {"belief trace",
       "Follow a belief down to its foundations",
       Parameters{id} + PageParameters(kTraceLength),
       {"belief trace b2"},
       Lists(PrintTrace, kTraceLength)},
      {"belief impact",
       "Show all that rests on a belief, strongest first",
       Parameters{id} + PageParameters(kShortList),
       {"belief impact b1", "belief impact b1 --limit 10 --json"},
       Lists(PrintImpact, kShortList)},
      {"belief path",
       "Show how one belief rests on another, strongest path first",
       {{"FROM", "from_id", "The belief that depends"},
        {"TO", "to_id", "The premise"},
        {"--limit N", "limit", "Show N paths, and not 5; at most 100"}},
       {"belief path b2 b1"},
       Calls(PrintPaths)},
  };
}

}  // namespace

std::vector<Command> GraphCommands() { return WalkCommands() + ListCommands(); }

}  // namespace forge::cli
