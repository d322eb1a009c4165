#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "cluster/cluster.h"
#include "simulator/agenda.h"
#include "simulator/models/model.h"

namespace heddle::simulator {

// One attempt's AM. It makes the calls that a real one would, at the times that it would, but
// leaves out the polls that could bring nothing.
class Master : private Actions {
 public:
  // What it needs of the simulation.
  class World {
   public:
    virtual ~World() = default;

    virtual void SubmitChildren(int job) = 0;
    virtual bool ChildrenHaveEnded(int job) const = 0;
    virtual bool IsUp(const NodeId& node) const = 0;
    virtual void NoteTaskEnded() = 0;
  };

  // `index` is the job's subject in events. `seed` decides its tasks' run times.
  Master(const Job& job, int index, uint64_t seed, cluster::ContainerInfo container,
         cluster::Cluster& cluster, Agenda& agenda, World& world);

  // Ignores those of other attempts.
  void Handle(const Event& event);
  // It has something to hear, at its next poll.
  void Wake();
  // What runs there stops. Nobody is told.
  void OnNodeFailed(const NodeId& node);

  const AttemptId& attempt() const { return container_.id.attempt; }
  int64_t containers() const { return containers_; }

 private:
  Duration RunTime(int stage, int task) const override;
  void Work(Slot& slot, Duration time) override;
  void Exit(Slot& slot) override;
  void Release(Slot& slot) override;
  void SubmitChildren() override { world_.SubmitChildren(index_); }
  bool ChildrenHaveEnded() const override { return world_.ChildrenHaveEnded(index_); }

  int64_t Schedule(Event::Kind kind, Duration delay, int64_t container = 0);
  void Poll();
  std::vector<cluster::Ask> TakeChangedAsks();
  void Receive(const cluster::Allocation& allocation);
  void Finish(cluster::FinalStatus verdict, const std::string& why);

  const Job& job_;
  const int index_;
  const uint64_t seed_;
  const cluster::ContainerInfo container_;
  cluster::Cluster& cluster_;
  Agenda& agenda_;
  World& world_;

  std::unique_ptr<Model> model_;  // From its first poll.
  absl::node_hash_map<int64_t, Slot> slots_;
  std::vector<int> asked_;  // For each stage: what has been asked for, and not received.
  std::vector<ContainerId> releases_;
  int32_t response_id_ = 0;
  Time last_poll_;
  bool will_poll_ = true;
  bool has_finished_ = false;
  bool is_dead_ = false;
  int64_t containers_ = 1;
};

// About what `job` would take with unlimited room.
Duration TimeAlone(const Job& job);

}  // namespace heddle::simulator
