#include "cluster/reports/reports.h"

#include <algorithm>

#include "cluster/reports/queue_reports.h"
#include "cluster/rules/access.h"
#include "cluster/state.h"
#include "common/text.h"

namespace heddle::cluster {
namespace {

void AddUsage(const State& state, const scheduler::App& claim, ApplicationReport& report) {
  for (const auto& seat : claim.seats) {
    report.containers += seat->containers;
    report.used += seat->used();
    report.reservations += seat->holds;
    report.reserved += seat->held;
    if (seat->containers == 0) continue;
    report.cluster_fraction += PartOf(seat->used(), seat->pool->capacity);
    report.queue_fraction +=
        PartOf(seat->used(), state.scheduler.policy().Entitlement(seat->leaf()));
  }
}

std::string DescribeClosedNodes(const State& state) {
  constexpr size_t kMaxNamed = 3;
  std::vector<std::string> sentences;
  for (const NodeId& id : state.closed_nodes) {
    if (sentences.size() == kMaxNamed) {
      sentences.push_back(fmt::format("{} nodes in all take no work.", state.closed_nodes.size()));
      break;
    }
    const Node& node = state.nodes.at(id);
    sentences.push_back(fmt::format("Node {} is {}: {}.", id, NameOf(node.state), node.reason));
  }
  return Join(sentences, " ");
}

bool Mentions(const Application& application, const std::string& words) {
  const Submission& submission = application.submission;
  const auto has = [&](const std::string& text) {
    return ToLower(text).find(words) != std::string::npos;
  };
  return words.empty() || has(application.id().ToString()) || has(submission.name) ||
         has(submission.user.name) || has(application.queue) || has(submission.type) ||
         std::ranges::any_of(submission.tags, has);
}

bool Matches(const ApplicationFilter& filter, const Application& application, bool short_names) {
  const Submission& submission = application.submission;
  const auto passes = [](const auto& set, const auto& value) {
    return set.empty() || set.contains(value);
  };
  const auto within = [](std::pair<int64_t, int64_t> range_ms, Time time) {
    return range_ms.first <= EpochMs(time) && EpochMs(time) <= range_ms.second;
  };
  const auto is_wanted_tag = [&](const std::string& tag) { return filter.tags.contains(tag); };
  const std::string& path = application.queue;
  return passes(filter.states, application.state) && passes(filter.users, submission.user.name) &&
         (passes(filter.queues, path) || filter.queues.contains(path.substr(path.find('.') + 1)) ||
          (short_names && filter.queues.contains(path.substr(path.rfind('.') + 1)))) &&
         passes(filter.types, ToLower(submission.type)) &&
         (filter.tags.empty() || std::ranges::any_of(submission.tags, is_wanted_tag)) &&
         (!filter.name || filter.name == submission.name) &&
         within(filter.submitted_ms, application.submit_time) &&
         within(filter.finished_ms, application.finish_time) &&
         Mentions(application, filter.search);
}

}  // namespace

Status Reports::CheckView(const ApplicationId& id) const {
  ASSIGN_OR_RETURN(const Application* application, state_.FindApplication(id));
  return viewer_ == nullptr ? Status() : CheckRight(state_, *application, *viewer_, Right::kView);
}

Status Reports::CheckAdministrator() const {
  return viewer_ == nullptr ? Status() : cluster::CheckAdministrator(state_.access, *viewer_);
}

Status Reports::CheckLogs(const ApplicationId& id) const {
  if (viewer_ == nullptr || !IsBound(state_, *viewer_)) return {};
  return state_.applications.contains(id) ? CheckView(id) : CheckAdministrator();
}

ApplicationReport Reports::Describe(const Application& application) const {
  const Submission& submission = application.submission;
  ApplicationReport report{.id = application.id(),
                           .user = submission.user.name,
                           .name = submission.name,
                           .type = submission.type,
                           .queue = application.queue,
                           .tags = submission.tags,
                           .priority = application.priority,
                           .unmanaged = submission.unmanaged,
                           .state = application.state,
                           .final_status = application.final_status,
                           .label = submission.label,
                           .submit_time = application.submit_time,
                           .launch_time = application.launch_time,
                           .finish_time = application.finish_time};
  if (viewer_ != nullptr && IsBound(state_, *viewer_) && !CheckView(application.id()).ok()) {
    report.diagnostics.assign("N/A");
    report.attempt.id = {application.id(), -1};
    return report;
  }
  report.diagnostics = application.diagnostics;
  report.attempt = AttemptReport(application.attempt());
  report.preempted = application.preempted;
  if (const auto node = state_.nodes.find(report.attempt.master_node);
      node != state_.nodes.end() && node->second.name != nullptr) {
    report.master_http_address = node->second.name->http_address;
  }
  report.used_seconds = application.usage.Total(state_.now);
  if (!submission.unmanaged) {
    report.master_label = state_.scheduler.nodes().pools()[submission.master_asks[0].pool].label;
  }
  if (submission.lifetime) {
    report.deadline = application.submit_time + *submission.lifetime;
    if (!HasEnded(application.state)) report.time_left = application.deadline - state_.now;
  }
  if (const scheduler::App* claim = application.claim) {
    AddUsage(state_, *claim, report);
    report.reason = state_.scheduler.Why(*claim);
    if (state_.standstill.members.contains(application.id())) {
      (report.reason ? report.reason->standstill : report.diagnostics) = state_.standstill.text;
    }
    if (report.reason && report.reason->kind <= scheduler::WaitReason::Kind::kQueueMaximum) {
      report.reason->closed_nodes = DescribeClosedNodes(state_);
    }
    if (report.reason) report.diagnostics = report.reason->Describe(state_.settings.types);
  }
  report.record = application.claim == nullptr ? application.record : application.claim->record;
  if (!submission.unmanaged) report.master_size = submission.master_asks[0].size;
  return report;
}

Result<ApplicationReport> Reports::OfApplication(const ApplicationId& id) const {
  ASSIGN_OR_RETURN(const Application* application, state_.FindApplication(id));
  return Describe(*application);
}

ApplicationPage Reports::OfApplications(const ApplicationFilter& filter,
                                        const ApplicationId& first) const {
  ApplicationPage page;
  const bool short_names = state_.scheduler.policy().rules().short_names;
  auto next = state_.applications.lower_bound(first);
  for (int seen = 0; seen < kPageSize && next != state_.applications.end(); ++seen, ++next) {
    if (filter.only_viewable && !CheckView(next->first).ok()) continue;
    if (Matches(filter, next->second, short_names)) page.reports.push_back(Describe(next->second));
  }
  if (next != state_.applications.end()) page.next = next->first;
  return page;
}

Result<std::set<NodeId>> Reports::NodesUsedBy(const ApplicationId& id) const {
  ASSIGN_OR_RETURN(const Application* application, state_.FindApplication(id));
  return CheckView(id).ok() ? application->NodesUsed() : std::set<NodeId>();
}

Result<AttemptReport> Reports::OfAttempt(const AttemptId& id) const {
  RETURN_IF_ERROR(CheckView(id.application));
  ASSIGN_OR_RETURN(const Attempt* attempt, state_.FindAttempt(id));
  return AttemptReport(*attempt);
}

Result<std::vector<AttemptReport>> Reports::OfAttempts(const ApplicationId& id) const {
  RETURN_IF_ERROR(CheckView(id));
  ASSIGN_OR_RETURN(const Application* application, state_.FindApplication(id));
  return std::vector<AttemptReport>(application->attempts.begin(), application->attempts.end());
}

Result<ContainerInfo> Reports::OfContainer(const ContainerId& id) const {
  RETURN_IF_ERROR(OfAttempt(id.attempt).status());
  if (const Container* container = state_.containers.Find(id)) return container->Info();
  return Error(Code::kContainerNotFound, "Container {} has ended, or was never granted", id);
}

Result<std::vector<ContainerInfo>> Reports::OfContainers(const AttemptId& id) const {
  RETURN_IF_ERROR(OfAttempt(id).status());
  const Application& application = state_.applications.at(id.application);
  std::vector<ContainerInfo> reports;
  if (application.attempt().id != id) return reports;
  for (const Container* container : application.Containers()) reports.push_back(container->Info());
  return reports;
}

Result<History> Reports::OfHistory(const ApplicationId& id) const {
  History history;
  ASSIGN_OR_RETURN(history.attempts, OfAttempts(id));
  const Application& application = state_.applications.at(id);
  const std::vector<Container*> live = application.Containers();
  history.stints = application.stints;
  for (const Container* each :
       std::span(live).first(std::min<size_t>(live.size(), Application::kMaxStints))) {
    history.stints.push_back(each->Span({}, 0));
  }
  history.left_out = application.stints_ended + std::ssize(live) - std::ssize(history.stints);
  std::ranges::sort(history.stints, {},
                    [](const Stint& stint) { return std::pair(stint.attempt, stint.number); });
  return history;
}

std::vector<NodeReport> Reports::OfNodes() const {
  std::vector<NodeReport> reports;
  reports.reserve(state_.nodes.size());
  for (const auto& [id, node] : state_.nodes) reports.push_back(state_.Report(node));
  return reports;
}

std::optional<NodeReport> Reports::OfNode(const NodeId& id) const {
  const auto node = state_.nodes.find(id);
  return node == state_.nodes.end() ? std::nullopt : std::optional(state_.Report(node->second));
}

std::map<NodeState, int> Reports::CountNodes() const {
  std::map<NodeState, int> counts;
  for (const auto& [id, node] : state_.nodes) ++counts[node.state];
  return counts;
}

std::optional<QueueReport> Reports::OfQueue(const std::string& name) const {
  const scheduler::Queue* queue = state_.scheduler.queues().Find(name);
  if (queue == nullptr) return std::nullopt;
  return DescribeQueue(state_, *queue, viewer_);
}

ClusterReport Reports::OfCluster() const {
  const scheduler::Queue& root = *state_.scheduler.queues().At("root");
  ClusterReport report{.root = DescribeQueue(state_, root, viewer_),
                       .nodes = CountNodes(),
                       .largest_container = LargestContainer(),
                       .at_standstill = std::ssize(state_.standstill.members),
                       .store_fails = !state_.store_fault.ok(),
                       .standstill = state_.standstill.text,
                       .held_queues = state_.scheduler.run_limits().held_queues(),
                       .present = Trend::Point::Of(state_.scheduler),
                       .containers = std::ssize(state_.containers),
                       .grants = state_.grants,
                       .preemptions = state_.preemptions};
  for (const auto& seat : root.seats) {
    const scheduler::Pool& pool = *seat->pool;
    const auto named = state_.labels.find(pool.label);
    const int in_use = named == state_.labels.end() ? scheduler::Pool::kUnlabelled : named->second;
    if (pool.index != in_use) continue;
    report.pools.push_back(
        {pool.label, pool.capacity, seat->used(), seat->masters, seat->held, seat->containers});
  }
  return report;
}

Trend::Points Reports::OfTrend() const { return state_.trend.points(); }

std::vector<Label> Reports::OfLabels() const {
  std::vector<Label> labels;
  for (const auto& [name, pool] : state_.labels) {
    labels.push_back({name, state_.scheduler.nodes().pools()[pool].exclusive});
  }
  return labels;
}

std::map<NodeId, std::string> Reports::OfNodeLabels() const {
  std::map<NodeId, std::string> labels = state_.assigned_labels;
  for (const auto& [id, node] : state_.nodes) {
    if (node.room != nullptr) labels[id] = node.room->pool->label;
  }
  std::erase_if(labels, [](const auto& entry) { return entry.second.empty(); });
  return labels;
}

Resources Reports::LargestContainer() const { return state_.scheduler.LargestContainer(); }

}  // namespace heddle::cluster
