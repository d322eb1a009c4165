// Google's cluster trace of 2011: task_events, and job_events for the names.

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

#include <absl/container/flat_hash_map.h>

#include "simulator/input/traces/reader.h"
#include "simulator/input/traces/rows.h"

namespace heddle::simulator {
namespace {

enum Event { kSubmit = 0, kSchedule = 1, kFinish = 4, kLast = 8 };

// The trace dates what came before it at 0, and what came after at the largest int64.
constexpr double kAfterTraceUs = 0x1p63;

// Only earliest and latest events are kept, so the order of the parts does not matter.
struct Task {
  double first_seen_us = kAfterTraceUs;
  double scheduled_us = 0;
  double finished_us = 0;
  // The requests when it was last scheduled, as parts of the largest machine.
  double cpu = 0;
  double memory = 0;
};

struct TracedJob {
  std::string where;
  std::string user;
  std::string logical_name;
  int priority = 0;
  absl::flat_hash_map<int, Task> tasks;
};

// Enough of a hash to tell it from the others when digits are ignored.
std::string LettersOf(std::string_view hash) {
  std::string letters;
  for (const unsigned char byte : hash) {
    if (std::isalpha(byte) && letters.size() < 10) letters.push_back(static_cast<char>(byte));
  }
  return letters;
}

class GoogleReader : public TraceReader {
 public:
  GoogleReader(Fields& options, const Context& context) : doubts_(context.doubts) {
    options.Read("machine_memory", Scale::Amount(context.types, 0), machine_[0]);
    options.Read("machine_vcores", Scale::Amount(context.types, 1), machine_[1]);
    options.Read("max_memory", Scale::Amount(context.types, 0), largest_[0]);
    options.Read("max_vcores", Scale::Amount(context.types, 1), largest_[1]);
  }

  Status Read(const Source& source, Draft&) override {
    const std::optional<Row> first = FirstRow(source);
    const bool of_jobs = first && first->cells.size() < kGoogleTaskColumns;
    const size_t columns = of_jobs ? kGoogleJobColumns : kGoogleTaskColumns;
    return ForEachRow(source, doubts_, [&](const Row& row) -> Status {
      if (!row.Has(columns)) {
        return Error(Code::kInvalid, "a row of {}_events has {} columns, not {}",
                     of_jobs ? "job" : "task", columns, row.cells.size());
      }
      ASSIGN_OR_RETURN(const double id, row.Number(2, "job ID", Scale::Whole(0, 0x1p53)));
      TracedJob& job = jobs_[As<int64_t>(id)];
      if (jobs_.size() > kMaxJobs || tasks_ > kMaxTasks) {
        return Error(Code::kInvalid, "a trace may have at most {} jobs and {} tasks", kMaxJobs,
                     kMaxTasks);
      }
      if (!of_jobs) return ReadTaskEvent(source, row, job);
      if (!row.cells[7].empty()) job.logical_name = LettersOf(row.cells[7]);
      return {};
    });
  }

  Status Finish(Draft& draft) override {
    if (tasks_ == 0) return Error(Code::kInvalid, "job_events give no jobs without task_events");
    for (const auto& [id, traced] : jobs_) RETURN_IF_ERROR(AddJob(id, traced, draft));
    return {};
  }

 private:
  Status ReadTaskEvent(const Source& source, const Row& row, TracedJob& job) {
    // These cells are empty where the trace lost them.
    const auto or_zero = [&](size_t column, std::string_view name, const Scale& scale) {
      return row.cells[column].empty() ? 0.0 : row.Number(column, name, scale);
    };
    ASSIGN_OR_RETURN(const double time_us, row.Number(0, "time", Scale::Whole(0, kAfterTraceUs)));
    ASSIGN_OR_RETURN(const double index, row.Number(3, "task", Scale::Whole(0, kMaxTasks)));
    ASSIGN_OR_RETURN(const double type, row.Number(5, "event", Scale::Whole(0, kLast)));
    ASSIGN_OR_RETURN(const double priority, or_zero(8, "priority", Scale::Whole(0, 11)));
    ASSIGN_OR_RETURN(const double cpu, or_zero(9, "CPU", Scale::Real(0, 1)));
    ASSIGN_OR_RETURN(const double memory, or_zero(10, "memory", Scale::Real(0, 1)));

    if (job.where.empty()) job.where = source.At(row.line);
    if (job.user.empty()) job.user = LettersOf(row.cells[6]);
    job.priority = std::max(job.priority, As<int>(priority));
    const auto [entry, is_new] = job.tasks.try_emplace(As<int>(index));
    tasks_ += is_new ? 1 : 0;
    if (time_us == 0 || time_us == kAfterTraceUs) return {};

    Task& task = entry->second;
    const int event = As<int>(type);
    if (event == kSubmit || event == kSchedule) {
      task.first_seen_us = std::min(task.first_seen_us, time_us);
    }
    if (event == kSchedule && time_us > task.scheduled_us) {
      task.scheduled_us = time_us;
      task.cpu = cpu;
      task.memory = memory;
    }
    if (event == kFinish) task.finished_us = std::max(task.finished_us, time_us);
    return {};
  }

  Resources SizeOf(const Task& task) const {
    const auto amount = [](double part, int64_t whole) {
      return std::max<int64_t>(1, As<int64_t>(std::ceil(part * static_cast<double>(whole))));
    };
    return {amount(task.memory, machine_.memory_mb()), amount(task.cpu, machine_.vcores())};
  }

  Status AddJob(int64_t id, const TracedJob& traced, Draft& draft) {
    std::vector<std::pair<int, Task>> tasks(traced.tasks.begin(), traced.tasks.end());
    std::ranges::sort(tasks, {}, &std::pair<int, Task>::first);
    RecordedStage stage;
    double arrival_us = kAfterTraceUs;
    for (const auto& [index, task] : tasks) {
      if (task.scheduled_us == 0 || task.finished_us < task.scheduled_us) {
        doubts_.Add(traced.where,
                    "a task that does not both start and finish in these parts is left out");
        continue;
      }
      const Resources size = SizeOf(task);
      if (!size.FitsIn(largest_)) {
        doubts_.Add(traced.where, "a task is cut down to max_memory or max_vcores");
      }
      const auto time = As<Duration>((task.finished_us - task.scheduled_us) / 1000);
      RETURN_IF_ERROR(stage.Add(Min(size, largest_), time).In(traced.where));
      arrival_us = std::min(arrival_us, task.first_seen_us);
    }

    Job job{.priority = traced.priority, .submit_at = As<Duration>(arrival_us / 1000)};
    if (!traced.user.empty()) job.user = traced.user;
    job.name =
        fmt::format("{}-{}", traced.logical_name.empty() ? job.user : traced.logical_name, id);
    stage.MoveTo(job);
    return job.stages.empty() ? Status() : draft.AddJob(std::move(job));
  }

  Doubts& doubts_;
  Resources machine_{32768, 32};
  Resources largest_{8192, 4};  // YARN's default for a container.
  std::map<int64_t, TracedJob> jobs_;
  int64_t tasks_ = 0;
};

}  // namespace

std::unique_ptr<TraceReader> MakeGoogleReader(Fields& options, const Context& context) {
  return std::make_unique<GoogleReader>(options, context);
}

}  // namespace heddle::simulator
