#include "cli/status/status.h"

#include <map>

#include "common/plural.h"
#include "common/text.h"
#include "rpc/convert.h"
#include "rpc/grpc/methods.h"

namespace heddle::cli {
namespace {

namespace methods = rpc::methods;

template <typename Amount>
std::string DescribeRoom(const v1::Room& room, const Amount& amount) {
  return fmt::format("{}: {} AMs, {} tasks, {} reserved, {} idle", amount(room.capacity()),
                     amount(room.masters()), amount(room.tasks()), amount(room.reserved()),
                     amount(room.idle()));
}

std::string MemoryOf(const v1::Resources& amounts) { return FormatMemory(amounts.memory_mb()); }

Rows Holds(const v1::ClusterStatus& status) {
  Rows rows;
  for (const auto& [path, reason] :
       std::map(status.held_queues().begin(), status.held_queues().end())) {
    rows.push_back({"On hold", fmt::format("{}, {}", path, reason)});
  }
  return rows;
}

Status SetHold(const Client& client, methods::HoldMethod method, const AppOptions& options,
               const char* outcome) {
  v1::HoldRequest request;
  request.set_queue(rpc::ValidUtf8(options.id));
  request.set_reason(rpc::ValidUtf8(options.reason));
  ASSIGN_OR_RETURN(const v1::HoldResponse response, client.Await(method, request));
  options.json ? PrintJson(response)
               : Print(fmt::format("{} {}\n", Harmless(response.queue()), outcome));
  return {};
}

}  // namespace

Rows Summarize(const v1::ClusterStatus& status) {
  std::vector<std::string> nodes;
  for (const auto& [state, count] : std::map(status.nodes().begin(), status.nodes().end())) {
    nodes.insert(state == "running" ? nodes.begin() : nodes.end(),
                 fmt::format("{} {}", count, state));
  }
  const v1::Queue& root = status.queues(0);
  Rows rows = {{"Cluster",
                fmt::format("{}{}, up {}, at {}", status.version(),
                            status.manager_id().empty() ? "" : " on " + status.manager_id(),
                            FormatSeconds(status.time().seconds() - status.start_time().seconds()),
                            status.web_url())},
               {"Scheduler", fmt::format("{}, with {} admission", status.scheduler(),
                                         status.admission_policy())},
               {"Nodes", nodes.empty() ? "none" : Join(nodes, ", ")},
               {"Memory", DescribeRoom(status.room(), MemoryOf)},
               {"Vcores", DescribeRoom(status.room(), std::mem_fn(&v1::Resources::vcores))},
               {"Work", fmt::format("{} running, {} accepted, {}", root.running(), root.accepted(),
                                    Plural(status.containers(), "container"))}};
  std::ranges::copy(Holds(status), std::back_inserter(rows));
  for (const std::string& problem : status.problems()) rows.push_back({"Problem", problem});
  return rows;
}

Rows TabulateQueues(const v1::ClusterStatus& status, bool only_busy) {
  Rows rows = {{"QUEUE", "STATE", "RUNNING", "ACCEPTED", "USED", "PENDING", "GUARANTEE", "SHARE",
                "MAXIMUM"}};
  for (const v1::Queue& queue : status.queues()) {
    const std::string& path = queue.path();
    const size_t depth = std::ranges::count(path, '.');
    if (only_busy && (depth == 0 || queue.running() + queue.accepted() == 0)) continue;
    rows.push_back(
        {only_busy ? path : std::string(2 * depth, ' ') + path.substr(path.rfind('.') + 1),
         v1::Queue::State_Name(queue.state()), std::to_string(queue.running()),
         std::to_string(queue.accepted()), MemoryOf(queue.used()), MemoryOf(queue.pending()),
         MemoryOf(queue.guarantee()), MemoryOf(queue.share()), MemoryOf(queue.maximum())});
  }
  return rows;
}

Result<int> ShowStatus(const Client& client, const AppOptions& options) {
  ASSIGN_OR_RETURN(const auto status, client.Await(methods::kGetStatus, v1::StatusRequest()));
  options.json ? PrintJson(status) : PrintTable(Summarize(status));
  return status.problems().empty() ? 0 : kNotWell;
}

Status ListQueues(const Client& client, const AppOptions& options) {
  ASSIGN_OR_RETURN(const auto status, client.Await(methods::kGetStatus, v1::StatusRequest()));
  if (options.json) {
    PrintJson(status);
    return {};
  }
  PrintTable(TabulateQueues(status, /*only_busy=*/false));
  if (!status.held_queues().empty()) Print("\n" + FormatTable(Holds(status)));
  return {};
}

Status HoldQueue(const Client& client, const AppOptions& options) {
  return SetHold(client, methods::kHold, options,
                 "is on hold. What runs goes on, and the rest wait for `heddle queue release`.");
}

Status ReleaseQueue(const Client& client, const AppOptions& options) {
  return SetHold(client, methods::kRelease, options, "is released.");
}

}  // namespace heddle::cli
