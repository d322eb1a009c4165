#include "nodemanager/node_manager.h"

#include <sys/inotify.h>
#include <sys/stat.h>

#include <clocale>
#include <csignal>

#include <glog/logging.h>

#include "nodemanager/container_protocol.h"
#include "nodemanager/folders.h"
#include "nodemanager/log_reader.h"
#include "nodemanager/manager_link.h"
#include "rpc/convert.h"
#include "rpc/daemon.h"

namespace heddle::nodemanager {
namespace {

using OnReady = std::function<void(const std::string&)>;

// Joins the parts, and hands each of the ResourceManager's orders to the one that carries it out.
class NodeManager {
 public:
  NodeManager(const Settings& settings, Janitor& janitor, Spawner& spawner, ShuffleServer* shuffle,
              UniqueFd inotify)
      : cache_(settings, janitor),
        node_{settings, janitor, cache_, spawner, {settings.host}},
        containers_(node_, shuffle, std::bind_front(&NodeManager::Report, this)),
        logs_(settings, containers_, std::move(inotify)),
        link_(settings, {std::bind_front(&NodeManager::Describe, this),
                         std::bind_front(&NodeManager::Obey, this),
                         std::bind_front(&NodeManager::ShutDown, this)}) {
    if (shuffle != nullptr) node_.service_meta_data[kShuffleService] = shuffle->meta_data();
    spawner.Watch([this] { ShutDown({Code::kFailed, "The process that starts containers died"}); });
  }

  Status Run(const OnReady& on_ready) {
    on_ready_ = on_ready;
    ASSIGN_OR_RETURN(node_.id.port, protocol_.Listen());
    LOG(INFO) << "The NodeManager serves " << node_.id.ToString();
    rpc::EventLoop::Main().OnSignals({SIGTERM, SIGINT}, [this](int) { ShutDown({}); });
    link_.Connect();
    rpc::EventLoop::Main().Run();
    return outcome_.value_or(Status());
  }

 private:
  node::Hello Describe() const {
    node::Hello hello;
    *hello.mutable_id() = rpc::ToWire(node_.id);
    hello.set_http_address(Address{node_.id.host, node_.settings.http_port}.ToString());
    *hello.mutable_capacity() = rpc::ToWire(node_.settings.capacity, node_.settings.types);
    hello.set_label(node_.settings.label);
    hello.set_incarnation(EpochMs(started_));
    containers_.List(hello);
    return hello;
  }

  void Report(const hadoop::ContainerStatus& status) {
    node::NodeMessage message;
    *message.mutable_container() = status;
    link_.Send(message);
    logs_.Wake(rpc::FromWire(status.container_id()));
  }

  void Obey(const node::ManagerMessage& order) {
    switch (order.kind_case()) {
      case node::ManagerMessage::kWelcome:
        protocol_.SetManager(order.welcome().cluster_timestamp());
        containers_.set_keeps_unheard(order.welcome().has_store());
        protocol_.SetKeys(order.welcome().keys());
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

  // Goodbye comes first, so that the room that the containers free is not granted again.
  void ShutDown(const Status& outcome) {
    if (outcome_) return;
    outcome_ = outcome;
    const auto one_part_done = [this] {
      if (--parts_stopping_ == 0) rpc::EventLoop::Main().Stop();
    };
    link_.Leave(one_part_done);
    containers_.ShutDown(one_part_done);
  }

  const Time started_ = rpc::WallClock();
  ResourceCache cache_;
  NodeServices node_;
  ContainerManager containers_;
  ContainerProtocol protocol_{node_, containers_};
  LogReader logs_;
  ManagerLink link_;
  OnReady on_ready_;
  std::optional<Status> outcome_;
  int parts_stopping_ = 2;
};

}  // namespace

Status Run(const Config& config, const OnReady& on_ready) {
  SettingsReader reader(config);
  const Settings settings = Settings::Read(reader);
  // Containers inherit the process as it was started, so the changes come after the fork.
  ASSIGN_OR_RETURN(const std::unique_ptr<Spawner> spawner, Spawner::Fork(settings.kill_grace));
  rpc::PrepareDaemon();
  RETURN_IF_ERROR(rpc::FinishReading(reader));
  umask(S_IRWXG | S_IRWXO);             // Logs and credentials are for no other account.
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive puts entries' names in this encoding.

  std::vector<UniqueFd> locks;  // They outlast the janitor's last removal.
  Janitor janitor;
  ASSIGN_OR_RETURN(locks, ClaimFolders(settings, janitor));
  std::unique_ptr<ShuffleServer> shuffle;
  if (settings.shuffle) {
    ASSIGN_OR_RETURN(shuffle, ShuffleServer::Start(*settings.shuffle, settings.shuffle_keep_alive));
  }
  UniqueFd inotify(inotify_init1(IN_CLOEXEC));
  if (!inotify.valid()) return ErrnoError("watch log files with inotify");
  return NodeManager(settings, janitor, *spawner, shuffle.get(), std::move(inotify)).Run(on_ready);
}

}  // namespace heddle::nodemanager
