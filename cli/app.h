// heddle app list|status|kill|logs, heddle why and heddle refresh

#pragma once

#include <string>
#include <vector>

#include "cli/client.h"

namespace heddle::cli {

struct AppOptions {
  bool json = false;
  std::string id;  // For all but `list`.

  std::vector<std::string> states;  // These three filter `list`.
  std::vector<std::string> users;
  std::vector<std::string> queues;

  std::string reason;  // For `kill`.
};

Status ListApplications(const Client& client, const AppOptions& options);
Status ShowApplication(const Client& client, const AppOptions& options);
Status KillApplication(const Client& client, const AppOptions& options);

Status ExplainApplication(const Client& client, const AppOptions& options);
Status Refresh(const Client& client, const AppOptions& options);

// Prints what it can even if some nodes are away, and then fails.
Status ShowLogs(const Client& client, const AppOptions& options);

}  // namespace heddle::cli
