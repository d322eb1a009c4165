#include "nodemanager/runtime/keeper.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>

#include "common/text.h"
#include "nodemanager/runtime/work_folder.h"

namespace heddle::nodemanager {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kCannotRun = 126;  // As a shell would say.
constexpr int kSignalBase = 128;

// A process that forks as it is killed is caught by the next round.
constexpr Duration kKillRoundInterval{20};

[[noreturn]] void ExecScript(const fs::path& work_folder) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::array<char*, 1> no_environment = {nullptr};
  if (chdir(work_folder.c_str()) == 0) {
    execle("/bin/bash", "bash", kScriptFile, nullptr, no_environment.data());
  }
  _exit(kCannotRun);
}

std::vector<pid_t> Descendants() {
  std::multimap<pid_t, pid_t> children;
  for (const std::string& name : ListFolder("/proc")) {
    const std::optional<int64_t> pid = ParseInt(name);
    std::string stat;  // "pid (name) state parent ...", where the name may hold anything.
    if (!pid || !std::getline(std::ifstream("/proc/" + name + "/stat"), stat, '\0')) continue;
    char state = 0;
    pid_t parent = 0;
    std::istringstream(stat.substr(stat.rfind(')') + 1)) >> state >> parent;
    children.emplace(parent, *pid);
  }
  std::vector<pid_t> tree = {getpid()};
  for (size_t i = 0; i < tree.size(); ++i) {
    while (const auto child = children.extract(tree[i])) tree.push_back(child.mapped());
  }
  return {tree.begin() + 1, tree.end()};
}

class Keeper {
 public:
  Keeper(int daemon_socket, pid_t leader) : daemon_(daemon_socket), leader_(leader) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    signals_ = signalfd(-1, &wanted, SFD_NONBLOCK);
  }

  // Returns the leader's status once no process is left.
  int Run(Duration kill_grace) {
    while (Reap() && !status_ && ServeDaemon()) {
    }
    if (Reap()) SignalAll(SIGTERM);
    for (Clock::time_point deadline = Clock::now() + kill_grace; Reap();) {
      if (Clock::now() >= deadline) {
        SignalAll(SIGKILL);
        deadline = Clock::now() + kKillRoundInterval;
      }
      pollfd child_ended{signals_, POLLIN};
      const Duration left = std::chrono::ceil<Duration>(deadline - Clock::now());
      poll(&child_ended, 1, static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT32_MAX)));
    }
    return status_.value_or(kCannotRun);
  }

 private:
  // Returns whether any child is left.
  bool Reap() {
    signalfd_siginfo unused{};
    std::ignore = read(signals_, &unused, sizeof(unused));
    while (true) {
      int status = 0;
      const pid_t pid = waitpid(-1, &status, WNOHANG | __WALL);
      if (pid <= 0) return pid == 0;
      if (pid != leader_ || status_) continue;
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : kSignalBase + WTERMSIG(status);
    }
  }

  // Waits for a child to end or the daemon to speak. Returns false to stop the container.
  bool ServeDaemon() const {
    std::array<pollfd, 2> events = {{{daemon_, POLLIN}, {signals_, POLLIN}}};
    if (poll(events.data(), events.size(), -1) <= 0 || events[0].revents == 0) return true;
    int signal = 0;
    if (recv(daemon_, &signal, sizeof(signal), 0) <= 0) return false;
    kill(-leader_, signal);
    return true;
  }

  static void SignalAll(int signal) {
    for (const pid_t pid : Descendants()) kill(pid, signal);
  }

  int daemon_;
  pid_t leader_;
  int signals_ = -1;
  std::optional<int> status_;
};

}  // namespace

void RunKeeper(int daemon_socket, const fs::path& work_folder, Duration kill_grace) {
  prctl(PR_SET_NAME, "heddle-keeper");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t leader = fork();
  if (leader == 0) ExecScript(work_folder);
  if (leader > 0) {
    const int status = Keeper(daemon_socket, leader).Run(kill_grace);
    send(daemon_socket, &status, sizeof(status), MSG_NOSIGNAL);
  }
  _exit(0);
}

}  // namespace heddle::nodemanager
