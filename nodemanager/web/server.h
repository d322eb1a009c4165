#pragma once

#include <functional>
#include <map>

#include "nodemanager/web/pages.h"
#include "proto/heddle/node.pb.h"
#include "rpc/http/server.h"

namespace heddle::nodemanager {

// The node's web port. The node says who owns a local socket, and the ResourceManager decides who
// else may call, and who may see an application.
class WebServer {
 public:
  // `ask` sends the question to the ResourceManager.
  WebServer(const NodeServices& node, const Pages& pages,
            std::function<void(const node::ReaderCheck&)> ask)
      : node_(node), pages_(pages), ask_(std::move(ask)) {}

  // Returns the port.
  Result<int> Listen();
  void OnVerdict(const node::ReaderVerdict& verdict);

 private:
  struct Pending {
    absl::AnyInvocable<void(const Status&)> done;
    rpc::Timer patience;
  };

  void Answer(const rpc::HttpRequest& request, const rpc::Origin& origin, rpc::HttpReply reply);
  void Check(const std::optional<ContainerId>& container, const rpc::Origin& origin,
             const rpc::Claim& claim, absl::AnyInvocable<void(const Status&)> done);
  void Conclude(uint64_t id, const Status& verdict);

  const NodeServices& node_;
  const Pages& pages_;
  std::function<void(const node::ReaderCheck&)> ask_;
  std::unique_ptr<rpc::Listener> listener_;
  std::map<uint64_t, Pending> pending_;
  uint64_t last_id_ = 0;
};

}  // namespace heddle::nodemanager
