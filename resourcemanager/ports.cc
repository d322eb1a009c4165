#include "resourcemanager/ports.h"

#include <glog/logging.h>

#include "common/keys.h"
#include "common/text.h"
#include "resourcemanager/ha/ha_protocol.h"
#include "resourcemanager/hadoop/admin_protocol.h"
#include "resourcemanager/hadoop/client_protocol.h"
#include "resourcemanager/hadoop/master_protocol.h"

namespace heddle::resourcemanager {

Ports::Ports(const Settings& settings, size_t self, Gate& gate,
             std::optional<rpc::ClusterCredential> credential)
    : member_(settings.members.all[self]),
      gate_(gate),
      proxy_{{member_.ListenAt(member_.web).address.host, settings.proxy_port},
             std::string(keys::kProxyPort.name),
             settings.outer_proxy ? 0 : Settings::kUsualProxyPort},
      outer_proxy_(settings.outer_proxy),
      client_({.protocols = {ClientProtocol::kName},
               .listen = member_.ListenAt(member_.client),
               .max_call_bytes = settings.max_call_bytes,
               .admit = std::bind_front(&Gate::Admit, &gate, Gate::Service::kClient)}),
      master_({.protocols = {MasterProtocol::kName},
               .listen = member_.ListenAt(member_.master),
               .max_call_bytes = settings.max_call_bytes,
               .find_password =
                   [this](const std::string& identifier) {
                     return find_master_password_(identifier);
                   }}),
      admin_({.protocols = {AdminProtocol::kName, HaProtocol::kName},
              .listen = member_.ListenAt(member_.admin),
              .max_call_bytes = settings.max_call_bytes,
              .admit = std::bind_front(&Gate::Admit, &gate, Gate::Service::kAdmin)}),
      grpc_({std::bind_front(&Gate::Screen, &gate),
             [&gate](std::string_view path, const rpc::Origin& origin, const rpc::Claim& claim) {
               return gate.Admit(Gate::ServiceOf(path), origin, claim);
             },
             std::move(credential)}) {
  Excuse({Code::kUnavailable, "The ResourceManager is starting"}, /*holds=*/false);
}

Status Ports::Open(const std::function<bool(const rpc::ListenAddress&)>& is_needed,
                   rpc::HttpHandler on_web, rpc::HttpHandler on_proxy) {
  ASSIGN_OR_RETURN(member_.client.address.port, client_.Listen());
  ASSIGN_OR_RETURN(member_.master.address.port, master_.Listen());
  if (Status admin = admin_.Listen().status(); !admin.ok()) {
    if (is_needed(member_.admin)) return admin;
    LOG(WARNING) << admin.message() << ". `yarn rmadmin` will not work";
  }
  Result<std::unique_ptr<rpc::Listener>> web =
      rpc::ServeHttp(member_.ListenAt(member_.web), std::move(on_web));
  if (!web.ok()) {
    if (is_needed(member_.web)) return web.status();
    LOG(WARNING) << web.status().message() << ". The web UI and the REST API are not served";
    return {};
  }
  web_listener_ = std::move(*web);
  member_.web.address.port = web_listener_->port();
  ASSIGN_OR_RETURN(proxy_listener_, rpc::ServeHttp(proxy_, std::move(on_proxy)));
  proxy_.address.port = proxy_listener_->port();
  return {};
}

Links Ports::links() const {
  Address web = member_.web.address;
  if (web.host == "0.0.0.0" || web.host == "::") web.host = rpc::HostName();
  return {fmt::format("http://{}", web), fmt::format("http://{}", outer_proxy_.value_or(web))};
}

Status Ports::OpenGrpc() {
  ASSIGN_OR_RETURN(grpc_listener_,
                   rpc::Listener::Bind(member_.ListenAt(member_.grpc),
                                       std::bind_front(&rpc::GrpcServer::Accept, &grpc_)));
  member_.grpc.address.port = grpc_listener_->port();
  return {};
}

void Ports::Excuse(const Status& why, bool holds) {
  if (!why.ok())
    find_master_password_ = [why](const std::string&) { return Result<std::string>(why); };
  for (rpc::IpcServer* server : {&client_, &master_, &admin_}) server->set_excuse(why);
  gate_.set_excuse(why);
  client_.Hold(holds);
  master_.Hold(holds);
}

void Ports::Activate(rpc::PasswordLookup find_master_password) {
  find_master_password_ = std::move(find_master_password);
  Excuse({}, /*holds=*/false);
}

std::string Ports::Describe() const {
  std::vector<std::string> addresses;
  for (const auto& where : {member_.client, member_.master, member_.grpc}) {
    addresses.push_back(fmt::format("{}={}", where.key, member_.ListenAt(where).address));
  }
  return Join(addresses, " ");
}

}  // namespace heddle::resourcemanager
