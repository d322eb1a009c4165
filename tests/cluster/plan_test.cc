#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

Plan PlanFor(TestCluster& cluster, int count, int64_t gigabytes, const std::string& queue = "") {
  const Result<Plan> plan = cluster->Foresee({{"bob"}, queue, "", Gb(gigabytes), count});
  EXPECT_OK(plan.status());
  cluster.Settle();
  return plan.ok() ? *plan : Plan();
}

TEST(PlanTest, NamesTheQueueAndWhatIsShortOnHowManyNodes) {
  TestCluster cluster(Fair("", {{"yarn.scheduler.fair.user-as-default-queue", "true"}}));
  for (const char* host : {"a", "b", "c"}) cluster.AddNode(host, 8);
  cluster.StartAsking("", Want(3, 2));
  const size_t queues = cluster->reports().OfCluster().root.children.size();

  const Plan plan = PlanFor(cluster, 1, 8);

  EXPECT_EQ(plan.queue, "root.bob");
  EXPECT_EQ(plan.refusal, "");
  EXPECT_THAT(plan.placements, IsEmpty());
  EXPECT_THAT(plan.obstacles,
              ElementsAre("memory is short on all 3 nodes, with at most 6144 MB free"));
  EXPECT_EQ(cluster->reports().OfCluster().root.children.size(), queues);
  EXPECT_EQ(cluster->state().applications.size(), 1);
}

TEST(PlanTest, ASizeThatNoNodeHasIsRefusedAndStillCounted) {
  TestCluster cluster;
  for (const char* host : {"a", "b", "c"}) cluster.AddNode(host, 6);

  const Plan plan = PlanFor(cluster, 1, 8);

  EXPECT_THAT(plan.refusal, HasSubstr("the largest node"));
  EXPECT_EQ(plan.short_nodes.memory_mb(), 3);
}

TEST(PlanTest, ForetellsWhatTheSchedulerThenDoes) {
  const std::string capped =
      R"(<queue name="default"><maxResources>9216 mb, 99 vcores</maxResources></queue>)";
  for (const Site& site : {Fair(), Fair("", {{"heddle.scheduler.node-choice", "pack"}}),
                           Fair(capped), Capacity({{"root.default.user-limit-factor", "0.4"}})}) {
    for (const int count : {1, 3, 20}) {
      TestCluster cluster(site);
      for (const int size : {5, 8, 3}) cluster.AddNode(fmt::format("n{}", size), size);
      const Plan plan = PlanFor(cluster, count, 2);

      std::map<NodeId, int> granted;
      const ApplicationId id = cluster.StartUnmanaged("", "bob");
      for (const GrantedContainer& each : cluster.Get(id, {Want(count, 2)})) ++granted[*each.node];
      EXPECT_EQ(granted, (std::map<NodeId, int>(plan.placements.begin(), plan.placements.end())));
      EXPECT_EQ(plan.obstacles.empty(), cluster.Count(id) == count);
    }
  }
}

TEST(PlanTest, NamesAHoldAMaximumAndClosedNodes) {
  TestCluster cluster(
      Fair(R"(<queue name="small"><maxResources>2048 mb, 9 vcores</maxResources></queue>)"));
  cluster.AddNode("a", 4);
  cluster.AddNode("b", 4);
  cluster->nodes().ReportHealth(TestCluster::IdOf("b"), "sick");
  cluster.Settle();

  const Plan capped = PlanFor(cluster, 3, 1, "small");
  EXPECT_THAT(capped.placements, ElementsAre(Pair(TestCluster::IdOf("a"), 2)));
  EXPECT_THAT(capped.obstacles, ElementsAre(HasSubstr("maxResources")));
  EXPECT_THAT(PlanFor(cluster, 5, 1).obstacles, Contains("no work goes to 1 of 2 nodes"));
  EXPECT_OK(cluster->Hold("small", {"ops"}, "").status());
  EXPECT_THAT(PlanFor(cluster, 1, 1, "small").obstacles, ElementsAre(HasSubstr("on hold")));
}

}  // namespace
}  // namespace heddle::cluster
