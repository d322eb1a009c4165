#include "nodemanager/runtime/descendants.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <map>
#include <sstream>

#include "common/text.h"

namespace heddle::nodemanager {

bool SignalDescendants(int signal, const std::set<pid_t>& spared) {
  std::multimap<pid_t, pid_t> children;
  for (const std::string& name : ListFolder("/proc")) {
    const auto pid = static_cast<pid_t>(ParseInt(name).value_or(0));
    if (pid == 0 || spared.contains(pid)) continue;
    std::string stat;  // "pid (name) state parent ...", where the name may hold anything.
    if (!std::getline(std::ifstream("/proc/" + name + "/stat"), stat, '\0')) continue;
    char state = 0;
    pid_t parent = 0;
    std::istringstream(stat.substr(stat.rfind(')') + 1)) >> state >> parent;
    children.emplace(parent, pid);
  }
  std::vector<pid_t> tree = {getpid()};
  for (size_t i = 0; i < tree.size(); ++i) {
    while (const auto child = children.extract(tree[i]))
      kill(tree.emplace_back(child.mapped()), signal);
  }
  return tree.size() > 1;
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
