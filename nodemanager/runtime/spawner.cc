#include "nodemanager/runtime/spawner.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <map>

#include "nodemanager/runtime/descendants.h"
#include "rpc/writable.h"

namespace heddle::nodemanager {
namespace {

Result<std::array<UniqueFd, 2>> SocketPair() {
  std::array<int, 2> fds{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, fds.data()) != 0) {
    return ErrnoError("make a socket pair");
  }
  return std::array{UniqueFd(fds[0]), UniqueFd(fds[1])};
}

// A KeeperTask, with the keeper's listener attached.
struct Request {
  Request() = default;
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  std::array<char, size_t{8} * PATH_MAX> paths{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  iovec data{paths.data(), paths.size()};
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
};

// Where the helper keeps its two sockets.
constexpr int kRequestsFd = 3;
constexpr int kLifelineFd = 4;

// Leaves the daemon's terminal, signals and files behind.
void Detach(int requests, int lifeline) {
  prctl(PR_SET_NAME, "heddle-spawner");
  setsid();
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  requests = fcntl(requests, F_DUPFD, kLifelineFd + 1);
  lifeline = fcntl(lifeline, F_DUPFD, kLifelineFd + 1);
  const int null = open("/dev/null", O_RDWR);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null, fd);
  dup2(requests, kRequestsFd);
  dup2(lifeline, kLifelineFd);
  closefrom(kLifelineFd + 1);
}

// Forks keepers, and stands in for any that is killed.
class Helper {
 public:
  explicit Helper(KeeperLimits limits) : limits_(std::move(limits)) {}

  [[noreturn]] void Run() {
    for (int requests = kRequestsFd; requests >= 0 || has_orphans_ || !containers_.empty();) {
      std::array<pollfd, 2> events = {{{requests, POLLIN}, {children_.fd(), POLLIN}}};
      poll(events.data(), events.size(),
           has_orphans_ ? static_cast<int>(kKillRoundInterval.count()) : -1);
      if (events[0].revents != 0 && !ForkKeeper()) requests = -1;
      Reap();
      has_orphans_ = has_orphans_ && SignalDescendants(SIGKILL, Keepers());
      if (has_orphans_) continue;
      for (const Cgroup& cgroup : std::exchange(orphaned_, {})) cgroup.Remove();
    }
    _exit(0);
  }

 private:
  std::set<pid_t> Keepers() const {
    std::set<pid_t> pids;
    for (const auto& [pid, container] : containers_) pids.insert(pid);
    return pids;
  }

  // Returns false once the daemon has gone.
  bool ForkKeeper() {
    Request request;
    if (recvmsg(kRequestsFd, &request.message, MSG_CMSG_CLOEXEC) <= 0) return false;
    const cmsghdr* attachment = CMSG_FIRSTHDR(&request.message);
    if (attachment == nullptr) return true;
    int keeper_socket = -1;
    std::memcpy(&keeper_socket, CMSG_DATA(attachment), sizeof(int));
    rpc::WritableReader paths({request.paths.data(), request.paths.size()});
    const auto number = [&] { return static_cast<int64_t>(paths.BigEndian(sizeof(int64_t))); };
    KeeperTask task{paths.Text(),
                    paths.Text(),
                    {paths.Text(), paths.Text()},
                    paths.Text(),
                    {number(), number()},
                    {static_cast<uid_t>(number()), static_cast<gid_t>(number())}};
    for (int64_t count = number(); count > 0; --count) task.rights.groups.push_back(number());
    const pid_t keeper = fork();
    if (keeper == 0) {
      close(kRequestsFd);
      close(kLifelineFd);
      RunKeeper(keeper_socket, task, limits_);
    }
    if (keeper > 0) containers_[keeper] = task.status_file.filename();
    close(keeper_socket);
    return true;
  }

  void Reap() {
    children_.Clear();
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL)) > 0;) {
      if (WIFSTOPPED(status)) {
        kill(pid, SIGCONT);
      } else if (const auto container = containers_.extract(pid)) {
        if (!WIFSIGNALED(status)) continue;
        has_orphans_ = true;
        orphaned_.push_back(limits_.cgroups.Child(container.mapped()));
      }
    }
  }

  KeeperLimits limits_;
  ChildEvents children_;
  std::map<pid_t, std::string> containers_;  // By keeper.
  std::vector<Cgroup> orphaned_;
  bool has_orphans_ = false;
};

}  // namespace

Result<std::unique_ptr<Spawner>> Spawner::Fork(const KeeperLimits& limits) {
  if (access("/proc/thread-self/children", R_OK) != 0) {
    return Status(Code::kUnsupported, "Heddle needs a kernel with CONFIG_PROC_CHILDREN");
  }
  ASSIGN_OR_RETURN(auto requests, SocketPair());
  ASSIGN_OR_RETURN(auto lifeline, SocketPair());
  const pid_t helper = fork();
  if (helper < 0) return ErrnoError("fork");
  if (helper == 0) {
    Detach(requests[1].get(), lifeline[1].get());
    Helper(limits).Run();
  }
  return std::unique_ptr<Spawner>(
      new Spawner(helper, std::move(requests[0]), std::move(lifeline[0])));
}

void Spawner::Join() {
  shutdown(requests_.get(), SHUT_WR);
  waitpid(helper_, nullptr, 0);
}

void Spawner::Watch(rpc::Task on_death) { lifeline_.WhenReadable(std::move(on_death)); }

Status Spawner::Spawn(const KeeperTask& task, const UniqueFd& listener) const {
  Request request;
  std::string paths;
  for (const fs::path& path :
       {task.shell, task.work_folder, task.outputs[0], task.outputs[1], task.status_file}) {
    rpc::AppendText(paths, path.native());
  }
  std::vector<int64_t> numbers = {task.size.memory_mb, task.size.vcores, task.rights.uid,
                                  task.rights.gid, std::ssize(task.rights.groups)};
  numbers.insert(numbers.end(), task.rights.groups.begin(), task.rights.groups.end());
  for (const int64_t number : numbers) rpc::AppendBigEndian(paths, number, sizeof(number));
  request.data = {paths.data(), paths.size()};
  cmsghdr* attachment = CMSG_FIRSTHDR(&request.message);
  *attachment = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  const int keeper_socket = listener.get();
  std::memcpy(CMSG_DATA(attachment), &keeper_socket, sizeof(int));
  if (TEMP_FAILURE_RETRY(sendmsg(requests_.get(), &request.message, MSG_NOSIGNAL)) < 0) {
    return ErrnoError("reach the process that starts containers");
  }
  return {};
}

}  // namespace heddle::nodemanager
