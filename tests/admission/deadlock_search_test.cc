// Looks for a run in which a job that could finish does not. HEDDLE_SEEDS widens both searches: at
// 100000 the search of small cases leaves none out.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <ranges>

#include "admission/jobs.h"
#include "cluster/invariants.h"
#include "cluster/random_site.h"
#include "common/text.h"
#include "simulator/simulation.h"

namespace heddle::simulator {
namespace {

using cluster::Dice;
using std::chrono::seconds;
using Model = Job::Model;

constexpr int kAllSeeds = 100'000;

Resources Gb(int64_t gigabytes, int64_t vcores = 1) { return {gigabytes * 1024, vcores}; }

// Whether `job` could finish in `rooms` and within `limit`, by trying every place for its AM.
bool IsFeasible(const Job& job, std::vector<Resources> rooms, const Resources& limit) {
  const Resources rest = limit - job.master;
  const auto stage_fits = [&](const Stage& stage) {
    const int count = job.model == Model::kGang ? stage.count : 1;
    int64_t places = 0;
    for (const Resources& room : rooms) places += scheduler::CountFitting(stage.size, room);
    return places >= count && stage.size.Times(count).FitsIn(rest);
  };
  const auto child_fits = [&](const Job& child) { return IsFeasible(child, rooms, rest); };
  return job.master.FitsIn(limit) && std::ranges::any_of(rooms, [&](Resources& room) {
           if (!job.master.FitsIn(room)) return false;
           room -= job.master;
           const bool fits = std::ranges::all_of(job.stages, stage_fits) &&
                             std::ranges::all_of(job.children, child_fits);
           room += job.master;
           return fits;
         });
}

std::vector<Resources> RoomsOf(const Workload& workload, const std::string& label = "") {
  std::vector<Resources> rooms;
  for (const NodeGroup& group : workload.nodes) {
    if (group.label == label) rooms.insert(rooms.end(), group.count, group.capacity);
  }
  return rooms;
}

struct Tally {
  // `name` says how to find the run again.
  void Run(const cluster::Settings& settings, const Workload& workload, const std::string& name,
           bool inspect) {
    int64_t grants_checked = 0;
    std::vector<std::string> broken;
    Hooks hooks;
    if (inspect) {
      hooks.inspect = [&](const cluster::Cluster& cluster) {
        if (broken.empty()) broken = BrokenInvariants(cluster.state(), grants_checked);
      };
    }
    const Result<Outcome> outcome = Simulate(settings, workload, runs++, hooks);
    ASSERT_OK(outcome);
    EXPECT_THAT(broken, testing::IsEmpty()) << name;
    requeued += std::ranges::any_of(outcome->jams, &Jam::broken) ? 1 : 0;
    const auto is_left = [](const JobResult& job) { return job.end != JobResult::End::kFinished; };
    if (std::ranges::none_of(outcome->jobs, is_left)) return;
    std::string what = name + " on";
    for (const NodeGroup& nodes : workload.nodes) {
      what += fmt::format(" {} x ({}) {}", nodes.count, settings.types.Describe(nodes.capacity),
                          nodes.label);
    }
    for (const JobResult& job : outcome->jobs | std::views::filter(is_left)) {
      what += fmt::format("\n  {} of {} in {}, attempt {}: {}", job.name, job.user, job.queue,
                          job.attempts, job.why);
    }
    unfinished.push_back(what);
    const auto is_named = [](const JobResult& job) {
      return ToLower(job.why).find("standstill of") != std::string::npos;
    };
    if (outcome->deadlocked && std::ranges::none_of(outcome->jobs, is_named))
      unnamed.push_back(what);
  }

  void Print(std::string_view title) const {
    std::cout << fmt::format("{}: {} runs, {} with a requeue, {} with a job left\n", title, runs,
                             requeued, unfinished.size());
  }

  int64_t runs = 0;
  int64_t requeued = 0;
  std::vector<std::string> unfinished;
  std::vector<std::string> unnamed;  // Deadlocks with no standstill in any diagnostics.
};

std::vector<Job> SmallJobs() {
  const auto tasks = [](int64_t gigabytes, int count = 2) {
    return Stage{Gb(gigabytes), count, seconds(2)};
  };
  const Job child = MapReduce(Gb(1), {tasks(1, 1)});
  return {MapReduce(Gb(1), {tasks(1)}),
          MapReduce(Gb(1), {tasks(2)}),
          MapReduce(Gb(1), {tasks(3)}),
          MapReduce(Gb(2), {tasks(1)}),
          MapReduce(Gb(2), {tasks(2)}),
          MapReduce(Gb(1), {tasks(1, 3), tasks(3, 1)}),
          As(Model::kSpark, MapReduce(Gb(1), {tasks(2, 3)})),
          As(Model::kGang, MapReduce(Gb(1), {tasks(1, 3)})),
          As(Model::kGang, MapReduce(Gb(1), {tasks(2)})),
          Launcher(Gb(1), {child, child}, true),
          Launcher(Gb(2), {child}, true),
          Launcher(Gb(1), {MapReduce(Gb(1), {tasks(2, 1)})}, false)};
}

// Every order of four of the jobs that are feasible there, on every cluster of one or two nodes of
// 2 to 4 GB, under each scheduler. It runs every `stride`th.
Tally SearchSmallCases(const std::string& policy, int64_t stride) {
  constexpr int kJobs = 4;
  const SettingsMap settings = {{"heddle.admission.policy", policy}};
  const std::array sites = {cluster::Fair("", settings).Read().Get(),
                            cluster::Capacity({}, settings).Read().Get()};
  const std::vector<std::vector<int64_t>> clusters = {{2},    {3},    {4},    {2, 2}, {2, 3},
                                                      {2, 4}, {3, 3}, {3, 4}, {4, 4}};
  Tally tally;
  int64_t number = 0;
  for (const std::vector<int64_t>& sizes : clusters) {
    Workload workload;
    for (const int64_t size : sizes) workload.nodes.push_back({1, Gb(size, size)});
    std::vector<Job> kinds = SmallJobs();
    std::erase_if(kinds, [&](const Job& job) {
      return !IsFeasible(job, RoomsOf(workload), Resources::Unlimited());
    });
    const auto cases = sites.size() * static_cast<size_t>(std::pow(kinds.size(), kJobs));
    for (size_t code = 0; code < cases; ++code) {
      if (number++ % stride != 0) continue;
      workload.jobs.clear();
      for (size_t rest = code / sites.size(); workload.jobs.size() < kJobs; rest /= kinds.size()) {
        workload.jobs.push_back(kinds[rest % kinds.size()]);
        workload.jobs.back().name = fmt::format("job{}", rest % kinds.size());
      }
      tally.Run(sites[code % sites.size()], workload, fmt::format("case {}", number - 1),
                tally.runs % 16 == 0);
    }
  }
  return tally;
}

// A larger cluster with queues, limits, a label and outages.
class RandomCase : private Dice {
 public:
  // Beyond the assumptions, some gangs are undeclared or are children, and some jobs allow one
  // attempt.
  RandomCase(int seed, bool within_assumptions) : Dice(seed), is_within_(within_assumptions) {
    for (int groups = 1 + Below(3); groups > 0; --groups) {
      workload_.nodes.push_back({1 + Below(3), Gb(4 + Below(9), 3 + Below(8))});
    }
    if (OneIn(3)) workload_.nodes.push_back({1 + Below(2), Gb(4 + Below(5), 6), "big"});
    if (OneIn(4)) workload_.outages.push_back({0, seconds(Below(60)), seconds(1 + Below(900))});
    const int window_s = OneIn(2) ? 1 : 120;
    for (int jobs = 6 + Below(20); jobs > 0; --jobs) {
      Job job = MakeJob(OneIn(5));
      job.submit_at = Duration(Below(1000 * window_s));
      Assign(job, Pick(std::array{"ann", "bob", "cat"}), Pick(std::array{"wide", "half", "few"}),
             OneIn(4) ? "big" : "");
      const std::vector<Resources> rooms = RoomsOf(workload_, job.label);
      const Resources all = std::accumulate(rooms.begin(), rooms.end(), Resources());
      if (IsFeasible(job, rooms, job.queue == "half" ? all.Times(0.5) : all))
        workload_.jobs.push_back(job);
    }
  }

  const Workload& workload() const { return workload_; }

 private:
  Resources Size(int most_gb) { return Gb(1 + Below(most_gb), OneIn(4) ? 2 : 1); }

  Job MakeJob(bool is_launcher, bool is_child = false) {
    Job job = MapReduce(Size(3), {});
    job.name = Pick(std::array{"sort", "scan", "join", "train"});
    job.startup = Duration(100 + Below(5000));
    job.max_attempts = !is_within_ && OneIn(2) ? 1 : 0;
    if (is_launcher) {
      job.model = Model::kLauncher;
      job.declared = OneIn(2);
      for (int children = 1 + Below(2); children > 0; --children)
        job.children.push_back(MakeJob(false, true));
      return job;
    }
    job.model = Pick(std::array{Model::kMapReduce, Model::kMapReduce, Model::kSpark, Model::kGang});
    if (is_child && is_within_ && job.model == Model::kGang) job.model = Model::kSpark;
    job.declared = is_within_ || OneIn(2);
    job.executors = 1 + Below(6);
    job.dynamic = OneIn(2);
    for (int stages = job.model == Model::kGang ? 1 : 1 + Below(2); stages > 0; --stages) {
      const Resources size =
          job.model == Model::kSpark && !job.stages.empty() ? job.stages[0].size : Size(6);
      job.stages.push_back({size, 1 + Below(8), seconds(OneIn(10) ? 200 : 1 + Below(10)), 0.3});
    }
    return job;
  }

  void Assign(Job& job, const std::string& user, const std::string& queue,
              const std::string& label) {
    std::tie(job.user, job.queue, job.label) = std::tie(user, queue, label);
    job.priority = OneIn(5) ? 1 : 0;
    for (Job& child : job.children) Assign(child, user, queue, label);
  }

  const bool is_within_;
  Workload workload_;
};

// In each, the queue "half" allows a user half of the cluster, and "few" runs three applications.
std::vector<cluster::Settings> LimitedSites(const std::string& policy) {
  const SettingsMap settings = {{"heddle.admission.policy", policy},
                                {"yarn.node-labels.enabled", "true"},
                                {"heddle.node-labels", "big"},
                                {"yarn.cluster.max-application-priority", "1"}};
  std::vector<cluster::Settings> sites;
  for (const char* ordering : {"fair", "drf", "fifo"}) {
    sites.push_back(cluster::Fair(fmt::format(R"(
        <queue name="wide"><schedulingPolicy>{}</schedulingPolicy></queue>
        <queue name="half"><maxResources>50%</maxResources></queue>
        <queue name="few"><maxRunningApps>3</maxRunningApps></queue>)",
                                              ordering),
                                  settings)
                        .Read()
                        .Get());
  }
  for (const char* calculator : {"Default", "Dominant"}) {
    SettingsMap queues = {
        {"resource-calculator",
         fmt::format("org.apache.hadoop.yarn.util.resource.{}ResourceCalculator", calculator)},
        {"root.queues", "wide,half,few"},
        {"root.wide.user-limit-factor", "-1"},
        {"root.wide.minimum-user-limit-percent", "25"},
        {"root.few.user-limit-factor", "-1"},
        {"root.few.max-parallel-apps", "3"},
        {"root.accessible-node-labels.big.capacity", "100"}};
    for (const auto& [queue, percent] : {std::pair("wide", "25"), {"half", "50"}, {"few", "25"}}) {
      queues[fmt::format("root.{}.capacity", queue)] = percent;
      queues[fmt::format("root.{}.accessible-node-labels.big.capacity", queue)] = percent;
    }
    sites.push_back(cluster::Capacity(queues, settings).Read().Get());
  }
  return sites;
}

Tally SearchRandomCases(const std::string& policy, int seeds, bool within_assumptions) {
  const std::vector<cluster::Settings> sites = LimitedSites(policy);
  Tally tally;
  for (int seed = 0; seed < seeds; ++seed) {
    tally.Run(sites[seed % sites.size()], RandomCase(seed, within_assumptions).workload(),
              fmt::format("seed {}", seed), seed % 32 == 0);
  }
  return tally;
}

TEST(DeadlockSearchTest, EveryFeasibleJobFinishesOnSmallClusters) {
  const Tally tally = SearchSmallCases("safe", std::max(1, kAllSeeds / cluster::Seeds(1500)) | 1);
  tally.Print("safe, small");
  EXPECT_THAT(tally.unfinished, testing::IsEmpty());
}

TEST(DeadlockSearchTest, EveryFeasibleJobFinishesOnLargerClusters) {
  const Tally tally = SearchRandomCases("safe", cluster::Seeds(500), true);
  tally.Print("safe, seeded");
  EXPECT_THAT(tally.unfinished, testing::IsEmpty());
}

TEST(DeadlockSearchTest, BeyondTheAssumptionsEveryStandstillIsNamed) {
  const Tally tally = SearchRandomCases("safe", std::max(100, cluster::Seeds(0) / 20), false);
  tally.Print("safe, beyond the assumptions");
  EXPECT_THAT(tally.unfinished, testing::Not(testing::IsEmpty()));
  EXPECT_THAT(tally.unnamed, testing::IsEmpty());
}

TEST(DeadlockSearchTest, WithNoAdmissionItFindsDeadlocks) {
  for (const Tally& tally : {SearchSmallCases("none", 1001), SearchRandomCases("none", 50, true)}) {
    tally.Print("none");
    EXPECT_THAT(tally.unfinished, testing::Not(testing::IsEmpty()));
    EXPECT_THAT(tally.unnamed, testing::IsEmpty());
  }
}

}  // namespace
}  // namespace heddle::simulator
