#include "cluster/labels.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "cluster/rules/access.h"
#include "common/keys.h"
#include "common/text.h"

namespace heddle::cluster {
namespace {

using scheduler::Pool;
using scheduler::Queue;

constexpr size_t kMaxNameBytes = 255;

// A queue that lists `label` among those it may use, or null.
const Queue* FindUser(const Queue& queue, const std::string& label) {
  if (queue.spec->labels && queue.spec->labels->contains(label)) return &queue;
  for (const auto& [name, child] : queue.children) {
    if (const Queue* user = FindUser(*child, label)) return user;
  }
  return nullptr;
}

Status NoSuchLabel(const std::string& name) {
  return Error(Code::kInvalid, "The cluster has no label '{}'", Truncate(name, kMaxNameBytes));
}

}  // namespace

Status Labels::CheckName(const std::string& name) {
  const auto fits = [](char byte) {
    return absl::ascii_isalnum(byte) || byte == '-' || byte == '_';
  };
  if (!name.empty() && name.size() <= kMaxNameBytes && absl::ascii_isalnum(name[0]) &&
      std::ranges::all_of(name, fits)) {
    return {};
  }
  return Error(Code::kInvalid,
               "'{}' is not a label: that is a letter or digit, then up to {} more, or - or _",
               Truncate(name, kMaxNameBytes), kMaxNameBytes - 1);
}

Status Labels::CheckChange(const User& user) const {
  if (state_.settings.labels_enabled) return CheckAdministrator(state_.access, user);
  return Error(Code::kFailed, "Node labels are off: {} is not true", keys::kLabelsEnabled.name);
}

Status Labels::CheckRoomFor(std::span<const Label> labels) const {
  std::set<std::string> names;
  for (const Pool& pool : state_.scheduler.nodes().pools()) names.insert(pool.label);
  for (const Label& label : labels) {
    RETURN_IF_ERROR(CheckName(label.name));
    names.insert(label.name);
  }
  if (names.size() - 1 <= kMaxLabels) return {};
  return Error(Code::kFailed, "A cluster may have had {} labels since it started", kMaxLabels);
}

Status Labels::Add(std::span<const Label> labels, const User& user) {
  RETURN_IF_ERROR(CheckChange(user));
  RETURN_IF_ERROR(CheckRoomFor(labels));
  for (const Label& label : labels) {
    const auto known = state_.labels.find(label.name);
    if (known != state_.labels.end() &&
        state_.scheduler.nodes().pools()[known->second].exclusive != label.exclusive) {
      return Error(Code::kInvalid,
                   "The label {} exists. To change whether it is exclusive, "
                   "remove it first",
                   label.name);
    }
  }
  Declare(labels);
  for (const Label& label : labels) state_.added_labels.insert(label.name);
  NoteUnsaved();
  return {};
}

void Labels::NoteUnsaved() {
  if (state_.unsaved) state_.unsaved->labels = true;
}

StoredLabels Labels::Describe() const {
  StoredLabels stored{.assigned = state_.assigned_labels};
  for (const std::string& name : state_.added_labels) {
    stored.added.push_back(
        {name, state_.scheduler.nodes().pools()[state_.labels.at(name)].exclusive});
  }
  return stored;
}

void Labels::Restore(const StoredLabels& stored) {
  if (!state_.settings.labels_enabled) return;
  Declare(stored.added);
  for (const Label& label : stored.added) state_.added_labels.insert(label.name);
  state_.assigned_labels = stored.assigned;
}

void Labels::Declare(std::span<const Label> labels) {
  for (const Label& label : labels) {
    if (state_.labels.contains(label.name)) continue;
    state_.labels[label.name] = state_.scheduler.DefineLabel(label.name, label.exclusive).index;
  }
}

Status Labels::Adopt(const std::string& name) {
  if (name.empty() || state_.labels.contains(name)) return {};
  if (!state_.settings.labels_enabled) {
    state_.effects.emplace_back(effect::Notice{
        fmt::format("A node's label is ignored, as {} is not true", keys::kLabelsEnabled.name)});
    return {};
  }
  const std::array labels = {Label{name}};
  RETURN_IF_ERROR(CheckRoomFor(labels));
  Declare(labels);
  return {};
}

Status Labels::Remove(std::span<const std::string> names, const User& user) {
  RETURN_IF_ERROR(CheckChange(user));
  for (const std::string& name : names) {
    if (!state_.labels.contains(name)) return NoSuchLabel(name);
    if (const Queue* queue = FindUser(state_.scheduler.queues().root(), name)) {
      return Error(Code::kFailed, "The label {} cannot be removed: the queue {} lists it", name,
                   queue->path);
    }
  }
  for (const std::string& name : names) {
    state_.labels.erase(name);
    state_.added_labels.erase(name);
    NoteUnsaved();
    std::erase_if(state_.assigned_labels, [&](const auto& entry) { return entry.second == name; });
    for (auto& [id, node] : state_.nodes) {
      if (node.own_label == name) node.own_label.clear();
    }
  }
  for (const auto& [id, node] : state_.nodes) Apply(node);
  return {};
}

Status Labels::Assign(const std::map<NodeId, std::string>& labels, bool nodes_must_exist,
                      const User& user) {
  RETURN_IF_ERROR(CheckChange(user));
  for (const auto& [id, name] : labels) {
    if (!name.empty() && !state_.labels.contains(name)) return NoSuchLabel(name);
    const auto next = state_.nodes.lower_bound(id);
    const bool exists = next != state_.nodes.end() && next->first.host == id.host &&
                        (id.port == 0 || next->first.port == id.port);
    if (nodes_must_exist && !exists) return Error(Code::kInvalid, "There is no node {}", id);
  }
  auto& assigned = state_.assigned_labels;
  for (const auto& [id, name] : labels) {
    // What is said of a host replaces what was said of its nodes.
    if (id.port == 0) {
      assigned.erase(assigned.lower_bound(id), assigned.upper_bound({id.host, Address::kMaxPort}));
    }
    assigned[id] = name;
    NoteUnsaved();
    ApplyToHost(id.host);
  }
  return {};
}

void Labels::ApplyToHost(const std::string& host) {
  for (auto node = state_.nodes.lower_bound({host, 0});
       node != state_.nodes.end() && node->first.host == host; ++node) {
    Apply(node->second);
  }
}

int Labels::PoolOf(const Node& node) const {
  auto assigned = state_.assigned_labels.find(node.id);
  if (assigned == state_.assigned_labels.end()) {
    assigned = state_.assigned_labels.find({node.id.host, 0});
  }
  const auto pool = state_.labels.find(assigned == state_.assigned_labels.end() ? node.own_label
                                                                                : assigned->second);
  return pool == state_.labels.end() ? Pool::kUnlabelled : pool->second;
}

void Labels::Apply(const Node& node) {
  if (node.room == nullptr || node.room->pool->index == PoolOf(node)) return;
  state_.scheduler.Relabel(*node.room, PoolOf(node));
}

}  // namespace heddle::cluster
