#include "scheduler/capacity/capacity_policy.h"

#include <algorithm>

#include "scheduler/capacity/guarantees.h"
#include "scheduler/capacity/mappings.h"
#include "scheduler/capacity/queue_reader.h"
#include "scheduler/keys.h"
#include "scheduler/queues/ordering.h"
#include "scheduler/queues/queue_tree.h"
#include "scheduler/queues/user_limits.h"

namespace heddle::scheduler {
namespace {

constexpr std::string_view kFile = "capacity-scheduler.xml";

// In nodes that go by, as Hadoop counts it. All of them do so in one heartbeat interval.
struct LocalityDelays {
  int host = 0;
  int more_for_rack = 0;
  Duration heartbeat{};
};

class CapacityPolicy : public Policy {
 public:
  CapacityPolicy(Rules rules, Mappings mappings, const LocalityDelays& delays)
      : Policy(std::move(rules)), mappings_(std::move(mappings)), delays_(delays) {}

  Result<std::string> Place(const Applicant& applicant, const QueueTree& queues) const override {
    return mappings_.Place(applicant, queues);
  }

  void Allot(QueueSeat& parent) const override {
    static const Allotment kBorrowing;
    const Pool& pool = *parent.pool;
    std::vector<QueueSeat*> seats;
    for (const auto& [name, child] : parent.queue->children) {
      QueueSeat& seat = child->SeatIn(pool);
      seat.allotment =
          pool.index == Pool::kBorrowed ? &kBorrowing : &child->spec->AllotmentOf(pool.label);
      seat.maximum = rules().sizing.Counted(
          seat.allotment->maximum.value.Of(parent.ceiling, Resources::kUnlimited));
      seat.guarantee = {};
      seat.weight = 0;
      // Its siblings' guarantees add up without it.
      if (child->origin != Queue::Origin::kRemoved) seats.push_back(&seat);
    }
    SetGuarantees(parent, seats);
  }

  Resources Headroom(const UserSeat& user) const override {
    const Resources& step = rules().sizing.minimum;
    const Resources share = Unmeasure(user.leaf(), ShareOf(user, rules().sizing));
    const Resources room = Min(Min(share.RoundedUp(step), user.maximum).Beyond(user.charged),
                               user.leaf().RoomOnPath());
    return room.RoundedDown(step);
  }

  std::optional<WaitReason> MasterRefusal(const UserSeat& user,
                                          const Resources& size) const override {
    const QueueSeat& leaf = user.leaf();
    const std::optional<Limit<double>>& share = leaf.allotment->master_share;
    if (!share || leaf.master_count == 0) return std::nullopt;  // One may always start.
    const auto part_of = [&](const Resources& whole, double part) {
      const Sizing& sizing = rules().sizing;
      return sizing.Counted(whole.Times(share->value * part).RoundedUp(sizing.minimum));
    };
    WaitReason reason{.kind = WaitReason::Kind::kMasterShare,
                      .queue = leaf.queue->path,
                      .setting = share->setting,
                      .limit = part_of(leaf.ceiling, 1),
                      .in_use = leaf.masters};
    if (!size.FitsIn(reason.limit.Beyond(reason.in_use))) return reason;

    const UserLimits& limits = *leaf.queue->spec->user_limits;
    const double equal_part = 1.0 / static_cast<double>(leaf.queue->apps_by_user.size());
    const double user_part =
        std::min(1.0, std::max(limits.least_fraction.value, equal_part) * user.weight);
    reason.kind = WaitReason::Kind::kUserMasterShare;
    reason.user = user.name;
    reason.limit =
        part_of(leaf.guarantee, limits.factor.value < 0 ? 1 : user_part * limits.factor.value);
    reason.in_use = user.masters;
    if (size.FitsIn(reason.limit.Beyond(reason.in_use))) return std::nullopt;
    return reason;
  }

  LocalityWaits WaitsIn(const Pool& pool) const override {
    const auto time_of = [&](int64_t nodes) {
      return delays_.heartbeat * std::clamp<int64_t>(nodes, 0, pool.all.size) / pool.all.size;
    };
    const Duration host = time_of(delays_.host);
    if (delays_.more_for_rack < 0) return {host, delays_.host > 0 ? delays_.heartbeat : host};
    return {host, time_of(int64_t{std::max(delays_.host, 0)} + delays_.more_for_rack)};
  }

  std::array<Due, 2> DuesOf(const QueueSeat& leaf) const override {
    return {{{leaf.guarantee, Duration::zero()}}};
  }

 private:
  Mappings mappings_;
  LocalityDelays delays_;
};

bool ReadCalculator(SettingsReader& reader) {
  const std::string name = reader.Get(keys::kCalculator);
  const bool dominant = name.ends_with("DominantResourceCalculator");
  if (!dominant && !name.ends_with("DefaultResourceCalculator")) {
    reader.Reject(keys::kCalculator.name,
                  fmt::format("'{}' is neither DefaultResourceCalculator nor "
                              "DominantResourceCalculator",
                              name));
  }
  return dominant;
}

void ReadMonitors(SettingsReader& reader, Rules& rules) {
  rules.preemption = {.interval = reader.Get(keys::kCapacityInterval),
                      .grace = reader.Get(keys::kCapacityGrace),
                      .margin = reader.Get(keys::kCapacityMargin),
                      .may_overshoot = true};
  const bool enabled = reader.Get(keys::kMonitors);
  const bool kills = !reader.Get(keys::kObserveOnly);
  for (const std::string& name : reader.Get(keys::kMonitorPolicies)) {
    if (name.ends_with("ProportionalCapacityPreemptionPolicy")) {
      rules.preemption.enabled = enabled && kills;
    } else if (name.ends_with("QueueConfigurationAutoRefreshPolicy")) {
      if (enabled) rules.watched_file = reader.config().folder() / kFile;
    } else if (!name.ends_with("QueueManagementDynamicEditPolicy") &&
               !name.ends_with("AutoCreatedQueueDeletionPolicy")) {  // Those are always on.
      reader.Warn(keys::kMonitorPolicies.name, fmt::format("Heddle has no '{}'", name));
    }
  }
}

void ReadUserLimits(SettingsReader& reader, Rules& rules) {
  rules.max_running_per_user = ReadLimit(reader, keys::kMaxParallelOfAnyUser);
  const std::string key = keys::kMaxParallelOfUser.For("|");
  for (const std::string& user :
       NamesBetween(reader.config(), key.substr(0, key.find('|')), key.substr(key.find('|') + 1))) {
    if (auto limit = FindLimit(reader, keys::kMaxParallelOfUser, user)) {
      rules.max_running_by_user[user] = std::move(*limit);
    }
  }
}

}  // namespace

std::shared_ptr<const Policy> ReadCapacityPolicy(SettingsReader& reader,
                                                 const ResourceTypes& types) {
  reader.AddFile(kFile);
  Rules rules{.name = "CapacityScheduler",
              .sizing = Sizing::Read(reader, types, std::nullopt),
              .reservable_nodes = reader.Get(keys::kReservableNodes),
              .max_applications = ReadLimit(reader, keys::kMaxApplications),
              .short_names = true};
  std::error_code error;
  if (fs::exists(reader.config().folder() / kFile, error)) {
    rules.file = reader.config().folder() / kFile;
  }
  rules.sizing.counts_vcores = ReadCalculator(reader);
  ReadMonitors(reader, rules);
  ReadUserLimits(reader, rules);
  ReadCapacityQueues(reader, types, rules);

  Mappings mappings = Mappings::Read(reader);
  const LocalityDelays delays{reader.Get(keys::kHostOpportunities),
                              reader.Get(keys::kRackOpportunities),
                              reader.Get(keys::kHeartbeatInterval)};
  auto policy = std::make_shared<CapacityPolicy>(std::move(rules), mappings, delays);
  if (!mappings.empty()) mappings.Check(QueueTree(policy), reader);
  return policy;
}

}  // namespace heddle::scheduler
