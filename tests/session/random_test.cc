// Seeded random edits, checked after each against plain restatements of the rules; and many threads at once.
// FORGE_TEST_SEEDS sets the number of seeds, for a longer run.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdlib>
#include <future>
#include <map>
#include <random>
#include <set>

#include "tests/graph/naive_graph.h"
#include "tests/session/fixture.h"

namespace forge::session {
namespace {

using graph::Kind;
using graph::Node;

constexpr int kUsualSeeds = 6;
constexpr int kSteps = 120;
constexpr auto kAuthors = std::to_array({"ann", "bob", "cy", "di"});
constexpr auto kClaims = std::to_array({"size = 1",
                                        "size = 2",
                                        "size = 3",
                                        "size < 3",
                                        "lag = 100.0 ms",
                                        "lag = 100.4 ms",
                                        "lag = 200.0 ms",
                                        "ready",
                                        "not ready",
                                        "load.min = 5",
                                        "load.max = 2",
                                        "rms[layer=*] = 1",
                                        "rms[layer=2] = 1",
                                        "rms[layer=2] = 4",
                                        "a > b",
                                        "b > c",
                                        "c > a",
                                        "a + b = 10",
                                        "a = 7",
                                        "b = 5"});

int Seeds() {
  const char* seeds = std::getenv("FORGE_TEST_SEEDS");
  return seeds == nullptr ? kUsualSeeds : std::stoi(seeds);
}

class RandomTest : public EngineTest, public ::testing::WithParamInterface<int> {
 protected:
  void Edit() {
    const size_t choice = model_.size() < 3 ? 0 : Below(100);
    if (choice < 35) return AddBatch();
    const Node belief = Below(model_.size());
    if (choice < 50) return ToggleRetraction(belief);
    if (choice < 60) return SetConfidence(belief);
    if (choice < 68) return Link(belief);
    if (choice < 73) return Unlink(belief);
    if (choice < 77) return Replace(belief);
    if (choice < 82) return (void)Do(&Engine::UpdateBelief, Named(belief) + "claims { " + Claim() + "}");
    if (choice < 85) return (void)Do(&Engine::UpdateSettings, Setting());
    if (choice < 88) return (void)Do(&Engine::CheckBelief, "belief " + Said("OBSERVATION", "supposed", Claim()));
    Decide(belief);
  }

  void ExpectTheModelsGraph() {
    const auto listed = Do(&Engine::ListBeliefs, "page_size: 1000");
    const std::vector<graph::NaiveGraph::Derived> derived = model_.Derive();
    ASSERT_EQ(listed.beliefs_size(), model_.size());
    for (Node node = 0; node < model_.size(); ++node) {
      const v1::Belief& belief = listed.beliefs(node);
      SCOPED_TRACE(belief.id());
      EXPECT_NEAR(belief.confidence(), derived[node].confidence, 1e-9);
      EXPECT_EQ(belief.depth(), derived[node].depth);
      EXPECT_EQ(belief.state() == v1::BELIEF_STATE_COLLAPSED, derived[node].collapsed);
      EXPECT_EQ(belief.state() == v1::BELIEF_STATE_RETRACTED, model_.retracted(node));
      std::set<std::string> edges;
      for (const v1::Dependency& edge : belief.depends_on()) {
        edges.insert(EdgeText(edge.id(), edge.type(), edge.label(), edge.strength()));
      }
      std::set<std::string> expected;
      for (const graph::Edge& edge : model_.premises(node)) expected.insert(EdgeText(edge));
      EXPECT_EQ(edges, expected);
    }
  }

  void ExpectSoundContradictionsAndVerdicts() {
    const double threshold = Do(&Engine::UpdateSettings).settings().threshold();
    std::set<Node> critical;
    bool any_active = false;
    for (const auto open = Do(&Engine::ListContradictions, "page_size: 1000");
         const auto& one : open.contradictions()) {
      const bool active = one.status() == v1::CONTRADICTION_STATUS_ACTIVE;
      any_active = any_active || active;
      for (const v1::BeliefSummary& member : one.beliefs()) {
        EXPECT_TRUE(member.state() == v1::BELIEF_STATE_LIVE && graph::AtLeast(member.confidence(), threshold))
            << one.id();
        if (active && one.severity() == v1::SEVERITY_CRITICAL) critical.insert(std::stoi(member.id().substr(1)));
      }
    }
    for (const char* author : kAuthors) {
      const v1::Verdict calm = any_active ? v1::VERDICT_WARN : v1::VERDICT_PROCEED;
      EXPECT_EQ(Do(&Engine::UpdateSettings, fmt::format("options {{ author: '{}' }}", author)).outcome().verdict(),
                RestsOn(author, critical) ? v1::VERDICT_HALT : calm)
          << author;
    }
  }

  // It may still note that an observation is outdated, by way of another than the one that first showed it.
  void ExpectARescanToFindNothing() {
    const v1::ScanSessionResponse scan = Do(&Engine::ScanSession);
    EXPECT_EQ(scan.total_reread(), 0);
    EXPECT_EQ(scan.outcome().total_opened() + scan.outcome().total_closed(), 0) << scan.outcome().DebugString();
  }

  size_t Below(size_t end) { return random_() % end; }

 private:
  static std::string Id(Node node) { return "n" + std::to_string(node); }
  static std::string Named(Node node) { return "belief_id: '" + Id(node) + "' "; }
  static std::string Label(uint16_t label) { return label == 0 ? "" : "way" + std::to_string(label); }
  static std::string EdgeText(const std::string& id, int type, const std::string& label, double strength) {
    return fmt::format("depends_on {{ id: '{}' type: {} label: '{}' strength: {} }} ", id, type, label, strength);
  }
  static std::string EdgeText(const graph::Edge& edge) {
    return EdgeText(Id(edge.target), static_cast<int>(edge.type), Label(edge.label), edge.strength);
  }

  std::string Claim() { return fmt::format("claims: '{}' ", kClaims[Below(kClaims.size())]); }
  double Confidence() { return std::to_array({0.0, 0.4, 0.7, 0.9, 1.0})[Below(5)]; }
  graph::Edge EdgeTo(Node target) {
    return {target, static_cast<graph::EdgeType>(1 + Below(6)), static_cast<uint16_t>(Below(3)), (1 + Below(4)) / 4.0};
  }
  std::string Setting() {
    if (Below(2) == 0) return fmt::format("threshold: {}", Confidence());
    return fmt::format("{}_patterns: {}", Below(3) == 0 ? "disable" : "enable", 1 + Below(6));
  }

  // Adds a belief with edges to older ones to the model, and returns its fields.
  std::string Invent(const std::string& author) {
    const auto node = static_cast<Node>(model_.size());
    const Kind kind = Below(3) == 0 ? Kind::kObservation : static_cast<Kind>(1 + Below(5));
    const std::optional<double> stated = Below(4) == 0 ? std::optional(Confidence()) : std::nullopt;
    std::string text = fmt::format("id: '{}' statement: 'note' kind: {} ", Id(node), static_cast<int>(kind));
    if (stated) text += fmt::format("confidence: {} ", *stated);
    if (kind != Kind::kAction || Below(3) == 0) text += Claim();
    if (kind == Kind::kAction) text += fmt::format("read_only: {} ", Below(2) == 0);
    if (kind == Kind::kAction && Below(2) == 0) text += "affects: 'size' ";
    if (kind == Kind::kObservation && revision_ > 0 && Below(8) == 0) {
      text += fmt::format("observed_at_revision: {} ", Below(revision_));
    }
    std::vector<graph::Edge> edges;
    for (size_t count = node == 0 ? 0 : Below(3); count > 0; --count) {
      text += EdgeText(edges.emplace_back(EdgeTo(node - 1 - Below(std::min<size_t>(node, 8)))));
    }
    model_.Add(kind, stated, edges);
    authors_.push_back(author);
    return text;
  }

  void AddBatch() {
    const std::string author = kAuthors[Below(kAuthors.size())];
    const auto first = static_cast<Node>(model_.size());
    std::vector<std::string> items(1 + Below(2));
    for (std::string& item : items) item = Invent(author);
    const auto last = static_cast<Node>(model_.size() - 1);
    if (Below(2) == 0 && !model_.Below(last).contains(first)) {
      const graph::Edge forward = EdgeTo(last);
      model_.Link(first, forward);
      items.front() += EdgeText(forward);
    }
    revision_ = Do(&Engine::AddBeliefs,
                   fmt::format("beliefs {{ {} }} options {{ author: '{}' }}", fmt::join(items, "} beliefs {"), author))
                    .revision();
  }

  void ToggleRetraction(Node belief) {
    if (model_.retracted(belief)) {
      Restore(Id(belief));
      model_.Restore(belief);
    } else {
      Retract(Id(belief));
      model_.Retract(belief);
      if (Below(3) > 0) retracted_.push_back(belief);
    }
    if (!retracted_.empty() && Below(2) == 0) {
      Restore(Id(retracted_.front()));
      model_.Restore(retracted_.front());
      retracted_.erase(retracted_.begin());
    }
  }

  void SetConfidence(Node belief) {
    const double confidence = Confidence();
    Do(&Engine::UpdateBelief, Named(belief) + fmt::format("confidence: {}", confidence));
    model_.SetConfidence(belief, confidence);
  }

  void Link(Node belief) {
    const graph::Edge edge = EdgeTo(Below(model_.size()));
    const std::string request = "edges { " + Named(belief) + EdgeText(edge) + "}";
    if (model_.Below(edge.target).contains(belief)) {
      EXPECT_THAT(Try(&Engine::AddDependencies, request), Fails(v1::ERROR_REASON_CYCLE, Id(belief)));
    } else {
      Do(&Engine::AddDependencies, request);
      model_.Link(belief, edge);
    }
  }

  void Unlink(Node belief) {
    const std::vector<graph::Edge> edges = model_.premises(belief);
    if (edges.empty()) return;
    const graph::Edge edge = edges[Below(edges.size())];
    Do(&Engine::RemoveDependency,
       Named(belief) + fmt::format("depends_on_id: '{}' label: '{}'", Id(edge.target), Label(edge.label)));
    model_.Unlink(belief, edge.target, edge.label);
  }

  void Replace(Node old) {
    if (model_.retracted(old)) return;
    const auto successor = static_cast<Node>(model_.size());
    const std::string fields = Invent("ann");
    const bool move = !model_.Below(successor).contains(old);
    Do(&Engine::ReplaceBelief,
       Named(old) + fmt::format("successor {{ {} }} move_dependents: {} options {{ author: 'ann' }}", fields, move));
    model_.Retract(old);
    for (Node node = 0; move && node < successor; ++node) {
      for (graph::Edge edge : model_.premises(node)) {
        if (edge.target != old) continue;
        model_.Unlink(node, std::exchange(edge.target, successor), edge.label);
        model_.Link(node, edge);
      }
    }
  }

  // Does something to a contradiction, which may well be in the wrong state for it.
  void Decide(Node belief) {
    const auto allowed = [](const absl::Status& status) {
      EXPECT_TRUE(status.ok() || DetailsOf(status).reason == v1::ERROR_REASON_WRONG_STATE) << status;
    };
    const auto all = Do(&Engine::ListContradictions, "include_closed: true page_size: 1000").contradictions();
    if (all.empty() || Below(6) == 0) {
      const std::string report =
          fmt::format("belief_ids: ['{}', '{}'] description: 'seen'", Id(belief), Id((belief + 1) % model_.size()));
      return allowed(Try(&Engine::ReportContradiction, report).status());
    }
    const v1::Contradiction& chosen = all[Below(all.size())];
    const std::string request = "contradiction_id: '" + chosen.id() + "' reason: 'why not' ";
    const size_t choice = Below(5);
    if (choice == 0) return allowed(Try(&Engine::InvestigateContradiction, request).status());
    if (choice == 1) return allowed(Try(&Engine::ReopenContradiction, request).status());
    if (choice == 2) return (void)Do(&Engine::IgnoreContradiction, request);
    if (choice == 3) return (void)Do(&Engine::ResolveContradiction, request);
    Do(&Engine::ResolveContradiction, request + "retract_belief_id: '" + chosen.belief_ids(0) + "'");
    model_.Retract(std::stoi(chosen.belief_ids(0).substr(1)));
  }

  // Whether a belief of the author's is one of these, or rests on one through beliefs that are not retracted.
  bool RestsOn(const std::string& author, std::set<Node> touched) const {
    for (size_t before = 0; before != touched.size();) {
      before = touched.size();
      for (Node node = 0; node < model_.size(); ++node) {
        for (const graph::Edge& edge : model_.premises(node)) {
          if (!model_.retracted(node) && touched.contains(edge.target)) touched.insert(node);
        }
      }
    }
    return std::ranges::any_of(touched, [&](Node node) { return authors_[node] == author; });
  }

  std::mt19937 random_{static_cast<uint32_t>(GetParam())};
  graph::NaiveGraph model_;
  std::vector<std::string> authors_;
  std::vector<Node> retracted_;  // To be restored soon.
  uint64_t revision_ = 0;        // Or lower.
};

TEST_P(RandomTest, EditsMatchTheModelAndARescanOrARestartChangesNothing) {
  for (int step = 1; step <= kSteps && !HasFailure(); ++step) {
    SCOPED_TRACE("step " + std::to_string(step));
    ++seconds_;
    Edit();
    ExpectSoundContradictionsAndVerdicts();
    if (Below(3) == 0) ExpectARescanToFindNothing();
    if (step % 5 == 0) ExpectTheModelsGraph();
    if (step % 30 == 0) {
      const std::string before = Snapshot();
      Restart();
      EXPECT_EQ(Snapshot(), before);
    }
  }
  // A long run has seeds that meet no conflict. The usual few must, or they would show little.
  if (GetParam() < kUsualSeeds) {
    EXPECT_GT(Do(&Engine::ListContradictions, "include_closed: true").total(), 0);
  }
  if (HasFailure()) std::cerr << Do(&Engine::ListHistory, "page_size: 1000").DebugString();
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomTest, ::testing::Range(0, Seeds()));

using ThreadsTest = EngineTest;

// Meant for ThreadSanitizer too. Two threads send each write, as a retry that races its original would.
TEST_F(ThreadsTest, NothingIsLostOrDoubledThroughRetriesEvictionsAndAFault) {
  constexpr int kWriters = 4;
  constexpr int kWrites = 40;
  constexpr int kCommits = kWriters * kWrites;
  std::atomic<int> acknowledged = 0;
  const auto write = [&](int writer) {
    std::vector<std::string> ids;
    for (int count = 0; count < kWrites;) {
      const auto reply =
          Try(&Engine::AddBelief, fmt::format("session: 's{}' belief {} options {{ request_id: '{}-{}' }}", count % 2,
                                              Said("OBSERVATION", fmt::format("w{}n{}", writer, count),
                                                   fmt::format("claims: 'size[run={}] = {}'", count, writer)),
                                              writer, count));
      if (!reply.ok()) {
        EXPECT_THAT(reply, Fails(v1::ERROR_REASON_OUTCOME_UNKNOWN, ""));
        disk_.Heal();
        EXPECT_TRUE(testing::AwaitRecovery(*log_));
        continue;
      }
      ids.push_back(reply->belief().id());
      ++count;
      if (++acknowledged == kCommits / 2) disk_.FailSyncs();
    }
    return ids;
  };
  auto watcher = std::async(std::launch::async, [&] {
    std::map<std::string, uint64_t> reached;
    int commits = 0;
    const auto request = Parse<v1::WatchRequest>("session: '' all_sessions: true from_revision: 1");
    const Call call{.deadline = std::chrono::system_clock::now() + std::chrono::minutes(2)};
    return engine_->Watch(request, call, [&](const v1::WatchResponse& message) {
      if (message.started()) return true;
      EXPECT_EQ(message.session().revision(), ++reached[message.session().name()]);
      return ++commits < kCommits;
    });
  });
  auto reader = std::async(std::launch::async, [&] {
    for (uint64_t seen = 0; acknowledged < 2 * kCommits;) {
      if (const auto status = Try(&Engine::GetSessionStatus, "session: 's0'"); status.ok()) {
        EXPECT_GE(status->revision(), std::exchange(seen, status->revision()));
        EXPECT_EQ(status->total_beliefs(), status->revision());
      }
      seconds_ += 3600;
      engine_->EvictIdle();
    }
  });
  std::vector<std::future<std::vector<std::string>>> writers;
  for (int thread = 0; thread < 2 * kWriters; ++thread)
    writers.push_back(std::async(std::launch::async, write, thread / 2));

  for (size_t pair = 0; pair < writers.size(); pair += 2) EXPECT_EQ(writers[pair].get(), writers[pair + 1].get());
  reader.get();
  EXPECT_THAT(watcher.get(), Fails(v1::ERROR_REASON_CANCELLED, "has gone"));
  Restart();
  for (const char* session : {"session: 's0'", "session: 's1'"}) {
    const auto status = Do(&Engine::GetSessionStatus, session);
    EXPECT_EQ(status.total_beliefs(), kCommits / 2);
    EXPECT_EQ(status.revision(), kCommits / 2);
    EXPECT_EQ(status.total_open_contradictions(), kWrites / 2 * kWriters * (kWriters - 1) / 2);
  }
}

}  // namespace
}  // namespace forge::session
