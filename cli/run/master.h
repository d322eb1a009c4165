#pragma once

#include "cli/run/command.h"
#include "proto/heddle/api.pb.h"

namespace heddle::cli {

// Submits a job, and is its ApplicationMaster: it runs `command` in each container that `ask` gets.
// If the ResourceManager goes away, it waits for the next. Returns the status to exit with.
Result<int> RunMaster(Client client, const RunOptions& options, v1::Command command, v1::Ask ask);

}  // namespace heddle::cli
