#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "common/container_exit.h"

namespace heddle::nodemanager {

struct MemoryRules {
  bool checks_physical = false;
  std::optional<double> virtual_ratio;  // To the container's size.
};

// Measures the processes beneath this one against a container's size. A page that several share
// counts once. Pages of files do not count, as the kernel can drop them.
class MemoryWatch {
 public:
  // The kernel enforces this much. Below it, the watch can say what was really needed.
  static int64_t HardLimit(int64_t size_bytes) { return size_bytes + size_bytes / 4; }

  MemoryWatch(const MemoryRules& rules, std::string container, pid_t leader)
      : rules_(rules), container_(std::move(container)), leader_(leader) {}

  // Gives a verdict only when two in a row are over: a child that has yet to call exec() may show
  // all its parent's memory as its own.
  std::optional<ContainerExit> Check(int64_t size_bytes);
  bool is_suspicious() const { return was_over_; }

  // The verdict for a container that has reached HardLimit().
  ContainerExit OnRunOut(int64_t size_bytes) const;

 private:
  struct Use {
    pid_t pid = 0;
    int64_t physical_bytes = 0;
    int64_t virtual_bytes = 0;
    std::string command;
  };

  std::string Describe(const char* kind, int64_t excess_bytes, int64_t physical_bytes,
                       int64_t size_bytes) const;
  std::string ListProcesses() const;

  MemoryRules rules_;
  std::string container_;
  pid_t leader_;
  std::vector<Use> latest_;
  Use total_;
  bool was_over_ = false;
};

}  // namespace heddle::nodemanager
