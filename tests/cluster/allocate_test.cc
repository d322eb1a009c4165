#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using std::chrono::minutes;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

std::vector<std::string> HostsOf(const std::vector<GrantedContainer>& granted) {
  std::vector<std::string> hosts(granted.size());
  std::ranges::transform(granted, hosts.begin(), [](const auto& each) { return each.node->host; });
  return hosts;
}

Ask At(const std::string& location, int count, bool relax_locality = true) {
  return {{}, location, Gb(1), count, relax_locality};
}

class AllocateTest : public testing::Test {
 protected:
  AllocateTest() {
    cluster.AddNode("a", 2, "/left");
    cluster.AddNode("b", 2, "/left");
    cluster.AddNode("c", 4, "/right");
    app = cluster.StartUnmanaged();
  }

  TestCluster cluster{
      Fair("", {{"yarn.resourcemanager.rm.container-allocation.expiry-interval-ms", "10m"}})};
  ApplicationId app;
};

TEST_F(AllocateTest, GrantsInTheCallThatAsksAndSpreads) {
  const std::vector<GrantedContainer> granted = cluster.Get(app, {Want(4)});
  EXPECT_THAT(HostsOf(granted), ElementsAre("c", "c", "a", "b"));
  EXPECT_TRUE(granted[0].needs_node_token);
  EXPECT_FALSE(granted[1].needs_node_token);
  cluster->masters().ForgetNodeTokens();
  EXPECT_TRUE(cluster.Get(app, {Want(1)}).at(0).needs_node_token);
}

TEST_F(AllocateTest, PrefersTheHostThenItsRack) {
  EXPECT_THAT(HostsOf(cluster.Get(app, {At("a", 5), At("/left", 5), At("*", 5)})),
              ElementsAre("a", "a", "b", "b", "c"));
}

TEST_F(AllocateTest, StrictLocalityWaitsAndSaysSo) {
  EXPECT_THAT(HostsOf(cluster.Get(app, {At("a", 3), At("/left", 3, false), At("*", 3, false)})),
              ElementsAre("a", "a"));
  EXPECT_THAT(cluster.Report(app).diagnostics, HasSubstr("not among those that it asks for"));
}

TEST_F(AllocateTest, ServesLowerPriorityNumbersFirst) {
  const std::vector<GrantedContainer> granted = cluster.Get(app, {Want(8, 1, 20), Want(1, 4, 5)});
  ASSERT_THAT(granted, SizeIs(5));
  EXPECT_EQ(granted[0].key.priority, 5);
}

TEST_F(AllocateTest, ARowReplacesTheOneBefore) {
  const std::vector<GrantedContainer> granted = cluster.Get(app, {Want(20)});
  cluster.Get(app, {Want(1)});
  const Result<Allocation> reply =
      cluster.Allocate(app, {.releases = {granted[0].id, granted[1].id}});
  EXPECT_THAT(reply->granted, SizeIs(1));
  ASSERT_THAT(reply->ended, SizeIs(2));
  EXPECT_EQ(reply->ended[0].exit.status, ContainerExit::kAborted);
}

TEST_F(AllocateTest, HeadroomLeavesOutBlacklistedNodes) {
  const Result<Allocation> reply =
      cluster.Allocate(app, {.asks = {Want(1)}, .blacklist_additions = {"a", "c", "/right"}});
  EXPECT_THAT(HostsOf(reply->granted), ElementsAre("b"));
  EXPECT_EQ(reply->headroom.memory_mb(), 1024);
}

TEST_F(AllocateTest, ARepeatedRequestGetsTheSameReplyAndIsNotApplied) {
  const AttemptId attempt = cluster.AttemptOf(app);
  const auto first = cluster->masters().Allocate(attempt, {.asks = {Want(2)}});
  EXPECT_EQ(*cluster->masters().Allocate(attempt, {.asks = {Want(5)}}), *first);
  EXPECT_EQ(cluster.Report(app).containers, 2);
  EXPECT_THAT(cluster->masters().Allocate(attempt, {.response_id = 7}),
              Fails(Code::kInvalidMasterRequest, "should be 1"));
}

TEST_F(AllocateTest, ARefusedCallChangesNothing) {
  const ContainerId held = cluster.Get(app, {Want(1)}).at(0).id;
  const ContainerId foreign{cluster.AttemptOf(cluster.StartUnmanaged()), 1};
  EXPECT_THAT(cluster.Allocate(app, {.asks = {Want(1), Want(-1, 1, 2)}, .releases = {held}}),
              Fails(Code::kInvalidResourceRequest, "-1"));
  EXPECT_THAT(cluster.Allocate(app, {.asks = {Want(1, 5)}}),
              Fails(Code::kInvalidResourceRequest, "the largest node"));
  EXPECT_THAT(cluster.Allocate(app, {.releases = {held, foreign}}),
              Fails(Code::kInvalidRelease, ""));
  EXPECT_THAT(cluster.Allocate(app, {.asks = {Want(1)}, .blacklist_additions = {"*"}}),
              Fails(Code::kInvalidBlacklist, ""));
  EXPECT_EQ(cluster.Report(app).containers, 1);
}

TEST_F(AllocateTest, AGrantThatIsNeverStartedIsTakenBack) {
  const std::vector<GrantedContainer> granted = cluster.Get(app, {Want(2)});
  cluster.Started(granted[0].id);
  cluster.Pass(minutes(10));
  const Result<Allocation> reply = cluster.Allocate(app);
  ASSERT_THAT(reply->ended, SizeIs(1));
  EXPECT_EQ(reply->ended[0].id, granted[1].id);

  cluster->nodes().Report(*granted[1].node, {granted[1].id});
  EXPECT_THAT(cluster.TakeEffects<effect::StopContainer>(), SizeIs(1));
}

TEST_F(AllocateTest, AGrantLostBeforeTheMasterHearsOfItIsMadeAgain) {
  cluster.Get(app, {Want(9)});
  cluster.AddNode("d", 1);
  cluster->nodes().Leave(TestCluster::IdOf("d"));
  cluster.AddNode("e", 1);
  const Result<Allocation> reply = cluster.Allocate(app);
  EXPECT_THAT(HostsOf(reply->granted), ElementsAre("e"));
  EXPECT_THAT(reply->ended, IsEmpty());
  ASSERT_THAT(reply->changed_nodes, SizeIs(2));
  EXPECT_EQ(reply->changed_nodes[0].state, NodeState::kShutdown);
}

TEST_F(AllocateTest, AWaitingMasterIsWokenOnce) {
  const std::vector<GrantedContainer> granted = cluster.Get(app, {Want(2)});
  EXPECT_TRUE(cluster->masters().AwaitNews(cluster.AttemptOf(app), 1));
  cluster.Exited(granted[0].id, 0);
  cluster.Exited(granted[1].id, 0);
  EXPECT_THAT(cluster.TakeEffects<effect::WakeMaster>(), SizeIs(1));
  EXPECT_FALSE(cluster->masters().AwaitNews(cluster.AttemptOf(app), 1));
}

TEST(WaitingTest, TheReasonFollowsTheCluster) {
  TestCluster cluster;
  const ApplicationId app = cluster.StartUnmanaged();
  cluster.Get(app, {Want(2, 6)});
  EXPECT_THAT(cluster.Report(app).diagnostics, HasSubstr("no NodeManager has joined"));
  cluster.AddNode("a", 4);
  EXPECT_THAT(cluster.Report(app).diagnostics, HasSubstr("no node is that large (at most 4096 MB"));
  cluster.AddNode("b", 8);
  EXPECT_THAT(cluster.Report(app).diagnostics, HasSubstr("no node has that free (at most 4096 MB"));
}

TEST(FairTest, QueuesShareByWeightAndApplicationsEqually) {
  TestCluster cluster(Fair("<queue name='big'><weight>3</weight></queue><queue name='small'/>"));
  const std::vector apps = {cluster.StartUnmanaged("big"), cluster.StartUnmanaged("big"),
                            cluster.StartUnmanaged("small")};
  for (const ApplicationId& app : apps) cluster.Get(app, {Want(100)});
  cluster.AddNode("a", 16);
  EXPECT_THAT(cluster.Get(apps[0]), SizeIs(6));
  EXPECT_THAT(cluster.Get(apps[1]), SizeIs(6));
  EXPECT_THAT(cluster.Get(apps[2]), SizeIs(4));
}

TEST(FairTest, AParentsMaximumLimitsGrantsAndHeadroom) {
  TestCluster cluster(
      Fair("<queue name='p' type='parent'><maxResources>memory-mb=3072</maxResources></queue>"));
  cluster.AddNode("a", 16);
  const ApplicationId first = cluster.StartUnmanaged("p.one");
  const ApplicationId second = cluster.StartUnmanaged("p.two");
  EXPECT_EQ(cluster.Allocate(first, {.asks = {Want(1)}})->headroom.memory_mb(), 512);
  cluster.Get(first, {Want(1)});
  EXPECT_THAT(cluster.Get(second, {Want(5)}), SizeIs(1));
  EXPECT_THAT(cluster.Report(second).diagnostics,
              HasSubstr("maximum of queue root.p is 3072 MB, and it has 3072 MB"));
}

}  // namespace
}  // namespace heddle::cluster
