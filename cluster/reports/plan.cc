#include "cluster/reports/plan.h"

#include <algorithm>
#include <queue>

#include "cluster/rules/access.h"
#include "cluster/rules/asks.h"
#include "cluster/rules/queue_rules.h"
#include "common/plural.h"
#include "scheduler/queues/user_limits.h"

namespace heddle::cluster {
namespace {

using scheduler::Pool;
using scheduler::Queue;
using scheduler::QueueSeat;
using scheduler::UserSeat;
using scheduler::WaitReason;

class Planner {
 public:
  Planner(State& state, const PlanRequest& request, Queue& leaf)
      : state_(state), request_(request), leaf_(leaf), allowed_(request.count) {}

  Plan Run() {
    plan_ = {.queue = leaf_.path,
             .size = request_.size,
             .waiting_ahead = static_cast<int>(leaf_.line.size())};
    // The label is read first and alone, so that nodes are counted even for a size that is refused.
    Ask ask{.count = 1};
    const Status label = NormalizeAsks(state_, leaf_, request_.label, std::span(&ask, 1));
    plan_.refusal = label.message();
    if (!label.ok()) return plan_;
    const Pool& pool = state_.scheduler.nodes().pools()[ask.pool];
    plan_.refusal = Check(ask).message();
    if (!plan_.refusal.empty()) allowed_ = 0;
    Admit();
    Limit(leaf_.SeatIn(pool));
    Place(pool);
    return plan_;
  }

 private:
  // A node's room, as containers are put there.
  struct Room {
    const scheduler::Node* node;
    Resources free;
    int placement = -1;  // In Plan::placements.
  };

  Status Check(Ask ask) {
    RETURN_IF_ERROR(CheckSubmitter(state_, leaf_, request_.user));
    RETURN_IF_ERROR(CheckEntry(leaf_, request_.user.name));
    ask.size = request_.size;
    RETURN_IF_ERROR(NormalizeAsks(state_, leaf_, request_.label, std::span(&ask, 1)));
    plan_.size = ask.size;
    return CheckFitsQueues(state_, leaf_, ask, "It");
  }

  void Note(const WaitReason& reason) {
    plan_.obstacles.push_back(reason.Cause(state_.settings.types) +
                              (reason.setting.empty() ? "" : ", by " + reason.setting));
  }

  void Admit() {
    const scheduler::App newcomer{.queue = &leaf_, .user = request_.user.name};
    if (const auto refusal = state_.scheduler.run_limits().Refusal(newcomer)) {
      Note(*refusal);
      allowed_ = 0;
    }
  }

  void LimitBy(const scheduler::Seat& seat, WaitReason::Kind kind) {
    const int64_t fitting = std::max<int64_t>(
        scheduler::CountFitting(plan_.size, seat.maximum.Beyond(seat.charged)), seat.is_exempt());
    if (fitting >= request_.count) return;
    WaitReason reason{.kind = kind, .limit = seat.maximum, .in_use = seat.charged};
    reason.NameMaximum(seat);
    Note(reason);
    allowed_ = std::min(allowed_, fitting);
  }

  void Limit(QueueSeat& leaf) {
    for (const QueueSeat* seat = &leaf; seat != nullptr; seat = seat->parent_queue()) {
      // Where the maximum is the whole pool, it is the nodes that run short.
      if (!seat->pool->capacity.FitsIn(seat->maximum)) {
        LimitBy(*seat, WaitReason::Kind::kQueueMaximum);
      }
    }
    const scheduler::UserLimits* limits = UserLimitsOf(leaf);
    if (limits == nullptr) return;
    const std::string& name = request_.user.name;
    if (const auto own = leaf.users.find(name); own != leaf.users.end()) {
      return LimitBy(*own->second, WaitReason::Kind::kUserMaximum);
    }
    UserSeat newcomer{{.kind = scheduler::Seat::Kind::kUser, .parent = &leaf, .pool = leaf.pool}};
    newcomer.name = name;
    if (limits->weights.contains(name)) newcomer.weight = limits->weights.at(name);
    newcomer.maximum = MaximumOf(newcomer, state_.scheduler.sizing());
    LimitBy(newcomer, WaitReason::Kind::kUserMaximum);
  }

  std::vector<Room> Survey(const Pool& pool) {
    std::vector<Room> rooms;
    for (const auto& [sequence, node] : state_.scheduler.nodes().all()) {
      const bool borrows = pool.index == Pool::kUnlabelled && !node->pool->exclusive;
      if (node->pool != &pool && !borrows) continue;
      ++plan_.nodes;
      if (node->open) rooms.push_back({node.get(), node->Free().Beyond(node->held)});
    }
    plan_.closed_nodes = plan_.nodes - static_cast<int>(rooms.size());
    return rooms;
  }

  void Place(const Pool& pool) {
    std::vector<Room> rooms = Survey(pool);
    const auto is_later = [&](const Room* a, const Room* b) {
      const auto rank = [&](const Room& room) {
        return std::pair(room.node->pool != &pool,
                         state_.scheduler.nodes().RankOf(room.free, room.node->sequence));
      };
      return rank(*b) < rank(*a);
    };
    std::priority_queue<Room*, std::vector<Room*>, decltype(is_later)> roomy(is_later);
    for (Room& room : rooms) {
      if (plan_.size.FitsIn(room.free)) roomy.push(&room);
    }
    int64_t placed = 0;
    for (; placed < allowed_ && !roomy.empty(); ++placed) {
      Room& room = *roomy.top();
      roomy.pop();
      if (room.placement < 0) {
        room.placement = static_cast<int>(plan_.placements.size());
        plan_.placements.emplace_back(room.node->id, 0);
      }
      ++plan_.placements[room.placement].second;
      room.free -= plan_.size;
      if (plan_.size.FitsIn(room.free)) roomy.push(&room);
    }
    if (placed < request_.count && roomy.empty()) NoteShortages(rooms);
  }

  void NoteShortages(const std::vector<Room>& rooms) {
    const ResourceTypes& types = state_.settings.types;
    const auto some = [this](int64_t count) {
      return fmt::format("{} {}", count < plan_.nodes ? fmt::format("{} of", count) : "all",
                         Plural(plan_.nodes, "node"));
    };
    for (int type = 0; type < types.size(); ++type) {
      int64_t most = 0;
      for (const Room& room : rooms) {
        if (room.free[type] >= plan_.size[type]) continue;
        ++plan_.short_nodes[type];
        most = std::max(most, room.free[type]);
      }
      if (plan_.short_nodes[type] == 0) continue;
      plan_.obstacles.push_back(fmt::format(
          "{} is short on {}, with at most {}{} free", type == 0 ? "memory" : types[type].name,
          some(plan_.short_nodes[type]), most, type == 0 ? " MB" : ""));
    }
    if (plan_.closed_nodes > 0)
      plan_.obstacles.push_back("no work goes to " + some(plan_.closed_nodes));
    if (plan_.nodes == 0) plan_.obstacles.emplace_back("there is no node that it could use");
  }

  State& state_;
  const PlanRequest& request_;
  Queue& leaf_;
  int64_t allowed_;  // By the queues.
  Plan plan_;
};

}  // namespace

Result<Plan> MakePlan(State& state, const PlanRequest& request) {
  if (request.count < 1 || request.count > PlanRequest::kMaxCount) {
    return Error(Code::kInvalid, "A plan is for 1 to {} containers", PlanRequest::kMaxCount);
  }
  scheduler::QueueTree& queues = state.scheduler.queues();
  ASSIGN_OR_RETURN(const std::string path,
                   state.scheduler.policy().Place({request.user, request.queue, ""}, queues));
  const bool existed = queues.At(path) != nullptr;
  ASSIGN_OR_RETURN(Queue* const leaf, queues.Obtain(path));
  Plan plan = Planner(state, request, *leaf).Run();
  if (!existed) queues.Prune(*leaf);
  return plan;
}

}  // namespace heddle::cluster
