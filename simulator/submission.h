#pragma once

#include <optional>

#include "cluster/records.h"
#include "common/resource_types.h"
#include "simulator/workload.h"

namespace heddle::simulator {

// What a client would send for `job`, but for the id. It declares what it does in tags.
cluster::Submission SubmissionOf(const Job& job, const std::optional<ApplicationId>& parent,
                                 const ResourceTypes& types);

}  // namespace heddle::simulator
