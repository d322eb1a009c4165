// The [[jobs]] of a workload file.

#pragma once

#include <span>

#include "simulator/input/draft.h"
#include "simulator/input/generators.h"

namespace heddle::simulator {

// The keys that suit a job of any model, and so may also be laid over those of a trace.
Recipe<Job> ReadCommonJobKeys(Fields& fields, const ResourceTypes& types);

// Adds the copies of each block.
Status ReadJobBlocks(std::span<const Value> blocks, const Context& context, Draft& draft);

// Fails past kMaxTime.
Result<Duration> ArrivalAt(double ms);

}  // namespace heddle::simulator
