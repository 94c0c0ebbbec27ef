#include "server/detect/rules/solver.h"

#include <z3++.h>

#include <array>
#include <charconv>
#include <cmath>
#include <memory>
#include <numeric>
#include <string>

#include "server/base/mutex.h"

namespace forge::detect {
namespace {

// Z3's own count of work bounds a search among cases, but takes a step of arithmetic for one however long its numbers.
constexpr unsigned kResourceLimit = 2'000'000;
constexpr unsigned kMostMilliseconds = 150;

struct Engine {
  Engine() {
    solver.set("rlimit", kResourceLimit);
    solver.set("timeout", kMostMilliseconds);
  }

  z3::context context;
  z3::solver solver{context, z3::solver::simple()};
};

// A context takes milliseconds and megabytes to make, so a few are kept between uses, and none is made until needed.
class Lease {
 public:
  Lease() {
    {
      const MutexLock lock(pool().mutex);
      if (!pool().idle.empty()) {
        engine_ = std::move(pool().idle.back());
        pool().idle.pop_back();
      }
    }
    if (engine_ == nullptr) engine_ = std::make_unique<Engine>();
    engine_->solver.push();
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() {
    engine_->solver.pop();
    const MutexLock lock(pool().mutex);
    if (pool().idle.size() < kMostIdle) pool().idle.push_back(std::move(engine_));
  }

  Engine* operator->() const { return engine_.get(); }

 private:
  static constexpr size_t kMostIdle = 2;
  struct Pool {
    Mutex mutex;
    std::vector<std::unique_ptr<Engine>> idle ABSL_GUARDED_BY(mutex);
  };
  // Never destroyed, since Z3 may have shut down first.
  static Pool& pool() {
    static auto* const shared = new Pool;
    return *shared;
  }

  std::unique_ptr<Engine> engine_;
};

// From decimal text: z3++ would cut a double to an integer, and 0.1 + 0.2 should be 0.3.
z3::expr Real(z3::context& context, double number) {
  std::array<char, 400> text{};
  std::to_chars(text.data(), text.data() + text.size() - 1, number, std::chars_format::fixed);
  return context.real_val(text.data());
}

z3::expr Translate(z3::context& context, const Inequality& inequality) {
  z3::expr sum = context.real_val(0);
  for (const auto& [variable, factor] : inequality.sum) {
    sum = sum +
          Real(context, factor) * context.constant(context.int_symbol(static_cast<int>(variable)), context.real_sort());
  }
  z3::expr inside = context.bool_val(true);
  if (std::isfinite(inequality.low)) {
    const z3::expr low = Real(context, inequality.low);
    inside = inequality.low_open ? sum > low : sum >= low;
  }
  if (std::isfinite(inequality.high)) {
    const z3::expr high = Real(context, inequality.high);
    inside = inside && (inequality.high_open ? sum < high : sum <= high);
  }
  return inequality.outside ? !inside : inside;
}

z3::expr Translate(z3::context& context, const Premise& premise) {
  z3::expr_vector all(context);
  for (const Disjunction& disjunction : premise) {
    z3::expr_vector any(context);
    for (const Inequality& inequality : disjunction) any.push_back(Translate(context, inequality));
    all.push_back(z3::mk_or(any));
  }
  return z3::mk_and(all);
}

}  // namespace

void PrepareSolver() { const Lease engine; }

Verdict FindCore(std::span<const Premise> premises, const Premise& laws, size_t& checks,
                 const std::function<bool()>& out_of_time) {
  if (checks == 0 || out_of_time()) return {.unknown = true};
  const Lease engine;
  z3::context& context = engine->context;
  engine->solver.add(Translate(context, laws));
  std::vector<z3::expr> switches;
  for (const Premise& premise : premises) {
    switches.push_back(context.bool_const(("p" + std::to_string(switches.size())).c_str()));
    engine->solver.add(z3::implies(switches.back(), Translate(context, premise)));
  }
  bool unknown = false;
  const auto impossible = [&](const std::vector<size_t>& chosen) {
    z3::expr_vector assumed(context);
    for (const size_t premise : chosen) assumed.push_back(switches[premise]);
    unknown = unknown || checks == 0 || out_of_time();
    if (unknown) return false;
    --checks;
    const z3::check_result result = engine->solver.check(assumed);
    unknown = result == z3::unknown;
    return result == z3::unsat;
  };

  std::vector<size_t> core(premises.size());
  std::iota(core.begin(), core.end(), 0);
  if (!impossible(core)) return {.unknown = unknown};
  // Z3's own core may lie among the others, and depends on its history. So keep the others that can hold together...
  core.clear();
  for (size_t premise = 1; premise < premises.size(); ++premise) {
    core.push_back(premise);
    if (impossible(core)) core.pop_back();
  }
  core.insert(core.begin(), 0);
  if (!impossible(core)) return {.unknown = unknown};
  // ...and drop each that the conflict can do without.
  for (size_t at = core.size() - 1; at > 0; --at) {
    std::vector<size_t> fewer = core;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(at));
    if (impossible(fewer)) core = std::move(fewer);
  }
  return unknown ? Verdict{.unknown = true} : Verdict{std::move(core)};
}

}  // namespace forge::detect
