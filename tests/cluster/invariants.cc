#include "cluster/invariants.h"

#include <algorithm>

namespace heddle::cluster {
namespace {

struct Total {
  void Add(const Container& container) {
    used += container.grant->size();
    ++containers;
  }

  Resources used;
  int64_t containers = 0;
};

class Checker {
 public:
  explicit Checker(const State& state) : state_(state) {
    for (const auto& [id, application] : state.applications) CheckApplication(application);
    CheckNodes();
    CheckQueue(state.scheduler.queues().root());
    Require(state.scheduler.queues().root().containers == containers_, "the root holds all");
    Require(std::ssize(state.completed) <= state.settings.max_completed_applications,
            "few enough ended applications are kept");
  }

  std::vector<std::string> broken;

 private:
  void Require(bool holds, const char* promise) {
    if (!holds) broken.emplace_back(promise);
  }

  void CheckApplication(const Application& application) {
    Total total;
    int masters = 0;
    for (const auto& [id, container] : application.containers) {
      total.Add(container);
      by_node_[container.node].Add(container);
      for (const auto* queue = application.queue; queue != nullptr; queue = queue->parent) {
        by_queue_[queue].Add(container);
      }
      masters += container.grant->is_master ? 1 : 0;
      Require(container.node->containers.contains(id), "a container's node lists it");
    }
    containers_ += total.containers;

    const AttemptState attempt = application.attempt().state;
    const bool live = attempt <= AttemptState::kFinishing;
    const bool has_master =
        live && attempt != AttemptState::kScheduled && !application.submission.unmanaged;
    Require(masters == (has_master ? 1 : 0), "a launched attempt has one AM, and no other has any");
    Require(live == (application.claim != nullptr),
            "the scheduler knows just the live applications");
    Require(HasEnded(application.state) == (attempt >= AttemptState::kFinishing),
            "an application ends with its last attempt");
    if (application.claim == nullptr)
      return Require(total.containers == 0, "the dead hold nothing");
    Require(
        application.claim->used == total.used && application.claim->containers == total.containers,
        "an application's total is the sum of its containers");
    CheckNothingWaitsInVain(*application.claim);
  }

  void CheckNothingWaitsInVain(const scheduler::App& app) {
    for (const auto& entry : app.asks.wanted()) {
      const scheduler::AskTable::Group& group = entry.second;
      const auto could_take = [&](const auto& id_and_node) {
        const scheduler::Node* node = id_and_node.second.room;
        if (node == nullptr || !node->open || !group.size.FitsIn(node->capacity - node->used)) {
          return false;
        }
        const auto rack = group.racks.find(node->rack->name);
        const bool wanted_there = group.total.relax_locality ||
                                  group.hosts.contains(node->id.host) ||
                                  (rack != group.racks.end() && rack->second.relax_locality);
        const bool refused =
            app.wants_master && (state_.gate.Refusal(*app.parent, group.size) ||
                                 state_.gate.Refusal(*app.parent, group.size, *node));
        return wanted_there && !refused && !app.blacklist.contains(node->id.host) &&
               !app.blacklist.contains(node->rack->name);
      };
      Require(
          !group.size.FitsIn(app.parent->Room()) || std::ranges::none_of(state_.nodes, could_take),
          "nothing that fits and is allowed is left waiting");
    }
    Require(app.asks.wanted().empty() != state_.scheduler.Why(app).has_value(),
            "whoever waits is told why");
  }

  void CheckNodes() {
    Resources capacity;
    Resources offered;
    for (const auto& [id, node] : state_.nodes) {
      const Total& total = by_node_[&node];
      Require(std::ssize(node.containers) == total.containers, "a node lists only live containers");
      Require((node.room != nullptr) == (node.state == NodeState::kRunning),
              "the scheduler knows just the running nodes");
      Require(node.Report().used == total.used, "a node's total is the sum of its containers");
      Require(total.used.FitsIn(node.capacity), "no node is over-committed");
      if (node.room == nullptr) continue;
      capacity += node.capacity;
      const Resources free = node.capacity - total.used;
      if (node.room->open && state_.settings.sizing.minimum.FitsIn(free)) offered += free;
    }
    Require(state_.scheduler.nodes().capacity() == capacity, "the capacity is that of the nodes");
    Require(state_.scheduler.nodes().Offered({}) == offered, "the free room is that of the nodes");
  }

  void CheckQueue(const scheduler::Queue& queue) {
    const Total& total = by_queue_[&queue];
    Require(queue.used == total.used && queue.containers == total.containers,
            "a queue's total is the sum of its containers");
    Require(total.used.FitsIn(queue.maximum), "no queue passes its maximum");
    for (const auto& [name, child] : queue.children) CheckQueue(*child);
  }

  const State& state_;
  std::map<const Node*, Total> by_node_;
  std::map<const scheduler::Queue*, Total> by_queue_;
  int64_t containers_ = 0;
};

}  // namespace

std::vector<std::string> BrokenInvariants(const State& state) { return Checker(state).broken; }

}  // namespace heddle::cluster
