#pragma once

#include "proto/hadoop/master_protocol.pb.h"
#include "resourcemanager/core.h"
#include "resourcemanager/token_authority.h"
#include "rpc/ipc/server.h"

namespace heddle::resourcemanager {

// Hadoop's ApplicationMasterProtocol, as an adapter over the core. No request names its attempt:
// the token that opened the connection does.
class MasterProtocol {
 public:
  static constexpr const char* kName = "org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB";

  MasterProtocol(Core& core, const TokenAuthority& tokens, rpc::IpcServer& server);

 private:
  using Caller = const rpc::IpcCaller&;
  template <typename T>
  using List = google::protobuf::RepeatedPtrField<T>;

  void Register(Caller caller, const hadoop::RegisterApplicationMasterRequest& request,
                rpc::Reply reply);
  void Allocate(Caller caller, const hadoop::AllocateRequest& request, rpc::Reply reply);
  void Finish(Caller caller, const hadoop::FinishApplicationMasterRequest& request,
              rpc::Reply reply);

  // It is good until the next call.
  const hadoop::AllocateResponse& Encode(const TokenAuthority::Master& master,
                                         const cluster::Allocation& allocation);
  void Sign(const AttemptId& attempt, const cluster::GrantedContainer& grant,
            hadoop::Container& container, List<hadoop::NMToken>& node_tokens) const;

  Core& core_;
  const TokenAuthority& tokens_;
  hadoop::AllocateResponse response_;  // Reused, to save allocations.
};

}  // namespace heddle::resourcemanager
