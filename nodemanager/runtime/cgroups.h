// Control groups, of version 1 or 2, for each container beneath the daemon's own.

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/files.h"

namespace heddle::nodemanager {

inline constexpr const char* kCgroupMounts = "/sys/fs/cgroup";
inline constexpr const char* kOwnCgroups = "/proc/self/cgroup";

struct CgroupLimits {
  std::optional<int64_t> memory_bytes;
  int64_t vcores = 1;  // Its weight, when the processors are busy.
  std::optional<double> max_cores;
  int64_t max_processes = 0;  // Threads count too.
};

// A folder for each controller that can be used. Under version 2 they are the same.
class Cgroup {
 public:
  // The daemon's own, or one with no controller if it may not divide that. `membership` is the text
  // of kOwnCgroups. Under version 2 it may move the process, so call it before any fork.
  static Cgroup Claim(const fs::path& mounts, const std::string& membership);

  // The least that the daemon's own, or one above it, allows.
  static int64_t MemoryLimit(const fs::path& mounts, const std::string& membership);

  Cgroup Child(const std::string& container) const;

  // Makes it if need be.
  Status Limit(const CgroupLimits& limits) const;

  // A process with one thread joins by writing "0" to each.
  Result<std::vector<UniqueFd>> OpenDoors() const;

  // Whether the kernel has killed one of its processes for memory.
  bool HasRunOut() const;

  // It stays if it has a process.
  void Remove() const;

  // Removes the children that a killed keeper has left.
  void Sweep() const;

  std::string ToString() const;

 private:
  std::set<fs::path> Folders() const;

  bool is_v2_ = false;
  fs::path memory_;
  fs::path cpu_;
  fs::path pids_;
};

}  // namespace heddle::nodemanager
