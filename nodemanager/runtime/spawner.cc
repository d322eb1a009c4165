#include "nodemanager/runtime/spawner.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstring>

#include "nodemanager/runtime/keeper.h"

namespace heddle::nodemanager {
namespace {

Result<std::array<UniqueFd, 2>> SocketPair() {
  std::array<int, 2> fds{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, fds.data()) != 0) {
    return ErrnoError("make a socket pair");
  }
  return std::array{UniqueFd(fds[0]), UniqueFd(fds[1])};
}

// A working folder's path, with the keeper's end of its socket attached.
struct Request {
  Request() = default;
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  std::array<char, PATH_MAX> path{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  iovec data{path.data(), path.size()};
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
  std::signal(SIGCHLD, SIG_IGN);  // The kernel reaps the keepers.

  requests = fcntl(requests, F_DUPFD, kLifelineFd + 1);
  lifeline = fcntl(lifeline, F_DUPFD, kLifelineFd + 1);
  const int null = open("/dev/null", O_RDWR);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null, fd);
  dup2(requests, kRequestsFd);
  dup2(lifeline, kLifelineFd);
  closefrom(kLifelineFd + 1);
}

[[noreturn]] void RunHelper(Duration kill_grace) {
  while (true) {
    Request request;
    if (recvmsg(kRequestsFd, &request.message, MSG_CMSG_CLOEXEC) <= 0) break;
    const cmsghdr* attachment = CMSG_FIRSTHDR(&request.message);
    if (attachment == nullptr) continue;
    int keeper_socket = -1;
    std::memcpy(&keeper_socket, CMSG_DATA(attachment), sizeof(int));
    if (fork() == 0) {
      close(kRequestsFd);
      close(kLifelineFd);
      RunKeeper(keeper_socket, request.path.data(), kill_grace);
    }
    close(keeper_socket);
  }
  wait(nullptr);  // With SIGCHLD ignored, this returns when no child is left.
  _exit(0);
}

}  // namespace

ProcessTree::ProcessTree(UniqueFd keeper, OnExit on_exit) : keeper_(std::move(keeper)) {
  keeper_.WhenReadable([fd = keeper_.get(), on_exit = std::move(on_exit)]() mutable {
    int status = 0;
    // If the keeper left a signal unread, the first read reports that, and the second has the
    // status.
    ssize_t size = recv(fd, &status, sizeof(status), 0);
    if (size < 0) size = recv(fd, &status, sizeof(status), 0);
    on_exit(size == sizeof(status) ? std::optional(status) : std::nullopt);
  });
}

void ProcessTree::Signal(int signal) { send(keeper_.get(), &signal, sizeof(signal), MSG_NOSIGNAL); }

void ProcessTree::Stop() { shutdown(keeper_.get(), SHUT_WR); }

Result<std::unique_ptr<Spawner>> Spawner::Fork(Duration kill_grace) {
  ASSIGN_OR_RETURN(auto requests, SocketPair());
  ASSIGN_OR_RETURN(auto lifeline, SocketPair());
  const pid_t helper = fork();
  if (helper < 0) return ErrnoError("fork");
  if (helper == 0) {
    Detach(requests[1].get(), lifeline[1].get());
    RunHelper(kill_grace);
  }
  return std::unique_ptr<Spawner>(
      new Spawner(helper, std::move(requests[0]), std::move(lifeline[0])));
}

Spawner::~Spawner() {
  shutdown(requests_.get(), SHUT_WR);
  waitpid(helper_, nullptr, 0);
}

void Spawner::Watch(rpc::Task on_death) { lifeline_.WhenReadable(std::move(on_death)); }

Result<std::unique_ptr<ProcessTree>> Spawner::Spawn(const fs::path& work_folder,
                                                    ProcessTree::OnExit on_exit) const {
  ASSIGN_OR_RETURN(auto sockets, SocketPair());
  Request request;
  request.data.iov_len = work_folder.native().copy(request.path.data(), request.path.size() - 1);
  cmsghdr* attachment = CMSG_FIRSTHDR(&request.message);
  *attachment = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  const int keeper_socket = sockets[1].get();
  std::memcpy(CMSG_DATA(attachment), &keeper_socket, sizeof(int));
  if (TEMP_FAILURE_RETRY(sendmsg(requests_.get(), &request.message, MSG_NOSIGNAL)) < 0) {
    return ErrnoError("reach the process that starts containers");
  }
  return std::make_unique<ProcessTree>(std::move(sockets[0]), std::move(on_exit));
}

}  // namespace heddle::nodemanager
