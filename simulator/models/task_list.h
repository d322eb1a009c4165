#pragma once

#include <vector>

namespace heddle::simulator {

// The tasks of one stage, by number: yet to start, running or done.
class TaskList {
 public:
  explicit TaskList(int count) : count_(count) {}

  int Take() {
    if (put_back_.empty()) return next_++;
    const int task = put_back_.back();
    put_back_.pop_back();
    return task;
  }
  void PutBack(int task) { put_back_.push_back(task); }
  void NoteDone() { ++done_; }

  int unstarted() const { return count_ - next_ + static_cast<int>(put_back_.size()); }
  int running() const { return count_ - done_ - unstarted(); }
  bool all_done() const { return done_ == count_; }
  double part_done() const { return all_done() ? 1 : static_cast<double>(done_) / count_; }

 private:
  int count_;
  int next_ = 0;
  int done_ = 0;
  std::vector<int> put_back_;
};

}  // namespace heddle::simulator
