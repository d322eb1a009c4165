#include <algorithm>

#include "simulator/models/model.h"
#include "simulator/models/task_list.h"

namespace heddle::simulator {
namespace {

// Spark's default for spark.dynamicAllocation.executorIdleTimeout.
constexpr std::chrono::seconds kIdleTimeout{60};
// In place of a task's number.
constexpr int kLaunching = -1;
constexpr int kIdle = -2;

class Spark : public Model {
 public:
  Spark(const Job& job, Actions& actions) : job_(job), actions_(actions) { MoveOn(); }

  int Wanted(int stage) const override {
    if (stage != 0 || IsDone()) return 0;
    const int target = job_.dynamic ? std::min({job_.executors, ramp_, Needed()}) : job_.executors;
    return std::max(target - executors_, 0);
  }

  bool IsDone() const override { return stage_ == std::ssize(job_.stages); }

  void OnGranted(Slot& slot) override {
    ++executors_;
    slot.task = kLaunching;
    actions_.Work(slot, job_.launch);
  }

  void OnDone(Slot& slot) override {
    if (slot.task == kIdle) {
      OnLost(slot);
      return actions_.Release(slot);
    }
    if (slot.task != kLaunching) tasks_.NoteDone();
    slot.task = kIdle;
    idle_.push_back(&slot);
    if (job_.dynamic) actions_.Work(slot, kIdleTimeout);
    MoveOn();
  }

  void OnLost(Slot& slot) override {
    --executors_;
    if (slot.task == kIdle) std::erase(idle_, &slot);
    if (slot.task < 0) return;
    tasks_.PutBack(slot.task);
    MoveOn();
  }

  // While tasks wait, the target doubles.
  bool OnAllocated(const Resources& /*headroom*/, Time /*now*/) override {
    if (!job_.dynamic || IsDone()) return false;
    const int before = ramp_;
    ramp_ = std::max(1, std::min({2 * ramp_ + 1, Needed(), job_.executors}));
    return ramp_ > before;
  }

 private:
  int Needed() const { return tasks_.unstarted() + tasks_.running(); }

  void MoveOn() {
    while (!IsDone() && tasks_.all_done() && ++stage_ < std::ssize(job_.stages)) {
      tasks_ = TaskList(job_.stages[stage_].count);
    }
    for (; !idle_.empty() && tasks_.unstarted() > 0; idle_.pop_back()) {
      Slot& slot = *idle_.back();
      slot.task = tasks_.Take();
      actions_.Work(slot, actions_.RunTime(stage_, slot.task));
    }
  }

  const Job& job_;
  Actions& actions_;
  int stage_ = -1;
  TaskList tasks_{0};
  int executors_ = 0;
  int ramp_ = 1;
  std::vector<Slot*> idle_;
};

}  // namespace

std::unique_ptr<Model> MakeSpark(const Job& job, Actions& actions) {
  return std::make_unique<Spark>(job, actions);
}

}  // namespace heddle::simulator
