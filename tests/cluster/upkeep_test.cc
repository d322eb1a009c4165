// Taking nodes out of service. The scenarios are from operators' reports of YARN.

#include "cluster/test_cluster.h"
#include "support/support.h"

namespace heddle::cluster {
namespace {

using std::chrono::seconds;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

const User kAdmin{"admin"};

std::vector<NodeId> Names(std::initializer_list<const char*> hosts) {
  std::vector<NodeId> names;
  for (const char* host : hosts) names.push_back({host, 0});
  return names;
}

NodeReport NodeOf(TestCluster& cluster, const std::string& host) {
  return cluster->reports().OfNode(TestCluster::IdOf(host)).value();
}

void Drain(TestCluster& cluster, const char* host, seconds timeout) {
  EXPECT_OK(cluster->upkeep().Drain(Names({host}), kAdmin, "", timeout));
  cluster.Settle();
}

// One task, which runs.
ContainerId RunOn(TestCluster& cluster, const ApplicationId& id, const std::string& host) {
  Ask total = Want(1);
  total.relax_locality = false;
  const ContainerId task =
      cluster.Get(id, {total, {.location = host, .size = Gb(1), .count = 1}}).at(0).id;
  cluster.Started(task);
  return task;
}

TEST(UpkeepTest, Scenario21AJobNamesTheUnhealthyNodeAndStartsWhenItIsBack) {
  TestCluster cluster;
  cluster.AddNode("a", 8);
  cluster->nodes().ReportHealth(TestCluster::IdOf("a"), "/data is 91% full");
  const ApplicationId job = cluster.Submit(TestCluster::Managed(4));
  EXPECT_THAT(cluster.Why(job), AllOf(HasSubstr("no node is in service"),
                                      HasSubstr("a:1 is unhealthy: /data is 91% full")));
  cluster->nodes().ReportHealth(TestCluster::IdOf("a"), "");
  cluster.Settle();
  EXPECT_TRUE(cluster.IsLaunched(job));
}

// Each AM on "bad" exits before it registers. The others finish at once.
void RunMasters(TestCluster& cluster) {
  for (auto starts = cluster.TakeEffects<effect::StartContainer>(); !starts.empty();
       starts = cluster.TakeEffects<effect::StartContainer>()) {
    for (const auto& start : starts) {
      const ContainerId& id = start.container.id;
      if (start.container.node->host != "bad") {
        cluster.Register(id.application());
        EXPECT_OK(cluster.Finish(id.application()));
      }
      cluster.Exited(id, start.container.node->host == "bad" ? 1 : 0);
    }
  }
}

TEST(UpkeepTest, Scenario22ANodeThatFailsEveryLaunchIsSetAsideAtNoCostInAttempts) {
  TestCluster cluster;
  for (const char* host : {"bad", "b", "c"}) cluster.AddNode(host, 4);
  std::vector<ApplicationId> jobs(20);
  for (ApplicationId& job : jobs) job = cluster.Submit();
  RunMasters(cluster);
  for (const ApplicationId& job : jobs) {
    EXPECT_EQ(cluster.Report(job).final_status, FinalStatus::kSucceeded);
    for (const Attempt& attempt : cluster->state().applications.at(job).attempts) {
      EXPECT_FALSE(attempt.counts_as_failure);
    }
  }
  EXPECT_THAT(NodeOf(cluster, "bad").reason, HasSubstr("set aside"));
  cluster.Pass(Suspects::kTimeAside);
  EXPECT_EQ(NodeOf(cluster, "bad").state, NodeState::kRunning);
}

TEST(UpkeepTest, Scenario22WithOneNodeTheJobFailsAndDoesNotHang) {
  TestCluster cluster;
  cluster.AddNode("bad", 4);
  const ApplicationId job = cluster.Submit();
  RunMasters(cluster);
  EXPECT_THAT(cluster.Why(job), AllOf(HasSubstr("failed 2 times"), HasSubstr("exitCode: 1")));
}

TEST(UpkeepTest, JobsThatFailEverywhereCountAgainstNoNode) {
  TestCluster cluster;
  for (const char* host : {"a", "b", "c"}) cluster.AddNode(host, 4);
  for (int i = 0; i < 10; ++i) {
    const ApplicationId job = cluster.Submit();
    while (!HasEnded(cluster.Report(job).state)) cluster.Exited(cluster.MasterOf(job), 127);
  }
  EXPECT_EQ(cluster->reports().CountNodes()[NodeState::kRunning], 3);
}

TEST(UpkeepTest, AMasterGoesBackToTheNodeThatFailedItIfNoOtherIsLeft) {
  TestCluster cluster;
  cluster.AddNode("b", 2);
  cluster.StartAsking("", Want(2));
  cluster.AddNode("a", 4);
  const ApplicationId job = cluster.Submit();
  cluster.Exited(cluster.MasterOf(job), 1);
  EXPECT_FALSE(cluster.IsLaunched(job));
  cluster->nodes().Leave(TestCluster::IdOf("b"));
  cluster.Pass(seconds(10));
  EXPECT_TRUE(cluster.IsLaunched(job));
}

class DrainTest : public testing::Test {
 protected:
  DrainTest() {
    for (const char* host : {"a", "b", "c", "d"}) cluster_.AddNode(host, 4);
    job_ = cluster_.StartUnmanaged();
    task_ = RunOn(cluster_, job_, "a");
    cluster_->nodes().NoteShuffle(TestCluster::IdOf("a"), job_);
    Drain(cluster_, "a", seconds(600));
  }

  NodeState state() { return NodeOf(cluster_, "a").state; }

  TestCluster cluster_;
  ApplicationId job_;
  ContainerId task_;
};

TEST_F(DrainTest, Scenario23ItWaitsForTheTaskAndThenForItsShuffleOutput) {
  const Allocation news = *cluster_.Allocate(job_, {.asks = {Want(16)}});
  EXPECT_EQ(news.changed_nodes.at(0).state, NodeState::kDraining);
  EXPECT_THAT(news.granted, SizeIs(12));
  cluster_.Pass(seconds(60));
  cluster_.Exited(task_, 0);
  cluster_.Pass(seconds(140));
  EXPECT_EQ(state(), NodeState::kDraining);
  EXPECT_EQ(NodeOf(cluster_, "a").shuffles, 1);
  EXPECT_THAT(cluster_.Get(job_), IsEmpty());
  EXPECT_OK(cluster_.Finish(job_));
  cluster_.Pass(seconds(1));
  EXPECT_EQ(state(), NodeState::kDecommissioned);
}

TEST_F(DrainTest, Scenario23ItCanBeCalledOff) {
  EXPECT_OK(cluster_->upkeep().Uncordon(Names({"a"}), kAdmin));
  cluster_.Pass(seconds(1000));
  EXPECT_THAT(cluster_.Get(job_, {Want(16)}), SizeIs(15));
}

TEST_F(DrainTest, Scenario23ItKeepsItsDeadlineThroughAFailover) {
  cluster_.Pass(seconds(500));
  for (const auto& [host, inventory] : cluster_.Restart()) cluster_.Join(inventory);
  cluster_.Register(job_);
  cluster_.Pass(seconds(98));
  EXPECT_EQ(state(), NodeState::kDraining);
  EXPECT_EQ(cluster_.Count(job_), 1);
  cluster_.Pass(seconds(3));
  EXPECT_EQ(state(), NodeState::kDecommissioned);
  EXPECT_EQ(cluster_.Allocate(job_)->ended.at(0).exit.status, ContainerExit::kAborted);
}

TEST(UpkeepTest, F7NodesAreClosedTogetherAndDrainedOneAtATime) {
  TestCluster cluster;
  for (int i = 0; i < 10; ++i) cluster.AddNode(fmt::format("n{}", i), 2);
  const ApplicationId job = cluster.StartUnmanaged();
  for (const char* host : {"n0", "n1", "n2"}) RunOn(cluster, job, host);
  EXPECT_OK(cluster->upkeep().Cordon(Names({"n0", "n1", "n2"}), kAdmin, "new disks"));
  EXPECT_THAT(cluster.Get(job, {Want(20)}), SizeIs(14));
  EXPECT_THAT(cluster.Why(job), HasSubstr("n0:1 is cordoned: by order of admin, new disks"));
  for (const char* host : {"n0", "n1", "n2"}) {
    Drain(cluster, host, seconds(300));
    cluster.Pass(seconds(299));
    EXPECT_EQ(NodeOf(cluster, host).containers, 1);
    cluster.Pass(seconds(2));
    EXPECT_EQ(NodeOf(cluster, host).state, NodeState::kDecommissioned);
    EXPECT_THAT(cluster.Get(job), IsEmpty());
  }
  EXPECT_OK(cluster->upkeep().Uncordon(Names({"n1"}), kAdmin));
  EXPECT_THAT(cluster.Get(job), SizeIs(2));
}

TEST(UpkeepTest, AdmissionDoesNotCountOnTheRoomOfAClosedNode) {
  TestCluster cluster;
  cluster.AddNode("a", 2);
  cluster.AddNode("b", 8);
  EXPECT_OK(cluster->upkeep().Cordon(Names({"b"}), kAdmin, ""));
  EXPECT_TRUE(cluster.IsLaunched(cluster.Submit()));
  EXPECT_FALSE(cluster.IsLaunched(cluster.Submit()));
}

TEST(UpkeepTest, ANodeThatShrinksKeepsItsContainersUntilItsTimeout) {
  TestCluster cluster;
  cluster.AddNode("a", 4);
  const ApplicationId job = cluster.StartUnmanaged();
  for (const GrantedContainer& task : cluster.Get(job, {Want(6)})) cluster.Started(task.id);
  EXPECT_OK(cluster->upkeep().SetSizes(
      std::array{Upkeep::Resize{TestCluster::IdOf("a"), {2048, 64}, seconds(30)}}, kAdmin));
  cluster.Pass(seconds(29));
  EXPECT_EQ(cluster.Count(job), 4);
  cluster.Pass(seconds(2));
  EXPECT_EQ(cluster.Count(job), 2);
  for (const auto& [host, inventory] : cluster.Restart()) cluster.Join(inventory);
  EXPECT_EQ(NodeOf(cluster, "a").capacity.memory_mb(), 2048);
}

}  // namespace
}  // namespace heddle::cluster
