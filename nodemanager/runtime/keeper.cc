#include "nodemanager/runtime/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <optional>

#include "common/container_files.h"
#include "common/shell_status.h"
#include "nodemanager/runtime/descendants.h"

namespace heddle::nodemanager {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration kSecondLook{50};
constexpr int kCannotRun = 126;  // As a shell would say.

// Carries one of the container's streams to its log file. Were the stream the file itself, a
// command that opens /dev/stderr would wipe the log.
struct Relay {
  Status Open(const fs::path& path) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return ErrnoError("make a pipe");
    source = UniqueFd(ends[0]);
    container_end = UniqueFd(ends[1]);
    fcntl(source.get(), F_SETFL, O_NONBLOCK);
    ASSIGN_OR_RETURN(file,
                     heddle::Open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK));
    return {};
  }

  // Returns whether it carried anything. If the disk is full, the container gets a broken pipe.
  bool Carry() {
    std::array<char, 64 << 10> buffer;
    const ssize_t size = read(source.get(), buffer.data(), buffer.size());
    if (size > 0 && WriteAll(file.get(), {buffer.data(), static_cast<size_t>(size)}).ok())
      return true;
    if (size >= 0) source = UniqueFd();
    return false;
  }

  UniqueFd container_end;
  UniqueFd source;
  UniqueFd file;
};

using Relays = std::array<Relay, 2>;

// It runs in the keeper's memory, so it makes system calls and nothing else.
[[noreturn]] void ExecScript(const KeeperTask& task, const Relays& relays,
                             const std::vector<UniqueFd>& cgroup_doors) {
  for (const UniqueFd& door : cgroup_doors) std::ignore = write(door.get(), "0", 1);
  dup2(relays[0].container_end.get(), STDOUT_FILENO);
  dup2(relays[1].container_end.get(), STDERR_FILENO);
  setsid();
  if (!Become(task.rights)) _exit(kCannotRun);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::array<char*, 1> no_environment = {nullptr};
  if (chdir(task.work_folder.c_str()) == 0) {
    execle(task.shell.c_str(), task.shell.c_str(), kScriptFile, nullptr, no_environment.data());
  }
  _exit(kCannotRun);
}

Status Confine(const Cgroup& cgroup, const KeeperLimits& limits, const ContainerSize& size) {
  CgroupLimits own{.vcores = size.vcores, .max_processes = limits.max_processes};
  if (limits.memory.checks_physical)
    own.memory_bytes = MemoryWatch::HardLimit(size.memory_mb << 20);
  if (limits.cores_per_vcore)
    own.max_cores = *limits.cores_per_vcore * static_cast<double>(size.vcores);
  return cgroup.Limit(own);
}

class Keeper {
 public:
  Keeper(int listener, const KeeperTask& task, const KeeperLimits& limits, const Cgroup& cgroup,
         pid_t leader, Relays relays)
      : listener_(listener),
        limits_(limits),
        cgroup_(cgroup),
        size_(task.size),
        memory_(limits.memory, task.status_file.filename(), leader),
        leader_(leader),
        relays_(std::move(relays)) {
    for (Relay& relay : relays_) relay.container_end = UniqueFd();
  }

  // Returns its end once no process is left, unless it gave up on the daemon.
  std::optional<ContainerExit> Run() {
    while (Reap() && !status_ && ServeDaemon() && Measure()) {
    }
    // It must not go on growing through the grace.
    if (verdict_) SignalDescendants(SIGKILL);
    if (Reap()) SignalDescendants(SIGTERM);
    for (Clock::time_point deadline = Clock::now() + limits_.kill_grace; Reap();) {
      if (Clock::now() >= deadline) {
        SignalDescendants(SIGKILL);
        deadline = Clock::now() + kKillRoundInterval;
      }
      Wait(-1, deadline);
    }
    for (Relay& relay : relays_) {
      while (relay.Carry()) {
      }
    }
    NoteRunOut();
    if (verdict_ || gave_up_) return verdict_;
    return ContainerExit{status_.value_or(kCannotRun)};
  }

 private:
  // Returns whether any child is left.
  bool Reap() {
    children_.Clear();
    while (true) {
      int status = 0;
      const pid_t pid = waitpid(-1, &status, WNOHANG | __WALL);
      if (pid <= 0) return pid == 0;
      if (pid != leader_ || status_) continue;
      status_ = ShellStatus(status);
    }
  }

  // Waits for a child to end, for output to carry, or for `fd`. Returns whether `fd` can be read.
  bool Wait(int fd, Clock::time_point deadline) {
    const Duration left = std::chrono::floor<Duration>(deadline - Clock::now()) + Duration(1);
    std::array<pollfd, 4> events = {{{fd, POLLIN},
                                     {children_.fd(), POLLIN},
                                     {relays_[0].source.get(), POLLIN},
                                     {relays_[1].source.get(), POLLIN}}};
    poll(events.data(), events.size(),
         static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT32_MAX)));
    if (events[2].revents != 0) relays_[0].Carry();
    if (events[3].revents != 0) relays_[1].Carry();
    return events[0].revents != 0;
  }

  // Returns false to stop the container.
  bool ServeDaemon() {
    if (!daemon_.valid()) return AwaitDaemon();
    if (!Wait(daemon_.get(), next_check_)) return true;
    KeeperOrder order;
    if (recv(daemon_.get(), &order, sizeof(order), 0) <= 0) {
      daemon_ = UniqueFd();
      alone_since_ = Clock::now();
    } else if (order.what == KeeperOrder::kStop) {
      return false;
    } else if (order.what == KeeperOrder::kResize) {
      size_ = order.size;
      std::ignore =
          Confine(cgroup_, limits_, size_);  // If it uses too much to shrink, Measure() sees that.
    } else {
      kill(-leader_, static_cast<int>(order.what));
      if (order.what == SIGKILL) SignalDescendants(SIGKILL);
    }
    return true;
  }

  // Returns false to stop the container.
  bool Measure() {
    if (Clock::now() < next_check_) return true;
    NoteRunOut();
    if (!verdict_ && (limits_.memory.checks_physical || limits_.memory.virtual_ratio)) {
      verdict_ = memory_.Check(size_.memory_mb << 20);
    }
    next_check_ = Clock::now() + (memory_.is_suspicious() ? kSecondLook : limits_.check_interval);
    return !verdict_;
  }

  void NoteRunOut() {
    if (!verdict_ && limits_.memory.checks_physical && cgroup_.HasRunOut()) {
      verdict_ = memory_.OnRunOut(size_.memory_mb << 20);
    }
  }

  bool AwaitDaemon() {
    const Clock::time_point deadline = alone_since_ + limits_.patience;
    if (Wait(listener_, std::min(deadline, next_check_)))
      daemon_ = UniqueFd(accept(listener_, nullptr, nullptr));
    gave_up_ = !daemon_.valid() && Clock::now() >= deadline;
    return !gave_up_;
  }

  int listener_;
  const KeeperLimits& limits_;
  const Cgroup& cgroup_;
  ContainerSize size_;
  MemoryWatch memory_;
  Clock::time_point next_check_ = Clock::now() + limits_.check_interval;
  std::optional<ContainerExit> verdict_;
  UniqueFd daemon_;
  Clock::time_point alone_since_ = Clock::now();
  bool gave_up_ = false;
  pid_t leader_;
  Relays relays_;
  ChildEvents children_;
  std::optional<int> status_;
};

// Returns only once the container has gone.
Result<std::optional<ContainerExit>> Keep(int listener, const KeeperTask& task,
                                          const KeeperLimits& limits, const Cgroup& cgroup,
                                          std::optional<Keeper>& keeper) {
  Relays relays;
  for (size_t i = 0; i < relays.size(); ++i) {
    const ActAs owner(task.rights);
    RETURN_IF_ERROR(relays[i].Open(task.outputs[i]));
  }
  RETURN_IF_ERROR(Confine(cgroup, limits, task.size));
  ASSIGN_OR_RETURN(const std::vector<UniqueFd> doors, cgroup.OpenDoors());
  // With some 80 libraries mapped, fork() would cost more than the rest of a launch.
  const pid_t leader = vfork();
  if (leader == 0) ExecScript(task, relays, doors);
  if (leader < 0) return ErrnoError("fork");
  return keeper.emplace(listener, task, limits, cgroup, leader, std::move(relays)).Run();
}

void Record(const ContainerExit& exit, const fs::path& status_file) {
  const UniqueFd file(open(status_file.c_str(), O_WRONLY));
  std::ignore = write(file.get(), &exit.status, sizeof(exit.status));
  std::ignore = WriteAll(file.get(), exit.diagnostics);
}

}  // namespace

void RunKeeper(int listener, const KeeperTask& task, const KeeperLimits& limits) {
  prctl(PR_SET_NAME, "heddle-keeper");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const Cgroup cgroup = limits.cgroups.Child(task.status_file.filename());
  std::optional<Keeper>
      keeper;  // The daemon takes the closing of its socket to mean that all is written.
  const Result<std::optional<ContainerExit>> end = Keep(listener, task, limits, cgroup, keeper);
  const std::optional<ContainerExit> exit =
      end.ok() ? *end : ContainerExit{ContainerExit::kUnset, end.status().message()};
  if (exit) Record(*exit, task.status_file);
  cgroup.Remove();
  _exit(0);
}

}  // namespace heddle::nodemanager
