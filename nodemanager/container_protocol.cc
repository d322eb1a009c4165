#include "nodemanager/container_protocol.h"

#include "rpc/convert.h"
#include "rpc/ipc/exceptions.h"

namespace heddle::nodemanager {
namespace {

using rpc::FromWire;

// SASL has proved it, so it parses.
hadoop::NMTokenIdentifier TokenOf(const rpc::IpcCaller& caller) {
  return *rpc::ParseMessage<hadoop::NMTokenIdentifier>(caller.token_identifier);
}

Status Refuse(const rpc::IpcCaller& caller, Status why) {
  const hadoop::NMTokenIdentifier token = TokenOf(caller);
  rpc::AuditEntry{
      "ipc", "containers", {token.app_submitter()}, FromWire(token.app_attempt_id()).ToString()}
      .Write(why);
  return why;
}

Status CheckOwner(const rpc::IpcCaller& caller, const ContainerId& id) {
  const AttemptId attempt = FromWire(TokenOf(caller).app_attempt_id());
  if (attempt.application == id.application()) return {};
  return Refuse(
      caller, Error(Code::kInvalid, "Unauthorized request: {} does not belong to {}", id, attempt));
}

hadoop::ContainerExceptionMap FailureOf(const hadoop::ContainerId& id, const Status& status) {
  hadoop::ContainerExceptionMap failure;
  *failure.mutable_container_id() = id;
  failure.mutable_exception()->set_class_name(rpc::ExceptionClass(status.code()));
  failure.mutable_exception()->set_message(status.message());
  failure.mutable_exception()->set_trace("");
  return failure;
}

rpc::SigningKeys ReadKeys(const google::protobuf::RepeatedPtrField<node::Key>& wire) {
  rpc::SigningKeys keys;
  for (const node::Key& key : wire) keys[key.id()] = key.secret();
  return keys;
}

}  // namespace

ContainerProtocol::ContainerProtocol(const NodeServices& node, Applications& applications,
                                     ContainerManager& containers)
    : node_(node),
      applications_(applications),
      containers_(containers),
      server_({.protocols = {"org.apache.hadoop.yarn.api.ContainerManagementProtocolPB"},
               .listen = node.settings.listen,
               .max_call_bytes = node.settings.max_call_bytes,
               .find_password = std::bind_front(&ContainerProtocol::NodeTokenPassword, this)}) {
  server_.Serve("startContainers", this, &ContainerProtocol::Start);
  server_.Serve("updateContainer", this, &ContainerProtocol::Update);
  server_.Serve("increaseContainersResource", this, &ContainerProtocol::Update);
  server_.Serve("stopContainers", this, &ContainerProtocol::Stop);
  server_.Serve("getContainerStatuses", this, &ContainerProtocol::GetStatuses);
  server_.Serve("signalToContainer", this, &ContainerProtocol::Signal);
  server_.Serve("localize", this, &ContainerProtocol::Localize);
  server_.Serve("getLocalizationStatuses", this, &ContainerProtocol::GetLocalizations);
}

void ContainerProtocol::SetKeys(const node::Keys& keys) {
  node_keys_ = ReadKeys(keys.node_keys());
  container_keys_ = ReadKeys(keys.container_keys());
}

Result<std::string> ContainerProtocol::NodeTokenPassword(const std::string& identifier) const {
  if (node_keys_.empty()) {
    return Status(Code::kNodeNotReady, "The node has not joined a ResourceManager yet");
  }
  const auto token = rpc::ParseMessage<hadoop::NMTokenIdentifier>(identifier);
  if (!token.ok() || FromWire(token->node_id()) != node_.id) {
    return Error(Code::kInvalidToken, "The token is not one for the node {}", node_.id);
  }
  const rpc::SigningKeys pinned =
      applications_.PinnedKeys(FromWire(token->app_attempt_id()).application);
  return rpc::TokenPassword(pinned.contains(token->key_id()) ? pinned : node_keys_, token->key_id(),
                            identifier);
}

Result<hadoop::ContainerTokenIdentifier> ContainerProtocol::Verify(
    const hadoop::Token& token) const {
  if (token.identifier().empty()) return Status(Code::kInvalid, "A container needs its token");
  auto grant = rpc::ParseMessage<hadoop::ContainerTokenIdentifier>(token.identifier());
  if (!grant.ok()) return Status(Code::kInvalidToken, "The token is not a container's");
  RETURN_IF_ERROR(rpc::VerifyToken(container_keys_, grant->master_key_id(), token.identifier(),
                                   token.password()));
  if (grant->nm_host_addr() != node_.id.ToString()) {
    return Error(Code::kInvalidToken, "The container was granted on {}, not on {}",
                 grant->nm_host_addr(), node_.id);
  }
  return grant;
}

Status ContainerProtocol::CheckGrant(Caller caller,
                                     const hadoop::ContainerTokenIdentifier& grant) const {
  const ContainerId id = FromWire(grant.container_id());
  RETURN_IF_ERROR(CheckOwner(caller, id));
  if (grant.expiry_time_stamp() < EpochMs(rpc::WallClock())) {
    return Refuse(caller,
                  Error(Code::kInvalid, "Unauthorized request: the token of {} has expired", id));
  }
  if (grant.rm_identifier() != cluster_timestamp_ms_) {
    return Error(Code::kInvalidContainer, "{} was granted by a previous ResourceManager", id);
  }
  return {};
}

void ContainerProtocol::Start(Caller caller, const hadoop::StartContainersRequest& request,
                              rpc::Reply reply) {
  // A forged token fails the whole call, before any container is started.
  std::vector<hadoop::ContainerTokenIdentifier> grants;
  for (const hadoop::StartContainerRequest& each : request.start_container_request()) {
    Result<hadoop::ContainerTokenIdentifier> grant = Verify(each.container_token());
    if (!grant.ok()) return reply(Refuse(caller, grant.status()));
    grants.push_back(std::move(*grant));
  }
  hadoop::StartContainersResponse response;
  for (int i = 0; i < std::ssize(grants); ++i) {
    node::Launch launch;
    *launch.mutable_context() = request.start_container_request(i).container_launch_context();
    Status status = CheckGrant(caller, grants[i]);
    if (status.ok()) status = containers_.Start(grants[i], launch);
    if (status.ok()) {
      *response.add_succeeded_requests() = grants[i].container_id();
    } else {
      *response.add_failed_requests() = FailureOf(grants[i].container_id(), status);
    }
  }
  for (const auto& [service, data] : node_.service_meta_data) {
    hadoop::StringBytesMap& entry = *response.add_services_meta_data();
    entry.set_key(service);
    entry.set_value(data);
  }

  const hadoop::NMTokenIdentifier token = TokenOf(caller);
  if (const auto key = node_keys_.find(token.key_id()); key != node_keys_.end()) {
    applications_.PinKey(FromWire(token.app_attempt_id()).application, key->first, key->second);
  }
  reply(response);
}

void ContainerProtocol::Update(Caller caller, const hadoop::ContainerUpdateRequest& request,
                               rpc::Reply reply) {
  hadoop::ContainerUpdateResponse response;
  for (const hadoop::Token& token : request.update_container_token()) {
    const Result<hadoop::ContainerTokenIdentifier> grant = Verify(token);
    if (!grant.ok()) return reply(Refuse(caller, grant.status()));
    Status status = CheckGrant(caller, *grant);
    if (status.ok()) status = containers_.Update(*grant);
    if (status.ok()) {
      *response.add_succeeded_requests() = grant->container_id();
    } else {
      *response.add_failed_requests() = FailureOf(grant->container_id(), status);
    }
  }
  reply(response);
}

Result<hadoop::ContainerStatus> ContainerProtocol::FindOwn(Caller caller,
                                                           const ContainerId& id) const {
  RETURN_IF_ERROR(CheckOwner(caller, id));
  if (std::optional<hadoop::ContainerStatus> status = containers_.StatusOf(id)) return *status;
  return Error(Code::kInvalid, "Container {} is not handled by this NodeManager", id);
}

void ContainerProtocol::Stop(Caller caller, const hadoop::StopContainersRequest& request,
                             rpc::Reply reply) {
  hadoop::StopContainersResponse response;
  for (const hadoop::ContainerId& id : request.container_id()) {
    if (const auto status = FindOwn(caller, FromWire(id)); !status.ok()) {
      *response.add_failed_requests() = FailureOf(id, status.status());
      continue;
    }
    containers_.Stop(FromWire(id), {ContainerExit::kStoppedByMaster,
                                    "Container killed by the ApplicationMaster."});
    *response.add_succeeded_requests() = id;
  }
  reply(response);
}

void ContainerProtocol::GetStatuses(Caller caller,
                                    const hadoop::GetContainerStatusesRequest& request,
                                    rpc::Reply reply) {
  hadoop::GetContainerStatusesResponse response;
  for (const hadoop::ContainerId& id : request.container_id()) {
    if (auto status = FindOwn(caller, FromWire(id)); status.ok()) {
      *response.add_status() = std::move(*status);
    } else {
      *response.add_failed_requests() = FailureOf(id, status.status());
    }
  }
  reply(response);
}

void ContainerProtocol::Localize(Caller caller, const hadoop::ResourceLocalizationRequest& request,
                                 rpc::Reply reply) {
  Status status = CheckOwner(caller, FromWire(request.container_id()));
  if (status.ok()) status = containers_.Localize(request);
  status.ok() ? reply(hadoop::ResourceLocalizationResponse()) : reply(status);
}

void ContainerProtocol::GetLocalizations(Caller caller,
                                         const hadoop::GetLocalizationStatusesRequest& request,
                                         rpc::Reply reply) {
  hadoop::GetLocalizationStatusesResponse response;
  for (const hadoop::ContainerId& id : request.container_id()) {
    const Status right = CheckOwner(caller, FromWire(id));
    if (auto statuses = right.ok() ? containers_.DescribeResources(FromWire(id)) : right;
        statuses.ok()) {
      *response.add_cntn_localization_statuses() = std::move(*statuses);
    } else {
      *response.add_failed_requests() = FailureOf(id, statuses.status());
    }
  }
  reply(response);
}

void ContainerProtocol::Signal(Caller caller, const hadoop::SignalContainerRequest& request,
                               rpc::Reply reply) {
  const Status status = CheckOwner(caller, FromWire(request.container_id()));
  if (!status.ok()) return reply(status);
  containers_.Signal(request);
  reply(hadoop::SignalContainerResponse());
}

}  // namespace heddle::nodemanager
