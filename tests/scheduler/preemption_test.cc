#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using std::chrono::minutes;
using std::chrono::seconds;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

Site PreemptingFair(const std::string& queues = "") {
  return Fair(queues +
                  "<defaultFairSharePreemptionTimeout>10</defaultFairSharePreemptionTimeout>"
                  "<defaultFairSharePreemptionThreshold>1</defaultFairSharePreemptionThreshold>",
              {{"yarn.scheduler.fair.preemption", "true"}});
}

Site PreemptingCapacity(SettingsMap queues = {}, SettingsMap settings = {}) {
  queues.insert({{"root.queues", "a,b"},
                 {"root.a.capacity", "50"},
                 {"root.b.capacity", "50"},
                 {"user-limit-factor", "-1"}});
  settings["yarn.resourcemanager.scheduler.monitor.enable"] = "true";
  return Capacity(queues, settings);
}

TEST(PreemptionTest, WarnsWaitsAndThenKills) {
  TestCluster cluster(PreemptingCapacity());
  cluster.AddNode("n", 8);
  const ApplicationId greedy = cluster.StartAsking("a", Want(99));
  const ApplicationId starved = cluster.StartAsking("b", Want(1, 2));
  cluster.Pass(seconds(3));
  EXPECT_THAT(cluster.Allocate(greedy)->doomed, SizeIs(2));
  EXPECT_THAT(cluster.Why(starved), HasSubstr("2 containers will be preempted"));
  cluster.Pass(seconds(14));
  EXPECT_EQ(cluster.Count(greedy), 8);
  cluster.Pass(seconds(1));
  const Result<Allocation> reply = cluster.Allocate(greedy);
  ASSERT_THAT(reply->ended, SizeIs(2));
  EXPECT_EQ(reply->ended[0].exit.status, ContainerExit::kPreempted);
  EXPECT_EQ(cluster.Count(starved), 1);
}

TEST(PreemptionTest, SparesItsVictimsIfRoomTurnsUp) {
  TestCluster cluster(PreemptingCapacity());
  cluster.AddNode("n", 8);
  const ApplicationId greedy = cluster.StartUnmanaged("a");
  const std::vector<GrantedContainer> tasks = cluster.Get(greedy, {Want(99)});
  const ApplicationId starved = cluster.StartAsking("b", Want(1, 2));
  cluster.Pass(seconds(3));
  cluster.Exited(tasks[0].id, 0);
  cluster.Pass(seconds(15));
  EXPECT_EQ(cluster.Count(starved), 1);
  EXPECT_THAT(cluster.TakeEffects<effect::Notice>(), SizeIs(1));
}

TEST(PreemptionTest, KillsTheFewestContainers) {
  TestCluster cluster(PreemptingCapacity());
  cluster.AddNode("m", 8);
  const ApplicationId many = cluster.StartAsking("a", Want(8));
  cluster.AddNode("n", 8);
  const ApplicationId few = cluster.StartAsking("a", Want(2, 4));
  cluster.StartAsking("b", Want(1, 4));
  cluster.Pass(minutes(1));
  EXPECT_EQ(cluster.Count(many), 8);
  EXPECT_EQ(cluster.Count(few), 1);
}

TEST(PreemptionTest, TakesAMasterOnlyIfNothingElseWouldDoAndAtNoCostInAttempts) {
  TestCluster cluster(PreemptingCapacity());
  cluster.AddNode("n", 8);
  const ApplicationId victim = cluster.Submit(TestCluster::Managed(8, "a"));
  const ApplicationId starved = cluster.StartAsking("b", Want(1));
  cluster.Pass(minutes(1));
  EXPECT_EQ(cluster.Count(starved), 1);
  EXPECT_EQ(cluster.AttemptOf(victim).number, 2);
  EXPECT_FALSE(cluster->state().applications.at(victim).attempts[0].counts_as_failure);
}

TEST(PreemptionTest, FreesRoomBeneathAParentsMaximum) {
  TestCluster cluster(PreemptingCapacity({{"root.a.maximum-capacity", "50"},
                                          {"root.a.queues", "x,y"},
                                          {"root.a.x.capacity", "50"},
                                          {"root.a.y.capacity", "50"}}));
  for (const char* host : {"k", "l", "m", "n"}) cluster.AddNode(host, 4);
  const ApplicationId greedy = cluster.StartAsking("x", Want(99));
  const ApplicationId starved = cluster.StartAsking("y", Want(1, 4));
  cluster.Pass(minutes(1));
  EXPECT_EQ(cluster.Count(starved), 1);
  EXPECT_EQ(cluster.Count(greedy), 4);
}

TEST(PreemptionTest, LeavesAloneWhatIsExemptOrNotSwitchedOn) {
  for (const Site& site :
       {PreemptingCapacity({{"root.a.disable_preemption", "true"}}),
        PreemptingCapacity(
            {}, {{"yarn.resourcemanager.monitor.capacity.preemption.observe_only", "true"}}),
        PreemptingFair("<queue name='a'><allowPreemptionFrom>false</allowPreemptionFrom></queue>"),
        Fair("", {{"yarn.scheduler.fair.preemption", "true"}})}) {
    TestCluster cluster(site);
    cluster.AddNode("n", 8);
    cluster.StartAsking("a", Want(99));
    cluster.StartAsking("b", Want(99));
    cluster.Pass(minutes(5));
    EXPECT_THAT(cluster.TakeEffects<effect::Notice>(), IsEmpty());
  }
}

TEST(PreemptionTest, WhatAnExemptQueueKeepsComesOutOfTheOthersDownToTheirFairShares) {
  for (const auto& [kept, gained] : {std::pair(12, 4), std::pair(15, 1)}) {
    TestCluster cluster(
        PreemptingFair("<queue name='a'><allowPreemptionFrom>false</allowPreemptionFrom></queue>"));
    cluster.AddNode("n", 24);
    cluster.StartAsking("a", Want(kept));
    cluster.StartAsking("b", Want(99));
    const ApplicationId starved = cluster.StartAsking("c", Want(4));
    cluster.Pass(minutes(5));
    EXPECT_EQ(cluster.Count(starved), gained);
  }
}

TEST(PreemptionTest, FairRestoresTheMinimumAndThenTheThreshold) {
  TestCluster cluster(Fair(R"(<queue name="b"><minResources>2048mb,0vcores</minResources>
      <minSharePreemptionTimeout>5</minSharePreemptionTimeout>
      <fairSharePreemptionTimeout>60</fairSharePreemptionTimeout></queue>)",
                           {{"yarn.scheduler.fair.preemption", "true"}}));
  cluster.AddNode("n", 16);
  cluster.StartAsking("a", Want(99));
  const ApplicationId starved = cluster.StartAsking("b", Want(99));
  cluster.Pass(seconds(20));
  EXPECT_EQ(cluster.Count(starved), 2);
  cluster.Pass(minutes(5));
  EXPECT_EQ(cluster.Count(starved), 4);
}

TEST(PreemptionTest, FairEvensOutTheApplicationsOfOneQueue) {
  TestCluster cluster(PreemptingFair());
  cluster.AddNode("n", 8);
  cluster.StartAsking("a", Want(99));
  const ApplicationId late = cluster.StartAsking("a", Want(99));
  cluster.Pass(minutes(1));
  EXPECT_EQ(cluster.Count(late), 4);
}

TEST(PreemptionTest, CapacityPreemptsWithinAQueueForPriorityButNotForAge) {
  TestCluster cluster(PreemptingCapacity(
      {},
      {{"yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled", "true"},
       {"yarn.cluster.max-application-priority", "1"}}));
  cluster.AddNode("n", 8);
  const ApplicationId early = cluster.StartUnmanaged("a");
  cluster.StartAsking("a", Want(99));
  cluster.Get(early, {Want(3)});
  cluster.Pass(minutes(1));
  EXPECT_EQ(cluster.Count(early), 0);
  EXPECT_OK(cluster->applications().SetPriority(early, {"alice"}, 1));
  cluster.Pass(minutes(1));
  EXPECT_EQ(cluster.Count(early), 3);
}

TEST(PreemptionTest, AnIdleClusterSetsNoTimer) {
  TestCluster cluster(PreemptingFair());
  cluster.AddNode("n", 8);
  cluster.StartAsking("a", Want(8));
  EXPECT_GT(cluster->next_deadline(), cluster->state().now + minutes(60));
}

}  // namespace
}  // namespace heddle::cluster
