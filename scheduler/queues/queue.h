// What the scheduler keeps of queues, applications and their containers.
//
// Each pool is shared out by itself, so a queue has a Seat in each. The seats of a pool make a
// tree: queues, then in each leaf queue its users, then their applications.

#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "common/ids.h"
#include "common/resources.h"
#include "common/time.h"
#include "scheduler/app_profile.h"
#include "scheduler/ask_table.h"
#include "scheduler/node_index.h"
#include "scheduler/queues/queue_spec.h"
#include "scheduler/ranked_set.h"

namespace heddle::scheduler {

struct App;
struct Queue;

// Only Ranking changes a seat, apart from what a Policy allots.
struct Seat {
  enum class Kind : uint8_t { kQueue, kUser, kApp };

  Resources used() const { return charged - held; }

  // A user who has no task may start one, whatever the limit. Otherwise a job could never end.
  bool is_exempt() const { return kind == Kind::kUser && containers == master_count; }

  // What its own maximum still allows.
  Resources Room() const {
    return is_exempt() && holds == 0 ? Resources::Unlimited() : maximum.Beyond(charged);
  }

  // The same, with the maximums above it.
  Resources RoomOnPath() const;

  const Seat& Root() const { return parent == nullptr ? *this : parent->Root(); }

  // Whether it is `ancestor`, or lies beneath it.
  bool IsWithin(const Seat& ancestor) const;

  Kind kind = Kind::kQueue;
  int slot = 0;  // In parent->members.
  int depth = 0;
  int holds = 0;
  Seat* parent = nullptr;
  Pool* pool = nullptr;
  int64_t containers = 0;
  int64_t master_count = 0;
  Rank rank;
  Resources charged;  // For its containers and its holds.
  Resources maximum = Resources::Unlimited();
  RankedSet<Seat, Demand> members;  // Those that want something and have room for it.
  Resources held;
  Resources masters;
};

struct UserSeat;

struct QueueSeat : Seat {
  // How an amount was last divided among the children. See shares.h.
  struct Division {
    std::optional<Resources> divided;
    Resources own_part;
  };

  QueueSeat* parent_queue() const { return static_cast<QueueSeat*>(parent); }

  Queue* queue = nullptr;

  // What the Policy allots, beside the maximum.
  Resources guarantee;
  double weight = 1;
  const Allotment* allotment = nullptr;
  Resources ceiling;  // The least of the pool's capacity and the maximums on the path.

  // Over the users that want something.
  double active_weight = 0;
  int64_t active_load = 0;
  // Those of them that have their share already, by load for their weight, and sequence.
  std::map<std::pair<double, int64_t>, UserSeat*> parked;
  std::map<std::string, std::unique_ptr<UserSeat>, std::less<>> users;

  mutable std::array<Division, 2> divisions;
  std::array<Time, 2> fed_at{};  // When Preemptor last saw it with each of its dues.
};

struct UserSeat : Seat {
  QueueSeat& leaf() const { return *static_cast<QueueSeat*>(parent); }

  double weight = 1;
  int64_t load = 0;  // What is charged, as one number.
  bool active = false;
  std::optional<double> parked_at;
  int64_t sequence = 0;
  int apps = 0;
  std::string name;
};

struct AppSeat : Seat {
  UserSeat& user() const { return *static_cast<UserSeat*>(parent); }
  QueueSeat& leaf() const { return user().leaf(); }

  App* app = nullptr;
  bool asked = false;  // For something of this pool.
  Time fed_at;         // When Preemptor last saw it with its share of its queue.
};

// Only QueueTree changes the shape of the tree.
struct Queue {
  enum class Origin {
    kDeclared,
    kOnDemand,
    kRemoved,  // From the file. It takes no new application, and goes with its last one.
  };

  QueueSeat& SeatIn(const Pool& pool) const { return *seats[pool.index]; }

  QueueSpec::Pointer spec;
  Queue* parent = nullptr;
  int64_t sequence = 0;
  std::string name;
  std::string path;  // "root.a.b".
  Origin origin = Origin::kDeclared;
  std::map<std::string, std::unique_ptr<Queue>, std::less<>> children;
  std::vector<std::unique_ptr<QueueSeat>> seats;  // By the pool's index.

  std::map<int64_t, App*> apps;  // By sequence.
  std::vector<const App*> line;  // Those that want an AM, the Earlier first.
  std::map<std::string, int, std::less<>> apps_by_user;
  int app_count = 0;  // With those beneath it.
  int running = 0;    // Those of them that RunLimits has let in.
  int launchers = 0;  // Among those that run.
  Time expiry = kNever;
};

// A container, as the scheduler sees it.
struct Grant {
  const Resources& size() const { return ask.size; }

  AppSeat* seat = nullptr;
  Node* node = nullptr;
  Hold* doomed_for = nullptr;  // It is to be preempted, to make room for this.
  int app_slot = 0;            // In App::grants.
  bool is_master = false;
  int64_t sequence = 0;
  Time since;
  AskTable::Taken ask;
};

// Room on a node, and in the queues, that is kept for one container until all of it is free.
struct Hold {
  AppSeat* seat = nullptr;
  AskKey key;
  Resources size;
  Node* node = nullptr;
  bool preempts = false;  // Otherwise it is a reservation, which only waits.
  std::vector<Grant*> victims;
  Time deadline;  // For the victims, or for some of a reservation's room to come free.
  Time progress_at;
  int64_t sequence = 0;
  int slot = 0;
};

// An application as the scheduler sees it.
struct App {
  // Null if it has never wanted anything of `pool`.
  AppSeat* SeatIn(const Pool& pool) const;

  // Whether its asks are open to the scheduler.
  bool competes() const { return running && !stands_back; }

  bool is_launcher() const { return !profile.child_needs.empty(); }
  bool is_child() const { return profile.parent.has_value(); }

  // Null if it holds no AM.
  AppSeat* MasterSeat() const;
  // The one ask of an application that wants an AM, and where it belongs.
  const AskTable::Group& master_ask() const { return asks.wanted().begin()->second; }
  AppSeat& SeatForMaster() const;

  // What every grant reads comes first.
  static constexpr size_t kHotBytes = 448;
  Queue* queue = nullptr;  // A leaf.
  void* owner = nullptr;   // For the scheduler's user.
  int64_t sequence = 0;
  int priority = 0;           // Higher goes first.
  bool wants_master = false;  // If so, `asks` is for its AM and nothing else.
  bool running = false;       // RunLimits has let it in.
  bool stands_back = false;   // MasterLines says so.
  Time waiting_since = kNever;
  absl::InlinedVector<std::unique_ptr<AppSeat>, 2> seats;
  std::vector<Grant*> grants;
  std::vector<Hold*> holds;
  int doomed = 0;               // How many of its grants are.
  int lapsed_reservations = 0;  // Since one last bore fruit.
  Time may_reserve_at;
  AskTable asks;
  std::map<int64_t, Grant*> growing;  // By sequence.
  std::vector<Node*> berths;          // Where room is kept for its gang.
  TrackRecord record;
  Blacklist blacklist;
  Time locality_alarm = kNever;
  ApplicationId id;
  std::string user;
  Profile profile;
  App* parent = nullptr;  // While that lives.
  std::vector<App*> children;
};

// The order in which waiting applications are let in. A child goes early, as its launcher holds
// room until it ends.
struct Earlier {
  bool operator()(const App* a, const App* b) const {
    return std::tuple(b->priority, b->is_child(), a->sequence) <
           std::tuple(a->priority, a->is_child(), b->sequence);
  }
};

// Where `app` stands in its queue's line, or would.
inline auto PlaceOf(const App& app) {
  return std::ranges::lower_bound(app.queue->line, &app, Earlier());
}

// Shows `visit` each application of `queue` and of those beneath it.
template <typename Visit>
void ForEachApp(const Queue& queue, const Visit& visit) {
  for (const auto& [sequence, app] : queue.apps) visit(*app);
  for (const auto& [name, child] : queue.children) ForEachApp(*child, visit);
}

}  // namespace heddle::scheduler
