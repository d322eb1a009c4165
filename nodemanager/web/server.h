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
  // `ask` sends the question to the ResourceManager, to which `is_joined` says that it is linked.
  WebServer(const NodeServices& node, const Pages& pages,
            std::function<void(const node::ReaderCheck&)> ask, std::function<bool()> is_joined)
      : node_(node), pages_(pages), ask_(std::move(ask)), is_joined_(std::move(is_joined)) {}

  // Returns the port.
  Result<int> Listen();
  void OnVerdict(const node::ReaderVerdict& verdict);
  // Browsers that come for logs are sent there.
  void set_manager_url(std::string url) { manager_url_ = std::move(url); }

 private:
  struct Pending {
    absl::AnyInvocable<void(const Status&)> done;
    rpc::Timer patience;
  };

  void Answer(const rpc::HttpRequest& request, const rpc::Origin& origin, rpc::HttpReply reply);
  // The answers that anyone may have.
  std::optional<rpc::HttpResponse> Direct(const rpc::HttpRequest& request) const;
  void Check(const std::optional<ContainerId>& container, const rpc::Origin& origin,
             const rpc::Claim& claim, absl::AnyInvocable<void(const Status&)> done);
  void Conclude(uint64_t id, const Status& verdict);

  const NodeServices& node_;
  const Pages& pages_;
  std::function<void(const node::ReaderCheck&)> ask_;
  std::function<bool()> is_joined_;
  std::string manager_url_;
  std::unique_ptr<rpc::Listener> listener_;
  std::map<uint64_t, Pending> pending_;
  uint64_t last_id_ = 0;
};

}  // namespace heddle::nodemanager
