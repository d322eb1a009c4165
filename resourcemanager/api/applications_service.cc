#include "resourcemanager/api/applications_service.h"

#include "resourcemanager/api/listing.h"
#include "resourcemanager/api/wire.h"
#include "rpc/grpc/methods.h"

namespace heddle::resourcemanager::api {
namespace {

using cluster::Cluster;
namespace methods = rpc::methods;

constexpr Duration kTimeToReturn = std::chrono::minutes(1);

struct FullReport {
  v1::Application Encode(const Core& core) const {
    v1::Application wire = ToWire(report, core.types(), core.links());
    for (const NodeId& node : nodes) wire.add_nodes(node.ToString());
    return wire;
  }

  cluster::ApplicationReport report;
  std::set<NodeId> nodes;
};

Result<FullReport> Describe(const Cluster& cluster, const ApplicationId& id,
                            const cluster::User& viewer) {
  FullReport full;
  ASSIGN_OR_RETURN(full.report, cluster.reports(viewer).OfApplication(id));
  ASSIGN_OR_RETURN(full.nodes, cluster.reports(viewer).NodesUsedBy(id));
  return full;
}

}  // namespace

ApplicationsService::ApplicationsService(Core& core, const TokenAuthority& tokens, NodeLinks& nodes,
                                         rpc::GrpcServer& server)
    : core_(core), tokens_(tokens), nodes_(nodes) {
  server.Serve(methods::kSubmit, this, &ApplicationsService::Submit);
  server.Serve(methods::kGet, this, &ApplicationsService::Get);
  server.Serve(methods::kKill, this, &ApplicationsService::Kill);
  server.Serve(methods::kList, this, &ApplicationsService::List);
  server.Serve(methods::kGetHistory, this, &ApplicationsService::GetHistory);
  server.Serve(methods::kListLogs, this, &ApplicationsService::ListLogs);
  server.Serve(methods::kReadLogs, this, &ApplicationsService::ReadLogs);
  server.ServeRequest(methods::kWatch, std::bind_front(&ApplicationsService::Watch, this));

  core_.Run(
      [](Cluster& cluster) { return cluster.recovery().Tethered(); },
      [this](const std::vector<ApplicationId>& ids) { deserted_.insert(ids.begin(), ids.end()); });
  desertion_.After(std::min(kTimeToReturn, core.settings().master_expiry / 2), [this] {
    for (const ApplicationId& id : std::exchange(deserted_, {})) {
      Abandon(id, core_.gate().DaemonUser());
    }
  });
}

void ApplicationsService::Submit(Caller caller, const v1::SubmitRequest& request,
                                 rpc::Reply reply) {
  Result<cluster::Submission> submission =
      ReadSubmission(request, core_.Identify(caller), core_.types());
  const Status status = submission.ok() ? core_.CheckStorable(*submission) : submission.status();
  if (!status.ok()) return reply(status);
  core_.Answer(
      std::move(reply),
      [submission = std::move(*submission)](Cluster& cluster) mutable -> Result<ApplicationId> {
        const ApplicationId id = submission.id = cluster.applications().NewId();
        RETURN_IF_ERROR(cluster.applications().Submit(std::move(submission)));
        return id;
      },
      [this, unmanaged = !request.has_master()](const ApplicationId& id) {
        v1::SubmitResponse response;
        response.set_application_id(id.ToString());
        if (unmanaged) response.set_master_token(tokens_.MasterTokenText({id, 1}));
        return response;
      });
}

void ApplicationsService::Get(Caller caller, const v1::GetRequest& request, rpc::Reply reply) {
  const Result<ApplicationId> id = ApplicationId::Parse(request.application_id());
  if (!id.ok()) return reply(id.status());
  core_.Answer(
      std::move(reply),
      [id = *id, user = core_.Identify(caller)](Cluster& cluster) {
        return Describe(cluster, id, user);
      },
      [this](const FullReport& full) { return full.Encode(core_); });
}

void ApplicationsService::Kill(Caller caller, const v1::KillRequest& request, rpc::Reply reply) {
  const Result<ApplicationId> id = ApplicationId::Parse(request.application_id());
  if (!id.ok()) return reply(id.status());
  core_.Answer(
      std::move(reply),
      [id = *id, user = core_.Identify(caller),
       reason = request.reason()](Cluster& cluster) -> Result<FullReport> {
        RETURN_IF_ERROR(cluster.applications().Kill(id, user, reason));
        return Describe(cluster, id, user);
      },
      [this](const FullReport& full) { return full.Encode(core_); });
}

rpc::Task ApplicationsService::Watch(Caller caller, const v1::WatchRequest& request,
                                     const Stream& stream) {
  const Result<ApplicationId> id = ApplicationId::Parse(request.application_id());
  if (!id.ok()) {
    stream->Finish(id.status());
    return nullptr;
  }
  const cluster::User user = watchers_[*id][stream] = core_.Identify(caller);
  if (request.kill_on_disconnect()) {
    core_.Run(
        [id = *id, user](Cluster& cluster) { return cluster.applications().Tether(id, user); },
        [this, id = *id](const Status& status) {
          if (status.ok()) deserted_.erase(id);
        });
  }
  Update(*id, stream, user);
  return [this, id = *id, stream, user, kill = request.kill_on_disconnect()] {
    watchers_[id].erase(stream);
    if (watchers_[id].empty()) watchers_.erase(id);
    if (kill) Abandon(id, user);
  };
}

// If the application has ended, this does nothing.
void ApplicationsService::Abandon(const ApplicationId& id, const cluster::User& user) {
  core_.Tell([id, user](Cluster& cluster) {
    std::ignore = cluster.applications().Kill(id, user, "its client has gone");
  });
}

void ApplicationsService::Carry(const cluster::effect::ApplicationChanged& effect) {
  const auto streams = watchers_.find(effect.application);
  if (streams == watchers_.end()) return;
  for (const auto& [stream, viewer] : streams->second) Update(effect.application, stream, viewer);
}

void ApplicationsService::Update(const ApplicationId& id, const Stream& stream,
                                 const cluster::User& viewer) {
  core_.Run([id, viewer](Cluster& cluster) { return Describe(cluster, id, viewer); },
            [this, stream](const Result<FullReport>& full) {
              if (full.ok()) stream->Write(full->Encode(core_));
              if (!full.ok() || HasEnded(full->report.state)) stream->Finish(full.status());
            });
}

void ApplicationsService::List(Caller caller, const v1::ListRequest& request, rpc::Reply reply) {
  Result<cluster::ApplicationFilter> filter = ReadFilter(request);
  if (!filter.ok()) return reply(filter.status());
  const auto listing = std::make_shared<Listing>(request, core_.types(), core_.links());
  core_.ListApplications(
      core_.Identify(caller), std::move(*filter),
      [listing](const cluster::ApplicationReport& report) {
        listing->Add(report);
        return true;
      },
      [listing, reply = std::move(reply)]() mutable { reply(listing->Finish()); });
}

void ApplicationsService::GetHistory(Caller caller, const v1::GetRequest& request,
                                     rpc::Reply reply) {
  const Result<ApplicationId> id = ApplicationId::Parse(request.application_id());
  if (!id.ok()) return reply(id.status());
  core_.Answer(
      std::move(reply),
      [id = *id, user = core_.Identify(caller)](Cluster& cluster) {
        return cluster.reports(user).OfHistory(id);
      },
      [this](const cluster::History& history) { return ToWire(history, core_.types()); });
}

void ApplicationsService::ListLogs(Caller caller, const v1::ListLogsRequest& request,
                                   rpc::Reply reply) {
  const Result<ApplicationId> id = ApplicationId::Parse(request.application_id());
  if (!id.ok()) return reply(id.status());
  node::LogsQuery query;
  *query.mutable_list() = request;
  QueryLogs(caller, *id, request.node(), std::move(query), std::move(reply));
}

void ApplicationsService::ReadLogs(Caller caller, const v1::ReadLogsRequest& request,
                                   rpc::Reply reply) {
  const Result<ContainerId> id = ContainerId::Parse(request.container_id());
  if (!id.ok()) return reply(id.status());
  node::LogsQuery query;
  *query.mutable_read() = request;
  QueryLogs(caller, id->application(), request.node(), std::move(query), std::move(reply));
}

void ApplicationsService::QueryLogs(Caller caller, const ApplicationId& id, std::string node,
                                    node::LogsQuery query, rpc::Reply reply) {
  core_.Run([id, user = core_.Identify(caller)](
                Cluster& cluster) { return cluster.reports(user).CheckLogs(id); },
            [this, node = std::move(node), query = std::move(query),
             reply = std::move(reply)](const Status& allowed) mutable {
              if (!allowed.ok()) return reply(allowed);
              nodes_.QueryLogs(node, std::move(query), std::move(reply));
            });
}

}  // namespace heddle::resourcemanager::api
