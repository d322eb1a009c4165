#include <algorithm>

#include "simulator/models/model.h"

namespace heddle::simulator {
namespace {

// If it loses a worker, it starts its work again once it is whole.
class Gang : public Model {
 public:
  Gang(const Job& job, Actions& actions)
      : job_(job), actions_(actions), size_(job.stages.empty() ? 0 : job.stages[0].count) {}

  int Wanted(int stage) const override {
    return stage == 0 ? size_ - static_cast<int>(workers_.size()) : 0;
  }

  bool IsDone() const override { return size_ == 0; }

  void OnGranted(Slot& slot) override {
    workers_.push_back(&slot);
    if (Wanted(0) > 0) return;
    Duration longest{};
    for (int task = 0; task < size_; ++task) longest = std::max(longest, actions_.RunTime(0, task));
    for (Slot* worker : workers_) actions_.Work(*worker, job_.launch + longest);
    done_ = 0;
  }

  void OnDone(Slot& /*slot*/) override {
    if (Wanted(0) > 0 || ++done_ < size_) return;
    for (Slot* worker : std::exchange(workers_, {})) actions_.Exit(*worker);
    size_ = 0;
  }

  void OnLost(Slot& slot) override { std::erase(workers_, &slot); }

 private:
  const Job& job_;
  Actions& actions_;
  int size_;
  int done_ = 0;
  std::vector<Slot*> workers_;
};

}  // namespace

std::unique_ptr<Model> MakeGang(const Job& job, Actions& actions) {
  return std::make_unique<Gang>(job, actions);
}

}  // namespace heddle::simulator
