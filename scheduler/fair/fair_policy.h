#pragma once

#include <memory>

#include "scheduler/policy.h"

namespace heddle::scheduler {

struct FairSettings {
  static FairSettings Read(SettingsReader& reader, const ResourceTypes& types);

  QueueSpec root{.name = "root", .is_parent = true};
  bool user_as_default_queue = false;
  bool allow_undeclared_queues = true;
  bool round_to_minimum = false;  // Otherwise to 1024 MB and 1 vcore.
};

// Weighted fair sharing of memory: the next container goes to whoever has the least for its weight.
std::shared_ptr<const Policy> MakeFairPolicy(FairSettings settings);

}  // namespace heddle::scheduler
