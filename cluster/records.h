// The values that cross the core's boundary. Any thread may hold one: they point only to NodeNames,
// which never change and last as long as the core.

#pragma once

#include <array>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "common/container_exit.h"
#include "common/ids.h"
#include "common/resources.h"
#include "common/time.h"
#include "scheduler/ask_table.h"
#include "scheduler/queues/access_list.h"

namespace heddle::cluster {

using scheduler::Ask;
using scheduler::AskKey;
using scheduler::User;

//   kAccepted <-> kRunning -> kFinished     The AM registers; then it gives its verdict.
//   either -> kFailed, kKilled
enum class ApplicationState { kAccepted, kRunning, kFinished, kFailed, kKilled };

inline std::string_view NameOf(ApplicationState state) {
  constexpr std::array kNames = {"ACCEPTED", "RUNNING", "FINISHED", "FAILED", "KILLED"};
  return kNames.at(static_cast<size_t>(state));
}

inline bool HasEnded(ApplicationState state) { return state > ApplicationState::kRunning; }

//   kScheduled -> kLaunched -> kRunning -> kFinishing -> kFinished
//   the first three -> kFailed, kKilled
// An unmanaged AM starts at kLaunched and skips kFinishing, in which the AM's process winds up.
enum class AttemptState {
  kScheduled,
  kLaunched,
  kRunning,
  kFinishing,
  kFinished,
  kFailed,
  kKilled
};

// Numbered as on the wire.
enum class FinalStatus { kUndefined, kSucceeded, kFailed, kKilled, kEnded };

inline std::string_view NameOf(FinalStatus status) {
  constexpr std::array kNames = {"UNDEFINED", "SUCCEEDED", "FAILED", "KILLED", "ENDED"};
  return kNames.at(static_cast<size_t>(status));
}

// What an application has lost since the ResourceManager started.
struct Preemptions {
  int64_t tasks = 0;
  int64_t masters = 0;
  Resources size;
  Resources seconds;  // For which they had held it.
};

// Only kRunning gets new containers. A node that is unhealthy or drains keeps those that it has.
enum class NodeState {
  kRunning,
  kLost,
  kShutdown,
  kUnhealthy,
  kCordoned,
  kDraining,
  kDecommissioned
};
inline std::string_view NameOf(NodeState state) {
  constexpr std::array kNames = {"running",  "lost",     "shut down",     "unhealthy",
                                 "cordoned", "draining", "decommissioned"};
  return kNames.at(static_cast<size_t>(state));
}

// What a container should run. The core passes it on unread.
using Launch = std::shared_ptr<const std::string>;

struct AccessLists {
  std::optional<std::string> view;
  std::optional<std::string> modify;
};

struct Submission {
  ApplicationId id;
  User user;
  std::string name;
  std::string type;
  std::string queue;
  std::set<std::string> tags;
  AccessLists access;
  std::string label;             // For its asks that name none. Empty: the queue's default.
  std::optional<int> priority;   // Unset: the queue's default.
  int max_attempts = 0;          // Not above zero: the cluster's default.
  bool keep_containers = false;  // Across attempts.
  std::optional<Duration> failure_window;  // Older failures do not count against max_attempts.
  std::optional<Duration> lifetime;

  bool unmanaged = false;  // If so, the next two are empty.
  std::vector<Ask> master_asks;
  Launch master_launch;
};

// Where an AM can be reached.
struct MasterEndpoint {
  std::string host = "N/A";
  int port = -1;
  std::string tracking_url;
};

struct AttemptReport {
  AttemptId id;
  AttemptState state = AttemptState::kScheduled;
  std::optional<ContainerId> master;
  NodeId master_node;
  MasterEndpoint endpoint;
  std::string diagnostics;
  float progress = 0;
  Time start_time;
  Time finish_time;
};

struct NodeName : NodeId {
  std::string http_address;
};

struct ContainerInfo {
  ContainerId id;
  const NodeName* node = nullptr;
  std::string user;
  Resources size;
  AskKey key;
  bool is_master = false;
  Time created;
  std::string label;                       // Its node's.
  int32_t version = 0;                     // How often it has been resized.
  Standing standing = Standing::kClaimed;  // Of its user.
};

// A container's time on its node. It is small, as many are kept.
struct Stint {
  int64_t number = 0;  // These two are of its id.
  int32_t attempt = 0;
  int32_t exit_status = 0;
  const NodeName* node = nullptr;
  Time start;
  Time end;  // Time() while it lasts.
  int32_t memory_mb = 0;
  int32_t vcores = 0;
};

struct GrantedContainer : ContainerInfo {
  Time start_by;
  bool needs_node_token = false;  // The AM has no current token for this node.
};

// An AM's wish to change a container.
struct Resize {
  enum class Kind { kIncrease, kDecrease, kPromote, kDemote };  // Numbered as on the wire.

  ContainerId id;
  int32_t version = 0;
  Kind kind = Kind::kIncrease;
  Resources size;
};

struct RefusedResize {
  Resize request;
  std::string reason;    // Clients match Hadoop's words.
  int32_t version = -1;  // That the container has.
};

struct ResizedContainer : GrantedContainer {
  Resize::Kind kind = Resize::Kind::kIncrease;
};

struct Label {
  std::string name;
  bool exclusive = true;  // Otherwise tasks with no label may borrow its nodes.
};

struct EndedContainer {
  ContainerId id;
  ContainerExit exit;
  const NodeName* node = nullptr;  // If one has had it.
};

// What a node says of one container.
struct ContainerNews {
  struct Grant {
    Resources size;
    AskKey key;
    Time created;
    int32_t version = 0;
  };

  ContainerId id;
  std::optional<ContainerExit> exit;  // Unset while it runs.
  std::optional<Grant> grant;         // Of one that runs, when its node joins.
};

struct NodeReport {
  NodeId id;
  std::string http_address;
  std::string rack;
  NodeState state = NodeState::kRunning;
  Resources capacity;
  Resources used;
  int containers = 0;
  Time last_heard;
  std::string label;
  std::string reason;      // Why it takes no work.
  Time deadline = kNever;  // Of its drain.
  int shuffles = 0;        // Live applications whose output its drain waits for.
};

// What the core needs done. Each is for the driver to carry out, in order.
namespace effect {

struct StartContainer {
  ContainerInfo container;
  Launch launch;
  Time submit_time;
};

struct ResizeContainer {
  ContainerInfo container;
};

struct StopContainer {
  NodeId node;
  ContainerId container;
  std::string reason;
  bool at_once = false;  // With SIGKILL, and no SIGTERM first.
};

// Its AM has heard of its end, so the node need not report that to a later ResourceManager.
struct ForgetContainer {
  const NodeName* node = nullptr;
  ContainerId container;
};

// The node may now drop what it keeps for the application.
struct FinishApplication {
  NodeId node;
  ApplicationId application;
};

struct ApplicationChanged {
  ApplicationId application;
  ApplicationState state;
  std::string diagnostics;
};

// Follows Masters::AwaitNews().
struct WakeMaster {
  AttemptId attempt;
};

struct NodeLost {
  NodeId node;
};

// It is no longer part of the cluster, and must shut down.
struct DismissNode {
  NodeId node;
  std::string reason;
};

// Applications wait for each other's room.
struct Standstill {
  std::string text;
  bool broken = false;  // One of them has been requeued.
};

// For the operator's log.
struct Notice {
  std::string text;
};

}  // namespace effect

using Effect = std::variant<effect::StartContainer, effect::ResizeContainer, effect::StopContainer,
                            effect::ForgetContainer, effect::FinishApplication,
                            effect::ApplicationChanged, effect::WakeMaster, effect::NodeLost,
                            effect::DismissNode, effect::Standstill, effect::Notice>;

}  // namespace heddle::cluster
