#include "tests/daemon/traffic.h"

#include <array>
#include <atomic>
#include <mutex>
#include <random>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "tests/support/process.h"

namespace forge::testing {
namespace {

using namespace std::chrono_literals;

constexpr int kWriters = 16;
// Added to each session once the writers have finished. A watcher stops there.
constexpr char kLastStatement[] = "Closed the case";

Json RequestFor(const Write& write) {
  Json request = {
      {"session", write.session}, {"options", {{"request_id", write.statements[0]}}}, {"omit_results", true}};
  // Actions without ids: were a retry applied twice, nothing would fold the two together.
  for (const std::string& statement : write.statements) {
    request["beliefs"].push_back({{"kind", "BELIEF_KIND_ACTION"}, {"statement", statement}});
  }
  return request;
}

Sighting FromBelief(const std::string& session, const Json& belief) {
  return {session, Number(belief["revision"]), belief["id"], belief["statement"]};
}

// A client's connection, which after a failure may be to the next daemon.
struct Seat {
  size_t daemon = 0;
  bool roams = false;
  Connection client;
};

class Traffic {
 public:
  explicit Traffic(Victim& victim) : victim_(victim), addresses_(victim.addresses()) {}

  Record Run(int faults, uint32_t seed) {
    const std::vector<std::string>& both = kTrafficSessions;
    record_.writers.resize(kWriters);
    record_.watchers = {{both}, {both}, {{both[0]}}, {{both[1]}}};
    std::vector<std::jthread> watchers;
    std::vector<std::jthread> others;
    const auto start = [this](std::vector<std::jthread>& threads, auto work, size_t count) {
      for (size_t number = 0; number < count; ++number) {
        threads.emplace_back([this, work, number] { Guard([&] { (this->*work)(number); }); });
      }
    };
    start(others, &Traffic::KeepWriting, kWriters);
    start(others, &Traffic::KeepReading, addresses_.size());
    start(watchers, &Traffic::KeepWatching, record_.watchers.size());
    Guard([&] { CauseFaults(faults, seed); });

    finishing_ = true;
    if (abandoned_) victim_.KillAll();
    others.clear();
    if (!abandoned_) Guard([&] { WriteTheEnd(); });
    if (abandoned_) victim_.KillAll();
    watchers.clear();
    if (!abandoned_) Guard([&] { TakeStock(); });
    return std::move(record_);
  }

 private:
  // The first failure ends the run.
  void Guard(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      if (!abandoned_.exchange(true)) record_.failure = error.what();
    }
  }

  void CauseFaults(int faults, uint32_t seed) {
    std::mt19937 random(seed);
    for (int fault = 0; fault < faults; ++fault) {
      const int enough = acknowledged_ + 1 + static_cast<int>(random() % 100);
      const std::array<uint64_t, 2> before = {reached_[0], reached_[1]};
      const auto moved_on = [&] {
        return acknowledged_ >= enough && reached_[0] > before[0] && reached_[1] > before[1];
      };
      if (!Eventually([&] { return abandoned_ || moved_on(); })) throw std::runtime_error("stuck:\n" + victim_.log());
      if (abandoned_) return;
      victim_.Suffer(random);
    }
  }

  Seat SeatAt(size_t daemon, bool roams) const {
    return {daemon, roams, Connection(addresses_[daemon % addresses_.size()])};
  }

  void Reconnect(Seat& seat, const Reply& failure) const {
    if (failure.code != "UNAVAILABLE" || abandoned_) throw std::runtime_error((std::ostringstream() << failure).str());
    std::this_thread::sleep_for(20ms);
    seat = SeatAt(seat.daemon + (seat.roams ? 1 : 0), seat.roams);
  }

  Json Insist(Seat& seat, const Write& write, int& attempts) const {
    while (true) {
      ++attempts;
      const Reply reply = seat.client.Try("AddBeliefs", RequestFor(write));
      if (reply.ok()) return reply.body;
      Reconnect(seat, reply);
    }
  }

  // Each session has a writer that stays with each daemon, whatever befalls it.
  void KeepWriting(size_t writer) {
    const size_t session = writer % kTrafficSessions.size();
    const size_t daemon = writer / kTrafficSessions.size();
    Seat seat = SeatAt(daemon, daemon >= addresses_.size());
    std::vector<Write>& writes = record_.writers[writer];
    while (!finishing_ && !abandoned_) {
      Write write{.session = kTrafficSessions[session]};
      for (size_t part = 0; part <= writes.size() % 3; ++part) {
        write.statements.push_back(
            (std::ostringstream() << "Ran job-" << writer << "-" << writes.size() << "-" << part).str());
      }
      write.reply = Insist(seat, write, write.attempts);
      reached_[session] = Number(write.reply["revision"]);
      ++acknowledged_;
      writes.push_back(std::move(write));
    }
  }

  void WriteTheEnd() {
    Seat seat = SeatAt(0, true);
    for (const std::string& session : kTrafficSessions) {
      Write last{session, {kLastStatement}};
      last.reply = Insist(seat, last, last.attempts);
      record_.writers.push_back({last});
    }
  }

  // One session is resumed by revision, and all of them by positions.
  void KeepWatching(size_t watcher) {
    Seat seat = SeatAt(watcher, true);
    Watched& watched = record_.watchers[watcher];
    const std::vector<std::string>& sessions = watched.sessions;
    std::map<std::string, uint64_t> reached;  // By uid.
    for (size_t ended = 0; ended < sessions.size();) {
      Json request = {{"from_revision", 1}, {"all_sessions", sessions.size() > 1}};
      if (sessions.size() == 1) request["session"] = sessions[0];
      for (const auto& [uid, revision] : reached) {
        if (sessions.size() == 1) request["from_revision"] = revision + 1;
        if (sessions.size() > 1) request["after"].push_back({{"session_uid", uid}, {"revision", revision}});
      }
      const std::unique_ptr<Stream> stream = seat.client.Open("Watch", request);
      std::optional<Json> message;
      while (ended < sessions.size() && (message = stream->Read())) {
        watched.connections += (*message)["started"] == true;
        for (const Json& event : (*message)["events"]) {
          const Json& session = (*message)["session"];
          watched.beliefs.push_back(
              {session["name"], Number(event["revision"]), event["belief_ids"][0], event["statement"]});
          reached[session["uid"]] = Number(session["revision"]);
          ended += event["statement"] == kLastStatement;
        }
      }
      if (!message) Reconnect(seat, stream->Finish());
    }
  }

  // The newest beliefs are the ones that may not be on disk yet.
  void KeepReading(size_t daemon) {
    Seat seat = SeatAt(daemon, false);
    for (size_t turn = 0; !finishing_ && !abandoned_; ++turn) {
      const std::string& session = kTrafficSessions[turn % kTrafficSessions.size()];
      const uint64_t known = reached_[turn % kTrafficSessions.size()];
      const Reply reply = seat.client.Try(
          "ListBeliefs", {{"session", session}, {"order", "BELIEF_ORDER_LATEST_FIRST"}, {"page_size", 3}});
      if (!reply.ok() && reply.code != "NOT_FOUND") {
        Reconnect(seat, reply);
        continue;
      }
      const uint64_t shown = reply.ok() ? Number(reply.body["revision"]) : 0;
      const std::lock_guard lock(reads_mutex_);
      if (shown < known) {
        record_.stale_reads.push_back(session + " at " + std::to_string(shown) + ", after " + std::to_string(known));
      }
      if (!reply.ok()) continue;
      for (const Json& belief : reply.body["beliefs"]) record_.read.push_back(FromBelief(session, belief));
    }
  }

  void TakeStock() {
    victim_.KillAll();
    victim_.StartAll();
    Seat seat = SeatAt(0, true);
    for (const std::string& session : kTrafficSessions) {
      for (const Json& belief : seat.client.ListAll("ListBeliefs", {{"session", session}}, "beliefs")) {
        record_.kept[session].push_back(FromBelief(session, belief));
      }
    }
    for (std::vector<Write>& writes : record_.writers) {
      int attempts = 0;
      for (Write& write : writes) write.reply_to_repeat = Insist(seat, write, attempts);
    }
  }

  Victim& victim_;
  const std::vector<std::string> addresses_;
  Record record_;  // Each client has its own part, but for the readers.
  std::mutex reads_mutex_;
  std::array<std::atomic<uint64_t>, 2> reached_{};  // A recent acknowledged revision of each session.
  std::atomic<int> acknowledged_ = 0;
  std::atomic<bool> finishing_ = false;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, const Sighting& sighting) {
  return out << sighting.session << "@" << sighting.revision << " " << sighting.id << " " << sighting.statement;
}

Record RunTraffic(Victim& victim, int faults, uint32_t seed) { return Traffic(victim).Run(faults, seed); }

}  // namespace forge::testing
