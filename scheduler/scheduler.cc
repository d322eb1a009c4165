#include "scheduler/scheduler.h"

namespace heddle::scheduler {

Scheduler::Scheduler(const Policy& policy, const Sizing& sizing, AdmissionGate& gate)
    : policy_(policy), sizing_(sizing), gate_(gate), nodes_(sizing.minimum), queues_(policy) {}

Node& Scheduler::AddNode(const NodeId& id, const std::string& rack, const Resources& capacity) {
  Node& node = nodes_.Add(id, rack, capacity);
  gate_.OnNodeAdded(node);
  return node;
}

void Scheduler::RemoveNode(Node& node) {
  gate_.OnNodeRemoved(node);
  nodes_.Remove(node);
}

Result<App*> Scheduler::AddApp(const ApplicationId& id, std::string_view queue,
                               std::string_view user, int priority) {
  ASSIGN_OR_RETURN(Queue* const leaf, queues_.FindOrCreateLeaf(policy_.Place(queue, user)));
  auto owned = std::make_unique<App>();
  App* app = owned.get();
  apps_[app] = std::move(owned);
  app->id = id;
  app->priority = priority;
  queues_.Enter(*app, *leaf);
  return app;
}

void Scheduler::RemoveApp(App& app) {
  queues_.Leave(app);
  apps_.erase(&app);
}

void Scheduler::AskForMaster(App& app, std::span<const Ask> rows) {
  for (const Ask& row : rows) app.asks.Set(row);
  app.wants_master = true;
  const AskTable::Group& group = app.asks.wanted().begin()->second;
  Refresh(lines_.Join(app, group.size, /*choosy=*/!group.total.relax_locality));
  Refresh(&app);
}

void Scheduler::AskForTasks(App& app, std::span<const Ask> rows) {
  if (rows.empty()) return;
  for (const Ask& row : rows) {
    app.asks.Set(row);
    if (row.location == kAnywhere && row.count > 0) gate_.OnTaskAsked(app, row.size);
  }
  Refresh(&app);
}

void Scheduler::Blacklist(App& app, std::span<const std::string> additions,
                          std::span<const std::string> removals) {
  app.blacklist.insert(additions.begin(), additions.end());
  for (const std::string& name : removals) app.blacklist.erase(name);
}

void Scheduler::CancelAsks(App& app) {
  if (std::exchange(app.wants_master, false)) Refresh(lines_.Leave(app));
  app.asks = {};
  Refresh(&app);
}

void Scheduler::EndAttempt(App& app) {
  CancelAsks(app);
  app.blacklist.clear();
  gate_.OnAttemptEnded(app);
}

std::optional<Grant> Scheduler::Next() {
  if (gate_.TakeRelaxed()) {
    for (App* head : lines_.LiftHolds()) Refresh(head);
  }
  const std::optional<Resources> most_offered = nodes_.MostOffered();
  if (!most_offered) return std::nullopt;

  Choice choice;
  const auto choose = [&](App& app, const Resources& room) {
    choice = {.app = &app};
    return app.wants_master ? ChooseMaster(app, choice) : ChooseTask(app, room, choice);
  };
  while (queues_.FindApp(*most_offered, choose)) {
    if (choice.node != nullptr) return Commit(choice);
    lines_.Hold(*choice.app);
    Refresh(choice.app);
  }
  return std::nullopt;
}

bool Scheduler::ChooseTask(const App& app, const Resources& room, Choice& choice) const {
  for (const auto& [key, group] : app.asks.wanted()) {
    if (!group.size.FitsIn(room)) continue;
    choice.key = key;
    choice.node = nodes_.Find(group, app.blacklist, [](const Node&) { return true; });
    if (choice.node != nullptr) return true;
  }
  return false;
}

bool Scheduler::ChooseMaster(const App& app, Choice& choice) const {
  const auto& [key, group] = *app.asks.wanted().begin();
  const Resources& size = group.size;
  choice.key = key;
  if (gate_.Refusal(*app.parent, size)) return true;
  // If only the nodes that are free now refuse it, it stays in the running: any release may help.
  choice.node = nodes_.Find(group, app.blacklist, [&](const Node& node) {
    return !gate_.Refusal(*app.parent, size, node).has_value();
  });
  return choice.node != nullptr;
}

Grant Scheduler::Commit(const Choice& choice) {
  App& app = *choice.app;
  Node& node = *choice.node;
  Grant grant{&app, &node, app.asks.Take(choice.key, node.id, node.rack->name), app.wants_master};
  nodes_.SetUsed(node, node.used + grant.ask.size);
  QueueTree::Charge(app, grant.ask.size, 1);
  if (grant.is_master) {
    CancelAsks(app);
    gate_.OnMasterPlaced(app, node, grant.ask.size);
  }
  Refresh(&app);
  return grant;
}

void Scheduler::Release(const Grant& grant, bool ask_again) {
  nodes_.SetUsed(*grant.node, grant.node->used - grant.ask.size);
  QueueTree::Charge(*grant.app, Resources() - grant.ask.size, -1);
  if (ask_again) grant.app->asks.Restore(grant.ask);
  Refresh(grant.app);
}

void Scheduler::Refresh(App* app) {
  if (app == nullptr) return;
  const bool competes = !app->wants_master || lines_.MayCompete(*app);
  queues_.Offer(*app, competes ? app->asks.SmallestSize() : std::nullopt);
}

Resources Scheduler::Headroom(const App& app) const {
  return Min(app.parent->Room(), nodes_.Offered(app.blacklist));
}

std::optional<WaitReason> Scheduler::Why(const App& app) const {
  using Kind = WaitReason::Kind;
  if (app.asks.wanted().empty()) return std::nullopt;
  const AskTable::Group& group = app.asks.wanted().begin()->second;
  const Resources& size = group.size;

  const std::optional<Resources> largest = nodes_.LargestCapacity();
  if (!largest) return WaitReason{Kind::kNoNodes, size};
  if (!size.FitsIn(*largest)) return WaitReason{Kind::kTooLarge, size, *largest};
  for (const Queue* queue = app.parent; queue != nullptr; queue = queue->parent) {
    const Resources left = queue->maximum - queue->used;
    if (!size.FitsIn(left)) return WaitReason{Kind::kQueueFull, size, left, queue->path};
  }
  const auto any = [](const Node&) { return true; };
  if (nodes_.Find({.size = size}, {}, any) == nullptr) {
    return WaitReason{Kind::kNoRoom, size, nodes_.MostOffered().value_or(Resources())};
  }
  const Node* node = nodes_.Find(group, app.blacklist, any);
  if (node == nullptr || !app.wants_master) return WaitReason{Kind::kLocality, size};
  const std::optional<WaitReason> refusal = gate_.Refusal(*app.parent, size);
  return refusal ? refusal : gate_.Refusal(*app.parent, size, *node);
}

Resources Scheduler::LargestContainer() const {
  const Resources largest_node = nodes_.LargestCapacity().value_or(sizing_.maximum);
  return Min(sizing_.maximum, Max(largest_node, sizing_.minimum));
}

}  // namespace heddle::scheduler
