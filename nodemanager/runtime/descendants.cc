#include "nodemanager/runtime/descendants.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>

#include "common/text.h"
#include "nodemanager/runtime/kernel_files.h"

namespace heddle::nodemanager {

std::vector<pid_t> Descendants(const std::set<pid_t>& spared) {
  std::vector<pid_t> tree = {getpid()};
  for (size_t i = 0; i < tree.size(); ++i) {
    const fs::path threads = fmt::format("/proc/{}/task", tree[i]);
    for (const std::string& thread : ListFolder(threads)) {
      for (const std::string& child : Split(ReadKernelFile(threads / thread / "children"), ' ')) {
        const auto pid = static_cast<pid_t>(ParseInt(child).value_or(0));
        if (pid > 0 && !spared.contains(pid)) tree.push_back(pid);
      }
    }
  }
  tree.erase(tree.begin());
  return tree;
}

bool SignalDescendants(int signal, const std::set<pid_t>& spared) {
  const std::vector<pid_t> tree = Descendants(spared);
  for (const pid_t pid : tree) kill(pid, signal);
  return !tree.empty();
}

ChildEvents::ChildEvents() {
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGCHLD);
  fd_ = UniqueFd(signalfd(-1, &wanted, SFD_NONBLOCK | SFD_CLOEXEC));
}

void ChildEvents::Clear() const {
  signalfd_siginfo unused{};
  std::ignore = read(fd(), &unused, sizeof(unused));
}

}  // namespace heddle::nodemanager
