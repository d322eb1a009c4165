#pragma once

#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "scheduler/placement/placer.h"
#include "scheduler/queues/run_limits.h"

namespace heddle::scheduler {

// Says why an application waits.
class Diagnosis {
 public:
  Diagnosis(const QueueTree& queues, const NodeIndex& nodes, const MasterLines& lines,
            const RunLimits& run_limits, const Placer& placer, const Time& now)
      : queues_(queues),
        nodes_(nodes),
        lines_(lines),
        run_limits_(run_limits),
        placer_(placer),
        now_(now) {}

  // What holds back its first ask. Nothing if it wants nothing.
  std::optional<WaitReason> Why(const App& app) const;

  // Call it when a container comes or goes.
  void NoteChange() { changed_ = true; }

 private:
  WaitReason Cause(const AppSeat& seat, const AskTable::Group& group) const;
  std::optional<WaitReason> LimitOn(const AppSeat& seat, const AskTable::Group& group) const;
  WaitReason LackOfPlace(const AppSeat& seat, const AskTable::Group& group) const;
  const std::vector<WaitReason::Holder>& Holders(const WaitReason& reason, const Pool& pool) const;

  const QueueTree& queues_;
  const NodeIndex& nodes_;
  const MasterLines& lines_;
  const RunLimits& run_limits_;
  const Placer& placer_;
  const Time& now_;

  // Finding the largest holders takes a look at every application beneath the limit, and all who
  // wait ask for them. By queue, user and pool.
  mutable absl::flat_hash_map<std::tuple<std::string, std::string, int>,
                              std::vector<WaitReason::Holder>>
      holders_;
  mutable Time holders_found_at_;
  mutable bool changed_ = false;
};

}  // namespace heddle::scheduler
