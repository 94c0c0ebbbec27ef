#include "server/gate/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <map>
#include <vector>

#include "server/base/mutex.h"
#include "server/engine/engine.h"

namespace forge::gate {
namespace {

using prometheus::MetricFamily;

MetricFamily Counter(std::string name, std::string help, uint64_t value) {
  MetricFamily family{std::move(name), std::move(help), prometheus::MetricType::Counter};
  family.metric.emplace_back().counter.value = static_cast<double>(value);
  return family;
}

MetricFamily Gauge(std::string name, std::string help, uint64_t value) {
  MetricFamily family{std::move(name), std::move(help), prometheus::MetricType::Gauge};
  family.metric.emplace_back().gauge.value = static_cast<double>(value);
  return family;
}

// Asks the engine at each scrape.
class EngineMetrics : public prometheus::Collectable {
 public:
  explicit EngineMetrics(const session::Engine& engine) : engine_(engine) {}

  std::vector<MetricFamily> Collect() const override {
    const session::EngineStats stats = engine_.stats();
    MetricFamily build = Gauge("forge_build_info", "The daemon's version.", 1);
    build.metric[0].label.push_back({"version", FORGE_VERSION});
    return {
        build,
        Gauge("forge_writable", "1 while writes are taken, 0 during a storage fault.", engine_.Health().ok() ? 1 : 0),
        Counter("forge_commits_total", "Commits made.", stats.commits),
        Counter("forge_beliefs_added_total", "Beliefs added.", stats.beliefs_added),
        Counter("forge_contradictions_opened_total", "Contradictions opened.", stats.contradictions_opened),
        Counter("forge_retries_answered_total", "Retries given their first outcome.", stats.retries_answered),
        Counter("forge_session_loads_total", "Sessions read into memory.", stats.session_loads),
        Counter("forge_session_evictions_total", "Sessions dropped from memory.", stats.session_evictions),
        Gauge("forge_sessions_in_memory", "Sessions in memory.", stats.sessions_in_memory),
        Gauge("forge_session_memory_bytes", "Their estimated size.", stats.memory_bytes),
        Gauge("forge_watchers", "Open watches.", stats.watchers),
    };
  }

 private:
  const session::Engine& engine_;
};

class PrometheusMetrics : public Metrics {
 public:
  PrometheusMetrics(const std::string& address, const session::Engine& engine)
      : engine_metrics_(std::make_shared<EngineMetrics>(engine)), exposer_(address) {
    exposer_.RegisterCollectable(engine_metrics_);
    exposer_.RegisterCollectable(registry_);
  }

  void RecordCall(std::string_view method, absl::StatusCode code, std::chrono::duration<double> time) override {
    const Series series = Find(method, code);
    series.calls->Increment();
    series.seconds->Observe(time.count());
  }

 private:
  struct Series {
    prometheus::Counter* calls = nullptr;
    prometheus::Histogram* seconds = nullptr;
  };

  // A family can look up its labels itself, but allocates a new series each time to do so.
  Series Find(std::string_view method, absl::StatusCode code) {
    const MutexLock lock(mutex_);
    Series& series = series_[{std::string(method), code}];
    if (series.calls == nullptr) {
      const prometheus::Histogram::BucketBoundaries buckets = {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005,
                                                               0.01,   0.05,    0.25,   1,     5,      30};
      series.calls = &calls_.Add({{"method", std::string(method)}, {"code", absl::StatusCodeToString(code)}});
      series.seconds = &seconds_.Add({{"method", std::string(method)}}, buckets);
    }
    return series;
  }

  const std::shared_ptr<EngineMetrics> engine_metrics_;
  const std::shared_ptr<prometheus::Registry> registry_ = std::make_shared<prometheus::Registry>();
  prometheus::Family<prometheus::Counter>& calls_ =
      prometheus::BuildCounter().Name("forge_calls_total").Help("Calls finished.").Register(*registry_);
  prometheus::Family<prometheus::Histogram>& seconds_ =
      prometheus::BuildHistogram().Name("forge_call_seconds").Help("Time taken by calls.").Register(*registry_);

  Mutex mutex_;
  std::map<std::pair<std::string, absl::StatusCode>, Series> series_ ABSL_GUARDED_BY(mutex_);

  prometheus::Exposer exposer_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Metrics>> Metrics::Serve(const std::string& address, const session::Engine& engine) {
  try {
    return std::make_unique<PrometheusMetrics>(address, engine);
  } catch (const std::runtime_error& error) {
    return absl::FailedPreconditionError("cannot serve metrics on " + address + ": " + error.what());
  }
}

}  // namespace forge::gate
