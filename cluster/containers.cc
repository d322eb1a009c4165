#include "cluster/containers.h"

namespace heddle::cluster {

Container* Containers::GrantNext() {
  std::optional<scheduler::Grant> grant = state_.scheduler.Next();
  if (!grant) return nullptr;
  Application& application = state_.applications.at(grant->app->id);
  Node& node = state_.nodes.at(grant->node->id);
  Attempt& attempt = application.attempt();

  const ContainerId id{attempt.id, ++attempt.containers_granted};
  Container& container = application.containers[id];
  container = {
      id, &application, &node, std::move(*grant), Container::Stage::kGranted, state_.wall_time()};
  node.containers.insert(id);
  application.usage.Change(container.grant.ask.size, state_.now);
  if (!container.grant.is_master) {
    application.mailbox.granted.push_back(id);
    state_.Notify(application);
  }
  return &container;
}

void Containers::Start(Container& container, Launch launch) {
  MarkStarted(container);
  state_.effects.emplace_back(effect::StartContainer{container.Info(), std::move(launch),
                                                     container.application->submit_time});
}

void Containers::MarkStarted(Container& container) {
  container.stage = Container::Stage::kStarted;
  container.application->nodes_used.insert(container.node->id);
  state_.unstarted_containers.Erase(container.id);
}

void Containers::Stop(const Container& container, const std::string& reason) {
  if (container.stage != Container::Stage::kStarted) return;
  state_.effects.emplace_back(effect::StopContainer{container.node->id, container.id, reason});
}

void Containers::Remove(Container& container, ContainerExit exit) {
  Application& application = *container.application;
  const ContainerId id = container.id;
  const bool still_wanted = application.attempt().state == AttemptState::kRunning;
  const bool unheard = container.stage == Container::Stage::kGranted;

  application.usage.Change(Resources() - container.grant.ask.size, state_.now);
  state_.scheduler.Release(container.grant, unheard && still_wanted);
  if (!unheard && !container.grant.is_master) {
    application.mailbox.ended.push_back({id, std::move(exit)});
    state_.Notify(application);
  }
  state_.unstarted_containers.Erase(id);
  container.node->containers.erase(id);
  application.containers.erase(id);
}

}  // namespace heddle::cluster
