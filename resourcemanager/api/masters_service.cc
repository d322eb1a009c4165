#include "resourcemanager/api/masters_service.h"

#include <algorithm>

#include "resourcemanager/api/wire.h"
#include "rpc/convert.h"
#include "rpc/grpc/methods.h"

namespace heddle::resourcemanager::api {
namespace {

using cluster::Cluster;

constexpr Duration kMaxWait = std::chrono::hours(1);

}  // namespace

MastersService::MastersService(Core& core, const TokenAuthority& tokens, rpc::GrpcServer& server)
    : core_(core), tokens_(tokens) {
  server.Serve(rpc::methods::kRegister, this, &MastersService::Register);
  server.Serve(rpc::methods::kAllocate, this, &MastersService::Allocate);
  server.Serve(rpc::methods::kReconcile, this, &MastersService::Reconcile);
  server.Serve(rpc::methods::kStart, this, &MastersService::Start);
  server.Serve(rpc::methods::kFinish, this, &MastersService::Finish);
}

void MastersService::Register(Caller, const v1::RegisterRequest& request, rpc::Reply reply) {
  const auto master = tokens_.VerifyMasterTokenText(request.token());
  if (!master.ok()) return reply(master.status());
  core_.Answer(
      std::move(reply),
      [attempt = master->attempt, request](Cluster& cluster) {
        return cluster.masters().Register(attempt,
                                          {request.host(), request.port(), request.tracking_url()});
      },
      [this](const cluster::Registration& registration) {
        v1::RegisterResponse response;
        *response.mutable_maximum_size() = ToWire(registration.largest_container, core_.types());
        response.set_queue(rpc::ValidUtf8(registration.queue));
        return response;
      });
}

void MastersService::Allocate(Caller, const v1::AllocateRequest& request, rpc::Reply reply) {
  const auto master = tokens_.VerifyMasterTokenText(request.token());
  if (!master.ok()) return reply(master.status());
  Result<cluster::AllocateRequest> command = ReadAllocateRequest(request, core_.types());
  if (!command.ok()) return reply(command.status());

  if (auto earlier = waiting_.extract(master->attempt)) {
    earlier.mapped().call.reply(Status(Code::kAborted, "A later call has taken this one's place"));
  }
  // An AM is heard only as its call arrives and as it is answered.
  const Duration wait =
      std::min({FromWire(request.wait()), kMaxWait, core_.settings().master_expiry / 2});
  const bool waits = wait > Duration::zero() && request.asks().empty() && request.release().empty();
  AllocateCall call{*master, std::move(*command), std::move(reply)};
  waits ? Wait(std::move(call), wait) : Run(std::move(call));
}

void MastersService::Wait(AllocateCall call, Duration limit) {
  const AttemptId attempt = call.master.attempt;
  const int32_t response_id = call.request.response_id;
  Waiting& waiting = waiting_.try_emplace(attempt, std::move(call)).first->second;
  waiting.timer.After(limit, [this, attempt] { Resume(attempt); });
  core_.Run([=](Cluster& cluster) { return cluster.masters().AwaitNews(attempt, response_id); },
            [this, attempt](bool nothing_yet) {
              if (!nothing_yet) Resume(attempt);
            });
}

void MastersService::Resume(const AttemptId& attempt) {
  if (auto waiting = waiting_.extract(attempt)) Run(std::move(waiting.mapped().call));
}

void MastersService::Run(AllocateCall call) {
  core_.Answer(
      std::move(call.reply),
      [attempt = call.master.attempt, request = std::move(call.request)](Cluster& cluster) mutable {
        return cluster.masters().Allocate(attempt, std::move(request));
      },
      [this, master = call.master](const auto& allocation) {
        v1::AllocateResponse response = ToWire(*allocation, core_.types());
        if (master.needs_new_token) response.set_new_token(tokens_.MasterTokenText(master.attempt));
        return response;
      });
}

void MastersService::Reconcile(Caller, const v1::ReconcileRequest& request, rpc::Reply reply) {
  const auto master = tokens_.VerifyMasterTokenText(request.token());
  if (!master.ok()) return reply(master.status());
  const auto judge = [request, own = master->attempt.application](
                         Cluster& cluster) -> Result<v1::ReconcileResponse> {
    using Fate = cluster::Recovery::Fate;
    v1::ReconcileResponse response;
    for (const v1::Container& container : request.containers()) {
      ASSIGN_OR_RETURN(const ContainerId id, ContainerId::Parse(container.id()));
      ASSIGN_OR_RETURN(const NodeId node, NodeId::Parse(container.node()));
      if (id.application() != own) return Error(Code::kInvalid, "{} is not one of {}", id, own);
      const Fate fate = cluster.recovery().FateOf(id, node);
      if (fate == Fate::kLost) response.add_lost(container.id());
      if (fate == Fate::kUnknownYet) response.add_unknown(container.id());
    }
    return response;
  };
  core_.Answer(std::move(reply), judge, std::identity());
}

void MastersService::Start(Caller, const v1::StartRequest& request, rpc::Reply reply) {
  const auto master = tokens_.VerifyMasterTokenText(request.token());
  if (!master.ok()) return reply(master.status());
  const Result<ContainerId> id = ContainerId::Parse(request.container_id());
  if (!id.ok()) return reply(id.status());
  const Result<cluster::Launch> launch = ReadCommand(request.command());
  if (!launch.ok()) return reply(launch.status());
  core_.Answer(
      std::move(reply),
      [attempt = master->attempt, id = *id, launch = *launch](Cluster& cluster) {
        return cluster.masters().Start(attempt, id, launch);
      },
      [] { return v1::StartResponse(); });
}

void MastersService::Finish(Caller, const v1::FinishRequest& request, rpc::Reply reply) {
  const auto master = tokens_.VerifyMasterTokenText(request.token());
  if (!master.ok()) return reply(master.status());
  if (!v1::FinalStatus_IsValid(request.final_status())) {
    return reply(Status(Code::kInvalid, "final_status has an unknown value"));
  }
  core_.Answer(
      std::move(reply),
      [attempt = master->attempt, request](Cluster& cluster) {
        const auto verdict = static_cast<cluster::FinalStatus>(request.final_status());
        return cluster.masters().Finish(attempt, verdict, request.diagnostics(), "");
      },
      [] { return v1::FinishResponse(); });
}

}  // namespace heddle::resourcemanager::api
