#include "simulator/input/job_blocks.h"

#include <array>
#include <limits>
#include <map>

namespace heddle::simulator {
namespace {

using Model = Job::Model;

constexpr int kMaxGenerations = 8;
constexpr size_t kMaxStages = 100;
constexpr double kMaxInt = std::numeric_limits<int>::max();

// In the order of Job::Model.
constexpr std::array<std::string_view, 4> kModels = {"mapreduce", "spark", "gang", "launcher"};
constexpr std::array<std::string_view, 2> kArrivals = {"even", "poisson"};

struct Copies {
  int count = 1;
  Duration at{};
  Duration every{};
};

// One of [[jobs]], or of a launcher's children, with nothing drawn yet.
struct Block {
  const Value* table = nullptr;
  Job fixed{.name = "job"};
  Recipe<Job> job;
  Recipe<Copies> copies;
  Recipe<Copies> gap;
  bool poisson = false;
  std::vector<Recipe<Stage>> stages;
  std::vector<Block> children;
};

Result<Recipe<Stage>> ReadStage(const Value& table, const ResourceTypes& types) {
  Fields fields(table);
  Recipe<Stage> stage;
  fields.Require("time");
  stage.Read(fields, "tasks", Scale::Whole(1, kMaxTasksInStage), &Stage::count);
  stage.Read(fields, "size", types, &Stage::size);
  stage.Read(fields, "time", Scale::Seconds(), &Stage::mean);
  stage.Read(fields, "spread", Scale::Real(0, 100), &Stage::spread);
  RETURN_IF_ERROR(fields.Finish());
  return stage;
}

// A key that its model would ignore is a mistake.
void CheckModel(Fields& fields, Model model) {
  const std::string why = fmt::format("a {} job has none", kModels[static_cast<size_t>(model)]);
  const auto only_if = [&](bool applies, std::string_view key) {
    if (!applies) fields.Forbid(key, why);
  };
  only_if(model == Model::kMapReduce, "slow_start");
  only_if(model == Model::kSpark, "executors");
  only_if(model == Model::kSpark, "dynamic");
  only_if(model == Model::kGang || model == Model::kLauncher, "declared");
  only_if(model == Model::kLauncher, "children");
  only_if(model != Model::kLauncher, "stages");

  const std::string_view work = model == Model::kLauncher ? "children" : "stages";
  fields.Require(work);
  if (fields.List(work).empty()) fields.Forbid(work, "the list is empty");
  const size_t most = model == Model::kGang ? 1 : kMaxStages;
  if (fields.List("stages").size() > most) {
    fields.Forbid("stages", fmt::format("this job may have at most {}", most));
  }
}

Result<Block> ReadBlock(const Value& table, const ResourceTypes& types, int generation) {
  if (generation > kMaxGenerations) {
    return table.Fault(fmt::format("launchers may be at most {} deep", kMaxGenerations));
  }
  Fields fields(table);
  Block block{.table = &table};
  fields.Read("name", block.fixed.name);
  block.copies.Read(fields, "count", Scale::Whole(generation > 0 ? 1 : 0, kMaxJobs),
                    &Copies::count);
  block.copies.Read(fields, "at", Scale::Seconds(), &Copies::at);
  block.gap.Read(fields, "every", Scale::Seconds(), &Copies::every);
  block.poisson = fields.Choose("arrivals", kArrivals) == 1;
  if (generation > 0) {
    for (const char* key : {"at", "every", "arrivals"}) {
      fields.Forbid(key, "a launcher submits its children at once");
    }
  }
  if (block.poisson) fields.Require("every");

  block.fixed.model = static_cast<Model>(fields.Choose("model", kModels));
  block.job = ReadCommonJobKeys(fields, types);
  block.job.Read(fields, "slow_start", Scale::Real(0, 1), &Job::slow_start);
  block.job.Read(fields, "executors", Scale::Whole(1, kMaxTasksInStage), &Job::executors);
  fields.Read("dynamic", block.fixed.dynamic);
  fields.Read("declared", block.fixed.declared);
  CheckModel(fields, block.fixed.model);
  RETURN_IF_ERROR(fields.Finish());

  for (const Value& stage : fields.List("stages")) {
    ASSIGN_OR_RETURN(block.stages.emplace_back(), ReadStage(stage, types));
  }
  for (const Value& child : fields.List("children")) {
    ASSIGN_OR_RETURN(block.children.emplace_back(), ReadBlock(child, types, generation + 1));
  }
  return block;
}

// Makes the jobs of one file's blocks.
class Copier {
 public:
  Copier(uint64_t seed, Draft& draft) : seed_(seed), draft_(draft) {}

  Status AddCopies(const Block& block) {
    // Named, not numbered, so that adding a block changes no other. Arrivals have a stream apart,
    // so that a change to the jobs leaves them alone too.
    const std::string stream = fmt::format("{} {}", block.fixed.name, blocks_[block.fixed.name]++);
    Random of_jobs(seed_, "jobs " + stream);
    Random of_arrivals(seed_, "arrivals " + stream);

    const Copies copies = block.copies.Apply({}, of_arrivals);
    auto at_ms = static_cast<double>(copies.at.count());
    for (int i = 0; i < copies.count; ++i) {
      ASSIGN_OR_RETURN(Job job, Copy(block, Job(), of_jobs));
      const Result<Duration> arrival = ArrivalAt(at_ms);
      if (!arrival.ok()) return block.table->Fault(arrival.status().message());
      job.submit_at = *arrival;
      RETURN_IF_ERROR(draft_.AddJob(std::move(job)).In(block.table->Where()));
      const auto gap_ms = static_cast<double>(block.gap.Apply({}, of_arrivals).every.count());
      at_ms += block.poisson ? gap_ms * of_arrivals.Exponential() : gap_ms;
    }
    return {};
  }

 private:
  Result<Job> Copy(const Block& block, const Job& parent, Random& random) {
    Job job = block.fixed;
    job.name += fmt::format("-{}", ++copies_[job.name]);
    job.user = parent.user;
    job.queue = parent.queue;
    job = block.job.Apply(std::move(job), random);
    for (const Recipe<Stage>& stage : block.stages) job.stages.push_back(stage.Apply({}, random));
    for (const Block& children : block.children) {
      for (int left = children.copies.Apply({}, random).count; left > 0; --left) {
        ASSIGN_OR_RETURN(Job child, Copy(children, job, random));
        RETURN_IF_ERROR(draft_.Count(child).In(children.table->Where()));
        job.children.push_back(std::move(child));
      }
    }
    return job;
  }

  uint64_t seed_;
  Draft& draft_;
  // How many of each name there have been.
  std::map<std::string, int> blocks_;
  std::map<std::string, int> copies_;
};

}  // namespace

Recipe<Job> ReadCommonJobKeys(Fields& fields, const ResourceTypes& types) {
  Recipe<Job> job;
  job.Read(fields, "user", &Job::user);
  job.Read(fields, "queue", &Job::queue);
  job.Read(fields, "label", &Job::label);
  job.Read(fields, "priority", Scale::Whole(-kMaxInt, kMaxInt), &Job::priority);
  job.Read(fields, "max_attempts", Scale::Whole(0, kMaxInt), &Job::max_attempts);
  job.Read(fields, "start_within", Scale::Seconds(), &Job::start_within);
  job.Read(fields, "master", types, &Job::master);
  job.Read(fields, "startup", Scale::Seconds(), &Job::startup);
  job.Read(fields, "poll", Scale::Seconds(), &Job::poll);
  job.Read(fields, "launch", Scale::Seconds(), &Job::launch);
  job.Read(fields, "wind_down", Scale::Seconds(), &Job::wind_down);
  return job;
}

Status ReadJobBlocks(std::span<const Value> blocks, const Context& context, Draft& draft) {
  Copier copier(context.seed, draft);
  for (const Value& table : blocks) {
    ASSIGN_OR_RETURN(const Block block, ReadBlock(table, context.types, 0));
    RETURN_IF_ERROR(copier.AddCopies(block));
  }
  return {};
}

Result<Duration> ArrivalAt(double ms) {
  if (ms <= kMaxTime.count()) return As<Duration>(ms);
  return Error(Code::kInvalid, "a job would arrive more than {} days after the start",
               std::chrono::floor<std::chrono::days>(kMaxTime).count());
}

}  // namespace heddle::simulator
