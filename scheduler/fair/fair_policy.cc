#include "scheduler/fair/fair_policy.h"

#include <algorithm>

#include "scheduler/fair/allocation_file.h"
#include "scheduler/keys.h"
#include "scheduler/queues/shares.h"

namespace heddle::scheduler {
namespace {

// Sites shorten the interval to speed Hadoop up. Here it only sets how often to look for the
// starved.
constexpr Duration kLeastInterval{100};

// Under `fair` and `fifo` ordering, a share is one of memory only.
Resources CountedShare(const QueueSeat& leaf, const Resources& otherwise) {
  const Resources share = CurrentShare(leaf);
  if (leaf.queue->spec->dominant) return share;
  Resources counted = otherwise;
  counted[0] = share.memory_mb();
  return counted;
}

class FairPolicy : public Policy {
 public:
  FairPolicy(Rules rules, Allocations allocations, const LocalityWaits& waits)
      : Policy(std::move(rules)), allocations_(std::move(allocations)), waits_(waits) {}

  Result<std::string> Place(const Applicant& applicant, const QueueTree& queues) const override {
    return PlaceByRules(allocations_.placement, applicant, queues);
  }

  // Each pool is shared by the same weights and limits.
  void Allot(QueueSeat& parent) const override {
    const Resources& whole = parent.pool->capacity;
    for (const auto& [name, child] : parent.queue->children) {
      QueueSeat& seat = child->SeatIn(*parent.pool);
      seat.allotment = &child->spec->AllotmentOf("");
      seat.weight = child->spec->weight.value_or(1);
      seat.guarantee = seat.allotment->guarantee.Of(whole, 0);
      seat.maximum =
          Max(seat.allotment->maximum.value.Of(whole, Resources::kUnlimited), seat.guarantee);
    }
  }

  QueueSpec::Pointer Template(const QueueSpec& parent, bool is_leaf) const override {
    QueueSpec spec = allocations_.ChildOf(parent, !is_leaf);
    if (parent.child_maximum) spec.allotments[""].maximum = *parent.child_maximum;
    return std::make_shared<QueueSpec>(std::move(spec));
  }

  Resources Entitlement(const QueueSeat& queue) const override { return SteadyShare(queue); }

  Resources SafeShare(const QueueSeat& leaf) const override { return CurrentShare(leaf); }

  Resources Headroom(const UserSeat& user) const override {
    return CountedShare(user.leaf(), Resources::Unlimited()).Beyond(user.leaf().charged);
  }

  std::optional<WaitReason> MasterRefusal(const UserSeat& user,
                                          const Resources& size) const override {
    const QueueSeat& leaf = user.leaf();
    const std::optional<Limit<double>>& share = leaf.allotment->master_share;
    if (!share) return std::nullopt;
    // A queue of weight 0 has no share, and goes by what it could have at most.
    Resources whole = CountedShare(leaf, leaf.ceiling);
    if (whole.memory_mb() == 0) whole = leaf.ceiling;
    const Resources limit = whole - whole.Times(1 - share->value);  // Rounded up.
    if (size.FitsIn(limit.Beyond(leaf.masters))) return std::nullopt;
    return WaitReason{.kind = WaitReason::Kind::kMasterShare,
                      .queue = leaf.queue->path,
                      .setting = share->setting,
                      .limit = limit,
                      .in_use = leaf.masters};
  }

  LocalityWaits WaitsIn(const Pool& /*pool*/) const override { return waits_; }

  std::array<Due, 2> DuesOf(const QueueSeat& leaf) const override {
    const PreemptionSpec& spec = leaf.queue->spec->preemption;
    return {{{leaf.guarantee, spec.guarantee_patience},
             {CurrentShare(leaf).Times(spec.share_threshold), spec.share_patience}}};
  }

 private:
  Allocations allocations_;
  LocalityWaits waits_;
};

// Hadoop counts the nodes that a container lets go by. All of them do so in one heartbeat interval.
Policy::LocalityWaits ReadWaits(SettingsReader& reader) {
  const Duration heartbeat = reader.Get(keys::kHeartbeatInterval);
  const auto read = [&](const DurationKey& delay_key, const RealKey& threshold_key) {
    const Duration delay = reader.Get(delay_key);
    const double threshold = std::clamp(reader.Get(threshold_key), 0.0, 1.0);
    return delay >= Duration::zero() ? delay : std::chrono::round<Duration>(heartbeat * threshold);
  };
  const Duration host = read(keys::kHostDelay, keys::kHostThreshold);
  return {host, host + read(keys::kRackDelay, keys::kRackThreshold)};
}

PreemptionSettings ReadPreemption(SettingsReader& reader) {
  const Duration interval = reader.Get(keys::kFairInterval);
  return {
      .enabled = reader.Get(keys::kFairPreemption),
      .interval = interval > Duration::zero() ? std::max(interval, kLeastInterval) : Duration(500),
      .grace = reader.Get(keys::kFairGrace),
      .min_utilization = reader.Get(keys::kFairUtilization),
      .may_take_masters = reader.Get(keys::kFairMasterPreemption)};
}

}  // namespace

std::shared_ptr<const Policy> ReadFairPolicy(SettingsReader& reader, const ResourceTypes& types) {
  Rules rules{.name = "FairScheduler",
              .sizing = Sizing::Read(reader, types, Resources(1024, 1)),
              .preemption = ReadPreemption(reader),
              .reservable_nodes = reader.Get(keys::kReservableNodes),
              .always_checks_submit = true,
              .moves_must_fit = true};
  std::string name = reader.Get(keys::kFairFile);
  if (name.starts_with("file:")) name.erase(0, name.find(':') + 1);
  rules.watched_file = reader.config().folder() / name;
  std::error_code error;
  if (fs::is_regular_file(rules.watched_file, error)) {
    rules.file = rules.watched_file;
  } else if (reader.config().Find(keys::kFairFile.name) != nullptr) {
    reader.Warn(keys::kFairFile.name,
                rules.watched_file.string() + " is no file, so no queue is declared");
  }
  Allocations allocations = Allocations::Read(reader, types, rules);
  return std::make_shared<FairPolicy>(std::move(rules), std::move(allocations), ReadWaits(reader));
}

}  // namespace heddle::scheduler
