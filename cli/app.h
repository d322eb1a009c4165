// heddle app list|status|kill, heddle why and heddle refresh

#pragma once

#include <string>
#include <vector>

#include "cli/client.h"
#include "proto/heddle/api.pb.h"

namespace heddle::cli {

struct AppOptions {
  bool json = false;
  std::string id;  // For all but `list`.

  std::vector<std::string> states;  // These three filter `list`.
  std::vector<std::string> users;
  std::vector<std::string> queues;

  std::string reason;              // For `kill`, `cordon` and `drain`.
  bool follow = false;             // For `logs`.
  std::vector<std::string> nodes;  // These three are for `heddle node`.
  std::string deadline;
  bool detach = false;
};

std::string LocalTime(const google::protobuf::Timestamp& time);
std::string Describe(const v1::Resources& size);
Result<v1::Application> GetApplication(const Client& client, const std::string& id);

Status ListApplications(const Client& client, const AppOptions& options);
Status ShowApplication(const Client& client, const AppOptions& options);
Status KillApplication(const Client& client, const AppOptions& options);

Status ExplainApplication(const Client& client, const AppOptions& options);
Status Refresh(const Client& client, const AppOptions& options);

}  // namespace heddle::cli
