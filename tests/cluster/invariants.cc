#include "cluster/invariants.h"

#include <algorithm>

namespace heddle::cluster {
namespace {

using scheduler::Grant;
using scheduler::Hold;
using scheduler::Pool;
using scheduler::Queue;
using scheduler::Seat;

struct Total {
  void Add(const Grant& grant) {
    used += grant.size();
    ++containers;
    if (grant.is_master) masters += grant.size();
  }

  Resources used;
  Resources masters;
  Resources held;
  int64_t containers = 0;
};

class Checker {
 public:
  Checker(const State& state, int64_t grants_checked)
      : last_grant(grants_checked), state_(state), grants_checked_(grants_checked) {
    for (const auto& [id, application] : state.applications) CheckApplication(application);
    Require(containers_ == state.containers.size(), "the dead hold nothing");
    CheckNodes();
    CheckQueue(state.scheduler.queues().root());
    Require(std::ssize(state.completed) <= state.settings.max_completed_applications,
            "few enough ended applications are kept");
  }

  std::vector<std::string> broken;
  int64_t last_grant;

 private:
  void Require(bool holds, const char* promise) {
    if (!holds) broken.emplace_back(promise);
  }

  void CheckApplication(const Application& application) {
    int masters = 0;
    for (const Container* container : application.Containers()) {
      CheckGrant(*container);
      masters += container->is_master ? 1 : 0;
      ++containers_;
      Require(std::ranges::count(container->node->grants, container) == 1,
              "a container's node lists it");
      Require(container->unstarted.is_linked() == (container->stage == Container::Stage::kAcquired),
              "a container expires unless it is started");
    }
    const AttemptState attempt = application.attempt().state;
    const bool live = attempt <= AttemptState::kFinishing;
    const bool has_master = live && attempt != AttemptState::kScheduled &&
                            !application.submission.unmanaged &&
                            !state_.awaited_nodes.contains(application.attempt().master_node);
    Require(masters == (has_master ? 1 : 0), "a launched attempt has one AM, and no other has any");
    Require(live == (application.claim != nullptr),
            "the scheduler knows just the live applications");
    Require(HasEnded(application.state) == (attempt >= AttemptState::kFinishing),
            "an application ends with its last attempt");
    if (application.claim == nullptr) return;
    const scheduler::App& app = *application.claim;
    Require(app.running || app.grants.empty(), "one that may not run has nothing");
    Require(app.queue->path == application.queue, "an application knows its queue");
    CheckHolds(app);
    for (const auto& seat : app.seats) CheckSeat(*seat);
    if (state_.scheduler.unheard() != Resources()) return;
    std::ranges::move(BrokenWaitingInvariants(state_, app), std::back_inserter(broken));
  }

  void CheckGrant(const Container& grant) {
    by_node_[grant.node].Add(grant);
    Require(grant.seat->pool->Contains(*grant.node), "a container counts in its node's pool");
    const bool is_new = grant.sequence > grants_checked_ && grant.id.epoch() == state_.epoch;
    last_grant = std::max(last_grant, grant.sequence);
    if (is_new) {
      Require(grant.seat->pool->index == grant.ask.pool ||
                  (grant.seat->pool->index == Pool::kBorrowed && !grant.is_master &&
                   grant.ask.pool == Pool::kUnlabelled),
              "a container goes to the label that it asks for, or borrows");
    }
    for (const Seat* seat = grant.seat; seat != nullptr; seat = seat->parent) {
      by_seat_[seat].Add(grant);
      if (!is_new || Min(seat->used().Beyond(seat->maximum), grant.size()) == Resources()) continue;
      if (seat->kind == Seat::Kind::kUser) {
        Require(!HasOlderTask(grant), "only a first task passes a user's limit");
      } else {
        Require(false, "no queue passes its maximum");
      }
    }
  }

  static bool HasOlderTask(const Grant& grant) {
    const auto is_older = [&](const Grant* other) {
      return other->seat->parent == grant.seat->parent && !other->is_master &&
             other->sequence < grant.sequence;
    };
    return std::ranges::any_of(grant.seat->app->queue->apps, [&](const auto& entry) {
      return std::ranges::any_of(entry.second->grants, is_older);
    });
  }

  void CheckHolds(const scheduler::App& app) {
    std::map<AskKey, int> by_key;
    for (const Hold* hold : app.holds) {
      ++by_key[hold->key];
      by_node_[hold->node].held += hold->size;
      Require(app.asks.wanted().contains(hold->key), "room is held only for what is wanted");
      for (const Seat* seat = hold->seat; seat != nullptr; seat = seat->parent) {
        by_seat_[seat].held += hold->size;
      }
      for (const Grant* victim : hold->victims) {
        Require(victim->doomed_for == hold, "a victim knows its hold");
      }
    }
    for (const scheduler::Node* node : app.berths) {
      const scheduler::Gang& gang = app.profile.gang.value();
      by_node_[node].held += gang.size;
      for (const Seat* seat = app.SeatIn(*node->pool); seat != nullptr; seat = seat->parent) {
        by_seat_[seat].held += gang.size;
      }
    }
    for (const auto& [key, group] : app.asks.wanted()) {
      Require(group.held == by_key[key] && group.held <= group.total.count,
              "an ask knows its holds");
    }
    const auto is_doomed = [](const auto& grant) { return grant->doomed_for != nullptr; };
    Require(std::ranges::count_if(app.grants, is_doomed) == app.doomed, "the doomed are counted");
  }

  void CheckNodes() {
    const scheduler::Sizing& sizing = state_.scheduler.sizing();
    for (const auto& [id, node] : state_.nodes) {
      const Total& total = by_node_[node.room];
      Require(std::ssize(node.Containers()) == total.containers,
              "a node lists only live containers");
      Require(state_.closed_nodes.contains(id) ==
                  (node.room != nullptr && node.state != NodeState::kRunning),
              "the closed nodes are known");
      Require(node.room != nullptr || node.state != NodeState::kRunning,
              "the scheduler knows the running nodes");
      if (node.room == nullptr) continue;
      const scheduler::Node& room = *node.room;
      Require(total.used.FitsIn(sizing.Counted(room.capacity)), "no node is over-committed");
      Require(
          room.in_service == (node.state == NodeState::kRunning) && (room.in_service || !room.open),
          "only running nodes take work");
      Require(room.capacity.FitsIn(Max(room.in_service ? room.size : Resources(), total.used)),
              "a node has no more capacity than it should, or than is in use");
      Require(node.room->used == total.used && node.room->held == total.held &&
                  node.room->masters == total.masters,
              "a node's totals are the sums of its containers and holds");
    }
    for (const Pool& pool : state_.scheduler.nodes().pools()) {
      Resources capacity;
      Resources offered;
      Resources most;
      for (const auto& [sequence, node] : state_.scheduler.nodes().all()) {
        if (!pool.Contains(*node)) continue;
        capacity += node->capacity;
        const Resources free = node->Free().Beyond(node->held);
        if (!node->open || !sizing.minimum.FitsIn(free)) continue;
        offered += free;
        most = Max(most, free);
      }
      Require(pool.capacity == capacity, "a pool's capacity is that of its nodes");
      Require(state_.scheduler.nodes().MostOffered(pool).value_or(Resources()) == most,
              "a pool knows its largest free room");
      Require(pool.offered == offered && pool.all.offered == offered,
              "a pool's free room is that of its nodes");
    }
  }

  void CheckSeat(const Seat& seat) {
    const Total& total = by_seat_[&seat];
    Require(seat.used() == total.used && seat.containers == total.containers &&
                seat.held == total.held && seat.masters == total.masters,
            "a seat's totals are the sums of its containers and holds");
  }

  void CheckQueue(const Queue& queue) {
    int running = 0;
    scheduler::ForEachApp(queue,
                          [&](const scheduler::App& app) { running += app.running ? 1 : 0; });
    Require(queue.running == running, "a queue knows how many applications run");
    std::vector<const scheduler::App*> line;
    for (const auto& [sequence, app] : queue.apps) {
      if (app->wants_master) line.push_back(app);
    }
    std::ranges::sort(line, scheduler::Earlier());
    Require(queue.line == line, "a queue's line has those that want an AM, in order");
    for (const auto& seat : queue.seats) {
      CheckSeat(*seat);
      for (const auto& [name, user] : seat->users) CheckSeat(*user);
    }
    for (const auto& [name, child] : queue.children) CheckQueue(*child);
  }

  const State& state_;
  int64_t grants_checked_;
  size_t containers_ = 0;
  std::map<const scheduler::Node*, Total> by_node_;
  std::map<const Seat*, Total> by_seat_;
};

}  // namespace

std::vector<std::string> BrokenInvariants(const State& state, int64_t& grants_checked) {
  const Checker checker(state, grants_checked);
  grants_checked = checker.last_grant;
  return checker.broken;
}

}  // namespace heddle::cluster
