#include "scheduler/queues/run_limits.h"

#include <algorithm>

#include "scheduler/queues/shares.h"

namespace heddle::scheduler {
namespace {

// Launchers leave the last place to their children.
bool IsAtLimit(int running, int launchers, int limit, bool for_launcher) {
  return running >= limit || (for_launcher && launchers > 0 && launchers + 1 >= limit);
}

bool IsAtLimit(const Queue& queue, bool for_launcher) {
  return IsAtLimit(queue.running, queue.launchers, queue.spec->max_running.value, for_launcher);
}

}  // namespace

const Queue* RunLimits::FullQueue(const App& app) {
  const Queue* queue = app.queue;
  while (queue != nullptr && !IsAtLimit(*queue, app.is_launcher())) queue = queue->parent;
  return queue;
}

const Queue* RunLimits::HeldQueue(const App& app) const {
  const Queue* queue = held_queues_.empty() || app.parent != nullptr ? nullptr : app.queue;
  while (queue != nullptr && !held_queues_.contains(queue->path)) queue = queue->parent;
  return queue;
}

bool RunLimits::IsFull(const std::string& user, bool for_launcher) const {
  const int limit = queues_.policy().rules().MaxRunningOf(user).value;
  const auto account = users_.find(user);
  if (account == users_.end()) return limit <= 0;
  return IsAtLimit(account->second.running, account->second.launchers, limit, for_launcher);
}

void RunLimits::Enter(App& app) {
  ++users_[app.user].applications;
  if (app.running) return Count(app, 1);
  TryToRun(app);
}

bool RunLimits::TryToRun(App& app) {
  if (HeldQueue(app) != nullptr) {
    on_hold_.insert(&app);
    return false;
  }
  const Queue* full = FullQueue(app);
  app.running = full == nullptr && !IsFull(app.user, app.is_launcher());
  if (app.running) {
    Count(app, 1);
  } else {
    LineAt(full, app).insert(&app);
    held_by_[&app] = full;
    if (app.is_child()) held_children_.insert(&app);
  }
  return app.running;
}

RunLimits::Line& RunLimits::LineAt(const Queue* queue, const App& app) {
  return queue == nullptr ? users_[app.user].lines[app.is_launcher() ? 1 : 0]
                          : queue_lines_[{queue, app.is_launcher()}];
}

void RunLimits::Count(const App& app, int change) {
  const int launchers = app.is_launcher() ? change : 0;
  users_[app.user].running += change;
  users_[app.user].launchers += launchers;
  for (Queue* queue = app.queue; queue != nullptr; queue = queue->parent) {
    const bool was_idle = queue->running == 0;
    queue->running += change;
    queue->launchers += launchers;
    if (queue->parent != nullptr && (was_idle || queue->running == 0)) {
      ForgetCurrentShares(*queue->parent);
    }
  }
}

void RunLimits::StepOutOfLine(App& app) {
  if (on_hold_.erase(&app) > 0) return;
  const Queue* queue = held_by_.extract(&app).mapped();
  Line& line = LineAt(queue, app);
  line.erase(&app);
  held_children_.erase(&app);
  if (queue != nullptr && line.empty()) queue_lines_.erase({queue, app.is_launcher()});
}

void RunLimits::Leave(App& app) {
  app.running ? Count(app, -1) : StepOutOfLine(app);
  if (--users_[app.user].applications == 0) users_.erase(app.user);
}

App* RunLimits::NextInLine(const Queue& leaf, const std::string& user) const {
  App* next = nullptr;
  const auto consider = [&](const Line& line) {
    if (!line.empty() && (next == nullptr || Earlier()(*line.begin(), next))) next = *line.begin();
  };
  for (const bool launchers : {false, true}) {
    if (users_.contains(user) && !IsFull(user, launchers)) {
      consider(users_.at(user).lines[launchers ? 1 : 0]);
    }
    for (const Queue* queue = &leaf; queue != nullptr; queue = queue->parent) {
      const auto line = queue_lines_.find({queue, launchers});
      if (line != queue_lines_.end() && !IsAtLimit(*queue, launchers)) consider(line->second);
    }
  }
  return next;
}

std::vector<App*> RunLimits::Refill(const Queue& leaf, const std::string& user) {
  std::vector<App*> started;
  while (App* next = held_by_.empty() ? nullptr : NextInLine(leaf, user)) {
    StepOutOfLine(*next);
    if (TryToRun(*next)) started.push_back(next);
  }
  return started;
}

std::vector<App*> RunLimits::Reconsider() {
  Line waiting = on_hold_;
  for (const auto& [app, queue] : held_by_) waiting.insert(app);
  std::vector<App*> started;
  for (App* app : waiting) {
    StepOutOfLine(*app);
    if (TryToRun(*app)) started.push_back(app);
  }
  return started;
}

std::vector<App*> RunLimits::InTheWayOf(const App& child, std::span<App* const> running) const {
  std::vector<App*> leaving;
  // Returns whether there is room at one limit, if need be once one of those beneath it has left.
  const auto make_room = [&](int count, int launchers, int limit, const auto& is_beneath) {
    if (!IsAtLimit(count, launchers, limit, child.is_launcher())) return true;
    if (IsAtLimit(count - 1, launchers, limit, child.is_launcher())) return false;
    if (std::ranges::any_of(leaving, is_beneath)) return true;
    const auto found = std::ranges::find_if(running, is_beneath);
    if (found != running.end()) leaving.push_back(*found);
    return found != running.end();
  };
  for (const Queue* queue = child.queue; queue != nullptr; queue = queue->parent) {
    const auto is_beneath = [queue](const App* app) {
      return app->queue->seats[Pool::kUnlabelled]->IsWithin(*queue->seats[Pool::kUnlabelled]);
    };
    if (!make_room(queue->running, queue->launchers, queue->spec->max_running.value, is_beneath))
      return {};
  }
  const Account& account = users_.at(child.user);
  const int limit = queues_.policy().rules().MaxRunningOf(child.user).value;
  const auto is_users = [&child](const App* app) { return app->user == child.user; };
  return make_room(account.running, account.launchers, limit, is_users) ? leaving
                                                                        : std::vector<App*>();
}

std::optional<WaitReason> RunLimits::Refusal(const App& app) const {
  if (const Queue* held = HeldQueue(app)) {
    return WaitReason{.kind = WaitReason::Kind::kQueueHeld,
                      .queue = held->path,
                      .hold_reason = held_queues_.at(held->path)};
  }
  if (const Queue* full = FullQueue(app)) {
    return WaitReason{.kind = WaitReason::Kind::kQueueRunning,
                      .queue = full->path,
                      .setting = full->spec->max_running.setting,
                      .count = full->running,
                      .count_limit = full->spec->max_running.value};
  }
  if (!IsFull(app.user, app.is_launcher())) return std::nullopt;
  const Limit<int>& limit = queues_.policy().rules().MaxRunningOf(app.user);
  return WaitReason{.kind = WaitReason::Kind::kUserRunning,
                    .user = app.user,
                    .setting = limit.setting,
                    .count = users_.contains(app.user) ? users_.at(app.user).running : 0,
                    .count_limit = limit.value};
}

}  // namespace heddle::scheduler
