#include "simulator/input/input.h"

#include "simulator/input/draft.h"
#include "simulator/input/traces/trace_set.h"
#include "simulator/input/workload_file.h"

namespace heddle::simulator {
namespace {

constexpr std::string_view kExample =
#include "example.inc"
    ;

// Without ".tsv.gz" and the like.
std::string StemOf(fs::path path) {
  if (!path.has_filename()) path = path.parent_path();
  if (path.extension() == ".gz") path.replace_extension();
  return path.stem();
}

Status ReadFiles(const std::vector<fs::path>& files, const Context& context, Draft& draft) {
  const Value no_options;
  Fields options(no_options);
  TraceSet traces(options, context);
  for (const fs::path& path : files) {
    if (std::error_code error; fs::is_directory(path, error)) {
      RETURN_IF_ERROR(traces.Add(path));
      continue;
    }
    ASSIGN_OR_RETURN(const Source source, Source::Read(path));
    RETURN_IF_ERROR(IsWorkloadFile(source) ? ReadWorkloadFile(source, context, draft)
                                           : traces.Add(source));
  }
  RETURN_IF_ERROR(traces.MoveTo(draft).In(files.front().string()));
  if (draft.workload.name.empty()) draft.workload.name = StemOf(files.front());
  if (draft.workload.jobs.empty()) {
    return Error(Code::kInvalid, "{}: there is no job to run", files.front().string());
  }
  return {};
}

// Any file may give the nodes, so this waits for the last.
Status SettleNodes(Draft& draft) {
  if (draft.nodes() == 0) {
    for (const NodeGroup& group : draft.default_nodes) RETURN_IF_ERROR(draft.AddNodes(group));
  }
  for (size_t i = 0; i < draft.workload.outages.size(); ++i) {
    const int node = draft.workload.outages[i].node;
    if (draft.nodes() > 0 && node >= draft.nodes()) {
      return Error(Code::kInvalid, "{}: there is no node {}; they count from 0 to {}",
                   draft.outage_sources[i], node, draft.nodes() - 1);
    }
  }
  return {};
}

}  // namespace

Result<Workload> ReadWorkload(const std::vector<fs::path>& files, const ResourceTypes& types,
                              uint64_t seed, std::vector<std::string>& warnings) {
  Doubts doubts;
  const Context context{types, seed, doubts};
  Draft draft;
  const Status status = files.empty()
                            ? ReadWorkloadFile({"example", std::string(kExample)}, context, draft)
                            : ReadFiles(files, context, draft);
  // They may explain a failure, such as that no job was left.
  for (std::string& line : doubts.Lines()) warnings.push_back(std::move(line));
  RETURN_IF_ERROR(status);
  RETURN_IF_ERROR(SettleNodes(draft));
  return std::move(draft.workload);
}

}  // namespace heddle::simulator
