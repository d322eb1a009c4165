// Figures as people read them. The terminal and the HTML page say the same through these.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "simulator/report/comparison.h"

namespace heddle::simulator {

struct TimeUnit {
  // The largest of which `span_s` is several.
  static TimeUnit For(double span_s);

  // One for a figure of all variants, so that they compare at a glance. It suits the least.
  static TimeUnit For(const std::vector<Variant>& variants, FigureField field);

  // "61.2 s", with at least three digits down to 1.
  std::string Format(double time_s) const;

  std::string_view name;
  double seconds = 1;
};

std::string FormatTime(double time_s);

// "3", or "2.5" for a mean.
std::string FormatCount(double count);

// "1 job", "2.5 jobs".
std::string Counted(double count, std::string_view noun);

// "finished", "refused", "failed" or "unfinished".
std::string_view Name(JobResult::End end);

// Why a variant has no makespan: "DEADLOCK at 12.0 s".
std::string WhyNoMakespan(const Variant& variant);

// "40 jobs on 4 nodes (32768 MB, 32 vcores), seed 1".
std::string Setting(const Comparison& comparison);

// A line for each way in which some of a variant's jobs did not finish, with the first reason.
std::vector<std::string> Losses(const Variant& variant);

}  // namespace heddle::simulator
