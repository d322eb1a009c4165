// The input of Hadoop's Scheduler Load Simulator: jobs, racks of nodes, and a count of nodes.

#include <algorithm>
#include <array>

#include "common/text.h"
#include "simulator/input/traces/reader.h"

namespace heddle::simulator {
namespace {

constexpr std::array<std::string_view, 2> kTaskTypes = {"map", "reduce"};

class SlsReader : public TraceReader {
 public:
  SlsReader(Fields& options, const Context& context) : context_(context) {
    options.ReadAmounts("node_", context.types, node_size_);
    options.ReadAmounts("task_", context.types, task_size_);
  }

  Status Read(const Source& source, Draft& draft) override {
    return ForEachJsonObject(source, [&](const Value& object) {
      Fields fields(object);
      if (object.Find("num.nodes")) return ReadNodeCount(fields, draft);
      return object.Find("rack") ? ReadRack(fields, draft) : ReadJob(fields, draft);
    });
  }

 private:
  // SLS ignores a key that it does not know, so that is only a doubt.
  Status Close(Fields& fields, std::initializer_list<std::string_view> unused) {
    for (const std::string_view key : unused) fields.Find(key);
    for (const Value* entry : fields.Unknown()) {
      context_.doubts.Add(entry->Where(),
                          fmt::format("the key '{}' is ignored", Truncate(entry->key, 100)));
    }
    return fields.status();
  }

  Status ReadNodeCount(Fields& fields, Draft& draft) {
    int nodes = 1;
    int racks = 1;
    fields.Read("num.nodes", Scale::Whole(1, kMaxNodes), nodes);
    fields.Read("num.racks", Scale::Whole(1, kMaxNodes), racks);
    draft.default_nodes.clear();
    for (int rack = 0; rack < std::min(racks, nodes); ++rack) {
      draft.default_nodes.push_back({.count = nodes / racks + (rack < nodes % racks ? 1 : 0),
                                     .capacity = node_size_,
                                     .rack = fmt::format("/rack{}", rack)});
    }
    return Close(fields, {});
  }

  Status ReadRack(Fields& rack, Draft& draft) {
    NodeGroup usual{.capacity = node_size_};
    rack.Read("rack", usual.rack);
    rack.Require("nodes");
    RETURN_IF_ERROR(Close(rack, {}));
    for (const Value& entry : rack.List("nodes")) {
      if (entry.kind == Value::Kind::kTable && entry.items.empty()) continue;
      Fields fields(entry);
      NodeGroup node = usual;
      std::string text;
      fields.ReadAmounts("", context_.types, node.capacity);
      fields.Read("labels", text);
      RETURN_IF_ERROR(Close(fields, {"node"}));
      const std::vector<std::string> labels = Split(text, ',');
      // As in "gpu(exclusive=false)".
      if (!labels.empty()) node.label = Trim(labels[0].substr(0, labels[0].find('(')));
      if (labels.size() > 1)
        context_.doubts.Add(entry.Where(), "a node keeps only its first label");
      RETURN_IF_ERROR(draft.AddNodes(std::move(node)).In(entry.Where()));
    }
    return {};
  }

  Status ReadTasks(const Value& entry, std::array<RecordedStage, 2>& stages) {
    Fields fields(entry);
    Resources size = task_size_;
    int count = 1;
    Duration start{};
    Duration end{};
    std::optional<Duration> time;
    fields.ReadAmounts("container.", context_.types, size);
    fields.Read("count", Scale::Whole(0, kMaxTasksInStage), count);
    fields.Read("container.start.ms", Scale::EpochMilliseconds(), start);
    fields.Read("container.end.ms", Scale::EpochMilliseconds(), end);
    fields.Read("duration.ms", Scale::Milliseconds(), time);
    fields.Read("container.duration.ms", Scale::Milliseconds(), time);
    if (!time && !(entry.Find("container.start.ms") && entry.Find("container.end.ms"))) {
      fields.Check(
          entry.Fault("it needs container.duration.ms, or container.start.ms and .end.ms"));
    }
    RecordedStage& stage = stages[fields.Choose("container.type", kTaskTypes)];
    if (fields.Find("container.request.delay")) {
      context_.doubts.Add(entry.Where(), "a task is asked for without its container.request.delay");
    }
    RETURN_IF_ERROR(Close(fields, {"container.host", "container.priority",
                                   "container.execution.type", "container.allocation.id"}));
    // As in SLS, a count of 0 means 1.
    return stage.Add(size, time.value_or(end - start), std::max(count, 1)).In(entry.Where());
  }

  Status ReadJob(Fields& fields, Draft& draft) {
    const std::string where = fields.table().Where();
    Job job{.name = fmt::format("job_{}", draft.workload.jobs.size() + 1), .user = "default"};
    int copies = 1;
    std::string type = "mapreduce";
    fields.Require("job.start.ms");
    fields.Require("job.tasks");
    fields.Read("job.start.ms", Scale::Milliseconds(), job.submit_at);
    fields.Read("job.id", job.name);
    fields.Read("job.user", job.user);
    fields.Read("job.queue.name", job.queue);
    fields.Read("job.label.expression", job.label);
    fields.Read("job.count", Scale::Whole(0, kMaxJobs), copies);
    fields.Read("am.type", type);
    fields.ReadAmounts("am.", context_.types, job.master);
    if (fields.List("job.tasks").empty()) fields.Forbid("job.tasks", "the list is empty");
    RETURN_IF_ERROR(Close(fields, {"job.end.ms"}));
    if (type != "mapreduce")
      context_.doubts.Add(where, "a job of another am.type runs as MapReduce");

    std::array<RecordedStage, 2> stages;
    for (const Value& entry : fields.List("job.tasks")) RETURN_IF_ERROR(ReadTasks(entry, stages));
    for (RecordedStage& stage : stages) {
      if (stage.mixed_sizes()) {
        context_.doubts.Add(where, "a job's tasks of one type are all given the largest's size");
      }
      stage.MoveTo(job);
    }
    if (copies <= 1) return draft.AddJob(std::move(job)).In(where);
    for (int i = 1; i <= copies; ++i) {
      Job copy = job;
      copy.name += fmt::format("-{}", i);
      RETURN_IF_ERROR(draft.AddJob(std::move(copy)).In(where));
    }
    return {};
  }

  const Context& context_;
  // The defaults of SLS itself.
  Resources node_size_{10240, 10};
  Resources task_size_{1024, 1};
};

}  // namespace

std::unique_ptr<TraceReader> MakeSlsReader(Fields& options, const Context& context) {
  return std::make_unique<SlsReader>(options, context);
}

}  // namespace heddle::simulator
