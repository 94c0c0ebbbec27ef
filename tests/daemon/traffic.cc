#include "tests/daemon/traffic.h"

#include <atomic>
#include <future>
#include <random>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "tests/support/daemon.h"

namespace forge::testing {
namespace {

using namespace std::chrono_literals;

constexpr int kWriters = 16;
const std::vector<std::string> kSessions = {"north", "south"};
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

class Traffic {
 public:
  Record Run(int kills, uint32_t seed) {
    std::vector<std::future<std::vector<Write>>> writers;
    std::vector<std::future<Watched>> watchers;
    std::future<std::vector<Sighting>> reader;
    // Declared after the futures, so that on any failure the clients give up before those wait for them.
    const absl::Cleanup abandon = [this] {
      abandoned_ = true;
      daemon_.Kill();
    };

    for (int writer = 0; writer < kWriters; ++writer) {
      writers.push_back(std::async(std::launch::async, &Traffic::KeepWriting, this, writer));
    }
    for (const auto& sessions : {kSessions, kSessions, {kSessions[0]}, {kSessions[1]}}) {
      watchers.push_back(std::async(std::launch::async, &Traffic::KeepWatching, this, sessions));
    }
    reader = std::async(std::launch::async, &Traffic::KeepReading, this);
    KeepKilling(kills, seed);

    finishing_ = true;
    Record record{.read = reader.get()};
    for (auto& writer : writers) record.writers.push_back(writer.get());
    for (const std::string& session : kSessions) {
      Write last{session, {kLastStatement}};
      Connection client(daemon_.address());
      Send(client, last);
      record.writers.push_back({last});
    }
    for (auto& watcher : watchers) record.watchers.push_back(watcher.get());
    daemon_.Restart();
    TakeStock(record);
    return record;
  }

 private:
  void KeepKilling(int kills, uint32_t seed) {
    std::mt19937 random(seed);
    for (int kill = 0; kill < kills; ++kill) {
      const int enough = acknowledged_ + 1 + static_cast<int>(random() % 100);
      if (!Eventually([&] { return acknowledged_ >= enough; })) throw std::runtime_error("stuck:\n" + daemon_.log());
      daemon_.Kill();
      // Now and then the next one dies too, somewhere in its recovery.
      if (random() % 4 == 0) {
        const Process doomed(daemon_.command());
        std::this_thread::sleep_for(1ms * (random() % 150));
      }
      daemon_.Start();
    }
  }

  void Reconnect(Connection& client, const Reply& failure) const {
    if (failure.code != "UNAVAILABLE" || abandoned_) throw std::runtime_error((std::ostringstream() << failure).str());
    std::this_thread::sleep_for(20ms);
    client = Connection(daemon_.address());
  }

  void Send(Connection& client, Write& write) {
    while (true) {
      ++write.attempts;
      const Reply reply = client.Try("AddBeliefs", RequestFor(write));
      write.reply = reply.body;
      if (reply.ok()) break;
      Reconnect(client, reply);
    }
    ++acknowledged_;
  }

  std::vector<Write> KeepWriting(int writer) {
    Connection client(daemon_.address());
    std::vector<Write> writes;
    while (!finishing_ && !abandoned_) {
      Write write{.session = kSessions[writer % kSessions.size()]};
      for (size_t part = 0; part <= writes.size() % 3; ++part) {
        write.statements.push_back(
            (std::ostringstream() << "Ran job-" << writer << "-" << writes.size() << "-" << part).str());
      }
      Send(client, write);
      writes.push_back(std::move(write));
    }
    return writes;
  }

  // One session is resumed by revision, and all of them by positions.
  Watched KeepWatching(const std::vector<std::string>& sessions) {
    Connection client(daemon_.address());
    Watched watched{sessions};
    std::map<std::string, uint64_t> reached;  // By uid.
    for (size_t ended = 0; ended < sessions.size();) {
      Json request = {{"from_revision", 1}, {"all_sessions", sessions.size() > 1}};
      if (sessions.size() == 1) request["session"] = sessions[0];
      for (const auto& [uid, revision] : reached) {
        if (sessions.size() == 1) request["from_revision"] = revision + 1;
        if (sessions.size() > 1) request["after"].push_back({{"session_uid", uid}, {"revision", revision}});
      }
      const std::unique_ptr<Stream> stream = client.Open("Watch", request);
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
      if (!message) Reconnect(client, stream->Finish());
    }
    return watched;
  }

  // The newest beliefs are the ones that may not be on disk yet.
  std::vector<Sighting> KeepReading() {
    Connection client(daemon_.address());
    std::vector<Sighting> read;
    for (size_t turn = 0; !finishing_ && !abandoned_; ++turn) {
      const std::string& session = kSessions[turn % kSessions.size()];
      const Reply reply =
          client.Try("ListBeliefs", {{"session", session}, {"order", "BELIEF_ORDER_LATEST_FIRST"}, {"page_size", 3}});
      if (reply.ok()) {
        for (const Json& belief : reply.body["beliefs"]) read.push_back(FromBelief(session, belief));
      } else if (reply.code != "NOT_FOUND") {
        Reconnect(client, reply);
      }
    }
    return read;
  }

  void TakeStock(Record& record) const {
    const Connection client(daemon_.address());
    for (const std::string& session : kSessions) {
      for (const Json& belief : client.ListAll("ListBeliefs", {{"session", session}}, "beliefs")) {
        record.kept[session].push_back(FromBelief(session, belief));
      }
    }
    for (std::vector<Write>& writes : record.writers) {
      for (Write& write : writes) write.reply_to_repeat = client.Call("AddBeliefs", RequestFor(write));
    }
  }

  Daemon daemon_;
  std::atomic<int> acknowledged_ = 0;
  std::atomic<bool> finishing_ = false;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, const Sighting& sighting) {
  return out << sighting.session << "@" << sighting.revision << " " << sighting.id << " " << sighting.statement;
}

Record RunTraffic(int kills, uint32_t seed) { return Traffic().Run(kills, seed); }

}  // namespace forge::testing
