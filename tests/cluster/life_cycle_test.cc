#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using std::chrono::minutes;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class LifeCycleTest : public testing::Test {
 protected:
  LifeCycleTest() { cluster.AddNode("a", 8); }

  // Starts an AM with one running task.
  void Start(const Submission& submission = TestCluster::Managed()) {
    app = cluster.Submit(submission);
    cluster.Register(app);
    task = cluster.Get(app, {Want(1)}).at(0).id;
    cluster.Started(task);
  }

  ApplicationState state() const { return cluster.Report(app).state; }

  TestCluster cluster{
      Fair("", {{"yarn.nm.liveness-monitor.expiry-interval-ms", "1h"},
                {"yarn.am.liveness-monitor.expiry-interval-ms", "15m"},
                {"yarn.resourcemanager.rm.container-allocation.expiry-interval-ms", "10m"},
                {"yarn.resourcemanager.max-completed-applications", "2"}})};
  ApplicationId app;
  ContainerId task;
};

TEST_F(LifeCycleTest, AFinishedMasterRunsOnUntilItExits) {
  Start();
  EXPECT_OK(cluster.Finish(app, FinalStatus::kFailed));
  EXPECT_EQ(state(), ApplicationState::kFinished);
  EXPECT_THAT(cluster.Get(app, {Want(1)}), IsEmpty());
  EXPECT_THAT(cluster.TakeEffects<effect::StopContainer>(), IsEmpty());

  cluster.Exited(cluster.MasterOf(app), 1);
  EXPECT_EQ(cluster.Report(app).attempt.state, AttemptState::kFinished);
  EXPECT_EQ(cluster.Report(app).final_status, FinalStatus::kFailed);
  EXPECT_THAT(cluster.TakeEffects<effect::StopContainer>(), SizeIs(1));
  EXPECT_THAT(cluster.TakeEffects<effect::FinishApplication>(), SizeIs(1));
}

TEST_F(LifeCycleTest, AMasterThatExitsWithoutAVerdictIsRetriedAndThenFails) {
  Start();
  const AttemptId first = cluster.AttemptOf(app);
  cluster.Exited(cluster.MasterOf(app), 0);
  EXPECT_EQ(state(), ApplicationState::kAccepted);
  EXPECT_THAT(cluster->masters().Allocate(first, {}), Fails(Code::kAttemptNotFound, ""));
  EXPECT_THAT(cluster.Allocate(app), Fails(Code::kMasterNotRegistered, ""));

  cluster.Exited(cluster.MasterOf(app), 3);
  EXPECT_EQ(state(), ApplicationState::kFailed);
  EXPECT_THAT(cluster.Report(app).diagnostics,
              AllOf(HasSubstr("failed 2 times"), HasSubstr("exitCode: 3"), HasSubstr("boom")));
}

TEST_F(LifeCycleTest, TheClustersFaultsCostNoAttemptUnlessOnlyOneIsAllowed) {
  Start();
  for (int i = 0; i < 5; ++i) cluster.Exited(cluster.MasterOf(app), ContainerExit::kAborted);
  EXPECT_EQ(cluster.AttemptOf(app).number, 6);

  Submission once = TestCluster::Managed();
  once.max_attempts = 1;
  Start(once);
  cluster.Exited(cluster.MasterOf(app), ContainerExit::kAborted);
  EXPECT_EQ(state(), ApplicationState::kFailed);
}

TEST_F(LifeCycleTest, OldFailuresAreForgiven) {
  Submission submission = TestCluster::Managed();
  submission.failure_window = minutes(1);
  Start(submission);
  cluster.Exited(cluster.MasterOf(app), 1);
  cluster.Pass(minutes(2));
  cluster.Exited(cluster.MasterOf(app), 1);
  EXPECT_EQ(state(), ApplicationState::kAccepted);
  cluster.Exited(cluster.MasterOf(app), 1);
  EXPECT_EQ(state(), ApplicationState::kFailed);
}

TEST_F(LifeCycleTest, TheNextMasterInheritsKeptContainers) {
  Submission submission = TestCluster::Managed();
  submission.keep_containers = true;
  Start(submission);
  cluster.Get(app, {Want(1)});
  cluster.Exited(cluster.MasterOf(app), 1);
  const Registration registration = cluster.Register(app);
  ASSERT_THAT(registration.inherited, SizeIs(1));
  EXPECT_EQ(registration.inherited[0].id, task);
  EXPECT_TRUE(registration.inherited[0].needs_node_token);
  cluster.Exited(task, 0);
  EXPECT_THAT(cluster.Allocate(app)->ended, SizeIs(1));
}

TEST_F(LifeCycleTest, ASilentMasterExpires) {
  Start();
  cluster.Pass(minutes(14));
  cluster.Get(app);
  cluster.Pass(minutes(14));
  EXPECT_EQ(state(), ApplicationState::kRunning);
  cluster.Pass(minutes(1));
  EXPECT_EQ(cluster.AttemptOf(app).number, 2);
  EXPECT_THAT(cluster.TakeEffects<effect::StopContainer>(), SizeIs(2));
}

TEST_F(LifeCycleTest, AnApplicationIsKilledAtTheEndOfItsLifetime) {
  Submission submission = TestCluster::Managed();
  submission.lifetime = minutes(5);
  Start(submission);
  cluster.Pass(minutes(5));
  EXPECT_EQ(state(), ApplicationState::kKilled);
  EXPECT_EQ(cluster.Report(app).used_seconds, Resources(int64_t{2048} * 300, 600));
}

TEST_F(LifeCycleTest, AJumpOfTheWallClockMovesTimestampsButNoDeadline) {
  Start();
  const Time now = cluster->state().now;
  const std::chrono::hours asleep(8);
  cluster->Advance(now, asleep);
  EXPECT_EQ(cluster.Get(app, {Want(1)}).at(0).start_by, now + asleep + minutes(10));
  EXPECT_EQ(cluster.Report(cluster.Submit()).submit_time, now + asleep);
  EXPECT_EQ(state(), ApplicationState::kRunning);
}

TEST_F(LifeCycleTest, AnIdThatAClientMadeUpIsNotIssued) {
  ApplicationId guessed = cluster.Submit();
  ++guessed.number;
  EXPECT_OK(cluster->applications().Submit({.id = guessed, .unmanaged = true}));
  EXPECT_NE(cluster.Submit(), guessed);
}

TEST_F(LifeCycleTest, OnlyTheLatestEndedApplicationsAreKept) {
  const std::vector apps = {cluster.Submit(), cluster.Submit(), cluster.Submit()};
  for (const ApplicationId& id : apps) EXPECT_OK(cluster->applications().Kill(id, {"bob"}, "why"));
  cluster.Settle();
  EXPECT_THAT(cluster->reports().OfApplication(apps[0]), Fails(Code::kApplicationNotFound, ""));
  EXPECT_THAT(cluster.Report(apps[1]).diagnostics, HasSubstr("killed by user bob: why"));
}

TEST_F(LifeCycleTest, ANodeThatComesBackKeepsWhatItStillRuns) {
  Start();
  const NodeId node = TestCluster::IdOf("a");
  cluster->nodes().SetReachable(node, false);
  EXPECT_THAT(cluster.Get(app, {Want(1)}), IsEmpty());

  const ContainerId stray{{{1, 1}, 1}, 1};
  EXPECT_OK(cluster->nodes().Join({.id = node,
                                   .rack = "/r",
                                   .capacity{8192, 64},
                                   .containers = {{cluster.MasterOf(app)}, {stray}}}));
  const Result<Allocation> reply = cluster.Allocate(app);
  EXPECT_THAT(reply->granted, SizeIs(1));
  EXPECT_EQ(reply->ended.at(0).id, task);
  EXPECT_EQ(cluster.TakeEffects<effect::StopContainer>().at(0).container, stray);
  EXPECT_EQ(cluster.TakeEffects<effect::FinishApplication>().at(0).application,
            stray.application());
}

TEST_F(LifeCycleTest, ASilentNodeIsLostAndItsMasterStartsElsewhere) {
  cluster.Pass(minutes(55));
  Start();
  cluster.AddNode("b", 8);
  cluster.Pass(minutes(5));
  EXPECT_THAT(cluster.TakeEffects<effect::NodeLost>(), SizeIs(1));
  EXPECT_EQ(cluster.TakeEffects<effect::StartContainer>().back().container.node->host, "b");
  EXPECT_EQ(cluster->reports().CountNodes()[NodeState::kLost], 1);
}

TEST(ReportsTest, AListingComesInPages) {
  TestCluster cluster;
  for (int i = 0; i <= Reports::kPageSize; ++i) {
    EXPECT_OK(cluster->applications().Submit({.id = {1, i}, .unmanaged = true}));
  }
  const ApplicationPage first = cluster->reports().OfApplications({}, {});
  EXPECT_THAT(first.reports, SizeIs(Reports::kPageSize));
  const ApplicationPage last = cluster->reports().OfApplications({}, first.next.value());
  EXPECT_THAT(last.reports, SizeIs(1));
  EXPECT_EQ(last.next, std::nullopt);
}

}  // namespace
}  // namespace heddle::cluster
