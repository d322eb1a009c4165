#pragma once

#include <functional>
#include <map>

#include "nodemanager/container_manager.h"
#include "proto/heddle/node.pb.h"
#include "rpc/http/server.h"

namespace heddle::nodemanager {

// The node's web port, which serves containers' logs at Hadoop's paths. The node says who owns a
// local socket, and the ResourceManager decides who may read.
class LogWeb {
 public:
  // `ask` sends the question to the ResourceManager.
  LogWeb(const NodeServices& node, const ContainerManager& containers,
         std::function<void(const node::ReaderCheck&)> ask)
      : node_(node), containers_(containers), ask_(std::move(ask)) {}

  // Returns the port.
  Result<int> Listen();
  void OnVerdict(const node::ReaderVerdict& verdict);

 private:
  struct Query {
    ContainerId container;
    std::string file;   // Empty for the list.
    int64_t start = 0;  // If negative, from the end.
    uint64_t max_bytes = UINT64_MAX;
  };

  struct Pending {
    absl::AnyInvocable<void(const Status&)> done;
    rpc::Timer patience;
  };

  static Result<Query> ReadQuery(const rpc::HttpRequest& request);
  void Answer(const rpc::HttpRequest& request, const rpc::Origin& origin, rpc::HttpReply reply);
  void Check(const ApplicationId& id, const rpc::Origin& origin, const rpc::Claim& claim,
             absl::AnyInvocable<void(const Status&)> done);
  void Conclude(uint64_t id, const Status& verdict);
  Result<rpc::HttpResponse> Read(const Query& query) const;

  const NodeServices& node_;
  const ContainerManager& containers_;
  std::function<void(const node::ReaderCheck&)> ask_;
  std::unique_ptr<rpc::Listener> listener_;
  std::map<uint64_t, Pending> pending_;
  uint64_t last_id_ = 0;
};

}  // namespace heddle::nodemanager
