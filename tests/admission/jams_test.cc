// Standstills, gangs, launchers and deadlines. The numbered cases are faults that operators of YARN
// have reported.

#include <algorithm>

#include "admission/jobs.h"
#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using simulator::Job;
using std::chrono::hours;
using std::chrono::minutes;
using std::chrono::seconds;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

Submission Tagged(const std::string& tag, int64_t gigabytes = 1, const std::string& queue = "") {
  Submission submission = TestCluster::Managed(gigabytes, queue);
  submission.tags = {tag};
  return submission;
}

// Its AM registers, asks, and starts what it gets.
std::vector<GrantedContainer> Work(TestCluster& cluster, const ApplicationId& app, const Ask& ask) {
  cluster.Register(app);
  std::vector<GrantedContainer> tasks = cluster.Get(app, {ask});
  for (const GrantedContainer& task : tasks) cluster.Started(task.id);
  return tasks;
}

// Two AMs that each leave the other's task no room.
std::array<ApplicationId, 2> JamTwo(TestCluster& cluster, int max_attempts, bool after_a_task) {
  cluster.AddNode("n", 8);
  Submission submission = TestCluster::Managed();
  submission.max_attempts = max_attempts;
  const std::array apps = {cluster.Submit(submission), cluster.Submit(submission)};
  for (const ApplicationId& app : apps) {
    for (const GrantedContainer& task : Work(cluster, app, Want(after_a_task ? 1 : 0))) {
      cluster.Exited(task.id, 0);
    }
  }
  for (const ApplicationId& app : apps) EXPECT_THAT(cluster.Get(app, {Want(1, 7, 1)}), IsEmpty());
  cluster.Pass(seconds(5));
  return apps;
}

TEST(StandstillTest, TheYoungerIsRequeuedAtNoCostAndWaitsForRoom) {
  TestCluster cluster;
  const auto [older, younger] = JamTwo(cluster, 1, false);

  EXPECT_THAT(cluster.TakeEffects<effect::Standstill>(),
              ElementsAre(Field(&effect::Standstill::text,
                                AllOf(HasSubstr(older.ToString()), HasSubstr("memory"),
                                      HasSubstr(younger.ToString() + " is requeued")))));
  EXPECT_THAT(cluster.TakeEffects<effect::StopContainer>(),
              ElementsAre(Field(&effect::StopContainer::at_once, true)));
  EXPECT_THAT(cluster.Get(older), SizeIs(1));
  cluster.Pass(minutes(10));
  EXPECT_FALSE(cluster.IsLaunched(younger));

  cluster.Kill(older);
  EXPECT_THAT(Work(cluster, younger, Want(1, 7)), SizeIs(1));
  EXPECT_EQ(cluster.AttemptOf(younger).number, 2);
}

TEST(StandstillTest, OneThatHasRunTasksAndAllowsOneAttemptIsOnlyNamed) {
  TestCluster cluster;
  const auto apps = JamTwo(cluster, 1, true);
  cluster.Pass(hours(1));

  EXPECT_THAT(cluster.TakeEffects<effect::Standstill>(),
              ElementsAre(Field(&effect::Standstill::broken, false)));
  for (const ApplicationId& app : apps) {
    EXPECT_EQ(cluster.AttemptOf(app).number, 1);
    EXPECT_THAT(cluster.Why(app), HasSubstr(fmt::format("Standstill of {}, {}", apps[0], apps[1])));
  }
  cluster.Kill(apps[0]);
  EXPECT_THAT(cluster.Get(apps[1]), SizeIs(1));
}

TEST(StandstillTest, OtherPoliciesOnlyNameIt) {
  TestCluster cluster(Fair("", {{"heddle.admission.policy", "none"}}));
  const auto [older, younger] = JamTwo(cluster, 2, false);
  EXPECT_EQ(cluster.AttemptOf(younger).number, 1);
  EXPECT_THAT(cluster.Why(older), HasSubstr("Standstill"));
}

TEST(StandstillTest, AnIdleNotebookOrASlowJobIsNone) {
  for (const Ask& ask : {Want(6), Want(100)}) {
    TestCluster cluster(Fair("", {{"heddle.admission.requeue-working", "true"}}));
    cluster.AddNode("n", 8);
    const std::array apps = {cluster.Submit(), cluster.Submit()};
    Work(cluster, apps[0], ask);
    Work(cluster, apps[1], Want(1));
    cluster.Pass(hours(2));
    EXPECT_THAT(cluster.TakeEffects<effect::Standstill>(), IsEmpty());
  }
}

// Each has seven of the ten workers that it wants.
std::array<ApplicationId, 2> SplitTwoGangs(TestCluster& cluster) {
  for (const char* host : {"a", "b", "c", "d"}) cluster.AddNode(host, 4);
  const std::array apps = {cluster.Submit(), cluster.Submit()};
  for (const ApplicationId& app : apps) EXPECT_THAT(Work(cluster, app, Want(7)), SizeIs(7));
  for (const ApplicationId& app : apps) cluster.Get(app, {Want(3)});
  return apps;
}

TEST(StandstillTest, ProgressAllaysSuspicion) {
  TestCluster cluster;
  const auto apps = SplitTwoGangs(cluster);
  for (int step = 1; step < 10; ++step) {
    cluster.Pass(minutes(9));
    EXPECT_OK(cluster.Allocate(apps[0], {.progress = static_cast<float>(step) / 10}));
  }
  EXPECT_THAT(cluster.TakeEffects<effect::Standstill>(), IsEmpty());
}

TEST(ReportedJamsTest, Case4AJobPastItsDeadlineNeverStarts) {
  TestCluster cluster(Fair("", {{"heddle.admission.start-within", "root.adhoc=2m"}}));
  cluster.AddNode("n", 16);
  const ApplicationId hog = cluster.StartAsking("", Want(16));
  const ApplicationId tagged = cluster.Submit(Tagged("heddle.start-within=60s"));
  const ApplicationId queued = cluster.Submit(TestCluster::Managed(1, "adhoc"));
  const ApplicationId patient = cluster.Submit(Tagged("heddle.start-within=1h"));

  cluster.Pass(seconds(60));
  EXPECT_EQ(cluster.Report(tagged).state, ApplicationState::kKilled);
  EXPECT_THAT(cluster.Why(tagged), AllOf(HasSubstr("did not start within its deadline of 60 s"),
                                         HasSubstr("no node has room")));
  EXPECT_EQ(cluster.Report(queued).state, ApplicationState::kAccepted);
  cluster.Pass(seconds(240));
  cluster.Kill(hog);
  cluster.Pass(hours(2));
  EXPECT_FALSE(cluster.IsLaunched(tagged));
  EXPECT_FALSE(cluster.IsLaunched(queued));
  EXPECT_TRUE(cluster.IsLaunched(patient));
  EXPECT_FALSE(HasEnded(cluster.Report(patient).state));
}

TEST(DeadlineTest, WithItsMasterElsewhereAJobStartsWithItsFirstContainer) {
  TestCluster cluster(Fair("", {{"heddle.admission.start-within", "root=1m"}}));
  cluster.AddNode("n", 4);
  const ApplicationId started = cluster.StartAsking("", Want(9));
  const ApplicationId late = cluster.StartAsking("", Want(1));
  const ApplicationId idle = cluster.StartUnmanaged();

  cluster.Pass(seconds(60));
  EXPECT_EQ(cluster.Report(started).state, ApplicationState::kRunning);
  EXPECT_EQ(cluster.Report(late).state, ApplicationState::kKilled);
  EXPECT_EQ(cluster.Report(idle).state, ApplicationState::kRunning);
}

TEST(ReportedJamsTest, Case6MastersDoNotFillTheMemory) {
  const Replay replay =
      Play(Fair("<queueMaxAMShareDefault>-1</queueMaxAMShareDefault>"), {{2, {4096, 4}}},
           std::vector(8, MapReduce(Gb(1), {{Gb(1), 4, seconds(5)}})));
  EXPECT_LE(replay.most_masters, 7);
  EXPECT_THAT(replay.outcome.jobs, AllOf(SizeIs(8), Each(Finished())));
}

TEST(ReportedJamsTest, Case7MastersDoNotFillTheVcores) {
  const Replay replay =
      Play(Fair("<queueMaxAMShareDefault>0.5</queueMaxAMShareDefault>"), {{1, {65536, 4}}},
           std::vector(4, MapReduce(Gb(1), {{Gb(1), 1, seconds(5)}})));
  EXPECT_LE(replay.most_masters, 3);
  EXPECT_THAT(replay.outcome.jobs, AllOf(SizeIs(4), Each(Finished())));
}

std::vector<Job> Launchers(int count, bool declared) {
  return {static_cast<size_t>(count),
          Launcher(Gb(2), {MapReduce(Gb(1), {{Gb(1), 1, seconds(5)}})}, declared)};
}

TEST(ReportedJamsTest, Case8LaunchersLeaveRoomForChildren) {
  const Replay replay = Play(Fair(), {{2, {4096, 4}}}, Launchers(4, true));
  EXPECT_LE(replay.most_launchers, 3);
  EXPECT_THAT(replay.outcome.jobs, AllOf(SizeIs(8), Each(Finished())));
  EXPECT_THAT(replay.outcome.jams, IsEmpty());
}

TEST(ReportedJamsTest, Case8ChildrenGoAheadOfNewLaunchers) {
  TestCluster cluster(Capacity());
  cluster.AddNode("n", 8);
  const ApplicationId launcher = cluster.Submit(Tagged("heddle.launcher"));
  const ContainerId task = cluster.Get(cluster.StartUnmanaged(), {Want(7)}).at(0).id;
  const ApplicationId next = cluster.Submit(Tagged("heddle.launcher"));
  const ApplicationId child =
      cluster.Submit(Tagged("heddle.parent=" + cluster.MasterOf(launcher).ToString()));
  cluster.Exited(task, 0);
  EXPECT_TRUE(cluster.IsLaunched(child));
  EXPECT_FALSE(cluster.IsLaunched(next));
}

TEST(ReportedJamsTest, Case8LaunchersLeaveAPlaceAmongThoseThatRun) {
  const Site site = Fair("<queue name='default'><maxRunningApps>2</maxRunningApps></queue>");
  const Replay declared = Play(site, {{4, {65536, 64}}}, Launchers(2, true));
  EXPECT_EQ(declared.most_launchers, 1);
  EXPECT_THAT(declared.outcome.jobs, AllOf(SizeIs(4), Each(Finished())));
  EXPECT_THAT(declared.outcome.jams, IsEmpty());

  const Replay surprise = Play(site, {{4, {65536, 64}}}, Launchers(2, false));
  EXPECT_THAT(surprise.outcome.jobs, AllOf(SizeIs(4), Each(Finished())));
  EXPECT_THAT(surprise.outcome.jams,
              ElementsAre(Field(&simulator::Jam::text,
                                AllOf(HasSubstr("maxRunningApps"), HasSubstr("is requeued")))));
}

TEST(LaunchersTest, AChildTakesThePlaceOfOneThatWaitsForItsLauncher) {
  for (const char* limit : {"<queue name='default'><maxRunningApps>2</maxRunningApps></queue>",
                            "<userMaxAppsDefault>2</userMaxAppsDefault>"}) {
    const Job gang = As(Job::Model::kGang, MapReduce(Gb(1), {{Gb(1), 3, seconds(5)}}));
    const Replay replay = Play(Fair(limit), {{1, {4096, 4}}}, {Launchers(1, true)[0], gang});
    EXPECT_THAT(replay.outcome.jobs, AllOf(SizeIs(3), Each(Finished())));
    EXPECT_THAT(replay.outcome.jams, IsEmpty());
  }
}

TEST(LaunchersTest, EachChildsNeedIsLearnedByItself) {
  // No placement has room for the larger AM with the larger task.
  const Job launcher = Launcher(
      Gb(3),
      {MapReduce(Gb(1), {{Gb(5), 1, seconds(5)}}), MapReduce(Gb(3), {{Gb(3), 1, seconds(5)}})},
      true);
  const Replay replay = Play(Fair(), {{1, {4096, 8}}, {1, {7168, 8}}}, {launcher});
  EXPECT_THAT(replay.outcome.jobs, AllOf(SizeIs(3), Each(Finished())));
}

TEST(ReportedJamsTest, Case10DeclaredGangsRunOneAfterTheOther) {
  const Replay replay =
      Play(Fair(), {{4, {4096, 4}}},
           std::vector(2, As(Job::Model::kGang, MapReduce(Gb(1), {{Gb(1), 10, seconds(60)}}))));
  ASSERT_THAT(replay.outcome.jobs, AllOf(SizeIs(2), Each(Finished())));
  EXPECT_GE(replay.outcome.jobs[1].started, replay.outcome.jobs[0].ended);
  EXPECT_THAT(replay.outcome.jams, IsEmpty());
}

TEST(ReportedJamsTest, Case10UndeclaredGangsAreReported) {
  TestCluster cluster;
  const auto apps = SplitTwoGangs(cluster);
  cluster.Pass(minutes(11));
  for (const ApplicationId& app : apps) {
    EXPECT_THAT(cluster.Why(app), HasSubstr("Possible standstill"));
    EXPECT_EQ(cluster.Count(app), 8);
  }
}

TEST(ReportedJamsTest, Case10TheYoungerUndeclaredGangGivesWayIfTheSiteAllows) {
  TestCluster cluster(Fair("", {{"heddle.admission.requeue-working", "true"}}));
  const auto [older, younger] = SplitTwoGangs(cluster);
  cluster.Pass(minutes(11));
  EXPECT_EQ(cluster.Count(older), 11);
  EXPECT_THAT(cluster.Why(younger), HasSubstr("its gang is 10 tasks"));

  // Both of its attempts are still to come.
  cluster.Kill(older);
  cluster.Exited(cluster.MasterOf(younger), 1);
  EXPECT_THAT(Work(cluster, younger, Want(10)), SizeIs(10));
}

TEST(ReportedJamsTest, Case11AGangThatIsTooLargeIsRefusedWithBothNumbers) {
  TestCluster cluster(
      Fair("<queue name='q'><maxResources>99999 mb, 32 vcores</maxResources></queue>"));
  EXPECT_THAT(cluster.TrySubmit(Tagged("heddle.gang=33x1g", 1, "q")),
              Fails(Code::kInvalid,
                    "a gang of 33 needs 34816 MB, 34 vcores, but the maximum of queue root.q is "
                    "99999 MB, 32 vcores"));
  EXPECT_OK(cluster.TrySubmit(Tagged("heddle.gang=31x1g", 1, "q")));
}

TEST(ReportedJamsTest, CaseF1AGangHoldsNothingUntilAllOfItFits) {
  TestCluster cluster;
  cluster.AddNode("n", 9);
  const ApplicationId other = cluster.StartUnmanaged();
  const ContainerId in_the_way = cluster.Get(other, {Want(1)}).at(0).id;
  const ApplicationId gang = cluster.Submit(Tagged("Heddle.Gang = 4x2g"));
  EXPECT_EQ(cluster.Count(gang), 0);
  EXPECT_THAT(cluster.Why(gang),
              HasSubstr("its gang is 4 tasks of 2048 MB, 1 vcore, and the nodes have room for 3"));

  cluster.Exited(in_the_way, 0);
  EXPECT_THAT(cluster.Get(other, {Want(1)}), IsEmpty());  // The room is kept while the AM starts.
  EXPECT_THAT(Work(cluster, gang, Want(4, 2)), SizeIs(4));
}

TEST(ReportedJamsTest, CaseF2AGangThatDoesNotAssembleIsRetriedAtGrowingIntervals) {
  TestCluster cluster;
  cluster.AddNode("n", 16);
  const ApplicationId gang = cluster.Submit(Tagged("heddle.gang=8x1g"));
  for (const int back_off_s : {10, 20, 40}) {
    EXPECT_THAT(Work(cluster, gang, Want(6)), SizeIs(6));
    cluster.Pass(seconds(120));
    EXPECT_EQ(cluster.Count(gang), 0);
    cluster.Pass(seconds(back_off_s - 1));
    EXPECT_THAT(cluster.Why(gang), HasSubstr("Only 6 of the gang's 8 tasks"));
    EXPECT_FALSE(cluster.IsLaunched(gang));
    cluster.Pass(seconds(1));
  }
  Work(cluster, gang, Want(6));
  cluster.Pass(seconds(120));
  EXPECT_EQ(cluster.Report(gang).state, ApplicationState::kFailed);
  EXPECT_THAT(cluster.Why(gang), HasSubstr("It was tried 4 times"));
}

TEST(GangTest, OneThatAssemblesIsLeftAloneAndOneWithOneAttemptIsNotRerun) {
  TestCluster cluster;
  cluster.AddNode("n", 16);
  Submission submission = Tagged("heddle.gang=2x1g");
  submission.max_attempts = 1;
  const std::array apps = {cluster.Submit(submission), cluster.Submit(submission)};
  Work(cluster, apps[0], Want(2));
  Work(cluster, apps[1], Want(1));
  cluster.Pass(hours(1));
  EXPECT_EQ(cluster.Count(apps[0]), 3);
  EXPECT_THAT(cluster.Why(apps[1]), HasSubstr("It allows one attempt"));
}

TEST(GangTest, TasksLargerThanDeclaredStillGetTheRoom) {
  TestCluster cluster;
  cluster.AddNode("n", 5);
  EXPECT_THAT(Work(cluster, cluster.Submit(Tagged("heddle.gang=4x1g")), Want(2, 2)), SizeIs(2));
}

TEST(GangsTest, NoReservationTakesAGangsRoom) {
  TestCluster cluster;
  cluster.AddNode("n", 8);
  const ApplicationId large = cluster.StartUnmanaged("", "bob");
  const ApplicationId small = cluster.StartUnmanaged("", "carol");
  cluster.Get(small, {Want(1)});
  const ApplicationId gang = cluster.Submit(Tagged("heddle.gang=2x2g"));
  cluster.Get(large, {Want(1, 5)});
  cluster.Get(small, {Want(1)});
  EXPECT_THAT(Work(cluster, gang, Want(2, 2)), SizeIs(2));
}

TEST(TagsTest, WhatCannotBeUnderstoodIsRefused) {
  TestCluster cluster;
  for (const auto& [tag, cause] : {std::pair("heddle.gnag=2x1g", "Did you mean heddle.gang?"),
                                   {"heddle.gang=4", "like heddle.gang=4x2g"},
                                   {"heddle.gang=0x1g", "1 to 100000"},
                                   {"heddle.gang=2x99g", "heddle.gang=2x99g"},
                                   {"heddle.gang=2x1g:tpu=1", "no resource type 'tpu'"},
                                   {"heddle.launcher=big", "big"},
                                   {"heddle.parent=me", "me"},
                                   {"heddle.start-within=soon", "soon"}}) {
    EXPECT_THAT(cluster.TrySubmit(Tagged(tag)), Fails(Code::kInvalid, cause));
  }
}

TEST(TagsTest, AnotherUsersApplicationIsNoParent) {
  TestCluster cluster;
  cluster.AddNode("n", 8);
  const ApplicationId bobs = cluster.Submit(TestCluster::Managed(1, "", "bob"));
  cluster.Submit(Tagged("heddle.parent=" + bobs.ToString()));
  EXPECT_FALSE(cluster->state().applications.at(bobs).claim->is_launcher());
}

}  // namespace
}  // namespace heddle::cluster
