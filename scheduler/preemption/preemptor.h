#pragma once

#include <cstdint>

#include "scheduler/placement/holds.h"
#include "scheduler/placement/placer.h"
#include "scheduler/queues/ranking.h"

namespace heddle::scheduler {

// Finds the starved, and makes holds for them whose victims are killed after a grace period. It
// works in rounds, and only while something waits.
class Preemptor {
 public:
  Preemptor(const QueueTree& queues, const NodeIndex& nodes, const Ranking& ranking,
            const Placer& placer, Holds& holds, const Time& now)
      : queues_(queues),
        nodes_(nodes),
        ranking_(ranking),
        placer_(placer),
        holds_(holds),
        now_(now) {}

  // Call it when nothing more can be granted. Returns whether a round was due.
  bool RunIfDue();
  Time next_deadline() const;

 private:
  class Round;

  const QueueTree& queues_;
  const NodeIndex& nodes_;
  const Ranking& ranking_;
  const Placer& placer_;
  Holds& holds_;
  const Time& now_;
  Time next_round_;
  size_t cursor_ = 0;  // Where the search among the nodes goes on.
};

}  // namespace heddle::scheduler
