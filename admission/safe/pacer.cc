#include "admission/safe/pacer.h"

#include <algorithm>
#include <cmath>

#include "scheduler/queues/queue_tree.h"
#include "scheduler/queues/user_limits.h"

namespace heddle::admission {

using scheduler::App;
using scheduler::AppSeat;
using scheduler::Seat;
using scheduler::WaitReason;

namespace {

// AMs that take no more than this part of a pool are not worth holding back.
constexpr double kCheap = 0.02;
// With no run to go by: the part of the room that an AM's tasks will want, and two times.
constexpr double kUnknownDemand = 0.25;
constexpr double kUnknownStartupSeconds = 5;
constexpr double kUnknownLifetimeSeconds = 15;
// From an AM's first ask until it hears of a grant.
constexpr double kPollSeconds = 1;
// Of a task: less room than this to spare is none.
constexpr double kEnough = 0.01;
constexpr double kElephant = 4;
constexpr double kUsefulExecutors = 4;
// If no task has started or ended for this long, what was learned of a newcomer is not trusted.
constexpr std::chrono::seconds kStall{60};

// Dynamic allocation starts from one executor, and doubles that each second.
constexpr std::chrono::seconds kRampUp{10};

constexpr std::chrono::minutes kLongFirstRun{10};

constexpr int kOutlookLooks = 4;
constexpr Duration kReviewInterval{100};
// Looking at an application takes about a microsecond. Many are looked at less often, so that they
// take about a hundredth of the time.
constexpr size_t kLooksPerMs = 16;

Duration TimeToLook(size_t apps) { return Duration(apps / kLooksPerMs); }

// A user who is due a share, or has a maximum, does not wait for other users' tasks.
const Seat& ScopeOf(const AppSeat& seat) {
  const scheduler::UserLimits* limits = UserLimitsOf(seat.leaf());
  const bool stands_alone = limits != nullptr && (limits->least_fraction.value < 1 ||
                                                  seat.user().maximum != Resources::Unlimited());
  return stands_alone ? *seat.parent : seat.leaf();
}

// With no exemption for a user's first task.
Resources RoomAbove(const AppSeat& seat) {
  return Min(seat.user().maximum.Beyond(seat.user().charged), seat.leaf().RoomOnPath());
}

// The part of a backlog that runs at any one time, if it is spread over `horizon_seconds`.
double PartAtOnce(std::optional<double> task_seconds, double horizon_seconds) {
  return std::min(1.0, task_seconds.value_or(horizon_seconds) / horizon_seconds);
}

bool HasExecutors(const App& app) {
  return app.profile.type == "SPARK" || app.profile.type == "TEZ";
}

// Spark and Tez run many tasks in each container, and keep them all while the last tasks of a stage
// run. So the fewer a job has, the less it wastes, until its AM outweighs that. The sum of the two
// is least at a multiple of the geometric mean of the AM's size and a container's.
double UsefulMb(const AppSeat& seat, const Resources& task) {
  if (!HasExecutors(*seat.app) || seat.master_count == 0)
    return static_cast<double>(ResourceTypes::kMaxAmount);
  return kUsefulExecutors * std::sqrt(static_cast<double>(seat.masters.memory_mb()) *
                                      static_cast<double>(task.memory_mb()));
}

double CountIn(double memory_mb, const Resources& task) {
  return memory_mb / static_cast<double>(std::max<int64_t>(task.memory_mb(), 1));
}

// In a queue that shares fairly, a job does not wait for one that is much longer than itself.
bool IsElephant(Duration age, const Expectation& of_running, const Expectation& of_newcomer) {
  if (of_running.job == of_newcomer.job && !of_newcomer.has_finished) return age > kLongFirstRun;
  return Seconds(age) > kElephant * of_newcomer.lifetime_seconds.value_or(kUnknownLifetimeSeconds);
}

double HorizonOf(const Expectation& expected) {
  return expected.startup_seconds.value_or(kUnknownStartupSeconds) + kPollSeconds;
}

}  // namespace

Load Pacer::Weigh(Resources amounts) const {
  if (!view_.queues.policy().rules().sizing.counts_vcores) amounts[1] = 0;
  return Load(amounts);
}

Load Pacer::DemandOf(const AppSeat& seat) const {
  const App& app = *seat.app;
  if (app.profile.gang) return {};  // Its room is kept already.
  const Expectation expected = habits_.Of(app);
  const Resources task = expected.task.value_or(seat.masters);
  const auto room_mb =
      static_cast<double>(Min(seat.leaf().ceiling, seat.user().maximum).memory_mb());
  double demand_mb = kUnknownDemand * room_mb;
  if (expected.demand_mb && !app.is_launcher()) {
    const bool may_grow = HasExecutors(app) && expected.may_ramp_up;
    demand_mb = std::max(*expected.demand_mb, may_grow ? demand_mb : 0);
  }
  const double tasks = CountIn(std::min(demand_mb, UsefulMb(seat, task)), task);
  return Load().Add(Weigh(task), tasks * PartAtOnce(expected.task_seconds, HorizonOf(expected)));
}

void Pacer::AddBacklogs(const AppSeat& seat, const Expectation& expected, double part_at_once,
                        Outlook& outlook) const {
  const App& app = *seat.app;
  const auto add = [&](const Resources& size, double count) {
    if (count > 0) outlook.backlogs.push_back(Load().Add(Weigh(size), count * part_at_once));
  };
  if (view_.now < app.record.asked_at + kRampUp && HasExecutors(app) && seat.master_count > 0 &&
      expected.may_ramp_up && expected.task) {
    add(*expected.task,
        CountIn(UsefulMb(seat, *expected.task) - app.record.peak_mb, *expected.task));
  }
  const auto held_mb = static_cast<double>(seat.used().memory_mb() - seat.masters.memory_mb());
  for (const auto& [key, group] : app.asks.wanted()) {
    if (group.pool != seat.pool->index || !seat.pool->AnyNodeHolds(group.size)) continue;
    add(group.size, std::min<double>(group.total.count,
                                     CountIn(UsefulMb(seat, group.size) - held_mb, group.size)));
  }
}

const Pacer::Outlook& Pacer::OutlookOf(const Scope& scope, const AppSeat& newcomer,
                                       const Expectation& of_newcomer) const {
  Outlook& outlook = scope.outlook;
  const int priority = newcomer.app->priority;
  const Duration lifespan = std::max(kOutlookLooks * TimeToLook(scope.members.size()),
                                     TimeToLook(outlook.has_same_members ? members_.size() : 0));
  if (outlook.made_at != kNever && view_.now < outlook.made_at + lifespan &&
      outlook.priority == priority) {
    return outlook;
  }
  outlook = {view_.now, priority};
  const bool shares = newcomer.leaf().queue->spec->ordering != scheduler::Ordering::kFifo;
  const double horizon_seconds = HorizonOf(of_newcomer);
  for (const auto& [sequence, seat] : scope.members) {
    const App& app = *seat->app;
    if (app.record.asked_at == kNever) continue;
    Expectation expected = habits_.Of(app);
    if (const auto own = app.record.task_seconds()) expected.task_seconds = own;
    if (expected.task_seconds) {
      outlook.returned.Add(Weigh(seat->used() - seat->masters),
                           std::min(1.0, horizon_seconds / *expected.task_seconds));
    }
    outlook.busy += seat->containers > seat->master_count ? 1 : 0;
    outlook.last_active = std::max(outlook.last_active, app.record.last_active);

    const Duration age = view_.now - std::min(app.record.launched_at, app.record.asked_at);
    if (app.priority < priority || (shares && IsElephant(age, expected, of_newcomer))) continue;
    AddBacklogs(*seat, expected, PartAtOnce(expected.task_seconds, horizon_seconds), outlook);
  }
  return outlook;
}

// What other scopes' AMs are about to ask for is taken off, but not what the scope's own are.
Load Pacer::FreeRoom(const AppSeat& seat, const Scope& scope, bool with_dues) const {
  const scheduler::Pool& pool = *seat.pool;
  Load room(pool.offered);
  if (const auto all = expected_.find(&pool); all != expected_.end()) {
    room.Add(all->second, -1).Add(scope.expected).RaiseTo({});
  }
  if (with_dues) {
    const Resources due = view_.queues.policy().SafeShare(seat.leaf()).Beyond(seat.leaf().charged);
    room.RaiseTo(Load().Add(
        Load(pool.capacity),
        static_cast<double>(due.memory_mb()) / static_cast<double>(pool.capacity.memory_mb())));
  }
  return room.LowerTo(Load(RoomAbove(seat)));
}

std::optional<WaitReason> Pacer::Judge(const AppSeat& seat, const Resources& size,
                                       bool is_settled) const {
  const App& app = *seat.app;
  const Seat& level = ScopeOf(seat);
  const auto found = scopes_.find(&level);
  if (found == scopes_.end() ||
      Load(seat.pool->capacity).Over(Weigh(seat.Root().masters + size)) * kCheap >= 1) {
    return std::nullopt;
  }
  const Scope& scope = found->second;
  const Expectation expected = habits_.Of(app);
  const Outlook& outlook = OutlookOf(scope, seat, expected);
  if (scope.starting == 0 && (outlook.backlogs.empty() || outlook.busy == 0)) return std::nullopt;

  const Resources& minimum = view_.queues.policy().rules().sizing.minimum;
  const bool is_stalled = scope.starting == 0 && view_.now - outlook.last_active >= kStall;
  const Resources task = is_stalled ? minimum : expected.task.value_or(minimum);
  const auto spare_of = [&](Load room) {
    return room.Add(Weigh(size), -1).Add(scope.expected, -1);
  };
  if (is_settled && task.FitsIn(view_.nodes.MostOffered(*seat.pool).value_or(Resources())) &&
      spare_of(FreeRoom(seat, scope, false)).Over(Weigh(task)) >= 1) {
    return std::nullopt;
  }
  Load spare = spare_of(FreeRoom(seat, scope, true)).Add(outlook.returned);
  // A backlog that is short of one type leaves the rest of the others.
  for (const Load& backlog : outlook.backlogs)
    spare.Add(backlog, -std::clamp(spare.Over(backlog), 0.0, 1.0));
  if (spare.Over(Weigh(task)) > kEnough) return std::nullopt;

  WaitReason reason{.kind = WaitReason::Kind::kPace, .count = std::ssize(scope.members)};
  reason.NameMaximum(level);
  reason.setting.clear();
  return reason;
}

std::optional<WaitReason> Pacer::Refusal(const AppSeat& seat, const Resources& size) const {
  const App& app = *seat.app;
  if (app.profile.gang || !app.holds.empty()) return std::nullopt;
  if (reviewed_at_ == view_.now && cleared_.contains(&app)) return std::nullopt;
  if (const auto own = held_.find(&app); own != held_.end()) return own->second.reason;
  if (const auto line = held_in_.find(&ScopeOf(seat));
      line != held_in_.end() && scheduler::Earlier()(*line->second.begin(), &app)) {
    return held_.at(*line->second.begin()).reason;
  }
  return Judge(seat, size, false);
}

void Pacer::Hold(const AppSeat& seat, const WaitReason& reason) {
  if (held_.empty()) review_at_ = view_.now;
  const auto [held, is_new] = held_.try_emplace(seat.app, Held{&ScopeOf(seat), reason});
  if (is_new) held_in_[held->second.scope].insert(seat.app);
  ReviewSoon();
}

void Pacer::Release(const App& app) {
  const auto held = held_.extract(&app);
  if (held.empty()) return;
  const auto line = held_in_.find(held.mapped().scope);
  line->second.erase(&app);
  if (line->second.empty()) held_in_.erase(line);
}

void Pacer::ReviewSoon() {
  review_at_ =
      std::min(review_at_,
               std::max(view_.now, reviewed_at_ + TimeToLook(held_in_.size() + members_.size())));
}

void Pacer::Advance() {
  if (next_deadline() > view_.now) return;
  if (std::exchange(reviewed_at_, view_.now) != view_.now) cleared_.clear();
  review_at_ = view_.now + kReviewInterval + TimeToLook(held_in_.size() + members_.size());
  std::vector<const App*> heads;
  for (const auto& [scope, line] : held_in_) heads.push_back(*line.begin());
  std::ranges::sort(heads, scheduler::Earlier());
  for (const App* app : heads) {
    if (auto refusal = Judge(app->SeatForMaster(), app->master_ask().size, true)) {
      held_.at(app).reason = std::move(*refusal);
      continue;
    }
    Release(*app);
    cleared_.insert(app);
    released_.push_back(app);
  }
}

void Pacer::Count(const Member& member, int change) {
  for (const AppSeat* seat : member.seats) {
    for (const Seat* level : {seat->parent, seat->parent->parent}) {
      Scope& scope = scopes_[level];
      scope.outlook.has_same_members = false;
      if (seat == member.starting) {
        scope.starting += change;
        scope.expected.Add(member.expected, change);
      }
      if (change > 0) {
        scope.members[seat->app->sequence] = seat;
      } else if (scope.members.erase(seat->app->sequence) > 0 && scope.members.empty()) {
        scopes_.erase(level);
      }
    }
  }
  if (member.starting != nullptr) expected_[member.starting->pool].Add(member.expected, change);
}

void Pacer::Enter(const App& app, bool is_starting) {
  Leave(app);
  Member member;
  for (const auto& seat : app.seats) member.seats.push_back(seat.get());
  if (is_starting) {
    member.starting = app.MasterSeat();
    member.expected = DemandOf(*member.starting);
  }
  Count(members_[&app] = std::move(member), 1);
}

void Pacer::Leave(const App& app) {
  Release(app);
  cleared_.erase(&app);
  std::erase(released_, &app);
  if (const auto member = members_.extract(&app)) Count(member.mapped(), -1);
  ReviewSoon();
}

}  // namespace heddle::admission
