#include "resourcemanager/resource_manager.h"

#include <csignal>

#include <glog/logging.h>

#include "common/plural.h"
#include "common/text.h"
#include "resourcemanager/api/admin_service.h"
#include "resourcemanager/api/applications_service.h"
#include "resourcemanager/api/masters_service.h"
#include "resourcemanager/hadoop/admin_protocol.h"
#include "resourcemanager/hadoop/client_protocol.h"
#include "resourcemanager/hadoop/master_protocol.h"
#include "resourcemanager/settings.h"
#include "resourcemanager/store/stored_state.h"
#include "rpc/daemon.h"

namespace heddle::resourcemanager {
namespace {

namespace effect = cluster::effect;

// Joins the parts, and hands each effect to the one that carries it out.
class ResourceManager {
 public:
  ResourceManager(Config config, Settings settings, StoredState stored)
      : config_(std::move(config)),
        settings_(std::move(settings)),
        core_(settings_.cluster, settings_.groups, std::move(stored.store), stored.contents.epoch,
              std::move(stored.contents.cluster),
              [this](const cluster::Effect& effect) {
                std::visit([this](const auto& each) { this->Carry(each); }, effect);
              }),
        tokens_(stored.contents.keys, settings_.key_periods, core_.settings(), core_.start_time(),
                [this] { OnKeysChanged(); }) {
    core_.Save(EncodeKeys(tokens_.Save()));
  }

  void Refresh() { refresher_.RefreshUnasked(); }

  Result<std::string> Listen() {
    ASSIGN_OR_RETURN(settings_.client_address.address.port, client_server_.Listen());
    ASSIGN_OR_RETURN(settings_.master_address.address.port, master_server_.Listen());
    ASSIGN_OR_RETURN(settings_.grpc_address.address.port,
                     grpc_server_.Listen(settings_.grpc_address));
    settings_.public_grpc_address.port = settings_.grpc_address.address.port;
    // Nothing else depends on this port, so only an address that the site has chosen must be free.
    if (const Result<int> port = admin_server_.Listen(); !port.ok()) {
      if (config_.Find(settings_.admin_address.key) != nullptr) return port.status();
      LOG(WARNING) << port.status().message() << ". `yarn rmadmin` will not work";
    }
    std::vector<std::string> addresses;
    for (const auto& where :
         {settings_.client_address, settings_.master_address, settings_.grpc_address}) {
      addresses.push_back(fmt::format("{}={}", where.key, where.address));
    }
    return Join(addresses, " ");
  }

 private:
  void Carry(const effect::WakeMaster& effect) { masters_service_.Carry(effect); }
  static void Carry(const effect::Notice& effect) { LOG(WARNING) << effect.text; }
  static void Carry(const effect::Standstill& effect) { LOG(WARNING) << effect.text; }
  void Carry(const auto& effect) { nodes_.Carry(effect); }

  void Carry(const effect::ApplicationChanged& effect) {
    const std::string first_line = effect.diagnostics.substr(0, effect.diagnostics.find('\n'));
    LOG(INFO) << effect.application.ToString() << " is " << NameOf(effect.state)
              << (first_line.empty() ? "" : ": ") << Truncate(first_line, 500);
    applications_service_.Carry(effect);
  }

  void OnKeysChanged() {
    core_.Save(EncodeKeys(tokens_.Save()));
    nodes_.SendKeysToAll();
    core_.Tell([](cluster::Cluster& cluster) { cluster.masters().ForgetNodeTokens(); });
  }

  Config config_;
  Settings settings_;
  Core core_;
  TokenAuthority tokens_;

  rpc::GrpcServer grpc_server_{settings_.access};
  rpc::IpcServer client_server_{{.protocol = ClientProtocol::kName,
                                 .listen = settings_.client_address,
                                 .max_call_bytes = settings_.max_call_bytes,
                                 .access = &settings_.access}};
  rpc::IpcServer admin_server_{{.protocol = AdminProtocol::kName,
                                .listen = settings_.admin_address,
                                .max_call_bytes = settings_.max_call_bytes,
                                .access = &settings_.access}};
  rpc::IpcServer master_server_{
      {.protocol = MasterProtocol::kName,
       .listen = settings_.master_address,
       .max_call_bytes = settings_.max_call_bytes,
       .find_password = std::bind_front(&TokenAuthority::MasterPassword, &tokens_)}};

  Refresher refresher_{core_, config_};
  Racks racks_{settings_.topology};
  NodeLinks nodes_{
      core_,       tokens_, racks_, settings_.heartbeat_interval, settings_.public_grpc_address,
      grpc_server_};
  ClientProtocol client_protocol_{core_, tokens_, nodes_, client_server_};
  MasterProtocol master_protocol_{core_, tokens_, master_server_};
  AdminProtocol admin_protocol_{core_, refresher_, admin_server_};
  api::AdminService admin_service_{core_, refresher_, grpc_server_};
  api::ApplicationsService applications_service_{core_, tokens_, nodes_, grpc_server_};
  api::MastersService masters_service_{core_, tokens_, grpc_server_};
};

void AddQueue(const scheduler::QueueSpec& queue, const std::string& path,
              const ResourceTypes& types, Outline& outline) {
  outline.queues.push_back({path, !queue.is_parent, scheduler::Summarize(queue, types)});
  for (const auto& child : queue.children)
    AddQueue(*child, path + "." + child->name, types, outline);
}

}  // namespace

Outline Check(SettingsReader& reader) {
  const Settings settings(reader);
  const scheduler::Rules& rules = settings.cluster.policy->rules();
  Outline outline{.scheduler = std::string(rules.name), .notes = rules.notes};
  AddQueue(*rules.root, "root", settings.cluster.types, outline);
  return outline;
}

Status Run(const Config& config, const std::function<void(const std::string&)>& on_ready) {
  rpc::PrepareDaemon();
  SettingsReader reader(config);
  Settings settings(reader);
  RETURN_IF_ERROR(rpc::FinishReading(reader));

  rpc::EventLoop& loop = rpc::EventLoop::Main();
  loop.OnSignals({SIGTERM, SIGINT}, [&loop](int) { loop.Stop(); });
  LogRules(settings.cluster.policy->rules());
  StoredState stored;
  if (const std::optional<fs::path> folder = settings.store_folder) {
    ASSIGN_OR_RETURN(stored, StoredState::Claim(*folder, settings.cluster.types));
    LOG(INFO) << "Epoch " << stored.contents.epoch << " begins, with "
              << Plural(std::ssize(stored.contents.cluster.applications), "application") << " from "
              << folder->string();
  }
  ResourceManager manager(reader.config(), std::move(settings), std::move(stored));
  loop.OnSignals({SIGHUP}, [&manager](int) { manager.Refresh(); });
  ASSIGN_OR_RETURN(const std::string addresses, manager.Listen());
  LOG(INFO) << "The ResourceManager serves " << addresses;
  on_ready(addresses);
  loop.Run();
  LOG(INFO) << "The ResourceManager has stopped";
  return {};
}

}  // namespace heddle::resourcemanager
