#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>

#include "server/base/strings.h"
#include "tests/detect/investigation.h"

namespace forge::detect {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using enum graph::Kind;

// Beliefs are parted by "|". One is an observation unless it starts with "did", "expect", "assume" or "infer", and
// rests on the one before when it ends with "^". Text in braces is a written claim.
void Tell(Investigation& investigation, std::string_view story) {
  const std::map<std::string_view, graph::Kind> kinds = {
      {"did ", kAction}, {"expect ", kExpectation}, {"assume ", kAssumption}, {"infer ", kInference}};
  for (std::string_view text : Split(story, "|")) {
    Said said;
    for (const auto& [prefix, kind] : kinds) {
      if (!text.starts_with(prefix)) continue;
      said.kind = kind;
      text.remove_prefix(prefix.size());
    }
    if (text.ends_with('^')) {
      said.premises = {static_cast<Node>(investigation.graph.size() - 1)};
      text.remove_suffix(1);
    }
    said.statement = text.starts_with('{') ? "noted" : text;
    if (text.starts_with('{')) said.claims = {std::string(text.substr(1, text.rfind('}') - 1))};
    investigation.Add(said);
  }
}

// Such as "bounds b1 b2", for each finding.
std::string Alarms(std::string_view story) {
  constexpr std::array kNames = {"", "mismatch", "transitive", "bounds", "conservation", "assumption", "measurement"};
  Investigation investigation;
  Tell(investigation, story);
  std::string alarms;
  for (const Finding& finding : investigation.findings) {
    alarms += alarms.empty() ? "" : "; ";
    alarms += finding.severity == Severity::kLow ? "noise" : kNames.at(static_cast<size_t>(finding.pattern));
    for (const Node belief : finding.beliefs) alarms += " b" + std::to_string(belief + 1);
  }
  return alarms;
}

void ExpectAlarms(const std::vector<std::pair<std::string, std::string>>& rows) {
  for (const auto& [story, alarms] : rows) EXPECT_EQ(Alarms(story), alarms) << story;
}

TEST(Detector, NearMissesRaiseNothing) {
  for (const char* story : {
           "The pool has 20 connections | 12 connections are in use in the pool",
           "p99 latency is 200 ms at 100 rps | p99 latency is 900 ms at 500 rps",
           "The service crashes with 8 threads | The service crashes with 16 threads",
           "The first request took 900 ms | The second request took 20 ms",
           "The request took 900 ms before the fix | The request took 20 ms after the fix",
           "The query takes 5 ms with the index | The query takes 900 ms",
           "The service has 3 replicas in staging | The service has 9 replicas",
           "The build passes locally | The build fails in CI",
           "The job runs every 5 minutes | The job runs for 2 minutes",
           "The API returns 200 for admins | The API returns 403 for guests",
           "The suite has 220 tests | 9 tests failed",
           "The suite has 30 skipped tests | The suite has 4 skipped tests in the storage folder",
           "The pool can hold 100 connections | The pool holds 40 connections",
           "The encoder can output AV1 | The encoder outputs VP9",
           "The group has 5 voters | The group needs 3 voters",
           "The backup started at 02:00 UTC | The backup started at 03:00 CET",
           "With tracing on, a lookup takes 9 ms | With tracing off, a lookup takes 2 ms",
           "The host runs Redis 7 | The host runs Redis 7.2",
           "assume The pod has 2 or 4 cores | The pod has 4 cores",
           "assume Drift between the clocks never exceeds 50 ms | Drift between the clocks is 3 ms",
           "The hit rate is 80% | The hit rate rose 5%",
           "The log is 40 MB | Zipped, the log is 3 MB",
           "`flush` is never called | `flush` calls `fsync`",
           "The `lint` job has not passed | The `lint` job has not failed",
           "The queue is not fully drained | The queue is drained",
           "expect The host is reachable over TCP | The host is unreachable over UDP",
           "did Disabled `skip_checksums` | Checksums are enabled",
           "I wrongly took the port to be closed | The port is open",
           "assume The job starts only if the lock is free | The lock is free | The job does not start",
           "The replica has 500 rows | The primary has 30 more rows than the replica | The primary has 530 rows",
           "The replica has 500 rows | The primary has 30 rows more than the replica",
           "The primary takes 500 ms | The primary takes 30 ms longer than the replica",
           "The archive has an MD5 checksum | The archive also has a SHA-256 checksum",
           "The broker issues a lease in 40 ms | A lease from the broker expires in 30 s",
           "With `--cache-mode=full`, the build takes 20 s | With caching left off, the build takes 90 s",
           "expect The upload should not be throttled | The upload finished without being throttled",
           "did Set the fan curve to 40% | expect The fan spins at 40%^ | did Set the fan curve to 70% | The fan spins "
           "at 70%",
           "nginx listens on port 80 | nginx listens on port 443",
           "The parser calls the lexer | The lexer does not call the parser",
           "Some tests fail | `test_io` passes",
           "The queue holds 40 jobs | The queue now holds 3 jobs",
           "Die Schicht 2 hat 4096 Zeilen | Die Schicht 3 hat 512 Zeilen",
           "{rms[layer=1] = 1} | {rms[layer=2] = 2} | {rms = 3}",
           "The node has an in-degree of 40 | The node has an out-degree of 3",
           "The FTP connect timeout is 30 s | The FTP DATA timeout is 600 s",
           "`users` has no index | `users` lacks an index",
           "The minimum 10 m wind is 2 m/s | The maximum 10 m wind is 9 m/s",
           "The total bill is $20 | Tax and tip add $3 and $4 to the bill",
           "Both are `Path` objects | `name` is not a `Path` object",
           "`id` is the key of the parent `Order` | `Order` has no parents",
           "Alerts are routed to pager 1 | Alerts are routed to pager 2",
           "assume Once a build is signed, a receipt is created | No receipt was created for build 7",
           "infer Had the disk been full, the write would have failed | The disk is not full",
           "The sensor is at 3 m above ground level | The sensor is at 410 m above sea level",
           "Latency is 80 ms for Paris to Oslo | Latency is 20 ms for Oslo to Paris",
           "Accuracy is 99% on printed labels | Accuracy is 60% on faded labels",
           "The target humidity is 40% | The current humidity is 55%",
           "The limit is 5% | infer I'll set the limit to 0%",
           "The plan's in-network fee is $10 | The plan's out-of-network fee is $40",
           "The stock for Friday is 0 | did Cancelled two orders | The stock for Friday is 2",
           "Invoice 9 totals $90 | The rest of invoice 9 is $10 of tax and $5 of postage",
           "The printed value of the field is 3.14 | The computed value of the field is 3.2",
           "40 rooms on the floor are booked and 6 are kept | 9 rooms on the floor are dirty",
           "Table 7 has 90 dead rows | did Ran the reaper on row 7 | Table 7 has no dead rows",
           "The client opens a second connection | The client opens a connection in 5 s",
           "{x = 3 barrels} | {x = 4 crates}",
       }) {
    EXPECT_EQ(Alarms(story), "") << story;
  }
}

TEST(Detector, ValuesOfOneThingConflict) {
  ExpectAlarms({
      {"assume The index is sorted ascending | Turns out the index is sorted descending", "assumption b1 b2"},
      {"The loss at step 20k is 2.1 | At step 20k the loss is 3.4", "measurement b1 b2"},
      {"The loss at step 20k is 2.1 | The loss at step 30k is 1.4", ""},
      {"assume Drift between the clocks never exceeds 50 ms | Drift between the clocks is 80 ms", "assumption b1 b2"},
      {"The pool can hold 100 connections | The pool can hold 40 connections", "measurement b1 b2"},
      {"Parsing takes 30 ms longer than lexing | Parsing takes 90 ms longer than lexing", "measurement b1 b2"},
      {"`ca.pem` holds three certificates | I count 2 certificates in `ca.pem`", "measurement b1 b2"},
      {"header size is 24 bytes | header size is 32 bytes", "measurement b1 b2"},
      {"assume The login takes under a second | The login takes 4 s", "assumption b1 b2"},
      {"Layer 2 RMS is 1.623 | Layer 2 RMS is 1.629", "noise b1 b2"},
      {"No tensor contains NaN | Tensor `embed` contains NaN", "measurement b1 b2"},
      {"assume The prefix is little-endian | The prefix is big-endian", "assumption b1 b2"},
      {"The offsets are aligned | infer The loader works^ | infer The offsets are not aligned^", "transitive b1 b3"},
      {"Запрос занимает 30 ms | Запрос занимает 90 ms", "measurement b1 b2"},
      {"请求耗时30ms | 请求耗时90ms", "measurement b1 b2"},
      {"{rms[layer=*] ~= 1} | {RMS[layer=2, tensor=gate] = 1.62}", "measurement b1 b2"},
      {"{codec in {zstd, lz4}} | {codec = gzip}", "measurement b1 b2"},
      {"{loss = 1.4} | {loss = NaN}", "measurement b1 b2"},

      {"The volume is attached | The volume is unattached", "measurement b1 b2"},
      {"Account 7 is compliant | Account 7 is non-compliant", "measurement b1 b2"},

      {"The replica is in sync | The replica is out of sync", "measurement b1 b2"},
      {"assume Each till in shop 12 runs kernel 5.4.1 | Till `t3` in shop 12 runs kernel 5.2.0", "assumption b1 b2"},

  });
}

TEST(Detector, ActionsAreHeldToWhatTheyImply) {
  ExpectAlarms({
      {"did Set the pool size to 50 | The pool size is 10", "mismatch b1 b2"},
      {"The pool size is 10 | did Set the pool size to 50", ""},
      {"did Enabled gzip on the ingress | gzip is disabled on the ingress", "mismatch b1 b2"},
      {"did Deleted `app.lock` | `app.lock` still exists", "mismatch b1 b2"},
      {"did Pinned numpy to 1.26.4 | numpy is 2.1.3", "mismatch b1 b2"},
      {"did Normalized the email addresses | The RMS is 4", ""},
      {"did Set the pool size to 50 | expect The pool size is 50^ | The pool size is 10", "mismatch b1 b2 b3"},
  });
}

TEST(Detector, LawsOfBounds) {
  ExpectAlarms({
      {"{t.p50 = 900 ms} | {t.p99 = 0.35 s}", "bounds b1 b2"},
      {"{t.mean = 5} | {t.max = 4}", "bounds b1 b2"},
      {"{t.min = 5} | {t = 4}", "bounds b1 b2"},
      {"{job.start = 10:42} | {job.end = 10:37}", "bounds b1 b2"},
      {"{mem.limit = 1 GiB} | {mem.used = 1100 MiB}", "bounds b1 b2"},
      {"{mem.limit = 1 GB} | {mem.used = 1020 MiB}", ""},
      {"{w in [-0.5, 0.2]} | {w.rms = 0.6}", "bounds b1 b2"},
      {"{w in [-0.5, 0.2]} | {w.rms = 0.4}", ""},
      {"{w.rms = 1.0} | {w.max = 6}", "bounds b1 b2"},
      {"{w.rms = 1.0} | {w.max = 4}", ""},
      {"{w.variance = -0.1}", "bounds b1"},
      {"{rows.count = -1}", "bounds b1"},
      {"Token 13 has probability 1.37", "bounds b1"},
      {"The compactor is at 380% CPU", ""},
  });
}

TEST(Detector, PartsMustFitTheirWhole) {
  ExpectAlarms({
      {"The suite ran 100 tests in total | 80 tests passed | 30 tests failed", "conservation b1 b2 b3"},
      {"The suite ran 100 tests in total | 80 tests passed | 5 tests failed", ""},
      {"{heap.total = 8 GiB} | {heap.used = 5 GiB} | {heap.free = 4 GiB}", "conservation b1 b2 b3"},
      {"`blue` gets 55% of the requests | `teal` gets 60% of the requests", "conservation b1 b2"},
      {"70% of the requests came from phones | 65% of the requests were POSTs", ""},
      {"{sum(rows[part=*]) = rows.total} | {rows.total = 10} | {rows[part=a] = 6}", ""},
      {"{sum(rows[part=*]) = rows.total} | {rows.total = 10} | {rows[part=a] = 11}", "conservation b1 b2 b3"},
      {"{a + b = frame.size} | {frame.size = 10} | {other = 1} | {a = 6} | {b = 3}", "conservation b1 b2 b4 b5"},
  });
}

TEST(Detector, OrderingsAndImplications) {
  EXPECT_EQ(Alarms("assume If a file is unsigned, the loader rejects it | File `a.so` is unsigned | The loader did not "
                   "reject file `a.so`"),
            "transitive b1 b2 b3");
  ExpectAlarms({
      {"{a.t > b.t} | {b.t > c.t} | {d.t > a.t} | {c.t > a.t}", "transitive b1 b2 b4"},
      {"Triton is faster than CUTLASS | CUTLASS beats PyTorch | Triton is slower than PyTorch", "transitive b1 b2 b3"},
      {"Triton is faster than CUTLASS on small inputs | CUTLASS is faster than Triton on large inputs", ""},
      {"`a` started before `b` finished | `b` started before `a` finished", ""},

      {"{draining[node=*] -> not accepting[node=*]} | {draining[node=1]} | {accepting[node=2]}", ""},
      {"{draining -> not accepting} | {draining[node=1]} | {accepting[node=1]}", "transitive b1 b2 b3"},
      {"{a.t > 0.5 * b.t} | {b.t = 1.0} | {a.t = 0.3}", "transitive b1 b2 b3"},
  });
}

TEST(Detector, TimeRules) {
  ExpectAlarms({
      {"{x = 1} | did Patched the loader | {x = 2}", ""},
      {"{x = 1} | did Read the loader | {x = 2}", "measurement b1 b3"},
      {"{x[run=7] = 1} | did Patched the loader | {x[run=7] = 2}", "measurement b1 b3"},
      {"{x[build=release] = 1} | did Patched the loader | {x[build=release] = 2}", ""},
      {"{x.max = 1} | did Patched the loader | {x.mean = 2}", ""},
      {"did Patched it | expect {x = 1}^ | did Patched more | {x = 2}", "mismatch b1 b2 b4"},
      {"did Patched it | expect {x = 1}^ | {x = 1} | did Patched more | {x = 2}", ""},
      {"{x = 2} | did Patched it | expect {x = 1}^", ""},
      {"assume The pool size is 10 | did Restarted nginx | The pool size is 50", "assumption b1 b3"},
      {"assume The pool size is 10 | did Raised the pool size to 50 | The pool size is 50", ""},
      {"infer {x = 1} | did Patched it^ | {x = 2}", ""},
      {"infer {x = 1} | did Patched it | {x = 2}", "assumption b1 b3"},
  });
}

TEST(Detector, AChangeOutdatesOnlyWhatItAffects) {
  Investigation investigation;
  Tell(investigation, "The cache size is 10 MB | The pool size is 10");
  investigation.Add({.kind = kAction, .statement = "Tuned it", .affects = {"cache"}});
  const Examination cache = investigation.Add({.statement = "The cache size is 20 MB"});
  ASSERT_EQ(cache.outdated.size(), 1);
  EXPECT_THAT(cache.notes, Contains("differs from b1, which is outdated by b3"));
  EXPECT_THAT(investigation.Add({.statement = "The pool size is 20"}).findings.at(0).beliefs, ElementsAre(1, 4));
}

TEST(Detector, ALateReportStandsWhereItWasSeen) {
  Investigation investigation;
  Tell(investigation, "{x = 1} | did Patched it | {x = 2}");
  const Examination late = investigation.Add({.statement = "noted", .claims = {"x = 3"}, .observed_before = 1});
  ASSERT_EQ(late.findings.size(), 1);
  EXPECT_THAT(late.findings[0].beliefs, ElementsAre(0, 3));
}

TEST(Detector, WrittenClaimsOnOneNameOverruleTheProse) {
  Investigation investigation;
  investigation.Add({.statement = "The timeout is 30 s", .claims = {"timeout[side=client] = 30 s"}});
  EXPECT_THAT(
      investigation.Add({.statement = "The timeout is 60 s", .claims = {"timeout[side=server] = 60 s"}}).findings,
      IsEmpty());
  EXPECT_EQ(investigation.Add({.statement = "The timeout is 60 s", .claims = {"deadline = 60 s"}}).findings.size(), 1);
}

TEST(Detector, NotesSayWhatWasUnderstood) {
  Investigation investigation;
  Tell(investigation, "{checkout.latency = 30 s} | The endpoint is idempotent");
  const auto notes = [&](const std::string& claim) {
    return investigation.Add({.statement = "noted", .claims = {claim}}).notes;
  };
  EXPECT_THAT(notes("checkout.latency = 30000 ms"), Contains("claims checkout.latency = 30000 ms; agrees with b1"));
  EXPECT_THAT(notes("checkout.latancy = 5 s"),
              Contains(HasSubstr("new name, compared with nothing; did you mean checkout.latency?")));
  EXPECT_THAT(investigation.Add({.statement = "The endpoint bills twice"}).related, ElementsAre(1));
  EXPECT_THAT(
      investigation.Add({.statement = "noted", .claims = {"checkout.latency = 1 s"}, .confidence = 0.4}).disagrees_with,
      ElementsAre(2, 0));
}

TEST(Detector, AnObservationThatTellsOfAChangeIsStillACandidate) {
  Investigation investigation;
  Tell(investigation, "The export is garbled | The export now opens cleanly");
  const std::vector<Relation> related = investigation.detector.FindRelated(1, 10, {});
  ASSERT_EQ(related.size(), 1);
  EXPECT_EQ(related[0].comparability, Comparability::kSeparatedByChange);
}

TEST(Detector, ProseThatIsNotPlainGetsAQuestionAndNoAlarm) {
  for (const char* story :
       {"The idle timeout is 60 s | ALB: the idle timeout is 4 s; zero 502s",
        "The lock file has 6 bytes | The lock file has 4096 bytes on disk", "The offset is 0 | So the offset is 10",
        "assume All nodes run version 8.11.3 | All nodes now run version 8.12.1"}) {
    Investigation investigation;
    Tell(investigation, story);
    EXPECT_THAT(investigation.findings, IsEmpty()) << story;
    EXPECT_THAT(investigation.Examine(1).suspected, ElementsAre(0)) << story;
    EXPECT_THAT(investigation.Examine(1).related, ElementsAre(0)) << story;
  }
}

TEST(Detector, AnOldBeliefIsFoundAmongThousandsThatShareItsWords) {
  Investigation investigation;
  Tell(investigation, "The cache timeout is 30 s");
  for (int shard = 0; shard < 500; ++shard)
    investigation.Add({.statement = "The cache timeout of shard " + std::to_string(shard) + " is 60 s"});
  const Examination last = investigation.Add({.statement = "The cache timeout is 60 s"});
  ASSERT_EQ(last.findings.size(), 1);
  EXPECT_THAT(last.findings[0].beliefs, ElementsAre(0, 501));
}

TEST(Detector, AGroupPastTheCapIsUnknown) {
  Investigation investigation;
  const auto link = [&](int from, int to) {
    return investigation.Add(
        {.statement = "noted", .claims = {"n" + std::to_string(from) + ".t < n" + std::to_string(to) + ".t"}});
  };
  for (int at = 0; at < 40; ++at) link(at, at + 1);
  const Examination last = link(40, 0);
  EXPECT_THAT(last.findings, IsEmpty());
  EXPECT_TRUE(last.undecided);
}

TEST(Suspects, LookPastTheMembersToThePremiseAtFault) {
  Investigation investigation;
  Tell(investigation,
       "assume Orphans are flagged | did Deleted the flagged rows^ | expect {orphans = 0}^ | {orphans = 12}");
  const Finding& finding = investigation.findings.at(0);
  const Diagnosis diagnosis = investigation.detector.Diagnose(finding.beliefs, finding.pattern);
  EXPECT_EQ(diagnosis.suspects.at(0).belief, 0);
  EXPECT_THAT(diagnosis.suspects[0].reasons, Contains("b2 rests on it"));
  EXPECT_EQ(diagnosis.suggestion.step, Suggestion::Step::kVerifyAssumption);
}

TEST(Suspects, AQuotedSentenceKeepsItsOneFullStop) {
  Investigation investigation;
  Tell(investigation, "assume Orphans are flagged. | did Deleted the flagged rows^ | expect {n = 0}^ | {n = 12}");
  const Finding& finding = investigation.findings.at(0);
  EXPECT_THAT(investigation.detector.Diagnose(finding.beliefs, finding.pattern).suggestion.text,
              ::testing::HasSubstr(": \"Orphans are flagged.\" Either"));
}

TEST(Suspects, EachKindHasItsSuggestion) {
  using enum Suggestion::Step;
  const std::vector<std::pair<std::string, Suggestion::Step>> rows = {
      {"{x = 1} | {x = 2}", kReobserve},
      {"infer {x = 1} | {x = 2}", kCheckInference},
      {"did Patched it | expect {x = 1}^ | {x = 2}", kVerifyAction},
      {"assume {x = 1} | assume {x = 2}", kAmbiguous}};
  for (const auto& [story, step] : rows) {
    Investigation investigation;
    Tell(investigation, story);
    const Finding& finding = investigation.findings.at(0);
    EXPECT_EQ(investigation.detector.Diagnose(finding.beliefs, finding.pattern).suggestion.step, step) << story;
  }
}

}  // namespace
}  // namespace forge::detect
