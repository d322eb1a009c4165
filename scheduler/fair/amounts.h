#pragma once

#include <string>

#include "common/resource_types.h"
#include "scheduler/queues/queue_spec.h"

namespace heddle::scheduler {

// Reads any of the Fair Scheduler's spellings:
//
//   2048 mb, 2 vcores          memory-mb=2048, vcores=2, gpu=1
//   50%                        memory-mb=50%, vcores=25%
//   50% memory, 25% cpu
Result<Quota> ParseFairAmounts(const std::string& text, const ResourceTypes& types);

}  // namespace heddle::scheduler
