#include "resourcemanager/api/cluster_service.h"

#include "common/plural.h"
#include "resourcemanager/api/wire.h"
#include "rpc/convert.h"
#include "rpc/grpc/methods.h"
#include "rpc/http/monitoring.h"
#include "rpc/security/access_policy.h"

namespace heddle::resourcemanager::api {
namespace {

using cluster::ClusterReport;
using cluster::NodeState;
using cluster::QueueReport;
using cluster::Trend;
using rpc::ValidUtf8;

template <typename Key>
int32_t CountOf(const auto& counts, Key key) {
  return counts.contains(key) ? static_cast<int32_t>(counts.at(key)) : 0;
}

v1::Room RoomOf(const Trend::Point& point, const ResourceTypes& types) {
  v1::Room room;
  *room.mutable_capacity() = ToWire(point.capacity, types);
  *room.mutable_masters() = ToWire(point.masters, types);
  *room.mutable_tasks() = ToWire(point.used - point.masters, types);
  // A reservation is for a whole container, some of whose room is still in use.
  const Resources free = point.capacity.Beyond(point.used);
  *room.mutable_reserved() = ToWire(Min(point.reserved, free), types);
  *room.mutable_idle() = ToWire(free.Beyond(point.reserved), types);
  return room;
}

void AddQueue(const QueueReport& report, bool is_held, const ResourceTypes& types,
              v1::ClusterStatus& status) {
  constexpr std::array kStates = {v1::Queue::STOPPED, v1::Queue::RUNNING, v1::Queue::DRAINING};
  is_held = is_held || report.hold;
  v1::Queue& queue = *status.add_queues();
  queue.set_path(ValidUtf8(report.path));
  queue.set_state(is_held ? v1::Queue::HELD : kStates.at(static_cast<size_t>(report.state)));
  *queue.mutable_guarantee() = ToWire(report.guarantee, types);
  *queue.mutable_share() = ToWire(Min(report.entitlement, report.maximum), types);
  *queue.mutable_maximum() = ToWire(report.maximum, types);
  *queue.mutable_used() = ToWire(report.used, types);
  *queue.mutable_pending() = ToWire(report.load.pending, types);
  queue.set_running(CountOf(report.load.applications, cluster::ApplicationState::kRunning));
  queue.set_accepted(CountOf(report.load.applications, cluster::ApplicationState::kAccepted));
  for (const QueueReport& child : report.children) AddQueue(child, is_held, types, status);
}

void AddProblems(const ClusterReport& report, v1::ClusterStatus& status) {
  if (report.store_fails) {
    status.add_problems(
        "The store cannot be written, so submissions are refused. The ResourceManager's log has "
        "the cause.");
  }
  if (CountOf(report.nodes, NodeState::kRunning) == 0) {
    status.add_problems(report.nodes.empty() ? "No node has joined. Start a NodeManager."
                                             : "No node takes work.");
  }
  for (const NodeState state : {NodeState::kLost, NodeState::kUnhealthy}) {
    if (const int count = CountOf(report.nodes, state); count > 0) {
      status.add_problems(fmt::format("{} {} {}.", Plural(count, "node"), count == 1 ? "is" : "are",
                                      NameOf(state)));
    }
  }
  if (!report.standstill.empty()) status.add_problems(ValidUtf8(report.standstill));
}

v1::PlanResponse DescribePlan(const std::string& user, const ResourceTypes& types,
                              const cluster::Plan& plan) {
  v1::PlanResponse wire;
  wire.set_user(ValidUtf8(user));
  wire.set_queue(ValidUtf8(plan.queue));
  *wire.mutable_size() = ToWire(plan.size, types);
  wire.set_refusal(ValidUtf8(plan.refusal));
  for (const auto& [node, count] : plan.placements) {
    v1::PlanResponse::Placement& placement = *wire.add_placements();
    placement.set_node(ValidUtf8(node.ToString()));
    placement.set_count(count);
    wire.set_fitting(wire.fitting() + count);
  }
  for (const std::string& obstacle : plan.obstacles) wire.add_obstacles(ValidUtf8(obstacle));
  wire.set_nodes(plan.nodes);
  wire.set_closed_nodes(plan.closed_nodes);
  for (int type = 0; type < types.size(); ++type) {
    (*wire.mutable_short_nodes())[types[type].name] = static_cast<int32_t>(plan.short_nodes[type]);
  }
  wire.set_waiting_ahead(plan.waiting_ahead);
  return wire;
}

}  // namespace

ClusterService::ClusterService(Core& core, std::string manager_id, rpc::GrpcServer& server)
    : core_(core), manager_id_(std::move(manager_id)) {
  server.Serve(rpc::methods::kGetStatus, this, &ClusterService::GetStatus);
  server.Serve(rpc::methods::kPlan, this, &ClusterService::Plan);
}

v1::ClusterStatus ClusterService::Describe(const ClusterReport& report) const {
  v1::ClusterStatus status;
  status.set_version(rpc::BuildVersion());
  status.set_manager_id(manager_id_);
  status.set_web_url(core_.links().web + "/cluster");
  status.set_scheduler(std::string(core_.scheduler_name()));
  status.set_admission_policy(std::string(core_.settings().admission.name));
  *status.mutable_start_time() = TimestampOf(core_.start_time());
  *status.mutable_time() = TimestampOf(rpc::WallClock());
  *status.mutable_room() = RoomOf(report.present, core_.types());
  status.set_containers(static_cast<int32_t>(report.containers));
  for (const auto& [state, count] : report.nodes)
    (*status.mutable_nodes())[std::string(NameOf(state))] = count;
  AddQueue(report.root, /*is_held=*/false, core_.types(), status);
  for (const auto& [path, reason] : report.held_queues) {
    (*status.mutable_held_queues())[ValidUtf8(path)] = ValidUtf8(reason);
  }
  AddProblems(report, status);
  return status;
}

void ClusterService::GetStatus(const rpc::Caller&, const v1::StatusRequest& request,
                               rpc::Reply reply) {
  core_.Answer(
      std::move(reply),
      [with_trend = request.with_trend()](cluster::Cluster& cluster) {
        return Result(std::pair(cluster.reports().OfCluster(),
                                with_trend ? cluster.reports().OfTrend() : Trend::Points()));
      },
      [this](const std::pair<ClusterReport, Trend::Points>& reports) {
        v1::ClusterStatus status = Describe(reports.first);
        for (const auto& [time, point] : reports.second) {
          v1::ClusterStatus::Point& wire = *status.add_trend();
          *wire.mutable_time() = TimestampOf(time);
          *wire.mutable_room() = RoomOf(point, core_.types());
          wire.set_waiting_to_start(point.waiting_to_start);
          wire.set_waiting_for_tasks(point.waiting_for_tasks);
        }
        return status;
      });
}

void ClusterService::Plan(const rpc::Caller& caller, const v1::PlanRequest& request,
                          rpc::Reply reply) {
  const Result<Resources> size = ReadSize(request.size(), core_.types());
  const Result<std::string> user =
      request.user().empty() ? caller.user : rpc::ReadUserName(request.user());
  if (!size.ok() || !user.ok()) return reply(size.ok() ? user.status() : size.status());
  const bool is_own = *user == caller.user;
  if (const Status right = is_own ? Status() : core_.gate().CheckAdministrator(caller);
      !right.ok()) {
    return reply(right.In("A plan for another user"));
  }
  core_.Answer(
      std::move(reply),
      [plan = cluster::PlanRequest{core_.Identify(is_own ? caller : rpc::Caller{*user}),
                                   request.queue(), request.label(), *size, request.count()}](
          cluster::Cluster& cluster) { return cluster.Foresee(plan); },
      std::bind_front(DescribePlan, *user, std::cref(core_.types())));
}

}  // namespace heddle::resourcemanager::api
