#pragma once

#include "cluster/reports/reports.h"
#include "cluster/state.h"

namespace heddle::cluster {

// With all that are beneath it. A null `viewer` has every right.
QueueReport DescribeQueue(const State& state, const scheduler::Queue& queue, const User* viewer);

}  // namespace heddle::cluster
