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
#include "nodemanager/node_manager.h"
#include "resourcemanager/resource_manager.h"
#include "rpc/managers.h"

namespace heddle::cli {
namespace {

constexpr const char* kZooKeeperName = "zookeeper";
constexpr const char* kZooKeeperJar = "/usr/share/java/zookeeper.jar";

using Overrides = std::map<std::string_view, std::string>;

class LocalCluster {
 public:
  LocalCluster(const LocalOptions& options, fs::path folder)
      : options_(options), folder_(std::move(folder)), conf_(folder_ / "conf") {}

  ~LocalCluster() {
    for (const std::string& node : dead_nodes_) nodemanager::StopOrphans(LocalFolderOf(node));
  }

  Result<int> Run() {
    RETURN_IF_ERROR(StartManagers());
    for (int node = 1; node <= options_.nodes; ++node) {
      const std::string name = fmt::format("node-{}", node);
      // Nodes share one configuration, so what must differ is set here.
      RETURN_IF_ERROR(Start(name, "nodemanager",
                            {{keys::kLocalFolders.name, LocalFolderOf(name)},
                             {keys::kNodeStoreFolder.name, LocalFolderOf(name)},
                             {keys::kLogFolders.name, folder_ / name / "logs"},
                             {keys::kNodeSupervised.name, "false"},
                             {keys::kNodeWebAddress.name, "localhost:0"},
                             {keys::kShufflePort.name, "0"}}));
    }
    const std::string news = fmt::format("A cluster of {} node{} is ready in {}", options_.nodes,
                                         options_.nodes == 1 ? "" : "s", folder_.string());
    if (options_.command.empty()) {
      Print(
          fmt::format("{}\nIts web UI is at http://{}/cluster\nCtrl-C stops it. To use it from "
                      "another shell:\n\n"
                      "  export HADOOP_CONF_DIR={}\n",
                      news, web_, ShellQuote(conf_.native())));
      return Supervise(0);
    }
    Remark(news);
    setenv("HADOOP_CONF_DIR", conf_.c_str(), /*replace=*/1);
    unsetenv("YARN_CONF_DIR");  // Spark would read that too.
    ASSIGN_OR_RETURN(const pid_t command, children_.StartCommand(options_.command));
    return Supervise(command);
  }

 private:
  fs::path LocalFolderOf(const std::string& node) const { return folder_ / node / "local"; }
  fs::path LogOf(const std::string& name) const { return folder_ / (name + ".log"); }

  Status StartManagers() {
    Config config = Config::LoadDespiteFaults(conf_, resourcemanager::kSiteFiles);
    for (const std::string& pair : options_.overrides) RETURN_IF_ERROR(config.Override(pair));
    SettingsReader reader(config);
    const std::vector<std::string> ids = rpc::ReadManagerIds(reader);  // They report any fault.
    web_ = rpc::ReadManagerAddress(reader, keys::kWebAddress, ids[0]).address;
    if (options_.ha && ids.size() == 1) {
      return Error(Code::kInvalid, "{} has a cluster without HA. Choose another folder with --dir",
                   folder_.string());
    }
    std::error_code error;
    if (fs::exists(conf_ / kZooKeeperFile, error)) RETURN_IF_ERROR(StartZooKeeper());
    for (const std::string& id : ids) {
      const std::string name = id.empty() ? "resourcemanager" : "resourcemanager-" + id;
      managers_.insert(name);
      Overrides own;
      if (!id.empty()) own[keys::kManagerId.name] = id;
      RETURN_IF_ERROR(Start(name, "resourcemanager", own));
    }
    return {};
  }

  // The ResourceManagers wait for it.
  Status StartZooKeeper() {
    if (access(kZooKeeperJar, R_OK) != 0) {
      return {Code::kFailed,
              "HA needs ZooKeeper: apt install libzookeeper-java default-jre-headless"};
    }
    const std::string class_path =
        fmt::format("{}:/usr/share/java/slf4j-simple.jar", kZooKeeperJar);
    ASSIGN_OR_RETURN(const pid_t pid,
                     children_.StartDaemon({"env", "--chdir", folder_ / kZooKeeperName, "java",
                                            "-Xmx1g", "-XX:-UsePerfData", "-cp", class_path,
                                            "org.apache.zookeeper.server.ZooKeeperServerMain",
                                            fs::path("../conf") / kZooKeeperFile},
                                           LogOf(kZooKeeperName), UniqueFd()));
    names_[pid] = kZooKeeperName;
    return {};
  }

  // Returns once the daemon is ready.
  Status Start(const std::string& name, const std::string& subcommand, const Overrides& own) {
    std::vector<std::string> overrides = options_.overrides;
    for (const auto& [key, value] : own) overrides.push_back(fmt::format("{}={}", key, value));
    const std::vector<std::string> arguments =
        DaemonArguments(subcommand, conf_, overrides, Children::kReadyFd);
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
      } else {
        const std::string& name = names_[event.pid];
        const bool was_manager = managers_.erase(name) > 0;
        if (managers_.empty() || name == kZooKeeperName) return Death(event);
        if (!was_manager) dead_nodes_.push_back(name);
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
  Address web_;
  std::map<pid_t, std::string> names_;
  std::set<std::string> managers_;  // That run.
  std::vector<std::string> dead_nodes_;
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
  RETURN_IF_ERROR(WriteLocalConf(folder, options.ha));
  return LocalCluster(options, folder).Run();
}

}  // namespace heddle::cli
