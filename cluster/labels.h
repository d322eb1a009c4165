#pragma once

#include <map>
#include <span>
#include <string>

#include "cluster/state.h"

namespace heddle::cluster {

// Which labels there are, and which nodes have them. A command that fails changes nothing.
class Labels {
 public:
  // Names that have been removed still count.
  static constexpr size_t kMaxLabels = 256;

  explicit Labels(State& state) : state_(state) {}

  static Status CheckName(const std::string& name);

  // For administrators. A node loses a label that is removed, and an empty label clears a node's.
  Status Add(std::span<const Label> labels, const User& user);
  Status Remove(std::span<const std::string> names, const User& user);
  Status Assign(const std::map<NodeId, std::string>& labels, bool nodes_must_exist,
                const User& user);

  // Adds those that do not exist.
  void Declare(std::span<const Label> labels);
  // The same for one that a node reports, if labels are enabled.
  Status Adopt(const std::string& name);

  StoredLabels Describe() const;
  // Does nothing if labels are off.
  void Restore(const StoredLabels& stored);

  // By what is assigned to the node, else to its host, else by what it reports.
  int PoolOf(const Node& node) const;
  // Moves a running node there.
  void Apply(const Node& node);

 private:
  Status CheckChange(const User& user) const;
  Status CheckRoomFor(std::span<const Label> labels) const;
  void NoteUnsaved();
  void ApplyToHost(const std::string& host);

  State& state_;
};

}  // namespace heddle::cluster
