// What is measured of a run.

#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "simulator/simulation.h"

namespace heddle::simulator {

// Unset where a run has no such figure.
using Figure = std::optional<double>;

struct Figures {
  static Figures Of(const Outcome& outcome);

  // A run that left jobs unfinished has none of this group: the few that got through would make it
  // look good. But for the makespan, they are of the jobs that finished.
  Figure makespan_s;
  Figure mean_job_s;
  Figure min_job_s;
  Figure p25_job_s;
  Figure median_job_s;
  Figure p75_job_s;
  Figure p99_job_s;
  Figure max_job_s;
  Figure mean_wait_s;  // For the AM.
  Figure fairness;     // Jain's index of the slowdowns.

  // Means from the first submission on. They add up to 1.
  Figure master_room;
  Figure task_room;
  Figure idle_room;

  Figure deadlock_at_s;
  Figure finished;
  Figure refused;
  Figure failed;
  Figure unfinished;
  Figure standstills;
  Figure standstills_broken;
  Figure containers;
};

using FigureField = Figure Figures::*;

struct NamedFigure {
  std::string_view name;  // In JSON and CSV.
  FigureField field;
};

inline constexpr auto kFigures = std::to_array<NamedFigure>({
    {"makespan_s", &Figures::makespan_s},
    {"mean_job_s", &Figures::mean_job_s},
    {"min_job_s", &Figures::min_job_s},
    {"p25_job_s", &Figures::p25_job_s},
    {"median_job_s", &Figures::median_job_s},
    {"p75_job_s", &Figures::p75_job_s},
    {"p99_job_s", &Figures::p99_job_s},
    {"max_job_s", &Figures::max_job_s},
    {"mean_wait_s", &Figures::mean_wait_s},
    {"fairness", &Figures::fairness},
    {"master_room", &Figures::master_room},
    {"task_room", &Figures::task_room},
    {"idle_room", &Figures::idle_room},
    {"deadlock_at_s", &Figures::deadlock_at_s},
    {"finished", &Figures::finished},
    {"refused", &Figures::refused},
    {"failed", &Figures::failed},
    {"unfinished", &Figures::unfinished},
    {"standstills", &Figures::standstills},
    {"standstills_broken", &Figures::standstills_broken},
    {"containers", &Figures::containers},
});

// When a deadlock began. Jobs outside the standstill may have come and gone since.
double OnsetSeconds(const Outcome& deadlocked);

// The standstill that a run ended in. Null if it did not deadlock, or if none was reported.
const Jam* FinalJam(const Outcome& outcome);

// Without the digits that are only noise, for JSON and CSV.
double Rounded(double figure);

}  // namespace heddle::simulator
