#include "cluster/state.h"

namespace heddle::cluster {

NodeReport Node::Report() const {
  return {id,
          http_address,
          rack,
          state,
          capacity,
          room == nullptr ? Resources() : room->used,
          static_cast<int>(containers.size()),
          last_heard,
          room == nullptr ? "" : room->pool->label};
}

ContainerInfo Container::Info() const {
  return {.id = id,
          .node = node->id,
          .node_http_address = node->http_address,
          .user = application->submission.user.name,
          .size = grant->size(),
          .key = grant->ask.key,
          .is_master = grant->is_master,
          .created = created,
          .label = grant->node->pool->label,
          .version = version};
}

State::State(Settings settings, Time start_time)
    : settings(std::move(settings)),
      start_time(start_time),
      now(start_time),
      access(this->settings.access),
      gate(this->settings.policy->rules().sizing.minimum),
      scheduler(this->settings.policy, this->settings.node_choice, gate, now),
      silent_masters(this->settings.master_expiry),
      unstarted_containers(this->settings.grant_expiry),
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
  const auto application = applications.find(id.application());
  if (application == applications.end()) return nullptr;
  const auto container = application->second.containers.find(id);
  return container == application->second.containers.end() ? nullptr : &container->second;
}

void State::Notify(Application& application) {
  if (std::exchange(application.mailbox.awaits_news, false)) {
    effects.emplace_back(effect::WakeMaster{application.attempt().id});
  }
}

}  // namespace heddle::cluster
