// Everything that the cluster knows. The classes of this folder each keep one part of it true.

#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>
#include <boost/intrusive/list.hpp>

#include "cluster/records.h"
#include "cluster/settings.h"
#include "cluster/usage_meter.h"
#include "common/expiry_list.h"
#include "scheduler/scheduler.h"

namespace heddle::cluster {

struct Allocation;
struct Application;

struct Node {
  NodeReport Report() const;
  std::vector<ContainerId> Containers() const;  // In order.

  NodeId id;
  const NodeName* name = nullptr;
  std::string rack;
  std::string own_label;  // The one that it reports.
  Resources capacity;
  NodeState state = NodeState::kRunning;
  Time last_heard;
  int64_t last_change = 0;          // Its key in State::node_changes.
  scheduler::Node* room = nullptr;  // Set while it is running. Its owner is `name`.
};

struct Container : scheduler::Grant {
  using Link = boost::intrusive::list_member_hook<
      boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

  enum class Stage {
    kGranted,   // The AM has not heard of it.
    kAcquired,  // The AM has its token.
    kStarted,   // The node has it, or has been told to start it.
  };

  ContainerInfo Info() const;

  ContainerId id;
  Application* application = nullptr;
  const NodeName* node_name = nullptr;
  const std::string* label = nullptr;  // Its node's, when it was granted.
  Stage stage = Stage::kGranted;
  int32_t version = 0;
  Time created;
  Time start_by;
  Link unstarted;  // In State::unstarted_containers while it is kAcquired.
};

using UnstartedList = boost::intrusive::list<
    Container, boost::intrusive::member_hook<Container, Container::Link, &Container::unstarted>,
    boost::intrusive::constant_time_size<false>>;

// What the AM of an attempt has been told, and what it has yet to hear.
struct Mailbox {
  ContainerId last_granted;
  int32_t response_id = 0;
  std::shared_ptr<const Allocation> last_reply;
  std::vector<Container*> granted;
  std::vector<EndedContainer> ended;
  std::map<ContainerId, Resize::Kind> resized;
  bool warned = false;  // Of a preemption.
  int64_t node_changes_seen = 0;
  absl::flat_hash_set<const NodeName*> nodes_with_token;
  int64_t node_token_generation = 0;
  bool awaits_news = false;
};

struct Attempt : AttemptReport {
  bool counts_as_failure = false;
  int64_t tasks_started = 0;
};

struct Application {
  const ApplicationId& id() const { return submission.id; }
  Attempt& attempt() { return attempts.back(); }
  const Attempt& attempt() const { return attempts.back(); }
  std::vector<Container*> Containers() const;  // By id.
  std::set<NodeId> NodesUsed() const;

  Submission submission;
  std::string queue;  // Its full path.
  int priority = 0;
  scheduler::App* claim = nullptr;  // Null once its last attempt has ended. Its owner is this.
  ApplicationState state = ApplicationState::kAccepted;
  FinalStatus final_status = FinalStatus::kUndefined;
  std::string diagnostics;
  Time submit_time;
  Time launch_time;
  Time finish_time;
  Time deadline = kNever;         // Its key in State::lifetimes.
  std::vector<Attempt> attempts;  // Never empty. All but the last have ended.
  Mailbox mailbox;                // Of the last attempt.
  absl::flat_hash_set<const NodeName*> nodes_used;
  UsageMeter usage;
  bool has_done_work = false;  // It has started a task, or submitted a child.
  int requeues = 0;
  int late_gangs = 0;
  std::optional<Duration> start_within;
  Time alarm = kNever;            // Its key in State::alarms.
  scheduler::TrackRecord record;  // Once it has no claim.
};

// How many applications have ended in a leaf queue, in each way.
using Outcomes = std::map<ApplicationState, int64_t>;

struct State {
  static constexpr std::chrono::days kGoneNodeLifespan{7};

  // The one that stands now, if any.
  struct Standstill {
    std::set<ApplicationId> members;
    std::string text;
    Time since;
  };

  State(Settings settings, Time start_time);

  // These fail with the status that a client should get.
  Result<Application*> FindApplication(const ApplicationId& id);
  Result<const Application*> FindApplication(const ApplicationId& id) const;
  Result<const Attempt*> FindAttempt(const AttemptId& id) const;

  // Null unless it is live.
  Container* FindContainer(const ContainerId& id);

  Time wall_time() const { return now + wall_clock_lead; }

  void SetAlarm(Application& application, Time time);

  // Wakes the AM, if it waits for news.
  void Notify(Application& application);

  const Settings settings;
  const Time start_time;
  Time now;  // For deadlines.
  Duration wall_clock_lead{};

  AccessSettings access;
  StartDeadlines start_deadlines;
  scheduler::Scheduler scheduler;

  std::map<ApplicationId, Application> applications;
  absl::flat_hash_map<ApplicationId, Application*> live_applications;  // Those with a claim.
  absl::node_hash_map<ContainerId, Container> containers;
  std::deque<ApplicationId> completed;       // Oldest first.
  std::map<std::string, Outcomes> outcomes;  // By the queue's path.
  int32_t last_application_number = 0;

  std::map<NodeId, Node> nodes;
  std::deque<NodeName> node_names;
  std::map<int64_t, const Node*> node_changes;  // Each node's latest change, in order.
  int64_t last_node_change = 0;
  int64_t node_token_generation = 0;

  std::map<std::string, int> labels;              // The index of each one's pool.
  std::map<NodeId, std::string> assigned_labels;  // Port 0 stands for all of a host's nodes.
  bool has_warned_of_vcores = false;

  ExpiryList<ApplicationId> silent_masters;
  UnstartedList unstarted_containers;  // Oldest first.
  ExpiryList<NodeId> silent_nodes;
  ExpiryList<NodeId> gone_nodes{kGoneNodeLifespan};
  std::set<std::pair<Time, ApplicationId>> lifetimes;
  // An application's deadline to start, that of its gang to assemble, or the end of its back-off.
  std::set<std::pair<Time, ApplicationId>> alarms;
  Standstill standstill;

  std::vector<Effect> effects;
};

}  // namespace heddle::cluster
