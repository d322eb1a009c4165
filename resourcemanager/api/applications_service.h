#pragma once

#include <map>
#include <set>

#include "proto/heddle/api.pb.h"
#include "resourcemanager/core.h"
#include "resourcemanager/nodes/node_links.h"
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
  using Caller = const rpc::Caller&;
  using Stream = rpc::GrpcServer::Stream;

  void Submit(Caller caller, const v1::SubmitRequest& request, rpc::Reply reply);
  void Get(Caller caller, const v1::GetRequest& request, rpc::Reply reply);
  rpc::Task Watch(Caller caller, const v1::WatchRequest& request, const Stream& stream);
  void Kill(Caller caller, const v1::KillRequest& request, rpc::Reply reply);
  void List(Caller caller, const v1::ListRequest& request, rpc::Reply reply);
  void GetHistory(Caller caller, const v1::GetRequest& request, rpc::Reply reply);
  void ListLogs(Caller caller, const v1::ListLogsRequest& request, rpc::Reply reply);
  void ReadLogs(Caller caller, const v1::ReadLogsRequest& request, rpc::Reply reply);

  // Sends the application as it is now, and ends the stream if it has ended.
  void Update(const ApplicationId& id, const Stream& stream, const cluster::User& viewer);
  void Abandon(const ApplicationId& id, const cluster::User& user);
  void QueryLogs(Caller caller, const ApplicationId& id, std::string node, node::LogsQuery query,
                 rpc::Reply reply);

  Core& core_;
  const TokenAuthority& tokens_;
  NodeLinks& nodes_;
  std::map<ApplicationId, std::map<Stream, cluster::User>> watchers_;
  std::set<ApplicationId> deserted_;  // Tethered before the restart, and not since.
  rpc::Timer desertion_;
};

}  // namespace heddle::resourcemanager::api
