#pragma once

#include <memory>

#include "scheduler/policy.h"

namespace heddle::scheduler {

// Hadoop's Capacity Scheduler: each queue has a guarantee, and may borrow up to its maximum.
std::shared_ptr<const Policy> ReadCapacityPolicy(SettingsReader& reader,
                                                 const ResourceTypes& types);

}  // namespace heddle::scheduler
