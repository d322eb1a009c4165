// What is kept of the past, for the web UI's timeline and charts.

#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using std::chrono::seconds;

void RunTask(TestCluster& cluster, const ApplicationId& id, int exit_status) {
  const ContainerId task = cluster.Get(id, {Want(1)}).at(0).id;
  cluster.Started(task);
  cluster.Pass(seconds(3));
  cluster.Exited(task, exit_status);
}

TEST(StintsTest, EachContainerHasItsTimesAndItsEnd) {
  TestCluster cluster;
  cluster.AddNode("n", 8);
  const ApplicationId id = cluster.Submit();
  cluster.Register(id);
  RunTask(cluster, id, 7);
  EXPECT_EQ(cluster->reports().OfHistory(id)->stints.at(0).end, Time());

  cluster.Kill(id);

  const std::vector<Stint> stints = cluster->reports().OfHistory(id)->stints;
  ASSERT_EQ(stints.size(), 2);
  EXPECT_EQ(stints[0].exit_status, ContainerExit::kStoppedByManager);
  EXPECT_EQ(stints[1].exit_status, 7);
  EXPECT_EQ(stints[1].end - stints[1].start, seconds(3));
}

TEST(StintsTest, OnlyTheLatestAreKept) {
  constexpr int kTasks = 500;
  TestCluster cluster;
  cluster.AddNode("n", 8);
  const ApplicationId id = cluster.StartUnmanaged();
  for (int i = 0; i < kTasks; ++i) {
    RunTask(cluster, id, i);
    cluster.Pass(seconds(3));
  }

  const History history = *cluster->reports().OfHistory(id);
  EXPECT_EQ(history.left_out, kTasks - Application::kMaxStints);
  EXPECT_EQ(history.stints.front().exit_status, history.left_out);
  EXPECT_EQ(history.stints.back().exit_status, kTasks - 1);
  const Trend::Points trend = cluster->reports().OfTrend();
  ASSERT_EQ(trend.size(), Trend::kMaxPoints);
  EXPECT_EQ(trend.back().second.used, Resources());
  EXPECT_EQ(trend[trend.size() - 2].second.used, Gb(1));
}

}  // namespace
}  // namespace heddle::cluster
