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
  void Get(Peer, const v1::GetRequest& request, rpc::Reply reply);
  rpc::Task Watch(Peer peer, const v1::WatchRequest& request, const Stream& stream);
  void Kill(Peer peer, const v1::KillRequest& request, rpc::Reply reply);
  void List(Peer, const v1::ListRequest& request, rpc::Reply reply);
  void ListLogs(Peer, const v1::ListLogsRequest& request, rpc::Reply reply);
  void ReadLogs(Peer, const v1::ReadLogsRequest& request, rpc::Reply reply);

  // Sends the application as it is now, and ends the streams if it has ended.
  void Update(const ApplicationId& id, std::set<Stream> streams);

  Core& core_;
  const TokenAuthority& tokens_;
  NodeLinks& nodes_;
  std::map<ApplicationId, std::set<Stream>> watchers_;
};

}  // namespace heddle::resourcemanager::api
