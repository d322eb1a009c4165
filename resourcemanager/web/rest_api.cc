#include "resourcemanager/web/rest_api.h"

#include <future>

#include "common/account.h"
#include "common/text.h"
#include "resourcemanager/hadoop/report_wire.h"
#include "resourcemanager/hadoop/request_wire.h"
#include "resourcemanager/web/applications.h"
#include "resourcemanager/web/cluster.h"
#include "resourcemanager/web/monitoring.h"
#include "resourcemanager/web/queues.h"
#include "resourcemanager/web/requests.h"

namespace heddle::resourcemanager::web {
namespace {

using cluster::ApplicationReport;
using cluster::AttemptReport;
using cluster::Cluster;
using cluster::ClusterReport;
using cluster::ContainerInfo;
using cluster::NodeReport;
using cluster::User;
using rpc::HttpResponse;
using rpc::Json;
using rpc::JsonReader;
using rpc::Object;
using rpc::Respond;
using Names = std::vector<std::string>;

Result<ApplicationReport> FindApplication(Cluster& cluster, const User& user, const Names& names) {
  ASSIGN_OR_RETURN(const ApplicationId id, ApplicationId::Parse(names[0]));
  return cluster.reports(user).OfApplication(id);
}

Result<AttemptId> ReadAttemptId(const Names& names) {
  ASSIGN_OR_RETURN(const ApplicationId application, ApplicationId::Parse(names[0]));
  const int64_t number = ParseInt(names[1].substr(names[1].rfind('_') + 1)).value_or(0);
  const AttemptId id{application, static_cast<int32_t>(number)};
  if (id.ToString() == names[1]) return id;
  return Error(Code::kInvalid, "'{}' is not an id like {}", Truncate(names[1], 100),
               AttemptId{application, 1});
}

Result<Names> ReadLeftOut(const rpc::HttpRequest& request) {
  return ReadChoices(request, "deSelects",
                     {"resourceRequests", "timeouts", "appNodeLabelExpression",
                      "amNodeLabelExpression", "resourceInfo"});
}

HttpResponse DescribePart(const std::string& part, const ApplicationReport& report) {
  if (part == "state") return Respond({{part, NameOf(report.state)}});
  if (part == "queue") return Respond({{part, report.queue}});
  if (part == "priority") return Respond({{part, report.priority}});
  if (part == "timeout") return Respond({{part, DescribeTimeout(report)}});
  return Respond({{"timeouts", Object({{"timeout", Json::array({DescribeTimeout(report)})}})}});
}

// Puts applications into text a batch at a time, while later ones are still being read.
class ApplicationList {
 public:
  ApplicationList(Scene scene, rpc::WorkerPool& workers)
      : scene_(std::move(scene)), workers_(workers) {}

  void Add(const ApplicationReport& report) {
    ++size_;
    batch_.reserve(kBatchSize);
    batch_.push_back(report);
    if (batch_.size() < kBatchSize) return;
    std::packaged_task<HttpResponse()> task(
        [batch = std::exchange(batch_, {}), scene = scene_] { return Render(batch, scene); });
    earlier_.push_back(task.get_future());
    workers_.Post(std::move(task));
  }

  int64_t size() const { return size_; }

  // It waits for the earlier batches, and splices their arrays.
  HttpResponse Finish() {
    std::vector<HttpResponse> parts;
    for (std::future<HttpResponse>& each : earlier_) parts.push_back(each.get());
    if (parts.empty() || !batch_.empty()) parts.push_back(Render(batch_, scene_));
    std::string& body = parts[0].body;
    body.reserve(body.size() * parts.size());
    for (const HttpResponse& part : std::span(parts).subspan(1)) {
      body.erase(body.rfind(']')).append(",").append(part.body, part.body.find('[') + 1);
    }
    return std::move(parts[0]);
  }

 private:
  static constexpr size_t kBatchSize = 256;

  static HttpResponse Render(const std::vector<ApplicationReport>& batch, const Scene& scene) {
    return rpc::RespondWithList("apps", "app", batch, [&](const ApplicationReport& report) {
      return DescribeApplication(report, scene);
    });
  }

  const Scene scene_;
  rpc::WorkerPool& workers_;
  std::vector<ApplicationReport> batch_;
  std::vector<std::future<HttpResponse>> earlier_;
  int64_t size_ = 0;
};

using Change = std::function<Status(cluster::Applications&, const ApplicationId&, const User&)>;

Change ReadChange(const std::string& part, const JsonReader& body) {
  const JsonReader value = body[part].Needed();
  if (part == "state") {
    if (value.Text() != "KILLED") value.Reject("can only be set to KILLED");
    return [why = body["diagnostics"].Text()](auto& applications, auto& id, auto& user) {
      return applications.Kill(id, user, why);
    };
  }
  if (part == "queue") {
    return [queue = value.Text()](auto& applications, auto& id, auto& user) {
      return applications.Move(id, user, queue);
    };
  }
  if (part == "priority") {
    return [priority = value.Int32()](auto& applications, auto& id, auto& user) {
      return applications.SetPriority(id, user, priority).status();
    };
  }
  if (value["type"].Text() != "LIFETIME") value["type"].Reject("must be LIFETIME");
  return [text = value["expiryTime"].Needed().Text()](auto& applications, auto& id,
                                                      auto& user) -> Status {
    ASSIGN_OR_RETURN(const Time expiry, ParseTime(text));
    return applications.SetExpiry(id, user, expiry).status();
  };
}

template <typename Read>
auto ReadBody(const rpc::HttpRequest& request, const Read& read)
    -> Result<std::invoke_result_t<Read, JsonReader>> {
  ASSIGN_OR_RETURN(const Json body, JsonReader::Parse(request.body));
  Status fault;
  auto value = read(JsonReader(body, fault));
  RETURN_IF_ERROR(fault);
  return value;
}

}  // namespace

void RestApi::Answer(Call call) {
  struct Route {
    std::string_view method;
    std::string_view path;
    void (RestApi::*handler)(Call);
  };
  static constexpr auto kRoutes = std::to_array<Route>({
      {"GET", "/jmx", &RestApi::GetBeans},
      {"GET", "/metrics", &RestApi::GetMetrics},
      {"GET", "/ws/v1/cluster/metrics", &RestApi::GetTotals},
      {"GET", "/ws/v1/cluster/scheduler", &RestApi::GetScheduler},
      {"GET", "/ws/v1/cluster/userinfo", &RestApi::GetUser},
      {"GET", "/ws/v1/cluster/nodes", &RestApi::GetNodes},
      {"GET", "/ws/v1/cluster/nodes/*", &RestApi::GetNode},
      {"GET", "/ws/v1/cluster/appstatistics", &RestApi::GetStatistics},
      {"GET", "/ws/v1/cluster/apps", &RestApi::GetApplications},
      {"GET", "/ws/v1/cluster/apps/*", &RestApi::GetApplication},
      {"GET", "/ws/v1/cluster/apps/*/state", &RestApi::GetPart},
      {"GET", "/ws/v1/cluster/apps/*/queue", &RestApi::GetPart},
      {"GET", "/ws/v1/cluster/apps/*/priority", &RestApi::GetPart},
      {"GET", "/ws/v1/cluster/apps/*/timeouts", &RestApi::GetPart},
      {"GET", "/ws/v1/cluster/apps/*/timeouts/*", &RestApi::GetPart},
      {"GET", "/ws/v1/cluster/apps/*/appattempts", &RestApi::GetAttempts},
      {"GET", "/ws/v1/cluster/apps/*/appattempts/*", &RestApi::GetAttempt},
      {"GET", "/ws/v1/cluster/apps/*/appattempts/*/containers", &RestApi::GetContainers},
      {"GET", "/ws/v1/cluster/apps/*/appattempts/*/containers/*", &RestApi::GetContainer},
      {"POST", "/ws/v1/cluster/apps/new-application", &RestApi::NewApplication},
      {"POST", "/ws/v1/cluster/apps", &RestApi::Submit},
      {"PUT", "/ws/v1/cluster/apps/*/state", &RestApi::SetPart},
      {"PUT", "/ws/v1/cluster/apps/*/queue", &RestApi::SetPart},
      {"PUT", "/ws/v1/cluster/apps/*/priority", &RestApi::SetPart},
      {"PUT", "/ws/v1/cluster/apps/*/timeout", &RestApi::SetPart},
  });
  const std::string method = call.request.is_read() ? "GET" : call.request.method;
  for (const Route& route : kRoutes) {
    std::optional<Names> names =
        route.method == method ? call.request.Match(route.path) : std::nullopt;
    if (!names) continue;
    call.names = std::move(*names);
    return (this->*route.handler)(std::move(call));
  }
  call.Finish(Error(Code::kUnsupported, "Heddle does not serve {} {}", method, call.entry.subject));
}

template <typename Command, typename Describe>
void RestApi::Run(Call call, Command command, Describe render) {
  auto run = [command = std::move(command), user = core_.Identify(call.entry.caller),
              names = call.names](Cluster& cluster) mutable {
    return command(cluster, user, names);
  };
  core_.Answer([this, call = std::move(call)](
                   Result<Render> ready) mutable { Send(std::move(call), std::move(ready)); },
               std::move(run),
               [render = std::move(render)](auto& value) -> Render {
                 return [render, value = std::move(value)] { return render(value); };
               });
}

template <typename Describe>
void RestApi::ReadCluster(Call call, Describe render) {
  Run(
      std::move(call),
      [](Cluster& cluster, const User&, const Names&) {
        return Result(cluster.reports().OfCluster());
      },
      std::move(render));
}

void RestApi::Send(Call call, Result<Render> render) {
  if (!render.ok()) return call.Finish(render.status());
  renderer_.Post([call = std::move(call), render = std::move(*render)]() mutable {
    rpc::EventLoop::Main().Post([call = std::move(call), response = render()]() mutable {
      call.Finish(std::move(response));
    });
  });
}

Scene RestApi::SceneOf(Names left_out) const {
  return {core_.types(), core_.links(), rpc::WallClock(), aggregates_logs_, std::move(left_out)};
}

void RestApi::GetTotals(Call call) {
  ReadCluster(std::move(call), [this](const ClusterReport& report) {
    return Respond({{"clusterMetrics", DescribeTotals(report, core_.types())}});
  });
}

void RestApi::GetScheduler(Call call) {
  ReadCluster(std::move(call), [this](const ClusterReport& report) {
    return Respond(
        {{"scheduler", Object({{"schedulerInfo", DescribeScheduler(report, core_.settings())}})}});
  });
}

void RestApi::GetBeans(Call call) {
  auto render = [request = call.request](const ClusterReport& report) {
    return rpc::ShowBeans(DescribeBeans(report), request);
  };
  ReadCluster(std::move(call), std::move(render));
}

void RestApi::GetMetrics(Call call) {
  ReadCluster(std::move(call), [](const ClusterReport& report) { return Measure(&report).Show(); });
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is a handler.
void RestApi::GetUser(Call call) {
  call.Finish(
      Respond({{"rmLoginUser", Account::Self().name}, {"requestedUser", call.entry.caller.user}}));
}

void RestApi::GetNodes(Call call) {
  const Result<Names> states = ReadChoices(call.request, "states",
                                           {"NEW", "RUNNING", "UNHEALTHY", "DECOMMISSIONED", "LOST",
                                            "REBOOTED", "DECOMMISSIONING", "SHUTDOWN"});
  if (!states.ok()) return call.Finish(states.status());
  Run(
      std::move(call),
      [states = *states](Cluster& cluster, const User&, const Names&) {
        std::vector<NodeReport> nodes = cluster.reports().OfNodes();
        std::erase_if(nodes, [&](const NodeReport& node) {
          return !states.empty() && std::ranges::count(states, StateOf(node)) == 0;
        });
        return Result(std::move(nodes));
      },
      [this](const std::vector<NodeReport>& nodes) {
        return rpc::RespondWithList("nodes", "node", nodes, [this](const NodeReport& node) {
          return DescribeNode(node, core_.types());
        });
      });
}

void RestApi::GetNode(Call call) {
  Run(
      std::move(call),
      [](Cluster& cluster, const User&, const Names& names) -> Result<NodeReport> {
        ASSIGN_OR_RETURN(const NodeId id, NodeId::Parse(names[0]));
        if (std::optional<NodeReport> node = cluster.reports().OfNode(id)) return std::move(*node);
        return Error(Code::kUnsupported, "There is no node {}", id);
      },
      [this](const NodeReport& node) {
        return Respond({{"node", DescribeNode(node, core_.types())}});
      });
}

void RestApi::GetApplications(Call call) {
  const Result<hadoop::GetApplicationsRequest> query = ReadApplicationQuery(call.request);
  const Result<Names> left_out = ReadLeftOut(call.request);
  const Result<Names> verdicts = ReadChoices(
      call.request, "finalStatus", {"UNDEFINED", "SUCCEEDED", "FAILED", "KILLED", "ENDED"});
  for (const Status* status : {&query.status(), &left_out.status(), &verdicts.status()}) {
    if (!status->ok()) return call.Finish(*status);
  }
  const std::optional<cluster::ApplicationFilter> filter =
      ReadFilter(*query, call.entry.caller.user);
  if (!filter) return call.Finish(Respond({{"apps", Json::object()}}));
  const auto reports = std::make_shared<ApplicationList>(SceneOf(*left_out), renderer_);
  const User user = core_.Identify(call.entry.caller);
  core_.ListApplications(
      user, *filter,
      [reports, verdicts = *verdicts, limit = query->limit()](const ApplicationReport& report) {
        if (verdicts.empty() || std::ranges::count(verdicts, NameOf(report.final_status)) > 0) {
          reports->Add(report);
        }
        return limit == 0 || reports->size() < limit;
      },
      [this, reports, call = std::move(call)]() mutable {
        Send(std::move(call), Render([reports] { return reports->Finish(); }));
      });
}

void RestApi::GetStatistics(Call call) {
  Result<Names> states = ReadChoices(call.request, "states", ApplicationStates());
  if (!states.ok()) return call.Finish(states.status());
  const Names types = Split(ToLower(call.request.Parameter("applicationTypes")), ',');
  const auto counts = std::make_shared<std::map<std::pair<std::string, std::string>, int64_t>>();
  for (const std::string& state : states->empty() ? ApplicationStates() : *states) {
    for (const std::string& type : types.empty() ? Names{"*"} : types) (*counts)[{state, type}];
  }
  const User user = core_.Identify(call.entry.caller);
  core_.ListApplications(
      user, {},
      [counts, is_by_type = !types.empty()](const ApplicationReport& report) {
        const auto count = counts->find(
            {std::string(NameOf(report.state)), is_by_type ? ToLower(report.type) : "*"});
        if (count != counts->end()) ++count->second;
        return true;
      },
      [counts, call = std::move(call)]() mutable {
        call.Finish(rpc::RespondWithList("appStatInfo", "statItem", *counts, [](const auto& item) {
          return Object(
              {{"state", item.first.first}, {"type", item.first.second}, {"count", item.second}});
        }));
      });
}

void RestApi::GetApplication(Call call) {
  const Result<Names> left_out = ReadLeftOut(call.request);
  if (!left_out.ok()) return call.Finish(left_out.status());
  Run(std::move(call), FindApplication, [this, left_out](const ApplicationReport& report) {
    return Respond({{"app", DescribeApplication(report, SceneOf(*left_out))}});
  });
}

void RestApi::GetPart(Call call) {
  const bool is_one_timeout = call.names.size() > 1;
  if (is_one_timeout && ToLower(call.names[1]) != "lifetime") {
    return call.Finish(Status(Code::kInvalid, "The only timeout is LIFETIME"));
  }
  const std::string part = is_one_timeout ? "timeout" : call.request.path.back();
  Run(std::move(call), FindApplication, std::bind_front(DescribePart, part));
}

void RestApi::SetPart(Call call) {
  const std::string part = call.request.path.back();
  const Result<Change> change = ReadBody(call.request, std::bind_front(ReadChange, part));
  if (!change.ok()) return call.Finish(change.status());
  call.is_change = true;
  Run(
      std::move(call),
      [change = *change](Cluster& cluster, const User& user,
                         const Names& names) -> Result<ApplicationReport> {
        ASSIGN_OR_RETURN(const ApplicationId id, ApplicationId::Parse(names[0]));
        RETURN_IF_ERROR(change(cluster.applications(), id, user));
        return cluster.reports(user).OfApplication(id);
      },
      std::bind_front(DescribePart, part));
}

void RestApi::GetAttempts(Call call) {
  Run(
      std::move(call),
      [](Cluster& cluster, const User& user, const Names& names) -> Result<std::vector<Json>> {
        ASSIGN_OR_RETURN(const ApplicationReport owner, FindApplication(cluster, user, names));
        ASSIGN_OR_RETURN(const auto attempts, cluster.reports(user).OfAttempts(owner.id));
        std::vector<Json> list;
        for (const AttemptReport& attempt : attempts) {
          list.push_back(
              SummarizeAttempt(attempt, owner.user, cluster.reports().OfNode(attempt.master_node)));
        }
        return list;
      },
      [](const std::vector<Json>& list) {
        return rpc::RespondWithList("appAttempts", "appAttempt", list, std::identity());
      });
}

void RestApi::GetAttempt(Call call) {
  Run(
      std::move(call),
      [](Cluster& cluster, const User& user, const Names& names) -> Result<AttemptReport> {
        ASSIGN_OR_RETURN(const AttemptId id, ReadAttemptId(names));
        return cluster.reports(user).OfAttempt(id);
      },
      [this](const AttemptReport& attempt) {
        return HttpResponse::Json(rpc::Dump(DescribeAttempt(attempt, core_.links())));
      });
}

void RestApi::GetContainers(Call call) {
  Run(
      std::move(call),
      [](Cluster& cluster, const User& user,
         const Names& names) -> Result<std::vector<ContainerInfo>> {
        ASSIGN_OR_RETURN(const AttemptId id, ReadAttemptId(names));
        return cluster.reports(user).OfContainers(id);
      },
      [this](const std::vector<ContainerInfo>& containers) {
        Json list = rpc::Array(containers, [scene = SceneOf()](const ContainerInfo& container) {
          return DescribeContainer(container, scene);
        });
        // On Hadoop a list of one is that one, and an empty one is left out.
        return Respond(
            {{"container", list.size() == 1 ? list[0] : rpc::When(!list.empty(), list)}});
      });
}

void RestApi::GetContainer(Call call) {
  Run(
      std::move(call),
      [](Cluster& cluster, const User& user, const Names& names) -> Result<ContainerInfo> {
        RETURN_IF_ERROR(ReadAttemptId(names).status());
        ASSIGN_OR_RETURN(const ContainerId id, ContainerId::Parse(names[2]));
        return cluster.reports(user).OfContainer(id);
      },
      [this](const ContainerInfo& container) {
        return HttpResponse::Json(rpc::Dump(DescribeContainer(container, SceneOf())));
      });
}

void RestApi::NewApplication(Call call) {
  Run(
      std::move(call),
      [](Cluster& cluster, const User&, const Names&) {
        return Result(
            std::pair(cluster.applications().NewId(), cluster.reports().LargestContainer()));
      },
      [this](const std::pair<ApplicationId, Resources>& offer) {
        return Respond(
            {{"application-id", offer.first.ToString()},
             {"maximum-resource-capability", DescribeAmounts(offer.second, core_.types())}});
      });
}

void RestApi::Submit(Call call) {
  const auto context = ReadBody(call.request, ReadContext);
  Result<cluster::Submission> submission =
      context.ok() ? ReadSubmission(*context, core_.Identify(call.entry.caller), core_.types())
                   : context.status();
  const Status status = submission.ok() ? core_.CheckStorable(*submission) : submission.status();
  if (!status.ok()) return call.Finish(status);
  call.is_change = true;
  call.entry.subject = submission->id.ToString();
  std::string url =
      fmt::format("http://{}/ws/v1/cluster/apps/{}", call.request.Header("host"), submission->id);
  Run(
      std::move(call),
      [submission = std::move(*submission), url = std::move(url)](
          Cluster& cluster, const User&, const Names&) mutable -> Result<std::string> {
        RETURN_IF_ERROR(cluster.applications().Submit(std::move(submission)));
        return url;
      },
      [](const std::string& url) {
        return HttpResponse{"202 Accepted", "", {{"Location", url}}};
      });
}

}  // namespace heddle::resourcemanager::web
