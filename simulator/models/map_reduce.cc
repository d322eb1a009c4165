#include <algorithm>

#include "simulator/models/model.h"
#include "simulator/models/task_list.h"

namespace heddle::simulator {
namespace {

// Hadoop's defaults: the most of its room that a job gives to reducers while maps wait, and how
// long maps wait before a reducer gives way although the headroom says that there is room.
constexpr double kRampUpLimit = 0.5;
constexpr std::chrono::seconds kMapPatience{300};

// The stage in hand plays the maps, and the next one the reducers.
class MapReduce : public Model {
 public:
  MapReduce(const Job& job, Actions& actions) : job_(job), actions_(actions) {
    for (const Stage& stage : job.stages) tasks_.emplace_back(stage.count);
    MoveOn();
  }

  int Wanted(int stage) const override {
    if (stage == current_) return tasks_[stage].unstarted();
    if (stage != current_ + 1 || maps().part_done() < job_.slow_start || IsStarved()) return 0;
    if (maps().unstarted() == 0) return tasks_[stage].unstarted();
    return std::clamp(ramp_ - static_cast<int>(early_.size()), 0, tasks_[stage].unstarted());
  }

  bool IsDone() const override { return current_ == std::ssize(tasks_); }

  void OnGranted(Slot& slot) override {
    slot.task = tasks_[slot.stage].Take();
    if (slot.stage != current_) return early_.push_back(&slot);
    actions_.Work(slot, job_.launch + actions_.RunTime(slot.stage, slot.task));
  }

  void OnDone(Slot& slot) override {
    tasks_[slot.stage].NoteDone();
    actions_.Exit(slot);
    MoveOn();
  }

  void OnLost(Slot& slot) override {
    tasks_[slot.stage].PutBack(slot.task);
    std::erase(early_, &slot);
  }

  bool OnAllocated(const Resources& headroom, Time now) override {
    if (current_ + 1 >= std::ssize(tasks_)) return false;
    const Resources& map = job_.stages[current_].size;
    const Resources& reducer = job_.stages[current_ + 1].size;
    const int64_t room_mb = headroom.memory_mb() + map.memory_mb() * maps().running() +
                            reducer.memory_mb() * std::ssize(early_);
    ramp_ =
        static_cast<int>(std::min(maps().part_done(), kRampUpLimit) * static_cast<double>(room_mb) /
                         static_cast<double>(std::max<int64_t>(reducer.memory_mb(), 1)));

    if (!IsStarved() || early_.empty()) {
      starved_since_ = kNever;
      return false;
    }
    starved_since_ = std::min(starved_since_, now);
    if (!map.FitsIn(headroom) || now - starved_since_ >= kMapPatience) {
      Slot& youngest = *early_.back();
      OnLost(youngest);
      actions_.Release(youngest);
    }
    return true;
  }

 private:
  const TaskList& maps() const { return tasks_[current_]; }
  bool IsStarved() const { return maps().unstarted() > 0 && maps().running() == 0; }

  void MoveOn() {
    for (; !IsDone() && maps().all_done(); ++current_) {
      for (Slot* slot : std::exchange(early_, {})) {
        actions_.Work(*slot, actions_.RunTime(slot->stage, slot->task));
      }
      ramp_ = 0;
    }
  }

  const Job& job_;
  Actions& actions_;
  std::vector<TaskList> tasks_;
  int current_ = 0;
  std::vector<Slot*> early_;  // Reducers that wait for the maps.
  int ramp_ = 0;              // How many of them there may be.
  Time starved_since_ = kNever;
};

}  // namespace

std::unique_ptr<Model> MakeMapReduce(const Job& job, Actions& actions) {
  return std::make_unique<MapReduce>(job, actions);
}

}  // namespace heddle::simulator
