// Google Benchmark on the core, with no daemon. It takes the usual --benchmark_* flags.
//
//   forge-bench-core graph FILE           FILE has a line "BELIEF PREMISE STRENGTH" for each edge, by ascending belief
//   forge-bench-core log FOLDER SESSION   FOLDER is the data folder of a daemon that has stopped
#include <benchmark/benchmark.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "server/graph/impact.h"
#include "storage/open.h"

namespace forge::bench {
namespace {

using graph::Node;

graph::Graph ReadGraph(const std::string& path) {
  std::vector<std::vector<graph::Edge>> premises;
  std::ifstream file(path);
  graph::Edge edge;
  for (Node belief = 0; file >> belief >> edge.target >> edge.strength;) {
    premises.resize(belief + 1);
    premises[belief].push_back(edge);
  }
  graph::Graph graph;
  for (const auto& edges : premises) graph.Add(graph::Kind::kInference, std::nullopt, edges);
  return graph;
}

// The floor for impact: the strongest path to belief 0 and nothing else, over flat arrays in topological order.
void BareSweep(benchmark::State& state, const graph::Graph& graph) {
  std::vector<uint32_t> starts = {0};
  std::vector<graph::Edge> edges;
  for (Node node = 0; node < graph.size(); ++node) {
    edges.insert(edges.end(), graph.premises(node).begin(), graph.premises(node).end());
    starts.push_back(edges.size());
  }
  for ([[maybe_unused]] auto iteration : state) {
    std::vector<double> strengths(graph.size());
    strengths[0] = 1;
    for (Node node = 1; node < strengths.size(); ++node) {
      for (uint32_t i = starts[node]; i < starts[node + 1]; ++i) {
        strengths[node] = std::max(strengths[node], edges[i].strength * strengths[edges[i].target]);
      }
    }
    benchmark::DoNotOptimize(strengths.data());
    benchmark::ClobberMemory();
  }
}

void FirstPageOfImpact(benchmark::State& state, const graph::Graph& graph) {
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(graph::Impact::Of(graph, 0)->Strongest(50));
}

// The floor for loading a session. The log is opened afresh each time, as after a restart, so that it has cached
// nothing.
void BareScan(benchmark::State& state, const std::string& folder, const std::string& session) {
  std::unique_ptr<storage::Log> log;
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    log.reset();
    log = storage::OpenLog({.directory = folder}).value();
    const storage::SessionEntry entry = log->Find(session).value().value();
    state.ResumeTiming();
    const absl::Status read = log->Read(entry.uid, 1, entry.last_revision, [](uint64_t, std::string_view record) {
      benchmark::DoNotOptimize(record.data());
      return absl::OkStatus();
    });
    if (!read.ok()) state.SkipWithError(read.ToString().c_str());
  }
}

}  // namespace
}  // namespace forge::bench

int main(int argc, char** argv) {
  using namespace forge::bench;
  benchmark::Initialize(&argc, argv);
  const std::vector<std::string> words(argv + 1, argv + argc);
  forge::graph::Graph graph;
  if (words.size() == 2 && words[0] == "graph") {
    graph = ReadGraph(words[1]);
    benchmark::RegisterBenchmark("sweep", BareSweep, std::cref(graph));
    benchmark::RegisterBenchmark("impact", FirstPageOfImpact, std::cref(graph));
  } else if (words.size() == 3 && words[0] == "log") {
    benchmark::RegisterBenchmark("scan", BareScan, words[1], words[2])->Iterations(3);
  } else {
    std::cerr << "usage: forge-bench-core graph FILE | log FOLDER SESSION\n";
    return 2;
  }
  benchmark::RunSpecifiedBenchmarks();
}
