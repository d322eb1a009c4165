#include "cluster/applications.h"

#include <algorithm>

#include "cluster/asks.h"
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
  for (Ask& ask : asks) ask = {{}, ask.location, size, 1, ask.relax_locality};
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
  if (!submission.unmanaged) {
    RETURN_IF_ERROR(ShapeMasterAsks(submission.master_asks));
    RETURN_IF_ERROR(NormalizeAsks(state_, submission.master_asks));
  }
  if (submission.lifetime > kMaxLifetime) submission.lifetime.reset();
  submission.name = Truncate(submission.name, kMaxApplicationNameBytes);
  submission.type = Truncate(submission.type, kMaxTypeBytes);
  submission.priority = std::min(submission.priority, settings.max_priority);
  if (submission.max_attempts <= 0) submission.max_attempts = settings.default_max_attempts;
  submission.max_attempts = std::min(submission.max_attempts, settings.global_max_attempts);
  return {};
}

Status Applications::Submit(Submission submission) {
  const ApplicationId id = submission.id;
  if (state_.applications.contains(id)) return {};
  RETURN_IF_ERROR(Normalize(submission));
  const int limit = state_.settings.max_active_applications;
  if (std::ssize(state_.applications) - std::ssize(state_.completed) >= limit) {
    return Error(Code::kFailed, "{} applications are active, which is the limit that {} sets",
                 limit, keys::kMaxActiveApplications.name);
  }
  ASSIGN_OR_RETURN(
      scheduler::App* const claim,
      state_.scheduler.AddApp(id, submission.queue, submission.user, submission.priority));
  // An AM that is larger than its queue would wait for ever.
  for (const scheduler::Queue* queue = claim->parent; queue != nullptr; queue = queue->parent) {
    if (submission.unmanaged || submission.master_asks[0].size.FitsIn(queue->maximum)) continue;
    state_.scheduler.RemoveApp(*claim);
    const ResourceTypes& types = state_.settings.types;
    return Error(Code::kInvalid, "The AM needs {}, but the maximum of queue {} is {}",
                 types.Describe(submission.master_asks[0].size), queue->path,
                 types.Describe(queue->maximum));
  }

  const Time deadline = submission.lifetime ? state_.now + *submission.lifetime : kNever;
  if (deadline != kNever) state_.lifetimes.emplace(deadline, id);
  Application& application = state_.applications[id];
  application = {.submission = std::move(submission),
                 .queue = claim->parent,
                 .claim = claim,
                 .submit_time = state_.wall_time(),
                 .deadline = deadline};
  life_cycle_.StartAttempt(application);
  return {};
}

Status Applications::Kill(const ApplicationId& id, const std::string& user,
                          const std::string& reason) {
  ASSIGN_OR_RETURN(Application* const application, state_.FindApplication(id));
  life_cycle_.Kill(*application, fmt::format("Application {} was killed by user {}{}{}", id, user,
                                             reason.empty() ? "" : ": ", reason));
  return {};
}

Status Applications::FailAttempt(const AttemptId& id, const std::string& user) {
  ASSIGN_OR_RETURN(const Attempt* attempt, state_.FindAttempt(id));
  if (attempt->state >= AttemptState::kFinishing) return {};
  life_cycle_.FailAttempt(state_.applications.at(id.application),
                          fmt::format("Attempt failed by user {}.", user), true);
  return {};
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
