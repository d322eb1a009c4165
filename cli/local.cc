#include "cli/local.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <map>
#include <set>

#include "cli/children.h"
#include "cli/local_conf.h"
#include "cli/output.h"
#include "common/keys.h"
#include "common/text.h"

namespace heddle::cli {
namespace {

constexpr const char* kManagerName = "resourcemanager";

class LocalCluster {
 public:
  LocalCluster(const LocalOptions& options, fs::path folder)
      : options_(options), folder_(std::move(folder)), conf_(folder_ / "conf") {}

  Result<int> Run() {
    RETURN_IF_ERROR(Start(kManagerName, kManagerName, {}));
    for (int node = 1; node <= options_.nodes; ++node) {
      const std::string name = fmt::format("node-{}", node);
      // Nodes share one configuration, so what must differ is set here.
      RETURN_IF_ERROR(Start(name, "nodemanager",
                            {{keys::kLocalFolders.name, folder_ / name / "local"},
                             {keys::kLogFolders.name, folder_ / name / "logs"},
                             {keys::kShufflePort.name, "0"}}));
    }
    const std::string news = fmt::format("A cluster of {} node{} is ready in {}", options_.nodes,
                                         options_.nodes == 1 ? "" : "s", folder_.string());
    if (options_.command.empty()) {
      Print(
          fmt::format("{}\nCtrl-C stops it. To use it from another shell:\n\n"
                      "  export HADOOP_CONF_DIR={}\n",
                      news, ShellQuote(conf_.native())));
      return Supervise(0);
    }
    Remark(news);
    setenv("HADOOP_CONF_DIR", conf_.c_str(), /*replace=*/1);
    unsetenv("YARN_CONF_DIR");  // Spark would read that too.
    ASSIGN_OR_RETURN(const pid_t command, children_.StartCommand(options_.command));
    return Supervise(command);
  }

 private:
  fs::path LogOf(const std::string& name) const { return folder_ / (name + ".log"); }

  // Returns once the daemon is ready.
  Status Start(const std::string& name, const std::string& subcommand,
               const std::map<std::string_view, std::string>& settings) {
    std::vector<std::string> arguments = {subcommand, "--conf", conf_, "--ready-fd",
                                          std::to_string(Children::kReadyFd)};
    for (const std::string& pair : options_.overrides)
      arguments.insert(arguments.end(), {"-D", pair});
    for (const auto& [key, value] : settings) {
      arguments.insert(arguments.end(), {"-D", fmt::format("{}={}", key, value)});
    }
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return ErrnoError("make a pipe");
    // The writing end stays open here, so a daemon's death shows as that and not as an empty line.
    const UniqueFd ready(ends[0]);
    const UniqueFd writing_end(ends[1]);
    const Result<OpenedFile> old_log = OpenRegularFile(LogOf(name));
    ASSIGN_OR_RETURN(const pid_t pid, children_.StartDaemon(arguments, LogOf(name), writing_end));
    names_[pid] = name;

    const std::optional<Children::Event> event = children_.Wait(ready.get());
    if (event && event->signal != 0) return {Code::kAborted, "Interrupted"};
    if (event && event->pid != pid) return Death(*event);
    ASSIGN_OR_RETURN(const OpenedFile log, OpenRegularFile(LogOf(name)));
    const uint64_t start = std::min(old_log.ok() ? old_log->size : 0, log.size);
    ASSIGN_OR_RETURN(const std::string said, ReadAt(log.fd, start, log.size - start));
    if (event) return Error(Code::kFailed, "{} did not start:\n{}", name, Trim(said));
    RepeatWarnings(said);
    return {};
  }

  // glog starts a warning with 'W' and the date, and puts "] " before its text.
  void RepeatWarnings(const std::string& log) {
    for (const std::string& line : Split(log, '\n')) {
      const size_t end = line.find("] ");
      if (!line.starts_with("W2") || end == std::string::npos) continue;
      if (const auto [text, is_new] = warnings_.insert(line.substr(end + 2)); is_new) Remark(*text);
    }
  }

  Result<int> Supervise(pid_t command) {
    while (true) {
      const Children::Event event = children_.Wait().value_or(Children::Event());
      if (event.signal != 0) {
        if (command == 0) return 0;
        // The command needs the cluster to clean up. A terminal has sent it Ctrl-C already.
        if (event.signal != SIGINT || tcgetpgrp(STDIN_FILENO) != getpgrp())
          kill(command, event.signal);
      } else if (event.pid == command) {
        return event.status;
      } else if (names_[event.pid] == kManagerName) {
        return Death(event);
      } else {
        Remark(Death(event).message());
      }
    }
  }

  Status Death(const Children::Event& event) {
    const std::string& name = names_[event.pid];
    return Error(Code::kFailed, "{} has ended with status {}. Its log is {}", name, event.status,
                 LogOf(name).string());
  }

  const LocalOptions& options_;
  fs::path folder_;
  fs::path conf_;
  std::map<pid_t, std::string> names_;
  std::set<std::string> warnings_;
  Children children_;
};

}  // namespace

Result<int> RunLocalCluster(const LocalOptions& options) {
  const fs::path folder = options.folder.empty() ? DefaultLocalFolder()
                                                 : fs::absolute(options.folder).lexically_normal();
  if (folder.native().find(',') != std::string::npos) {
    return Error(Code::kInvalid, "{}: Hadoop's lists of folders cannot hold a comma",
                 folder.string());
  }
  RETURN_IF_ERROR(MakeTrustedFolder(folder));
  ASSIGN_OR_RETURN(const UniqueFd lock, LockFolder(folder));
  RETURN_IF_ERROR(WriteLocalConf(folder));
  return LocalCluster(options, folder).Run();
}

}  // namespace heddle::cli
