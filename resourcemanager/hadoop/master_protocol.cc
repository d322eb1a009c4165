#include "resourcemanager/hadoop/master_protocol.h"

#include "resourcemanager/hadoop/report_wire.h"
#include "resourcemanager/hadoop/request_wire.h"
#include "rpc/convert.h"

namespace heddle::resourcemanager {
namespace {

using cluster::Cluster;

void AddAccessList(hadoop::ApplicationAccessType type, const std::optional<std::string>& list,
                   hadoop::RegisterApplicationMasterResponse& response) {
  if (!list) return;
  hadoop::ApplicationACLMap& entry = *response.add_application_acls();
  entry.set_access_type(type);
  entry.set_acl(*list);
}

hadoop::UpdateContainerError ErrorOf(const cluster::RefusedResize& refused,
                                     const ResourceTypes& types) {
  hadoop::UpdateContainerError error;
  error.set_reason(refused.reason);
  error.set_current_container_version(refused.version);
  hadoop::UpdateContainerRequest& request = *error.mutable_update_request();
  request.set_container_version(refused.request.version);
  *request.mutable_container_id() = rpc::ToWire(refused.request.id);
  request.set_update_type(static_cast<hadoop::ContainerUpdateType>(refused.request.kind));
  *request.mutable_capability() = rpc::ToWire(refused.request.size, types);
  return error;
}

}  // namespace

MasterProtocol::MasterProtocol(Core& core, const TokenAuthority& tokens, rpc::IpcServer& server)
    : core_(core), tokens_(tokens) {
  server.Serve("registerApplicationMaster", this, &MasterProtocol::Register);
  server.Serve("allocate", this, &MasterProtocol::Allocate);
  server.Serve("finishApplicationMaster", this, &MasterProtocol::Finish);
}

void MasterProtocol::Register(Caller caller,
                              const hadoop::RegisterApplicationMasterRequest& request,
                              rpc::Reply reply) {
  const AttemptId attempt = tokens_.Identify(caller.token_identifier).attempt;
  core_.Answer(
      std::move(reply),
      [attempt, request](Cluster& cluster) {
        return cluster.masters().Register(
            attempt, {request.host(), request.rpc_port(), request.tracking_url()});
      },
      [this, attempt](const cluster::Registration& registration) {
        hadoop::RegisterApplicationMasterResponse response;
        *response.mutable_maximum_capability() =
            rpc::ToWire(registration.largest_container, core_.types());
        response.set_queue(registration.queue);
        AddAccessList(hadoop::APPACCESS_VIEW_APP, registration.access.view, response);
        AddAccessList(hadoop::APPACCESS_MODIFY_APP, registration.access.modify, response);
        response.add_scheduler_resource_types(hadoop::MEMORY);
        if (registration.counts_vcores) response.add_scheduler_resource_types(hadoop::CPU);
        *response.mutable_resource_types() = ToWire(core_.types());
        for (const cluster::GrantedContainer& grant : registration.inherited) {
          Sign(attempt, grant, *response.add_containers_from_previous_attempts(),
               *response.mutable_nm_tokens_from_previous_attempts());
        }
        return response;
      });
}

void MasterProtocol::Allocate(Caller caller, const hadoop::AllocateRequest& request,
                              rpc::Reply reply) {
  Result<cluster::AllocateRequest> command = ReadAllocateRequest(request, core_.types());
  if (!command.ok()) return reply(command.status());
  const TokenAuthority::Master master = tokens_.Identify(caller.token_identifier);
  core_.Answer(
      std::move(reply),
      [master, command = std::move(*command)](Cluster& cluster) mutable {
        return cluster.masters().Allocate(master.attempt, std::move(command));
      },
      [this, master](const auto& allocation) -> const auto& {
        return Encode(master, *allocation);
      });
}

const hadoop::AllocateResponse& MasterProtocol::Encode(const TokenAuthority::Master& master,
                                                       const cluster::Allocation& allocation) {
  hadoop::AllocateResponse& response = response_;
  response.Clear();
  response.set_response_id(allocation.response_id);
  response.set_num_cluster_nodes(allocation.node_count);
  *response.mutable_limit() = rpc::ToWire(allocation.headroom, core_.types());
  *response.mutable_application_priority() = rpc::PriorityToWire(allocation.priority);
  for (const cluster::GrantedContainer& grant : allocation.granted) {
    Sign(master.attempt, grant, *response.add_allocated_containers(),
         *response.mutable_nm_tokens());
  }
  for (const cluster::ResizedContainer& resized : allocation.resized) {
    hadoop::UpdatedContainer& update = *response.add_updated_containers();
    update.set_update_type(static_cast<hadoop::ContainerUpdateType>(resized.kind));
    Sign(master.attempt, resized, *update.mutable_container(), *response.mutable_nm_tokens());
  }
  for (const cluster::RefusedResize& refused : allocation.refused_resizes) {
    *response.add_update_errors() = ErrorOf(refused, core_.types());
  }
  // Hadoop's two schedulers each fill one contract, so an AM may look at either.
  for (const ContainerId& id : allocation.doomed) {
    hadoop::PreemptionMessage& warning = *response.mutable_preempt();
    *warning.mutable_strict_contract()->add_container()->mutable_id() = rpc::ToWire(id);
    *warning.mutable_contract()->add_container()->mutable_id() = rpc::ToWire(id);
  }
  for (const cluster::EndedContainer& ended : allocation.ended) {
    rpc::Fill(ended.id, ended.exit, *response.add_completed_container_statuses());
  }
  for (const cluster::NodeReport& node : allocation.changed_nodes) {
    hadoop::NodeReport& wire = *response.add_updated_nodes() = ToWire(node, core_.types());
    hadoop::NodeUpdateType type = hadoop::NODE_UNUSABLE;
    if (wire.node_state() == hadoop::NS_RUNNING) type = hadoop::NODE_USABLE;
    if (wire.node_state() == hadoop::NS_DECOMMISSIONING) type = hadoop::NODE_DECOMMISSIONING;
    wire.set_node_update_type(type);
  }
  if (master.needs_new_token) *response.mutable_am_rm_token() = tokens_.MasterToken(master.attempt);
  return response;
}

void MasterProtocol::Sign(const AttemptId& attempt, const cluster::GrantedContainer& grant,
                          hadoop::Container& container, List<hadoop::NMToken>& node_tokens) const {
  rpc::Fill(grant.id, *container.mutable_id());
  rpc::Fill(*grant.node, *container.mutable_node_id());
  container.set_node_http_address(grant.node->http_address);
  rpc::Fill(grant.size, core_.types(), *container.mutable_resource());
  container.mutable_priority()->set_priority(grant.key.priority);
  container.set_allocation_request_id(grant.key.request_id);
  container.set_version(grant.version);
  tokens_.SignForContainer(grant, *container.mutable_container_token());
  if (grant.needs_node_token) {
    hadoop::NMToken& token = *node_tokens.Add();
    *token.mutable_node_id() = container.node_id();
    tokens_.SignForNode(attempt, grant, *token.mutable_token());
  }
}

void MasterProtocol::Finish(Caller caller, const hadoop::FinishApplicationMasterRequest& request,
                            rpc::Reply reply) {
  core_.Answer(
      std::move(reply),
      [attempt = tokens_.Identify(caller.token_identifier).attempt, request](Cluster& cluster) {
        const auto verdict = static_cast<cluster::FinalStatus>(request.final_application_status());
        return cluster.masters().Finish(attempt, verdict, request.diagnostics(),
                                        request.tracking_url());
      },
      [] {
        hadoop::FinishApplicationMasterResponse response;
        response.set_is_unregistered(true);
        return response;
      });
}

}  // namespace heddle::resourcemanager
