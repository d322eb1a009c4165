#pragma once

#include <map>
#include <set>

#include "proto/heddle/api.pb.h"
#include "resourcemanager/core.h"
#include "resourcemanager/node_links.h"
#include "resourcemanager/token_authority.h"
#include "rpc/grpc/server.h"

namespace heddle::resourcemanager::api {

// heddle.v1.Applications, as an adapter over the core.
class ApplicationsService {
 public:
  ApplicationsService(Core& core, const TokenAuthority& tokens, NodeLinks& nodes,
                      rpc::GrpcServer& server);

  void Carry(const cluster::effect::ApplicationChanged& effect);

 private:
  using Peer = const rpc::Peer&;
  using Stream = rpc::GrpcServer::Stream;

  void Submit(Peer peer, const v1::SubmitRequest& request, rpc::Reply reply);
  void Get(Peer peer, const v1::GetRequest& request, rpc::Reply reply);
  rpc::Task Watch(Peer peer, const v1::WatchRequest& request, const Stream& stream);
  void Kill(Peer peer, const v1::KillRequest& request, rpc::Reply reply);
  void List(Peer peer, const v1::ListRequest& request, rpc::Reply reply);
  void ListLogs(Peer peer, const v1::ListLogsRequest& request, rpc::Reply reply);
  void ReadLogs(Peer peer, const v1::ReadLogsRequest& request, rpc::Reply reply);

  // Sends the application as it is now, and ends the stream if it has ended.
  void Update(const ApplicationId& id, const Stream& stream, const cluster::User& viewer);
  void Abandon(const ApplicationId& id, const cluster::User& user);
  void QueryLogs(Peer peer, const ApplicationId& id, std::string node, node::LogsQuery query,
                 rpc::Reply reply);

  Core& core_;
  const TokenAuthority& tokens_;
  NodeLinks& nodes_;
  std::map<ApplicationId, std::map<Stream, cluster::User>> watchers_;
  std::set<ApplicationId> deserted_;  // Tethered before the restart, and not since.
  rpc::Timer desertion_;
};

}  // namespace heddle::resourcemanager::api
