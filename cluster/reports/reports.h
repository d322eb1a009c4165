#pragma once

#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/records.h"
#include "cluster/reports/trend.h"
#include "common/status.h"
#include "scheduler/app_profile.h"
#include "scheduler/queues/queue_spec.h"
#include "scheduler/wait_reason.h"

namespace heddle::cluster {

struct Application;
struct State;

// By memory.
inline double PartOf(const Resources& part, const Resources& whole) {
  if (whole.memory_mb() == 0) return 0;
  return static_cast<double>(part.memory_mb()) / static_cast<double>(whole.memory_mb());
}

// A time that has not come yet is Time().
struct ApplicationReport {
  ApplicationId id;
  std::string user;
  std::string name;
  std::string type;
  std::string queue;
  std::set<std::string> tags;
  int priority = 0;
  bool unmanaged = false;
  ApplicationState state = ApplicationState::kAccepted;
  FinalStatus final_status = FinalStatus::kUndefined;
  std::string label;
  std::string master_label;
  std::string diagnostics;  // Why it waits, or why it ended.
  std::optional<scheduler::WaitReason> reason;
  Time submit_time;
  Time launch_time;
  Time finish_time;
  Time deadline = kNever;
  Duration time_left{};   // Until the deadline.
  AttemptReport attempt;  // The latest.
  int64_t containers = 0;
  Resources used;
  int64_t reservations = 0;
  Resources reserved;
  Resources used_seconds;
  double queue_fraction = 0;  // Its memory, as a part of its queue's entitlement.
  double cluster_fraction = 0;
  std::optional<Resources> master_size;
  std::string master_http_address;  // Of its node, while that is known.
  Preemptions preempted;
  scheduler::TrackRecord record;  // Its times are not the wall clock's.
};

// An application must pass each test. An empty set passes all.
struct ApplicationFilter {
  std::set<ApplicationState> states;
  std::set<std::string> users;
  std::set<std::string> queues;
  std::set<std::string> types;  // In lower case.
  std::set<std::string> tags;   // Any one will do.
  std::optional<std::string> name;
  std::string search;  // In lower case. A part of its id, name, user, queue, type or a tag.
  bool only_viewable = false;
  std::pair<int64_t, int64_t> submitted_ms{0, std::numeric_limits<int64_t>::max()};
  std::pair<int64_t, int64_t> finished_ms{0, std::numeric_limits<int64_t>::max()};
};

// Listings come in pages, so that a long one does not hold up grants.
struct ApplicationPage {
  std::vector<ApplicationReport> reports;
  std::optional<ApplicationId> next;
};

struct History {
  std::vector<AttemptReport> attempts;
  std::vector<Stint> stints;  // In the order of their ids.
  int64_t left_out = 0;
};

struct QueueReport {
  // Over the queue and those beneath it.
  struct Load {
    Load& operator+=(const Load& other);

    std::map<ApplicationState, int64_t> applications;
    Resources pending;
    int64_t pending_containers = 0;
  };

  struct UserLoad {
    std::string name;
    int waiting = 0;
    int running = 0;
    Resources used;
    Resources masters;
  };

  enum class State { kStopped, kRunning, kDraining };

  std::string name;
  std::string path;
  State state = State::kRunning;
  std::optional<std::string> hold;  // The reason, if it is itself on hold.
  std::optional<double> weight;
  int max_running = 0;
  bool may_be_preempted = false;
  bool preempts_within = false;
  std::set<std::string> labels;  // "*" is all.
  std::string default_label;
  bool may_submit = false;  // These two are the viewer's rights.
  bool may_administer = false;
  scheduler::QueueSpec::Pointer spec;

  // On the nodes with no label.
  Resources whole;
  Resources guarantee;
  Resources entitlement;      // When all queues are busy.
  Resources current_share;    // Among those that are busy now.
  Resources maximum;          // No more than there is.
  double part_of_parent = 0;  // Its guarantee.
  double maximum_part = 0;    // Of its parent's maximum.
  Resources used;
  Resources reserved;
  Resources available;
  Resources masters;
  int64_t containers = 0;
  int64_t reservations = 0;
  Load load;
  std::vector<UserLoad> users;
  std::vector<QueueReport> children;
};

struct ClusterReport {
  // The nodes of one label.
  struct Pool {
    std::string label;
    Resources capacity;
    Resources used;
    Resources masters;  // A part of `used`.
    Resources reserved;
    int64_t containers = 0;
  };

  QueueReport root;
  std::vector<Pool> pools;
  std::map<NodeState, int> nodes;
  Resources largest_container;
  int64_t at_standstill = 0;  // Applications.
  bool store_fails = false;
  std::string standstill;
  std::map<std::string, std::string> held_queues;
  Trend::Point present;
  int64_t containers = 0;
  int64_t grants = 0;  // These two are since the start.
  int64_t preemptions = 0;
};

// Answers questions. It changes nothing. Of an application that the viewer may not see, it gives
// only who runs it, where, and in what state.
class Reports {
 public:
  static constexpr int kPageSize = 512;

  // A null `viewer` sees all.
  Reports(const State& state, const User* viewer) : state_(state), viewer_(viewer) {}

  Result<ApplicationReport> OfApplication(const ApplicationId& id) const;
  // Looks at one page of applications, by id, starting at `first`.
  ApplicationPage OfApplications(const ApplicationFilter& filter, const ApplicationId& first) const;
  Result<std::set<NodeId>> NodesUsedBy(const ApplicationId& id) const;
  Status CheckAdministrator() const;
  // Fails unless the viewer may see it. The logs of one that has been forgotten are for
  // administrators.
  Status CheckLogs(const ApplicationId& id) const;

  Result<AttemptReport> OfAttempt(const AttemptId& id) const;
  Result<std::vector<AttemptReport>> OfAttempts(const ApplicationId& id) const;

  // Only live containers are known.
  Result<ContainerInfo> OfContainer(const ContainerId& id) const;
  Result<std::vector<ContainerInfo>> OfContainers(const AttemptId& id) const;
  // Its first containers that run, and its latest that have ended since the start.
  Result<History> OfHistory(const ApplicationId& id) const;

  std::vector<NodeReport> OfNodes() const;
  std::optional<NodeReport> OfNode(const NodeId& id) const;
  std::map<NodeState, int> CountNodes() const;

  // With all that are beneath it.
  std::optional<QueueReport> OfQueue(const std::string& name) const;

  ClusterReport OfCluster() const;
  Trend::Points OfTrend() const;

  std::vector<Label> OfLabels() const;
  // Also of hosts that have been given one, with port 0.
  std::map<NodeId, std::string> OfNodeLabels() const;

  Resources LargestContainer() const;

 private:
  ApplicationReport Describe(const Application& application) const;
  Status CheckView(const ApplicationId& id) const;

  const State& state_;
  const User* viewer_;
};

}  // namespace heddle::cluster
