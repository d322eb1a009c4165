#include "cluster/life_cycle.h"

#include <algorithm>

#include "common/text.h"

namespace heddle::cluster {
namespace {

bool IsClustersFault(int exit_status) {
  return exit_status == ContainerExit::kAborted || exit_status == ContainerExit::kDisksFailed ||
         exit_status == ContainerExit::kPreempted ||
         exit_status == ContainerExit::kStoppedByManager;
}

}  // namespace

void LifeCycle::StartAttempt(Application& application, Duration delay) {
  const AttemptId id{application.id(), static_cast<int32_t>(application.attempts.size() + 1)};
  application.attempts.push_back({{.id = id, .start_time = state_.wall_time()}});
  // Containers that were kept may have ended unheard of.
  std::vector<EndedContainer> ended = std::move(application.mailbox.ended);
  if (!application.submission.keep_containers) ended.clear();
  application.mailbox = {.last_granted = state_.BeforeFirstContainer(id),
                         .ended = std::move(ended)};
  state_.NoteUnsaved(application.id());

  if (application.submission.unmanaged) {
    application.attempt().state = AttemptState::kLaunched;
    state_.silent_masters.Renew(application.id(), state_.now);
  } else if (delay > Duration()) {
    state_.SetAlarm(application, state_.now + delay);
  } else {
    AskForMaster(application);
  }
  SetState(application, ApplicationState::kAccepted);
}

void LifeCycle::AskForMaster(Application& application) {
  suspects_.SteerMaster(application);
  state_.scheduler.AskForMaster(*application.claim, application.submission.master_asks);
}

void LifeCycle::UndoLaunch(Application& application) {
  Attempt& attempt = application.attempt();
  attempt.state = AttemptState::kScheduled;
  attempt.master.reset();
  state_.silent_masters.Erase(application.id());
  state_.NoteUnsaved(application.id());
  AskForMaster(application);
}

void LifeCycle::GrantAll() {
  while (Container* container = containers_.GrantNext()) {
    if (!container->is_master) continue;
    Application& application = *container->application;
    application.attempt().master = container->id;
    application.attempt().master_node = *container->node_name;
    state_.NoteUnsaved(application.id());
    application.attempt().state = AttemptState::kLaunched;
    if (application.launch_time == Time()) application.launch_time = state_.wall_time();
    state_.silent_masters.Renew(application.id(), state_.now);
    const bool is_gang = application.claim->profile.gang.has_value();
    state_.SetAlarm(application, is_gang ? state_.now + state_.settings.gang_timeout : kNever);
    containers_.Start(*container, application.submission.master_launch);
  }
  for (const ApplicationId& id : state_.scheduler.TakeWarned()) {
    Application& application = state_.applications.at(id);
    application.mailbox.warned = true;
    state_.Notify(application);
  }
}

void LifeCycle::Preempt() {
  const std::string why = "Container preempted by scheduler";
  while (scheduler::Grant* victim = state_.scheduler.NextVictim()) {
    auto& container = static_cast<Container&>(*victim);
    state_.effects.emplace_back(effect::Notice{
        fmt::format("{} of {} is preempted", container.id, container.application->queue)});
    Preemptions& lost = container.application->preempted;
    ++(container.is_master ? lost.masters : lost.tasks);
    lost.size += container.size();
    lost.seconds += container.size().Times(Seconds(state_.now - container.since));
    ++state_.preemptions;
    containers_.Stop(container, why);
    EndContainer(container, {ContainerExit::kPreempted, why});
  }
}

void LifeCycle::MarkRegistered(Application& application, MasterEndpoint endpoint) {
  application.attempt().state = AttemptState::kRunning;
  application.attempt().endpoint = std::move(endpoint);
  application.diagnostics.clear();
  state_.scheduler.NoteRegistered(*application.claim);
  suspects_.OnRegistered(application);
  SetState(application, ApplicationState::kRunning);
}

void LifeCycle::Finish(Application& application, FinalStatus verdict,
                       const std::string& diagnostics) {
  Attempt& attempt = application.attempt();
  attempt.state = AttemptState::kFinishing;
  attempt.progress = 1;
  attempt.diagnostics = Truncate(diagnostics, kMaxDiagnosticsBytes);
  Conclude(application, ApplicationState::kFinished, verdict, diagnostics);
  state_.scheduler.CancelAsks(*application.claim);
  state_.Notify(application);
  if (application.submission.unmanaged) EndFinishedAttempt(application);
}

void LifeCycle::EndFinishedAttempt(Application& application) {
  EndAttempt(application, AttemptState::kFinished, Ending::kStopAll);
  Retire(application);
}

void LifeCycle::FailAttempt(Application& application, const std::string& why,
                            bool counts_as_failure) {
  Attempt& attempt = application.attempt();
  if (attempt.state == AttemptState::kFinishing) return EndFinishedAttempt(application);
  attempt.diagnostics = Truncate(why, kMaxDiagnosticsBytes);
  attempt.finish_time = state_.wall_time();
  attempt.counts_as_failure = counts_as_failure;
  const bool retry = MayRetry(application);
  EndAttempt(
      application, AttemptState::kFailed,
      retry && application.submission.keep_containers ? Ending::kKeepTasks : Ending::kStopAll);
  if (retry) return StartAttempt(application);

  const size_t attempts = application.attempts.size();
  Conclude(application, ApplicationState::kFailed, FinalStatus::kFailed,
           fmt::format("Application {} failed {} time{} due to {}", application.id(), attempts,
                       attempts == 1 ? "" : "s", why));
  Retire(application);
}

bool LifeCycle::MayRetry(const Application& application) const {
  const Submission& submission = application.submission;
  // With one attempt, the user has said that running twice is not safe, whatever the cause.
  if (submission.unmanaged || submission.max_attempts == 1) return false;
  const auto counts = [&](const Attempt& attempt) {
    return attempt.counts_as_failure && state_.wall_time() - attempt.finish_time <
                                            submission.failure_window.value_or(Duration::max());
  };
  return std::ranges::count_if(application.attempts, counts) < submission.max_attempts;
}

void LifeCycle::Requeue(Application& application, const std::string& why, Duration delay) {
  ++application.requeues;
  application.diagnostics = application.attempt().diagnostics =
      fmt::format("Requeued{}. {}",
                  delay > Duration() ? fmt::format(", to wait {:g} s", Seconds(delay)) : "", why);
  EndAttempt(application, AttemptState::kFailed, Ending::kKillAll);
  state_.scheduler.StepBack(*application.claim);
  StartAttempt(application, delay);
}

void LifeCycle::Fail(Application& application, const std::string& why) {
  application.attempt().diagnostics = why;
  EndAttempt(application, AttemptState::kFailed, Ending::kStopAll);
  Conclude(application, ApplicationState::kFailed, FinalStatus::kFailed, why);
  Retire(application);
}

void LifeCycle::Abandon(Application& application, const std::string& why) {
  const bool has_verdict = HasEnded(application.state);
  application.attempt().state = has_verdict ? AttemptState::kFinished : AttemptState::kFailed;
  application.attempt().finish_time = state_.wall_time();
  if (!has_verdict) Conclude(application, ApplicationState::kFailed, FinalStatus::kFailed, why);
  Archive(application);
}

void LifeCycle::Kill(Application& application, const std::string& why) {
  if (HasEnded(application.state)) return;
  application.attempt().diagnostics = Truncate(why, kMaxDiagnosticsBytes);
  EndAttempt(application, AttemptState::kKilled, Ending::kStopAll);
  Conclude(application, ApplicationState::kKilled, FinalStatus::kKilled, why);
  Retire(application);
}

void LifeCycle::EndContainer(Container& container, ContainerExit exit) {
  suspects_.OnExit(container, exit.status);
  if (!container.is_master) return containers_.Remove(container, std::move(exit));
  Application& application = *container.application;
  containers_.Remove(container, {exit.status});
  OnMasterExit(application, exit);
}

void LifeCycle::OnMasterExit(Application& application, const ContainerExit& exit) {
  FailAttempt(application,
              fmt::format("AM Container for {} exited with exitCode: {}\n{}",
                          application.attempt().id, exit.status,
                          exit.status == 0 ? "It did not unregister first." : exit.diagnostics),
              !IsClustersFault(exit.status));
}

void LifeCycle::AbortContainer(Container& container, const std::string& why) {
  containers_.Stop(container, why);
  EndContainer(container, {ContainerExit::kAborted, why});
}

void LifeCycle::EndAttempt(Application& application, AttemptState end, Ending ending) {
  application.attempt().state = end;
  application.attempt().finish_time = state_.wall_time();
  state_.scheduler.EndAttempt(*application.claim);
  state_.silent_masters.Erase(application.id());
  state_.SetAlarm(application, kNever);
  state_.standstill.members.erase(application.id());
  state_.Notify(application);

  const std::string why = "Container of a completed application attempt";
  application.mailbox.granted.clear();
  for (Container* each : application.Containers()) {
    Container& container = *each;
    const bool runs_task = container.stage == Container::Stage::kStarted && !container.is_master;
    if (ending == Ending::kKeepTasks && runs_task) continue;
    containers_.Stop(container, why, /*at_once=*/ending == Ending::kKillAll);
    containers_.Discard(container);
  }
}

void LifeCycle::SetState(Application& application, ApplicationState state) {
  application.state = state;
  state_.effects.emplace_back(
      effect::ApplicationChanged{application.id(), state, application.diagnostics});
}

void LifeCycle::Conclude(Application& application, ApplicationState state, FinalStatus status,
                         const std::string& diagnostics) {
  application.final_status = status;
  application.diagnostics = Truncate(diagnostics, kMaxDiagnosticsBytes);
  application.finish_time = state_.wall_time();
  state_.lifetimes.erase({application.deadline, application.id()});
  state_.NoteUnsaved(application.id());
  ++state_.outcomes[application.queue][state];
  SetState(application, state);
}

void LifeCycle::Retire(Application& application) {
  application.record = application.claim->record;
  state_.scheduler.RemoveApp(*std::exchange(application.claim, nullptr));
  for (const NodeId& node : application.NodesUsed()) {
    state_.effects.emplace_back(effect::FinishApplication{node, application.id()});
  }
  state_.live_applications.erase(application.id());
  application.mailbox = {};
  application.failed_launches.clear();
  Archive(application);
}

void LifeCycle::Archive(Application& application) {
  state_.NoteUnsaved(application.id());
  application.submission.master_launch.reset();  // It holds the user's credentials.
  state_.completed.push_back(application.id());
}

void LifeCycle::ForgetOldApplications() {
  while (std::ssize(state_.completed) > state_.settings.max_completed_applications) {
    state_.NoteUnsaved(state_.completed.front());
    state_.applications.erase(state_.completed.front());
    state_.completed.pop_front();
  }
}

}  // namespace heddle::cluster
