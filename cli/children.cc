#include "cli/children.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "cli/output.h"
#include "common/shell_status.h"

namespace heddle::cli {
namespace {

constexpr int kNotFound = 127;

// It is read at the start, as the link changes when the file is replaced.
const fs::path kProgram = [] {
  std::error_code error;
  return fs::read_symlink("/proc/self/exe", error);
}();

sigset_t AwaitedSignals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&set, signal);
  return set;
}

Status Execute(std::vector<std::string>& argv) {
  std::vector<char*> pointers(argv.size() + 1);
  std::ranges::transform(argv, pointers.begin(), [](std::string& word) { return word.data(); });
  execvp(pointers[0], pointers.data());
  return ErrnoError("run " + argv.front());
}

}  // namespace

std::vector<std::string> DaemonArguments(const std::string& subcommand, const std::string& conf,
                                         const std::vector<std::string>& overrides, int ready_fd) {
  // If an upgrade has replaced this program's file, it is the new one.
  std::vector<std::string> argv = {kProgram, subcommand, "--conf", conf};
  if (ready_fd >= 0) argv.insert(argv.end(), {"--ready-fd", std::to_string(ready_fd)});
  for (const std::string& pair : overrides) argv.insert(argv.end(), {"-D", pair});
  return argv;
}

Status StartOver(std::vector<std::string> argv, int kept_fd) {
  // ZooKeeper's client does not mark its socket.
  close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  if (kept_fd >= 0) fcntl(kept_fd, F_SETFD, 0);
  return Execute(argv);
}

Children::Children() {
  const sigset_t set = AwaitedSignals();
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &set, nullptr);
  signals_ = UniqueFd(signalfd(-1, &set, SFD_CLOEXEC));
}

Children::~Children() {
  for (; !running_.empty(); running_.pop_back()) {
    kill(running_.back(), SIGTERM);
    waitpid(running_.back(), nullptr, 0);
  }
}

template <typename Prepare>
Result<pid_t> Children::Start(std::vector<std::string>& argv, Prepare prepare) {
  const pid_t pid = fork();
  if (pid < 0) return ErrnoError("fork");
  if (pid > 0) return running_.emplace_back(pid);

  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const sigset_t set = AwaitedSignals();
  sigprocmask(SIG_UNBLOCK, &set, nullptr);
  prepare();
  Remark(Execute(argv).message());
  _exit(kNotFound);
}

Result<pid_t> Children::StartDaemon(std::vector<std::string> argv, const fs::path& log,
                                    const UniqueFd& ready) {
  ASSIGN_OR_RETURN(const UniqueFd input, Open("/dev/null", O_RDONLY));
  ASSIGN_OR_RETURN(const UniqueFd output, Open(log, O_WRONLY | O_CREAT | O_APPEND));
  return Start(argv, [&] {
    setsid();
    dup2(input.get(), STDIN_FILENO);
    dup2(output.get(), STDOUT_FILENO);
    dup2(output.get(), STDERR_FILENO);
    if (!ready.valid()) return;
    dup2(ready.get(), kReadyFd);
    fcntl(kReadyFd, F_SETFD, 0);
  });
}

Result<pid_t> Children::StartCommand(std::vector<std::string> argv) {
  return Start(argv, [] {});
}

std::optional<Children::Event> Children::Wait(int fd) {
  while (true) {
    int status = 0;
    if (const pid_t pid = waitpid(-1, &status, WNOHANG); pid > 0) {
      if (std::erase(running_, pid) == 0) continue;
      return Event{.pid = pid, .status = ShellStatus(status)};
    }
    std::array<pollfd, 2> events = {{{signals_.get(), POLLIN}, {fd, POLLIN}}};
    if (poll(events.data(), events.size(), -1) <= 0) continue;
    if (events[0].revents == 0) return std::nullopt;
    signalfd_siginfo info{};
    if (read(signals_.get(), &info, sizeof(info)) > 0 && info.ssi_signo != SIGCHLD) {
      return Event{.signal = static_cast<int>(info.ssi_signo)};
    }
  }
}

}  // namespace heddle::cli
