#pragma once

#include <map>
#include <memory>
#include <optional>

#include <absl/container/flat_hash_map.h>

#include "proto/heddle/node.pb.h"
#include "resourcemanager/core.h"
#include "resourcemanager/nodes/racks.h"
#include "resourcemanager/token_authority.h"
#include "rpc/grpc/server.h"

namespace heddle::resourcemanager {

// The ResourceManager's end of each node's stream. What is sent to a node that is away is dropped:
// the node's next Hello settles the difference.
class NodeLinks {
 public:
  struct Options {
    Duration heartbeat_interval{};
    std::vector<std::string> api_addresses;  // For native AMs, with this one's first.
    std::optional<node::Term> term;
  };

  NodeLinks(Core& core, const TokenAuthority& tokens, Racks& racks, Options options,
            rpc::GrpcServer& server);

  void Carry(const cluster::effect::StartContainer& effect);
  void Carry(const cluster::effect::ResizeContainer& effect);
  void Carry(const cluster::effect::StopContainer& effect);
  void Carry(const cluster::effect::ForgetContainer& effect);
  void Carry(const cluster::effect::FinishApplication& effect);
  void Carry(const cluster::effect::NodeLost& effect);
  void Carry(const cluster::effect::DismissNode& effect);

  void Signal(const NodeId& node, const hadoop::SignalContainerRequest& request);
  void SendKeysToAll();

  // `reply` gets the node's answer.
  void QueryLogs(const std::string& node, node::LogsQuery query, rpc::Reply reply);

 private:
  struct Link {
    rpc::GrpcServer::Stream stream;
    std::string address;                              // Empty if it is on this machine.
    std::optional<NodeId> node;                       // From its Hello.
    std::optional<std::vector<std::string>> backlog;  // Its messages, while its rack is looked up.
    bool welcomed = false;
    bool is_silent = false;
    int stretch = 1;      // How many rounds it has been told to leave between heartbeats.
    int rounds_left = 0;  // Until it counts as silent.
    std::map<uint64_t, rpc::Reply> queries;
  };
  using LinkPtr = std::shared_ptr<Link>;

  void Accept(const rpc::Origin& origin, const rpc::Caller& caller,
              const rpc::GrpcServer::Stream& stream);
  Status Receive(const LinkPtr& link, std::string_view bytes);
  Status Greet(const LinkPtr& link, const node::Hello& hello);
  void Join(const LinkPtr& link, cluster::NodeInventory inventory);
  void OnEnd(const LinkPtr& link);
  void Handle(const LinkPtr& link, const NodeId& id, const node::NodeMessage& message);
  void CheckReader(const NodeId& id, const node::ReaderCheck& check);
  void CloseSilentNodes();
  void Hear(Link& link);
  int Stretch() const;
  void SetReachable(const NodeId& id, bool is_reachable);
  Link* FindWelcomed(const NodeId& node);
  void Send(const NodeId& node, const node::ManagerMessage& message);
  void EquipMaster(const cluster::effect::StartContainer& effect, node::Launch& launch) const;
  node::Keys CurrentKeys() const;

  Core& core_;
  const TokenAuthority& tokens_;
  Racks& racks_;
  Options options_;
  absl::flat_hash_map<NodeId, LinkPtr> links_;  // The latest of each node.
  uint64_t last_query_id_ = 0;
  int rounds_per_look_ = 1;
  rpc::Timer round_;
};

}  // namespace heddle::resourcemanager
