#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/resource_types.h"
#include "scheduler/scheduler.h"

namespace heddle::admission {

// Applications that each wait for room which only the end of another of them, or their own, would
// free.
struct Standstill {
  struct Member {
    const scheduler::App* app = nullptr;
    // It holds tasks that may be at work. It is only suspected of waiting for more.
    bool may_be_working = false;
    // Starting it again, later, could let something finish.
    bool requeue_helps = false;
  };

  // Names the applications and what they lack.
  std::string Describe(const ResourceTypes& types) const;
  bool is_certain() const;

  std::vector<Member> members;  // Oldest first.
  scheduler::WaitReason lack;   // What the first that could finish alone waits for, and where.
};

// Its AM, and a task as large as any that it has asked for.
scheduler::ChildNeed NeedOfChild(const scheduler::App& child);

// Works out, from who holds and who waits, who could never go on even if all others ended.
//
// An application can only wait if it asks for tasks and has none, if its declared gang is
// incomplete, or if it is a launcher and has children. One that has tasks and asks for more is
// suspected once it has shown no activity for `quiet`. All others are taken to end by themselves.
std::optional<Standstill> FindStandstill(const scheduler::Scheduler& scheduler, Time now,
                                         Duration quiet);

}  // namespace heddle::admission
