#pragma once

#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/records.h"
#include "common/status.h"

namespace heddle::cluster {

struct Application;
struct State;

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
  std::string diagnostics;  // Why it waits for its AM, or why it ended.
  Time submit_time;
  Time launch_time;
  Time finish_time;
  Time deadline = kNever;
  Duration time_left{};   // Until the deadline.
  AttemptReport attempt;  // The latest.
  int64_t containers = 0;
  Resources used;
  Resources used_seconds;
  double queue_fraction = 0;  // Its memory, as a part of its queue's entitlement.
  double cluster_fraction = 0;
};

// An application must pass each test. An empty set passes all.
struct ApplicationFilter {
  std::set<ApplicationState> states;
  std::set<std::string> users;
  std::set<std::string> queues;
  std::set<std::string> types;  // In lower case.
  std::set<std::string> tags;   // Any one will do.
  std::optional<std::string> name;
  std::pair<int64_t, int64_t> submitted_ms{0, std::numeric_limits<int64_t>::max()};
  std::pair<int64_t, int64_t> finished_ms{0, std::numeric_limits<int64_t>::max()};
};

// Listings come in pages, so that a long one does not hold up grants.
struct ApplicationPage {
  std::vector<ApplicationReport> reports;
  std::optional<ApplicationId> next;
};

struct QueueReport {
  // Over the queue and those beneath it.
  struct Load {
    Load& operator+=(const Load& other);

    std::map<ApplicationState, int64_t> applications;
    Resources pending;
    int64_t pending_containers = 0;
  };

  std::string name;
  std::string path;
  double weight = 0;
  double entitlement = 0;  // As a part of the cluster.
  Resources share;         // The same, as an amount.
  Resources maximum;       // No more than the cluster has.
  double maximum_fraction = 0;
  Resources used;
  Resources available;
  int64_t containers = 0;
  Load load;
  std::vector<QueueReport> children;
};

// Answers questions. It changes nothing.
class Reports {
 public:
  static constexpr int kPageSize = 512;

  explicit Reports(const State& state) : state_(state) {}

  Result<ApplicationReport> OfApplication(const ApplicationId& id) const;
  // Looks at one page of applications, by id, starting at `first`.
  ApplicationPage OfApplications(const ApplicationFilter& filter, const ApplicationId& first) const;
  Result<std::set<NodeId>> NodesUsedBy(const ApplicationId& id) const;

  Result<AttemptReport> OfAttempt(const AttemptId& id) const;
  Result<std::vector<AttemptReport>> OfAttempts(const ApplicationId& id) const;

  // Only live containers are known.
  Result<ContainerInfo> OfContainer(const ContainerId& id) const;
  Result<std::vector<ContainerInfo>> OfContainers(const AttemptId& id) const;

  std::vector<NodeReport> OfNodes() const;
  std::map<NodeState, int> CountNodes() const;

  // With all that are beneath it.
  std::optional<QueueReport> OfQueue(const std::string& path) const;

  Resources LargestContainer() const;

 private:
  ApplicationReport Describe(const Application& application) const;

  const State& state_;
};

}  // namespace heddle::cluster
