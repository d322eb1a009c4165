#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "common/files.h"
#include "common/status.h"

namespace heddle::cli {

// For this same program. A negative `ready_fd` is left out.
std::vector<std::string> DaemonArguments(const std::string& subcommand, const std::string& conf,
                                         const std::vector<std::string>& overrides, int ready_fd);

// Turns this process into a new run of this program, with no descriptor but the standard ones and
// `kept_fd`. Returns only if it fails.
Status StartOver(std::vector<std::string> argv, int kept_fd);

// The child processes of a program that does nothing but look after them. While it exists, the
// signals that ask a program to stop arrive as events. If this process dies, the children get
// SIGTERM.
class Children {
 public:
  static constexpr int kReadyFd = 3;

  struct Event {
    int signal = 0;  // If set, a request to stop.
    pid_t pid = 0;   // If set, a child that has ended with `status`, as a shell would give it.
    int status = 0;
  };

  Children();

  // Stops those that are left, the last started first, and waits for them.
  ~Children();

  // Runs a command out of reach of the terminal, with its output appended to `log`. `ready`, if
  // valid, becomes its descriptor kReadyFd.
  Result<pid_t> StartDaemon(std::vector<std::string> argv, const fs::path& log,
                            const UniqueFd& ready);

  // Runs a command on this process's terminal.
  Result<pid_t> StartCommand(std::vector<std::string> argv);

  // Waits for an event. With an `fd`, returns nothing instead if that can be read first.
  std::optional<Event> Wait(int fd = -1);

 private:
  template <typename Prepare>
  Result<pid_t> Start(std::vector<std::string>& argv, Prepare prepare);

  UniqueFd signals_;
  std::vector<pid_t> running_;
};

}  // namespace heddle::cli
