// The job traces that Hadoop's Rumen makes from MapReduce's history files.

#include <algorithm>
#include <optional>

#include "simulator/input/traces/reader.h"

namespace heddle::simulator {
namespace {

// The job's own settings. They may hold -1 or a ${variable}, and then the default stands.
std::optional<double> Property(const Value& job, std::string_view key, const Scale& scale) {
  const Value* properties = job.Find("jobProperties");
  const Value* value = properties == nullptr ? nullptr : properties->Find(key);
  if (value == nullptr) return std::nullopt;
  const Result<double> number = NumberOf(*value, scale);
  return number.ok() ? std::optional(*number) : std::nullopt;
}

Resources SizeOf(const Value& job, std::string_view memory_key, std::string_view vcores_key,
                 double default_mb) {
  const Scale amount = Scale::Whole(1, ResourceTypes::kMaxAmount);
  return {As<int64_t>(Property(job, memory_key, amount).value_or(default_mb)),
          As<int64_t>(Property(job, vcores_key, amount).value_or(1))};
}

struct Run {
  Duration start{};
  Duration finish{};
};

// That of the attempt that succeeded, or else of the last one that ran.
Result<std::optional<Run>> RunOf(const Value& entry) {
  Fields task(entry);
  std::optional<Run> chosen;
  for (const Value& attempt : task.List("attempts")) {
    Fields fields(attempt);
    Run run;
    std::string result;
    fields.Read("startTime", Scale::EpochMilliseconds(), run.start);
    fields.Read("finishTime", Scale::EpochMilliseconds(), run.finish);
    fields.Read("result", result);
    RETURN_IF_ERROR(fields.status());
    if (run.start <= Duration() || run.finish < run.start) continue;
    chosen = run;
    if (result == "SUCCESS") break;
  }
  RETURN_IF_ERROR(task.status());
  return chosen;
}

class RumenReader : public TraceReader {
 public:
  explicit RumenReader(Doubts& doubts) : doubts_(doubts) {}

  Status Read(const Source& source, Draft& draft) override {
    return ForEachJsonObject(source, [&](const Value& object) { return ReadJob(object, draft); });
  }

 private:
  // Gives the time at which it ended. A task's time before `ready` was spent waiting for the stage
  // before, which the job's model does for itself.
  Result<Duration> ReadStage(Fields& fields, std::string_view kind, Duration ready, Job& job) {
    const Resources size = SizeOf(fields.table(), fmt::format("mapreduce.{}.memory.mb", kind),
                                  fmt::format("mapreduce.{}.cpu.vcores", kind), 1024);
    RecordedStage stage;
    Duration ended{};
    for (const Value& task : fields.List(fmt::format("{}Tasks", kind))) {
      ASSIGN_OR_RETURN(const std::optional<Run> run, RunOf(task));
      if (run) {
        const Duration time = run->finish - std::clamp(ready, run->start, run->finish);
        RETURN_IF_ERROR(stage.Add(size, time).In(task.Where()));
        ended = std::max(ended, run->finish);
      } else {
        doubts_.Add(task.Where(), "a task with no timed attempt is left out");
      }
    }
    stage.MoveTo(job);
    return ended;
  }

  Status ReadJob(const Value& object, Draft& draft) {
    Fields fields(object);
    Job job{.name = "job"};
    std::string id;
    fields.Require("submitTime");
    fields.Read("submitTime", Scale::EpochMilliseconds(), job.submit_at);
    fields.Read("jobName", job.name);
    fields.Read("jobID", id);
    fields.Read("user", job.user);
    fields.Read("queue", job.queue);
    RETURN_IF_ERROR(fields.status());
    // The last part of job_1369942127770_1205.
    if (!id.empty()) job.name += "-" + id.substr(id.rfind('_') + 1);
    job.master = SizeOf(object, "yarn.app.mapreduce.am.resource.mb",
                        "yarn.app.mapreduce.am.resource.cpu-vcores", 1536);
    job.slow_start =
        Property(object, "mapreduce.job.reduce.slowstart.completedmaps", Scale::Real(0, 1))
            .value_or(job.slow_start);
    ASSIGN_OR_RETURN(const Duration maps_ended, ReadStage(fields, "map", {}, job));
    RETURN_IF_ERROR(ReadStage(fields, "reduce", maps_ended, job).status());
    if (job.stages.empty() || job.submit_at < Duration()) {
      doubts_.Add(object.Where(), "a job with no submit time or no timed task is left out");
      return {};
    }
    return draft.AddJob(std::move(job)).In(object.Where());
  }

  Doubts& doubts_;
};

}  // namespace

std::unique_ptr<TraceReader> MakeRumenReader(Fields&, const Context& context) {
  return std::make_unique<RumenReader>(context.doubts);
}

}  // namespace heddle::simulator
