#include "simulator/submission.h"

#include <array>

namespace heddle::simulator {
namespace {

std::string Spell(const Resources& size, const ResourceTypes& types) {
  std::string text = fmt::format("{}:{}", size.memory_mb(), size.vcores());
  for (int type = 2; type < types.size(); ++type) {
    if (size[type] > 0) text += fmt::format(":{}={}", types[type].name, size[type]);
  }
  return text;
}

std::string LauncherTag(const Job& job, const ResourceTypes& types) {
  Resources master;
  Resources task;
  for (const Job& child : job.children) {
    master = Max(master, child.master);
    for (const Stage& stage : child.stages) task = Max(task, stage.size);
  }
  return fmt::format("heddle.launcher={}+{}", Spell(master, types), Spell(task, types));
}

}  // namespace

cluster::Submission SubmissionOf(const Job& job, const std::optional<ApplicationId>& parent,
                                 const ResourceTypes& types) {
  constexpr std::array kTypes = {"MAPREDUCE", "SPARK", "GANG", "LAUNCHER"};
  cluster::Submission submission{.user = {job.user},
                                 .name = job.name,
                                 .type = kTypes.at(static_cast<size_t>(job.model)),
                                 .queue = job.queue,
                                 .label = job.label,
                                 .max_attempts = job.max_attempts,
                                 .master_asks = {{.size = job.master}}};
  if (job.priority != 0) submission.priority = job.priority;
  std::set<std::string>& tags = submission.tags;
  if (parent) tags.insert(fmt::format("heddle.parent={}", *parent));
  if (job.start_within) {
    tags.insert(fmt::format("heddle.start-within={}ms", job.start_within->count()));
  }
  if (job.declared && job.model == Job::Model::kLauncher) tags.insert(LauncherTag(job, types));
  if (job.declared && job.model == Job::Model::kGang && !job.stages.empty()) {
    const Stage& workers = job.stages[0];
    tags.insert(fmt::format("heddle.gang={}x{}", workers.count, Spell(workers.size, types)));
  }
  return submission;
}

}  // namespace heddle::simulator
