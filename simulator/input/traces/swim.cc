// SWIM gives only each job's arrival and bytes, so its tasks are modelled.

#include <algorithm>
#include <cmath>

#include "common/text.h"
#include "simulator/input/generators.h"
#include "simulator/input/traces/reader.h"
#include "simulator/input/traces/rows.h"

namespace heddle::simulator {
namespace {

constexpr double kMib = 1 << 20;

struct Model {
  double block_bytes = 128 * kMib;
  double reducer_bytes = 1024 * kMib;
  int max_reducers = 999;
  double bytes_per_second = 8 * kMib;
  Duration overhead = std::chrono::seconds(2);
  double spread = 0.2;
  double slow_start = Job().slow_start;
  Resources map_size = Stage().size;
  Resources reduce_size = Stage().size;

  // `bytes` shared evenly among tasks of at most `bytes_each`, unless that takes over `max_tasks`.
  Stage Share(double bytes, double bytes_each, int max_tasks, const Resources& size) const {
    const double tasks = std::clamp<double>(std::ceil(bytes / bytes_each), 1, max_tasks);
    const double work_ms =
        std::min<double>(1000 * bytes / tasks / bytes_per_second, kMaxTime.count());
    return {.size = size,
            .count = As<int>(tasks),
            .mean = overhead + As<Duration>(work_ms),
            .spread = spread};
  }
};

class SwimReader : public TraceReader {
 public:
  SwimReader(Fields& options, const Context& context)
      : doubts_(context.doubts), random_(context.seed, "swim") {
    model_.Read(options, "block", Scale::Bytes(), &Model::block_bytes);
    model_.Read(options, "per_reducer", Scale::Bytes(), &Model::reducer_bytes);
    model_.Read(options, "max_reducers", Scale::Whole(1, kMaxTasksInStage), &Model::max_reducers);
    model_.Read(options, "rate", Scale::Bytes(), &Model::bytes_per_second);
    model_.Read(options, "overhead", Scale::Seconds(), &Model::overhead);
    model_.Read(options, "spread", Scale::Real(0, 100), &Model::spread);
    model_.Read(options, "slow_start", Scale::Real(0, 1), &Model::slow_start);
    model_.Read(options, "map_size", context.types, &Model::map_size);
    model_.Read(options, "reduce_size", context.types, &Model::reduce_size);
  }

  Status Read(const Source& source, Draft& draft) override {
    return ForEachRow(source, doubts_, [&](const Row& row) { return ReadJob(row, draft); });
  }

 private:
  Status ReadJob(const Row& row, Draft& draft) {
    if (!row.Has(kSwimColumns)) {
      return Error(Code::kInvalid, "a row of SWIM has {} columns, not {}", kSwimColumns,
                   row.cells.size());
    }
    if (ToLower(row.cells[0]) == "total") return Error(Code::kInvalid, "a row of totals is no job");
    const Scale seconds = Scale::Real(0, kMaxTime / std::chrono::seconds(1));
    const Scale bytes = Scale::Whole(0, 1e18);
    ASSIGN_OR_RETURN(const double submitted, row.Number(1, "submit time", seconds));
    RETURN_IF_ERROR(row.Number(2, "gap", seconds).status());
    ASSIGN_OR_RETURN(const double input, row.Number(3, "input bytes", bytes));
    ASSIGN_OR_RETURN(const double shuffle, row.Number(4, "shuffle bytes", bytes));
    ASSIGN_OR_RETURN(const double output, row.Number(5, "output bytes", bytes));

    const Model model = model_.Apply({}, random_);
    Job job{.name = std::string(row.cells[0]),
            .submit_at = As<Duration>(1000 * submitted),
            .slow_start = model.slow_start};
    // With no shuffle, the maps write the output themselves.
    const double mapped = shuffle > 0 ? input : std::max(input, output);
    job.stages.push_back(model.Share(mapped, model.block_bytes, kMaxTasksInStage, model.map_size));
    if (shuffle > 0) {
      job.stages.push_back(model.Share(shuffle + output, model.reducer_bytes, model.max_reducers,
                                       model.reduce_size));
    }
    return draft.AddJob(std::move(job));
  }

  Doubts& doubts_;
  Random random_;
  Recipe<Model> model_;
};

}  // namespace

std::unique_ptr<TraceReader> MakeSwimReader(Fields& options, const Context& context) {
  return std::make_unique<SwimReader>(options, context);
}

}  // namespace heddle::simulator
