#include "scheduler/queues/run_limits.h"

#include "scheduler/queues/shares.h"

namespace heddle::scheduler {
namespace {

bool IsAtLimit(const Queue& queue) { return queue.running >= queue.spec->max_running.value; }

}  // namespace

const Queue* RunLimits::FullQueue(const App& app) {
  const Queue* queue = app.queue;
  while (queue != nullptr && !IsAtLimit(*queue)) queue = queue->parent;
  return queue;
}

bool RunLimits::IsFull(const std::string& user) const {
  return users_.at(user).running >= queues_.policy().rules().MaxRunningOf(user).value;
}

void RunLimits::Enter(App& app) {
  ++users_[app.user].applications;
  if (app.running) return Count(app, 1);
  TryToRun(app);
}

bool RunLimits::TryToRun(App& app) {
  const Queue* full = FullQueue(app);
  app.running = full == nullptr && !IsFull(app.user);
  if (app.running) {
    Count(app, 1);
  } else {
    (full == nullptr ? users_[app.user].line : queue_lines_[full]).insert(&app);
    held_by_[&app] = full;
  }
  return app.running;
}

void RunLimits::Count(const App& app, int change) {
  users_[app.user].running += change;
  for (Queue* queue = app.queue; queue != nullptr; queue = queue->parent) {
    const bool was_idle = queue->running == 0;
    queue->running += change;
    if (queue->parent != nullptr && (was_idle || queue->running == 0)) {
      ForgetCurrentShares(*queue->parent);
    }
  }
}

void RunLimits::StepOutOfLine(App& app) {
  const Queue* queue = held_by_.extract(&app).mapped();
  Line& line = queue == nullptr ? users_[app.user].line : queue_lines_[queue];
  line.erase(&app);
  if (queue != nullptr && line.empty()) queue_lines_.erase(queue);
}

void RunLimits::Leave(App& app) {
  app.running ? Count(app, -1) : StepOutOfLine(app);
  if (--users_[app.user].applications == 0) users_.erase(app.user);
}

std::vector<App*> RunLimits::Refill(const Queue& leaf, const std::string& user) {
  std::vector<App*> started;
  while (!held_by_.empty()) {
    // The earliest of those who stand at a limit that now has room.
    App* next = nullptr;
    const auto consider = [&](const Line& line) {
      if (!line.empty() && (next == nullptr || Earlier()(*line.begin(), next)))
        next = *line.begin();
    };
    if (users_.contains(user) && !IsFull(user)) consider(users_[user].line);
    for (const Queue* queue = &leaf; queue != nullptr; queue = queue->parent) {
      const auto line = queue_lines_.find(queue);
      if (line != queue_lines_.end() && !IsAtLimit(*queue)) consider(line->second);
    }
    if (next == nullptr) break;
    StepOutOfLine(*next);
    if (TryToRun(*next)) started.push_back(next);
  }
  return started;
}

std::vector<App*> RunLimits::Reconsider() {
  Line waiting;
  for (const auto& [app, queue] : held_by_) waiting.insert(app);
  std::vector<App*> started;
  for (App* app : waiting) {
    StepOutOfLine(*app);
    if (TryToRun(*app)) started.push_back(app);
  }
  return started;
}

std::optional<WaitReason> RunLimits::Refusal(const App& app) const {
  if (const Queue* full = FullQueue(app)) {
    return WaitReason{.kind = WaitReason::Kind::kQueueRunning,
                      .queue = full->path,
                      .setting = full->spec->max_running.setting,
                      .count = full->running,
                      .count_limit = full->spec->max_running.value};
  }
  if (!IsFull(app.user)) return std::nullopt;
  const Limit<int>& limit = queues_.policy().rules().MaxRunningOf(app.user);
  return WaitReason{.kind = WaitReason::Kind::kUserRunning,
                    .user = app.user,
                    .setting = limit.setting,
                    .count = users_.at(app.user).running,
                    .count_limit = limit.value};
}

}  // namespace heddle::scheduler
