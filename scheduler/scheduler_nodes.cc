// The part of Scheduler that follows nodes as they come, change and go.

#include <algorithm>

#include "scheduler/scheduler.h"

namespace heddle::scheduler {
namespace {

constexpr double kMaxDrift = 0.01;
constexpr std::chrono::seconds kMaxReallotDelay{1};

}  // namespace

Pool& Scheduler::DefineLabel(const std::string& label, bool exclusive) {
  const auto known = std::ranges::find(nodes_.pools(), label, &Pool::label);
  Pool& pool = known == nodes_.pools().end() ? nodes_.AddPool(label) : *known;
  pool.exclusive = exclusive;
  Reallot();
  return pool;
}

Node& Scheduler::AddNode(const NodeId& id, const std::string& rack, const Resources& capacity,
                         int pool) {
  Node& node = nodes_.Add(id, rack, capacity, nodes_.pools()[pool]);
  gate_->OnNodeChanged(node);
  NoteResized(node, node.capacity);
  return node;
}

void Scheduler::SetOpen(Node& node, bool open) {
  if (!open) {
    holds_.DropAll(node.holds);
    gangs_.UnberthFrom(node);
  }
  nodes_.SetOpen(node, open);
}

void Scheduler::Refit(Node& node, const Resources& size, bool in_service) {
  holds_.DropAll(node.holds);
  gangs_.UnberthFrom(node);
  const Resources before = node.capacity;
  gate_->OnNodeRemoved(node);
  nodes_.Refit(node, size, in_service);
  gate_->OnNodeChanged(node);
  NoteResized(node, Max(node.capacity - before, before - node.capacity));
}

void Scheduler::Relabel(Node& node, int pool) {
  holds_.DropAll(node.holds);
  gangs_.UnberthFrom(node);
  std::map<int64_t, App*> tenants;
  for (const Grant* grant : node.grants) tenants[grant->seat->app->sequence] = grant->seat->app;
  for (const auto& [sequence, app] : tenants) Unseat(*app);
  NoteResized(node, node.capacity);
  gate_->OnNodeRemoved(node);
  nodes_.Move(node, nodes_.pools()[pool]);
  gate_->OnNodeChanged(node);
  NoteResized(node, node.capacity);
  for (const auto& [sequence, app] : tenants) Reseat(*app);
}

void Scheduler::RemoveNode(Node& node) {
  SetOpen(node, false);
  NoteResized(node, node.capacity);
  gate_->OnNodeRemoved(node);
  nodes_.Remove(node);
}

void Scheduler::NoteResized(const Node& node, const Resources& change) {
  double part = 0;
  for (int type = 0; type < Resources::kMaxTypes; ++type) {
    if (change[type] == 0) continue;
    part =
        std::max(part, static_cast<double>(change[type]) /
                           static_cast<double>(std::max(node.pool->capacity[type], change[type])));
  }
  drift_ += part;
  reallot_at_ = std::min(reallot_at_, drift_ >= kMaxDrift ? now_ : now_ + kMaxReallotDelay);
}

void Scheduler::Reallot() {
  ranking_.Reallot();
  drift_ = 0;
  reallot_at_ = kNever;
  masters_relaxed_ = masters_changed_ = true;
}

}  // namespace heddle::scheduler
