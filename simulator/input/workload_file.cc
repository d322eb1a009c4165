#include "simulator/input/workload_file.h"

#include <algorithm>
#include <array>

#include "common/text.h"
#include "simulator/input/fields.h"
#include "simulator/input/job_blocks.h"
#include "simulator/input/traces/trace_set.h"

namespace heddle::simulator {
namespace {

Status ReadNodes(const Value& table, const ResourceTypes& types, Draft& draft) {
  Fields fields(table);
  NodeGroup group;
  fields.Read("count", Scale::Whole(1, kMaxNodes), group.count);
  fields.Read("memory", Scale::Amount(types, 0), group.capacity[0]);
  group.capacity[1] = std::max<int64_t>(1, group.capacity.memory_mb() / 1024);
  fields.Read("vcores", Scale::Amount(types, 1), group.capacity[1]);
  fields.Read("label", group.label);
  fields.Read("rack", group.rack);
  if (const Value* resources = fields.Find("resources")) {
    Fields amounts(*resources);
    amounts.ReadAmounts("", types, group.capacity);
    fields.Check(FinishAmounts(amounts));
  }
  RETURN_IF_ERROR(fields.Finish());
  return draft.AddNodes(std::move(group)).In(table.Where());
}

Status ReadOutage(const Value& table, Draft& draft) {
  Fields fields(table);
  Outage& outage = draft.workload.outages.emplace_back();
  draft.outage_sources.push_back(table.Where());
  fields.Require("node");
  fields.Require("at");
  fields.Read("node", Scale::Whole(0, kMaxNodes), outage.node);
  fields.Read("at", Scale::Seconds(), outage.at);
  fields.Read("lasts", Scale::Seconds(), outage.lasts);
  return fields.Finish();
}

Status ReadTrace(const Value& table, const Context& context, Draft& draft) {
  Fields fields(table);
  TraceSet traces(fields, context);
  fields.Require("file");
  if (fields.List("file").empty()) {
    fields.Forbid("file", "the list is empty");
    return fields.Finish();
  }
  for (const Value& file : fields.List("file")) {
    ASSIGN_OR_RETURN(const std::string name, TextOf(file));
    if (name.empty()) return file.Fault("it is empty");
    const fs::path path = fs::path(table.source->name).parent_path() / name;
    RETURN_IF_ERROR(fields.status());
    RETURN_IF_ERROR(traces.Add(path).In(file.Where()));
  }
  RETURN_IF_ERROR(fields.Finish());
  return traces.MoveTo(draft).In(table.Where());
}

}  // namespace

bool IsWorkloadFile(const Source& source) {
  const std::string name = ToLower(source.name);
  if (name.ends_with(".toml") || name.ends_with(".toml.gz")) return true;
  if (Trim(source.text).starts_with('{')) return false;
  constexpr std::array kHeaders = {"[[jobs]]", "[[nodes]]", "[[traces]]", "[[outages]]"};
  return std::ranges::any_of(
      kHeaders, [&](const char* header) { return source.text.find(header) != std::string::npos; });
}

Status ReadWorkloadFile(const Source& source, const Context& context, Draft& draft) {
  ASSIGN_OR_RETURN(const Value root, ParseToml(source));
  Fields fields(root);
  std::string name;
  fields.Read("name", name);
  const std::span<const Value> nodes = fields.List("nodes");
  const std::span<const Value> jobs = fields.List("jobs");
  const std::span<const Value> outages = fields.List("outages");
  const std::span<const Value> traces = fields.List("traces");
  RETURN_IF_ERROR(fields.Finish());

  if (draft.workload.name.empty()) draft.workload.name = name;
  for (const Value& table : nodes) RETURN_IF_ERROR(ReadNodes(table, context.types, draft));
  for (const Value& table : outages) RETURN_IF_ERROR(ReadOutage(table, draft));
  RETURN_IF_ERROR(ReadJobBlocks(jobs, context, draft));
  for (const Value& table : traces) RETURN_IF_ERROR(ReadTrace(table, context, draft));
  return {};
}

}  // namespace heddle::simulator
