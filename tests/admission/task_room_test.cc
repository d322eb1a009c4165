#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

// Submits AMs until one has to wait, and returns them all. By default each gets long enough to show
// that it wants no task, so that only safety holds the next back.
std::vector<ApplicationId> Fill(TestCluster& cluster, const Submission& submission,
                                Duration wait = std::chrono::seconds(31)) {
  std::vector<ApplicationId> apps;
  do {
    apps.push_back(cluster.Submit(submission));
    cluster.Pass(wait);
  } while (cluster.IsLaunched(apps.back()));
  return apps;
}

TEST(TaskRoomTest, KeepsRoomForATaskAndSaysSo) {
  TestCluster cluster;
  cluster.AddNode("a", 4);
  cluster.AddNode("b", 4);
  const std::vector<ApplicationId> apps = Fill(cluster, TestCluster::Managed());
  ASSERT_THAT(apps, SizeIs(8));
  EXPECT_THAT(cluster.Report(apps[7]).diagnostics,
              HasSubstr("with 7 ApplicationMasters running in root, one more would leave no room"));

  EXPECT_OK(cluster->applications().Kill(apps[0], {""}, ""));
  cluster.Settle();
  EXPECT_TRUE(cluster.IsLaunched(apps[7]));
}

TEST(TaskRoomTest, ALoneMasterMayTakeEverything) {
  TestCluster cluster;
  cluster.AddNode("a", 4);
  EXPECT_THAT(Fill(cluster, TestCluster::Managed(4)), SizeIs(2));
}

TEST(TaskRoomTest, RoomMustBeOnOneNode) {
  TestCluster cluster;
  cluster.AddNode("a", 4);
  cluster.AddNode("b", 4);
  const ApplicationId first = cluster.Submit();
  cluster.Register(first);
  const ContainerId task = cluster.Get(first, {Want(1, 4)}).at(0).id;
  cluster.Exited(task, 0);

  EXPECT_THAT(Fill(cluster, TestCluster::Managed()), SizeIs(4));
  EXPECT_THAT(cluster.Get(first, {Want(1, 4)}), SizeIs(1));
}

TEST(TaskRoomTest, GuessesThatTasksAreAsLargeAsTheirMasterForAWhile) {
  TestCluster cluster;
  cluster.AddNode("a", 5);
  const std::vector<ApplicationId> apps = Fill(cluster, TestCluster::Managed(2), {});
  ASSERT_THAT(apps, SizeIs(2));
  cluster.Pass(std::chrono::seconds(30));
  EXPECT_TRUE(cluster.IsLaunched(apps[1]));
}

TEST(TaskRoomTest, KeepsRoomWithinAQueuesMaximumWithoutHoldingOthersBack) {
  TestCluster cluster(Fair("<queue name='q'><maxResources>memory-mb=3072</maxResources></queue>"));
  cluster.AddNode("a", 16);
  Submission submission = TestCluster::Managed();
  submission.queue = "root.q";
  EXPECT_THAT(Fill(cluster, submission), SizeIs(3));
  EXPECT_TRUE(cluster.IsLaunched(cluster.Submit()));
}

TEST(TaskRoomTest, ABurstOfJobsAllFinish) {
  constexpr int kTasks = 4;
  TestCluster cluster;
  cluster.AddNode("a", 4);
  cluster.AddNode("b", 4);
  std::map<ApplicationId, int> tasks_left;
  for (int i = 0; i < 12; ++i) tasks_left[cluster.Submit()] = kTasks;

  for (int round = 0; round < 100; ++round) {
    for (auto& [app, left] : tasks_left) {
      if (cluster.Report(app).attempt.state == AttemptState::kLaunched) {
        cluster.Register(app);
      } else if (cluster.Report(app).attempt.state == AttemptState::kRunning) {
        for (const GrantedContainer& task : cluster.Get(app, {Want(left)})) {
          cluster.Exited(task.id, 0);
          left = std::max(0, left - 1);  // Counts race with grants, so there may be extras.
        }
        if (left == 0 && cluster.Finish(app).ok()) cluster.Exited(cluster.MasterOf(app), 0);
      }
    }
  }
  for (const auto& [app, left] : tasks_left) {
    EXPECT_EQ(cluster.Report(app).final_status, FinalStatus::kSucceeded);
  }
}

}  // namespace
}  // namespace heddle::cluster
