// Random histories of every command. TestCluster checks the invariants after each.

#include "cluster/invariants.h"
#include "cluster/random_site.h"
#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using Words = std::vector<std::string>;

constexpr int kSteps = 600;

class RandomHistory : private Dice {
 public:
  explicit RandomHistory(int seed) : Dice(seed), seed_(seed) {}

  void Run() {
    using Step = void (RandomHistory::*)();
    const std::vector<Step> steps = {
        &RandomHistory::Join,     &RandomHistory::Join,     &RandomHistory::Depart,
        &RandomHistory::Submit,   &RandomHistory::Submit,   &RandomHistory::Call,
        &RandomHistory::Call,     &RandomHistory::Call,     &RandomHistory::Call,
        &RandomHistory::Call,     &RandomHistory::Call,     &RandomHistory::Progress,
        &RandomHistory::Progress, &RandomHistory::Progress, &RandomHistory::End,
        &RandomHistory::Wait,     &RandomHistory::Change,   &RandomHistory::Administer};
    for (int i = 0; i < kSteps && !testing::Test::HasFailure(); ++i) {
      const int step = Below(static_cast<int>(steps.size()));
      SCOPED_TRACE(fmt::format("step {}, of kind {}", i, step));
      (this->*steps[step])();
      cluster_.Settle();
    }
  }

  // Each grant, as its AM heard of it.
  const std::vector<std::string>& grants() const { return grants_; }

 private:
  // The seed chooses the scheduler, and whatever a refresh cannot change.
  Site MakeSite() {
    const auto flag = [&](int bit) { return (seed_ >> bit) % 2 == 1 ? "true" : "false"; };
    SettingsMap settings = {
        {"yarn.resource-types", "gpu"},
        {"yarn.scheduler.minimum-allocation-mb", "512"},
        {"yarn.cluster.max-application-priority", "2"},
        {"yarn.resourcemanager.max-completed-applications", "5"},
        {"yarn.nm.liveness-monitor.expiry-interval-ms", "20m"},
        {"yarn.am.liveness-monitor.expiry-interval-ms", "15m"},
        {"yarn.resourcemanager.rm.container-allocation.expiry-interval-ms", "10m"},
        {"yarn.node-labels.enabled", "true"},
        {"heddle.node-labels", "red,blue(exclusive=false)"},
        {"heddle.scheduler.node-choice", seed_ % 5 == 0 ? "pack" : "spread"},
        {"yarn.scheduler.fair.preemption", flag(1)},
        {"yarn.scheduler.fair.preemption.cluster-utilization-threshold", "0.3"},
        {"yarn.scheduler.fair.update-interval-ms", "20s"},
        {"yarn.resourcemanager.scheduler.monitor.enable", flag(1)},
        {"yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval", "20s"},
        {"yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled",
         flag(2)},
        {"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "30s"},
        {"yarn.scheduler.capacity.resource-calculator",
         seed_ % 3 == 0 ? "DefaultResourceCalculator" : "DominantResourceCalculator"}};
    const RandomQueue root = RandomQueue::Make(*this);
    leaves_ = root.Leaves();
    leaves_.emplace_back("root.new.one");
    return (seed_ % 2 == 0 ? RandomFair : RandomCapacity)(root, *this, true, settings);
  }

  std::string Label() { return OneIn(5) ? Pick(Words{"red", "blue"}) : ""; }
  User Someone() { return {fmt::format("u{}", Below(3))}; }
  std::string Host() { return fmt::format("h{}", Below(6)); }
  std::string Rack() { return fmt::format("/r{}", Below(2)); }

  Resources Size() {
    Resources size{Below(3000), Below(4)};
    size[2] = OneIn(8) ? 1 : 0;
    return size;
  }

  const Application* Live() {
    std::vector<const Application*> live;
    for (const auto& [id, application] : cluster_->state().applications) {
      if (application.claim != nullptr) live.push_back(&application);
    }
    return live.empty() ? nullptr : Pick(live);
  }

  void Join() {
    const int number = Below(6);
    NodeInventory node{.id = TestCluster::IdOf(fmt::format("h{}", number)),
                       .rack = fmt::format("/r{}", number % 2),
                       .label = number < 4    ? ""
                                : number == 4 ? "red"
                                              : "blue",
                       .capacity{2000 + 1500 * number, OneIn(20) ? 3 : 6}};
    node.capacity[2] = number % 3;
    if (const auto known = cluster_->state().nodes.find(node.id);
        known != cluster_->state().nodes.end()) {
      for (const ContainerId& id : known->second.Containers()) {
        if (!OneIn(10) && heard_.contains(id)) node.containers.push_back({id});
      }
    }
    EXPECT_OK(cluster_->nodes().Join(node));
  }

  void Depart() {
    const NodeId node = TestCluster::IdOf(Host());
    if (OneIn(3)) cluster_->nodes().SetReachable(node, false);
    if (OneIn(6)) cluster_->nodes().Leave(node);
  }

  void Submit() {
    Submission submission{.id = cluster_->applications().NewId(),
                          .user = Someone(),
                          .queue = Pick(leaves_),
                          .label = Label(),
                          .priority = Below(3),
                          .max_attempts = Below(3),
                          .keep_containers = OneIn(2),
                          .unmanaged = OneIn(4),
                          .master_asks = {{.size = Size()}}};
    if (OneIn(10)) submission.lifetime = std::chrono::minutes(3);
    if (OneIn(10))
      submission.master_asks = {{.size = Size(), .relax_locality = false}, {{}, Host()}};
    std::ignore = cluster_->applications().Submit(submission);
  }

  void Change() {
    const Application* application = Live();
    if (application == nullptr) return;
    Applications& commands = cluster_->applications();
    if (OneIn(2)) std::ignore = commands.Move(application->id(), Someone(), Pick(leaves_));
    EXPECT_OK(commands.SetPriority(application->id(), Someone(), Below(3)));
  }

  void Administer() {
    if (OneIn(6)) std::ignore = cluster_.Refresh(MakeSite());
    if (OneIn(4)) {
      EXPECT_OK(
          cluster_->labels().Assign({{TestCluster::IdOf(Host()), Label()}}, false, Someone()));
    }
    if (OneIn(2)) Maintain(TestCluster::IdOf(Host()));
    const std::string queue = OneIn(4) ? "root" : Pick(leaves_);
    std::ignore =
        OneIn(5) ? cluster_->Hold(queue, Someone(), "") : cluster_->Release(queue, Someone());
    std::ignore = cluster_->Foresee({Someone(), Pick(leaves_), Label(), Size(), 1 + Below(9)});
  }

  // The node may be unknown.
  void Maintain(const NodeId& node) {
    Upkeep& upkeep = cluster_->upkeep();
    const std::chrono::seconds time(Below(100));
    switch (Below(8)) {
      case 0:
        return void(upkeep.Cordon({&node, 1}, Someone(), ""));
      case 1:
        return void(upkeep.Drain({&node, 1}, Someone(), "", time));
      case 2:
        return cluster_->nodes().ReportHealth(node, OneIn(2) ? "sick" : "");
      case 3:
        return void(upkeep.SetSizes(std::array{Upkeep::Resize{node, {Below(9000), Below(8)}, time}},
                                    Someone()));
      case 4:
        return upkeep.SetLists({.excluded = {{OneIn(2) ? node.host : "other", {}}}}, time);
      default:
        return void(upkeep.Uncordon({&node, 1}, Someone()));
    }
  }

  void Call() {
    const Application* application = Live();
    if (application == nullptr) return;
    const ApplicationId id = application->id();
    if (application->attempt().state == AttemptState::kLaunched) cluster_.Register(id);

    AllocateRequest request;
    for (int rows = Below(4); rows > 0; --rows) {
      const std::string location = Pick(std::vector<std::string>{"*", "*", "*", Host(), Rack()});
      request.asks.push_back({{Below(2), Below(2)}, location, Size(), Below(5), !OneIn(5)});
      if (location == "*" && OneIn(4)) request.asks.back().label = Label();
    }
    for (const Container* container : application->Containers()) {
      if (OneIn(6)) request.releases.push_back(container->id);
      if (!OneIn(8)) continue;
      const auto kind = OneIn(2) ? Resize::Kind::kIncrease : Resize::Kind::kDecrease;
      const Resources& size = container->size();
      request.resizes.push_back(
          {container->id, container->version, kind,
           kind == Resize::Kind::kIncrease ? Max(size, Size()) : Min(size, Size())});
    }
    if (OneIn(10)) request.blacklist_additions = {OneIn(4) ? Rack() : Host()};
    if (OneIn(3)) request.blacklist_removals = {Host(), Rack()};

    const Result<Allocation> reply = cluster_.Allocate(id, request);
    if (!reply.ok()) return;
    for (const GrantedContainer& granted : reply->granted) {
      EXPECT_TRUE(heard_.insert(granted.id).second) << "A container was granted twice";
      grants_.push_back(fmt::format("{} {}", granted.id, granted.node->ToString()));
    }
    for (const EndedContainer& ended : reply->ended) {
      EXPECT_EQ(heard_.erase(ended.id), 1) << "An end was told twice, or before its grant";
    }
  }

  void Progress() {
    for (const auto& launch : cluster_.TakeEffects<effect::StartContainer>()) {
      heard_.insert(launch.container.id);
    }
    const Application* application = Live();
    if (application == nullptr || application->Containers().empty()) return;
    const ContainerId id = Pick(application->Containers())->id;
    if (!heard_.contains(id)) return;
    OneIn(2) ? cluster_.Started(id)
             : cluster_.Exited(id, Pick(std::vector{0, 0, 127, ContainerExit::kPreempted}));
  }

  void End() {
    const Application* application = Live();
    if (application == nullptr) return;
    if (OneIn(3)) {
      EXPECT_OK(cluster_->applications().Kill(application->id(), Someone(), ""));
    } else if (OneIn(2) && application->attempt().state == AttemptState::kRunning) {
      EXPECT_OK(cluster_.Finish(application->id()));
    } else {
      EXPECT_OK(
          cluster_->applications().FailAttempt(AttemptId(application->attempt().id), Someone()));
    }
  }

  void Wait() { cluster_.Pass(std::chrono::seconds(Below(OneIn(10) ? 600 : 60))); }

  int seed_;
  Words leaves_;
  TestCluster cluster_{MakeSite()};
  std::set<ContainerId> heard_;  // Those that an AM, or for an AM its node, knows of.
  std::vector<std::string> grants_;
};

TEST(PropertyTest, InvariantsHoldInAnyHistory) {
  size_t grants = 0;
  for (int seed = 0; seed < Seeds(200) && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    RandomHistory history(seed);
    history.Run();
    grants += history.grants().size();
  }
  EXPECT_GT(grants, 10 * Seeds(200)) << "The histories do too little to prove anything";
}

TEST(PropertyTest, TheSameCommandsGiveTheSameGrants) {
  RandomHistory first(1);
  RandomHistory second(1);
  first.Run();
  second.Run();
  EXPECT_EQ(first.grants(), second.grants());
}

TEST(PropertyTest, TheCheckerNoticesAPassedMaximumAndANeedlessWait) {
  TestCluster cluster(Fair("<queue name='q'><maxResources>memory-mb=2048</maxResources></queue>"));
  cluster.AddNode("a", 8);
  cluster.StartAsking("q", Want(3));
  Resources& maximum = cluster->state().scheduler.queues().Find("q")->seats[0]->maximum;
  int64_t checked = 0;
  maximum = Gb(1);
  EXPECT_THAT(BrokenInvariants(cluster->state(), checked),
              testing::Contains("no queue passes its maximum"));
  maximum = Resources::Unlimited();
  EXPECT_THAT(BrokenInvariants(cluster->state(), checked),
              testing::Contains(testing::StartsWith("nothing that fits")));
}

TEST(PropertyTest, TheCheckerNoticesAnOverCommittedNode) {
  TestCluster cluster;
  cluster.AddNode("a", 2);
  cluster.Submit(TestCluster::Managed(2));
  cluster->state().nodes.begin()->second.room->capacity = Gb(1);
  int64_t checked = 0;
  EXPECT_THAT(BrokenInvariants(cluster->state(), checked),
              testing::Contains("no node is over-committed"));
}

}  // namespace
}  // namespace heddle::cluster
