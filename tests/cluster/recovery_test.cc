#include "cluster/crash_history.h"
#include "cluster/random_site.h"
#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using std::chrono::seconds;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

TEST(CrashHistoryTest, NothingIsLostOrRunTwice) {
  for (int seed = 0; seed < Seeds(600); ++seed) {
    ASSERT_THAT(PlayCrashHistory(seed), IsEmpty()) << "seed " << seed;
  }
}

TEST(CrashHistoryTest, PlantedFaultsAreCaught) {
  for (const auto& [planted, promise] :
       {std::pair(Planted::kAnswerBeforeSync, "no accepted application is lost"),
        {Planted::kSameEpoch, "no container starts twice"},
        {Planted::kSilentTasks, "no node is over-committed"},
        {Planted::kForgottenEnds, "every job ends"}}) {
    std::vector<std::string> broken;
    for (int seed = 0; seed < 1000 && std::ranges::count(broken, promise) == 0; ++seed) {
      broken = PlayCrashHistory(seed, planted);
    }
    EXPECT_THAT(broken, Contains(promise));
  }
}

// Its AM and `tasks` tasks run.
ApplicationId StartJob(TestCluster& cluster, int tasks,
                       Submission submission = TestCluster::Managed()) {
  const ApplicationId id = cluster.Submit(std::move(submission));
  cluster.Register(id);
  for (const GrantedContainer& task : cluster.Get(id, {Want(tasks)})) cluster.Started(task.id);
  return id;
}

TEST(RecoveryTest, AMasterRegistersAgainAndKeepsItsTasks) {
  TestCluster cluster;
  cluster.AddNode("n", 4);
  const ApplicationId id = StartJob(cluster, 2);

  const auto nodes = cluster.Restart();
  EXPECT_THAT(cluster.Allocate(id), Fails(Code::kMasterNotRegistered, "must register"));
  cluster.Join(nodes.at("n"));
  EXPECT_THAT(cluster.Register(id).inherited, IsEmpty());

  EXPECT_EQ(cluster.Count(id), 3);
  const std::vector<GrantedContainer> more = cluster.Get(id, {Want(2)});
  ASSERT_THAT(more, SizeIs(1));
  EXPECT_THAT(more[0].id.ToString(), HasSubstr("container_e01_"));
  EXPECT_EQ(cluster.AttemptOf(id).number, 1);
}

TEST(RecoveryTest, OnlyWhatCouldBeTooMuchWaitsForTheLastNode) {
  TestCluster cluster(
      Fair("<queue name='small'><maxResources>4096 mb, 9 vcores</maxResources></queue>"));
  cluster.AddNode("late", 4);
  const ApplicationId limited = cluster.StartUnmanaged("small");
  for (const GrantedContainer& task : cluster.Get(limited, {Want(3)})) cluster.Started(task.id);
  const ApplicationId unlimited = cluster.StartUnmanaged();
  cluster.AddNode("early", 8);

  const auto nodes = cluster.Restart();
  cluster.Join(nodes.at("early"));
  const ApplicationId fresh = cluster.Submit();
  cluster.Register(limited);
  cluster.Register(unlimited);

  EXPECT_THAT(cluster.Get(unlimited, {Want(2)}), SizeIs(2));
  EXPECT_THAT(cluster.Get(limited, {Want(4)}), IsEmpty());
  EXPECT_THAT(cluster.Why(limited), HasSubstr("has restarted"));
  EXPECT_THAT(cluster.Why(fresh), HasSubstr("has restarted"));
  cluster.Join(nodes.at("late"));
  EXPECT_THAT(cluster.Get(limited), SizeIs(1));
  EXPECT_TRUE(cluster.IsLaunched(fresh));
}

TEST(RecoveryTest, ANodeThatNeverReturnsIsLostAtNoCostInAttempts) {
  TestCluster cluster(Fair("", {{"yarn.nm.liveness-monitor.expiry-interval-ms", "60s"}}));
  cluster.AddNode("gone", 4);
  const ApplicationId orphan = StartJob(cluster, 1);
  const ApplicationId witness = cluster.StartUnmanaged();

  cluster.Restart();
  cluster.Register(witness);
  cluster.Pass(seconds(10));
  cluster.AddNode("new", 4);
  EXPECT_TRUE(cluster.IsLaunched(cluster.Submit()));
  cluster.Pass(seconds(50));

  EXPECT_EQ(cluster.AttemptOf(orphan).number, 2);
  EXPECT_FALSE(cluster->state().applications.at(orphan).attempts[0].counts_as_failure);
  EXPECT_THAT(cluster.Allocate(witness)->changed_nodes,
              Contains(Field(&NodeReport::state, NodeState::kLost)));
}

TEST(RecoveryTest, ATaskThatIsReleasedBeforeItsNodeReportsIsStoppedThen) {
  TestCluster cluster;
  cluster.AddNode("n", 4);
  const ApplicationId id = StartJob(cluster, 1);
  const ContainerId task{cluster.AttemptOf(id), 2};

  const auto nodes = cluster.Restart();
  cluster.Register(id);
  EXPECT_THAT(cluster.Allocate(id, {.releases = {task}})->ended, SizeIs(1));
  cluster.Join(nodes.at("n"));

  EXPECT_THAT(cluster.TakeEffects<effect::StopContainer>(),
              ElementsAre(Field(&effect::StopContainer::container, task)));
  EXPECT_THAT(cluster.Allocate(id)->ended, IsEmpty());
}

TEST(RecoveryTest, WhatClientsAndAdministratorsHaveChangedStays) {
  const Site site = Fair("<queue name='other'/>", {{"yarn.node-labels.enabled", "true"},
                                                   {"yarn.cluster.max-application-priority", "9"}});
  TestCluster cluster(site);
  const ApplicationId id = cluster.Submit();
  const std::vector<std::function<Status()>> changes = {
      [&] { return cluster->applications().Move(id, {"alice"}, "other"); },
      [&] { return cluster->applications().SetPriority(id, {"alice"}, 7).status(); },
      [&] {
        return cluster->applications()
            .SetExpiry(id, {"alice"}, cluster->state().now + seconds(90))
            .status();
      },
      [&] {
        return cluster->labels().Add(std::array{Label{"gpu", false}}, {"alice"});
      },
      [&] {
        return cluster->labels().Assign({{{"n", 0}, "gpu"}}, false, {"alice"});
      }};
  for (const auto& change : changes) {
    EXPECT_OK(change());
    cluster.Settle();
    cluster.Restart();
  }
  cluster.AddNode("n", 4);

  EXPECT_EQ(std::tuple(cluster.Report(id).queue, cluster.Report(id).priority),
            std::tuple("root.other", 7));
  EXPECT_EQ(cluster->reports().OfNode(TestCluster::IdOf("n"))->label, "gpu");
  cluster.Pass(seconds(90));
  EXPECT_THAT(cluster.Why(id), HasSubstr("exceeded its lifetime"));
}

TEST(RecoveryTest, OldApplicationsLeaveTheStore) {
  TestCluster cluster(Fair("", {{"yarn.resourcemanager.max-completed-applications", "2"}}));
  for (int i = 0; i < 5; ++i) cluster.Kill(cluster.Submit());
  cluster.Restart();
  EXPECT_THAT(cluster.stored().applications, SizeIs(2));
}

TEST(RecoveryTest, Case27ChangedQueuesAndLabelsStopOnlyTheirOwnJobs) {
  const std::string amount = "[memory=8192,vcores=4]";
  const SettingsMap after = {{"root.queues", "fixed"},
                             {"root.fixed.capacity", amount},
                             {"root.fixed.maximum-capacity", amount}};
  SettingsMap before = after;
  before["root.queues"] = "fixed,old";
  before["root.old.capacity"] = amount;
  TestCluster cluster(
      Capacity(before, {{"yarn.node-labels.enabled", "true"}, {"heddle.node-labels", "gpu"}}));
  const ApplicationId orphan = cluster.Submit(TestCluster::Managed(1, "old"));
  Submission picky = TestCluster::Managed(1, "fixed");
  picky.label = "gpu";
  const ApplicationId labelled = cluster.Submit(picky);
  std::vector<ApplicationId> others(98);
  for (ApplicationId& id : others) id = cluster.StartUnmanaged("fixed");

  cluster.Restart(Capacity(after));
  cluster.Pass(seconds(20));
  cluster.AddNode("n", 32);

  EXPECT_THAT(cluster.Why(orphan), HasSubstr("root.old"));
  EXPECT_THAT(cluster.Why(labelled), HasSubstr("gpu"));
  EXPECT_THAT(cluster->state().live_applications, SizeIs(98));
  cluster.Register(others[0]);
  EXPECT_THAT(cluster.Get(others[0], {Want(20)}), SizeIs(8));
}

TEST(RecoveryTest, Case28ResponseIdsWrapAndARepeatGetsTheSameAnswer) {
  TestCluster cluster;
  cluster.AddNode("n", 16);
  const ApplicationId id = cluster.StartUnmanaged();
  int32_t response_id = 2'147'483'645;
  // Counting up to there would take minutes.
  const_cast<State&>(cluster->state()).applications.at(id).mailbox.response_id = response_id;

  for (int call = 0; call < 10; ++call) {
    const auto reply = cluster->masters().Allocate({id, 1}, {response_id, {Want(1)}});
    ASSERT_OK(reply);
    EXPECT_EQ(*cluster->masters().Allocate({id, 1}, {response_id, {Want(1)}}), *reply);
    response_id = (*reply)->response_id;
  }
  EXPECT_EQ(response_id, 7);
  EXPECT_EQ(cluster.Count(id), 10);
}

TEST(RecoveryTest, AJobWhoseQueueHasGoneMovesToTheDefaultOne) {
  TestCluster cluster(Capacity({{"root.queues", "default,old"},
                                {"root.default.capacity", "50"},
                                {"root.old.capacity", "50"}}));
  cluster.AddNode("n", 8);
  const ApplicationId id = StartJob(cluster, 2, TestCluster::Managed(1, "old"));

  cluster.Join(cluster.Restart(Capacity()).at("n"));

  EXPECT_EQ(cluster.Report(id).queue, "root.default");
  EXPECT_EQ(cluster.Count(id), 3);
}

TEST(RecoveryTest, WhileTheStoreFailsNothingIsConfirmedButTasksAreGranted) {
  TestCluster cluster;
  cluster.AddNode("n", 8);
  const ApplicationId running = cluster.StartUnmanaged();
  const ApplicationId killed = cluster.Submit();
  cluster.Kill(killed);

  cluster->applications().NoteStoreFault({Code::kUnavailable, "the disk is full"});

  EXPECT_THAT(cluster.TrySubmit(TestCluster::Managed()), Fails(Code::kFailed, "disk is full"));
  EXPECT_THAT(cluster->applications().Kill(killed, {"alice"}, ""),
              Fails(Code::kUnavailable, "disk is full"));
  EXPECT_THAT(cluster.Get(running, {Want(2)}), SizeIs(2));
}

}  // namespace
}  // namespace heddle::cluster
