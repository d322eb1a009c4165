#pragma once

#include "common/files.h"
#include "common/resource_types.h"
#include "common/settings_reader.h"
#include "scheduler/queue.h"

namespace heddle::scheduler {

// Adds the queues of a fair-scheduler.xml to `root`, with their weights and absolute maximums.
// Each fault, and each element that has no effect, goes to `reader` with its line.
void ReadAllocationFile(const fs::path& path, const ResourceTypes& types, SettingsReader& reader,
                        QueueSpec& root);

}  // namespace heddle::scheduler
