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

sigset_t AwaitedSignals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&set, signal);
  return set;
}

}  // namespace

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
Result<pid_t> Children::Start(const fs::path& program, std::vector<std::string>& argv,
                              Prepare prepare) {
  const pid_t pid = fork();
  if (pid < 0) return ErrnoError("fork");
  if (pid > 0) return running_.emplace_back(pid);

  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const sigset_t set = AwaitedSignals();
  sigprocmask(SIG_UNBLOCK, &set, nullptr);
  prepare();
  std::vector<char*> pointers(argv.size() + 1);
  std::ranges::transform(argv, pointers.begin(), [](std::string& word) { return word.data(); });
  execvp(program.c_str(), pointers.data());
  Remark(ErrnoError("run " + program.string()).message());
  _exit(kNotFound);
}

Result<pid_t> Children::StartDaemon(std::vector<std::string> arguments, const fs::path& log,
                                    const UniqueFd& ready) {
  ASSIGN_OR_RETURN(const UniqueFd input, Open("/dev/null", O_RDONLY));
  ASSIGN_OR_RETURN(const UniqueFd output, Open(log, O_WRONLY | O_CREAT | O_APPEND));
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  RETURN_IF_ERROR(SystemError(error, "find this program's file"));
  arguments.insert(arguments.begin(), program);
  return Start(program, arguments, [&] {
    setsid();
    dup2(input.get(), STDIN_FILENO);
    dup2(output.get(), STDOUT_FILENO);
    dup2(output.get(), STDERR_FILENO);
    dup2(ready.get(), kReadyFd);
    fcntl(kReadyFd, F_SETFD, 0);
  });
}

Result<pid_t> Children::StartCommand(std::vector<std::string> argv) {
  return Start(argv.front(), argv, [] {});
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
