#include "resourcemanager/hadoop/client_protocol.h"

#include <algorithm>
#include <limits>

#include "resourcemanager/hadoop/report_wire.h"
#include "resourcemanager/hadoop/request_wire.h"
#include "rpc/convert.h"

namespace heddle::resourcemanager {
namespace {

using cluster::Cluster;
using cluster::QueueReport;
using rpc::FromWire;

template <typename Visit>
void ForEachQueue(const QueueReport& queue, const Visit& visit) {
  visit(queue);
  for (const QueueReport& child : queue.children) ForEachQueue(child, visit);
}

}  // namespace

ClientProtocol::ClientProtocol(Core& core, const TokenAuthority& tokens, NodeLinks& nodes,
                               bool aggregates_logs, rpc::IpcServer& server)
    : core_(core), tokens_(tokens), nodes_(nodes), aggregates_logs_(aggregates_logs) {
  server.Serve("getNewApplication", this, &ClientProtocol::NewApplication);
  server.Serve("submitApplication", this, &ClientProtocol::Submit);
  server.Serve("forceKillApplication", this, &ClientProtocol::Kill);
  server.Serve("failApplicationAttempt", this, &ClientProtocol::FailAttempt);
  server.Serve("moveApplicationAcrossQueues", this, &ClientProtocol::Move);
  server.Serve("updateApplicationPriority", this, &ClientProtocol::SetPriority);
  server.Serve("updateApplicationTimeouts", this, &ClientProtocol::SetTimeouts);
  server.Serve("signalToContainer", this, &ClientProtocol::Signal);
  server.Serve("getApplicationReport", this, &ClientProtocol::GetApplication);
  server.Serve("getApplications", this, &ClientProtocol::GetApplications);
  server.Serve("getApplicationAttemptReport", this, &ClientProtocol::GetAttempt);
  server.Serve("getApplicationAttempts", this, &ClientProtocol::GetAttempts);
  server.Serve("getContainerReport", this, &ClientProtocol::GetContainer);
  server.Serve("getContainers", this, &ClientProtocol::GetContainers);
  server.Serve("getClusterMetrics", this, &ClientProtocol::GetMetrics);
  server.Serve("getClusterNodes", this, &ClientProtocol::GetNodes);
  server.Serve("getQueueInfo", this, &ClientProtocol::GetQueue);
  server.Serve("getQueueUserAcls", this, &ClientProtocol::GetQueueAcls);
  server.Serve("getResourceTypeInfo", this, &ClientProtocol::GetResourceTypes);
  server.Serve("getClusterNodeLabels", this, &ClientProtocol::GetLabels);
  server.Serve("getNodeToLabels", this, &ClientProtocol::GetLabelsOfNodes);
  server.Serve("getLabelsToNodes", this, &ClientProtocol::GetNodesOfLabels);
}

void ClientProtocol::NewApplication(Caller, const hadoop::GetNewApplicationRequest&, Reply reply) {
  core_.Answer(
      std::move(reply),
      [](Cluster& cluster) {
        return Result(
            std::pair(cluster.applications().NewId(), cluster.reports().LargestContainer()));
      },
      [this](const std::pair<ApplicationId, Resources>& offer) {
        hadoop::GetNewApplicationResponse response;
        *response.mutable_application_id() = rpc::ToWire(offer.first);
        *response.mutable_maximum_capability() = rpc::ToWire(offer.second, core_.types());
        return response;
      });
}

void ClientProtocol::Submit(Caller caller, const hadoop::SubmitApplicationRequest& request,
                            Reply reply) {
  Result<cluster::Submission> submission = ReadSubmission(request.application_submission_context(),
                                                          core_.Identify(caller), core_.types());
  const Status status = submission.ok() ? core_.CheckStorable(*submission) : submission.status();
  if (!status.ok()) return reply(status);
  core_.Answer(
      std::move(reply),
      [submission = std::move(*submission)](Cluster& cluster) mutable {
        return cluster.applications().Submit(std::move(submission));
      },
      [] { return hadoop::SubmitApplicationResponse(); });
}

void ClientProtocol::Kill(Caller caller, const hadoop::KillApplicationRequest& request,
                          Reply reply) {
  core_.Answer(
      std::move(reply),
      [request, user = core_.Identify(caller)](Cluster& cluster) {
        return cluster.applications().Kill(FromWire(request.application_id()), user,
                                           request.diagnostics());
      },
      [] {
        hadoop::KillApplicationResponse response;
        response.set_is_kill_completed(true);
        return response;
      });
}

void ClientProtocol::FailAttempt(Caller caller,
                                 const hadoop::FailApplicationAttemptRequest& request,
                                 Reply reply) {
  core_.Answer(
      std::move(reply),
      [id = FromWire(request.application_attempt_id()), user = core_.Identify(caller)](
          Cluster& cluster) { return cluster.applications().FailAttempt(id, user); },
      [] { return hadoop::FailApplicationAttemptResponse(); });
}

void ClientProtocol::Move(Caller caller, const hadoop::MoveApplicationAcrossQueuesRequest& request,
                          Reply reply) {
  core_.Answer(
      std::move(reply),
      [request, user = core_.Identify(caller)](Cluster& cluster) {
        return cluster.applications().Move(FromWire(request.application_id()), user,
                                           request.target_queue());
      },
      [] { return hadoop::MoveApplicationAcrossQueuesResponse(); });
}

void ClientProtocol::SetPriority(Caller caller,
                                 const hadoop::UpdateApplicationPriorityRequest& request,
                                 Reply reply) {
  core_.Answer(
      std::move(reply),
      [request, user = core_.Identify(caller)](Cluster& cluster) {
        return cluster.applications().SetPriority(FromWire(request.application_id()), user,
                                                  request.application_priority().priority());
      },
      [](int priority) {
        hadoop::UpdateApplicationPriorityResponse response;
        *response.mutable_application_priority() = rpc::PriorityToWire(priority);
        return response;
      });
}

void ClientProtocol::SetTimeouts(Caller caller,
                                 const hadoop::UpdateApplicationTimeoutsRequest& request,
                                 Reply reply) {
  if (request.application_timeouts_size() == 0) {
    return reply(Status(Code::kInvalid, "The request names no timeout"));
  }
  const std::string& text = request.application_timeouts(0).expire_time();
  const Result<Time> expiry = ParseTime(text);
  if (!expiry.ok()) return reply(expiry.status());
  core_.Answer(
      std::move(reply),
      [id = FromWire(request.application_id()), user = core_.Identify(caller), expiry = *expiry](
          Cluster& cluster) { return cluster.applications().SetExpiry(id, user, expiry); },
      [text, asked = *expiry](Time given) {
        hadoop::UpdateApplicationTimeoutsResponse response;
        hadoop::ApplicationUpdateTimeoutMap& timeout = *response.add_application_timeouts();
        timeout.set_application_timeout_type(hadoop::APP_TIMEOUT_LIFETIME);
        // The client compares the texts, to see whether a limit applied.
        timeout.set_expire_time(given == asked ? text : FormatTime(given));
        return response;
      });
}

void ClientProtocol::Signal(Caller caller, const hadoop::SignalContainerRequest& request,
                            Reply reply) {
  core_.Answer(
      std::move(reply),
      [id = FromWire(request.container_id()), user = core_.Identify(caller)](Cluster& cluster) {
        return cluster.applications().FindToSignal(id, user);
      },
      [this, request](const cluster::ContainerInfo& container) {
        nodes_.Signal(*container.node, request);
        return hadoop::SignalContainerResponse();
      });
}

void ClientProtocol::GetApplication(Caller caller,
                                    const hadoop::GetApplicationReportRequest& request,
                                    Reply reply) {
  core_.Answer(
      std::move(reply),
      [id = FromWire(request.application_id()), user = core_.Identify(caller)](Cluster& cluster) {
        return cluster.reports(user).OfApplication(id);
      },
      [this, user = caller.user](const cluster::ApplicationReport& report) {
        hadoop::GetApplicationReportResponse response;
        hadoop::ApplicationReport& wire = *response.mutable_application_report();
        wire = ToWire(report, core_.types(), core_.links());
        if (aggregates_logs_) wire.clear_log_aggregation_status();  // Only the nodes know it.
        // This is how an AM that runs outside the cluster gets its token.
        if (report.unmanaged && report.user == user &&
            report.attempt.state == cluster::AttemptState::kLaunched) {
          *wire.mutable_am_rm_token() = tokens_.MasterToken(report.attempt.id);
        }
        return response;
      });
}

void ClientProtocol::GetApplications(Caller caller, const hadoop::GetApplicationsRequest& request,
                                     Reply reply) {
  const auto response = std::make_shared<hadoop::GetApplicationsResponse>();
  const int64_t limit = request.has_limit() ? request.limit() : std::numeric_limits<int64_t>::max();
  std::optional<cluster::ApplicationFilter> filter = ReadFilter(request, caller.user);
  if (!filter || limit <= 0) return reply(*response);
  core_.ListApplications(
      core_.Identify(caller), std::move(*filter),
      [this, response, limit](const cluster::ApplicationReport& report) {
        *response->add_applications() = ToWire(report, core_.types(), core_.links());
        return response->applications_size() < limit;
      },
      [response, reply = std::move(reply)]() mutable { reply(*response); });
}

void ClientProtocol::GetAttempt(Caller caller,
                                const hadoop::GetApplicationAttemptReportRequest& request,
                                Reply reply) {
  core_.Answer(
      std::move(reply),
      [id = FromWire(request.application_attempt_id()), user = core_.Identify(caller)](
          Cluster& cluster) { return cluster.reports(user).OfAttempt(id); },
      [this](const cluster::AttemptReport& report) {
        hadoop::GetApplicationAttemptReportResponse response;
        *response.mutable_application_attempt_report() = ToWire(report, core_.links());
        return response;
      });
}

void ClientProtocol::GetAttempts(Caller caller,
                                 const hadoop::GetApplicationAttemptsRequest& request,
                                 Reply reply) {
  core_.Answer(
      std::move(reply),
      [id = FromWire(request.application_id()), user = core_.Identify(caller)](Cluster& cluster) {
        return cluster.reports(user).OfAttempts(id);
      },
      [this](const std::vector<cluster::AttemptReport>& reports) {
        hadoop::GetApplicationAttemptsResponse response;
        for (const auto& report : reports)
          *response.add_application_attempts() = ToWire(report, core_.links());
        return response;
      });
}

void ClientProtocol::GetContainer(Caller caller, const hadoop::GetContainerReportRequest& request,
                                  Reply reply) {
  core_.Answer(
      std::move(reply),
      [id = FromWire(request.container_id()), user = core_.Identify(caller)](Cluster& cluster) {
        return cluster.reports(user).OfContainer(id);
      },
      [this](const cluster::ContainerInfo& container) {
        hadoop::GetContainerReportResponse response;
        *response.mutable_container_report() = ToWire(container, core_.types());
        return response;
      });
}

void ClientProtocol::GetContainers(Caller caller, const hadoop::GetContainersRequest& request,
                                   Reply reply) {
  core_.Answer(
      std::move(reply),
      [id = FromWire(request.application_attempt_id()), user = core_.Identify(caller)](
          Cluster& cluster) { return cluster.reports(user).OfContainers(id); },
      [this](const std::vector<cluster::ContainerInfo>& containers) {
        hadoop::GetContainersResponse response;
        for (const auto& info : containers)
          *response.add_containers() = ToWire(info, core_.types());
        return response;
      });
}

void ClientProtocol::GetMetrics(Caller, const hadoop::GetClusterMetricsRequest&, Reply reply) {
  core_.Answer(
      std::move(reply), [](Cluster& cluster) { return Result(cluster.reports().CountNodes()); },
      [](const std::map<cluster::NodeState, int>& counts) {
        hadoop::GetClusterMetricsResponse response;
        *response.mutable_cluster_metrics() = ToWire(counts);
        return response;
      });
}

void ClientProtocol::GetNodes(Caller, const hadoop::GetClusterNodesRequest& request, Reply reply) {
  core_.Answer(
      std::move(reply), [](Cluster& cluster) { return Result(cluster.reports().OfNodes()); },
      [this, states = request.node_states()](const std::vector<cluster::NodeReport>& reports) {
        hadoop::GetClusterNodesResponse response;
        for (const cluster::NodeReport& report : reports) {
          hadoop::NodeReport wire = ToWire(report, core_.types());
          if (states.empty() || std::ranges::count(states, wire.node_state()) > 0) {
            *response.add_node_reports() = std::move(wire);
          }
        }
        return response;
      });
}

void ClientProtocol::GetQueue(Caller caller, const hadoop::GetQueueInfoRequest& request,
                              Reply reply) {
  const auto read = [name = request.queue_name()](Cluster& cluster) {
    return cluster.reports().OfQueue(name);
  };
  core_.Run(read, [this, request, user = core_.Identify(caller),
                   reply = std::move(reply)](std::optional<QueueReport> queue) mutable {
    const auto response = std::make_shared<hadoop::GetQueueInfoResponse>();
    if (!queue) return reply(*response);  // As in Hadoop, that is no error.
    int depth = request.recursive() ? std::numeric_limits<int>::max() : 1;
    if (!request.include_child_queues()) depth = 0;
    *response->mutable_queue_info() = ToWire(*queue, core_.scheduler_name(), depth);
    if (!request.include_applications()) return reply(*response);

    cluster::ApplicationFilter filter{
        .states = {cluster::ApplicationState::kAccepted, cluster::ApplicationState::kRunning}};
    ForEachQueue(*queue, [&](const QueueReport& each) { filter.queues.insert(each.path); });
    core_.ListApplications(
        user, std::move(filter),
        [this, response](const cluster::ApplicationReport& report) {
          *response->mutable_queue_info()->add_applications() =
              ToWire(report, core_.types(), core_.links());
          return true;
        },
        [response, reply = std::move(reply)]() mutable { reply(*response); });
  });
}

void ClientProtocol::GetQueueAcls(Caller caller, const hadoop::GetQueueUserAclsInfoRequest&,
                                  Reply reply) {
  core_.Answer(
      std::move(reply),
      [user = core_.Identify(caller)](Cluster& cluster) {
        return Result(cluster.reports(user).OfQueue("root").value());
      },
      [this](const QueueReport& root) {
        hadoop::GetQueueUserAclsInfoResponse response;
        ForEachQueue(root, [&](const QueueReport& queue) {
          hadoop::QueueUserACLInfo& rights = *response.add_queue_user_acls();
          rights.set_queue_name(NameOf(queue, core_.scheduler_name()));
          if (queue.may_submit) rights.add_user_acls(hadoop::QACL_SUBMIT_APPLICATIONS);
          if (queue.may_administer) rights.add_user_acls(hadoop::QACL_ADMINISTER_QUEUE);
        });
        return response;
      });
}

void ClientProtocol::GetResourceTypes(Caller, const hadoop::GetAllResourceTypeInfoRequest&,
                                      Reply reply) {
  hadoop::GetAllResourceTypeInfoResponse response;
  *response.mutable_resource_type_info() = ToWire(core_.types());
  reply(response);
}

void ClientProtocol::GetLabels(Caller, const hadoop::GetClusterNodeLabelsRequest&, Reply reply) {
  core_.Answer(
      std::move(reply), [](Cluster& cluster) { return Result(cluster.reports().OfLabels()); },
      [](const std::vector<cluster::Label>& labels) {
        hadoop::GetClusterNodeLabelsResponse response;
        for (const cluster::Label& label : labels) {
          hadoop::NodeLabel& wire = *response.add_node_labels();
          wire.set_name(label.name);
          wire.set_is_exclusive(label.exclusive);
        }
        return response;
      });
}

void ClientProtocol::GetLabelsOfNodes(Caller, const hadoop::GetNodesToLabelsRequest&, Reply reply) {
  core_.Answer(
      std::move(reply), [](Cluster& cluster) { return Result(cluster.reports().OfNodeLabels()); },
      [](const std::map<NodeId, std::string>& labels) {
        hadoop::GetNodesToLabelsResponse response;
        for (const auto& [node, label] : labels) {
          hadoop::NodeIdToLabels& wire = *response.add_node_to_labels();
          *wire.mutable_node_id() = rpc::ToWire(node);
          wire.add_node_labels(label);
        }
        return response;
      });
}

void ClientProtocol::GetNodesOfLabels(Caller, const hadoop::GetLabelsToNodesRequest& request,
                                      Reply reply) {
  core_.Answer(
      std::move(reply), [](Cluster& cluster) { return Result(cluster.reports().OfNodeLabels()); },
      [wanted = request.node_labels()](const std::map<NodeId, std::string>& labels) {
        hadoop::GetLabelsToNodesResponse response;
        std::map<std::string, hadoop::LabelsToNodeIds*> entries;
        for (const auto& [node, label] : labels) {
          if (!wanted.empty() && std::ranges::count(wanted, label) == 0) continue;
          hadoop::LabelsToNodeIds*& entry = entries[label];
          if (entry == nullptr) entry = response.add_labels_to_nodes();
          entry->set_node_labels(label);
          *entry->add_node_id() = rpc::ToWire(node);
        }
        return response;
      });
}

}  // namespace heddle::resourcemanager
