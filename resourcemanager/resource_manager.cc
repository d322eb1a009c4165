#include "resourcemanager/resource_manager.h"

#include <csignal>

#include <glog/logging.h>

#include "common/keys.h"
#include "common/text.h"
#include "resourcemanager/api/applications_service.h"
#include "resourcemanager/api/masters_service.h"
#include "resourcemanager/hadoop/client_protocol.h"
#include "resourcemanager/hadoop/master_protocol.h"
#include "rpc/daemon.h"

namespace heddle::resourcemanager {
namespace {

namespace effect = cluster::effect;

struct Settings {
  explicit Settings(SettingsReader& reader)
      : cluster(cluster::Settings::Read(reader)),
        access(rpc::AccessPolicy::Read(reader)),
        key_periods(TokenAuthority::Periods::Read(reader)),
        client_address(
            rpc::ReadListenAddress(reader, keys::kClientAddress, keys::kManagerBindHost)),
        master_address(
            rpc::ReadListenAddress(reader, keys::kMasterAddress, keys::kManagerBindHost)),
        grpc_address(rpc::ReadListenAddress(reader, keys::kGrpcAddress, keys::kManagerBindHost)),
        public_grpc_address(rpc::ReadManagerAddress(reader)),
        max_call_bytes(reader.Get(keys::kMaxCallSize)),
        heartbeat_interval(reader.Get(keys::kHeartbeatInterval)) {}

  cluster::Settings cluster;
  rpc::AccessPolicy access;
  TokenAuthority::Periods key_periods;
  rpc::ListenAddress client_address;
  rpc::ListenAddress master_address;
  rpc::ListenAddress grpc_address;
  Address public_grpc_address;
  size_t max_call_bytes;
  Duration heartbeat_interval;
};

// Joins the parts, and hands each effect to the one that carries it out.
class ResourceManager {
 public:
  explicit ResourceManager(Settings settings) : settings_(std::move(settings)) {}

  Result<std::string> Listen() {
    ASSIGN_OR_RETURN(settings_.client_address.address.port, client_server_.Listen());
    ASSIGN_OR_RETURN(settings_.master_address.address.port, master_server_.Listen());
    ASSIGN_OR_RETURN(settings_.grpc_address.address.port,
                     grpc_server_.Listen(settings_.grpc_address));
    settings_.public_grpc_address.port = settings_.grpc_address.address.port;
    std::vector<std::string> addresses;
    for (const auto& where :
         {settings_.client_address, settings_.master_address, settings_.grpc_address}) {
      addresses.push_back(fmt::format("{}={}", where.key, where.address));
    }
    return Join(addresses, " ");
  }

 private:
  void Carry(const effect::WakeMaster& effect) { masters_service_.Carry(effect); }
  void Carry(const auto& effect) { nodes_.Carry(effect); }

  void Carry(const effect::ApplicationChanged& effect) {
    constexpr std::array kStates = {"ACCEPTED", "RUNNING", "FINISHED", "FAILED", "KILLED"};
    const std::string first_line = effect.diagnostics.substr(0, effect.diagnostics.find('\n'));
    LOG(INFO) << effect.application.ToString() << " is "
              << kStates.at(static_cast<size_t>(effect.state)) << (first_line.empty() ? "" : ": ")
              << Truncate(first_line, 500);
    applications_service_.Carry(effect);
  }

  void OnNodeKeysChanged() {
    nodes_.SendKeysToAll();
    core_.Tell([](cluster::Cluster& cluster) { cluster.masters().ForgetNodeTokens(); });
  }

  Settings settings_;
  Core core_{settings_.cluster, [this](const cluster::Effect& effect) {
               std::visit([this](const auto& each) { Carry(each); }, effect);
             }};
  TokenAuthority tokens_{settings_.key_periods, core_.settings(), core_.start_time(),
                         [this] { OnNodeKeysChanged(); }};

  rpc::GrpcServer grpc_server_{settings_.access};
  rpc::IpcServer client_server_{{.protocol = ClientProtocol::kName,
                                 .listen = settings_.client_address,
                                 .max_call_bytes = settings_.max_call_bytes,
                                 .access = &settings_.access}};
  rpc::IpcServer master_server_{
      {.protocol = MasterProtocol::kName,
       .listen = settings_.master_address,
       .max_call_bytes = settings_.max_call_bytes,
       .find_password = std::bind_front(&TokenAuthority::MasterPassword, &tokens_)}};

  NodeLinks nodes_{core_, tokens_, settings_.heartbeat_interval, settings_.public_grpc_address,
                   grpc_server_};
  ClientProtocol client_protocol_{core_, tokens_, nodes_, client_server_};
  MasterProtocol master_protocol_{core_, tokens_, master_server_};
  api::ApplicationsService applications_service_{core_, tokens_, nodes_, grpc_server_};
  api::MastersService masters_service_{core_, tokens_, grpc_server_};
};

}  // namespace

Outline Check(SettingsReader& reader) {
  const Settings settings(reader);
  Outline outline{std::string(settings.cluster.policy->name())};
  const std::function<void(const scheduler::QueueSpec&, const std::string&)> add =
      [&](const scheduler::QueueSpec& queue, const std::string& path) {
        outline.queues.push_back({path, !queue.is_parent, fmt::format("weight {}", queue.weight)});
        for (const auto& child : queue.children) add(child, path + "." + child.name);
      };
  add(settings.cluster.policy->queues(), "root");
  return outline;
}

Status Run(const Config& config, const std::function<void(const std::string&)>& on_ready) {
  rpc::PrepareDaemon();
  SettingsReader reader(config);
  Settings settings(reader);
  RETURN_IF_ERROR(rpc::FinishReading(reader));

  rpc::EventLoop& loop = rpc::EventLoop::Main();
  loop.OnSignals({SIGTERM, SIGINT}, [&loop](int) { loop.Stop(); });
  ResourceManager manager(std::move(settings));
  ASSIGN_OR_RETURN(const std::string addresses, manager.Listen());
  LOG(INFO) << "The ResourceManager serves " << addresses;
  on_ready(addresses);
  loop.Run();
  LOG(INFO) << "The ResourceManager has stopped";
  return {};
}

}  // namespace heddle::resourcemanager
