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
#include <boost/intrusive/list.hpp>

#include "cluster/container_table.h"
#include "cluster/records.h"
#include "cluster/reports/trend.h"
#include "cluster/settings.h"
#include "cluster/stored.h"
#include "cluster/usage_meter.h"
#include "common/expiry_list.h"
#include "scheduler/scheduler.h"

namespace heddle::cluster {

struct Allocation;
struct Application;

struct Node {
  std::vector<ContainerId> Containers() const;  // In order.

  NodeId id;
  const NodeName* name = nullptr;
  std::string rack;
  std::string own_label;  // The one that it reports.
  Resources capacity;     // As it says.
  std::string address;
  NodeState state = NodeState::kRunning;
  Time last_heard;
  int64_t incarnation = 0;
  int64_t last_change = 0;          // Its key in State::node_changes.
  scheduler::Node* room = nullptr;  // Set until it is lost or leaves. Its owner is `name`.

  bool is_reachable = true;
  std::string sickness;              // What it reports.
  std::string suspicion;             // Why it has been set aside.
  std::string reason;                // For its state.
  std::set<ApplicationId> shuffles;  // It serves their output. Some may have ended.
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
  Stint Span(Time end, int exit_status) const;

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
  // Containers from before a restart that have been taken back, or whose end it has been told.
  std::set<ContainerId> accounted_for;
};

struct Application : ApplicationFacts {
  static constexpr int kMaxStints = 256;

  std::vector<Container*> Containers() const;  // By id.
  std::set<NodeId> NodesUsed() const;
  bool MayHoldContainers() const;

  scheduler::App* claim = nullptr;  // Null once its last attempt has ended. Its owner is this.
  Mailbox mailbox;                  // Of the last attempt.
  absl::flat_hash_set<const NodeName*> nodes_used;
  UsageMeter usage;
  std::vector<Stint> stints;  // The latest to end, as a ring.
  int64_t stints_ended = 0;
  Preemptions preempted;
  bool has_done_work = false;  // It has started a task, or submitted a child.
  std::map<NodeId, std::vector<int>> failed_launches;  // With the attempts that they ended.
  std::optional<Duration> start_within;
  Time deadline = kNever;  // Its key in State::lifetimes.
  Time alarm = kNever;     // Its key in State::alarms.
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

  // What has changed since the store was last told.
  struct Unsaved {
    bool empty() const {
      return applications.empty() && nodes.empty() && orders.empty() && !labels && !held_queues;
    }

    std::set<ApplicationId> applications;
    std::vector<ApplicationId> submitted;
    std::set<NodeId> nodes;
    std::set<NodeId> orders;
    bool labels = false;
    bool held_queues = false;
  };

  // It was running before a restart, and has not joined since.
  struct AwaitedNode {
    StoredNode stored;
    std::vector<AttemptId> masters;
  };

  State(Settings settings, Time start_time);

  // These fail with the status that a client should get.
  Result<Application*> FindApplication(const ApplicationId& id);
  Result<const Application*> FindApplication(const ApplicationId& id) const;
  Result<const Attempt*> FindAttempt(const AttemptId& id) const;

  // Null unless it is live.
  Container* FindContainer(const ContainerId& id);

  // For a task from before a restart that is not yet accounted for, the live application whose AM
  // may hold it. Otherwise null.
  Application* FindHeir(const ContainerId& id);

  // The one before the first that this ResourceManager may grant to the attempt.
  ContainerId BeforeFirstContainer(const AttemptId& id) const;

  // The answer to a call that repeats a change. That may not have reached the store.
  Status Confirm() const { return store_fault; }

  void NoteUnsaved(const ApplicationId& id);
  void NoteUnsaved(const NodeId& id);

  Time wall_time() const { return now + wall_clock_lead; }

  NodeReport Report(const Node& node) const;
  // AMs hear of it.
  void SetState(Node& node, NodeState state);

  void SetAlarm(Application& application, Time time);

  // Wakes the AM, if it waits for news.
  void Notify(Application& application);

  const Settings settings;
  const Time start_time;
  Time now;  // For deadlines.
  Duration wall_clock_lead{};

  AccessSettings access;
  StartDeadlines start_deadlines;
  int max_priority = settings.max_priority;
  scheduler::Scheduler scheduler;

  std::map<ApplicationId, Application> applications;
  absl::flat_hash_map<ApplicationId, Application*> live_applications;  // Those with a claim.
  ContainerTable<Container> containers;
  std::deque<ApplicationId> completed;       // Oldest first.
  std::map<std::string, Outcomes> outcomes;  // By the queue's path.
  int32_t last_application_number = 0;
  int64_t grants = 0;  // These two are since the start.
  int64_t preemptions = 0;

  std::map<NodeId, Node> nodes;
  std::deque<NodeName> node_names;
  std::map<int64_t, const Node*> node_changes;  // Each node's latest change, in order.
  int64_t last_node_change = 0;
  std::map<NodeId, NodeOrders> orders;
  std::set<NodeId> closed_nodes;  // Those that are there, but take no work.
  int64_t node_token_generation = 0;

  std::map<std::string, int> labels;              // The index of each one's pool.
  std::set<std::string> added_labels;             // By administrators.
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
  Trend trend;

  int64_t epoch = 0;
  std::map<NodeId, AwaitedNode> awaited_nodes;
  std::optional<Unsaved> unsaved;  // Unset if there is no store.
  Status store_fault;              // Of the last write.

  std::vector<Effect> effects;
};

}  // namespace heddle::cluster
