#include "cluster/upkeep/suspects.h"

#include <algorithm>

namespace heddle::cluster {
namespace {

// A shell's words for a command that it cannot run, or cannot find.
constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;
constexpr size_t kMaxNodesPerApplication = 16;

}  // namespace

void Suspects::OnExit(const Container& container, int status) {
  Application& application = *container.application;
  if (status == 0 && !container.is_master) return OnSuccess(application, *container.node_name);
  const bool never_ran =
      status == ContainerExit::kUnset || status == kCannotRun || status == kNotFound;
  const bool has_failed =
      container.is_master
          ? application.attempt().state == AttemptState::kLaunched && (never_ran || status > 0)
          : never_ran;
  if (!has_failed || application.failed_launches.size() >= kMaxNodesPerApplication) return;
  std::vector<int>& attempts = application.failed_launches[*container.node_name];
  if (container.is_master) attempts.push_back(application.attempt().id.number);
}

void Suspects::OnRegistered(Application& application) {
  if (!application.attempt().master) return;
  StopSteering(application);
  OnSuccess(application, application.attempt().master_node);
}

void Suspects::OnSuccess(Application& application, const NodeId& id) {
  if (!strikes_.empty()) strikes_.erase(id);
  if (application.failed_launches.empty()) return;
  for (const auto& [failed, attempts] : std::exchange(application.failed_launches, {})) {
    if (failed == id) continue;
    for (const int number : attempts) application.attempts[number - 1].counts_as_failure = false;
    if (!attempts.empty()) state_.NoteUnsaved(application.id());
    Strike(failed);
  }
}

void Suspects::Strike(const NodeId& id) {
  const auto node = state_.nodes.find(id);
  if (node == state_.nodes.end() || node->second.state != NodeState::kRunning) return;
  // Jobs that fail on purpose must not be able to close the cluster.
  const bool is_spare =
      2 * (std::ssize(state_.closed_nodes) + 1) <= state_.scheduler.nodes().size();
  if (++strikes_[id] < kMaxStrikes || !is_spare) return;
  node->second.suspicion = fmt::format(
      "set aside for {} minutes, as {} jobs in a row could not start there but could elsewhere",
      kTimeAside.count(), strikes_[id]);
  state_.effects.emplace_back(
      effect::Notice{fmt::format("Node {} is {}", id, node->second.suspicion)});
  aside_.Renew(id, state_.now);
  upkeep_.Apply(node->second);
}

bool Suspects::HasOtherNode(const Application& application) const {
  const Ask& ask = application.submission.master_asks[0];
  return ask.relax_locality &&
         std::ranges::any_of(state_.scheduler.nodes().all(), [&](const auto& entry) {
           const scheduler::Node& node = *entry.second;
           return node.open && node.pool->index == ask.pool && ask.size.FitsIn(node.limit) &&
                  !application.failed_launches.contains(node.id);
         });
}

void Suspects::SteerMaster(Application& application) {
  if (application.failed_launches.empty() || !HasOtherNode(application)) return;
  std::vector<std::string> names;
  for (const auto& [id, attempts] : application.failed_launches) names.push_back(id.ToString());
  state_.scheduler.Blacklist(*application.claim, names, {});
  steered_.Renew(application.id(), state_.now);
}

void Suspects::StopSteering(Application& application) {
  steered_.Erase(application.id());
  // Until its AM has registered, the list is not that AM's.
  const scheduler::Blacklist& list = application.claim->blacklist;
  state_.scheduler.Blacklist(*application.claim, {}, std::vector(list.begin(), list.end()));
}

void Suspects::Expire() {
  while (const std::optional<NodeId> id = aside_.PopExpired(state_.now)) {
    const auto node = state_.nodes.find(*id);
    if (node == state_.nodes.end()) continue;
    node->second.suspicion.clear();
    upkeep_.Apply(node->second);
  }
  while (const std::optional<ApplicationId> id = steered_.PopExpired(state_.now)) {
    const auto found = state_.live_applications.find(*id);
    if (found == state_.live_applications.end()) continue;
    Application& application = *found->second;
    const bool has_waited_long =
        state_.wall_time() - application.attempt().start_time >= kTimeAside;
    if (has_waited_long || !HasOtherNode(application)) {
      StopSteering(application);
    } else if (application.attempt().state == AttemptState::kScheduled) {
      steered_.Renew(*id, state_.now);
    }
  }
}

Time Suspects::next_deadline() const {
  return std::min(aside_.next_deadline(), steered_.next_deadline());
}

}  // namespace heddle::cluster
