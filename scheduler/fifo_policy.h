#pragma once

#include <memory>

#include "scheduler/policy.h"

namespace heddle::scheduler {

// One queue, served by priority and then by age, with no limits.
std::shared_ptr<const Policy> ReadFifoPolicy(SettingsReader& reader, const ResourceTypes& types);

}  // namespace heddle::scheduler
