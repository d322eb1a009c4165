// The job models, against times worked out from their descriptions.

#include "admission/jobs.h"

namespace heddle::simulator {
namespace {

using cluster::Fair;
using std::chrono::minutes;
using std::chrono::seconds;

const Resources kGb{1024, 1};

JobResult Alone(const Job& job, int64_t gigabytes, std::vector<Outage> outages = {}) {
  return Play(Fair(), {{1, {gigabytes * 1024, 64}}}, {job}, std::move(outages)).outcome.jobs.at(0);
}

TEST(SimulationTest, TasksRunInWavesAndAnAmHearsOnlyWhenItPolls) {
  Job job = MapReduce(kGb, {{kGb, 6, seconds(10)}});
  job.poll = seconds(4);
  // It asks at 1 s. The first wave ends at 11 s, and it hears of the second at 13 s.
  EXPECT_EQ(Alone(job, 4).ended, seconds(23));
}

TEST(SimulationTest, ReducersWorkOnlyAfterTheLastMapAndGiveWayToMaps) {
  const Job job = MapReduce(kGb, {{kGb, 4, seconds(10)}, {kGb, 2, seconds(5)}});
  EXPECT_GE(Alone(job, 64).ended, seconds(16));
  EXPECT_LE(Alone(job, 64).ended, seconds(17));
  EXPECT_THAT(Alone(MapReduce(kGb, {{kGb, 20, seconds(10)}, {kGb, 20, seconds(5)}}), 2),
              Finished());
}

TEST(SimulationTest, ExecutorsAreReusedAndDynamicOnesRampUp) {
  Job job = As(Job::Model::kSpark, MapReduce(kGb, {{kGb, 32, seconds(10)}, {kGb, 8, seconds(10)}}));
  job.executors = 8;
  job.launch = seconds(2);
  const Replay fixed = Play(Fair(), {{1, {65536, 64}}}, {job});
  EXPECT_EQ(fixed.outcome.jobs[0].ended, seconds(53));
  EXPECT_EQ(fixed.outcome.containers, 9);
  job.dynamic = true;
  EXPECT_GT(Alone(job, 64).ended, seconds(53));
  EXPECT_LE(Alone(job, 64).ended, seconds(57));
}

TEST(SimulationTest, AJobOnAFailedNodeStartsAgainWhenTheNodeIsBack) {
  const JobResult job =
      Alone(MapReduce(kGb, {{kGb, 1, seconds(10)}}), 4, {{0, seconds(5), minutes(1)}});
  EXPECT_EQ(job.attempts, 2);
  EXPECT_EQ(job.ended, seconds(76));
}

TEST(SimulationTest, AJobThatAsksForTooMuchSaysWhy) {
  const JobResult job = Alone(MapReduce(kGb, {{{99999, 1}, 1, seconds(1)}}), 4);
  EXPECT_EQ(job.end, JobResult::End::kFailed);
  EXPECT_THAT(job.why, testing::HasSubstr("99999"));
}

TEST(SimulationTest, OneSeedReplaysARunExactly) {
  const Workload workload{
      "", {{3}}, Stream(MapReduce(kGb, {{kGb, 20, seconds(10), 0.5}}), 20, seconds(3))};
  const auto ends = [&](uint64_t seed) {
    std::vector<std::optional<Duration>> times;
    const Result<Outcome> outcome = Simulate(Fair().Read().Get(), workload, seed);
    for (const JobResult& job : outcome->jobs) times.push_back(job.ended);
    return times;
  };
  EXPECT_EQ(ends(1), ends(1));
  EXPECT_NE(ends(1), ends(2));
}

TEST(SimulationTest, SamplesAddUpToTheWorkDone) {
  const Replay replay = Play(Fair(), {{1, {4096, 4}}}, {MapReduce(kGb, {{kGb, 30, seconds(100)}})});
  double task_seconds = 0;
  for (const Sample& sample : replay.outcome.samples)
    task_seconds += 4 * sample.tasks * Seconds(sample.to - sample.from);
  EXPECT_NEAR(task_seconds, 3000, 30);
  EXPECT_LE(replay.outcome.samples.size(), 512);
}

}  // namespace
}  // namespace heddle::simulator
