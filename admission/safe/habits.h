#pragma once

#include <chrono>
#include <optional>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "common/expiry_list.h"
#include "scheduler/queues/queue.h"

namespace heddle::admission {

// What is expected of an application that has not asked yet. Each is unset until a run has shown
// it.
struct Expectation {
  std::optional<double> startup_seconds;  // From its AM's launch to its first ask.
  std::optional<double> demand_mb;        // The most that its tasks will want at once.
  std::optional<double> task_seconds;
  std::optional<double> lifetime_seconds;  // A geometric mean, as a few runs take far longer.
  size_t job = 0;                          // The same for all runs of one job.
  bool has_finished = false;               // A run of this very job has.
  std::optional<Resources> task;           // The size of the last run's largest.
  bool may_ramp_up = true;                 // It may soon want much more than it first asks for.
  bool is_own = false;                     // `task` comes from runs of this very job.
};

// Learns from earlier runs. An application takes after those of its user with its type and name,
// numbers aside; failing those, after that user's of its type; failing those, after all.
class Habits {
 public:
  static constexpr size_t kMaxKinds = 10'000;

  // It has asked for the first time, or has gone so long without that it is taken to want nothing.
  void LearnStart(const scheduler::App& app, Time now);
  // Call it for every application that Of() was asked about.
  void LearnEnd(const scheduler::App& app, Time now);

  Expectation Of(const scheduler::App& app) const;

 private:
  // Moving averages.
  struct Habit {
    std::optional<double> startup_seconds;
    std::optional<double> first_mb;
    std::optional<double> growth;  // The peak of demand, over the first ask.
    std::optional<double> task_seconds;
    std::optional<double> log_lifetime;
    std::optional<Resources> task;
  };

  struct Names {
    size_t job = 0;
    size_t family = 0;
    double first_mb = 0;
  };

  Names& NamesOf(const scheduler::App& app) const;
  template <typename Change>
  void Update(const scheduler::App& app, Time now, Change change);

  Habit all_;
  absl::flat_hash_map<size_t, Habit> habits_;  // By the hash of the names.
  ExpiryList<size_t> by_age_{Duration()};
  mutable absl::flat_hash_map<const scheduler::App*, Names> names_;
};

}  // namespace heddle::admission
