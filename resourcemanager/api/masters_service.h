#pragma once

#include <map>

#include "proto/heddle/api.pb.h"
#include "resourcemanager/core.h"
#include "resourcemanager/token_authority.h"
#include "rpc/grpc/server.h"

namespace heddle::resourcemanager::api {

// heddle.v1.Masters, as an adapter over the core.
class MastersService {
 public:
  MastersService(Core& core, const TokenAuthority& tokens, rpc::GrpcServer& server);

  void Carry(const cluster::effect::WakeMaster& effect) { Resume(effect.attempt); }

 private:
  using Caller = const rpc::Caller&;

  struct AllocateCall {
    TokenAuthority::Master master;
    cluster::AllocateRequest request;
    rpc::Reply reply;
  };

  // A call that waits for news. It reaches the core only when the wait is over.
  struct Waiting {
    explicit Waiting(AllocateCall call) : call(std::move(call)) {}

    AllocateCall call;
    rpc::Timer timer;
  };

  void Register(Caller, const v1::RegisterRequest& request, rpc::Reply reply);
  void Allocate(Caller, const v1::AllocateRequest& request, rpc::Reply reply);
  void Reconcile(Caller, const v1::ReconcileRequest& request, rpc::Reply reply);
  void Start(Caller, const v1::StartRequest& request, rpc::Reply reply);
  void Finish(Caller, const v1::FinishRequest& request, rpc::Reply reply);

  void Wait(AllocateCall call, Duration limit);
  void Resume(const AttemptId& attempt);
  void Run(AllocateCall call);

  Core& core_;
  const TokenAuthority& tokens_;
  std::map<AttemptId, Waiting> waiting_;
};

}  // namespace heddle::resourcemanager::api
