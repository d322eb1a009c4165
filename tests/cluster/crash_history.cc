#include "cluster/crash_history.h"

#include <algorithm>
#include <deque>
#include <functional>

#include "cluster/invariants.h"
#include "cluster/random_site.h"
#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

constexpr int kStormySteps = 1500;
constexpr int kCalmSteps = 60'000;
constexpr int64_t kNodeMb = 4096;
constexpr int64_t kSmallQueueMb = 4096;

struct FakeNode {
  struct Process {
    ContainerNews news;
    bool is_heard = false;
  };

  NodeId id;
  int64_t incarnation = 0;
  int64_t link = 0;          // The number of its connection, or 0.
  int64_t welcomed_by = -1;  // Which start of the ResourceManager's tokens it takes.
  bool is_welcomed = false;
  std::map<ContainerId, Process> processes;
  std::deque<std::function<void()>> orders;
  std::deque<ContainerNews> reports;
};

struct FakeMaster {
  struct Task {
    FakeNode* node = nullptr;
    int64_t incarnation = 0;
  };

  ContainerId container;
  FakeNode* node = nullptr;
  int tasks_left = 0;
  bool is_registered = false;
  bool is_calling = false;
  int32_t response_id = 0;
  std::vector<std::pair<GrantedContainer, int64_t>> to_start;  // With the start that granted each.
  std::map<ContainerId, Task> running;
  std::set<ContainerId> to_release;  // Until it hears of their ends.
  std::map<ContainerId, FakeNode*> node_of;
};

struct Job {
  Submission submission;
  int tasks = 0;
  bool is_accepted = false;
  bool was_told_to_die = false;
  std::optional<ApplicationState> promised_end;
};

class CrashHistory : private Dice {
 public:
  CrashHistory(int seed, Planted planted)
      : Dice(seed), planted_(planted), has_node_faults_(seed % 3 == 2), settings_(SiteFor(seed)) {
    for (int count = 1 + Below(3); count > 0; --count)
      nodes_.push_back({{fmt::format("n{}", count), 1}});
    Restart();
  }

  std::vector<std::string> Play() {
    for (int step = 0; step < kStormySteps && broken_.empty(); ++step) {
      if (OneIn(60) && jobs_.size() < 8) AddJob();
      if (OneIn(120)) Crash();
      if (OneIn(1500) && !jobs_.empty()) Kill(Pick(jobs_).first);
      if (has_node_faults_ && OneIn(150)) Fault(AnyNode());
      Step();
    }
    is_calm_ = true;
    for (int step = 0; step < kCalmSteps && broken_.empty() && !IsOver(); ++step) Step();
    Require(!broken_.empty() || IsOver(), "every job ends");
    for (const auto& [id, job] : jobs_) {
      if (!broken_.empty() || has_node_faults_ || job.was_told_to_die) continue;
      const Application& application = core_->state().applications.at(id);
      Require(
          application.final_status == FinalStatus::kSucceeded && application.attempts.size() == 1,
          "a restart costs no attempt");
    }
    return broken_;
  }

 private:
  // One command's changes, and what must wait for them.
  struct Batch {
    Changes changes;
    std::function<void()> publish;
  };

  static Settings SiteFor(int seed) {
    const SettingsMap settings = {
        {"yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms", "1d"}};
    const std::string limit = fmt::format("[memory={},vcores=64]", kSmallQueueMb);
    const Site site =
        seed % 2 == 0
            ? Fair(fmt::format(
                       "<queue name='small'><maxResources>{} mb, 64 vcores</maxResources></queue>",
                       kSmallQueueMb),
                   settings)
            : Capacity({{"root.queues", "default,small"},
                        {"root.default.capacity", "[memory=1024,vcores=1]"},
                        {"root.small.capacity", "[memory=1024,vcores=1]"},
                        {"root.small.maximum-capacity", limit},
                        {"user-limit-factor", "-1"}},
                       settings);
    return site.Read().Get();
  }

  void Require(bool holds, const char* promise) {
    if (!holds) broken_.emplace_back(promise);
  }

  FakeNode& AnyNode() { return nodes_[Below(static_cast<int>(nodes_.size()))]; }
  FakeNode& NodeNamed(const NodeId& id) { return *std::ranges::find(nodes_, id, &FakeNode::id); }

  void Step() {
    const int kind = Below(12);
    if (kind < 3) {
      if (!unsynced_.empty()) Sync();
    } else if (kind < 8) {
      StepNode(AnyNode());
    } else if (kind < 11 && !masters_.empty()) {
      StepMaster(std::next(masters_.begin(), Below(static_cast<int>(masters_.size())))->second);
    } else {
      core_->Advance(now_ += Duration(Below(200)));
      if (!jobs_.empty()) Submit(Pick(jobs_).first);
      Settle();
    }
    if (OneIn(8)) CheckRoom();
  }

  bool IsOver() const {
    return masters_.empty() && unsynced_.empty() && core_->state().live_applications.empty() &&
           std::ranges::all_of(jobs_, [](const auto& job) { return job.second.is_accepted; });
  }

  // The ResourceManager and its store.

  void Settle(std::function<void()> reply = [] {}) {
    std::vector<Effect> effects = core_->Settle();
    if (OneIn(4))
      std::ranges::move(BrokenInvariants(core_->state(), grants_checked_),
                        std::back_inserter(broken_));
    Batch batch{core_->recovery().TakeChanges(),
                [this, reply = std::move(reply), effects = std::move(effects)] {
                  reply();
                  for (const Effect& effect : effects)
                    std::visit([this](const auto& each) { this->Carry(each); }, effect);
                }};
    if (planted_ == Planted::kAnswerBeforeSync || (batch.changes.empty() && unsynced_.empty())) {
      std::exchange(batch.publish, [] {})();
      if (batch.changes.empty()) return;
    }
    unsynced_.push_back(std::move(batch));
  }

  void Sync() {
    for (const Batch& batch : std::exchange(unsynced_, {})) {
      Apply(batch.changes, store_);
      batch.publish();
    }
  }

  void Crash() {
    // Some may have reached the disk, though nobody has been told.
    unsynced_.resize(Below(static_cast<int>(unsynced_.size()) + 1));
    for (const Batch& batch : std::exchange(unsynced_, {})) Apply(batch.changes, store_);
    for (FakeNode& node : nodes_) CutOff(node);
    for (auto& [id, master] : masters_) master.is_calling = false;
    Restart();
    for (const auto& [id, job] : jobs_) {
      const auto found = core_->state().applications.find(id);
      const bool is_there = found != core_->state().applications.end();
      Require(is_there || !job.is_accepted, "no accepted application is lost");
      Require(!job.promised_end || (is_there && found->second.state == job.promised_end),
              "no acknowledged end is undone");
    }
  }

  void Restart() {
    core_ = std::make_unique<Cluster>(settings_, now_ += Duration(1 + Below(5000)));
    grants_checked_ = 0;
    ++starts_;
    core_->recovery().Begin(planted_ == Planted::kSameEpoch ? 0 : starts_ - 1, store_);
    Settle();
  }

  // Clients.

  void AddJob() {
    Submission submission = TestCluster::Managed(1, OneIn(2) ? "small" : "default");
    submission.id = core_->applications().NewId();
    submission.max_attempts = 1 + Below(2);
    submission.keep_containers = OneIn(4);
    jobs_[submission.id] = {submission, 1 + Below(6)};
    Submit(submission.id);
  }

  void Submit(const ApplicationId& id) {
    Job& job = jobs_.at(id);
    if (job.is_accepted) return;
    Require(core_->applications().Submit(job.submission).ok(), "a submission may be repeated");
    Settle([&job] { job.is_accepted = true; });
  }

  void Kill(const ApplicationId& id) {
    Job& job = jobs_.at(id);
    job.was_told_to_die = true;
    if (!core_->applications().Kill(id, job.submission.user, "").ok()) return;
    Settle([&job, state = core_->state().applications.at(id).state] { job.promised_end = state; });
  }

  // Nodes.

  void Order(const NodeId& id, const std::function<void(FakeNode&)>& order) {
    FakeNode& node = NodeNamed(id);
    if (node.is_welcomed) node.orders.emplace_back([&node, order] { order(node); });
  }

  void Carry(const effect::StartContainer& start) {
    Order(*start.container.node, [this, container = start.container](FakeNode& node) {
      const AttemptId& attempt = container.id.attempt;
      Require(launched_.insert(attempt).second, "no attempt starts twice");
      Start(node, container);
      masters_[attempt] = {container.id, &node, jobs_.at(attempt.application).tasks};
    });
  }
  void Carry(const effect::StopContainer& stop) {
    Order(stop.node, [this, id = stop.container](FakeNode& node) {
      End(node, id, ContainerExit::kStoppedByManager);
    });
  }
  void Carry(const effect::ForgetContainer& forget) {
    Order(*forget.node, [id = forget.container](FakeNode& node) {
      if (node.processes.contains(id)) node.processes[id].is_heard = true;
    });
  }
  void Carry(const auto& /*effect*/) {}

  void Start(FakeNode& node, const ContainerInfo& container) {
    Require(started_.insert(container.id).second, "no container starts twice");
    node.processes[container.id] = {
        {container.id, {}, ContainerNews::Grant{container.size, container.key, container.created}}};
    if (node.link != 0) node.reports.push_back({container.id});
  }

  void End(FakeNode& node, const ContainerId& id, int status) {
    const auto process = node.processes.find(id);
    if (process == node.processes.end() || process->second.news.exit) return;
    process->second.news = {id, ContainerExit{status}};
    if (node.link != 0) node.reports.push_back(process->second.news);
    if (IsMaster(id)) {
      masters_.erase(id.attempt);
    } else if (planted_ == Planted::kForgottenEnds) {
      process->second.is_heard = true;
    }
  }

  bool IsMaster(const ContainerId& id) const {
    const auto master = masters_.find(id.attempt);
    return master != masters_.end() && master->second.container == id;
  }

  // Some of what was sent to it still arrives.
  void CutOff(FakeNode& node) {
    node.orders.resize(Below(static_cast<int>(node.orders.size()) + 1));
    for (const auto& order : std::exchange(node.orders, {})) order();
    node.reports.clear();
    node.link = 0;
    node.is_welcomed = false;
  }

  void Fault(FakeNode& node) {
    const bool was_linked = node.link != 0;
    CutOff(node);
    if (OneIn(2)) {
      ++node.incarnation;
      node.welcomed_by = -1;
      node.processes.clear();
      std::erase_if(masters_, [&](const auto& master) { return master.second.node == &node; });
    }
    if (was_linked) core_->nodes().SetReachable(node.id, false);
    Settle();
  }

  void Join(FakeNode& node) {
    NodeInventory inventory{.id = node.id, .capacity{kNodeMb, 64}, .incarnation = node.incarnation};
    for (const auto& [id, process] : node.processes) {
      const bool is_hidden =
          planted_ == Planted::kSilentTasks && !IsMaster(id) && !process.news.exit;
      if (!is_hidden && (!process.is_heard || !process.news.exit))
        inventory.containers.push_back(process.news);
    }
    node.link = ++links_;
    Require(core_->nodes().Join(inventory).ok(), "a node may join");
    Settle([&node, link = node.link, start = starts_] {
      if (node.link == link) node.orders.emplace_back([&node, start] { node.welcomed_by = start; });
      node.is_welcomed = node.is_welcomed || node.link == link;
    });
  }

  void StepNode(FakeNode& node) {
    if (node.link == 0 && OneIn(8)) {
      Join(node);
    } else if (!node.orders.empty() && OneIn(2)) {
      const std::function<void()> order = std::move(node.orders.front());
      node.orders.pop_front();
      order();
    } else if (!node.reports.empty()) {
      core_->nodes().Report(node.id, node.reports.front());
      node.reports.pop_front();
      Settle();
    } else if (OneIn(4)) {
      const auto task = std::ranges::find_if(node.processes, [this](const auto& each) {
        return !each.second.news.exit && !IsMaster(each.first) && OneIn(2);
      });
      if (task != node.processes.end()) End(node, task->first, 0);
    }
  }

  // Until an order to stop arrives, two containers may rightly share room.
  void CheckRoom() {
    const auto is_in_step = [](const FakeNode& node) {
      return node.is_welcomed && node.orders.empty() && node.reports.empty();
    };
    if (!unsynced_.empty()) return;
    int64_t small_mb = 0;
    for (const FakeNode& node : nodes_) {
      if (!is_in_step(node)) continue;
      int64_t used_mb = 0;
      for (const auto& [id, process] : node.processes) {
        const int64_t mb = process.news.grant ? process.news.grant->size.memory_mb() : 0;
        used_mb += mb;
        small_mb += jobs_.at(id.application()).submission.queue == "small" ? mb : 0;
      }
      Require(used_mb <= kNodeMb, "no node is over-committed");
    }
    Require(small_mb <= kSmallQueueMb, "no queue passes its maximum");
  }

  // AMs.

  // Its reply may be lost, so that it calls again.
  void Answer(FakeMaster& master, const std::function<void(FakeMaster&)>& hear) {
    master.is_calling = true;
    Settle([this, id = master.container.attempt, hear, is_lost = !is_calm_ && OneIn(10)] {
      const auto caller = masters_.find(id);
      if (caller == masters_.end()) return;
      caller->second.is_calling = false;
      if (!is_lost) hear(caller->second);
    });
  }

  void StartTask(FakeMaster& master) {
    const auto [grant, start] = master.to_start.back();
    master.to_start.pop_back();
    FakeNode& node = *master.node_of.at(grant.id);
    if (node.welcomed_by != start || std::ssize(master.running) >= master.tasks_left) {
      master.to_release.insert(grant.id);
      return;
    }
    Start(node, grant);
    master.running[grant.id] = {&node, node.incarnation};
  }

  void Hear(FakeMaster& master, const Allocation& allocation) {
    master.response_id = allocation.response_id;
    for (const GrantedContainer& grant : allocation.granted) {
      master.to_start.emplace_back(grant, starts_);
      master.node_of[grant.id] = &NodeNamed(*grant.node);
    }
    for (const EndedContainer& ended : allocation.ended) {
      master.to_release.erase(ended.id);
      std::erase_if(master.to_start, [&](const auto& each) { return each.first.id == ended.id; });
      if (master.running.erase(ended.id) > 0 && ended.exit.status == 0) --master.tasks_left;
    }
  }

  void Allocate(FakeMaster& master) {
    // A real AM gives up on a task that has fallen silent.
    std::erase_if(master.running, [&master](const auto& task) {
      const bool is_silent = task.second.node->incarnation != task.second.incarnation;
      if (is_silent) master.to_release.insert(task.first);
      return is_silent;
    });
    const int wanted = master.tasks_left - static_cast<int>(master.running.size());
    const auto reply = core_->masters().Allocate(
        master.container.attempt, {master.response_id,
                                   {Want(std::max(wanted, 0))},
                                   {master.to_release.begin(), master.to_release.end()}});
    Answer(master, [this, reply](FakeMaster& caller) {
      if (reply.ok()) Hear(caller, **reply);
      if (reply.status().code() == Code::kMasterNotRegistered) caller.is_registered = false;
    });
  }

  void StepMaster(FakeMaster& master) {
    const AttemptId id = master.container.attempt;
    if (!master.to_start.empty()) return StartTask(master);
    if (master.is_calling) return;
    if (!master.is_registered) {
      const Code code = core_->masters().Register(id, {}).status().code();
      return Answer(master, [code](FakeMaster& caller) {
        caller.is_registered = code != Code::kAttemptNotFound;
        caller.response_id = 0;
      });
    }
    if (master.tasks_left > 0) return Allocate(master);
    const Status status = core_->masters().Finish(id, FinalStatus::kSucceeded, "", "");
    const ApplicationState state =
        status.ok() ? core_->state().applications.at(id.application).state : ApplicationState();
    Answer(master, [this, status, state](FakeMaster& caller) {
      if (status.code() == Code::kMasterNotRegistered) caller.is_registered = false;
      if (!status.ok()) return;
      jobs_.at(caller.container.application()).promised_end = state;
      End(*caller.node, ContainerId(caller.container), 0);
    });
  }

  const Planted planted_;
  const bool has_node_faults_;
  const Settings settings_;
  Time now_{std::chrono::days(20'000)};
  bool is_calm_ = false;
  std::vector<std::string> broken_;

  std::unique_ptr<Cluster> core_;
  int64_t grants_checked_ = 0;
  int64_t starts_ = 0;
  int64_t links_ = 0;
  Changes store_;
  std::vector<Batch> unsynced_;

  std::map<ApplicationId, Job> jobs_;
  std::deque<FakeNode> nodes_;
  std::map<AttemptId, FakeMaster> masters_;
  std::set<ContainerId> started_;
  std::set<AttemptId> launched_;
};

}  // namespace

std::vector<std::string> PlayCrashHistory(int seed, Planted planted) {
  return CrashHistory(seed, planted).Play();
}

}  // namespace heddle::cluster
