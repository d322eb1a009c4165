#include "rpc/shell.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "common/files.h"
#include "rpc/net/event_loop.h"

namespace heddle::rpc {
namespace {

constexpr size_t kMaxOutputBytes = 1 << 20;
constexpr int kLookIntervalMs = 50;

// Returns the leader of a new process group, or 0.
pid_t Spawn(std::string script, const UniqueFd& output) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, output.get(), STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::string shell = "/bin/sh";
  std::string option = "-c";
  const std::array<char*, 4> argv = {shell.data(), option.data(), script.data(), nullptr};
  pid_t pid = 0;
  const int error = posix_spawn(&pid, argv[0], &files, &attributes, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  return error == 0 ? pid : 0;
}

// False if nothing has come. It closes `pipe` at its end.
bool ReadMore(UniqueFd& pipe, bool may_wait, std::string& output) {
  pollfd event{pipe.get(), POLLIN};
  const int patience_ms = pipe.valid() ? kLookIntervalMs : 1;
  if (poll(&event, 1, may_wait ? patience_ms : 0) <= 0) return false;
  std::array<char, 16 << 10> buffer;
  const ssize_t size = read(pipe.get(), buffer.data(), buffer.size());
  if (size <= 0) pipe = UniqueFd();
  if (size > 0 && output.size() < kMaxOutputBytes) output.append(buffer.data(), size);
  return true;
}

}  // namespace

CommandResult RunCommand(const std::string& command, Duration timeout,
                         const std::stop_token& stop) {
  CommandResult result;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return result;
  UniqueFd pipe(ends[0]);
  const pid_t pid = Spawn("exec " + command, UniqueFd(ends[1]));
  if (pid == 0) return result;
  const Time deadline = Now() + timeout;
  int status = 0;
  // What it has started may hold the pipe open, so its own end is what counts.
  for (bool has_ended = false;;) {
    const bool is_readable = ReadMore(pipe, /*may_wait=*/!has_ended, result.output);
    if (has_ended && (!is_readable || result.output.size() >= kMaxOutputBytes)) break;
    if (has_ended) continue;
    result.timed_out = Now() > deadline;
    if (result.timed_out || stop.stop_requested()) kill(-pid, SIGKILL);
    has_ended = waitpid(pid, &status, WNOHANG) != 0;
  }
  result.succeeded = status == 0;
  return result;
}

}  // namespace heddle::rpc
