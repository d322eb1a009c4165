// heddle run

#pragma once

#include <string>
#include <vector>

#include "cli/client.h"
#include "proto/heddle/api.pb.h"

namespace heddle::cli {

struct RunOptions {
  std::vector<std::string> command;
  int tasks = 1;
  std::string memory = "1024";
  uint32_t vcores = 1;
  std::string name;
  std::string queue;
  std::string label_expression;  // Of the nodes to run on.
  int priority = 0;
  std::vector<std::string> tags;
  std::vector<std::string> environment;  // "NAME=value", or "NAME" for this process's value.
  std::vector<std::string> files;        // "path", or "path#name".
  std::vector<std::string> archives;
  bool label = false;
};

// Acts as the ApplicationMaster of a job, and returns the status of the first of its tasks, by
// index, that failed. The job cannot outlive this process.
Result<int> RunCommand(const Client& client, const RunOptions& options);

Result<v1::Resources> TaskSize(const RunOptions& options);

}  // namespace heddle::cli
