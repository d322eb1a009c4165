#include "scheduler/scheduler.h"

#include <algorithm>

#include "common/prefetch.h"

namespace heddle::scheduler {
namespace {

using Until = MasterLines::Until;

// From the lists of its application, which may be long, and of its node, which is short.
void Unlist(const Grant& grant) {
  std::vector<Grant*>& own = grant.seat->app->grants;
  own.back()->app_slot = grant.app_slot;
  own[grant.app_slot] = own.back();
  own.pop_back();
  std::erase(grant.node->grants, &grant);
}

}  // namespace

Scheduler::Scheduler(std::shared_ptr<const Policy> policy, NodeChoice node_choice,
                     AdmissionGate::Factory make_gate, Time now)
    : now_(now),
      nodes_(policy->rules().sizing, node_choice),
      queues_(std::move(policy),
              [this](Queue& parent) {
                ranking_.Reallot(parent);
                masters_relaxed_ = masters_changed_ = true;
              }),
      gate_(make_gate({queues_, nodes_, lines_, gangs_, now_})) {}

Status Scheduler::Reconfigure(std::shared_ptr<const Policy> policy) {
  RETURN_IF_ERROR(queues_.Reconfigure(std::move(policy)));
  Reallot();
  holds_.DropAll(holds_.All());
  Start(run_limits_.Reconsider());
  return {};
}

void Scheduler::SetHeldQueues(HeldQueues queues) {
  run_limits_.set_held_queues(std::move(queues));
  std::vector<App*> caught;
  for (auto& [sequence, app] : apps_) {
    if (app.running && app.wants_master && app.grants.empty() &&
        app.record.first_launched_at == kNever && run_limits_.HeldQueue(app) != nullptr) {
      caught.push_back(&app);
    }
  }
  for (App* app : caught) {
    Suspend(*app);
    Readmit(*app);
  }
  Start(run_limits_.Reconsider());
}

void Scheduler::Advance(Time now) {
  now_ = now;
  gate_->Advance();
  queues_.Expire(now);
  placer_.Advance();
}

Time Scheduler::next_deadline() const {
  return std::min({reallot_at_, gate_->next_deadline(), queues_.next_deadline(),
                   placer_.next_deadline(), holds_.next_deadline(),
                   unheard() == Resources() ? preemptor_.next_deadline() : kNever});
}

App& Scheduler::AddApp(const ApplicationId& id, Queue& leaf, const std::string& user, int priority,
                       Profile profile, App* parent) {
  App& app = apps_[++apps_added_];
  app.sequence = apps_added_;
  app.priority = priority;
  app.id = id;
  app.user = user;
  app.profile = std::move(profile);
  if (parent != nullptr) Adopt(*parent, app);
  queues_.Enter(app, leaf);
  run_limits_.Enter(app);
  ranking_.Admit(app, nodes_.pools()[Pool::kUnlabelled]);
  Start(std::array{&app});
  return app;
}

void Scheduler::Adopt(App& parent, App& child) {
  child.parent = &parent;
  parent.children.push_back(&child);
  parent.record.asked_at = std::min(parent.record.asked_at, now_);
  if (parent.is_launcher()) return gate_->OnChanged(parent);
  Unseat(parent);
  run_limits_.Leave(parent);
  parent.profile.child_needs = {{sizing().minimum, sizing().minimum}};
  run_limits_.Enter(parent);
  Reseat(parent);
}

void Scheduler::Move(App& app, Queue& leaf) {
  const Queue& source = *app.queue;
  Unseat(app);
  run_limits_.Leave(app);
  LeaveLine(app);
  queues_.Leave(app, now_);
  queues_.Enter(app, leaf);
  JoinLine(app);
  run_limits_.Enter(app);
  Reseat(app);
  Start(run_limits_.Refill(source, app.user));
}

void Scheduler::SetPriority(App& app, int priority) {
  // Lines are in the order of priority.
  lines_.Leave(app);
  gate_->OnLeaving(app);
  if (!app.running) run_limits_.Leave(app);
  LeaveLine(app);
  app.priority = priority;
  JoinLine(app);
  if (!app.running) run_limits_.Enter(app);
  gate_->OnChanged(app);
  Start(std::array{&app});
}

void Scheduler::StepBack(App& app) {
  run_limits_.Leave(app);
  app.running = false;
  Start(run_limits_.Refill(*app.queue, app.user));
  run_limits_.Enter(app);
}

void Scheduler::TakeForGang(App& app) {
  const AskTable::Group& group = app.asks.wanted().begin()->second;
  const auto held = std::ranges::count_if(app.grants, [&](const Grant* grant) {
    return !grant->is_master && grant->size() == group.size;
  });
  app.profile.gang = {static_cast<int>(held) + group.total.count, group.size, group.pool};
}

void Scheduler::RemoveApp(App& app) {
  Unseat(app);
  run_limits_.Leave(app);
  Start(run_limits_.Refill(*app.queue, app.user));
  queues_.Leave(app, now_);
  gate_->OnRemoved(app);
  gangs_.Forget(app);
  if (app.parent != nullptr) std::erase(app.parent->children, &app);
  for (App* child : app.children) child->parent = nullptr;
  apps_.erase(int64_t{app.sequence});
}

// Takes `app` out of every line and total, but leaves it its asks and its containers.
void Scheduler::Unseat(App& app) {
  holds_.DropAll(app.holds);
  gangs_.Unberth(app);
  lines_.Leave(app);
  gate_->OnLeaving(app);
  for (Grant* grant : app.grants) {
    if (grant->doomed_for != nullptr) Holds::Spare(*grant);
    ranking_.Add(*grant->seat, -Ranking::Charge{grant->size(), 1, 0, grant->is_master});
  }
  ranking_.Dismiss(app);
  masters_relaxed_ = masters_changed_ = true;
  diagnosis_.NoteChange();
}

AppSeat& Scheduler::SeatFor(App& app, const Grant& grant) {
  const Pool& own = *grant.node->pool;
  const bool borrows = !own.exclusive && grant.ask.pool != own.index && !grant.is_master;
  return AskIn(app, borrows ? Pool::kBorrowed : own.index);
}

void Scheduler::Reseat(App& app) {
  std::deque<Pool>& pools = nodes_.pools();
  ranking_.Admit(app, pools[Pool::kUnlabelled]);
  for (Grant* grant : app.grants) {
    grant->seat = &SeatFor(app, *grant);
    ranking_.Add(*grant->seat, {grant->size(), 1, 0, grant->is_master});
  }
  for (const auto& [sequence, grant] : std::map(app.growing)) {
    SetGrowth(*grant, app.asks.wanted().at({grant->ask.key.priority, 0, sequence}).size);
  }
  for (const auto& [key, group] : app.asks.wanted()) AskIn(app, group.pool);
  for (const auto& [pool, size] : app.record.sizes) ranking_.Admit(app, pools[pool]);
  if (app.profile.gang) ranking_.Admit(app, pools[app.profile.gang->pool]);
  gate_->OnChanged(app);
  Start(std::array{&app});
}

// Lets applications compete, if they run.
void Scheduler::Start(std::span<App* const> apps) {
  for (App* app : apps) {
    if (app->running && app->wants_master) {
      lines_.Join(app->SeatForMaster());
    }
    ranking_.Reopen(*app);
    // A queue that wakes changes the shares of the others.
    if (app->queue->running == 1) masters_relaxed_ = true;
  }
  masters_changed_ = true;
}

AppSeat& Scheduler::AskIn(App& app, int pool) {
  AppSeat& seat = ranking_.Admit(app, nodes_.pools()[pool]);
  seat.asked = true;
  return seat;
}

void Scheduler::SetUnheard(const Resources& capacity) {
  if (capacity == unheard()) return;
  placer_.set_unheard(capacity);
  if (capacity == Resources()) Reallot();
}

void Scheduler::Resume(App& app) {
  run_limits_.Leave(app);
  app.running = true;
  run_limits_.Enter(app);
}

void Scheduler::Reinstate(App& app, Grant& grant) {
  grant.seat = &SeatFor(app, grant);
  List(app, grant);
  // Its start is long past, and has nothing to teach.
  const bool is_first = std::exchange(app.record.asked_at, now_) == kNever;
  if (grant.is_master) app.record.launched_at = now_;
  if (grant.is_master || app.record.NoteAsked(grant.ask.pool, grant.size()) || is_first) {
    gate_->OnChanged(app);
  }
  ranking_.Refresh(app);
}

void Scheduler::AskForMaster(App& app, std::span<const Ask> rows) {
  if (!std::exchange(app.wants_master, true)) JoinLine(app);
  for (const Ask& row : rows) {
    app.asks.Set(row);
    if (row.location == kAnywhere) AskIn(app, row.pool);
  }
  if (app.profile.gang) ranking_.Admit(app, nodes_.pools()[app.profile.gang->pool]);
  Start(std::array{&app});
}

void Scheduler::NoteRegistered(App& app) {
  app.record.registered_at = now_;
  gate_->OnChanged(app);
}

void Scheduler::AskForTasks(App& app, std::span<const Ask> rows) {
  if (rows.empty()) return;
  TrackRecord& record = app.record;
  bool any_new = false;
  bool is_news = false;
  for (const Ask& row : rows) {
    if (!app.asks.Set(row)) continue;
    any_new = true;
    if (row.location != kAnywhere || row.count == 0) continue;
    AskIn(app, row.pool);
    is_news = record.NoteAsked(row.pool, row.size) || record.asked_at == kNever || is_news;
  }
  double demand_mb = app.asks.wanted_memory_mb();
  for (const auto& seat : app.seats) {
    demand_mb += static_cast<double>(seat->used().memory_mb() - seat->masters.memory_mb());
  }
  record.peak_mb = std::max(record.peak_mb, demand_mb);
  if (is_news) {
    if (record.asked_at == kNever && record.launched_at != kNever) {
      record.startup = now_ - record.launched_at;
    }
    record.asked_at = std::min(record.asked_at, now_);
    gate_->OnChanged(app);
    masters_changed_ = true;
  }
  gangs_.OnAsked(app);
  OnAsksChanged(app, any_new);
}

void Scheduler::Blacklist(App& app, std::span<const std::string> additions,
                          std::span<const std::string> removals) {
  if (additions.empty() && removals.empty()) return;
  app.blacklist.insert(additions.begin(), additions.end());
  for (const std::string& name : removals) app.blacklist.erase(name);
  OnAsksChanged(app);
}

void Scheduler::OnAsksChanged(App& app, bool reopen) {
  if (!app.holds.empty()) {
    holds_.DropIf({app.holds.rbegin(), app.holds.rend()},
                  [this](const Hold& hold) { return !placer_.IsWanted(hold); });
  }
  reopen ? ranking_.Reopen(app) : ranking_.Refresh(app);
}

void Scheduler::CancelAsks(App& app) {
  holds_.DropAll(app.holds);
  gangs_.Unberth(app);
  lines_.Leave(app);
  placer_.CancelAlarm(app);
  LeaveLine(app);
  app.wants_master = false;
  app.asks = {};
  app.growing.clear();
  ranking_.Refresh(app);
}

void Scheduler::EndAttempt(App& app) {
  CancelAsks(app);
  app.blacklist.clear();
  gate_->OnLeaving(app);
  gate_->OnAttemptEnded(app);
  app.record.registered_at = app.record.asked_at = kNever;
}

void Scheduler::Resize(Grant& grant, const Resources& size) {
  const Resources kept = Min(size, grant.size());
  Book(grant, kept - grant.size(), 0);
  grant.ask.size = kept;
  FollowUse(*grant.node);
  SetGrowth(grant, size - kept);
  OnAsksChanged(*grant.seat->app);
}

// The room to grow by is asked for as a container would be, on just that node.
void Scheduler::SetGrowth(Grant& grant, const Resources& growth) {
  App& app = *grant.seat->app;
  const bool grows = growth != Resources();
  Ask row{.key = {grant.ask.key.priority, 0, grant.sequence},
          .size = growth,
          .count = grows ? 1 : 0,
          .relax_locality = false,
          .pool = grant.seat->pool->index};
  app.asks.Set(row);
  row.location = grant.node->address;
  app.asks.Set(row);
  if (grows) {
    app.growing[grant.sequence] = &grant;
  } else {
    app.growing.erase(grant.sequence);
  }
}

// Takes away its place among those that run. Readmit() must follow.
void Scheduler::Suspend(App& app) {
  Unseat(app);
  run_limits_.Leave(app);
  app.running = false;
}

// Behind those who wait for that place.
void Scheduler::Readmit(App& app) {
  Start(run_limits_.Refill(*app.queue, app.user));
  run_limits_.Enter(app);
  Reseat(app);
}

void Scheduler::JoinLine(const App& app) {
  if (!app.wants_master) return;
  app.queue->line.insert(PlaceOf(app), &app);
  ++waiting_for_masters_;
}

void Scheduler::LeaveLine(const App& app) {
  if (!app.wants_master) return;
  app.queue->line.erase(PlaceOf(app));
  --waiting_for_masters_;
}

// One that has a place among those that run, but no AM yet, may be waiting for a launcher to end.
// So it gives that place to a child.
void Scheduler::MakeWayForChildren() {
  if (run_limits_.held_children().empty()) return;
  std::vector<App*> unstarted = lines_.Tails();
  std::erase_if(unstarted, [](const App* app) { return !app->grants.empty(); });
  for (App* child : run_limits_.held_children()) {
    const std::vector<App*> leaving = run_limits_.InTheWayOf(*child, unstarted);
    if (leaving.empty()) continue;
    for (App* app : leaving) Suspend(*app);
    run_limits_.Leave(*child);
    run_limits_.Enter(*child);
    Start(std::array{child});
    for (App* app : leaving) Readmit(*app);
    return MakeWayForChildren();
  }
}

// Catches up with what has changed for AMs, and for all queues at once.
void Scheduler::Review() {
  if (reallot_at_ <= now_) Reallot();
  if (masters_changed_) MakeWayForChildren();
  const AdmissionGate::Wakeups wakeups = gate_->TakeWakeups();
  for (const App* head : wakeups.heads) lines_.Restart(*head);
  if (wakeups.all || masters_relaxed_) {
    lines_.Restart(Until::kLimitEases);
    ranking_.ReopenAll();
  }
  if (masters_changed_ && !holds_.for_masters().empty()) {
    holds_.DropIf(holds_.for_masters(),
                  [this](const Hold& hold) { return !placer_.IsWanted(hold); });
  }
  const auto has_opened = [this](const Pool& pool) {
    return pool.offered != Resources() && pool.all.size > 0 &&
           (!pool.fresh.empty() || pool.all_fresh || ranking_.scope(pool) != nullptr);
  };
  if (lines_.any_stopped(Until::kRoomIsFree) && std::ranges::any_of(nodes_.pools(), has_opened)) {
    lines_.Restart(Until::kRoomIsFree);
  }
  masters_relaxed_ = masters_changed_ = false;
}

Scheduler::Award Scheduler::Next(MakeGrant make) {
  while (true) {
    if (const auto berth = gangs_.Board())
      return Commit({berth->seat, berth->key, berth->node}, make);
    Review();
    // A label's own asks come before those that borrow its nodes.
    std::deque<Pool>& pools = nodes_.pools();
    for (Pool& pool : pools) {
      if (pool.index == Pool::kBorrowed || pool.all.size == 0) continue;
      if (const Placer::Choice choice = placer_.Choose(pool)) return Commit(choice, make);
    }
    if (Pool& borrowed = pools[Pool::kBorrowed]; borrowed.all.size > 0) {
      if (const Placer::Choice choice = placer_.Choose(borrowed)) return Commit(choice, make);
    }
    if (!holds_.Expire() && (unheard() != Resources() || !preemptor_.RunIfDue())) return {};
  }
}

Scheduler::Award Scheduler::Commit(const Placer::Choice& choice, MakeGrant make) {
  App& app = *choice.seat->app;
  Node& node = *choice.node;
  AskTable::Taken ask = app.asks.Take(choice.key, node.id, node.rack);
  if (choice.key.grows != 0) {
    Grant& grown = *app.growing.extract(choice.key.grows).mapped();
    grown.ask.size += ask.size;
    Book(grown, ask.size, 0);
    ranking_.Refresh(app);
    return {&grown, ask.size};
  }
  Grant& grant = make(app);
  grant = {
      .seat = choice.seat, .node = &node, .is_master = app.wants_master, .ask = std::move(ask)};
  List(app, grant);
  if (grant.is_master) {
    CancelAsks(app);
    gangs_.Berth(app);
    app.record.launched_at = now_;
    app.record.first_launched_at = std::min(app.record.first_launched_at, now_);
    gate_->OnChanged(app);
  } else if (!grant.ask.host.empty() || !grant.ask.rack.empty()) {
    // That may have been the last that it wanted there, or waited for.
    OnAsksChanged(app, app.locality_alarm != kNever);
  } else {
    ranking_.Refresh(app);
  }
  return {&grant};
}

void Scheduler::List(App& app, Grant& grant) {
  grant.app_slot = static_cast<int>(app.grants.size());
  grant.sequence = ++grants_made_;
  grant.since = app.record.last_active = now_;
  app.grants.push_back(&grant);
  grant.node->grants.push_back(&grant);
  Book(grant, grant.size(), 1);
}

// Adds `amount`, which may be negative, to every total that `grant` is part of.
void Scheduler::Book(Grant& grant, const Resources& amount, int containers) {
  Node& node = *grant.node;
  nodes_.AddUsed(node, amount);
  holds_.OnNodeChanged(node, amount);
  ranking_.Add(*grant.seat, {amount, containers, 0, grant.is_master});
  diagnosis_.NoteChange();
  if (!grant.is_master) return;
  node.masters += amount;
  gate_->OnNodeChanged(node);
  masters_changed_ = true;
  if (!Resources().FitsIn(amount)) masters_relaxed_ = true;
}

void Scheduler::Release(Grant& grant, bool ask_again) {
  Prefetch(grant.node, Node::kHotBytes);
  Prefetch(grant.seat);
  App& app = *grant.seat->app;
  Prefetch(&app, App::kHotBytes);
  Prefetch(&app.record);
  Prefetch(&grant.seat->user());
  if (grant.doomed_for != nullptr) Holds::Spare(grant);
  Prefetch(grant.node->grants.data());
  const bool was_growing = app.growing.contains(grant.sequence);
  if (was_growing) SetGrowth(grant, {});
  Book(grant, Resources() - grant.size(), -1);
  if (!grant.is_master)
    app.record.NoteEnded(grant.ask.key.priority, grant.size(), grant.since, now_);
  if (ask_again) {
    app.asks.Restore(grant.ask);
    AskIn(app, grant.ask.pool);
  }
  Unlist(grant);
  FollowUse(*grant.node);
  ask_again || was_growing ? OnAsksChanged(app) : ranking_.Refresh(app);
}

Resources Scheduler::Headroom(const App& app) const {
  Resources headroom;
  const bool has_asked = std::ranges::any_of(app.seats, &AppSeat::asked);
  for (const std::unique_ptr<AppSeat>& seat : app.seats) {
    const Pool& pool = *seat->pool;
    if (pool.index == Pool::kBorrowed || (has_asked && !seat->asked)) continue;
    // Where vcores are not scheduled there are always enough, but the number must fit the wire.
    const Resources free = Min(nodes_.Offered(pool, app.blacklist), pool.capacity);
    headroom += Min(Min(free, seat->leaf().RoomOnPath()), policy().Headroom(seat->user()));
  }
  return headroom;
}

Resources Scheduler::LargestContainer() const {
  const Sizing& sizes = sizing();
  return Min(sizes.maximum, Max(nodes_.LargestNode().value_or(sizes.maximum), sizes.minimum));
}

}  // namespace heddle::scheduler
