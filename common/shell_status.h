// Exit statuses as a shell gives them.

#pragma once

#include <sys/wait.h>

namespace heddle {

// A process that a signal ended has this plus the signal's number.
inline constexpr int kSignalBase = 128;

inline int ShellStatus(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : kSignalBase + WTERMSIG(wait_status);
}

}  // namespace heddle
