// heddle app list|status|kill, heddle why and heddle refresh

#pragma once

#include <string>
#include <vector>

#include "cli/client.h"
#include "proto/heddle/api.pb.h"

namespace heddle::cli {

struct AppOptions {
  bool json = false;
  std::string id;  // Of an application, or a queue's name.

  std::vector<std::string> states;  // These five filter `list`.
  std::vector<std::string> users;
  std::vector<std::string> queues;
  std::string search;
  int last = 0;

  std::string reason;              // For `kill`, `hold`, `cordon` and `drain`.
  bool follow = false;             // For `logs`.
  std::vector<std::string> nodes;  // These three are for `heddle node`.
  std::string deadline;
  bool detach = false;
  std::string user;  // For `plan`.
};

std::string LocalTime(const google::protobuf::Timestamp& time);
std::string Describe(const v1::Resources& size);
// The end of an id, such as "12" or "0345_0012", stands for the latest application that has it.
// Fails if an earlier one that has not ended has it too.
Result<std::string> ExpandId(const Client& client, const std::string& id);
// "3/7", or "-" unless it waits to start.
std::string PlaceOf(const v1::Application& application);
Result<v1::Application> GetApplication(const Client& client, const std::string& id);

Status ListApplications(const Client& client, const AppOptions& options);
Status ShowApplication(const Client& client, const AppOptions& options);
Status KillApplication(const Client& client, const AppOptions& options);

Status ExplainApplication(const Client& client, const AppOptions& options);
Status Refresh(const Client& client, const AppOptions& options);

}  // namespace heddle::cli
