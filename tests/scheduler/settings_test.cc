#include "scheduler/policy.h"
#include "scheduler/queue_tree.h"
#include "scheduler/sizing.h"
#include "support/support.h"

namespace heddle::scheduler {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kClassKey = "yarn.resourcemanager.scheduler.class";
constexpr const char* kFair =
    "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";

class SettingsTest : public testing::Test {
 protected:
  void Read(const SettingsMap& settings) {
    const Config config = ConfigOf(folder, settings);
    SettingsReader reader(config);
    policy = ReadPolicy(reader, {});
    sizing = Sizing::Read(reader, {}, *policy);
    status = reader.status();
    warnings = reader.warnings();
  }

  Result<Resources> Round(const Resources& asked) {
    return sizing.Round(asked, sizing.maximum, {});
  }

  TempFolder folder;
  std::shared_ptr<const Policy> policy;
  Sizing sizing;
  Status status;
  std::vector<std::string> warnings;
};

TEST_F(SettingsTest, ReadsQueuesAndWarnsOfWhatHasNoEffect) {
  folder.Write("fair-scheduler.xml", R"(<allocations><queue name="root">
      <pool name=" a "><weight>2.5</weight>
        <queue name="b"><maxResources>4096 MB,2vcores</maxResources></queue></pool>
      <queue name="c"><maxResources>vcores=3</maxResources>
        <minResources>1 mb, 1 vcores</minResources></queue></queue></allocations>)");
  Read({});
  ASSERT_OK(status);
  const QueueTree tree(*policy);
  EXPECT_EQ(tree.Find("a")->weight, 2.5);
  EXPECT_EQ(tree.Find("root.a.b")->maximum.memory_mb(), 4096);
  EXPECT_EQ(tree.Find("c")->maximum.vcores(), 3);
  EXPECT_NE(tree.Find("default"), nullptr);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("fair-scheduler.xml:5: this <minResources>")));
}

TEST_F(SettingsTest, NamesEveryFaultInTheQueues) {
  folder.Write("fair-scheduler.xml", R"(<allocations><queue name="a.b"/>
      <queue name="c"><weight>-1</weight>
      <maxResources>-5 mb, 1 vcores</maxResources></queue></allocations>)");
  Read({});
  EXPECT_THAT(status.message(), AllOf(HasSubstr(".xml:1: a queue"), HasSubstr(".xml:2: the weight"),
                                      HasSubstr(".xml:3: -5")));
}

TEST_F(SettingsTest, OnlyFairGivesEachUserAQueue) {
  Read({});
  EXPECT_EQ(policy->Place("default", "first.last").path, "root.default");
  Read({{kClassKey, kFair}});
  EXPECT_EQ(policy->Place("default", "first.last").path, "root.first_dot_last");
  EXPECT_EQ(policy->Place("", "root").path, "root.root");
  EXPECT_EQ(policy->Place("a.b", "root").path, "root.a.b");
}

TEST_F(SettingsTest, QueuesAreMadeOnDemandOnlyWhereTheyCanBe) {
  Read({});
  QueueTree tree(*policy);
  EXPECT_OK(tree.FindOrCreateLeaf({"root.a.b", true}));
  EXPECT_THAT(tree.FindOrCreateLeaf({"root.a", true}), Fails(Code::kInvalid, "not a leaf"));
  EXPECT_THAT(tree.FindOrCreateLeaf({"root.a.b.c", true}), Fails(Code::kInvalid, "is a leaf"));
  EXPECT_THAT(tree.FindOrCreateLeaf({"root..x", true}), Fails(Code::kInvalid, "empty part"));
  EXPECT_THAT(tree.FindOrCreateLeaf({"root.x", false}), Fails(Code::kInvalid, "does not exist"));
}

TEST_F(SettingsTest, TheStepOfRoundingDependsOnTheScheduler) {
  Read({{"yarn.scheduler.minimum-allocation-mb", "256"}});
  EXPECT_EQ(*Round({0, 0}), Resources(256, 1));
  EXPECT_EQ(*Round({257, 3}), Resources(512, 3));
  Read({{"yarn.scheduler.minimum-allocation-mb", "256"},
        {"yarn.scheduler.maximum-allocation-mb", "1500"},
        {kClassKey, kFair}});
  EXPECT_EQ(*Round({257, 1}), Resources(1024, 1));
  EXPECT_EQ(*Round({1025, 1}), Resources(1500, 1));
  EXPECT_THAT(Round({1501, 1}), Fails(Code::kInvalidResourceRequest, "1500"));
}

TEST_F(SettingsTest, RefusesWhatCannotWork) {
  Read({{"yarn.scheduler.minimum-allocation-mb", "9000"}});
  EXPECT_THAT(status, Fails(Code::kInvalid, "above the maximum"));
  Read({{kClassKey, "com.example.Scheduler"}});
  EXPECT_THAT(status, Fails(Code::kInvalid, "com.example.Scheduler"));
}

}  // namespace
}  // namespace heddle::scheduler
