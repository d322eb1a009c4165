// Where containers would land if they were asked for now, or what they lack.

#pragma once

#include <string>
#include <vector>

#include "cluster/state.h"

namespace heddle::cluster {

struct PlanRequest {
  static constexpr int kMaxCount = 100'000;

  User user;
  std::string queue;  // As a submission would name it.
  std::string label;
  Resources size;
  int count = 1;
};

struct Plan {
  std::string queue;
  Resources size;       // Rounded.
  std::string refusal;  // If set, the request would be turned down rather than wait.
  std::vector<std::pair<NodeId, int>> placements;  // What could start at once, in order.
  std::vector<std::string> obstacles;              // To the rest, in words.
  int nodes = 0;                                   // That it could use.
  int closed_nodes = 0;
  Resources short_nodes;  // For each type, how many nodes lack it for the next container.
  int waiting_ahead = 0;  // Applications in its queue that have yet to start.
};

// Fails only if the request is malformed, or belongs in no queue. It changes nothing, though it
// makes an on-demand queue for a moment.
Result<Plan> MakePlan(State& state, const PlanRequest& request);

}  // namespace heddle::cluster
