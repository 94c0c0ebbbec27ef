// What follows from the log: retries, faults, watch, history, forks, exports, backups, and sessions leaving memory.
#include <condition_variable>
#include <future>
#include <mutex>

#include "absl/strings/str_replace.h"
#include "tests/session/fixture.h"

namespace forge::session {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

// A watch on a thread of its own. The thread blocks until each message is taken, as behind a slow reader.
class OpenWatch {
 public:
  OpenWatch(Engine& engine, const std::string& request, Call call = {}) {
    call.cancelled = [this] { return stopped_.load(); };
    end_ = std::async(std::launch::async, [this, &engine, request, call] {
      return engine.Watch(Parse<v1::WatchRequest>(request), call, [this](const v1::WatchResponse& message) {
        std::unique_lock lock(mutex_);
        message_ = message;
        changed_.notify_all();
        changed_.wait(lock, [this] { return !message_ || stopped_; });
        return !stopped_;
      });
    });
    opening_ = Next();
  }
  ~OpenWatch() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }

  const v1::WatchResponse& opening() const { return opening_; }
  absl::Status End() { return end_.get(); }

  v1::WatchResponse Next() {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, std::chrono::minutes(1), [this] { return message_.has_value(); })) {
      throw std::runtime_error("the watch sent nothing");
    }
    changed_.notify_all();
    return *std::exchange(message_, std::nullopt);
  }
  // "session@revision: summary of the first event"
  std::string NextLine() {
    const v1::WatchResponse message = Next();
    return message.session().name() + "@" + std::to_string(message.session().revision()) + ": " +
           message.events(0).summary();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<v1::WatchResponse> message_;
  std::atomic<bool> stopped_ = false;
  v1::WatchResponse opening_;
  std::future<absl::Status> end_;  // Last, so that the thread ends before the rest goes.
};

class LogTest : public EngineTest {
 protected:
  static std::string Note(const std::string& statement, const std::string& options = "") {
    return "belief " + Said("ACTION", statement) + "options { " + options + " } ";
  }
  void NoteIn(const std::string& session, const std::string& statement) {
    Do(&Engine::AddBelief, Note(statement) + "session: '" + session + "'");
  }

  // A session with a retraction, a checkpoint, settings, and contradictions both open and closed.
  void Investigate() {
    Add("OBSERVATION", "header size is 24 bytes", "", "request_id: 'secret-1' author: 'ann'");
    Observe("header size is 32 bytes");
    Add("INFERENCE", "the \"parser\" is naïve\\n", "depends_on { id: 'b2' strength: 0.3 label: 'x' }");
    Do(&Engine::CreateCheckpoint, "name: 'disputed'");
    Do(&Engine::ResolveContradiction, "contradiction_id: 'c1' reason: 'misread' retract_belief_id: 'b2'");
    Observe("header size is 48 bytes");
    Do(&Engine::UpdateSettings, "threshold: 0.6");
  }

  std::string Export() {
    std::string file;
    const absl::Status status = engine_->ExportSession(Parse<v1::ExportSessionRequest>(""), {}, [&](const auto& piece) {
      file += piece.data();
      return true;
    });
    EXPECT_TRUE(status.ok()) << status;
    return file;
  }
  absl::StatusOr<v1::ImportSessionResponse> Import(const std::string& file,
                                                   const std::string& first = "session: 'copy'") {
    constexpr size_t kPiece = 97;
    size_t sent = 0;
    v1::ImportSessionResponse response;
    const auto source = [&](v1::ImportSessionRequest* piece) {
      if (sent > file.size()) return false;
      *piece = sent == 0 ? Parse<v1::ImportSessionRequest>(first) : v1::ImportSessionRequest();
      piece->set_data(file.substr(std::exchange(sent, sent + kPiece), kPiece));
      return true;
    };
    FORGE_RETURN_IF_ERROR(engine_->ImportSession(source, {}, &response));
    return response;
  }
};

TEST_F(LogTest, ARetryGetsTheFirstReplyAcrossRestarts) {
  const auto first = Do(&Engine::AddBelief, Note("restarted it", "request_id: 'r1' expected_revision: 0"));
  Retract("b1");
  Restart();
  const auto retry =
      Do(&Engine::AddBelief, Note("restarted it", "request_id: 'r1' expected_revision: 0 seen_revision: 2"));
  EXPECT_EQ(retry.DebugString(), first.DebugString());
  EXPECT_EQ(Revision(), 2);
  EXPECT_EQ(engine_->stats().retries_answered, 1);
}

TEST_F(LogTest, ARequestIdServesOneRequest) {
  Do(&Engine::AddBelief, Note("restarted it", "request_id: 'r1'"));
  const auto reused = Fails(v1::ERROR_REASON_REQUEST_ID_REUSED, "r1");
  EXPECT_THAT(Try(&Engine::AddBelief, Note("stopped it", "request_id: 'r1'")), reused);
  EXPECT_THAT(Try(&Engine::AddBelief, Note("restarted it", "request_id: 'r1' author: 'bob'")), reused);
  Do(&Engine::RetractBelief, "belief_id: 'b1' options { request_id: 'r2' }");
  EXPECT_THAT(Try(&Engine::RestoreBelief, "belief_id: 'b1' options { request_id: 'r2' }"),
              Fails(v1::ERROR_REASON_REQUEST_ID_REUSED, "r2"));
}

TEST_F(LogTest, AStaleRevisionAborts) {
  Do(&Engine::AddBelief, Note("one"));
  EXPECT_THAT(Try(&Engine::AddBelief, Note("two", "expected_revision: 0")),
              Fails(v1::ERROR_REASON_STALE_REVISION, "at revision 1"));
  EXPECT_THAT(Try(&Engine::DeleteSession, "options { expected_revision: 2 }"),
              Fails(v1::ERROR_REASON_STALE_REVISION, "at revision 1"));
  EXPECT_EQ(Do(&Engine::AddBelief, Note("two", "expected_revision: 1")).revision(), 2);
}

TEST_F(LogTest, AFailedWriteIsAnErrorAndARetrySettlesIt) {
  Do(&Engine::AddBelief, Note("safe"));
  Ids stored = {"b1"};
  for (const auto fault :
       {&testing::FaultyDisk::FailSyncs, &testing::FaultyDisk::FillUp, &testing::FaultyDisk::LosePower}) {
    const std::string id = "b" + std::to_string(stored.size() + 1);
    const std::string request = Note("risky", "request_id: '" + id + "'");
    (disk_.*fault)();
    EXPECT_THAT(Try(&Engine::AddBelief, request), Fails(v1::ERROR_REASON_OUTCOME_UNKNOWN, "same request id"));
    EXPECT_FALSE(engine_->Health().ok());
    EXPECT_EQ(Beliefs(), stored);
    const uint64_t loads = engine_->stats().session_loads;
    EXPECT_THAT(Try(&Engine::AddBelief, request), Fails(v1::ERROR_REASON_OUTCOME_UNKNOWN, ""));
    EXPECT_EQ(Beliefs(), stored);
    EXPECT_EQ(engine_->stats().session_loads, loads);

    disk_.Heal();
    ASSERT_TRUE(testing::AwaitRecovery(*log_));
    EXPECT_EQ(Do(&Engine::AddBelief, request).belief().id(), id);
    stored.push_back(id);
    EXPECT_EQ(Beliefs(), stored);
  }
}

TEST_F(LogTest, AReadNeverShowsACommitThatThenFails) {
  Do(&Engine::AddBelief, Note("safe"));
  disk_.HoldSyncs();
  auto write = std::async(std::launch::async, [&] { return Try(&Engine::AddBelief, Note("doomed")); });
  disk_.AwaitHeldSync();
  std::promise<void> started;
  std::once_flag once;
  const Call call{.cancelled = [&] {
    std::call_once(once, [&] { started.set_value(); });
    return false;
  }};
  auto read = std::async(std::launch::async, [&] { return Do(&Engine::ListBeliefs, "", call); });
  started.get_future().wait();
  EXPECT_EQ(read.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  disk_.FailSyncs();
  disk_.ReleaseSyncs();
  EXPECT_THAT(write.get(), Fails(v1::ERROR_REASON_OUTCOME_UNKNOWN, ""));
  const v1::ListBeliefsResponse seen = read.get();
  EXPECT_THAT(IdsOf(seen.beliefs()), ElementsAre("b1"));
  EXPECT_EQ(seen.revision(), 1);
}

TEST_F(LogTest, AWriteThatIsCancelledHalfWayLeavesNothing) {
  Observe("header size is 24 bytes");
  const std::string before = Snapshot();
  int asked = 0;
  EXPECT_THAT(Try(&Engine::UpdateSettings, "threshold: 0.1", {.cancelled = [&] { return ++asked > 1; }}),
              Fails(v1::ERROR_REASON_CANCELLED, ""));
  EXPECT_EQ(Snapshot(), before);
  EXPECT_TRUE(absl::IsDeadlineExceeded(Try(&Engine::ScanSession, "", {.deadline = {}}).status()));
}

TEST_F(LogTest, ASlowWatcherHoldsUpNobodyAndMissesNothing) {
  OpenWatch watch(*engine_, "");
  EXPECT_TRUE(watch.opening().started());
  for (int note = 0; note < 50; ++note) NoteIn("s", "step");
  for (uint64_t revision = 1; revision <= 50; ++revision) EXPECT_EQ(watch.Next().session().revision(), revision);
  engine_->Shutdown();
  EXPECT_THAT(watch.End(), Fails(v1::ERROR_REASON_SHUTTING_DOWN, ""));
  EXPECT_THAT(Try(&Engine::ListBeliefs), Fails(v1::ERROR_REASON_SHUTTING_DOWN, ""));
}

TEST_F(LogTest, AWatchStartsNowOrWhereItIsTold) {
  NoteIn("s", "one");
  NoteIn("s", "two");
  OpenWatch now(*engine_, "");
  EXPECT_EQ(now.opening().positions(0).revision(), 2);
  const std::string uid = now.opening().positions(0).session_uid();
  NoteIn("s", "three");
  EXPECT_EQ(now.NextLine(), "s@3: added action b3: three");
  EXPECT_EQ(OpenWatch(*engine_, "from_revision: 2").NextLine(), "s@2: added action b2: two");
  EXPECT_EQ(OpenWatch(*engine_, "from_revision: 1 after { session_uid: '" + uid + "' revision: 2 }").NextLine(),
            "s@3: added action b3: three");
}

TEST_F(LogTest, AWatchFiltersByKindAndSeverity) {
  Investigate();
  EXPECT_THAT(OpenWatch(*engine_, "from_revision: 1 kinds: EVENT_KIND_BELIEF_RETRACTED").NextLine(),
              HasSubstr("s@5: retracted b2"));
  EXPECT_THAT(OpenWatch(*engine_, "from_revision: 1 min_severity: SEVERITY_MEDIUM").NextLine(),
              HasSubstr("s@2: opened c1 (Medium)"));
}

TEST_F(LogTest, AWatchOfAllSessionsSeesThemComeAndGoWithinItsPrefix) {
  OpenWatch watch(*engine_, "session: '' all_sessions: true", {.session_prefix = "team/"});
  NoteIn("other", "hidden");
  NoteIn("team/a", "one");
  const v1::Session first = watch.Next().session();
  EXPECT_EQ(first.name(), "team/a");
  Do(&Engine::ForkSession, "session: 'team/a' new_session: 'team/b'");
  EXPECT_EQ(watch.NextLine(), "team/b@1: added action b1: one");
  Do(&Engine::DeleteSession, "session: 'team/a'");
  NoteIn("team/a", "anew");
  EXPECT_EQ(watch.NextLine(), "team/a@1: the session was deleted");
  EXPECT_EQ(watch.NextLine(), "team/a@1: added action b1: anew");

  OpenWatch resumed(*engine_,
                    "session: 'team/a' from_revision: 1 after { session_uid: '" + first.uid() + "' revision: 1 }");
  EXPECT_EQ(resumed.NextLine(), "team/a@1: the session was deleted");
  EXPECT_EQ(resumed.NextLine(), "team/a@1: added action b1: anew");
}

TEST_F(LogTest, AWatchShowsAFailedCommitThatProvesToBeOnDisk) {
  NoteIn("s", "safe");
  OpenWatch watch(*engine_, "");
  disk_.FailSyncs();
  EXPECT_FALSE(Try(&Engine::AddBelief, Note("risky")).ok());
  disk_.Heal();
  ASSERT_TRUE(testing::AwaitRecovery(*log_));
  ASSERT_EQ(Revision(), 2);
  EXPECT_EQ(watch.NextLine(), "s@2: added action b2: risky");
}

TEST_F(LogTest, ALargeCommitIsWatchedInParts) {
  std::string batch;
  // More than the feed keeps, so the second reader has it read again.
  for (int item = 0; item < 1500; ++item) batch += "beliefs " + Said("ACTION", std::string(12'000, 'x'));
  Do(&Engine::AddBeliefs, batch);
  OpenWatch watch(*engine_, "from_revision: 1");
  OpenWatch filtered(*engine_, "from_revision: 1 kinds: EVENT_KIND_BELIEF_ADDED");
  for (OpenWatch* reader : {&watch, &filtered}) {
    int events = 0;
    for (bool more = true; more;) {
      const v1::WatchResponse part = reader->Next();
      EXPECT_LT(part.ByteSizeLong(), 64U << 10);
      for (const v1::Event& event : part.events()) EXPECT_EQ(event.belief_ids(0), "b" + std::to_string(++events));
      more = part.partial();
    }
    EXPECT_EQ(events, 1500);
  }
}

TEST_F(LogTest, WatchersAreLimited) {
  options_.limits.watchers = 1;
  Reload();
  const OpenWatch watch(*engine_, "");
  EXPECT_THAT(engine_->Watch(Parse<v1::WatchRequest>(""), {}, [](const auto&) { return false; }),
              Fails(v1::ERROR_REASON_LIMIT_EXCEEDED, "watchers"));
  EXPECT_EQ(engine_->stats().watchers, 1);
}

TEST_F(LogTest, HistoryPagesThroughTheMiddleOfACommit) {
  Investigate();
  const auto whole = Do(&Engine::ListHistory);
  ASSERT_EQ(whole.events_size(), 11);
  std::string token;
  for (const v1::Event& event : whole.events()) {
    const auto page = Do(&Engine::ListHistory, "page_size: 1 page_token: '" + token + "'");
    ASSERT_EQ(page.events_size(), 1);
    EXPECT_EQ(page.events(0).DebugString(), event.DebugString());
    token = page.next_page_token();
  }
  EXPECT_EQ(token, "");
  EXPECT_EQ(Do(&Engine::ListHistory, "from_revision: 7").events_size(), 1);
}

TEST_F(LogTest, AForkIsThePastAndThenGoesItsOwnWay) {
  Investigate();
  const std::string fork = "new_session: 'then' checkpoint: 'disputed' options { request_id: 'f1' }";
  const auto forked = Do(&Engine::ForkSession, fork);
  EXPECT_EQ(forked.revision(), 4);
  EXPECT_THAT(IdsOf(Do(&Engine::ListContradictions, "session: 'then'").contradictions()), ElementsAre("c1"));
  EXPECT_EQ(Do(&Engine::AddBelief, Note("something else", "request_id: 'secret-1'") + "session: 'then'").revision(), 5);
  Restart();
  EXPECT_EQ(Do(&Engine::ForkSession, fork).DebugString(), forked.DebugString());
  Do(&Engine::ForkSession, "new_session: 'now'");
  EXPECT_EQ(Snapshot("now"), Snapshot("s"));

  EXPECT_THAT(Try(&Engine::ForkSession, "new_session: 'now'"), Fails(v1::ERROR_REASON_ALREADY_EXISTS, "now"));
  EXPECT_THAT(Try(&Engine::ForkSession, "new_session: 'x' at_revision: 8"),
              Fails(v1::ERROR_REASON_INVALID_FIELD, "revision, 7"));
  EXPECT_THAT(Try(&Engine::ForkSession, "new_session: 'x' checkpoint: 'no'"),
              Fails(v1::ERROR_REASON_CHECKPOINT_NOT_FOUND, "no"));
  EXPECT_THAT(Try(&Engine::CreateCheckpoint, "name: 'disputed'"), Fails(v1::ERROR_REASON_ALREADY_EXISTS, "revision 4"));
  EXPECT_EQ(Do(&Engine::ListSessions).total(), 3);
}

TEST_F(LogTest, AnExportRestoresEverythingHoweverItWasSaved) {
  Investigate();
  const std::string file = Export();
  EXPECT_THAT(file, Not(HasSubstr("secret-1")));
  const std::string retried = "session: 'copy' options { request_id: 'i1' }";
  const v1::ImportSessionResponse imported = Import(file, retried).value();
  EXPECT_EQ(imported.total_beliefs(), 4);
  EXPECT_EQ(Snapshot("copy"), Snapshot("s"));
  EXPECT_EQ(Import(file, retried).value().DebugString(), imported.DebugString());
  EXPECT_THAT(Import(file), Fails(v1::ERROR_REASON_ALREADY_EXISTS, "copy"));

  const std::string saved = "\xEF\xBB\xBF" + absl::StrReplaceAll(file.substr(0, file.size() - 1), {{"\n", "\r\n\r\n"}});
  ASSERT_TRUE(Import(saved, "session: 'saved'").ok());
  EXPECT_EQ(Snapshot("saved"), Snapshot("s"));
}

TEST_F(LogTest, AnotherFileUnderTheSameRequestIdIsNoRetry) {
  Investigate();
  const std::string file = Export();
  const std::string retried = "session: 'copy' options { request_id: 'i1' }";
  ASSERT_TRUE(Import(file, retried).ok());
  EXPECT_THAT(Import(absl::StrReplaceAll(file, {{"misread", "mistook"}}), retried),
              Fails(v1::ERROR_REASON_REQUEST_ID_REUSED, "i1"));
  EXPECT_TRUE(Import(absl::StrReplaceAll(file, {{"\n", "\r\n"}}), retried).ok());
}

TEST_F(LogTest, AnImportCountsTowardsTheLimitOnMemory) {
  for (int note = 0; note < 60; ++note) NoteIn("s", "step");
  const std::string file = Export();
  Reload();
  size_t most = 0;
  size_t sent = 0;
  const auto source = [&](v1::ImportSessionRequest* piece) {
    if (sent == file.size()) return false;
    most = std::max(most, engine_->stats().memory_bytes);
    piece->set_session("copy");
    piece->set_data(file.substr(sent++, 1));
    return true;
  };
  v1::ImportSessionResponse response;
  ASSERT_TRUE(engine_->ImportSession(source, {}, &response).ok());
  EXPECT_GT(most, 30'000U);
  EXPECT_EQ(engine_->stats().memory_bytes, 0);
}

TEST_F(LogTest, ABadExportIsRefusedByLineAndLeavesNothing) {
  Investigate();
  const std::string file = Export();
  const auto refused = [](const char* words) { return Fails(v1::ERROR_REASON_INVALID_FIELD, words); };
  const auto altered = [&](const char* from, const char* to) {
    return Import(absl::StrReplaceAll(file, {{from, to}}));
  };
  EXPECT_THAT(Import(""), refused("header"));
  EXPECT_THAT(Import(file.substr(0, file.size() - 9)), refused("line 8"));
  EXPECT_THAT(Import(file.substr(0, file.rfind('\n', file.size() - 2))), refused("after 6 of 7"));
  EXPECT_THAT(Import(file + file.substr(file.find('\n'))), refused("only 7"));
  EXPECT_THAT(altered("\"forge_export\":2", "\"forge_export\":3"), refused("newer Forge"));
  EXPECT_THAT(altered("\"strength\":0.3", "\"strength\":\"NaN\""), refused("line 4"));
  EXPECT_THAT(altered("\"id\":\"b1\"", "\"id\":\"b9\""), refused("unknown belief \"b1\""));
  EXPECT_THAT(altered("\"c1\"", "\"c7\""), refused("out of turn"));
  EXPECT_THAT(altered("\"ann\"", "\"a\\u001b[2J\""), refused("control character"));
  EXPECT_THAT(altered("checkpoint_created", "belief_teleported"), refused("line 5"));
  EXPECT_THAT(altered(R"("checkpoint_created":{"name":"disputed"})",
                      R"("dependency_added":{"belief_id":"b2","depends_on":{"id":"b3","type":1}})"),
              refused("cycle"));
  EXPECT_EQ(Do(&Engine::ListSessions).total(), 1);
}

TEST_F(LogTest, ReplayKeepsOldReadingsAndARescanRenewsThem) {
  Observe("header size is 24 bytes");
  // As an older reader that made nothing of the statement would have recorded it.
  const std::string older = R"({"changes":[{"belief_added":{"belief":)"
                            R"({"id":"b2","kind":1,"statement":"header size is 32 bytes"}}}]})";
  ASSERT_TRUE(Import(absl::StrReplaceAll(Export(), {{"\"revision\":\"1\"", "\"revision\":\"2\""}}) + older).ok());
  EXPECT_THAT(Do(&Engine::GetBelief, "session: 'copy' belief_id: 'b2'").belief().read_as(), IsEmpty());
  const auto scanned = Do(&Engine::ScanSession, "session: 'copy'");
  EXPECT_EQ(scanned.total_scanned(), 2);
  EXPECT_EQ(scanned.total_reread(), 1);
  EXPECT_EQ(scanned.outcome().total_opened(), 1);
  Restart();
  EXPECT_FALSE(Do(&Engine::ScanSession, "session: 'copy'").outcome().changed());
}

TEST_F(LogTest, ADamagedSessionCanBeForkedBeforeTheDamageAndDeleted) {
  NoteIn("s", "sound");
  ASSERT_TRUE(log_->Wait(log_->Append(*log_->Find("s").value(), 2, "\x1a\x03\xfa\x07\x01", {}).value()).ok());
  Reload();
  EXPECT_THAT(Try(&Engine::ListBeliefs), Fails(v1::ERROR_REASON_DAMAGED_DATA, "revision 2"));
  Do(&Engine::ForkSession, "new_session: 'saved' at_revision: 1");
  EXPECT_EQ(Do(&Engine::ListBeliefs, "session: 'saved'").total(), 1);
  EXPECT_EQ(Do(&Engine::DeleteSession).revision(), 2);
}

TEST_F(LogTest, ARetriedDeletionSparesASuccessor) {
  NoteIn("s", "first life");
  const std::string deletion =
      "uid: '" + Do(&Engine::ListSessions).sessions(0).uid() + "' options { request_id: 'd1' }";
  EXPECT_EQ(Do(&Engine::DeleteSession, deletion).revision(), 1);
  EXPECT_THAT(Try(&Engine::DeleteSession), Fails(v1::ERROR_REASON_SESSION_NOT_FOUND, "\"s\""));
  NoteIn("s", "second life");
  Do(&Engine::DeleteSession, deletion);
  Restart();
  EXPECT_EQ(Get("b1").statement(), "second life");
}

TEST_F(LogTest, ABackupIsADataFolder) {
  EXPECT_THAT(Try(&Engine::CreateBackup), Fails(v1::ERROR_REASON_WRONG_STATE, "backup folder"));
  options_.backup_directory = folder_.path() / "backups";
  Reload();
  Investigate();
  const std::string before = Snapshot();
  EXPECT_THAT(Try(&Engine::CreateBackup, "name: '../out'"), Fails(v1::ERROR_REASON_INVALID_FIELD, "name"));
  const auto backup = Do(&Engine::CreateBackup);
  EXPECT_EQ(backup.path(), options_.backup_directory + "/20270115T080000.000Z");
  EXPECT_EQ(backup.total_sessions(), 1);
  NoteIn("s", "too late");

  engine_.reset();
  log_ = disk_.OpenLog({.directory = backup.path()}).value();
  Reload();
  EXPECT_EQ(Snapshot(), before);
}

TEST_F(LogTest, ACallersPrefixAndAuthorAreBinding) {
  for (const char* session : {"other", "team/a", "team/b"}) NoteIn(session, "one");
  const Call call{.author = "ann", .session_prefix = "team/"};
  const auto denied = Fails(v1::ERROR_REASON_ACCESS_DENIED, "");
  EXPECT_THAT(Try(&Engine::ListBeliefs, "session: 'other'", call), denied);
  EXPECT_THAT(Try(&Engine::DeleteSession, "session: 'other'", call), denied);
  EXPECT_THAT(Try(&Engine::ForkSession, "session: 'other' new_session: 'team/c'", call), denied);
  EXPECT_THAT(Try(&Engine::ForkSession, "session: 'team/a' new_session: 'out'", call), denied);
  EXPECT_THAT(Try(&Engine::CreateBackup, "", call), denied);
  EXPECT_EQ(Do(&Engine::AddBelief, Note("two", "author: 'bob'") + "session: 'team/a'", call).belief().author(), "ann");
  const auto first = Do(&Engine::ListSessions, "page_size: 1", call);
  EXPECT_EQ(first.total(), 2);
  EXPECT_EQ(Do(&Engine::ListSessions, "page_token: '" + first.next_page_token() + "'", call).sessions(0).name(),
            "team/b");
}

TEST_F(LogTest, AnIdleSessionLeavesMemoryAndComesBack) {
  Investigate();
  const std::string before = Snapshot();
  seconds_ += 600;
  NoteIn("busy", "one");
  seconds_ += 600;
  EXPECT_EQ(engine_->EvictIdle(), 1);
  EXPECT_EQ(Snapshot(), before);
  EXPECT_EQ(engine_->stats().session_loads, 1);
  seconds_ += 1000;
  EXPECT_EQ(engine_->EvictIdle(), 2);
  EXPECT_EQ(engine_->stats().memory_bytes, 0);
}

TEST_F(LogTest, FullMemoryEvictsOthersFirstAndThenRefusesOnlyAdditions) {
  options_.limits.memory_bytes = 64 << 10;
  Reload();
  NoteIn("old", "one");
  absl::Status status;
  for (int note = 0; note < 200 && status.ok(); ++note) status = Try(&Engine::AddBelief, Note("step")).status();
  EXPECT_THAT(status, Fails(v1::ERROR_REASON_LIMIT_EXCEEDED, "memory-bytes"));
  EXPECT_EQ(engine_->stats().session_evictions, 1);
  EXPECT_LE(engine_->stats().memory_bytes, options_.limits.memory_bytes);
  EXPECT_TRUE(Retract("b1").changed());
  EXPECT_EQ(Do(&Engine::ListBeliefs, "session: 'old'").total(), 1);
}

}  // namespace
}  // namespace forge::session
