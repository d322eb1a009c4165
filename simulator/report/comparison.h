// The runs of one workload under several sets of settings, as every report shows them.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "simulator/report/figures.h"
#include "simulator/simulation.h"

namespace heddle::simulator {

struct Run {
  Figures figures;
  // Of the jobs that did not finish, the first to end in each way.
  std::map<JobResult::End, JobResult> first_losses;
  std::vector<JobResult> jobs;  // Empty unless they were to be kept.
};

// How one run went, for drawing.
struct Course {
  uint64_t seed = 0;
  Outcome outcome;  // Without its jobs.
};

// One figure over several seeds.
struct Spread {
  double mean = 0;
  double min = 0;
  double max = 0;
  double deviation = 0;  // The sample's standard deviation. 0 for one seed.
};

struct Variant {
  // Keeps what reports need of `outcome`. The order of the calls makes no difference.
  void Record(uint64_t seed, Outcome outcome, bool keep_jobs);

  // Nothing unless every run has the figure, so that a lucky seed hides no deadlock.
  std::optional<Spread> Over(FigureField field) const;
  Figure Mean(FigureField field) const;

  int Deadlocks() const;  // How many runs had one.

  // The mean number of jobs that were refused or failed.
  double Lost() const { return *Mean(&Figures::refused) + *Mean(&Figures::failed); }

  // In the lowest seed that has one. Null if no job ended so.
  const JobResult* FirstLoss(JobResult::End end) const;

  std::string name;
  std::vector<std::pair<std::string, std::string>> settings;  // Those that it overrides.
  std::map<uint64_t, Run> runs;                               // By seed.
  std::optional<Course> course;  // Of the lowest seed that deadlocked, or else the lowest of all.
};

// Reports need at least one variant, and the same seeds, at least one, in each.
struct Comparison {
  size_t seeds() const { return variants.front().runs.size(); }

  std::string workload;
  int64_t nodes = 0;
  std::string capacity;  // Of all nodes together, in words.
  std::vector<Variant> variants;
};

}  // namespace heddle::simulator
