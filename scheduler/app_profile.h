// What is known of an application's needs: what it declares, and what it has been seen to do.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "common/ids.h"
#include "common/resources.h"
#include "common/time.h"

namespace heddle::scheduler {

// Tasks that are of no use until all of them run.
struct Gang {
  auto operator<=>(const Gang&) const = default;

  int count = 0;
  Resources size;
  int pool = 0;
};

using ChildNeed = std::array<Resources, 2>;  // An AM, and one task.

struct Profile {
  std::string type;
  std::string name;
  std::optional<Gang> gang;
  // Only a launcher has any: it waits for applications that it submits.
  std::vector<ChildNeed> child_needs;
  std::optional<ApplicationId> parent;  // The launcher that submitted it.
};

// The ended tasks of one priority and size.
struct TaskGroup {
  int32_t priority = 0;
  int64_t count = 0;
  double seconds = 0;  // Sums of the times for which they were held.
  double square_seconds = 0;
  Resources size;
  Time first_granted;
};

// Over all attempts, unless a field says otherwise.
struct TrackRecord {
  static constexpr size_t kMaxGroups = 16;

  void NoteEnded(int32_t priority, const Resources& size, Time granted, Time now);
  // Returns whether it is news: no size that it has asked for in `pool` is as large.
  bool NoteAsked(int pool, const Resources& size);

  // How long a task stays, weighted by time so that containers given back unused count for little.
  std::optional<double> task_seconds() const;

  Time last_active;           // When it last had a grant, lost a task or reported progress.
  double peak_mb = 0;         // The most that it has held and wanted at once, in tasks.
  Time launched_at = kNever;  // These three are of the last attempt's AM.
  Time registered_at = kNever;
  Time asked_at = kNever;
  absl::InlinedVector<TaskGroup, 1> ended;
  std::optional<Duration> startup;  // From launch to first ask, of the last AM that asked.
  Time first_launched_at = kNever;
  absl::InlinedVector<std::pair<int, Resources>, 1> sizes;  // With their pools.
};

}  // namespace heddle::scheduler
