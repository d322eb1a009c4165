// heddle status, top and queue

#pragma once

#include "cli/app.h"
#include "cli/output.h"

namespace heddle::cli {

// The exit status of a command that has its answer, if that is bad news.
inline constexpr int kNotWell = 3;

Rows Summarize(const v1::ClusterStatus& status);
// As a tree, or with `only_busy` just those that have work, by path.
Rows TabulateQueues(const v1::ClusterStatus& status, bool only_busy);

Result<int> ShowStatus(const Client& client, const AppOptions& options);
// Until `q` or a signal. Off a terminal, it shows one screen.
Status ShowTop(const Client& client, const AppOptions& options);

Status ListQueues(const Client& client, const AppOptions& options);
Status HoldQueue(const Client& client, const AppOptions& options);
Status ReleaseQueue(const Client& client, const AppOptions& options);

}  // namespace heddle::cli
