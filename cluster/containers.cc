#include "cluster/containers.h"

namespace heddle::cluster {

Container* Containers::GrantNext() {
  scheduler::Scheduler::Award award = state_.scheduler.Next();
  for (; award.growth; award = state_.scheduler.Next()) {
    NoteResized(*state_.FindContainer(award.grant->id), *award.growth, Resize::Kind::kIncrease);
  }
  scheduler::Grant* grant = award.grant;
  if (grant == nullptr) return nullptr;
  Application& application = state_.applications.at(grant->seat->app->id);
  Node& node = state_.nodes.at(grant->node->id);
  Attempt& attempt = application.attempt();

  const ContainerId id{attempt.id, ++attempt.containers_granted};
  grant->id = id;
  Container& container = application.containers[id];
  container = {id, &application, &node, grant, Container::Stage::kGranted, state_.wall_time()};
  node.containers.insert(id);
  application.usage.Change(container.grant->size(), state_.now);
  if (!container.grant->is_master) {
    application.mailbox.granted.push_back(id);
    state_.Notify(application);
  }
  return &container;
}

void Containers::SetSize(Container& container, const Resources& size) {
  const Resources before = container.grant->size();
  state_.scheduler.Resize(*container.grant, size);
  if (size.FitsIn(before)) NoteResized(container, size - before, Resize::Kind::kDecrease);
}

void Containers::NoteResized(Container& container, const Resources& change, Resize::Kind kind) {
  Application& application = *container.application;
  ++container.version;
  application.usage.Change(change, state_.now);
  application.mailbox.resized[container.id] = kind;
  state_.Notify(application);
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
  const bool is_master = container.grant->is_master;

  application.usage.Change(Resources() - container.grant->size(), state_.now);
  state_.scheduler.Release(*container.grant, unheard && still_wanted);
  if (!unheard && !is_master) {
    application.mailbox.ended.push_back({id, std::move(exit)});
    state_.Notify(application);
  }
  state_.unstarted_containers.Erase(id);
  container.node->containers.erase(id);
  application.containers.erase(id);
}

}  // namespace heddle::cluster
