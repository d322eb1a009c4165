// Faults that operators of YARN have reported, each on a small cluster.

#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using std::chrono::hours;
using std::chrono::seconds;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

const SettingsMap kLargeContainers = {{"yarn.scheduler.maximum-allocation-mb", "16384"}};

ApplicationId StartJob(TestCluster& cluster, const Ask& tasks, const std::string& queue = "",
                       const std::string& user = "alice") {
  const ApplicationId app = cluster.Submit(TestCluster::Managed(1, queue, user));
  if (!cluster.IsLaunched(app)) return app;
  cluster.Register(app);
  cluster.Get(app, {tasks});
  return app;
}

TEST(OperatorReportsTest, TheStockMasterShareLeavesNoClusterIdle) {
  for (const Site& site : {Capacity(), Capacity({{"maximum-am-resource-percent", "0.1"}})}) {
    TestCluster cluster(site);
    cluster.AddNode("n", 8);
    for (int job = 0; job < 3; ++job) EXPECT_EQ(cluster.Count(StartJob(cluster, Want(1))), 2);
  }
}

TEST(OperatorReportsTest, AChosenMasterShareIsNamedWithItsNumbers) {
  TestCluster cluster(Capacity({{"maximum-am-resource-percent", "0.12"}}));
  cluster.AddNode("n", 8);
  StartJob(cluster, Want(1));
  for (int job = 0; job < 2; ++job) {
    EXPECT_THAT(cluster.Why(StartJob(cluster, Want(1))),
                AllOf(HasSubstr("Waiting for 1024 MB"), HasSubstr("maximum-am-resource-percent"),
                      HasSubstr("may have 1024 MB, and have 1024 MB")));
  }
}

TEST(OperatorReportsTest, AJobWaitsForTheFirstNodeAndSaysSo) {
  TestCluster cluster(Capacity());
  const ApplicationId app = cluster.Submit({.master_asks = {{.size{1408, 1}}}});
  EXPECT_THAT(cluster.Why(app), HasSubstr("no NodeManager has joined"));
  cluster.AddNode("n", 8);
  EXPECT_TRUE(cluster.IsLaunched(app));
}

TEST(OperatorReportsTest, AMasterThatItsQueueCanNeverHoldIsRefused) {
  TestCluster cluster(
      Fair("<queue name='q'><maxResources>8192 mb, 0 vcores</maxResources></queue>"));
  EXPECT_THAT(cluster.TrySubmit(TestCluster::Managed(1, "q")),
              Fails(Code::kInvalid, "maximum of queue root.q is 8192 MB, 0 vcores"));
}

TEST(OperatorReportsTest, ALargeTaskNeverHoldsANodeThatIsTooSmall) {
  TestCluster cluster(Fair("", kLargeContainers));
  cluster.AddNode("small", 4);
  cluster.AddNode("large", 16);
  const ApplicationId app = cluster.StartUnmanaged();
  EXPECT_EQ(cluster.Get(app, {Want(2, 12)}).at(0).node->host, "large");

  cluster->nodes().Leave(TestCluster::IdOf("large"));
  EXPECT_EQ(cluster.Count(cluster.StartAsking("", Want(4))), 4);
  EXPECT_THAT(cluster.Why(app), HasSubstr("no node is that large"));
  EXPECT_EQ(cluster.Report(app).reservations, 0);
}

TEST(OperatorReportsTest, IdleSessionsAreNamedAndKilledOnlyIfConfigured) {
  for (const bool has_lifetime : {false, true}) {
    TestCluster cluster(
        Capacity({{"root.maximum-application-lifetime", has_lifetime ? "3h" : "-1"}}));
    for (const char* host : {"m", "n"}) cluster.AddNode(host, 12);
    for (const char* user : {"a", "b", "c", "d"}) cluster.StartAsking("", Want(1, 6), user);
    cluster.Pass(hours(2));
    const ApplicationId fifth = cluster.StartAsking("", Want(1, 2), "e");
    EXPECT_THAT(cluster.Why(fifth), HasSubstr("_0001 (a, 6144 MB, 1 vcore)"));
    EXPECT_THAT(cluster.Report(fifth).reason.value().holders,
                AllOf(SizeIs(3), Each(Field(&scheduler::WaitReason::Holder::held_for, hours(2)))));
    cluster.Pass(hours(2));
    EXPECT_EQ(cluster.Count(fifth), has_lifetime ? 1 : 0);
  }
}

TEST(OperatorReportsTest, ReducersDoNotStarveMaps) {
  constexpr int kReduce = 10;
  constexpr int kRetriedMap = 5;
  TestCluster cluster(Capacity());
  for (const char* host : {"a", "b", "c"}) cluster.AddNode(host, 4);
  const ApplicationId job = cluster.Submit();
  cluster.Register(job);
  std::vector<GrantedContainer> reducers = cluster.Get(job, {Want(11, 1, kReduce)});
  cluster->nodes().Leave(TestCluster::IdOf("c"));
  std::erase_if(reducers, [](const GrantedContainer& task) { return task.node->host == "c"; });

  const Result<Allocation> reply =
      cluster.Allocate(job, {.asks = {Want(2, 1, kRetriedMap), Want(4, 1, kReduce)}});
  EXPECT_THAT(reply->changed_nodes, Contains(Field(&NodeReport::state, NodeState::kShutdown)));
  EXPECT_EQ(reply->headroom.memory_mb(), 0);
  EXPECT_EQ(cluster.Allocate(job, {.releases = {reducers[0].id}})->granted.at(0).key.priority,
            kRetriedMap);
}

TEST(OperatorReportsTest, HeadroomRespectsEveryLimit) {
  const auto headroom = [](SettingsMap keys, const std::vector<std::string>& blacklist) {
    keys["resource-calculator"] = "DominantResourceCalculator";
    TestCluster cluster(Capacity(keys));
    for (const char* host : {"a", "b"}) cluster.AddNode(host, 8);
    return cluster.Allocate(cluster.StartUnmanaged(), {.blacklist_additions = blacklist})->headroom;
  };
  EXPECT_EQ(headroom({}, {"a"}), Resources(8192, 64));
  EXPECT_EQ(headroom({{"root.default.maximum-capacity", "25"}}, {}), Resources(4096, 32));
  EXPECT_EQ(headroom({{"root.default.maximum-capacity", "[memory=9216,vcores=3]"}}, {}),
            Resources(9216, 3));
  EXPECT_EQ(headroom({{"root.default.user-limit-factor", "0.125"}}, {}), Resources(2048, 16));
}

TEST(OperatorReportsTest, AReservationGoesWithTheRightToUseIt) {
  TestCluster cluster(Fair("<queue name='q'><maxAMShare>0.5</maxAMShare></queue>",
                           {{"heddle.admission.policy", "static"}}));
  cluster.AddNode("n", 8);
  const ApplicationId running = StartJob(cluster, Want(5), "q");
  const ApplicationId waiting = cluster.Submit(TestCluster::Managed(3, "q"));
  EXPECT_THAT(cluster.Get(running, {Want(1)}), IsEmpty());
  EXPECT_EQ(cluster.Report(waiting).reservations, 1);

  cluster.StartUnmanaged("other");  // This halves the queue's share.
  EXPECT_THAT(cluster.Get(running), SizeIs(1));
  EXPECT_THAT(cluster.Why(waiting), HasSubstr("may have 2048 MB"));
}

TEST(OperatorReportsTest, OneJobCannotReserveEveryNode) {
  TestCluster cluster(Fair("", {{"yarn.scheduler.fair.reservable-nodes", "0.2"},
                                {"yarn.scheduler.maximum-allocation-mb", "16384"}}));
  for (int i = 0; i < 10; ++i) cluster.AddNode(fmt::format("n{}", i), 16);
  const ApplicationId tenant = cluster.StartUnmanaged();
  const std::vector<GrantedContainer> tenants = cluster.Get(tenant, {Want(10, 10)});
  const ApplicationId large = cluster.StartAsking("", Want(10, 8));
  EXPECT_EQ(cluster.Count(cluster.StartAsking("", Want(20))), 20);
  EXPECT_EQ(cluster.Report(large).reservations, 2);
  cluster.Exited(tenants[0].id, 0);
  EXPECT_GT(cluster.Count(large), 0);
}

class FragmentationTest : public testing::Test {
 protected:
  static Ask Gpus(int gpus) {
    Ask ask = Want(1);
    ask.size[2] = gpus;
    return ask;
  }

  // Two small jobs come first. Returns the large one.
  static ApplicationId Run(TestCluster& cluster) {
    for (const char* host : {"m", "n"}) {
      NodeInventory node{.id = TestCluster::IdOf(host), .capacity{16384, 16}};
      node.capacity[2] = 4;
      EXPECT_OK(cluster->nodes().Join(node));
    }
    for (int job = 0; job < 2; ++job) cluster.StartAsking("", Gpus(1));
    return cluster.StartAsking("", Gpus(4));
  }
};

TEST_F(FragmentationTest, PackingKeepsANodeWhole) {
  TestCluster cluster(
      Capacity({}, {{"yarn.resource-types", "gpu"}, {"heddle.scheduler.node-choice", "pack"}}));
  EXPECT_EQ(cluster.Count(Run(cluster)), 1);
}

TEST_F(FragmentationTest, OtherwiseTheReasonHasBothSizesAndANodeIsKept) {
  TestCluster cluster(Capacity({}, {{"yarn.resource-types", "gpu"}}));
  const ApplicationId large = Run(cluster);
  EXPECT_THAT(cluster.Why(large), HasSubstr("3 gpu on one; 30720 MB, 6 gpu in all"));
  int small = 0;
  while (cluster.Count(cluster.StartAsking("", Gpus(1))) == 1) ++small;
  EXPECT_EQ(small, 3);
}

TEST(OperatorReportsTest, PreemptionFreesWholeBlocksForTheStarvedInOneGo) {
  TestCluster cluster(
      Fair("<defaultFairSharePreemptionTimeout>10</defaultFairSharePreemptionTimeout>"
           "<defaultFairSharePreemptionThreshold>1</defaultFairSharePreemptionThreshold>",
           {{"yarn.scheduler.fair.preemption", "true"}}));
  for (const char* host : {"m", "n"}) cluster.AddNode(host, 8);
  const ApplicationId a = StartJob(cluster, Want(99), "a");
  const ApplicationId b = cluster.StartAsking("b", Want(2, 4));
  cluster.Pass(seconds(10 + 15) - Duration(1));
  EXPECT_EQ(cluster.Count(a), 16);
  cluster.Pass(Duration(1));
  EXPECT_EQ(cluster.Count(a), 8);
  EXPECT_EQ(cluster.Count(b), 2);
  EXPECT_EQ(cluster.AttemptOf(a).number, 1);
}

TEST(OperatorReportsTest, UsersWhoCannotStartDoNotShrinkTheShare) {
  TestCluster cluster(
      Capacity({{"minimum-user-limit-percent", "10"}, {"maximum-am-resource-percent", "0.02"}}));
  cluster.AddNode("n", 100);
  std::vector<ApplicationId> apps;
  for (int user = 0; user < 10; ++user) {
    apps.push_back(cluster.Submit(TestCluster::Managed(1, "", fmt::format("u{}", user))));
  }
  EXPECT_FALSE(cluster.IsLaunched(apps[2]));
  cluster->nodes().SetReachable(TestCluster::IdOf("n"),
                                false);  // So that both ask before either is served.
  for (const int user : {0, 1}) {
    cluster.Register(apps[user]);
    cluster.Get(apps[user], {Want(999)});
  }
  const ContainerId first = cluster.MasterOf(apps[0]);
  EXPECT_OK(cluster->nodes().Join({.id = TestCluster::IdOf("n"),
                                   .capacity{102400, 64},
                                   .containers = {{first}, {cluster.MasterOf(apps[1])}}}));
  cluster.Settle();
  EXPECT_EQ(cluster.Count(apps[0]), 50);
  EXPECT_EQ(cluster.Count(apps[1]), 50);
}

TEST(OperatorReportsTest, ZeroesHaveAMeaning) {
  TestCluster cluster(Fair("<queue name='none'><weight>0</weight></queue>",
                           {{"yarn.scheduler.minimum-allocation-mb", "0"}}));
  const ApplicationId weightless = cluster.StartAsking("none", {.size{}, .count = 99});
  const ApplicationId other = cluster.StartAsking("one", {.size{}, .count = 6});
  cluster.AddNode("n", 8);
  EXPECT_EQ(cluster.Count(other), 6);
  EXPECT_EQ(cluster.Count(weightless), 2);
}

TEST(OperatorReportsTest, CoresAreCountedOrElseThereIsOneWarning) {
  for (const bool dominant : {false, true}) {
    TestCluster cluster(
        Capacity({{"resource-calculator",
                   dominant ? "DominantResourceCalculator" : "DefaultResourceCalculator"}}));
    EXPECT_OK(cluster->nodes().Join({.id = TestCluster::IdOf("n"), .capacity{65536, 8}}));
    const ApplicationId app = cluster.StartUnmanaged();
    const Ask ask{.size{4096, 4}, .count = 8};
    EXPECT_THAT(cluster.Get(app, {ask}),
                AllOf(SizeIs(dominant ? 2 : 8), Each(Field(&GrantedContainer::size, ask.size))));
    cluster.Get(app, {ask});
    EXPECT_THAT(cluster.TakeEffects<effect::Notice>(), SizeIs(dominant ? 0 : 1));
  }
}

Site SixtyAnd(const char* percent, const char* parallel = "9") {
  return Capacity({{"root.queues", "a,b"},
                   {"root.a.capacity", "60"},
                   {"root.a.max-parallel-apps", parallel},
                   {"root.b.capacity", percent}});
}

TEST(OperatorReportsTest, ARefreshThatDoesNotAddUpIsRefusedWhole) {
  TestCluster cluster(SixtyAnd("40"));
  EXPECT_THAT(cluster.Refresh(SixtyAnd("50")), Fails(Code::kInvalid, "add up to 110"));
  EXPECT_DOUBLE_EQ(cluster->reports().OfQueue("b")->part_of_parent, 0.4);
}

TEST(OperatorReportsTest, ARemovedQueueDrainsAndThenGoes) {
  TestCluster cluster(SixtyAnd("40"));
  cluster.AddNode("n", 16);
  const std::vector jobs = {StartJob(cluster, Want(1), "b"), StartJob(cluster, Want(1), "b")};
  EXPECT_OK(cluster.Refresh(Capacity({{"root.queues", "a"}, {"root.a.capacity", "100"}})));
  EXPECT_THAT(cluster.Place("b"), HasSubstr("is draining"));
  EXPECT_THAT(cluster.Get(jobs[0], {Want(1)}), SizeIs(1));
  for (const ApplicationId& job : jobs) {
    EXPECT_EQ(cluster->reports().OfQueue("b").value().state, QueueReport::State::kDraining);
    cluster.Kill(job);
    cluster.Pass(Duration(1));
  }
  EXPECT_FALSE(cluster->reports().OfQueue("b"));
}

TEST(OperatorReportsTest, ARaisedLimitLetsTheNextInAtOnce) {
  TestCluster cluster(SixtyAnd("40", "1"));
  cluster.AddNode("n", 16);
  std::vector<ApplicationId> jobs(6);
  for (ApplicationId& job : jobs) job = cluster.Submit(TestCluster::Managed(1, "a"));
  EXPECT_OK(cluster.Refresh(SixtyAnd("40", "3")));
  for (size_t i = 0; i < jobs.size(); ++i) EXPECT_EQ(cluster.IsLaunched(jobs[i]), i < 3) << i;
}

}  // namespace
}  // namespace heddle::cluster
