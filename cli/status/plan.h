// heddle plan

#pragma once

#include "cli/app.h"
#include "cli/run/command.h"

namespace heddle::cli {

// For the tasks of `run`, as `options.user`. It returns kNotWell if any would wait.
Result<int> ShowPlan(const Client& client, const RunOptions& run, const AppOptions& options);

}  // namespace heddle::cli
