#pragma once

#include "scheduler/capacity/queue_keys.h"
#include "scheduler/policy.h"

namespace heddle::scheduler {

// Fills in `rules.root`, and a note on the AM share. The file and the sizing must be there already.
void ReadCapacityQueues(SettingsReader& reader, const ResourceTypes& types, Rules& rules);

}  // namespace heddle::scheduler
