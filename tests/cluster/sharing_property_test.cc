// Over random trees, shares converge, and preemption comes to rest.

#include "cluster/random_site.h"
#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using std::chrono::minutes;
using Shares = std::map<std::string, double>;

constexpr int kSeeds = 60;
constexpr int kNodes = 6;
constexpr int kNodeGb = 16;
constexpr double kTotalGb = kNodes * kNodeGb;

// Works out the shares of queues that all want more, by filling them in small steps.
class Oracle {
 public:
  // Under Capacity, a maximum is a part of the parent's maximum.
  Oracle(const RandomQueue& root, bool is_fair) : is_fair_(is_fair) {
    while (Pour(root, kTotalGb)) {
    }
  }

  Shares gigabytes;

 private:
  bool Pour(const RandomQueue& queue, double parents_maximum) {
    constexpr double kStep = 1.0 / 64;
    const double maximum = (is_fair_ ? kTotalGb : parents_maximum) * queue.maximum_percent / 100;
    if (gigabytes[queue.path] + kStep > std::floor(maximum)) return false;
    std::multimap<double, const RandomQueue*> by_need;
    for (const RandomQueue& child : queue.children) {
      by_need.emplace(gigabytes[child.path] / child.weight, &child);
    }
    const auto takes = [&](const auto& child) { return Pour(*child.second, maximum); };
    if (!by_need.empty() && std::ranges::none_of(by_need, takes)) return false;
    gigabytes[queue.path] += kStep;
    return true;
  }

  bool is_fair_;
};

class SharingTest : public testing::TestWithParam<bool> {
 protected:
  static Site MakeSite(const RandomQueue& root, Dice& dice, bool limits, bool preempts) {
    const char* flag = preempts ? "true" : "false";
    return (GetParam() ? RandomFair : RandomCapacity)(
        root, dice, limits,
        {{"yarn.resource-types", "gpu"},
         {"yarn.cluster.max-application-priority", "2"},
         {"yarn.scheduler.fair.preemption", flag},
         {"yarn.scheduler.fair.preemption.cluster-utilization-threshold", "0"},
         {"yarn.scheduler.fair.update-interval-ms", "5s"},
         {"yarn.resourcemanager.scheduler.monitor.enable", flag},
         {"yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled", flag},
         {"yarn.scheduler.capacity.resource-calculator",
          limits && dice.OneIn(2) ? "DominantResourceCalculator" : "DefaultResourceCalculator"}});
  }

  static void AddNodes(TestCluster& cluster) {
    for (int i = 0; i < kNodes; ++i) cluster.AddNode(fmt::format("n{}", i), kNodeGb);
  }
};

INSTANTIATE_TEST_SUITE_P(Both, SharingTest, testing::Bool(),
                         [](const auto& info) { return info.param ? "Fair" : "Capacity"; });

TEST_P(SharingTest, SharesConvergeAsContainersEnd) {
  for (int seed = 0; seed < kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Dice dice(seed);
    const RandomQueue root = RandomQueue::Make(dice);
    TestCluster cluster(MakeSite(root, dice, false, false));
    AddNodes(cluster);
    // The first to come takes all that it can. Then each container ends once.
    std::map<std::string, ApplicationId> apps;
    for (const std::string& leaf : root.Leaves())
      apps[leaf] = cluster.StartAsking(leaf, Want(10'000));
    std::vector<ContainerId> first;
    for (const auto& [id, node] : cluster->state().nodes) {
      std::ranges::copy(node.Containers(), std::back_inserter(first));
    }
    for (const auto& [leaf, app] : apps) cluster.Get(app);
    for (const ContainerId& id : first) cluster.Exited(id, 0);

    Oracle oracle(root, GetParam());
    for (const auto& [leaf, app] : apps) {
      // Each level of the tree may round by one container.
      EXPECT_NEAR(static_cast<double>(cluster.Count(app)), oracle.gigabytes[leaf],
                  static_cast<double>(std::ranges::count(leaf, '.')))
          << leaf;
    }
  }
}

// No container ends by itself, and each AM asks again for what it loses.
TEST_P(SharingTest, PreemptionNeverCycles) {
  size_t kills = 0;
  for (int seed = 0; seed < kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Dice dice(seed);
    const RandomQueue root = RandomQueue::Make(dice);
    TestCluster cluster(MakeSite(root, dice, seed % 2 == 1, true));
    AddNodes(cluster);
    std::map<ApplicationId, Ask> wishes;
    for (int i = 0; i < 10; ++i) {
      const ApplicationId app = cluster.Submit({.user = {fmt::format("u{}", dice.Below(3))},
                                                .queue = dice.Pick(root.Leaves()),
                                                .priority = dice.Below(3),
                                                .unmanaged = true});
      cluster.Register(app);
      wishes[app] = {.size{int64_t{1024} * (1 + dice.Below(6)), 1 + dice.Below(4)},
                     .count = 1 + dice.Below(60)};
    }
    const auto run_for = [&](Duration time) {
      for (const Time end = cluster->state().now + time; cluster->state().now < end;) {
        for (auto [app, ask] : wishes) {
          ask.count -= static_cast<int>(cluster.Count(app));
          cluster.Get(app, {ask});
        }
        cluster.Pass(std::chrono::seconds(20));
      }
      return cluster.TakeEffects<effect::Notice>().size();
    };
    kills += run_for(minutes(6));
    EXPECT_EQ(run_for(minutes(6)), 0);
  }
  EXPECT_GT(kills, 5 * kSeeds) << "Too little was preempted to prove anything";
}

}  // namespace
}  // namespace heddle::cluster
