#include "cluster/applications.h"

#include <algorithm>

#include "cluster/reports/reports.h"
#include "cluster/rules/access.h"
#include "cluster/rules/asks.h"
#include "cluster/rules/queue_rules.h"
#include "cluster/rules/tags.h"
#include "common/keys.h"
#include "common/text.h"

namespace heddle::cluster {
namespace {

// These three are Hadoop's.
constexpr size_t kMaxTypeBytes = 20;
constexpr size_t kMaxTags = 10;
constexpr size_t kMaxTagBytes = 100;

constexpr size_t kMaxApplicationNameBytes = 64 << 10;  // Hive puts whole queries there.
constexpr std::chrono::years kMaxLifetime{100};

Status CheckTags(const std::set<std::string>& tags) {
  if (tags.size() > kMaxTags) {
    return Error(Code::kInvalid, "{} tags are more than the {} allowed", tags.size(), kMaxTags);
  }
  const auto printable = [](char byte) { return byte >= ' ' && byte <= '~'; };
  for (const std::string& tag : tags) {
    if (tag.size() > kMaxTagBytes || !std::ranges::all_of(tag, printable)) {
      return Error(Code::kInvalid, "The tag '{}' is not {} or fewer printable ASCII characters",
                   Truncate(tag, 2 * kMaxTagBytes), kMaxTagBytes);
    }
  }
  return {};
}

// The "*" row gives the size. The others only say where.
Status ShapeMasterAsks(std::vector<Ask>& asks) {
  if (std::ranges::count(asks, scheduler::kAnywhere, &Ask::location) != 1) {
    return {Code::kInvalidResourceRequest,
            "Invalid resource request: the AM needs one size, in exactly one request for '*'"};
  }
  const Resources size = std::ranges::find(asks, scheduler::kAnywhere, &Ask::location)->size;
  for (Ask& ask : asks) {
    ask = {{}, ask.location, size, 1, ask.relax_locality, ask.label};
    if (ask.label && Trim(*ask.label).empty()) ask.label.reset();
  }
  std::ranges::stable_partition(
      asks, [](const Ask& ask) { return ask.location == scheduler::kAnywhere; });
  return {};
}

}  // namespace

ApplicationId Applications::NewId() {
  // A client may have made up an id that was yet to be issued.
  while (true) {
    const ApplicationId id{EpochMs(state_.start_time), ++state_.last_application_number};
    if (!state_.applications.contains(id)) return id;
  }
}

Status Applications::Normalize(Submission& submission) const {
  const Settings& settings = state_.settings;
  if (submission.id.cluster_timestamp_ms < 0 || submission.id.number < 0) {
    return Error(Code::kInvalid, "{} is not an application id", submission.id);
  }
  RETURN_IF_ERROR(CheckTags(submission.tags));
  if (submission.lifetime && *submission.lifetime <= Duration::zero()) {
    return {Code::kInvalid, "An application's lifetime must be above zero"};
  }
  if (!submission.unmanaged) RETURN_IF_ERROR(ShapeMasterAsks(submission.master_asks));
  submission.label = Truncate(Trim(submission.label), kMaxNameBytes);
  submission.name = Truncate(submission.name, kMaxApplicationNameBytes);
  submission.type = Truncate(submission.type, kMaxTypeBytes);
  if (submission.max_attempts <= 0) submission.max_attempts = settings.default_max_attempts;
  submission.max_attempts = std::min(submission.max_attempts, settings.global_max_attempts);
  return {};
}

Status Applications::FitToQueue(Submission& submission, const scheduler::Queue& leaf) {
  RETURN_IF_ERROR(CheckSubmitter(state_, leaf, submission.user));
  RETURN_IF_ERROR(CheckEntry(leaf, submission.user.name));
  ASSIGN_OR_RETURN(submission.priority,
                   PriorityIn(state_, leaf, submission.user, submission.priority));
  submission.lifetime = LifetimeIn(leaf, submission.lifetime);
  return FitMasterAsks(submission, leaf);
}

Status Applications::FitMasterAsks(Submission& submission, const scheduler::Queue& leaf) {
  if (submission.unmanaged) return {};
  const std::string& master_label = state_.settings.master_label;
  RETURN_IF_ERROR(NormalizeAsks(state_, leaf,
                                master_label.empty() ? submission.label : master_label,
                                submission.master_asks));
  return CheckFitsQueues(state_, leaf, submission.master_asks[0], "The AM");
}

Status Applications::Submit(Submission submission) {
  const ApplicationId id = submission.id;
  if (!state_.store_fault.ok()) return {Code::kFailed, state_.store_fault.message()};
  if (state_.applications.contains(id)) return {};
  RETURN_IF_ERROR(Normalize(submission));
  const int limit = state_.settings.max_active_applications;
  if (std::ssize(state_.applications) - std::ssize(state_.completed) >= limit) {
    return Error(Code::kFailed, "{} applications are active, which is the limit that {} sets",
                 limit, keys::kMaxActiveApplications.name);
  }
  const scheduler::Policy& policy = state_.scheduler.policy();
  scheduler::QueueTree& queues = state_.scheduler.queues();
  if (const auto& most = policy.rules().max_applications; queues.root().app_count >= most.value) {
    return Error(Code::kFailed, "{} applications are active, which is the limit that {} sets",
                 most.value, most.setting);
  }
  ASSIGN_OR_RETURN(const std::string path,
                   policy.Place({submission.user, submission.queue, submission.name}, queues));
  ASSIGN_OR_RETURN(scheduler::Queue* const leaf, queues.Obtain(path));
  const Status refusal = FitToQueue(submission, *leaf);
  Result<Declarations> declared = refusal.ok() ? ReadTags(state_, submission, *leaf) : refusal;
  if (!declared.ok()) {
    queues.Sweep(*leaf);
    return declared.status();
  }

  Application& application = state_.applications[id];
  application.priority = submission.priority.value_or(0);
  application.submission = std::move(submission);
  application.submit_time = state_.wall_time();
  Enroll(application, *leaf, std::move(*declared));
  if (state_.unsaved) state_.unsaved->submitted.push_back(id);
  life_cycle_.StartAttempt(application);
  return {};
}

void Applications::Enroll(Application& application, scheduler::Queue& leaf, Declarations declared) {
  const User& user = application.submission.user;
  scheduler::App* parent = FindParent(declared.profile, user);
  application.queue = leaf.path;
  application.claim = &state_.scheduler.AddApp(
      application.id(), leaf, user.name, application.priority, std::move(declared.profile), parent);
  application.claim->owner = state_.live_applications[application.id()] = &application;
  SetLifetime(application, application.submission.lifetime);
  application.start_within = StartDeadlineIn(state_, leaf, declared.start_within);
  if (application.start_within && application.start_within < kMaxLifetime &&
      application.launch_time == Time()) {
    state_.SetAlarm(application,
                    application.submit_time + *application.start_within - state_.wall_clock_lead);
  }
}

// Its own, or if that has gone, where a job that names none would go.
Result<scheduler::Queue*> Applications::QueueToRestoreIn(const Application& application) {
  scheduler::QueueTree& queues = state_.scheduler.queues();
  Result<scheduler::Queue*> own = queues.Obtain(application.queue);
  if (own.ok()) return own;
  const Submission& submission = application.submission;
  const Result<std::string> path =
      state_.scheduler.policy().Place({submission.user, "", submission.name}, queues);
  Result<scheduler::Queue*> other = path.ok() ? queues.Obtain(*path) : path.status();
  if (!other.ok() || !CheckSubmitter(state_, **other, submission.user).ok()) return own;
  state_.effects.emplace_back(effect::Notice{fmt::format(
      "{} moves to {}, as its queue {} has gone", application.id(), *path, application.queue)});
  state_.NoteUnsaved(application.id());
  return other;
}

void Applications::Restore(Application& application, Status obstacle) {
  Submission& submission = application.submission;
  Attempt& attempt = application.attempt();
  const auto abandon = [&](const Status& why) {
    life_cycle_.Abandon(application,
                        why.In("It cannot go on after the ResourceManager's restart").message());
  };
  const Result<scheduler::Queue*> leaf = QueueToRestoreIn(application);
  if (!leaf.ok()) return abandon(leaf.status());
  if (obstacle.ok()) obstacle = FitMasterAsks(submission, **leaf);
  Result<Declarations> declared = obstacle.ok() ? ReadTags(state_, submission, **leaf) : obstacle;
  if (!declared.ok()) {
    if (attempt.state == AttemptState::kScheduled) return abandon(declared.status());
    // The AM that it has may run on, but it can have no other.
    submission.max_attempts = 1;
    declared = Declarations{{submission.type, submission.name}};
  }
  if (HasEnded(application.state)) submission.lifetime.reset();
  Enroll(application, **leaf, std::move(*declared));
  application.claim->record = application.record;
  application.has_done_work = application.launch_time != Time();  // For all that is known.
  application.mailbox.last_granted = state_.BeforeFirstContainer(attempt.id);
  if (application.MayHoldContainers()) state_.scheduler.Resume(*application.claim);
  if (attempt.state == AttemptState::kScheduled) return life_cycle_.AskForMaster(application);
  state_.silent_masters.Renew(application.id(), state_.now);
  if (attempt.state != AttemptState::kRunning) return;
  // Its AM must register again.
  attempt.state = AttemptState::kLaunched;
  application.state = ApplicationState::kAccepted;
}

void Applications::Withdraw(std::span<const ApplicationId> ids, const std::string& why) {
  for (const ApplicationId& id : ids) {
    const auto found = state_.live_applications.find(id);
    if (found == state_.live_applications.end() || HasEnded(found->second->state)) continue;
    life_cycle_.Fail(*found->second, why);
  }
}

Status Applications::Tether(const ApplicationId& id, const User& user) {
  ASSIGN_OR_RETURN(Application* const application, FindToModify(id, user));
  if (!std::exchange(application->is_tethered, true)) state_.NoteUnsaved(id);
  return {};
}

// A child goes ahead of others, so the claim to be one counts only if it is plausible.
scheduler::App* Applications::FindParent(scheduler::Profile& profile, const User& user) {
  const auto found = state_.live_applications.find(profile.parent.value_or(ApplicationId()));
  if (!profile.parent || found == state_.live_applications.end() ||
      found->second->submission.user.name != user.name || found->second->claim->wants_master) {
    profile.parent.reset();
    return nullptr;
  }
  found->second->has_done_work = true;
  return found->second->claim;
}

void Applications::SetLifetime(Application& application, std::optional<Duration> lifetime) {
  state_.lifetimes.erase({std::exchange(application.deadline, kNever), application.id()});
  application.submission.lifetime = lifetime > kMaxLifetime ? std::nullopt : lifetime;
  if (!application.submission.lifetime) return;
  application.deadline = application.submit_time + *lifetime - state_.wall_clock_lead;
  state_.lifetimes.emplace(application.deadline, application.id());
}

Result<Application*> Applications::FindToModify(const ApplicationId& id, const User& user) {
  ASSIGN_OR_RETURN(Application* const application, state_.FindApplication(id));
  RETURN_IF_ERROR(CheckRight(state_, *application, user, Right::kModify));
  return application;
}

Status Applications::Kill(const ApplicationId& id, const User& user, const std::string& reason) {
  ASSIGN_OR_RETURN(Application* const application, FindToModify(id, user));
  life_cycle_.Kill(*application, fmt::format("Application {} was killed by user {}{}{}", id,
                                             user.name, reason.empty() ? "" : ": ", reason));
  return state_.Confirm();
}

Status Applications::FailAttempt(const AttemptId& id, const User& user) {
  ASSIGN_OR_RETURN(const Attempt* attempt, state_.FindAttempt(id));
  ASSIGN_OR_RETURN(Application* const application, FindToModify(id.application, user));
  if (attempt->state >= AttemptState::kFinishing) return state_.Confirm();
  life_cycle_.FailAttempt(*application, fmt::format("Attempt failed by user {}.", user.name), true);
  return {};
}

Status Applications::Move(const ApplicationId& id, const User& user, const std::string& queue) {
  ASSIGN_OR_RETURN(Application* const application, FindToModify(id, user));
  if (HasEnded(application->state)) return Error(Code::kFailed, "{} has ended", id);
  const scheduler::QueueTree& queues = state_.scheduler.queues();
  ASSIGN_OR_RETURN(const std::string path, queues.Expand(Trim(queue)));
  scheduler::Queue* leaf = queues.At(path);
  if (leaf == nullptr) {
    return Error(Code::kInvalid, "The queue {} does not exist", Truncate(path, kMaxNameBytes));
  }
  if (leaf == application->claim->queue) return state_.Confirm();
  RETURN_IF_ERROR(queues.CheckLeaf(path));
  RETURN_IF_ERROR(CheckSubmitter(state_, *leaf, user));
  RETURN_IF_ERROR(CheckEntry(*leaf, application->submission.user.name));
  RETURN_IF_ERROR(CheckMove(state_, *application, *leaf));
  state_.scheduler.Move(*application->claim, *leaf);
  application->queue = path;
  state_.NoteUnsaved(id);
  return {};
}

Result<int> Applications::SetPriority(const ApplicationId& id, const User& user, int priority) {
  ASSIGN_OR_RETURN(Application* const application, FindToModify(id, user));
  if (HasEnded(application->state)) return application->priority;
  ASSIGN_OR_RETURN(application->priority,
                   PriorityIn(state_, *application->claim->queue, user, priority));
  state_.scheduler.SetPriority(*application->claim, application->priority);
  state_.NoteUnsaved(id);
  return application->priority;
}

Result<Time> Applications::SetExpiry(const ApplicationId& id, const User& user, Time expiry) {
  ASSIGN_OR_RETURN(Application* const application, FindToModify(id, user));
  if (HasEnded(application->state)) return expiry;
  if (expiry <= state_.wall_time()) return Status(Code::kInvalid, "That time has passed already");
  const std::optional<Duration> lifetime =
      LifetimeIn(*application->claim->queue, expiry - application->submit_time);
  SetLifetime(*application, lifetime);
  state_.NoteUnsaved(id);
  return application->submit_time + *lifetime;
}

Result<ContainerInfo> Applications::FindToSignal(const ContainerId& id, const User& user) {
  RETURN_IF_ERROR(FindToModify(id.application(), user).status());
  return Reports(state_, nullptr).OfContainer(id);
}

void Applications::Expire() {
  while (next_deadline() <= state_.now) {
    Application& application = state_.applications.at(state_.lifetimes.begin()->second);
    const Duration lifetime = *application.submission.lifetime;
    life_cycle_.Kill(application,
                     fmt::format("Application is killed by ResourceManager as it has exceeded its "
                                 "lifetime of {} s.",
                                 std::chrono::floor<std::chrono::seconds>(lifetime).count()));
  }
}

Time Applications::next_deadline() const {
  return state_.lifetimes.empty() ? kNever : state_.lifetimes.begin()->first;
}

}  // namespace heddle::cluster
