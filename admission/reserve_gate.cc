#include "admission/reserve_gate.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "scheduler/keys.h"
#include "scheduler/queues/queue_tree.h"

namespace heddle::admission {
namespace {

using scheduler::AdmissionGate;
using scheduler::App;
using scheduler::AppSeat;
using scheduler::WaitReason;

constexpr double kLeastReserve = 0.4;

class ReserveGate : public AdmissionGate {
 public:
  explicit ReserveGate(const View& view) : view_(view) {}

  // The controller.
  std::optional<WaitReason> Refusal(const AppSeat& seat, const Resources& size) const override {
    const scheduler::Seat& root = view_.queues.root().SeatIn(*seat.pool);
    if (root.master_count == 0) return std::nullopt;
    const Resources limit = OutsideReserve(root);
    if (size.FitsIn(limit.Beyond(root.masters))) return std::nullopt;
    return WaitReason{.kind = WaitReason::Kind::kReserve,
                      .setting = std::string(keys::kAdmissionPolicy.name),
                      .limit = limit,
                      .in_use = root.masters};
  }

  // The collector. The scheduler adds up the AMs.
  void OnChanged(const App& app) override {
    Forget(app);
    if (app.MasterSeat() == nullptr || app.record.sizes.empty()) return;
    for (const auto& [pool, size] : counted_[&app] = app.record.sizes) Count(pool, size, 1);
  }
  void OnLeaving(const App& app) override { Forget(app); }

  Wakeups TakeWakeups() override { return {std::exchange(changed_, false)}; }

 private:
  struct Tasks {
    Resources sum;
    int count = 0;
  };

  // The predictor. With mean sizes A and T, a reserve of T / (A + T) lets each AM run one task.
  Resources OutsideReserve(const scheduler::Seat& root) const {
    const auto tasks = tasks_.find(root.pool->index);
    const bool is_known = tasks != tasks_.end() && tasks->second.count > 0;
    Resources limit = Resources::Unlimited();
    for (int type = 0; type < Resources::kMaxTypes; ++type) {
      if (root.masters[type] == 0) continue;
      const double master = Mean(root.masters[type], root.master_count);
      const double task = is_known ? Mean(tasks->second.sum[type], tasks->second.count) : master;
      limit[type] =
          root.pool->capacity.Times(1 - std::max(task / (master + task), kLeastReserve))[type];
    }
    return view_.queues.policy().rules().sizing.Counted(limit);
  }

  static double Mean(int64_t sum, int64_t count) {
    return static_cast<double>(sum) / static_cast<double>(count);
  }

  void Count(int pool, const Resources& size, int change) {
    Tasks& tasks = tasks_[pool];
    tasks.sum = change > 0 ? tasks.sum + size : tasks.sum - size;
    tasks.count += change;
    changed_ = true;
  }

  void Forget(const App& app) {
    const auto entry = counted_.extract(&app);
    if (entry.empty()) return;
    for (const auto& [pool, size] : entry.mapped()) Count(pool, size, -1);
  }

  const View view_;
  absl::flat_hash_map<int, Tasks> tasks_;  // By the pool's index.
  absl::flat_hash_map<const App*, decltype(scheduler::TrackRecord::sizes)> counted_;
  bool changed_ = false;
};

}  // namespace

std::unique_ptr<AdmissionGate> MakeReserveGate(const AdmissionGate::View& view) {
  return std::make_unique<ReserveGate>(view);
}

}  // namespace heddle::admission
