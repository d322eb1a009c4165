#pragma once

#include <string>

namespace heddle {

// How a container ended.
struct ContainerExit {
  // A process's own status is from 0 to 255. These say that the cluster ended it, and why.
  // Frameworks decide by them whether a failure counts against a task.
  static constexpr int kUnset = -1000;
  static constexpr int kAborted = -100;  // Released, never started, or on a lost node.
  static constexpr int kDisksFailed = -101;
  static constexpr int kPreempted = -102;
  static constexpr int kOverVirtualMemory = -103;
  static constexpr int kOverPhysicalMemory = -104;
  static constexpr int kStoppedByMaster = -105;
  static constexpr int kStoppedByManager = -106;
  static constexpr int kApplicationEnded = -107;
  static constexpr int kTooManyLogs = -109;

  int status = kUnset;
  std::string diagnostics;
};

}  // namespace heddle
