// How many AMs each policy lets in, and who does not starve.

#include "admission/jobs.h"
#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using simulator::Job;
using std::chrono::hours;
using std::chrono::minutes;
using std::chrono::seconds;
using testing::Each;
using testing::HasSubstr;

Job Named(const std::string& name, Job job) {
  job.name = name;
  return job;
}

int64_t MostMasters(const Site& site, const Job& job) {
  return Play(site, {{4, {5120, 5}}}, std::vector(30, job)).most_masters;
}

TEST(PoliciesTest, EachLetsInItsOwnNumberOfMasters) {
  const Job job = MapReduce(Gb(1), {{Gb(3), 8, seconds(10)}});
  const auto with = [](const char* policy) {
    return SettingsMap{{"heddle.admission.policy", policy}};
  };
  EXPECT_EQ(MostMasters(Fair("", with("none")), job), 20);
  EXPECT_EQ(MostMasters(Capacity({}, with("none")), job), 20);
  EXPECT_EQ(MostMasters(Fair("", with("static")), job), 10);
  EXPECT_EQ(MostMasters(Capacity({}, with("static")), job), 2);
  SettingsMap quarter = with("static");
  quarter["heddle.admission.static-share"] = "0.25";
  EXPECT_EQ(MostMasters(Capacity({}, quarter), job), 5);
  EXPECT_EQ(MostMasters(Fair("<queueMaxAMShareDefault>-1</queueMaxAMShareDefault>", quarter), job),
            20);
}

TEST(PoliciesTest, TheReserveFollowsTheSizesOfMastersAndTasks) {
  TestCluster cluster(Fair("", {{"heddle.admission.policy", "reserve"}}));
  cluster.AddNode("n", 20);
  const ApplicationId first = cluster.Submit();
  cluster.Register(first);
  cluster.Get(first, {Want(1, 3)});
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(cluster.IsLaunched(cluster.Submit()));
  const ApplicationId sixth = cluster.Submit();
  EXPECT_THAT(cluster.Why(sixth), HasSubstr("ApplicationMasters may have 5120 MB"));

  cluster.Kill(first);  // With no task to go by, the reserve is a half.
  for (int i = 0; i < 5; ++i) EXPECT_TRUE(cluster.IsLaunched(cluster.Submit()));
  EXPECT_FALSE(cluster.IsLaunched(cluster.Submit()));
}

TEST(PoliciesTest, AnUnknownOneIsRefused) {
  EXPECT_THAT(Fair("", {{"heddle.admission.policy", "sage"}}).Read().status.message(),
              HasSubstr("none, static, reserve, safe"));
}

TEST(PaceTest, WideJobsRunFewAtATimeAndNarrowOnesMany) {
  EXPECT_LE(MostMasters(Fair(), MapReduce(Gb(1), {{Gb(1), 40, seconds(5)}})), 4);
  EXPECT_GE(MostMasters(Fair(), MapReduce(Gb(1), {{Gb(1), 1, seconds(60)}})), 9);
}

TEST(PaceTest, ABacklogHoldsBackOnlyItsOwnQueueAndPriority) {
  TestCluster cluster(Fair("", {{"yarn.cluster.max-application-priority", "1"}}));
  cluster.AddNode("n", 8);
  const ApplicationId busy = cluster.Submit();
  cluster.Register(busy);
  const std::vector<GrantedContainer> tasks = cluster.Get(busy, {Want(100)});
  const ApplicationId same = cluster.Submit();
  const ApplicationId elsewhere = cluster.Submit(TestCluster::Managed(1, "other"));
  cluster.Exited(tasks[0].id, 0);
  EXPECT_TRUE(cluster.IsLaunched(elsewhere));
  cluster.Pass(seconds(10));
  cluster.Exited(tasks[1].id, 0);
  EXPECT_FALSE(cluster.IsLaunched(same));

  EXPECT_OK(cluster->applications().SetPriority(same, {"alice"}, 1));
  cluster.Exited(tasks[2].id, 0);
  EXPECT_TRUE(cluster.IsLaunched(same));
}

TEST(PaceTest, AFairQueuesSmallJobDoesNotWaitForAHugeOneToEnd) {
  std::vector jobs = {Named("huge", MapReduce(Gb(1), {{Gb(1), 1000, seconds(20), 0.3}})),
                      Named("small", MapReduce(Gb(1), {{Gb(1), 1, seconds(5)}}))};
  jobs[1].submit_at = seconds(10);
  const Replay replay = Play(Fair(), {{1, {8192, 8}}}, jobs);
  EXPECT_LT(replay.outcome.jobs[1].ended, minutes(2));
}

TEST(PaceTest, RoomThatNoWaitingTaskCanUseIsNotLeftIdle) {
  TestCluster cluster(Capacity());
  cluster.AddNode("n", 12);
  const ApplicationId large = cluster.Submit();
  cluster.Register(large);
  cluster.Get(large, {Want(5, 8)});
  const ApplicationId small = cluster.Submit();
  cluster.Pass(minutes(5));
  EXPECT_TRUE(cluster.IsLaunched(small));
}

// Small jobs keep coming for an hour, and together keep every node in use.
void ExpectToEndInAStream(Job large) {
  std::vector<Job> jobs =
      Stream(Named("small", MapReduce(Gb(1), {{Gb(1), 1, seconds(20), 0.3}})), 720, seconds(5));
  large.name = "large";
  large.submit_at = minutes(1);
  jobs.push_back(large);
  const Replay replay = Play(Capacity(), {{2, {6144, 6}}}, jobs);
  EXPECT_THAT(replay.outcome.jobs, Each(Finished()));
  EXPECT_LT(std::ranges::find(replay.outcome.jobs, "large", &simulator::JobResult::name)->ended,
            minutes(6));
}

TEST(TurnsTest, ALargeTaskIsNotStarved) {
  ExpectToEndInAStream(MapReduce(Gb(1), {{Gb(6), 1, seconds(5)}}));
}

TEST(TurnsTest, ALargeMasterIsNotStarved) {
  ExpectToEndInAStream(MapReduce(Gb(6), {{Gb(1), 1, seconds(5)}}));
}

TEST(TurnsTest, AGangIsNotStarved) {
  ExpectToEndInAStream(As(Job::Model::kGang, MapReduce(Gb(1), {{Gb(1), 11, seconds(5)}})));
}

TEST(TurnsTest, AWaitForAServiceThatNeverEndsDoesNotShutTheCluster) {
  TestCluster cluster;
  cluster.AddNode("n", 8);
  cluster.Register(cluster.Submit());
  Submission gang = TestCluster::Managed();
  gang.tags = {"heddle.gang=7x1g"};
  const ApplicationId hopeless = cluster.Submit(gang);
  cluster.Pass(seconds(70));
  const ApplicationId next = cluster.Submit();
  EXPECT_THAT(cluster.Why(next), HasSubstr(hopeless.ToString() + " has waited long"));
  cluster.Pass(seconds(60));
  EXPECT_TRUE(cluster.IsLaunched(next));
  cluster.Kill(next);
  cluster.Pass(hours(1));
  EXPECT_TRUE(cluster.IsLaunched(cluster.Submit()));
}

}  // namespace
}  // namespace heddle::cluster
