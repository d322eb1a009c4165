#pragma once

#include <functional>
#include <optional>

#include "resourcemanager/api/admin_service.h"
#include "resourcemanager/api/applications_service.h"
#include "resourcemanager/api/cluster_service.h"
#include "resourcemanager/api/masters_service.h"
#include "resourcemanager/api/nodes_service.h"
#include "resourcemanager/hadoop/admin_protocol.h"
#include "resourcemanager/hadoop/client_protocol.h"
#include "resourcemanager/hadoop/master_protocol.h"
#include "resourcemanager/ports.h"
#include "resourcemanager/store/stored_state.h"
#include "resourcemanager/web/front.h"

namespace heddle::resourcemanager {

// What an election has given.
struct Mandate {
  std::optional<node::Term> term;
  std::function<bool()> holds = [] { return true; };
};

// An active ResourceManager. It joins the parts, and hands each effect to the one that carries it
// out.
class Services {
 public:
  Services(Config config, Settings settings, StoredState stored, const Mandate& mandate, Gate& gate,
           Ports& ports);

  void Refresh() { refresher_.RefreshUnasked(); }
  Time start_time() const { return core_.start_time(); }
  const Status& store_fault() const { return core_.store_fault(); }
  web::Sites& sites() { return sites_; }

 private:
  void Carry(const cluster::effect::WakeMaster& effect) { masters_service_.Carry(effect); }
  static void Carry(const cluster::effect::Notice& effect);
  static void Carry(const cluster::effect::Standstill& effect);
  void Carry(const cluster::effect::ApplicationChanged& effect);
  void Carry(const auto& effect) { nodes_.Carry(effect); }
  void OnKeysChanged();

  Config config_;
  Settings settings_;
  Ports& ports_;
  Core core_;
  TokenAuthority tokens_;
  Refresher refresher_{core_, config_};
  Racks racks_{settings_.topology};
  NodeLinks nodes_;
  ClientProtocol client_protocol_{core_, tokens_, nodes_, settings_.aggregates_logs,
                                  ports_.client()};
  MasterProtocol master_protocol_{core_, tokens_, ports_.master()};
  AdminProtocol admin_protocol_{core_, refresher_, ports_.admin()};
  api::AdminService admin_service_{core_, refresher_, ports_.grpc()};
  api::ApplicationsService applications_service_{core_, tokens_, nodes_, ports_.grpc()};
  api::MastersService masters_service_{core_, tokens_, ports_.grpc()};
  api::NodesService nodes_service_{core_, ports_.grpc()};
  api::ClusterService cluster_service_{core_, ports_.member().id, ports_.grpc()};
  web::Sites sites_{{core_, settings_.aggregates_logs},
                    web::Gateway(ports_.grpc()),
                    {core_, ports_.member().web.address, ports_.proxy_port()}};
};

}  // namespace heddle::resourcemanager
