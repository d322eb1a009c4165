// The Capacity Scheduler's ways of writing a queue's part of its parent.

#pragma once

#include <span>
#include <string>

#include "common/resource_types.h"
#include "scheduler/queues/queue.h"

namespace heddle::scheduler {

// Reads "25", "2w", "[memory=8Gi,vcores=4]" or "[memory=50%,vcores=2w]". The types that the site
// has not declared go to `unknown`.
Result<Quota> ParseCapacity(const std::string& text, const ResourceTypes& types,
                            std::vector<std::string>& unknown);

// Divides the guarantee of `parent`, type by type. Amounts come first, and shrink in proportion if
// there is too little. Percentages are of what is left, and weights share the rest.
void SetGuarantees(const QueueSeat& parent, std::span<QueueSeat*> children);

}  // namespace heddle::scheduler
