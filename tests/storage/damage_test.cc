#include "tests/faults/damage.h"

#include <fstream>
#include <random>

#include "storage/maintenance.h"
#include "tests/storage/fixture.h"

namespace forge::storage {
namespace {

namespace fs = std::filesystem;
using enum absl::StatusCode;
using testing::CutOff;
using testing::FlipBits;
using testing::Overwrite;

class DamageTest : public LogFixture {
 protected:
  // Closes the log, and returns its newest file of that kind.
  fs::path Closed(std::string_view part) {
    log_.reset();
    return testing::NewestFile(folder_, part);
  }

  // Random bytes, which tables cannot compress.
  static Records Noise(int count, size_t size) {
    std::mt19937 random(1);
    Records records(count, std::string(size, ' '));
    for (std::string& record : records) std::generate(record.begin(), record.end(), std::ref(random));
    return records;
  }

  // Expects the folder to be refused by name, then repairs and opens it.
  RepairReport RefuseAndRepair(const std::string& named) {
    EXPECT_THAT(Reopen(), AllOf(FailsWith(kDataLoss, named),
                                FailsWith(kDataLoss, "forge-server repair --data-dir " + folder_.string())));
    log_.reset();
    RepairReport report = Repair(folder_).value();
    EXPECT_THAT(report.damage, HasSubstr(named));
    EXPECT_EQ(Reopen(), kSuccess);
    return report;
  }
};

TEST_F(DamageTest, ALastRecordCutInHalfIsDroppedAndReported) {
  CommitAll("a", Numbered(10, 200));
  CutOff(Closed(".log"), 120);
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_EQ(Read("a"), Numbered(9, 200));
  EXPECT_THAT(TakeNotices(),
              ElementsAre(AllOf(HasSubstr("dropped a torn last write"), HasSubstr("revision 10 of session \"a\""))));
  CommitAll("a", {"goes on"});
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_THAT(TakeNotices(), IsEmpty());
}

TEST_F(DamageTest, ALargeLastRecordMayBeCutAnywhere) {
  CommitAll("a", {"kept"});
  for (const uint64_t cut : {1, 8, 4'000, 40'000, 69'999}) {
    CommitAll("a", {std::string(70'000, 'x')});
    CutOff(Closed(".log"), cut);
    ASSERT_EQ(Reopen(), kSuccess) << cut;
    EXPECT_THAT(Read("a"), ElementsAre("kept"));
  }
}

TEST_F(DamageTest, RubbishAfterTheLastAcknowledgedRecordIsATornTail) {
  for (const char filler : {'\x05', '\x01', '\xff'}) {
    CommitAll("a", {"kept"});
    std::ofstream(Closed(".log"), std::ios::app) << std::string(100, filler);
    ASSERT_EQ(Reopen(), kSuccess);
    EXPECT_THAT(TakeNotices(), ElementsAre(AllOf(HasSubstr("100 bytes"), HasSubstr("not been acknowledged"))));
  }
  EXPECT_EQ(Read("a").size(), 3U);
}

TEST_F(DamageTest, AFlippedBitAnywhereInTheWalIsRefused) {
  CommitAll("a", Numbered(3));
  const fs::path wal = Closed(".log");
  for (uint64_t offset = 0; offset < fs::file_size(wal); ++offset) {
    for (const uint8_t bits : {0x01, 0x04, 0x80}) {
      FlipBits(wal, offset, bits);
      ASSERT_THAT(Reopen(), FailsWith(kDataLoss, wal.filename().string())) << "byte " << offset;
      FlipBits(wal, offset, bits);
    }
  }
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_EQ(Read("a"), Numbered(3));
}

// RocksDB can read for ever a frame whose type is that of a recycled log.
TEST_F(DamageTest, StartAndRepairEndWhateverBitOfAHeaderFlips) {
  CommitAll("a", Numbered(4));
  const fs::path wal = Closed(".log");
  const std::string bytes = testing::ReadFile(wal);
  const size_t second = bytes.find("record 1") + 8;
  fs::remove(folder_ / "RESERVE");
  const fs::path copy = scratch_.path() / "copy";
  for (size_t bit = 0; bit < size_t{7} * 8; ++bit) {
    SCOPED_TRACE(bit);
    log_.reset();
    fs::remove_all(copy);
    fs::copy(folder_, copy, fs::copy_options::recursive);
    FlipBits(copy / "db" / wal.filename(), second + bit / 8, 1 << bit % 8);
    ASSERT_THAT(Open(copy), FailsWith(kDataLoss, wal.filename().string()));
    EXPECT_THAT(Repair(copy).value().dropped, ElementsAre("revisions 2 to 4 of session \"a\""));
    ASSERT_EQ(Open(copy), kSuccess);
    EXPECT_EQ(Read("a"), Numbered(1));
  }
}

TEST_F(DamageTest, AFrameOfAnyTypeInTheManifestIsRepairedWithoutLoss) {
  for (char type = 5; type <= 12; ++type) {
    CommitAll("a", {"kept"});
    Overwrite(Closed("MANIFEST"), 6, {&type, 1});
    EXPECT_THAT(RefuseAndRepair("").dropped, IsEmpty());
  }
  EXPECT_EQ(Read("a").size(), 8U);
}

TEST_F(DamageTest, PaddingIsNoTearAndHidesNoDamage) {
  CommitAll("a", Numbered(10, 2000));
  const fs::path crashed = scratch_.path() / "crashed";
  const auto crash = [&] {
    fs::remove_all(crashed);
    fs::copy(scratch_.path() / "live", crashed, fs::copy_options::recursive);
    return testing::NewestFile(crashed, ".log");
  };
  fs::copy(folder_, scratch_.path() / "live", fs::copy_options::recursive);
  const uint64_t end = fs::file_size(Closed(".log"));

  ASSERT_GT(fs::file_size(crash()), end + 10'000);
  ASSERT_EQ(Open(crashed), kSuccess);
  EXPECT_THAT(TakeNotices(), IsEmpty());
  log_.reset();

  // Of a write that was never synced, a later sector may reach the disk without the first.
  Overwrite(crash(), end + 600, std::string(3000, '\x01'));
  ASSERT_EQ(Open(crashed), kSuccess);
  EXPECT_THAT(TakeNotices(), ElementsAre(HasSubstr("not been acknowledged")));
  EXPECT_EQ(Read("a"), Numbered(10, 2000));
  log_.reset();

  Overwrite(crash(), end - 1000, std::string(1000, '\0'));
  ASSERT_EQ(Open(crashed), kSuccess);
  EXPECT_THAT(TakeNotices(), ElementsAre(HasSubstr("the disk lost data after a sync")));
  log_.reset();

  Overwrite(crash(), end - 1, std::string(1, '\0'));
  EXPECT_THAT(Open(crashed), FailsWith(kDataLoss, ".log"));
  Overwrite(crash(), end - 5000, std::string(5000, '\0'));
  EXPECT_THAT(Open(crashed), FailsWith(kDataLoss, ".log"));
}

TEST_F(DamageTest, TablesAreInFormat5AndANewerOneIsNeitherDamageNorRepaired) {
  CommitAll("a", Numbered(3));
  ASSERT_EQ(Reopen(), kSuccess);
  const fs::path table = Closed(".sst");
  const uint64_t version = fs::file_size(table) - 12;  // It comes before the magic number.
  EXPECT_EQ(testing::ReadFile(table)[version], 5);

  Overwrite(table, version, "\x3f");
  EXPECT_THAT(Reopen(), FailsWith(kFailedPrecondition, "the build that wrote it"));
  EXPECT_THAT(Repair(folder_).status(), FailsWith(kFailedPrecondition, "the build that wrote it"));
  Overwrite(table, version, "\x05");
  ASSERT_EQ(Reopen(), kSuccess);
  EXPECT_EQ(Read("a"), Numbered(3));
}

TEST_F(DamageTest, RepairNamesATableOfWhichNothingCanBeRead) {
  CommitAll("a", Numbered(3));
  ASSERT_EQ(Reopen(), kSuccess);
  const fs::path table = Closed(".sst");
  FlipBits(table, fs::file_size(table) - 1);
  EXPECT_THAT(RefuseAndRepair("").dropped, Contains(HasSubstr(table.filename().string())));
}

TEST_F(DamageTest, DamageIsRefusedEvenWhenAPowerCutLeftTheMarkBehind) {
  const std::string early_mark = testing::ReadFile(folder_ / "db/DURABLE");
  CommitAll("a", Numbered(10, 200));
  FlipBits(Closed(".log"), 1100);
  scratch_.Write("data/db/DURABLE", early_mark);
  EXPECT_THAT(Reopen(), FailsWith(kDataLoss, ".log"));
}

TEST_F(DamageTest, RepairKeepsEachSessionUpToTheDamageAndSaysWhatItDropped) {
  CommitAll("early", Numbered(2));
  CommitAll("a", Numbered(300, 200));
  const fs::path wal = Closed(".log");
  FlipBits(wal, testing::ReadFile(wal).find("record 41."));
  const std::string damaged = testing::ReadFile(wal);

  const RepairReport report = RefuseAndRepair(wal.filename());
  EXPECT_THAT(report.dropped, ElementsAre("revisions 41 to 300 of session \"a\""));
  EXPECT_EQ(report.sessions_kept, 2U);
  EXPECT_EQ(report.records_kept, 42U);
  EXPECT_TRUE(testing::ReadFile(report.damaged_copy / wal.filename()) == damaged);
  EXPECT_EQ(Read("early"), Numbered(2));
  EXPECT_EQ(Read("a"), Numbered(40, 200));
  EXPECT_EQ(Commit("a", "goes on"), kSuccess);
}

TEST_F(DamageTest, RepairNamesASessionThatIsLostWhole) {
  CommitAll("a", Numbered(3));
  FlipBits(Closed(".log"), 0);
  EXPECT_THAT(RefuseAndRepair(".log").dropped, ElementsAre("all of session \"a\""));
}

TEST_F(DamageTest, ACutThatTakesMoreThanTheLastWriteIsRefused) {
  CommitAll("a", Numbered(10, 200));
  CutOff(Closed(".log"), 600);
  RefuseAndRepair(".log");
  EXPECT_EQ(Read("a"), Numbered(7, 200));
}

TEST_F(DamageTest, AMissingWalIsRefused) {
  CommitAll("a", Numbered(2));
  ASSERT_EQ(Reopen(), kSuccess);
  CommitAll("a", Numbered(5));
  fs::remove(Closed(".log"));
  EXPECT_THAT(RefuseAndRepair("acknowledged records are missing").dropped, ElementsAre(HasSubstr("last 5 entries")));
  EXPECT_EQ(Read("a"), Numbered(2));
}

TEST_F(DamageTest, ABadBlockInATableCostsOnlyItsSessionsLaterRecords) {
  const Records records = Noise(100, 1000);
  for (const char* name : {"a", "b", "c"}) ASSERT_EQ(Create(name, records), kSuccess);
  ASSERT_EQ(Reopen(), kSuccess);
  const fs::path table = Closed(".sst");
  FlipBits(table, fs::file_size(table) / 2);
  EXPECT_THAT(RefuseAndRepair(table.filename()).dropped, ElementsAre(HasSubstr(" to 100 of session \"b\"")));
  EXPECT_TRUE(Read("a") == records);
  EXPECT_TRUE(Read("c") == records);
  EXPECT_GT(Read("b").size(), 20U);
}

TEST_F(DamageTest, AMissingTableIsRefused) {
  CommitAll("a", Numbered(2));
  ASSERT_EQ(Reopen(), kSuccess);
  CommitAll("b", Numbered(2));
  const fs::path table = Closed(".sst");
  fs::remove(table);
  RefuseAndRepair(table.filename());
  EXPECT_EQ(Read("b"), Numbered(2));
}

TEST_F(DamageTest, ADamagedManifestOrMarkIsRepairedWithoutLoss) {
  const std::vector<std::function<void()>> damages = {
      [&] { FlipBits(Closed("MANIFEST"), 20); },      [&] { fs::resize_file(Closed("MANIFEST"), 70); },
      [&] { FlipBits(Closed("DURABLE"), 19, 0x01); }, [&] { fs::remove(Closed("DURABLE")); },
      [&] { fs::remove(Closed("CURRENT")); },
  };
  for (size_t round = 0; round < damages.size(); ++round) {
    SCOPED_TRACE(round);
    CommitAll("a", {"in a table"});
    ASSERT_EQ(Reopen(), kSuccess);
    CommitAll("a", {"in the write-ahead log"});
    damages[round]();
    EXPECT_THAT(RefuseAndRepair("").dropped, IsEmpty());
    ASSERT_EQ(Read("a").size(), 2 * (round + 1));
  }
}

TEST_F(DamageTest, AManifestCutAnywhereNeverLosesASessionSilently) {
  CommitAll("in a table", Numbered(2));
  ASSERT_EQ(Reopen(), kSuccess);
  CommitAll("in the write-ahead log", Numbered(2));
  const fs::path manifest = Closed("MANIFEST").filename();
  const fs::path copy = scratch_.path() / "copy";
  for (uint64_t cut = 1; cut < fs::file_size(folder_ / "db" / manifest); cut += 7) {
    log_.reset();
    fs::remove_all(copy);
    fs::copy(folder_, copy, fs::copy_options::recursive);
    CutOff(copy / "db" / manifest, cut);
    if (const absl::Status opened = Open(copy); opened.ok()) {
      EXPECT_EQ(log_->List("", "", 9).value().size(), 2U) << cut;
    } else {
      EXPECT_THAT(opened, FailsWith(kDataLoss, "repair")) << cut;
    }
  }
}

TEST_F(DamageTest, RepairLeavesASoundFolderAlone) {
  CommitAll("a", Numbered(3));
  const fs::path wal = Closed(".log");
  EXPECT_THAT(Repair(folder_).value().damage, IsEmpty());
  EXPECT_TRUE(fs::exists(wal));
  EXPECT_THAT(Repair(scratch_.path()).status(), FailsWith(kFailedPrecondition, "not a Forge data folder"));
}

TEST_F(DamageTest, ADamagedBackupIsNotRestored) {
  const fs::path backup = scratch_.path() / "backup";
  CommitAll("a", Numbered(3));
  ASSERT_EQ(log_->Backup(backup), kSuccess);
  FlipBits(testing::NewestFile(backup, ".sst"), 10);
  EXPECT_THAT(Restore(backup, scratch_.path() / "restored"), FailsWith(kDataLoss, ".sst"));
  EXPECT_FALSE(fs::exists(scratch_.path() / "restored"));
}

}  // namespace
}  // namespace forge::storage
