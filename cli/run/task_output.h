#pragma once

#include <map>
#include <string>

#include "cli/run/session.h"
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
  TaskOutput(Session& session, const v1::Container& container, Style style,
             absl::AnyInvocable<void(const Status&)> done);

  // Until this is called, a node that is away is waited for without limit.
  void OnTaskEnded(int exit_status);

  // The session has found a new ResourceManager.
  void Resume();

 private:
  void Read();
  void OnRead(const Result<v1::ReadLogsResponse>& response);
  std::string TakeWritable(int fd, bool at_end);

  Session& session_;
  Style style_;
  absl::AnyInvocable<void(const Status&)> done_;
  v1::ReadLogsRequest request_;
  std::map<int, std::string> unwritten_;  // By descriptor.
  bool is_reading_ = false;
  std::optional<Duration> patience_;
  std::optional<Time> failing_since_;
};

}  // namespace heddle::cli
