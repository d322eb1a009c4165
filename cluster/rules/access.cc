#include "cluster/rules/access.h"

#include "common/keys.h"
#include "common/text.h"

namespace heddle::cluster {
namespace {

using scheduler::AccessList;
using scheduler::Queue;
using scheduler::QueueSpec;

template <typename Test>
bool AnyOnPath(const Queue* queue, const Test& test) {
  while (queue != nullptr && !test(*queue->spec)) queue = queue->parent;
  return queue != nullptr;
}

// An application may outlive its queue. Those above it still count.
const Queue& NearestQueue(const State& state, std::string_view path) {
  const Queue* queue = state.scheduler.queues().At(path);
  return queue != nullptr ? *queue : NearestQueue(state, path.substr(0, path.rfind('.')));
}

}  // namespace

bool MaySubmit(const Queue& queue, const User& user) {
  return AnyOnPath(&queue, [&](const QueueSpec& spec) { return spec.submitters.Allows(user); });
}

bool MayAdminister(const Queue& queue, const User& user) {
  return AnyOnPath(&queue,
                   [&](const QueueSpec& spec) { return spec.administrators.Empowers(user); });
}

bool IsBound(const State& state, const User& user) {
  return state.access.enabled || user.standing == Standing::kGuest;
}

Status CheckAdministrator(const AccessSettings& access, const User& user) {
  if (user.name == access.daemon_user || access.administrators.Empowers(user)) return {};
  return Error(Code::kForbidden, "User {} does not have permission: that takes a place in {}",
               user.name, keys::kAdministrators.name);
}

Status CheckQueueAdministrator(const State& state, std::string_view path, const User& user) {
  if (state.access.enabled && MayAdminister(NearestQueue(state, path), user)) return {};
  return CheckAdministrator(state.access, user);
}

Status CheckSubmitter(const State& state, const Queue& leaf, const User& user) {
  const bool in_force =
      state.access.enabled || state.scheduler.policy().rules().always_checks_submit;
  if (!in_force || MaySubmit(leaf, user) || MayAdminister(leaf, user)) return {};
  return Error(Code::kForbidden,
               "User {} does not have permission to submit to queue {}: no access control list of "
               "that queue, or of one above it, names the user or one of the user's groups",
               user.name, leaf.path);
}

std::string ByOrderOf(const User& user, const std::string& reason) {
  constexpr size_t kMaxReasonBytes = 1024;
  return fmt::format("by order of {}{}{}", user.name, reason.empty() ? "" : ", ",
                     Truncate(reason, kMaxReasonBytes));
}

Status CheckRight(const State& state, const Application& application, const User& user,
                  Right right) {
  const Submission& submission = application.submission;
  if (!IsBound(state, user) || user.name == submission.user.name) return {};
  const auto& own = right == Right::kView ? submission.access.view : submission.access.modify;
  if ((own && AccessList(*own).Allows(user)) || CheckAdministrator(state.access, user).ok() ||
      MayAdminister(NearestQueue(state, application.queue), user)) {
    return {};
  }
  return Error(Code::kForbidden, "User {} does not have permission to {} {}", user.name,
               right == Right::kView ? "view" : "modify", application.id());
}

}  // namespace heddle::cluster
