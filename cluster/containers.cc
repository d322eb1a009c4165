#include "cluster/containers.h"

#include "common/prefetch.h"

namespace heddle::cluster {

Container* Containers::GrantNext() {
  const auto make = [this](const scheduler::App& app) -> scheduler::Grant& {
    auto* application = static_cast<Application*>(app.owner);
    Prefetch(&application->usage);
    ContainerId& id = application->mailbox.last_granted;
    ++id.number;
    Container& container = state_.containers.Add(id);
    container.id = id;
    container.application = application;
    state_.containers.Prefetch(ContainerId{id.attempt, id.number + 1});
    return container;
  };
  scheduler::Scheduler::Award award = state_.scheduler.Next(make);
  for (; award.growth; award = state_.scheduler.Next(make)) {
    NoteResized(static_cast<Container&>(*award.grant), *award.growth, Resize::Kind::kIncrease);
  }
  if (award.grant == nullptr) return nullptr;

  ++state_.grants;
  auto& container = static_cast<Container&>(*award.grant);
  Application& application = *container.application;
  container.node_name = static_cast<const NodeName*>(container.node->owner);
  container.label = &container.node->pool->label;
  container.created = state_.wall_time();
  application.usage.Change(container.size(), state_.now);
  if (!container.is_master) {
    application.mailbox.granted.push_back(&container);
    state_.Notify(application);
  }
  return &container;
}

void Containers::Reinstate(Application& application, const Node& node, const ContainerId& id,
                           const ContainerNews::Grant& grant) {
  Container& container = state_.containers.Add(id);
  const scheduler::Pool& pool = *node.room->pool;
  container.id = id;
  container.application = &application;
  container.node = node.room;
  container.node_name = node.name;
  container.label = &pool.label;
  container.created = grant.created;
  container.version = grant.version;
  container.is_master = application.attempt().master == id;
  // Nothing says which label it asked for, so the application's own stands in.
  const std::string& own = application.submission.label;
  const bool borrows =
      !pool.exclusive && !container.is_master &&
      pool.label != (own.empty() ? application.claim->queue->spec->default_label : own);
  container.ask = {grant.key, grant.size, borrows ? scheduler::Pool::kUnlabelled : pool.index};
  state_.scheduler.Reinstate(*application.claim, container);
  application.usage.Change(grant.size, state_.now);
  application.mailbox.accounted_for.insert(id);
  MarkStarted(container);
}

void Containers::TellOfEarlier(const ContainerId& id, ContainerExit exit, const NodeName* node) {
  Application* application = state_.FindHeir(id);
  if (application == nullptr) return;
  application->mailbox.accounted_for.insert(id);
  application->mailbox.ended.push_back({id, std::move(exit), node});
  state_.Notify(*application);
}

void Containers::SetSize(Container& container, const Resources& size) {
  const Resources before = container.size();
  state_.scheduler.Resize(container, size);
  if (size.FitsIn(before)) NoteResized(container, size - before, Resize::Kind::kDecrease);
}

void Containers::NoteResized(Container& container, const Resources& change, Resize::Kind kind) {
  Application& application = *container.application;
  ++container.version;
  application.usage.Change(change, state_.now);
  if (container.stage == Container::Stage::kStarted) {
    state_.effects.emplace_back(effect::ResizeContainer{container.Info()});
  }
  application.mailbox.resized[container.id] = kind;
  state_.Notify(application);
}

void Containers::Start(Container& container, Launch launch) {
  MarkStarted(container);
  state_.effects.emplace_back(effect::StartContainer{container.Info(), std::move(launch),
                                                     container.application->submit_time});
}

void Containers::MarkStarted(Container& container) {
  if (std::exchange(container.stage, Container::Stage::kStarted) == Container::Stage::kStarted)
    return;
  Application& application = *container.application;
  application.nodes_used.insert(container.node_name);
  if (!container.is_master) {
    ++application.attempt().tasks_started;
    application.has_done_work = true;
  }
  container.unstarted.unlink();
}

void Containers::Stop(const Container& container, const std::string& reason, bool at_once) {
  if (container.stage != Container::Stage::kStarted) return;
  state_.effects.emplace_back(
      effect::StopContainer{*container.node_name, container.id, reason, at_once});
}

void Containers::Remember(const Container& container, int exit_status) const {
  if (container.stage != Container::Stage::kStarted) return;
  Application& application = *container.application;
  const auto slot = static_cast<size_t>(application.stints_ended++ % Application::kMaxStints);
  if (slot == application.stints.size()) application.stints.emplace_back();
  application.stints[slot] = container.Span(state_.wall_time(), exit_status);
}

void Containers::Discard(Container& container) {
  Remember(container, ContainerExit::kStoppedByManager);
  container.stage = Container::Stage::kGranted;  // The next AM has never heard of it.
  Remove(container, {});
}

void Containers::Remove(Container& container, ContainerExit exit) {
  Application& application = *container.application;
  Prefetch(&application.usage);
  Prefetch(&application.mailbox);
  const ContainerId id = container.id;
  Remember(container, exit.status);
  const bool unheard = container.stage == Container::Stage::kGranted;
  state_.scheduler.Release(container,
                           unheard && application.attempt().state == AttemptState::kRunning);
  application.usage.Change(Resources() - container.size(), state_.now);
  if (unheard) {
    std::erase(application.mailbox.granted, &container);
  } else if (!container.is_master) {
    const bool has_started = container.stage == Container::Stage::kStarted;
    application.mailbox.ended.push_back(
        {id, std::move(exit), has_started ? container.node_name : nullptr});
    state_.Notify(application);
  }
  state_.containers.Erase(id);
}

}  // namespace heddle::cluster
