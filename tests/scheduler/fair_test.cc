#include "cluster/test_cluster.h"
#include "scheduler/fair/amounts.h"

namespace heddle::cluster {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

Resources Amounts(const std::string& text) {
  const Result<scheduler::Quota> quota = scheduler::ParseFairAmounts(text, {});
  const Resources all = quota.ok() ? quota->Of({1000, 100}, -1) : Resources(-2, -2);
  return {all.memory_mb(), all.vcores()};
}

TEST(FairFileTest, ReadsEverySpellingOfAnAmount) {
  for (const char* text :
       {"300 mb, 20 vcores", "20VCORES,300MB", "300.9 mb 20 vcores", "vcores=20, memory-mb=300",
        "30% memory, 20.0 % cpu", "memory-mb=30%,\n vcores=20%"}) {
    EXPECT_EQ(Amounts(text), Resources(300, 20)) << text;
  }
  EXPECT_EQ(Amounts("50.0%"), Resources(500, 50));
  EXPECT_EQ(Amounts("memory-mb=2Gi"), Resources(2048, -1));
  for (const char* text : {"", "300", "300 mb", "-1 mb, 1 vcores", "gpu=1", "1 gb, 1 vcores"}) {
    EXPECT_EQ(Amounts(text), Resources(-2, -2)) << text;
  }
}

TEST(FairFileTest, NamesEveryFault) {
  const Site site = Fair(R"(<queue name="a.b"/>
      <queue name="c"><weight>heavy</weight>
      <queue name="d"/><maxAMShare>0.5</maxAMShare>
      <schedulingPolicy>fifo</schedulingPolicy></queue>
      <queuePlacementPolicy><rule name="specified"/></queuePlacementPolicy>)");
  EXPECT_THAT(site.Read().status.message(),
              AllOf(HasSubstr(".xml:1: a queue"), HasSubstr(".xml:2: <weight>"),
                    HasSubstr(".xml:3: <maxAMShare>"), HasSubstr(".xml:4: <schedulingPolicy>"),
                    HasSubstr(".xml:5: an application could get past")));
}

TEST(FairFileTest, WarnsWithTheLikelyIntent) {
  const Site site = Fair(R"(<queue name="a"><wieght>2</wieght>
      <maxMaps>1</maxMaps>
      <aclSubmitApps>ann, bob staff</aclSubmitApps></queue>)");
  EXPECT_THAT(site.Read().warnings,
              ElementsAre(HasSubstr("did you mean <weight>?"), HasSubstr("Use <maxResources>"),
                          HasSubstr("users [ann] and groups [bob staff]"),
                          HasSubstr("the root lets everyone submit")));
}

TEST(FairPlacementTest, ByDefaultEachUserHasAQueue) {
  TestCluster cluster(Fair("", {{"yarn.scheduler.fair.user-as-default-queue", "true"}}));
  EXPECT_EQ(cluster.Place("default", {"first.last"}), "root.first_dot_last");
  EXPECT_EQ(cluster.Place("", {"root"}), "root.root");
  EXPECT_EQ(cluster.Place("a.b"), "root.a.b");
  EXPECT_THAT(cluster.Place("a"), HasSubstr("not a leaf"));
  EXPECT_THAT(cluster.Place("a.b.c"), HasSubstr("root.a.b is a leaf"));
  EXPECT_THAT(cluster.Place("a..c"), HasSubstr("empty part"));
}

TEST(FairPlacementTest, TakesTheFirstRuleThatApplies) {
  TestCluster cluster(Fair(R"(<queue name="etl"/><queue name="labs" type="parent"/>
      <queuePlacementPolicy>
        <rule name="specified" create="false"/>
        <rule name="primaryGroup" create="false"/>
        <rule name="nestedUserQueue"><rule name="secondaryGroupExistingQueue"/></rule>
        <rule name="reject"/>
      </queuePlacementPolicy>)"));
  EXPECT_EQ(cluster.Place("etl"), "root.etl");
  EXPECT_EQ(cluster.Place("other", {"ann", {"etl"}}), "root.etl");
  EXPECT_EQ(cluster.Place("", {"ann", {"staff", "labs"}}), "root.labs.ann");
  EXPECT_THAT(cluster.Place("", {"ann", {"staff"}}),
              HasSubstr("the rule reject (fair-scheduler.xml:6)"));
  EXPECT_THAT(cluster.Place("", {"ann"}), HasSubstr("has no group"));
}

TEST(FairPlacementTest, AQueueMadeOnDemandHasTheChildLimitAndGoesWhenIdle) {
  TestCluster cluster(
      Fair("<queue name='p' "
           "type='parent'><maxChildResources>2048mb,9vcores</maxChildResources></queue>"));
  cluster.AddNode("a", 8);
  const ApplicationId app = cluster.StartAsking("p.x", Want(5));
  EXPECT_EQ(cluster.Count(app), 2);
  EXPECT_THAT(cluster.Why(app), HasSubstr("maxChildResources (fair-scheduler.xml:1)"));
  cluster.Kill(app);
  cluster.Pass(std::chrono::minutes(5));
  EXPECT_FALSE(cluster->reports().OfQueue("p.x"));
  EXPECT_EQ(cluster.Report(app).queue, "root.p.x");
}

TEST(FairSharingTest, MinimumsComeFirst) {
  TestCluster cluster(Fair("<queue name='a'><minResources>12288mb,0vcores</minResources></queue>"));
  const ApplicationId a = cluster.StartAsking("a", Want(99));
  const ApplicationId b = cluster.StartAsking("b", Want(99));
  cluster.AddNode("n", 16);
  EXPECT_EQ(cluster.Count(a), 12);
  EXPECT_EQ(cluster.Count(b), 4);
}

TEST(FairSharingTest, DrfEvensOutTheScarcestType) {
  TestCluster cluster(Fair("<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>"));
  const ApplicationId a = cluster.StartAsking("a", {.size{4096, 1}, .count = 99});
  const ApplicationId b = cluster.StartAsking("b", {.size{1024, 3}, .count = 99});
  EXPECT_OK(cluster->nodes().Join({.id = TestCluster::IdOf("n"), .capacity{18432, 9}}));
  cluster.Settle();
  EXPECT_EQ(cluster.Count(a), 3);
  EXPECT_EQ(cluster.Count(b), 2);
}

TEST(FairSharingTest, PriorityIsAWeight) {
  TestCluster cluster(Fair("", {{"yarn.cluster.max-application-priority", "2"}}));
  const ApplicationId low = cluster.StartAsking("", Want(99));
  const ApplicationId high = cluster.StartAsking("", Want(99));
  EXPECT_EQ(*cluster->applications().SetPriority(high, {"alice"}, 7), 2);
  cluster.AddNode("n", 16);
  EXPECT_EQ(cluster.Count(low), 4);
  EXPECT_EQ(cluster.Count(high), 12);
}

TEST(FairLimitsTest, AUsersPlaceGoesToTheEarliestThatMayRun) {
  TestCluster cluster(Fair(R"(<queue name="one"><maxRunningApps>1</maxRunningApps></queue>
      <user name="ann"><maxRunningApps>1</maxRunningApps></user>)"));
  cluster.AddNode("n", 16);
  const ApplicationId first = cluster.Submit(TestCluster::Managed(1, "free", "ann"));
  const ApplicationId blocked_twice = cluster.Submit(TestCluster::Managed(1, "one", "ann"));
  const ApplicationId bobs = cluster.Submit(TestCluster::Managed(1, "one", "bob"));
  const ApplicationId last = cluster.Submit(TestCluster::Managed(1, "free", "ann"));
  EXPECT_TRUE(cluster.IsLaunched(bobs));
  EXPECT_THAT(cluster.Why(last), HasSubstr("user ann may run 1 application, and runs 1"));
  cluster.Kill(first);
  EXPECT_TRUE(cluster.IsLaunched(last));
  EXPECT_THAT(cluster.Why(blocked_twice), HasSubstr("queue root.one may run 1"));
}

TEST(FairLimitsTest, SizesRoundToTheIncrementWithinTheQueuesLargest) {
  TestCluster cluster(Fair(
      "<queue name='q'><maxContainerAllocation>1500mb,2vcores</maxContainerAllocation></queue>",
      {{"yarn.scheduler.minimum-allocation-mb", "256"}}));
  cluster.AddNode("n", 16);
  const ApplicationId app = cluster.StartUnmanaged("q");
  EXPECT_EQ(cluster.Get(app, {{.size{257, 1}, .count = 1}}).at(0).size, Gb(1));
  EXPECT_EQ(cluster.Get(app, {{.size{1025, 1}, .count = 1}}).at(0).size, Resources(1500, 1));
  EXPECT_THAT(cluster.Allocate(app, {.asks = {Want(1, 2)}}),
              Fails(Code::kInvalidResourceRequest, "maxContainerAllocation"));
}

TEST(FairLimitsTest, AMoveMustFit) {
  TestCluster cluster(
      Fair(R"(<queue name="small"><maxResources>2048mb,9vcores</maxResources></queue>
      <queue name="large"/>)"));
  cluster.AddNode("n", 16);
  const ApplicationId app = cluster.StartAsking("small", Want(4));
  EXPECT_OK(cluster->applications().Move(app, {"alice"}, "large"));
  cluster.Settle();
  EXPECT_EQ(cluster.Count(app), 4);
  EXPECT_EQ(cluster->reports().OfQueue("small")->containers, 0);
  EXPECT_THAT(cluster->applications().Move(app, {"alice"}, "small"),
              Fails(Code::kFailed, "maxResources"));
  EXPECT_THAT(cluster->applications().Move(app, {"alice"}, "none"),
              Fails(Code::kInvalid, "not exist"));
  EXPECT_THAT(cluster.Report(app).queue, StartsWith("root.large"));
}

}  // namespace
}  // namespace heddle::cluster
