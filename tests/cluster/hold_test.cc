// Queues on hold, and places in line.

#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const User kOperator{"ops"};
constexpr const char* kQueues =
    R"(<queue name="lab"><queue name="a"/><queue name="b"/></queue><queue name="other"/>)";

std::vector<int> Places(TestCluster& cluster, const std::vector<ApplicationId>& ids) {
  std::vector<int> places;
  for (const ApplicationId& id : ids) {
    const auto reason = cluster.Report(id).reason;
    places.push_back(reason ? reason->place : 0);
  }
  return places;
}

void End(TestCluster& cluster, const ApplicationId& id) {
  cluster.Register(id);
  EXPECT_OK(cluster.Finish(id));
  cluster.Exited(cluster.MasterOf(id), 0);
}

TEST(HoldTest, TwoFinishAndSixKeepTheirPlacesAndStartInOrder) {
  for (const Site& site : {Fair(), Capacity()}) {
    TestCluster cluster(site);
    cluster.AddNode("n", 16);
    const std::array running = {cluster.Submit(TestCluster::Managed(5)),
                                cluster.Submit(TestCluster::Managed(5))};
    std::vector<ApplicationId> waiting;
    for (int i = 0; i < 5; ++i) waiting.push_back(cluster.Submit(TestCluster::Managed(8)));

    EXPECT_OK(cluster->Hold("default", kOperator, "new disks").status());
    waiting.push_back(cluster.Submit(TestCluster::Managed(8)));
    for (const ApplicationId& id : running) End(cluster, id);

    EXPECT_THAT(Places(cluster, waiting), ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_THAT(cluster.Why(waiting[5]),
                HasSubstr("root.default is on hold, by order of ops, new disks"));
    EXPECT_OK(cluster->Release("default", kOperator).status());
    cluster.Settle();
    for (const ApplicationId& id : waiting) {
      ASSERT_TRUE(cluster.IsLaunched(id));
      End(cluster, id);
    }
  }
}

TEST(HoldTest, CoversTheQueuesBeneathAndNoOthers) {
  TestCluster cluster(Fair(kQueues));
  cluster.AddNode("n", 8);
  EXPECT_OK(cluster->Hold("lab", kOperator, "").status());
  const ApplicationId held = cluster.Submit(TestCluster::Managed(1, "lab.a"));
  const ApplicationId unmanaged = cluster.StartAsking("lab.b", Want(1));

  EXPECT_TRUE(cluster.IsLaunched(cluster.Submit(TestCluster::Managed(1, "other"))));
  EXPECT_EQ(cluster.Count(held) + cluster.Count(unmanaged), 0);
  EXPECT_OK(cluster->applications().Move(held, {"alice"}, "other"));
  cluster.Settle();
  EXPECT_TRUE(cluster.IsLaunched(held));
  EXPECT_THAT(cluster->Hold("lba", kOperator, "").status().message(),
              HasSubstr("root.lba does not exist"));
}

TEST(HoldTest, WhatRunsStillGetsTasksRetriesAndChildren) {
  TestCluster cluster;
  cluster.AddNode("n", 8);
  const ApplicationId id = cluster.Submit();
  EXPECT_OK(cluster->Hold("root", kOperator, "").status());

  cluster.Exited(cluster.MasterOf(id), 1);
  cluster.Register(id);
  EXPECT_EQ(cluster.Get(id, {Want(2)}).size(), 2);
  Submission child = TestCluster::Managed();
  child.tags = {"heddle.parent=" + id.ToString()};
  EXPECT_TRUE(cluster.IsLaunched(cluster.Submit(child)));
}

TEST(HoldTest, OutlivesARestartAndARefresh) {
  TestCluster cluster;
  EXPECT_OK(cluster->Hold("root", kOperator, "").status());
  const std::vector ids = {cluster.Submit(), cluster.Submit()};

  cluster.Restart();
  cluster.AddNode("n", 8);
  EXPECT_OK(cluster.Refresh(Fair(kQueues)));
  EXPECT_THAT(Places(cluster, ids), ElementsAre(1, 2));

  EXPECT_OK(cluster->Release("root", kOperator).status());
  cluster.Settle();
  cluster.Restart();
  EXPECT_TRUE(cluster->reports().OfCluster().held_queues.empty());
}

TEST(HoldTest, IsForAdministratorsOfTheClusterOrTheQueue) {
  TestCluster cluster(Fair(R"(<queue name="root"><aclAdministerApps> </aclAdministerApps>
      <queue name="a"><aclAdministerApps>ann</aclAdministerApps></queue></queue>)",
                           {{"yarn.acl.enable", "true"}, {"yarn.admin.acl", "ops"}}));

  EXPECT_OK(cluster->Hold("a", {"ann"}, "").status());
  EXPECT_EQ(cluster->Hold("root", {"ann"}, "").status().code(), Code::kForbidden);
  EXPECT_EQ(cluster->Release("a", {"bob"}).status().code(), Code::kForbidden);
  EXPECT_OK(cluster->Release("a", kOperator).status());
}

TEST(HoldTest, AHigherPriorityMovesUpTheLine) {
  TestCluster cluster(Fair("", {{"yarn.cluster.max-application-priority", "9"}}));
  const std::vector ids = {cluster.Submit(), cluster.Submit(), cluster.Submit()};

  EXPECT_OK(cluster->applications().SetPriority(ids[2], {"alice"}, 5).status());
  EXPECT_THAT(Places(cluster, ids), ElementsAre(2, 3, 1));
  cluster.Kill(ids[0]);
  EXPECT_THAT(Places(cluster, ids), ElementsAre(0, 2, 1));
}

}  // namespace
}  // namespace heddle::cluster
