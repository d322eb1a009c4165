// What outlives a ResourceManager. Running containers come back from nodes, and asks from AMs.

#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/records.h"
#include "scheduler/app_profile.h"

namespace heddle::cluster {

struct Attempt : AttemptReport {
  bool counts_as_failure = false;
  int64_t tasks_started = 0;  // Not stored.
};

// The part of an application that needs no scheduler and no node.
struct ApplicationFacts {
  const ApplicationId& id() const { return submission.id; }
  Attempt& attempt() { return attempts.back(); }
  const Attempt& attempt() const { return attempts.back(); }

  Submission submission;
  std::string queue;  // Its full path.
  int priority = 0;
  ApplicationState state = ApplicationState::kAccepted;
  FinalStatus final_status = FinalStatus::kUndefined;
  std::string diagnostics;
  Time submit_time;
  Time launch_time;
  Time finish_time;
  int requeues = 0;
  int late_gangs = 0;
  bool is_tethered = false;       // It must end when its client's connection does.
  scheduler::TrackRecord record;  // While it has a claim, that has the latest.
  std::vector<Attempt> attempts;  // Never empty. All but the last have ended.
};

struct StoredApplication : ApplicationFacts {
  std::set<NodeId> nodes_used;
  Resources used_seconds;
  Status obstacle;  // Why its AM cannot be started under today's settings, if its reader knows.
};

// One that is running.
struct StoredNode {
  std::string http_address;
  std::string rack;
  std::string label;  // That it reports.
  Resources capacity;
  int64_t incarnation = 0;
  std::string address;  // That it calls from, if that is another machine's.
};

// What administrators have said of a node, which need not be running.
struct NodeOrders {
  enum class Service { kOpen, kCordoned, kDraining, kDrained };  // Numbered as in the store.

  struct Size {
    bool operator==(const Size&) const = default;

    Resources ordered;
    Resources own;           // What the node said then. The order lapses if it says another.
    Time deadline = kNever;  // For containers that no longer fit.
  };

  bool operator==(const NodeOrders&) const = default;

  Service service = Service::kOpen;
  std::string reason;
  Time deadline = kNever;    // Of a drain. Times are the wall clock's.
  bool is_unlisted = false;  // It drains because of the include and exclude files.
  std::optional<Size> size;
};

// What administrators have changed.
struct StoredLabels {
  std::vector<Label> added;
  std::map<NodeId, std::string> assigned;
};

// Records to replace, or with no value to remove. All that a store holds is the change from
// nothing.
struct Changes {
  bool empty() const {
    return applications.empty() && nodes.empty() && orders.empty() && !labels && !held_queues;
  }

  std::map<ApplicationId, std::optional<StoredApplication>> applications;
  std::map<NodeId, std::optional<StoredNode>> nodes;
  std::map<NodeId, std::optional<NodeOrders>> orders;
  std::optional<StoredLabels> labels;
  std::optional<std::map<std::string, std::string>> held_queues;  // Reasons, by path.
  std::vector<ApplicationId> submitted;  // Those of the applications that are new.
};

}  // namespace heddle::cluster
