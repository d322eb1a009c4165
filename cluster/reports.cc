#include "cluster/reports.h"

#include <algorithm>

#include "cluster/state.h"
#include "common/text.h"

namespace heddle::cluster {
namespace {

using scheduler::Queue;

double Fraction(double part, double whole) { return whole > 0 ? part / whole : 0; }

double MemoryOf(const Resources& amounts) { return static_cast<double>(amounts.memory_mb()); }

Resources Scale(const Resources& amounts, double factor) {
  Resources scaled;
  for (int type = 0; type < Resources::kMaxTypes; ++type) {
    scaled[type] = Resources::Clamp(static_cast<double>(amounts[type]) * factor);
  }
  return scaled;
}

double Entitlement(const State& state, const Queue& queue) {
  if (queue.parent == nullptr) return 1;
  return state.settings.policy->Entitlement(queue) * Entitlement(state, *queue.parent);
}

bool Matches(const ApplicationFilter& filter, const Application& application) {
  const Submission& submission = application.submission;
  const auto passes = [](const auto& set, const auto& value) {
    return set.empty() || set.contains(value);
  };
  const auto within = [](std::pair<int64_t, int64_t> range_ms, Time time) {
    return range_ms.first <= EpochMs(time) && EpochMs(time) <= range_ms.second;
  };
  const auto is_wanted_tag = [&](const std::string& tag) { return filter.tags.contains(tag); };
  const std::string& path = application.queue->path;
  return passes(filter.states, application.state) && passes(filter.users, submission.user) &&
         (passes(filter.queues, path) || filter.queues.contains(path.substr(path.find('.') + 1))) &&
         passes(filter.types, ToLower(submission.type)) &&
         (filter.tags.empty() || std::ranges::any_of(submission.tags, is_wanted_tag)) &&
         (!filter.name || filter.name == submission.name) &&
         within(filter.submitted_ms, application.submit_time) &&
         within(filter.finished_ms, application.finish_time);
}

// Of each leaf queue, by its path.
using Loads = std::map<std::string, QueueReport::Load>;

Loads MeasureLoads(const State& state) {
  Loads loads;
  for (const auto& [path, outcomes] : state.outcomes) loads[path].applications = outcomes;
  for (const auto& [id, application] : state.applications) {
    if (HasEnded(application.state)) continue;
    QueueReport::Load& load = loads[application.queue->path];
    ++load.applications[application.state];
    for (const auto& [key, group] : application.claim->asks.wanted()) {
      load += {.pending = Scale(group.size, group.total.count),
               .pending_containers = group.total.count};
    }
  }
  return loads;
}

QueueReport DescribeQueue(const State& state, const Queue& queue, Loads& loads) {
  const scheduler::NodeIndex& nodes = state.scheduler.nodes();
  QueueReport report{.name = queue.name,
                     .path = queue.path,
                     .weight = queue.weight,
                     .entitlement = Entitlement(state, queue),
                     .maximum = Min(queue.maximum, nodes.capacity()),
                     .used = queue.used,
                     .available = Min(queue.Room(), nodes.Offered({})),
                     .containers = queue.containers,
                     .load = loads[queue.path]};
  report.share = Min(Scale(nodes.capacity(), report.entitlement), report.maximum);
  report.maximum_fraction = Fraction(MemoryOf(report.maximum), MemoryOf(nodes.capacity()));
  for (const auto& [name, child] : queue.children) {
    report.children.push_back(DescribeQueue(state, *child, loads));
    report.load += report.children.back().load;
  }
  return report;
}

}  // namespace

QueueReport::Load& QueueReport::Load::operator+=(const Load& other) {
  for (const auto& [state, count] : other.applications) applications[state] += count;
  pending = Min(pending + other.pending, Resources::Unlimited());
  pending_containers += other.pending_containers;
  return *this;
}

ApplicationReport Reports::Describe(const Application& application) const {
  const Submission& submission = application.submission;
  ApplicationReport report{.id = application.id(),
                           .user = submission.user,
                           .name = submission.name,
                           .type = submission.type,
                           .queue = application.queue->path,
                           .tags = submission.tags,
                           .priority = submission.priority,
                           .unmanaged = submission.unmanaged,
                           .state = application.state,
                           .final_status = application.final_status,
                           .diagnostics = application.diagnostics,
                           .submit_time = application.submit_time,
                           .launch_time = application.launch_time,
                           .finish_time = application.finish_time,
                           .attempt = AttemptReport(application.attempt()),
                           .used_seconds = application.usage.Total(state_.now)};
  if (submission.lifetime) {
    report.deadline = application.submit_time + *submission.lifetime;
    if (!HasEnded(application.state)) report.time_left = application.deadline - state_.now;
  }
  if (const scheduler::App* claim = application.claim) {
    report.containers = claim->containers;
    report.used = claim->used;
    report.cluster_fraction =
        Fraction(MemoryOf(claim->used), MemoryOf(state_.scheduler.nodes().capacity()));
    if (claim->containers > 0) {
      report.queue_fraction =
          Fraction(report.cluster_fraction, Entitlement(state_, *claim->parent));
    }
    if (const auto reason = state_.scheduler.Why(*claim)) {
      report.diagnostics = reason->Describe(state_.settings.types);
    }
  }
  return report;
}

Result<ApplicationReport> Reports::OfApplication(const ApplicationId& id) const {
  ASSIGN_OR_RETURN(const Application* application, state_.FindApplication(id));
  return Describe(*application);
}

ApplicationPage Reports::OfApplications(const ApplicationFilter& filter,
                                        const ApplicationId& first) const {
  ApplicationPage page;
  auto next = state_.applications.lower_bound(first);
  for (int seen = 0; seen < kPageSize && next != state_.applications.end(); ++seen, ++next) {
    if (Matches(filter, next->second)) page.reports.push_back(Describe(next->second));
  }
  if (next != state_.applications.end()) page.next = next->first;
  return page;
}

Result<std::set<NodeId>> Reports::NodesUsedBy(const ApplicationId& id) const {
  ASSIGN_OR_RETURN(const Application* application, state_.FindApplication(id));
  return application->nodes_used;
}

Result<AttemptReport> Reports::OfAttempt(const AttemptId& id) const {
  ASSIGN_OR_RETURN(const Attempt* attempt, state_.FindAttempt(id));
  return AttemptReport(*attempt);
}

Result<std::vector<AttemptReport>> Reports::OfAttempts(const ApplicationId& id) const {
  ASSIGN_OR_RETURN(const Application* application, state_.FindApplication(id));
  return std::vector<AttemptReport>(application->attempts.begin(), application->attempts.end());
}

Result<ContainerInfo> Reports::OfContainer(const ContainerId& id) const {
  RETURN_IF_ERROR(state_.FindAttempt(id.attempt).status());
  const auto& containers = state_.applications.at(id.application()).containers;
  const auto container = containers.find(id);
  if (container != containers.end()) return container->second.Info();
  return Error(Code::kContainerNotFound, "Container {} has ended, or was never granted", id);
}

Result<std::vector<ContainerInfo>> Reports::OfContainers(const AttemptId& id) const {
  RETURN_IF_ERROR(state_.FindAttempt(id).status());
  const Application& application = state_.applications.at(id.application);
  std::vector<ContainerInfo> reports;
  if (application.attempt().id != id) return reports;
  for (const auto& [key, container] : application.containers) reports.push_back(container.Info());
  return reports;
}

std::vector<NodeReport> Reports::OfNodes() const {
  std::vector<NodeReport> reports;
  reports.reserve(state_.nodes.size());
  for (const auto& [id, node] : state_.nodes) reports.push_back(node.Report());
  return reports;
}

std::map<NodeState, int> Reports::CountNodes() const {
  std::map<NodeState, int> counts;
  for (const auto& [id, node] : state_.nodes) ++counts[node.state];
  return counts;
}

std::optional<QueueReport> Reports::OfQueue(const std::string& path) const {
  const Queue* queue = state_.scheduler.queues().Find(path);
  if (queue == nullptr) return std::nullopt;
  Loads loads = MeasureLoads(state_);
  return DescribeQueue(state_, *queue, loads);
}

Resources Reports::LargestContainer() const { return state_.scheduler.LargestContainer(); }

}  // namespace heddle::cluster
