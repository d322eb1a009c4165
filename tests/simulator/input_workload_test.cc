#include <set>

#include "simulator/input_fixture.h"

namespace heddle::simulator {
namespace {

using std::chrono::seconds;
using testing::ElementsAre;

class WorkloadFileTest : public InputTest {
 protected:
  // A block of one short stage, with `keys` from its second line on.
  static std::string Block(std::string_view keys) {
    return fmt::format("[[jobs]]\n{}\nstages = [{{ time = 1 }}]\n", keys);
  }

  // Of 4,000 stages with `tasks`, sorted.
  std::vector<int> CountsOf(std::string_view tasks) {
    const std::string text =
        fmt::format("[[jobs]]\ncount = 4000\nstages = [{{ time = 1, tasks = {} }}]", tasks);
    std::vector<int> counts;
    for (const Job& job : Must(Read("w.toml", text)).jobs) counts.push_back(job.stages[0].count);
    std::ranges::sort(counts);
    return counts;
  }
};

TEST_F(WorkloadFileTest, ReadsEveryKey) {
  const Workload workload = Must(Read("site.toml", R"(
    [[nodes]]
    count = 2
    memory = "4g"
    [[nodes]]
    memory = 512
    vcores = 3
    resources = { "yarn.io/gpu" = 2 }
    label = "gpu"
    rack = "r1"

    [[jobs]]
    name = "etl"
    count = 2
    at = "1m"
    every = 1.5
    model = "spark"
    user = "alice"
    queue = "root.a"
    label = "gpu"
    priority = 3
    max_attempts = 1
    start_within = "1h"
    master = { memory = "2g", vcores = 2, "yarn.io/gpu" = 1 }
    startup = "4s"
    poll = "200ms"
    launch = "2s"
    wind_down = "5s"
    executors = 7
    dynamic = true
    stages = [{ tasks = 4, size = "3g", time = "5s", spread = 0.2 }, { time = 2 }]

    [[outages]]
    node = 2
    at = "60s"
    lasts = "30s"
    [[outages]]
    node = 0
    at = 1)"));
  EXPECT_EQ(workload.name, "site");
  ASSERT_EQ(workload.nodes.size(), 2);
  EXPECT_EQ(workload.nodes[0].count, 2);
  EXPECT_EQ(workload.nodes[0].capacity, Resources(4096, 4));
  EXPECT_EQ(workload.nodes[1].capacity.vcores(), 3);
  EXPECT_EQ(workload.nodes[1].capacity[kGpu], 2);
  EXPECT_EQ(workload.nodes[1].label + workload.nodes[1].rack, "gpu/r1");

  ASSERT_THAT(Describe(workload.jobs), ElementsAre("etl-1 @60000 4x3072:1 5000ms 1x1024:1 2000ms",
                                                   "etl-2 @61500 4x3072:1 5000ms 1x1024:1 2000ms"));
  const Job& job = workload.jobs[1];
  EXPECT_EQ(std::tie(job.model, job.executors, job.dynamic),
            std::tuple(Job::Model::kSpark, 7, true));
  EXPECT_EQ(std::tie(job.user, job.queue, job.label), std::tuple("alice", "root.a", "gpu"));
  EXPECT_EQ(std::tie(job.priority, job.max_attempts), std::tuple(3, 1));
  EXPECT_EQ(job.start_within, seconds(3600));
  EXPECT_EQ(std::tuple(job.master[0], job.master[1], job.master[kGpu]), std::tuple(2048, 2, 1));
  EXPECT_EQ(std::tie(job.startup, job.poll, job.launch, job.wind_down),
            std::tuple(seconds(4), Duration(200), seconds(2), seconds(5)));
  EXPECT_EQ(job.stages[0].spread, 0.2);

  ASSERT_EQ(workload.outages.size(), 2);
  EXPECT_EQ(workload.outages[0].lasts, seconds(30));
  EXPECT_EQ(workload.outages[1].lasts, std::nullopt);
}

TEST_F(WorkloadFileTest, ChildrenTakeTheirLaunchersUserAndQueue) {
  const Workload workload = Must(Read("w.toml", R"(
    [[jobs]]
    model = "launcher"
    count = 2
    user = "alice"
    queue = "launchers"
    declared = false
    [[jobs.children]]
    name = "step"
    count = 2
    stages = [{ time = 1 }]
    [[jobs.children]]
    name = "train"
    model = "gang"
    queue = "work"
    stages = [{ tasks = 3, time = 1 }])"));
  ASSERT_EQ(workload.jobs.size(), 2);
  EXPECT_FALSE(workload.jobs[1].declared);
  const std::vector<Job>& children = workload.jobs[1].children;
  ASSERT_THAT(Describe(children),
              ElementsAre("step-3 @0 1x1024:1 1000ms", "step-4 @0 1x1024:1 1000ms",
                          "train-2 @0 3x1024:1 1000ms"));
  EXPECT_EQ(std::tie(children[0].user, children[0].queue), std::tuple("alice", "launchers"));
  EXPECT_EQ(children[2].queue, "work");
}

TEST_F(WorkloadFileTest, GeneratorsHaveTheirShapes) {
  const auto distinct = [](const std::vector<int>& all) {
    return std::set(all.begin(), all.end());
  };
  EXPECT_THAT(distinct(CountsOf("[1, 5, { from = 8, to = 9 }]")), ElementsAre(1, 5, 8, 9));
  const std::vector<int> even = CountsOf("{ from = 1, to = 4 }");
  for (int i = 1; i <= 4; ++i) EXPECT_NEAR(std::ranges::count(even, i), 1000, 100);
  EXPECT_NEAR(CountsOf("{ from = 1, to = 9999, log = true }").at(2000), 100, 25);
  const std::vector<int> exponential = CountsOf("{ mean = 100 }");
  EXPECT_EQ(exponential.at(0), 1);
  EXPECT_NEAR(exponential.at(2000), 69, 6);
}

TEST_F(WorkloadFileTest, DrawsSizesAndPoissonArrivals) {
  const Workload workload = Must(Read("w.toml", Block(R"(
    count = 2000
    every = "10s"
    arrivals = "poisson"
    master = [{ from = 10, to = 11 }, { memory = "1g", vcores = [2, 3] }])")));
  std::set<Resources> sizes;
  for (const Job& job : workload.jobs) sizes.insert(job.master);
  ASSERT_THAT(sizes, ElementsAre(Resources(10, 1), Resources(11, 1), Resources(1024, 2),
                                 Resources(1024, 3)));
  EXPECT_NE(workload.jobs[1].submit_at, seconds(10));
  EXPECT_NEAR(workload.jobs.back().submit_at.count(), 2e7, 2e6);
}

TEST_F(WorkloadFileTest, ABlocksDrawsDependOnlyOnItselfAndTheSeed) {
  const std::string block = R"(
    [[jobs]]
    name = "a"
    count = 2
    every = 9
    arrivals = "poisson"
    stages = [{ tasks = { from = 1, to = 1000 }, time = { mean = 60 } }]
  )";
  const std::vector<std::string> alone = Describe(Must(Read("w.toml", block)).jobs);
  // Published results rest on these very draws.
  EXPECT_THAT(alone, ElementsAre("a-1 @0 944x1024:1 47514ms", "a-2 @12351 247x1024:1 5435ms"));
  EXPECT_NE(Describe(Must(Read("w.toml", block, 2)).jobs), alone);
  EXPECT_THAT(Describe(Must(Read("w.toml", Block("startup = [1, 2]") + block)).jobs),
              testing::IsSupersetOf(alone));
}

TEST_F(WorkloadFileTest, NamesEachFaultByItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {Block("mastr = 1"), "w.toml:2: mastr: no such key here; did you mean 'master'?"},
      {Block("model = 'sprak'"), "w.toml:2: model: 'sprak' is unknown; did you mean 'spark'?"},
      {Block("count = 1.5"), ":2: count: '1.5' is not a whole number"},
      {Block("count = -1"), ":2: count: '-1' is not from 0 to 1000000"},
      {Block("at = 'soon'"), ":2: at: 'soon' is not a time"},
      {Block("at = 09:30:00"), ":2: at: times count from the start"},
      {Block("startup = nan"), ":2: startup: 'nan' is not a time"},
      {Block("master = ['1g',\n'big']"), ":3: master: 'big' is not a size"},
      {Block("master = { fpga = 1 }"), "yarn.resource-types adds types"},
      {Block("user = []"), ":2: user: the list is empty"},
      {Block("poll = { from = 2, to = 1 }"), ":2: to: it is less than 'from'"},
      {Block("poll = { from = 0, to = 1, log = true }"), ":2: from: it must be above 0"},
      {Block("poll = { from = 1 }"), ":2: poll: 'to' is missing"},
      {Block("executors = 3"), ":2: executors: a mapreduce job has none"},
      {Block("arrivals = 'poisson'"), ":1: jobs: 'every' is missing"},
      {Block("count = = 1"), "w.toml:2: "},
      {"[[jobs]]\nstage = [{ time = 1 }]", ":2: stage: no such key here; did you mean 'stages'?"},
      {"[[jobs]]\nstages = [{ tasks = 1 }]", ":2: stages: 'time' is missing"},
      {"[[jobs]]\nstages = [4]", ":2: stages: keys and values are expected"},
      {"[[jobs]]\nmodel = 'gang'\nstages = [{ time = 1 }, { time = 1 }]", "may have at most 1"},
      {"[[jobs]]\nmodel = 'launcher'\nchildren = [{ at = 1 }]", ":3: at: a launcher submits"},
      {Block("") + "[[nodes]]\n[[outages]]\nnode = 1\nat = 1", ":5: there is no node 1"},
      {"[[traces]]\nfile = 'absent'\nformat = 'swin'", ":3: format: 'swin' is unknown"},
      {"[[nodes]]", "w.toml: there is no job to run"},
  };
  for (const auto& [text, words] : cases) EXPECT_THAT(Read("w.toml", text), Faults(words)) << text;
}

TEST_F(WorkloadFileTest, RefusesWhatIsPastTheLimits) {
  EXPECT_THAT(Read("w.toml", "nodes = [{ count = 100000 }, {}]"), Faults("at most 100000 nodes"));
  EXPECT_THAT(Read("w.toml", "[[jobs]]\ncount = 11\nstages = [{ tasks = 1e7, time = 1 }]"),
              Faults("at most 100000000 tasks"));
  EXPECT_THAT(Read("w.toml", Block("count = 3\nevery = '3000d'")), Faults("3650 days"));
  const auto launchers = [](int depth) {
    std::string job = "{ stages = [{ time = 1 }] }";
    for (int i = 0; i < depth; ++i) {
      job = fmt::format("{{ model = 'launcher', count = 1000, children = [{}] }}", job);
    }
    return "jobs = " + job;
  };
  EXPECT_THAT(Read("w.toml", launchers(3)), Faults("at most 1000000 jobs"));
  EXPECT_THAT(Read("w.toml", launchers(9)), Faults("at most 8 deep"));
  EXPECT_THAT(Read("w.toml", launchers(20)), Faults("nested too deeply"));
  std::string dotted_key;
  for (int i = 0; i < 200000; ++i) dotted_key += "a.";
  EXPECT_THAT(Read("w.toml", dotted_key + "a = 1"), Faults("w.toml:1: it is nested too deeply"));
}

TEST_F(WorkloadFileTest, JoinsFilesWhateverTheirNames) {
  const Workload workload =
      Must(ReadFiles({folder.Write("jobs.txt", "\xEF\xBB\xBFname = 'both'\r\n" + Block("")),
                      folder.Write("nodes", "[[nodes]]\ncount = 3")}));
  EXPECT_EQ(workload.name, "both");
  EXPECT_EQ(workload.jobs.size(), 1);
  EXPECT_EQ(workload.nodes.size(), 1);
}

TEST_F(WorkloadFileTest, TheExamplesFirstMastersFillItsCluster) {
  const Workload workload = Must(ReadFiles({}));
  int64_t room_mb = 0;
  for (const NodeGroup& group : workload.nodes) room_mb += group.count * group.capacity.memory_mb();
  for (const Job& job : workload.jobs) {
    if (job.submit_at == Duration()) room_mb -= job.master.memory_mb();
  }
  EXPECT_LT(room_mb, 0);
}

TEST_F(WorkloadFileTest, EveryExampleCanBeRead) {
  const std::vector<std::string> names = ListFolder(HEDDLE_EXAMPLES);
  EXPECT_FALSE(names.empty());
  for (const std::string& name : names) {
    if (name.ends_with(".toml")) {
      EXPECT_OK(ReadFiles({fs::path(HEDDLE_EXAMPLES) / name}));
    }
  }
}

}  // namespace
}  // namespace heddle::simulator
