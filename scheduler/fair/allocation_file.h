#pragma once

#include <vector>

#include "scheduler/fair/placement_rules.h"
#include "scheduler/policy.h"

namespace heddle::scheduler {

// What fair-scheduler.xml says, beyond what goes into Rules.
struct Allocations {
  // Reads `rules.file`, if there is one, and fills in the queues and the users' limits.
  static Allocations Read(SettingsReader& reader, const ResourceTypes& types, Rules& rules);

  // A queue that says nothing of itself.
  QueueSpec ChildOf(const QueueSpec& parent, bool is_parent) const;

  QueueSpec defaults;
  std::vector<PlacementRule> placement;
};

}  // namespace heddle::scheduler
