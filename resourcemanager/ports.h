#pragma once

#include <memory>
#include <string>

#include "resourcemanager/access/gate.h"
#include "resourcemanager/links.h"
#include "resourcemanager/settings.h"
#include "rpc/grpc/server.h"
#include "rpc/http/server.h"
#include "rpc/ipc/server.h"

namespace heddle::resourcemanager {

// The servers of one ResourceManager. They are there before it is active, and have no methods then.
class Ports {
 public:
  // `gate` must outlive it.
  Ports(const Settings& settings, size_t self, Gate& gate,
        std::optional<rpc::ClusterCredential> credential);

  // Hadoop's four, and the proxy's. It can do without the admin and web ports, unless `is_needed`
  // says otherwise.
  Status Open(const std::function<bool(const rpc::ListenAddress&)>& is_needed,
              rpc::HttpHandler on_web, rpc::HttpHandler on_proxy);

  // Only an active one listens there, which is how nodes and standbys know it.
  Status OpenGrpc();
  void CloseGrpc() { grpc_listener_.reset(); }

  // Until it is active, `why` answers all that is not held.
  void Excuse(const Status& why, bool holds);
  void Activate(rpc::PasswordLookup find_master_password);

  // As "key=host:port", with spaces between.
  std::string Describe() const;

  // With the ports that it has got.
  const Member& member() const { return member_; }
  int proxy_port() const { return proxy_.address.port; }
  Links links() const;

  rpc::IpcServer& client() { return client_; }
  rpc::IpcServer& master() { return master_; }
  rpc::IpcServer& admin() { return admin_; }
  rpc::GrpcServer& grpc() { return grpc_; }

 private:
  Member member_;
  Gate& gate_;
  rpc::ListenAddress proxy_;
  std::optional<Address> outer_proxy_;
  rpc::PasswordLookup find_master_password_;
  rpc::IpcServer client_;
  rpc::IpcServer master_;
  rpc::IpcServer admin_;
  rpc::GrpcServer grpc_;
  std::unique_ptr<rpc::Listener> grpc_listener_;
  std::unique_ptr<rpc::Listener> web_listener_;
  std::unique_ptr<rpc::Listener> proxy_listener_;
};

}  // namespace heddle::resourcemanager
