// heddle app logs

#pragma once

#include "cli/app.h"

namespace heddle::cli {

// Reads from the nodes, and from the aggregated logs what they no longer have. It prints what it
// can even if some are missing, and then fails.
Status ShowLogs(const Client& client, const AppOptions& options);

}  // namespace heddle::cli
