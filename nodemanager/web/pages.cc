#include "nodemanager/web/pages.h"

#include <algorithm>

#include "common/text.h"
#include "nodemanager/web/logs.h"
#include "rpc/convert.h"
#include "rpc/http/monitoring.h"

namespace heddle::nodemanager {
namespace {

using rpc::HttpResponse;
using rpc::Json;
using rpc::Object;

int64_t CountBad(const std::vector<fs::path>& folders, const Health& health) {
  return std::ranges::count(folders, false, std::bind_front(&Health::IsUsable, &health));
}

}  // namespace

Result<Page> Pages::Find(const rpc::HttpRequest& request) const {
  if (!request.is_read()) return Status(Code::kUnsupported, "A node serves only GET");
  const auto is = [&](std::string_view path) { return request.Match(path).has_value(); };
  if (is("/conf")) return Page{[=, this] { return rpc::ShowConfig(config_, request); }};
  if (is("/jmx")) return Page{[=, this] { return ShowBeans(request); }};
  if (is("/metrics")) return Page{[this] { return ShowMetrics(); }};
  if (is("/ws/v1/node") || is("/ws/v1/node/info")) return Page{[this] { return ShowInfo(); }};
  if (is("/ws/v1/node/apps")) return Page{[=, this] { return ShowApplications(request, ""); }};
  if (is("/ws/v1/node/apps/*")) {
    return Page{[=, this] { return ShowApplications(request, request.path.back()); }};
  }
  if (is("/ws/v1/node/containers")) return Page{[this] { return ShowContainers({}); }};
  if (is("/ws/v1/node/containers/*")) {
    ASSIGN_OR_RETURN(const ContainerId id, ContainerId::Parse(request.path.back()));
    return Page{[=, this] { return ShowContainers(id); }, id};
  }
  ASSIGN_OR_RETURN(const LogQuery query, LogQuery::Read(request));
  return Page{[=, this] { return query.Answer(node_, containers_.IsLive(query.container)); },
              query.container};
}

void Pages::Count(const hadoop::ContainerStatus& status) {
  if (status.state() != hadoop::C_COMPLETE) {
    ++launched_;
  } else if (status.exit_status() == 0) {
    ++completed_;
  } else {
    // The cluster's own statuses are negative.
    ++(status.exit_status() < 0 && status.exit_status() != ContainerExit::kUnset ? killed_
                                                                                 : failed_);
  }
}

Pages::Grants Pages::LiveGrants() const {
  node::Hello all;
  containers_.List(all);
  Grants grants;
  for (const auto& grant : all.grants()) grants[rpc::FromWire(grant.container_id())] = grant;
  return grants;
}

Resources Pages::Used(const Grants& grants) const {
  Resources used;
  for (const auto& [id, grant] : grants) {
    const Result<Resources> size = rpc::FromWire(grant.resource(), node_.settings.types);
    if (size.ok()) used += *size;
  }
  return used;
}

HttpResponse Pages::ShowInfo() const {
  const Settings& settings = node_.settings;
  std::vector<std::string> types;
  for (int index = 0; index < settings.types.size(); ++index) {
    const auto& [name, unit] = settings.types[index];
    types.push_back(unit.empty() ? name : fmt::format("{} (unit={})", name, unit));
  }
  return rpc::Respond(
      {{"nodeInfo", Object({{"healthReport", node_.health.sickness()},
                            {"totalPmemAllocatedContainersMB", settings.capacity.memory_mb()},
                            {"totalVCoresAllocatedContainers", settings.capacity.vcores()},
                            {"resourceTypes", Join(types, ", ")},
                            {"nodeHealthy", node_.health.sickness().empty()},
                            {"nodeManagerVersion", rpc::kHadoopVersion},
                            {"nodeManagerBuildVersion", rpc::BuildVersion()},
                            {"hadoopVersion", rpc::kHadoopVersion},
                            {"hadoopBuildVersion", rpc::BuildVersion()},
                            {"id", node_.id.ToString()},
                            {"nodeHostName", node_.id.host},
                            {"nmStartupTime", EpochMs(started_)}})}});
}

// An application that is here is always RUNNING.
Result<HttpResponse> Pages::ShowApplications(const rpc::HttpRequest& request,
                                             const std::string& name) const {
  std::map<ApplicationId, std::vector<std::string>> containers;
  for (const ContainerId& id : containers_.Live())
    containers[id.application()].push_back(id.ToString());
  const auto describe = [&](const ApplicationId& id) {
    return Object({{"id", id.ToString()},
                   {"state", "RUNNING"},
                   {"user", applications_.Find(id)->user},
                   {"containerids", rpc::When(!containers[id].empty(), containers[id])}});
  };
  if (!name.empty()) {
    ASSIGN_OR_RETURN(const ApplicationId id, ApplicationId::Parse(name));
    if (applications_.Find(id) != nullptr) return rpc::Respond({{"app", describe(id)}});
    return Error(Code::kApplicationNotFound, "{} is not on this node", id);
  }
  std::vector<ApplicationId> ids = applications_.List();
  const std::string user = request.Parameter("user");
  const std::string state = ToLower(request.Parameter("state"));
  std::erase_if(ids, [&](const ApplicationId& id) {
    return (!user.empty() && user != applications_.Find(id)->user) ||
           (!state.empty() && state != "running");
  });
  return rpc::RespondWithList("apps", "app", ids, describe);
}

Result<HttpResponse> Pages::ShowContainers(const std::optional<ContainerId>& only) const {
  const auto describe = [&](const Grants::value_type& entry) {
    const auto& [id, grant] = entry;
    const hadoop::ContainerStatus status =
        containers_.StatusOf(id).value_or(hadoop::ContainerStatus());
    const auto folder = only ? LogFolder::Find(node_.settings.log_folders, id) : std::nullopt;
    return Object({
        {"id", id.ToString()},
        {"state", status.container_sub_state() == hadoop::CSS_SCHEDULED ? "LOCALIZING" : "RUNNING"},
        {"exitCode", status.exit_status()},
        {"diagnostics", ""},
        {"user", grant.app_submitter()},
        {"totalMemoryNeededMB", grant.resource().memory()},
        {"totalVCoresNeeded", grant.resource().virtual_cores()},
        {"executionType", "GUARANTEED"},
        {"containerLogsLink", rpc::LogsUrl(Address{node_.id.host, node_.web_port}.ToString(), id,
                                           grant.app_submitter())},
        {"nodeId", node_.id.ToString()},
        {"containerLogFiles", folder ? Json(folder->Names()) : Json()},
    });
  };
  const Grants grants = LiveGrants();
  if (!only) return rpc::RespondWithList("containers", "container", grants, describe);
  if (grants.contains(*only)) return rpc::Respond({{"container", describe(*grants.find(*only))}});
  return Error(Code::kContainerNotFound, "{} does not run on this node", *only);
}

HttpResponse Pages::ShowBeans(const rpc::HttpRequest& request) const {
  const Settings& settings = node_.settings;
  const Grants grants = LiveGrants();
  const Resources used = Used(grants);
  const Resources free = settings.capacity.Beyond(used);
  return rpc::ShowBeans(
      {rpc::Bean("NodeManager", "NodeManagerMetrics",
                 {{"AllocatedContainers", grants.size()},
                  {"AllocatedGB", (used.memory_mb() + 1023) / 1024},
                  {"AllocatedVCores", used.vcores()},
                  {"ApplicationsRunning", applications_.List().size()},
                  {"AvailableGB", free.memory_mb() / 1024},
                  {"AvailableVCores", free.vcores()},
                  {"BadLocalDirs", CountBad(settings.local_folders, node_.health)},
                  {"BadLogDirs", CountBad(settings.log_folders, node_.health)},
                  {"ContainersCompleted", completed_},
                  {"ContainersFailed", failed_},
                  {"ContainersKilled", killed_},
                  {"ContainersLaunched", launched_},
                  {"ContainersRunning", grants.size()}})},
      request);
}

HttpResponse Pages::ShowMetrics() const {
  const Settings& settings = node_.settings;
  const Grants grants = LiveGrants();
  rpc::Metrics metrics;
  metrics.Add("node_healthy", "0 while a disk or a script says that it should get no work.",
              node_.health.sickness().empty() ? 1 : 0);
  metrics.Add("node_containers", "Containers that have not ended.", std::ssize(grants));
  for (const auto& [kind, amount] :
       {std::pair("used", Used(grants)), {"size", settings.capacity}}) {
    constexpr const char* kHelp = "What the node offers, and what its containers have of that.";
    metrics.Add("node_memory_bytes", kHelp, amount.memory_mb() << 20, {{"kind", kind}});
    metrics.Add("node_vcores", kHelp, amount.vcores(), {{"kind", kind}});
  }
  for (const auto& [kind, folders] :
       {std::pair("local", &settings.local_folders), {"log", &settings.log_folders}}) {
    metrics.Add("node_bad_folders", "Folders that are full or cannot be written.",
                CountBad(*folders, node_.health), {{"kind", kind}});
  }
  for (const auto& [outcome, count] :
       {std::pair("completed", completed_), {"failed", failed_}, {"killed", killed_}}) {
    metrics.Add("node_ended_containers_total", "Containers that have ended.", count,
                {{"outcome", outcome}});
  }
  return metrics.Show();
}

}  // namespace heddle::nodemanager
