#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

TEST(RefreshTest, ANewMaximumAppliesAtOnceAndKillsNothing) {
  const auto site = [](int percent) {
    return Fair(fmt::format("<queue name='q'><maxResources>{}%</maxResources></queue>", percent));
  };
  TestCluster cluster(site(25));
  cluster.AddNode("n", 8);
  const ApplicationId app = cluster.StartAsking("q", Want(99));
  EXPECT_OK(cluster.Refresh(site(75)));
  EXPECT_EQ(cluster.Count(app), 6);
  EXPECT_OK(cluster.Refresh(site(25)));
  EXPECT_EQ(cluster.Count(app), 6);
}

TEST(RefreshTest, AQueueChangesItsKindOnlyWhenEmpty) {
  TestCluster cluster(Fair("<queue name='q'/>"));
  const ApplicationId app = cluster.StartUnmanaged("q");
  const Site nested = Fair("<queue name='new'/><queue name='q'><queue name='x'/></queue>");
  EXPECT_THAT(cluster.Refresh(nested), Fails(Code::kInvalid, "root.q cannot become a parent"));
  EXPECT_FALSE(cluster->reports().OfQueue("new"));
  cluster.Kill(app);
  EXPECT_OK(cluster.Refresh(nested));
  EXPECT_EQ(cluster.Place("q.x"), "root.q.x");
}

TEST(RefreshTest, RefusesWhatNeedsARestart) {
  TestCluster cluster(Fair("<queue name='q'/>"));
  EXPECT_THAT(cluster.Refresh(Capacity()), Fails(Code::kInvalid, "The scheduler can change only"));
  EXPECT_THAT(cluster.Refresh(Fair("", {{"yarn.resource-types", "gpu"}})),
              Fails(Code::kInvalid, "restart"));
  EXPECT_THAT(cluster.Refresh({Fair().settings}), Fails(Code::kInvalid, "has gone"));
  EXPECT_TRUE(cluster->reports().OfQueue("q"));
}

TEST(RefreshTest, WhatAnotherSettingSwitchesOffIsPointedOut) {
  EXPECT_THAT(Capacity({{"root.default.acl_submit_applications", "ann"},
                        {"root.default.accessible-node-labels.gpu.capacity", "100"}})
                  .Read()
                  .warnings,
              testing::ElementsAre(testing::HasSubstr("yarn.acl.enable is not true"),
                                   testing::HasSubstr("yarn.node-labels.enabled is not true")));
}

TEST(RefreshTest, AQueueThatComesBackStopsDraining) {
  TestCluster cluster(Fair("<queue name='q'/>"));
  const ApplicationId app = cluster.StartUnmanaged("q");
  EXPECT_OK(cluster.Refresh(Fair()));
  EXPECT_OK(cluster.Refresh(Fair("<queue name='q'/>")));
  cluster.Kill(app);
  cluster.Pass(std::chrono::minutes(10));
  EXPECT_EQ(cluster->reports().OfQueue("q").value().state, QueueReport::State::kRunning);
}

}  // namespace
}  // namespace heddle::cluster
