#include "cluster/state.h"

#include <algorithm>

namespace heddle::cluster {

std::vector<ContainerId> Node::Containers() const {
  std::vector<ContainerId> ids;
  if (room == nullptr) return ids;
  for (const scheduler::Grant* grant : room->grants)
    ids.push_back(static_cast<const Container*>(grant)->id);
  std::ranges::sort(ids);
  return ids;
}

ContainerInfo Container::Info() const {
  return {.id = id,
          .node = node_name,
          .user = application->submission.user.name,
          .size = size(),
          .key = ask.key,
          .is_master = is_master,
          .created = created,
          .label = *label,
          .version = version,
          .standing = application->submission.user.standing};
}

Stint Container::Span(Time end, int exit_status) const {
  const auto narrow = [](int64_t amount) {
    return static_cast<int32_t>(std::min<int64_t>(amount, INT32_MAX));
  };
  return {id.number,
          id.attempt.number,
          exit_status,
          node_name,
          created,
          end,
          narrow(size().memory_mb()),
          narrow(size().vcores())};
}

std::vector<Container*> Application::Containers() const {
  std::vector<Container*> containers;
  if (claim == nullptr) return containers;
  for (scheduler::Grant* grant : claim->grants)
    containers.push_back(static_cast<Container*>(grant));
  std::ranges::sort(containers, {}, &Container::id);
  return containers;
}

std::set<NodeId> Application::NodesUsed() const {
  std::set<NodeId> ids;
  for (const NodeName* name : nodes_used) ids.insert(*name);
  return ids;
}

bool Application::MayHoldContainers() const {
  return attempt().state != AttemptState::kScheduled ||
         (submission.keep_containers && attempts.size() > 1);
}

State::State(Settings settings, Time start_time)
    : settings(std::move(settings)),
      start_time(start_time),
      now(start_time),
      access(this->settings.access),
      start_deadlines(this->settings.start_deadlines),
      scheduler(this->settings.policy, this->settings.node_choice,
                this->settings.admission.make_gate, now),
      silent_masters(this->settings.master_expiry),
      silent_nodes(this->settings.node_expiry) {}

Result<const Application*> State::FindApplication(const ApplicationId& id) const {
  const auto found = applications.find(id);
  if (found != applications.end()) return &found->second;
  return Error(Code::kApplicationNotFound,
               "Application {} is unknown: it was not submitted to this ResourceManager, or it "
               "ended long ago",
               id);
}

Result<Application*> State::FindApplication(const ApplicationId& id) {
  ASSIGN_OR_RETURN(const Application* found, std::as_const(*this).FindApplication(id));
  return const_cast<Application*>(found);
}

Result<const Attempt*> State::FindAttempt(const AttemptId& id) const {
  ASSIGN_OR_RETURN(const Application* application, FindApplication(id.application));
  if (id.number < 1 || id.number > std::ssize(application->attempts)) {
    return Error(Code::kAttemptNotFound, "There is no attempt {}", id);
  }
  return &application->attempts[id.number - 1];
}

Container* State::FindContainer(const ContainerId& id) {
  return const_cast<Container*>(containers.Find(id));
}

Application* State::FindHeir(const ContainerId& id) {
  const auto found = live_applications.find(id.application());
  if (id.epoch() >= epoch || found == live_applications.end()) return nullptr;
  Application& application = *found->second;
  const Result<const Attempt*> attempt = FindAttempt(id.attempt);
  if (!attempt.ok() || (*attempt)->master == id || application.mailbox.accounted_for.contains(id)) {
    return nullptr;
  }
  const bool may_be_held =
      *attempt == &application.attempt() || application.submission.keep_containers;
  return may_be_held && application.MayHoldContainers() && application.claim->running ? &application
                                                                                      : nullptr;
}

ContainerId State::BeforeFirstContainer(const AttemptId& id) const {
  return {id, epoch << ContainerId::kSequenceBits};
}

void State::NoteUnsaved(const ApplicationId& id) {
  if (unsaved) unsaved->applications.insert(id);
}

void State::NoteUnsaved(const NodeId& id) {
  if (unsaved) unsaved->nodes.insert(id);
}

NodeReport State::Report(const Node& node) const {
  NodeReport report{node.id, node.name->http_address, node.rack, node.state, node.capacity};
  report.last_heard = node.last_heard;
  report.reason = node.reason;
  if (node.room == nullptr) return report;
  report.capacity = node.room->size;
  report.used = node.room->used;
  report.containers = static_cast<int>(node.room->grants.size());
  report.label = node.room->pool->label;
  if (node.state != NodeState::kDraining) return report;
  report.deadline = orders.at(node.id).deadline;
  report.shuffles = static_cast<int>(std::ranges::count_if(
      node.shuffles, [this](const ApplicationId& id) { return live_applications.contains(id); }));
  return report;
}

void State::SetState(Node& node, NodeState state) {
  node.state = state;
  NoteUnsaved(node.id);
  node_changes.erase(node.last_change);
  node.last_change = ++last_node_change;
  node_changes[node.last_change] = &node;
}

void State::SetAlarm(Application& application, Time time) {
  alarms.erase({std::exchange(application.alarm, time), application.id()});
  if (time != kNever) alarms.emplace(time, application.id());
}

void State::Notify(Application& application) {
  if (std::exchange(application.mailbox.awaits_news, false)) {
    effects.emplace_back(effect::WakeMaster{application.attempt().id});
  }
}

}  // namespace heddle::cluster
