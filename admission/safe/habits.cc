#include "admission/safe/habits.h"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace heddle::admission {
namespace {

using scheduler::App;

constexpr double kWeightOfLatest = 0.25;
constexpr double kRampUpGrowth = 1.5;

void Blend(std::optional<double>& average, double latest) {
  average = average.value_or(latest) * (1 - kWeightOfLatest) + latest * kWeightOfLatest;
}

// "daily 2027-01-02 3fa9" is "daily  ".
std::string WithoutNumbers(std::string_view name) {
  std::string kept;
  const auto is_part = [](unsigned char byte) { return std::isxdigit(byte) != 0 || byte == '-'; };
  const auto is_digit = [](unsigned char byte) { return std::isdigit(byte) != 0; };
  while (!name.empty()) {
    const size_t length = std::ranges::find_if_not(name, is_part) - name.begin();
    const std::string_view run = name.substr(0, std::max<size_t>(length, 1));
    if (std::ranges::none_of(run, is_digit)) kept += run;
    name.remove_prefix(run.size());
  }
  return kept;
}

std::optional<Resources> LargestTask(const App& app) {
  if (app.record.sizes.empty()) return std::nullopt;
  return std::ranges::max(app.record.sizes, {}, [](const auto& each) { return each.second; })
      .second;
}

}  // namespace

Habits::Names& Habits::NamesOf(const App& app) const {
  const auto [entry, is_new] = names_.try_emplace(&app);
  if (is_new) {
    const std::string family = app.user + '\n' + app.profile.type;
    const std::hash<std::string> hash;
    entry->second = {hash(family + '\n' + WithoutNumbers(app.profile.name)), hash(family)};
  }
  return entry->second;
}

template <typename Change>
void Habits::Update(const App& app, Time now, Change change) {
  change(all_);
  const Names& names = NamesOf(app);
  for (const size_t name : {names.family, names.job}) {
    change(habits_[name]);
    by_age_.Renew(name, now);
  }
  while (habits_.size() > kMaxKinds) habits_.erase(by_age_.PopExpired(now).value_or(0));
}

void Habits::LearnStart(const App& app, Time now) {
  const scheduler::TrackRecord& record = app.record;
  NamesOf(app).first_mb = record.peak_mb;
  Update(app, now, [&](Habit& habit) {
    Blend(habit.first_mb, record.peak_mb);
    if (!record.startup) return;
    Blend(habit.startup_seconds, Seconds(*record.startup));
    habit.task = LargestTask(app);
  });
}

void Habits::LearnEnd(const App& app, Time now) {
  const scheduler::TrackRecord& record = app.record;
  if (const std::optional<double> task_seconds = record.task_seconds();
      task_seconds && record.launched_at != kNever) {
    const double first_mb = NamesOf(app).first_mb;
    Update(app, now, [&](Habit& habit) {
      Blend(habit.task_seconds, *task_seconds);
      Blend(habit.log_lifetime, std::log1p(Seconds(now - record.launched_at)));
      if (first_mb > 0) Blend(habit.growth, record.peak_mb / first_mb);
      habit.task = LargestTask(app);
    });
  }
  names_.erase(&app);
}

Expectation Habits::Of(const App& app) const {
  Expectation expected;
  const auto take = [&expected](const Habit& habit) {
    if (habit.startup_seconds) expected.startup_seconds = habit.startup_seconds;
    if (habit.task_seconds) expected.task_seconds = habit.task_seconds;
    if (habit.log_lifetime) expected.lifetime_seconds = std::expm1(*habit.log_lifetime);
    if (habit.growth) expected.may_ramp_up = *habit.growth > kRampUpGrowth;
    if (!habit.first_mb) return;
    expected.demand_mb = *habit.first_mb * habit.growth.value_or(1);
    expected.task = habit.task;
  };
  take(all_);
  const Names& names = NamesOf(app);
  for (const size_t name : {names.family, names.job}) {
    const auto habit = habits_.find(name);
    expected.is_own = habit != habits_.end();
    expected.has_finished = expected.is_own && habit->second.log_lifetime;
    if (expected.is_own) take(habit->second);
  }
  expected.job = names.job;
  return expected;
}

}  // namespace heddle::admission
