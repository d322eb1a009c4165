#pragma once

#include <memory>

#include "scheduler/policy.h"

namespace heddle::scheduler {

// Hadoop's Fair Scheduler: queues share by weight, above their minimums and below their maximums.
std::shared_ptr<const Policy> ReadFairPolicy(SettingsReader& reader, const ResourceTypes& types);

}  // namespace heddle::scheduler
