#include "cluster/recovery.h"

#include <algorithm>

namespace heddle::cluster {

void Recovery::Begin(int64_t epoch, Changes stored) {
  state_.epoch = epoch;
  state_.unsaved = State::Unsaved();
  began_ = state_.now;
  if (stored.labels) labels_.Restore(*stored.labels);
  if (stored.held_queues) state_.scheduler.SetHeldQueues(*stored.held_queues);
  for (const auto& [id, node] : stored.nodes) {
    if (node) std::ignore = labels_.Adopt(node->label);  // If it fails, so will the node's Join().
  }
  for (auto& [id, orders] : stored.orders) {
    if (orders) state_.orders[id] = std::move(*orders);
  }
  RestoreApplications(stored);

  const bool any_runs = std::ranges::any_of(state_.live_applications, [](const auto& entry) {
    return entry.second->MayHoldContainers();
  });
  Resources unheard;
  for (auto& [id, node] : stored.nodes) {
    if (any_runs && node) {
      unheard += node->capacity;
      state_.awaited_nodes[id].stored = std::move(*node);
    } else {
      state_.NoteUnsaved(id);
    }
  }
  state_.scheduler.SetUnheard(unheard);
}

void Recovery::RestoreApplications(Changes& stored) {
  std::map<NodeId, const NodeName*> names;
  std::vector<std::pair<Application*, Status>> live;
  for (auto& [id, each] : stored.applications) {
    if (!each) continue;
    Application& application = state_.applications[id];
    application.usage.Resume(each->used_seconds, state_.now);
    for (const NodeId& node : each->nodes_used) {
      const NodeName*& name = names[node];
      if (name == nullptr) name = &state_.node_names.emplace_back(NodeName{node});
      application.nodes_used.insert(name);
    }
    const Status obstacle = each->obstacle;
    static_cast<ApplicationFacts&>(application) = std::move(*each);
    if (application.attempt().state > AttemptState::kFinishing) {
      state_.completed.push_back(id);
    } else {
      live.emplace_back(&application, obstacle);
    }
  }
  std::ranges::stable_sort(state_.completed, {}, [this](const ApplicationId& id) {
    return state_.applications.at(id).finish_time;
  });

  // Those that ran get their places first. So a launcher also comes before its children.
  std::ranges::stable_sort(live, {}, [](const auto& each) {
    return std::pair(!each.first->MayHoldContainers(), each.first->submit_time);
  });
  for (const auto& [application, obstacle] : live) {
    applications_.Restore(*application, obstacle);
    const Attempt& attempt = application->attempt();
    if (application->claim != nullptr && attempt.master) {
      state_.awaited_nodes[attempt.master_node].masters.push_back(attempt.id);
    }
  }
}

StoredApplication Recovery::Describe(const Application& application) const {
  StoredApplication stored{application, application.NodesUsed(),
                           application.usage.Total(state_.now)};
  const auto& record =
      application.claim == nullptr ? application.record : application.claim->record;
  for (Ask& ask : stored.submission.master_asks) ask.pool = 0;  // Another run numbers them anew.
  stored.record = {.last_active = record.last_active,
                   .ended = record.ended,
                   .startup = record.startup,
                   .first_launched_at = record.first_launched_at};
  return stored;
}

Changes Recovery::TakeChanges() {
  if (!state_.unsaved || state_.unsaved->empty()) return {};
  State::Unsaved unsaved = std::exchange(*state_.unsaved, {});
  Changes changes{.submitted = std::move(unsaved.submitted)};
  for (const ApplicationId& id : unsaved.applications) {
    const auto found = state_.applications.find(id);
    std::optional<StoredApplication>& record = changes.applications[id];
    if (found != state_.applications.end()) record = Describe(found->second);
  }
  for (const NodeId& id : unsaved.nodes) {
    const auto found = state_.nodes.find(id);
    std::optional<StoredNode>& record = changes.nodes[id];
    if (found == state_.nodes.end() || found->second.room == nullptr) continue;
    const Node& node = found->second;
    record = {node.name->http_address, node.rack,        node.own_label,
              node.capacity,           node.incarnation, node.address};
  }
  for (const NodeId& id : unsaved.orders) {
    const auto found = state_.orders.find(id);
    changes.orders[id] = found == state_.orders.end() ? std::nullopt : std::optional(found->second);
  }
  if (unsaved.labels) changes.labels = labels_.Describe();
  if (unsaved.held_queues) changes.held_queues = state_.scheduler.run_limits().held_queues();
  return changes;
}

Application* Recovery::FindMasterless(const AttemptId& id) {
  const auto found = state_.live_applications.find(id.application);
  if (found == state_.live_applications.end()) return nullptr;
  Application& application = *found->second;
  return application.attempt().id == id && application.claim->MasterSeat() == nullptr ? &application
                                                                                      : nullptr;
}

void Recovery::LoseMaster(const AttemptId& id, const std::string& why) {
  if (Application* application = FindMasterless(id)) {
    life_cycle_.OnMasterExit(*application, {ContainerExit::kAborted, why});
  }
}

void Recovery::TakeBack(const Node& node, const ContainerNews& news) {
  Application* application = FindMasterless(news.id.attempt);
  if (application == nullptr || application->attempt().master != news.id) {
    if (news.exit) return containers_.TellOfEarlier(news.id, *news.exit, node.name);
    application = state_.FindHeir(news.id);
  } else if (news.exit) {
    return life_cycle_.OnMasterExit(*application, *news.exit);
  }
  // What is left out here, Nodes::Report() stops.
  if (application != nullptr && news.grant && news.grant->size.FitsIn(node.room->Free())) {
    containers_.Reinstate(*application, node, news.id, *news.grant);
  }
}

void Recovery::OnJoined(const Node& node, std::span<const ContainerNews> containers) {
  const auto entry = state_.awaited_nodes.extract(node.id);
  if (entry.empty()) return;
  const auto& [stored, masters] = entry.mapped();
  state_.scheduler.SetUnheard(state_.scheduler.unheard().Beyond(stored.capacity));
  // If they do not all fit, an order to stop one was lost, and a later one was granted its room.
  // So AMs are taken first, and then the latest tasks.
  std::vector<ContainerNews> in_order(containers.begin(), containers.end());
  std::ranges::stable_sort(in_order, std::greater(), [this](const ContainerNews& news) {
    return std::pair(state_.FindHeir(news.id) == nullptr,
                     news.grant ? news.grant->created : Time());
  });
  std::set<ContainerId> listed;
  for (const ContainerNews& news : in_order) {
    listed.insert(news.id);
    TakeBack(node, news);
  }
  for (const AttemptId& id : masters) {
    Application* application = FindMasterless(id);
    if (application == nullptr) continue;
    const Attempt& attempt = application->attempt();
    // A node remembers an AM's container for as long as the application lasts.
    if (node.incarnation == stored.incarnation && attempt.state == AttemptState::kLaunched &&
        !listed.contains(attempt.master.value_or(ContainerId()))) {
      life_cycle_.UndoLaunch(*application);
    } else {
      LoseMaster(id, "Container was lost while the ResourceManager was down");
    }
  }
}

Recovery::Fate Recovery::FateOf(const ContainerId& id, const NodeId& node) const {
  const auto found = state_.live_applications.find(id.application());
  if (found != state_.live_applications.end() &&
      (found->second->mailbox.accounted_for.contains(id) ||
       state_.containers.Find(id) != nullptr)) {
    return Fate::kAccountedFor;
  }
  return state_.awaited_nodes.contains(node) ? Fate::kUnknownYet : Fate::kLost;
}

std::vector<ApplicationId> Recovery::Tethered() const {
  std::vector<ApplicationId> ids;
  for (const auto& [id, application] : state_.live_applications) {
    if (application->is_tethered) ids.push_back(id);
  }
  std::ranges::sort(ids);
  return ids;
}

std::map<NodeId, StoredNode> Recovery::Expire() {
  std::map<NodeId, StoredNode> lost;
  if (next_deadline() > state_.now) return lost;
  state_.scheduler.SetUnheard({});  // The deadline is now that of the nodes themselves.
  if (next_deadline() > state_.now) return lost;
  for (auto& [id, awaited] : std::exchange(state_.awaited_nodes, {})) {
    for (const AttemptId& master : awaited.masters) {
      LoseMaster(master, "Container released on a *lost* node");
    }
    lost[id] = std::move(awaited.stored);
  }
  return lost;
}

Time Recovery::next_deadline() const {
  if (state_.awaited_nodes.empty()) return kNever;
  const Settings& settings = state_.settings;
  const bool is_wary = state_.scheduler.unheard() != Resources();
  return began_ + std::min(settings.node_expiry, is_wary ? settings.report_wait : Duration::max());
}

}  // namespace heddle::cluster
