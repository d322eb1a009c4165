#include "common/expiry_list.h"
#include "common/ids.h"
#include "common/keys.h"
#include "common/resource_types.h"
#include "common/settings_reader.h"
#include "common/text.h"
#include "support/support.h"

namespace heddle {
namespace {

using std::chrono::minutes;

TEST(IdsTest, TextFormsAreHadoops) {
  const ContainerId id{{{1700000000000, 7}, 2}, 31};
  EXPECT_EQ(id.application().ToString(), "application_1700000000000_0007");
  EXPECT_EQ(id.attempt.ToString(), "appattempt_1700000000000_0007_000002");
  EXPECT_EQ(id.ToString(), "container_1700000000000_0007_02_000031");
  EXPECT_EQ(*ContainerId::Parse(id.ToString()), id);

  const ContainerId later{id.attempt, (int64_t{3} << 40) + 1};
  EXPECT_EQ(later.ToString(), "container_e03_1700000000000_0007_02_000001");
  EXPECT_EQ(*ContainerId::Parse(later.ToString()), later);
}

TEST(IdsTest, RefusesOtherText) {
  for (const char* text : {"", "application_1", "application_1_-1", "application_1_4294967297",
                           "job_1_1", "application_1_1/.."}) {
    EXPECT_FALSE(ApplicationId::Parse(text).ok()) << text;
  }
  EXPECT_FALSE(ContainerId::Parse("container_x1_1_1_1_1").ok());
}

TEST(KeyTest, SizesAndTimesTakeUnits) {
  EXPECT_EQ(*keys::kNodeMemory.Parse("2048"), 2048);
  EXPECT_EQ(*keys::kNodeMemory.Parse("1.5 GB"), 1536);
  EXPECT_EQ(*keys::kMaxCallSize.Parse("64m"), 64 << 20);
  EXPECT_EQ(*keys::kMasterExpiry.Parse("60000"), minutes(1));
  EXPECT_EQ(*keys::kLogRetention.Parse("60"), minutes(1));
  EXPECT_EQ(*keys::kLogRetention.Parse("2H"), minutes(120));
  for (const char* text : {"", "-1", "1x", "g", "1e999", "nan"}) {
    EXPECT_FALSE(keys::kNodeMemory.Parse(text).ok()) << text;
    EXPECT_FALSE(keys::kMasterExpiry.Parse(text).ok()) << text;
  }
}

TEST(KeyTest, AnAddressMayLeaveOutItsPort) {
  EXPECT_EQ(keys::kClientAddress.Parse("rm")->ToString(), "rm:8032");
  EXPECT_EQ(keys::kClientAddress.Parse("[::1]:9")->ToString(), "[::1]:9");
  for (const char* text : {"rm:65536", "rm:x", ":1", "http://rm:1", "${unset}:1"}) {
    EXPECT_FALSE(keys::kClientAddress.Parse(text).ok()) << text;
  }
}

TEST(ResourceTypesTest, ConvertsUnitsUpwards) {
  const TempFolder folder;
  const Config config = ConfigOf(
      folder, {{"yarn.resource-types", "gpu, disk"}, {"yarn.resource-types.disk.units", "G"}});
  SettingsReader reader(config);
  const ResourceTypes types = ResourceTypes::Read(reader);
  ASSERT_OK(reader.status());
  EXPECT_EQ(*types.ParseAmount(0, "2Gi"), 2048);
  EXPECT_EQ(*types.ParseAmount(2, "3000m"), 3);
  EXPECT_EQ(*types.ParseAmount(3, "1001 M"), 2);
  EXPECT_THAT(types.ParseAmount(3, "-1"), Fails(Code::kInvalid, "between 0"));

  Resources amounts(1024, 1);
  amounts[3] = 5;
  EXPECT_EQ(types.Describe(amounts), "1024 MB, 1 vcore, 5G disk");
}

TEST(ExpiryListTest, ExpiresInTheOrderOfRenewal) {
  const Time start;
  ExpiryList<int> list(minutes(10));
  list.Renew(1, start);
  list.Renew(2, start + minutes(1));
  list.Renew(1, start + minutes(2));
  EXPECT_EQ(list.PopExpired(start + minutes(10)), std::nullopt);
  EXPECT_EQ(list.PopExpired(start + minutes(11)), 2);
  EXPECT_EQ(list.next_deadline(), start + minutes(12));
  EXPECT_TRUE(list.Erase(1));
  EXPECT_EQ(list.next_deadline(), kNever);
}

TEST(TextTest, TruncateKeepsCharactersWhole) {
  EXPECT_EQ(Truncate("aé", 2), "a");
  EXPECT_EQ(Truncate("aé", 3), "aé");
}

TEST(FilesTest, RemoveTreeFollowsNoLink) {
  const TempFolder folder;
  folder.Write("kept/file", "x");
  folder.Write("doomed/sealed/file", "x");
  fs::create_symlink(folder.path() / "kept", folder.path() / "doomed/link");
  fs::permissions(folder.path() / "doomed/sealed", fs::perms::none);
  EXPECT_OK(RemoveTree(folder.path() / "doomed"));
  EXPECT_THAT(ListFolder(folder.path()), testing::ElementsAre("kept"));
  EXPECT_EQ(folder.Read("kept/file"), "x");
}

}  // namespace
}  // namespace heddle
