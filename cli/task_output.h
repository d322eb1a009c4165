#pragma once

#include <map>
#include <string>

#include "cli/client.h"
#include "proto/heddle/api.pb.h"

namespace heddle::cli {

// Copies one task's stdout and stderr to this process's, as the task writes them.
class TaskOutput {
 public:
  struct Style {
    bool whole_lines = false;  // So that tasks do not cut into each other's lines.
    std::string prefix;        // For each of those lines.
  };

  // `done` gets a failure if the end of the output could not be read. Only then may this be
  // destroyed.
  TaskOutput(const Client& client, const v1::Container& container, Style style,
             absl::AnyInvocable<void(const Status&)> done);

  // Until this is called, a node that is away is waited for.
  void OnTaskEnded() { task_ended_ = true; }

 private:
  void Read();
  void OnRead(const Result<v1::ReadLogsResponse>& response);
  std::string TakeWritable(int fd, bool at_end);

  const Client& client_;
  Style style_;
  absl::AnyInvocable<void(const Status&)> done_;
  v1::ReadLogsRequest request_;
  std::map<int, std::string> unwritten_;  // By descriptor.
  rpc::Timer retry_;
  bool task_ended_ = false;
};

}  // namespace heddle::cli
