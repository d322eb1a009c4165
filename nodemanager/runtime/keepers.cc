#include "nodemanager/runtime/keepers.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace heddle::nodemanager {
namespace {

constexpr int kNoStatus = -1;
constexpr size_t kMaxReasonBytes = 16 << 10;

UniqueFd NewSocket() {
  return UniqueFd(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

// `call` is bind() or connect().
bool Attach(decltype(connect) call, const UniqueFd& socket, const fs::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.native().copy(address.sun_path, sizeof(address.sun_path) - 1);
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0;
}

void SendOrder(int socket, const KeeperOrder& order) {
  send(socket, &order, sizeof(order), MSG_NOSIGNAL);
}

std::optional<ContainerExit> ReadStatus(const fs::path& path) {
  const Result<OpenedFile> file = OpenRegularFile(path);
  int status = kNoStatus;
  if (!file.ok() || read(file->fd.get(), &status, sizeof(status)) != sizeof(status) ||
      status == kNoStatus)
    return {};
  const Result<std::string> reason =
      ReadAt(file->fd, sizeof(status), std::min<size_t>(file->size, kMaxReasonBytes));
  return ContainerExit{status, reason.ok() ? *reason : ""};
}

}  // namespace

ProcessTree::ProcessTree(UniqueFd keeper, fs::path status_file, OnExit on_exit)
    : keeper_(std::move(keeper)) {
  // A keeper sends nothing, so this is its exit.
  keeper_.WhenReadable(
      [status_file = std::move(status_file), on_exit = std::move(on_exit)]() mutable {
        on_exit(ReadStatus(status_file));
      });
}

void ProcessTree::Send(const KeeperOrder& order) { SendOrder(keeper_.get(), order); }

Result<Keepers> Keepers::Open(const fs::path& folder) {
  RETURN_IF_ERROR(MakeTrustedFolder(folder));
  ASSIGN_OR_RETURN(UniqueFd opened, heddle::Open(folder, O_PATH | O_DIRECTORY));
  return Keepers(folder, std::move(opened));
}

// A socket's path may have only 107 bytes, and the folder's may be longer.
fs::path Keepers::SocketFile(const ContainerId& id) const {
  return fmt::format("/proc/self/fd/{}/to-{}", opened_.get(), id);
}

// If the keeper has gone, the result is a socket that is not connected, and so reads as closed.
Result<UniqueFd> Keepers::Dial(const ContainerId& id) const {
  UniqueFd socket = NewSocket();
  if (socket.valid() &&
      (Attach(connect, socket, SocketFile(id)) || errno == ECONNREFUSED || errno == ENOENT)) {
    return socket;
  }
  return ErrnoError("reach the keeper of " + id.ToString());
}

Result<std::unique_ptr<ProcessTree>> Keepers::Start(const Spawner& spawner, const ContainerId& id,
                                                    KeeperTask task,
                                                    ProcessTree::OnExit on_exit) const {
  task.status_file = StatusFile(id);
  RETURN_IF_ERROR(
      WriteFile(task.status_file, {reinterpret_cast<const char*>(&kNoStatus), sizeof(kNoStatus)}));
  const UniqueFd listener = NewSocket();
  if (!Attach(bind, listener, SocketFile(id)) || listen(listener.get(), SOMAXCONN) != 0) {
    return ErrnoError("make a socket in " + folder_.string());
  }
  ASSIGN_OR_RETURN(std::unique_ptr<ProcessTree> tree, Adopt(id, std::move(on_exit)));
  RETURN_IF_ERROR(spawner.Spawn(task, listener));
  return tree;
}

Result<std::unique_ptr<ProcessTree>> Keepers::Adopt(const ContainerId& id,
                                                    ProcessTree::OnExit on_exit) const {
  ASSIGN_OR_RETURN(UniqueFd socket, Dial(id));
  return std::make_unique<ProcessTree>(std::move(socket), StatusFile(id), std::move(on_exit));
}

std::vector<ContainerId> Keepers::List() const {
  std::vector<ContainerId> ids;
  for (const std::string& name : ListFolder(folder_)) {
    if (const Result<ContainerId> id = ContainerId::Parse(name); id.ok()) ids.push_back(*id);
  }
  return ids;
}

bool Keepers::Has(const ContainerId& id) const { return access(StatusFile(id).c_str(), F_OK) == 0; }

void Keepers::Abandon(const ContainerId& id) const {
  if (const Result<UniqueFd> socket = Dial(id); socket.ok()) SendOrder(socket->get(), {});
}

void Keepers::Remove(const ContainerId& id) const {
  unlink(SocketFile(id).c_str());
  unlink(StatusFile(id).c_str());
}

}  // namespace heddle::nodemanager
