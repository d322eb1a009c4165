// What a simulated AM decides. How it talks to the ResourceManager is Master's business.

#pragma once

#include <cstdint>
#include <memory>

#include "cluster/records.h"
#include "simulator/workload.h"

namespace heddle::simulator {

// A container that an AM holds.
struct Slot {
  int64_t number = 0;
  const cluster::NodeName* node = nullptr;
  int stage = 0;     // That it was asked for.
  int task = 0;      // For the model's own use.
  int64_t work = 0;  // Names the piece of work in hand, if there is one.
};

// What a model may do. A Slot is gone after Exit() or Release().
class Actions {
 public:
  virtual ~Actions() = default;

  virtual Duration RunTime(int stage, int task) const = 0;

  // Model::OnDone() follows after `time`, unless the slot is lost or given other work first.
  virtual void Work(Slot& slot, Duration time) = 0;
  // The container's process ends.
  virtual void Exit(Slot& slot) = 0;
  // With the next allocate call.
  virtual void Release(Slot& slot) = 0;

  virtual void SubmitChildren() = 0;
  virtual bool ChildrenHaveEnded() const = 0;
};

// One attempt at a job.
class Model {
 public:
  virtual ~Model() = default;

  // How many more containers of the stage's size it wants.
  virtual int Wanted(int stage) const = 0;
  virtual bool IsDone() const = 0;

  // Only for a stage of which it wants one.
  virtual void OnGranted(Slot& slot) = 0;
  virtual void OnDone(Slot& slot) = 0;
  // The slot goes next.
  virtual void OnLost(Slot& slot) = 0;

  // After each allocate call. Returns whether to call again even if nothing happens.
  virtual bool OnAllocated(const Resources& /*headroom*/, Time /*now*/) { return false; }
};

// `job` and `actions` must outlive the model.
std::unique_ptr<Model> MakeMapReduce(const Job& job, Actions& actions);
std::unique_ptr<Model> MakeSpark(const Job& job, Actions& actions);
std::unique_ptr<Model> MakeGang(const Job& job, Actions& actions);
std::unique_ptr<Model> MakeLauncher(const Job& job, Actions& actions);

}  // namespace heddle::simulator
