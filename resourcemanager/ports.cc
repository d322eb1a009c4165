#include "resourcemanager/ports.h"

#include <glog/logging.h>

#include "common/text.h"
#include "resourcemanager/ha/ha_protocol.h"
#include "resourcemanager/hadoop/admin_protocol.h"
#include "resourcemanager/hadoop/client_protocol.h"
#include "resourcemanager/hadoop/master_protocol.h"

namespace heddle::resourcemanager {

Ports::Ports(const Settings& settings, size_t self)
    : member_(settings.members.all[self]),
      client_({.protocols = {ClientProtocol::kName},
               .listen = member_.ListenAt(member_.client),
               .max_call_bytes = settings.max_call_bytes,
               .access = &settings.access}),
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
              .access = &settings.access}),
      grpc_(settings.access) {
  Excuse({Code::kUnavailable, "The ResourceManager is starting"}, /*holds=*/false);
}

Status Ports::Open(bool needs_admin) {
  ASSIGN_OR_RETURN(member_.client.address.port, client_.Listen());
  ASSIGN_OR_RETURN(member_.master.address.port, master_.Listen());
  const Status admin = admin_.Listen().status();
  LOG_IF(WARNING, !admin.ok() && !needs_admin)
      << admin.message() << ". `yarn rmadmin` will not work";
  return needs_admin ? admin : Status();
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
