// Random histories of every command. TestCluster checks the invariants after each.

#include <random>

#include "cluster/invariants.h"
#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

constexpr int kSeeds = 150;
constexpr int kSteps = 600;

constexpr const char* kQueues = R"(
    <queue name="p"><maxResources>10240 mb, 8 vcores</maxResources>
      <queue name="x"><weight>2</weight></queue>
      <queue name="y"><maxResources>4096 mb, 4 vcores</maxResources></queue></queue>
    <queue name="z"><weight>0</weight></queue>)";

class History {
 public:
  explicit History(int seed) : random_(seed) {}

  void Run() {
    using Step = void (History::*)();
    const std::vector<Step> steps = {
        &History::Join,     &History::Join,     &History::Depart, &History::Submit,
        &History::Submit,   &History::Call,     &History::Call,   &History::Call,
        &History::Call,     &History::Call,     &History::Call,   &History::Progress,
        &History::Progress, &History::Progress, &History::End,    &History::Wait};
    for (int i = 0; i < kSteps && !testing::Test::HasFailure(); ++i) {
      (this->*Pick(steps))();
      cluster_.Settle();
    }
  }

  // Each grant, as its AM heard of it.
  const std::vector<std::string>& grants() const { return grants_; }

 private:
  int Below(int limit) { return static_cast<int>(random_() % limit); }
  bool OneIn(int odds) { return Below(odds) == 0; }

  template <typename Range>
  const typename Range::value_type& Pick(const Range& range) {
    return *std::next(range.begin(), Below(static_cast<int>(range.size())));
  }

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
                       .capacity{2000 + 1500 * number, OneIn(20) ? 3 : 6}};
    node.capacity[2] = number % 3;
    if (const auto known = cluster_->state().nodes.find(node.id);
        known != cluster_->state().nodes.end()) {
      for (const ContainerId& id : known->second.containers) {
        if (!OneIn(10) && heard_.contains(id)) node.containers.push_back({id});
      }
    }
    EXPECT_OK(cluster_->nodes().Join(node));
  }

  void Depart() {
    const NodeId node = TestCluster::IdOf(Host());
    if (OneIn(3)) cluster_->nodes().Disconnect(node);
    if (OneIn(6)) cluster_->nodes().Leave(node);
  }

  void Submit() {
    Submission submission{.id = cluster_->applications().NewId(),
                          .queue = Pick(std::vector<std::string>{"", "p.x", "p.y", "z", "new"}),
                          .priority = Below(3),
                          .max_attempts = Below(3),
                          .keep_containers = OneIn(2),
                          .unmanaged = OneIn(4),
                          .master_asks = {{.size = Size()}}};
    if (OneIn(10)) submission.lifetime = std::chrono::minutes(3);
    if (OneIn(10))
      submission.master_asks = {{.size = Size(), .relax_locality = false}, {{}, Host()}};
    const Status status = cluster_->applications().Submit(submission);
    EXPECT_TRUE(status.ok() || status.code() == Code::kInvalidResourceRequest) << status.message();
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
    }
    for (const auto& [container, unused] : application->containers) {
      if (OneIn(4)) request.releases.push_back(container);
    }
    if (OneIn(10)) request.blacklist_additions = {OneIn(4) ? Rack() : Host()};
    if (OneIn(3)) request.blacklist_removals = {Host(), Rack()};

    const Result<Allocation> reply = cluster_.Allocate(id, request);
    if (!reply.ok()) return;
    for (const GrantedContainer& granted : reply->granted) {
      EXPECT_TRUE(heard_.insert(granted.id).second) << "A container was granted twice";
      grants_.push_back(fmt::format("{} {}", granted.id, granted.node));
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
    if (application == nullptr || application->containers.empty()) return;
    const ContainerId id = Pick(application->containers).first;
    if (!heard_.contains(id)) return;
    OneIn(2) ? cluster_.Started(id) : cluster_.Exited(id, OneIn(2) ? 0 : ContainerExit::kPreempted);
  }

  void End() {
    const Application* application = Live();
    if (application == nullptr) return;
    if (OneIn(3)) {
      EXPECT_OK(cluster_->applications().Kill(application->id(), "", ""));
    } else if (OneIn(2) && application->attempt().state == AttemptState::kRunning) {
      EXPECT_OK(cluster_.Finish(application->id()));
    } else {
      EXPECT_OK(cluster_->applications().FailAttempt(AttemptId(application->attempt().id), ""));
    }
  }

  void Wait() { cluster_.Pass(std::chrono::seconds(Below(OneIn(10) ? 600 : 60))); }

  std::mt19937 random_;
  TestCluster cluster_{{{"yarn.resource-types", "gpu"},
                        {"yarn.scheduler.minimum-allocation-mb", "512"},
                        {"yarn.cluster.max-application-priority", "2"},
                        {"yarn.resourcemanager.max-completed-applications", "5"}},
                       kQueues};
  std::set<ContainerId> heard_;  // Those that an AM, or for an AM its node, knows of.
  std::vector<std::string> grants_;
};

TEST(PropertyTest, InvariantsHoldInAnyHistory) {
  size_t grants = 0;
  for (int seed = 0; seed < kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    History history(seed);
    history.Run();
    grants += history.grants().size();
  }
  EXPECT_GT(grants, 20 * kSeeds) << "The histories do too little to prove anything";
}

TEST(PropertyTest, TheSameCommandsGiveTheSameGrants) {
  History first(1);
  History second(1);
  first.Run();
  second.Run();
  EXPECT_EQ(first.grants(), second.grants());
}

TEST(PropertyTest, TheCheckerNoticesAnOverCommittedNode) {
  TestCluster cluster;
  cluster.AddNode("a", 2);
  cluster.Submit(TestCluster::Managed(2));
  const_cast<State&>(cluster->state()).nodes.begin()->second.capacity = Gb(1);
  EXPECT_THAT(BrokenInvariants(cluster->state()), testing::Contains("no node is over-committed"));
}

}  // namespace
}  // namespace heddle::cluster
