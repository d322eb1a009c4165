#include "nodemanager/node_manager.h"

#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <clocale>
#include <csignal>

#include <glog/logging.h>

#include "common/keys.h"
#include "nodemanager/container_protocol.h"
#include "nodemanager/folders.h"
#include "nodemanager/localizer/download.h"
#include "nodemanager/logs/reader.h"
#include "nodemanager/logs/size_watch.h"
#include "nodemanager/manager_link.h"
#include "nodemanager/runtime/kernel_files.h"
#include "nodemanager/web/server.h"
#include "rpc/convert.h"
#include "rpc/daemon.h"

namespace heddle::nodemanager {
namespace {

using OnReady = std::function<void(const std::string&)>;

constexpr const char* kKeepersFolder = "keepers";

// Joins the parts, and hands each of the ResourceManager's orders to the one that carries it out.
class NodeManager {
 public:
  NodeManager(const Config& config, const Settings& settings, NodeStore& store, Spawner& spawner,
              const Keepers& keepers, ShuffleServer* shuffle, UniqueFd inotify,
              std::optional<rpc::ClusterCredential> credential)
      : spawner_(spawner),
        shuffle_(shuffle),
        cache_(settings, janitor_, store),
        health_(settings, std::bind_front(&NodeManager::ReportHealth, this)),
        node_{settings, janitor_, cache_,   store,          spawner,
              keepers,  health_,  archive_, {settings.host}},
        archive_(settings, node_.id, janitor_),
        applications_(node_, shuffle, std::bind_front(&NodeManager::ReportShuffle, this)),
        logs_(settings, containers_, std::move(inotify)),
        pages_(config, node_, applications_, containers_),
        link_(settings, std::move(credential),
              {std::bind_front(&NodeManager::Describe, this),
               std::bind_front(&NodeManager::Obey, this),
               std::bind_front(&NodeManager::Exit, this)}) {
    if (shuffle != nullptr) node_.service_meta_data[kShuffleService] = shuffle->meta_data();
    spawner.Watch([this] { Exit({Code::kFailed, "The process that starts containers died"}); });
  }

  // What its parts still hold is for the next daemon.
  ~NodeManager() {
    node_.store.Close();
    archive_.Retire();
    if (node_.settings.recovers) janitor_.Retire();
  }

  Status Run(NodeStore::Contents stored, const OnReady& on_ready) {
    on_ready_ = on_ready;
    ASSIGN_OR_RETURN(node_.id.port, protocol_.Listen());
    ASSIGN_OR_RETURN(node_.web_port, web_.Listen());
    RETURN_IF_ERROR(Restore(std::move(stored)));
    LOG(INFO) << "The NodeManager serves " << node_.id.ToString();
    rpc::EventLoop::Main().OnSignals(
        {SIGTERM, SIGINT}, [this](int) { node_.settings.is_supervised ? Exit({}) : ShutDown({}); });
    link_.Connect();
    rpc::EventLoop::Main().Run();
    if (parts_stopping_ == 0) spawner_.Join();
    return outcome_.value_or(Status());
  }

 private:
  Status Restore(NodeStore::Contents stored) {
    header_ = stored.header;
    if (!header_.has_incarnation()) header_.set_incarnation(EpochMs(rpc::WallClock()));
    header_.set_port(node_.id.port);
    header_.set_web_port(node_.web_port);
    if (shuffle_ != nullptr) header_.set_shuffle_port(shuffle_->port());
    RETURN_IF_ERROR(node_.store.Put(header_));
    SweepFolders(node_.settings, stored, node_.keepers, janitor_);
    applications_.Restore(stored);
    archive_.Restore();
    if (shuffle_ != nullptr) shuffle_->Start();
    return containers_.Restore(std::move(stored.containers));
  }

  node::Hello Describe() const {
    node::Hello hello;
    *hello.mutable_id() = rpc::ToWire(node_.id);
    hello.set_http_address(Address{node_.id.host, node_.web_port}.ToString());
    *hello.mutable_capacity() = rpc::ToWire(node_.settings.capacity, node_.settings.types);
    hello.set_label(node_.settings.label);
    hello.set_incarnation(header_.incarnation());
    hello.set_sickness(health_.sickness());
    containers_.List(hello);
    return hello;
  }

  void Report(const hadoop::ContainerStatus& status) {
    node::NodeMessage message;
    *message.mutable_container() = status;
    link_.Send(message);
    logs_.Wake(rpc::FromWire(status.container_id()));
    pages_.Count(status);
  }

  void ReportHealth() {
    node::NodeMessage message;
    message.set_sickness(health_.sickness());
    link_.Send(message);
  }

  void ReportShuffle(const ApplicationId& id) {
    node::NodeMessage message;
    *message.mutable_shuffle() = rpc::ToWire(id);
    link_.Send(message);
  }

  void AskAboutReader(const node::ReaderCheck& check) {
    node::NodeMessage message;
    *message.mutable_check() = check;
    link_.Send(message);
  }

  void Obey(const node::ManagerMessage& order) {
    switch (order.kind_case()) {
      case node::ManagerMessage::kWelcome:
        protocol_.SetManager(order.welcome().cluster_timestamp());
        containers_.set_keeps_unheard(order.welcome().has_store());
        protocol_.SetKeys(order.welcome().keys());
        web_.set_manager_url(order.welcome().web_url());
        if (on_ready_) std::exchange(on_ready_, nullptr)(node_.id.ToString());
        return;
      case node::ManagerMessage::kKeys:
        return protocol_.SetKeys(order.keys());
      case node::ManagerMessage::kStart:
        return Start(order.start());
      case node::ManagerMessage::kResize:
        std::ignore = containers_.Update(order.resize());  // It may just have ended.
        return;
      case node::ManagerMessage::kStop:
        return containers_.Stop(rpc::FromWire(order.stop().id()),
                                {ContainerExit::kStoppedByManager, order.stop().reason()},
                                order.stop().at_once());
      case node::ManagerMessage::kForget:
        return containers_.NoteHeard(rpc::FromWire(order.forget()));
      case node::ManagerMessage::kSignal:
        return containers_.Signal(order.signal());
      case node::ManagerMessage::kFinishApplication:
        return containers_.FinishApplication(rpc::FromWire(order.finish_application()));
      case node::ManagerMessage::kLogs:
        return logs_.Answer(order.logs(), [this, id = order.logs().id()](node::LogsReply reply) {
          node::NodeMessage message;
          reply.set_id(id);
          *message.mutable_logs() = std::move(reply);
          link_.Send(message);
        });
      case node::ManagerMessage::kVerdict:
        return web_.OnVerdict(order.verdict());
      case node::ManagerMessage::kDismissal:
        return ShutDown({Code::kDenied, "The node is decommissioned, as " + order.dismissal()});
      case node::ManagerMessage::kHeartbeatIntervalMs:  // The link has seen to it.
      case node::ManagerMessage::KIND_NOT_SET:
        return;
    }
  }

  void Start(const node::StartContainer& order) {
    const ContainerId id = rpc::FromWire(order.grant().container_id());
    const Status status = containers_.Start(order.grant(), order.launch());
    if (status.ok() || containers_.IsLive(id)) return;
    Report(rpc::ToWire(id, {ContainerExit::kUnset, status.message()}));
  }

  // Leaves the containers running, if it can.
  void Exit(const Status& outcome) {
    if (outcome_ || !node_.settings.recovers) return ShutDown(outcome);
    outcome_ = outcome;
    rpc::EventLoop::Main().Stop();
  }

  // Goodbye comes first, so that the room that the containers free is not granted again.
  void ShutDown(const Status& outcome) {
    if (outcome_) return;
    outcome_ = outcome;
    header_.clear_incarnation();  // It is about to forget its applications.
    std::ignore = node_.store.Put(header_);
    const auto one_part_done = [this] {
      if (--parts_stopping_ == 0) rpc::EventLoop::Main().Stop();
    };
    link_.Leave(one_part_done);
    // The last container lets go of its logs only after it has said that it has ended.
    containers_.ShutDown([this, one_part_done] {
      rpc::EventLoop::Main().Post([this, one_part_done] { archive_.Flush(one_part_done); });
    });
  }

  Spawner& spawner_;
  ShuffleServer* shuffle_;
  kept::Header header_;
  Janitor janitor_;
  ResourceCache cache_;
  Health health_;
  NodeServices node_;
  LogArchive archive_;
  Applications applications_;
  ContainerManager containers_{node_, applications_, std::bind_front(&NodeManager::Report, this)};
  ContainerProtocol protocol_{node_, applications_, containers_};
  LogReader logs_;
  Pages pages_;
  WebServer web_{node_, pages_, std::bind_front(&NodeManager::AskAboutReader, this),
                 [this] { return link_.is_joined(); }};
  LogSizeWatch log_watch_{node_.settings, containers_};
  ManagerLink link_;
  OnReady on_ready_;
  std::optional<Status> outcome_;
  int parts_stopping_ = 2;
};

// Sandboxes may show groups that do not work, and that must not fail every container.
Cgroup ClaimCgroups() {
  const Cgroup own = Cgroup::Claim(kCgroupMounts, ReadKernelFile(kOwnCgroups));
  const Cgroup trial = own.Child(fmt::format("container_trial_{}", getpid()));
  const bool works =
      trial.Limit({.memory_bytes = 1 << 30, .max_processes = 1}).ok() && trial.OpenDoors().ok();
  trial.Remove();
  return works ? own : Cgroup();
}

Result<NodeStore::Contents> OpenStore(const Settings& settings, NodeStore& store) {
  const fs::path folder = settings.state_folder / "store";
  const std::string boot_id = ReadKernelFile("/proc/sys/kernel/random/boot_id");
  if (settings.recovers) return store.Open(folder, boot_id);
  // The containers and files that it speaks of are about to go.
  RETURN_IF_ERROR(RemoveTree(folder));
  return NodeStore::Contents();
}

}  // namespace

Status Run(const Config& config, const OnReady& on_ready) {
  SettingsReader reader(config);
  Settings settings = Settings::Read(reader);
  Cgroup& cgroups = settings.keeper_limits.cgroups;
  if (settings.uses_cgroups) cgroups = ClaimCgroups();
  // Containers inherit the process as it was started, so the changes come after the fork.
  ASSIGN_OR_RETURN(const std::unique_ptr<Spawner> spawner, Spawner::Fork(settings.keeper_limits));
  rpc::PrepareDaemon();
  RETURN_IF_ERROR(rpc::FinishReading(reader));
  LOG(INFO) << (cgroups.ToString().empty()
                    ? "With no control group to divide, it limits only containers' memory"
                    : "Containers' control groups go in " + cgroups.ToString());
  cgroups.Sweep();
  PrepareDownloads();
  RETURN_IF_ERROR(rpc::OpenAuditLog(settings.audit_file).In(keys::kAuditFile.name));
  ASSIGN_OR_RETURN(auto credential,
                   rpc::ClusterCredential::Load(settings.access.credential_file()));
  // No other account may read a file, but those that root runs work as must pass its folders.
  umask(geteuid() == 0 ? 066 : 077);
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive puts entries' names in this encoding.

  ASSIGN_OR_RETURN(const std::vector<UniqueFd> locks, ClaimFolders(settings));
  ASSIGN_OR_RETURN(const Keepers keepers, Keepers::Open(settings.state_folder / kKeepersFolder));
  NodeStore store;
  ASSIGN_OR_RETURN(NodeStore::Contents stored, OpenStore(settings, store));
  settings.listen.earlier_port = stored.header.port();
  if (stored.header.has_web_port()) settings.web.earlier_port = stored.header.web_port();
  std::unique_ptr<ShuffleServer> shuffle;
  if (std::optional<rpc::ListenAddress> where = settings.shuffle) {
    where->earlier_port = stored.header.shuffle_port();
    ASSIGN_OR_RETURN(shuffle, ShuffleServer::Bind(*where, settings.shuffle_keep_alive));
  }
  UniqueFd inotify(inotify_init1(IN_CLOEXEC));
  if (!inotify.valid()) return ErrnoError("watch log files with inotify");
  return NodeManager(config, settings, store, *spawner, keepers, shuffle.get(), std::move(inotify),
                     std::move(credential))
      .Run(std::move(stored), on_ready);
}

void StopOrphans(const fs::path& local_folder) {
  const Result<Keepers> keepers = Keepers::Open(local_folder / kStateFolderName / kKeepersFolder);
  if (!keepers.ok()) return;
  for (const ContainerId& id : keepers->List()) keepers->Abandon(id);
}

}  // namespace heddle::nodemanager
