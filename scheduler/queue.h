// The members of the queue tree. Only QueueTree and Scheduler change them.

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/ids.h"
#include "common/resources.h"
#include "scheduler/ask_table.h"
#include "scheduler/node_index.h"
#include "scheduler/ranked_set.h"

namespace heddle::scheduler {

// A queue as a policy's file declares it.
struct QueueSpec {
  std::string name;
  double weight = 1;
  Resources maximum = Resources::Unlimited();
  bool is_parent = false;  // It holds queues, not applications.
  std::vector<QueueSpec> children;
};

struct Queue;

// What a queue and an application have in common: each competes with its siblings.
struct Member {
  Queue* parent = nullptr;
  int slot = 0;  // In parent->members.
  int64_t sequence = 0;
  Resources used;
  int64_t containers = 0;
};

struct Queue : Member {
  // What the maximums of this queue and of those above it still allow.
  Resources Room() const;

  std::string name;
  std::string path;  // "root.a.b".
  double weight = 1;
  Resources maximum;
  bool is_parent = false;
  std::map<std::string, std::unique_ptr<Queue>, std::less<>> children;
  RankedSet<Member, Demand> members;  // Queues if is_parent, else Apps.
};

// An application as the scheduler sees it. Its parent is a leaf queue.
struct App : Member {
  ApplicationId id;
  int priority = 0;  // Higher goes first.
  AskTable asks;
  Blacklist blacklist;
  bool wants_master = false;  // If so, `asks` is for its AM and nothing else.
};

}  // namespace heddle::scheduler
