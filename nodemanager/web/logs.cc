#include "nodemanager/web/logs.h"

#include <fmt/chrono.h>

#include "common/text.h"
#include "nodemanager/logs/log_folder.h"
#include "rpc/convert.h"
#include "rpc/http/json.h"

namespace heddle::nodemanager {
namespace {

std::string TimeOfChange(const OpenedFile& file) {
  struct stat info {};
  fstat(file.fd.get(), &info);
  return fmt::format("{:%a %b %d %T %z %Y}", fmt::localtime(info.st_mtime));
}

rpc::HttpResponse List(const LogFolder& folder, const NodeId& node) {
  rpc::Json files = rpc::Json::array();
  for (const std::string& name : folder.Names()) {
    const Result<OpenedFile> file = folder.Open(name);
    if (!file.ok() || rpc::ValidUtf8(name) != name) continue;
    files.push_back({{"fileName", name},
                     {"fileSize", std::to_string(file->size)},
                     {"lastModifiedTime", TimeOfChange(*file)}});
  }
  return rpc::Respond({{"containerLogsInfo", rpc::Object({{"containerLogInfo", files},
                                                          {"logAggregationType", "LOCAL"},
                                                          {"containerId", folder.id.ToString()},
                                                          {"nodeId", node.ToString()}})}});
}

}  // namespace

Result<LogQuery> LogQuery::Read(const rpc::HttpRequest& request) {
  auto names = request.Match("/ws/v1/node/containers/*/logs");
  if (!names) names = request.Match("/node/containerlogs/*/*");
  const bool is_list = names.has_value();
  for (const char* pattern : {"/ws/v1/node/containers/*/logs/*", "/ws/v1/node/containerlogs/*/*",
                              "/node/containerlogs/*/*/*"}) {
    if (!names) names = request.Match(pattern);
  }
  if (!names) return Status(Code::kUnsupported, "A node serves no such path");
  LogQuery query{.name = is_list ? "" : names->back()};
  ASSIGN_OR_RETURN(query.container, ContainerId::Parse(names->front()));
  for (const auto& [name, text] : request.parameters) {
    if (name != "size" && name != "start") continue;
    const std::optional<int64_t> number = ParseInt(text);
    if (!number) return Error(Code::kInvalid, "`{}` must be a number of bytes", name);
    if (name == "start" || *number < 0) {
      query.start = *number;
    } else {
      query.max_bytes = *number;
    }
  }
  return query;
}

// Clients print the lines around a file as they come, so those are as people know them.
Result<rpc::HttpResponse> LogQuery::Answer(const NodeServices& node, bool is_live) const {
  const std::optional<LogFolder> folder = LogFolder::Find(node.settings.log_folders, container);
  if (!folder) return Error(Code::kContainerNotFound, "This node has no logs of {}", container);
  if (name.empty()) return List(*folder, node.id);
  Result<OpenedFile> file = folder->Open(name);
  if (!file.ok()) return Error(Code::kContainerNotFound, "{} has no such log file", container);
  const auto size = static_cast<int64_t>(file->size);
  const uint64_t offset = std::clamp<int64_t>(start < 0 ? size + start : start, 0, size);
  const std::string title = fmt::format("Container: {} on {}", container, node.id);
  const std::string ending =
      fmt::format("End of LogType:{}.{}", name,
                  is_live ? " The container still runs, so there may be more." : "");
  return rpc::HttpResponse{
      .status = "200 OK",
      .body =
          fmt::format("{}\nLogAggregationType: "
                      "LOCAL\n{}\nLogType:{}\nLogLastModifiedTime:{}\nLogLength:{}\nLogContents:\n",
                      title, std::string(title.size(), '='), name, TimeOfChange(*file), size),
      .file = std::move(file->fd),
      .file_offset = offset,
      .file_size = std::min(max_bytes, size - offset),
      .ending = fmt::format("{}\n{}\n\n", ending, std::string(ending.size(), '*'))};
}

}  // namespace heddle::nodemanager
