// For a process that adopts its orphans, and so has every process that it led to beneath it.

#pragma once

#include <sys/types.h>

#include <set>
#include <string>
#include <vector>

#include "common/files.h"
#include "common/time.h"

namespace heddle::nodemanager {

// A process that forks as it is killed is caught by the next round.
inline constexpr Duration kKillRoundInterval{20};

// Every process beneath this one, apart from the trees of the children in `spared`.
std::vector<pid_t> Descendants(const std::set<pid_t>& spared = {});

// Signals each of those. Returns whether there was any.
bool SignalDescendants(int signal, const std::set<pid_t>& spared = {});

// A descriptor that can be read when a child has changed state. SIGCHLD must be blocked.
class ChildEvents {
 public:
  ChildEvents();

  int fd() const { return fd_.get(); }
  void Clear() const;

 private:
  UniqueFd fd_;
};

}  // namespace heddle::nodemanager
